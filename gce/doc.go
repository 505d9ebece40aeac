// Package gce knows what each change to a Compute Engine instance costs, and how
// to make it. It has three parts, each usable alone:
//
//   - Equivalences for a schema's DiffSuppressFunc: [SelfLink], [Image],
//     [MachineType], [MinCPUPlatform] and [Scope].
//   - [Table] prices every attribute of google_compute_instance.
//   - [Planner] adds the steps: one stop at most, undo on failure, and the power
//     state restored.
//
// A schema may have any subset of the attributes, under its own names: see
// [strategy.Table].Names. Its id must be the instance's path or link, as
// [Ref.String] writes it.
//
// [Instance] has what the rest of a resource needs: create, read and delete,
// with operations awaited and throttled calls repeated.
package gce

// Package strategy decides what a change to a resource costs, and carries it out
// without leaving a machine down.
//
// A [Table] prices each change as [None], [Live], [Stop], [Replace] or [Refuse].
// Attached to a *schema.Resource, it forces replacement at any depth, refuses at
// plan time what cannot work, and holds a user's [Ceiling]. Served through
// [Server], the plan also warns of each stop and replacement.
//
// A [Planner] adds the [Step] values that make the changes. It orders them with
// one stop at most, undoes them on failure, restores the power state, and leaves
// in state what the cloud has.
//
// Both are checked against the schema when they are attached, and both work
// without Terraform: see [ShapeOf]. The package knows no cloud.
package strategy

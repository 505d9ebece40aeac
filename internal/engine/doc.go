// Package engine drives one resource type of a provider's protocol server as
// Terraform does, with no CLI. The [Server] may speak protocol 5 or 6, and be
// SDK v2, framework, wrapped or muxed, in this process or in another.
//
// Config and state are the body of a resource block, in which the bare word
// unknown is a value that is known only after apply:
//
//	r, err := engine.ForResource(ctx, resource, meta, nil) // or engine.Connect, for a whole provider
//	plan, err := r.PlanText(ctx, `size = 10`, `size = unknown`)
//	// plan.Action == engine.Update, plan.Changed == []string{"size"}
//
// [Resource.Run] is a whole "terraform apply", and its state feeds the next:
//
//	created, err := r.Run(ctx, engine.State{}, `size = 10`)
//	updated, err := r.Run(ctx, created.State, `size = 20`) // State is valid on error too
//	again, err := r.RefreshAndPlan(ctx, updated.State, `size = 20`)
//	// again.Action == engine.NoOp
//
// [Resource.Plan] and [Resource.Apply] are the single steps. They take cty
// values, which may leave out attributes and use tuples for lists and sets.
//
// An error diagnostic comes back as a Go error, next to a result that holds
// every diagnostic. The context of each call reaches the provider unchanged.
// Paths are written as the SDK writes them ("disk.0.size") and end at a set.
//
// Lifecycle settings such as ignore_changes and create_before_destroy, and
// state upgrades, are not modelled: test those through the CLI.
package engine

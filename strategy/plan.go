package strategy

import (
	"context"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/update"
)

// A Plan is the steps and power changes of one update, in order.
type Plan[T Machine] struct {
	inner   *update.Plan
	planner Planner[T]
}

// Plan orders the steps for a decision of u's and a machine found in the given
// power state. It calls nothing, and gives the same plan each time.
func (u *Updater[T]) Plan(dec *Decision, found Power) (*Plan[T], error) {
	plan, err := u.strategy().Planner.Plan(dec.inner, decide.Power(found))
	if err != nil {
		return nil, withRefusedError(err)
	}
	return &Plan[T]{plan, u.planner}, nil
}

// Steps returns the names of the steps and power changes, in order. The power
// changes are "stop", "start", "suspend", "resume" and, for a deeper kind,
// "stop (deallocated)".
func (p *Plan[T]) Steps() []string { return p.inner.Steps() }

// String returns the plan as a numbered list, with each step's attributes.
func (p *Plan[T]) String() string { return p.inner.String() }

// Apply runs the plan on a machine that is in the power state it was planned
// for.
//
// If a step fails or ctx ends, Apply undoes the steps back to the last start or
// irreversible step and restores the power state, on a context that outlives
// ctx. The error is then an [*UpdateError].
func (p *Plan[T]) Apply(ctx context.Context, machine T) (Result, error) {
	return newResult(p.inner.Apply(ctx, p.planner.calls(machine)))
}

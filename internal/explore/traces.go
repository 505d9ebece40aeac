package explore

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// traces are all that may lead to what a script has made. A provider's state can lose track
// of a resource, as after a rename that failed, so no earlier state is forgotten.
type traces struct {
	states []engine.State // the last of each id, the newest first
	// config is that of the last apply.
	config cty.Value
	// untracked says that a create may have worked, but left no state.
	untracked bool
}

func idOf(state engine.State) string {
	if !state.Exists() {
		return ""
	}
	return textOf(state.Get("id"))
}

// note takes the result of an apply that was made with ctx.
func (t *traces) note(ctx context.Context, plan engine.Plan, state engine.State, err error) {
	t.config = plan.Config
	if state.Exists() {
		t.states = slices.DeleteFunc(t.states, func(old engine.State) bool { return sameResource(old, state) })
		t.states = slices.Insert(t.states, 0, state)
		return
	}
	var crash *engine.Crash
	var inconsistency *engine.Inconsistency
	t.untracked = errors.As(err, &crash) || errors.As(err, &inconsistency) || (err != nil && ctx.Err() != nil)
}

// sameResource also compares names: some providers read by those, whatever the id says.
func sameResource(a, b engine.State) bool {
	return idOf(a) == idOf(b) && a.Get("name").RawEquals(b.Get("name"))
}

const untracked = "a create may have made it, but left no state that leads to it"

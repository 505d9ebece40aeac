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

// clear destroys what the traces lead to. It then looks for the resource under the subject's
// leads, which a server may have made of a respelled name, or which a setting may have kept.
func (s *subject) clear(t traces, clean bool) {
	found := false
	for i, state := range t.states {
		if i == 0 || s.readTellsGone {
			found = s.remove(state, i == 0) || found
		} else {
			_ = s.destroy(state) // nothing can say whether there was anything to destroy
		}
	}
	for _, lead := range s.leads {
		switch {
		case s.readTellsGone:
			found = s.remove(lead, false) || found
		case !clean:
			_ = s.destroy(lead)
		}
	}
	created := len(t.states) > 0 && !t.states[0].Tainted
	if !found && (t.untracked || created) {
		s.suspect(t.config)
	}
}

// remove destroys the resource that a state leads to, and reports whether there was one. If
// the state is the newest, it does not take a refresh's word that there is none.
func (s *subject) remove(state engine.State, newest bool) (found bool) {
	now, err := s.refresh(state)
	if err != nil || !now.Exists() {
		if newest {
			return s.destroy(state) == nil && err != nil
		}
		return false
	}
	if err = s.destroy(now); err != nil {
		now = s.disarm(now)
		err = s.destroy(now)
	}
	if err != nil {
		s.stuck = append(s.stuck, stuck{s.resource, now, err})
	}
	return true
}

// disarm takes back a setting that keeps a resource from being destroyed.
func (s *subject) disarm(state engine.State) engine.State {
	_ = s.call(func(ctx context.Context) error {
		plan, err := s.driver.Plan(ctx, state, s.base)
		if err == nil && plan.Action == engine.Update {
			result, _ := s.driver.Apply(ctx, plan) // the destroy will tell
			state = result.State
		}
		return err
	})
	return state
}

const untracked = "a create may have made it, but left no state that leads to it"

// suspect lists a config, unless one with the same names is listed.
func (s *subject) suspect(config cty.Value) {
	var names []cty.Value
	for _, a := range s.root.fields {
		if s.roleOf(a) != plain {
			names = append(names, a.in(config))
		}
	}
	if key := cty.TupleVal(names); !slices.ContainsFunc(s.suspects, key.RawEquals) {
		s.suspects = append(s.suspects, key)
		s.report.Leftovers = append(s.report.Leftovers, Leftover{Resource: s.Address(), Config: s.show(config), Reason: untracked})
	}
}

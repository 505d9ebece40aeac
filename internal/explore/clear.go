package explore

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// A janitor destroys what the changes to a subject have made.
type janitor struct {
	*subject
	// readTellsGone says that a refresh of the seed finds nothing once that is destroyed.
	readTellsGone bool
	// leads are the seed, and the state of each name that is respelled. If a create makes an
	// orphan of a respelled name, only these can lead to it.
	leads []engine.State
	// suspects has the names of the configs whose create may have left something.
	suspects []cty.Value
}

// clear destroys what the traces lead to. It then looks for the resource under the
// leads, which a server may have made of a respelled name, or which a setting may have kept.
func (j *janitor) clear(t traces, clean bool) {
	found := false
	for i, state := range t.states {
		if i == 0 || j.readTellsGone {
			found = j.remove(state, i == 0) || found
		} else {
			_ = j.destroy(state) // nothing can say whether there was anything to destroy
		}
	}
	for _, lead := range j.leads {
		switch {
		case j.readTellsGone:
			found = j.remove(lead, false) || found
		case !clean:
			_ = j.destroy(lead)
		}
	}
	created := len(t.states) > 0 && !t.states[0].Tainted
	if !found && (t.untracked || created) {
		j.suspect(t.config)
	}
}

// remove destroys the resource that a state leads to, and reports whether there was one. If
// the state is the newest, it does not take a refresh's word that there is none.
func (j *janitor) remove(state engine.State, newest bool) (found bool) {
	now, err := j.refresh(state)
	if err != nil || !now.Exists() {
		if newest {
			return j.destroy(state) == nil && err != nil
		}
		return false
	}
	if err = j.destroy(now); err != nil {
		now = j.disarm(now)
		err = j.destroy(now)
	}
	if err != nil {
		j.stuck = append(j.stuck, stuck{j.resource, now, err})
	}
	return true
}

// disarm takes back a setting that keeps a resource from being destroyed.
func (j *janitor) disarm(state engine.State) engine.State {
	_ = j.call(func(ctx context.Context) error {
		plan, err := j.driver.Plan(ctx, state, j.base)
		if err == nil && plan.Action == engine.Update {
			result, _ := j.driver.Apply(ctx, plan) // the destroy will tell
			state = result.State
		}
		return err
	})
	return state
}

// suspect lists a config, unless one with the same names is listed.
func (j *janitor) suspect(config cty.Value) {
	var names []cty.Value
	for _, a := range j.root.fields {
		if j.roleOf(a) != plain {
			names = append(names, a.in(config))
		}
	}
	if key := cty.TupleVal(names); !slices.ContainsFunc(j.suspects, key.RawEquals) {
		j.suspects = append(j.suspects, key)
		j.report.Leftovers = append(j.report.Leftovers, Leftover{Resource: j.Address(), Config: j.show(config), Reason: untracked})
	}
}

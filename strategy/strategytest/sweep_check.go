package strategytest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// checkPower checks that the machine is where the update was taking it. After a
// failure it may also be as it was found.
func (r *sweeper) checkPower(o *outcome, found, left strategy.Power) {
	restored := o.err != nil && left == found
	if left != r.final && !restored {
		o.breakf(KeepsPower, "the machine was found %s and is left %s", found, left)
	}
}

// checkUndone checks that a failed update took back every step that it could. A
// step that cannot be taken back holds those before it in place too.
func (r *sweeper) checkUndone(o *outcome, claimed update.Result) {
	kept := claimed.Kept
	for i, step := range claimed.Kept {
		if slices.Contains(r.Irreversible, step) || lostToBusyCloud(o, claimed, step) {
			kept = claimed.Kept[i+1:]
		}
	}
	if len(kept) > 0 {
		o.breakf(Undoes, "not undone: %s", strings.Join(kept, ", "))
	}
}

// lostToBusyCloud reports whether a slow operation excuses a step that was not undone.
// Recovery must have tried. It cannot tell a busy cloud from one that will always
// refuse, so it may give up. After a Ctrl-C it may do so only to restore the power state.
func lostToBusyCloud(o *outcome, claimed update.Result, step string) bool {
	undoFailed := slices.ContainsFunc(claimed.Events, func(e update.Event) bool {
		return e.Step == step && e.Outcome == update.NotUndone
	})
	if !undoFailed || !o.metBusy() {
		return false
	}
	cutShort := o.faults[0].kind.cancels()
	restoredPower := claimed.Events[len(claimed.Events)-1].Outcome == update.Done
	return !cutShort || restoredPower
}

// checkState checks that the saved state is true, and leads on to the config.
func (r *sweeper) checkState(ctx context.Context, o *outcome, saved engine.State, claimed update.Result, power func() strategy.Power) {
	fresh, err := r.driver.Read(ctx, saved)
	if err != nil || !fresh.Exists() {
		o.breakf(SavesTrueState, "the resource cannot be read afterwards: %v", err)
		return
	}
	if keys := differing(saved.Value, fresh.Value); len(keys) > 0 {
		o.breakf(SavesTrueState, "state is not what the cloud has, at %s", strings.Join(keys, ", "))
	}
	for _, name := range claimed.Unchanged {
		if keys := differing(r.update.Prior.Get(name), fresh.Get(name)); len(keys) > 0 {
			o.breakf(Undoes, "%s was to be left or put back as it was, but has changed", name)
		}
	}

	// A busy cloud may refuse to remove the marker. The update then succeeds, with
	// a warning that the next apply will remove it.
	warnedOfMarker := o.metBusy() && len(claimed.Warnings) > 0
	r.converge(ctx, o, fresh, o.err != nil || warnedOfMarker, power)
}

// converge checks that the update is finished. If it said that work is left, one
// more apply may do that first.
func (r *sweeper) converge(ctx context.Context, o *outcome, state engine.State, workLeft bool, power func() strategy.Power) {
	plan, err := r.driver.Plan(ctx, state, r.update.Config)
	if err == nil && workLeft && plan.Action == engine.Update {
		_ = clock.From(ctx).Sleep(ctx, slowTime) // for an operation that was left running; ctx never ends
		var res engine.Result
		if res, err = r.driver.Apply(ctx, plan); err == nil {
			plan, err = r.driver.RefreshAndPlan(ctx, res.State, r.After)
		}
	}
	switch {
	case err != nil:
		o.breakf(Converges, "the next run fails: %v", err)
	case plan.Action != engine.NoOp:
		o.breakf(Converges, "the update does not converge: a plan still shows %s of %s", plan.Action, strings.Join(plan.Changed, ", "))
	case power() != r.final:
		o.breakf(KeepsPower, "after the next run the machine is %s, not %s", power(), r.final)
	}
}

// setValues lists the values in v, leaving out those that the SDK takes for unset.
func setValues(v cty.Value) map[string]string {
	flat := map[string]string{}
	flatten(v, "v", flat)
	maps.DeleteFunc(flat, func(key, value string) bool {
		return slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, value) || strings.HasPrefix(key, "v.timeouts.")
	})
	return flat
}

func differing(a, b cty.Value) []string {
	left, right := setValues(a), setValues(b)
	all := maps.Clone(left)
	maps.Copy(all, right)
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if left[key] != right[key] {
			keys = append(keys, fmt.Sprintf("%s (%s, not %s)", strings.TrimPrefix(key, "v."), cmp.Or(left[key], "unset"), cmp.Or(right[key], "unset")))
		}
	}
	return keys
}

package update

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// recover undoes what it may, restores the power state, and says where things
// stand.
func (r *run) recover(ctx context.Context, failed *job, cause error) *Failure {
	failure := &Failure{Step: failed.name, Err: r.redact(cause), title: failed.title()}
	if failed.isStep() {
		failure.Location = failed.changes.Values[0].SafeLocation()
	}
	if r.requested != "" { // a stop or a start is under way
		starting := r.requested == decide.Running
		if err := r.findPower(ctx); err != nil {
			failure.recovery = append(failure.recovery, r.redact(err))
		}
		r.commitIfStarted(!starting)
	}
	r.undo(ctx, failure)
	r.reportSteps(failure)

	interrupts := slices.ContainsFunc(r.plan.jobs, func(j *job) bool { return j.interrupts })
	if powerAtStake := r.power != "" || r.requested != "" || interrupts; powerAtStake {
		r.recoverPower(ctx, failure)
	}
	return failure
}

// recoverPower returns the machine to the state that it was found in, unless it is
// already where the update was taking it.
func (r *run) recoverPower(ctx context.Context, failure *Failure) {
	to := r.plan.fallback
	if r.power == r.plan.final {
		to = r.power
	}
	noun := r.table.Noun
	wasElsewhere := r.power != to
	if err := r.restore(ctx, to); err != nil {
		failure.recovery = append(failure.recovery, err)
		failure.Down = to == decide.Running
		switch {
		case r.power == "":
			failure.headline = fmt.Sprintf("the %s may be down: it could not be seen %s again: %v", noun, to, err)
		case failure.Down:
			failure.headline = fmt.Sprintf("the %s is down: it could not be started again: %v", noun, err)
		default:
			failure.headline = fmt.Sprintf("the %s is %s: it could not be left %s as it was found: %v", noun, r.power, to, err)
		}
		return
	}
	r.unmark(ctx)
	standing := fmt.Sprintf("the %s is %s", noun, to)
	if wasDown := wasElsewhere || r.result.Downtime > 0; wasDown && to == decide.Running {
		standing += fmt.Sprintf(" again, after %v stopped", r.result.Downtime.Round(time.Second))
	}
	failure.standing = append(failure.standing, standing)
}

// undo takes back the uncommitted steps, last first. When one cannot be taken back,
// the steps that it was ordered after stay too.
func (r *run) undo(ctx context.Context, failure *Failure) {
	var stuck []*job
	for i, j := range slices.Backward(r.uncommitted) {
		if j.irreversible {
			return
		}
		if r.undoNeedsSecondStop(j) {
			r.uncommitted = r.uncommitted[i+1:]
			return
		}
		if slices.ContainsFunc(stuck, func(later *job) bool { return later.follows(j.order) }) {
			continue
		}
		if err := r.track(ctx, j.name, Undone, NotUndone, func() error { return r.undoStep(ctx, j) }); err != nil {
			stuck = append(stuck, j)
			r.effects[j] = PartEffect
			failure.recovery = append(failure.recovery, err)
			continue
		}
		delete(r.effects, j)
	}
}

func (r *run) undoNeedsSecondStop(j *job) bool {
	if j.need == decide.Running {
		return r.power != decide.Running && r.stopped && r.states.Down(r.plan.fallback)
	}
	// An undo has started the machine, or a start may have gone through unseen.
	return r.states.Down(j.need) && !r.states.Down(r.power)
}

func (r *run) undoStep(ctx context.Context, j *job) error {
	if to := r.powerFor(j); to != "" {
		if err := r.restore(ctx, to); err != nil {
			return err
		}
	}
	err := insist(ctx, r.spec.RecoveryTimeout, func(ctx context.Context) error {
		err := callStep(ctx, r.calls(j).Undo, j)
		if err != nil && r.settle(ctx, j) == NoEffect {
			return nil
		}
		return err
	})
	if j.interrupts {
		_ = r.findPower(ctx) // restore tries again, and reports it
	}
	return err
}

// reportSteps says what became of each step.
func (r *run) reportSteps(failure *Failure) {
	var undone, kept []string
	for _, event := range r.result.Events {
		switch event.Outcome {
		case Undone:
			undone = append(undone, event.Step)
		case NotUndone:
			failure.standing = append(failure.standing, fmt.Sprintf("could not undo %s: %v", event.Step, event.Err))
		}
	}
	var touched []*tree.Diff
	for _, j := range r.plan.jobs {
		effect, hadEffect := r.effects[j]
		if !hadEffect {
			continue
		}
		if effect == FullEffect {
			kept = append(kept, j.name)
		}
		if slices.Contains(r.uncommitted, j) {
			r.result.Kept = append(r.result.Kept, j.name)
		}
		touched = append(touched, j.changes.Values...)
	}
	changed := topNames(touched)
	if r.table.Desired != nil {
		changed = append(changed, r.table.Desired.Name)
	}
	r.result.Unchanged = slices.DeleteFunc(r.pending(), func(name string) bool { return slices.Contains(changed, name) })

	if len(undone) > 0 {
		failure.standing = append(failure.standing, "undone: "+strings.Join(undone, ", "))
	}
	if len(kept) > 0 {
		failure.standing = append(failure.standing, "kept: "+strings.Join(kept, ", "))
	}
}

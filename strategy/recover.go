package strategy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/verdict"
)

// recover undoes what it may, restores the power state, and says where things
// stand.
func (r *run[T]) recover(ctx context.Context, failed *job, cause error) error {
	e := &UpdateError{Step: failed.name, Err: cause, title: failed.title()}
	if failed.to == "" {
		e.Location = failed.changes.units[0].safeLocation()
	}
	if r.asked != "" {
		starting := r.asked == Running
		if err := r.findPower(ctx); err != nil {
			e.recovery = append(e.recovery, r.decision.root.redact(err))
		}
		r.commitIfStarted(!starting)
	}

	r.undo(ctx, e)
	r.report(ctx, e)

	home := r.plan.home
	if r.power == r.plan.final {
		home = r.power
	}
	if r.power == "" && r.asked == "" && !slices.ContainsFunc(r.plan.jobs, func(j *job) bool { return j.interrupts }) {
		return e // the power state was never at stake
	}
	noun, stopped := r.table.Noun, r.power != home
	if err := r.restore(ctx, home); err != nil {
		e.recovery, e.Down = append(e.recovery, err), home == Running
		switch {
		case r.power == "":
			e.headline = fmt.Sprintf("the %s may be down: it could not be seen %s again: %v", noun, home, err)
		case e.Down:
			e.headline = fmt.Sprintf("the %s is down: it could not be started again: %v", noun, err)
		default:
			e.headline = fmt.Sprintf("the %s is %s: it could not be left %s as it was found: %v", noun, r.power, home, err)
		}
		return e
	}
	r.unmark(ctx)
	if home == Running && (stopped || r.result.Downtime > 0) {
		e.standing = append(e.standing, fmt.Sprintf("the %s is running again, after %v stopped", noun, r.result.Downtime.Round(time.Second)))
	} else {
		e.standing = append(e.standing, fmt.Sprintf("the %s is %s", noun, home))
	}
	return e
}

// undo takes back the open steps, last first. When one cannot be taken back, the
// steps that it was ordered after stay too.
func (r *run[T]) undo(ctx context.Context, e *UpdateError) {
	var stuck []*job
	for i, j := range slices.Backward(r.open) {
		if j.irreversible {
			return
		}
		if r.committed(j) {
			r.open = r.open[i+1:]
			return
		}
		if slices.ContainsFunc(stuck, func(s *job) bool { return s.follows[j.index] }) {
			continue
		}
		if err := r.track(ctx, j.name, Undone, NotUndone, func() error { return r.undoStep(ctx, j) }); err != nil {
			stuck, r.made[j] = append(stuck, j), PartEffect
			e.recovery = append(e.recovery, err)
			continue
		}
		delete(r.made, j)
	}
}

// committed reports whether undoing j could take a second stop.
func (r *run[T]) committed(j *job) bool {
	if j.need == Running {
		return r.power != Running && r.stopped && r.depths.down(r.plan.home)
	}
	// An undo has started the machine, or a start may have gone through unseen.
	return r.depths.down(j.need) && !r.depths.down(r.power)
}

func (r *run[T]) undoStep(ctx context.Context, j *job) error {
	if to := r.powerFor(j); to != "" {
		if err := r.restore(ctx, to); err != nil {
			return err
		}
	}
	err := insist(ctx, r.planner.RecoveryTimeout, func(ctx context.Context) error {
		err := call(ctx, r.bound(r.steps[j.index].Undo, j))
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

// report tells the user, and the fault sweep, what became of each step.
func (r *run[T]) report(ctx context.Context, e *UpdateError) {
	var undone, kept []string
	for _, event := range r.result.Events {
		switch event.Outcome {
		case Undone:
			undone = append(undone, event.Step)
		case NotUndone:
			e.standing = append(e.standing, fmt.Sprintf("could not undo %s: %v", event.Step, event.Err))
		}
	}
	v, touched := verdict.From(ctx), map[string]bool{}
	for _, j := range r.plan.jobs {
		effect, ok := r.made[j]
		if !ok {
			continue
		}
		if effect == FullEffect {
			kept = append(kept, j.name)
		}
		if slices.Contains(r.open, j) {
			v.Kept = append(v.Kept, j.name)
		}
		for _, p := range j.changes.units {
			touched[p.node.top().name] = true
		}
	}
	v.Unchanged = slices.DeleteFunc(r.pending(), func(name string) bool { return touched[name] || r.desired != nil && name == r.desired.name })
	if len(undone) > 0 {
		e.standing = append(e.standing, "undone: "+strings.Join(undone, ", "))
	}
	if len(kept) > 0 {
		e.standing = append(e.standing, "kept: "+strings.Join(kept, ", "))
	}
}

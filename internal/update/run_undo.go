package update

import (
	"context"
	"slices"

	"github.com/inplace/inplace/internal/decide"
)

// undo takes back the uncommitted steps, last first, and tries each as many times as
// given. When one cannot be taken back, the steps that it was ordered after stay too.
// It reports whether another pass might do more.
func (r *run) undo(ctx context.Context, times int) (workLeft bool) {
	var staying []*job
	for i, j := range slices.Backward(r.uncommitted) {
		if _, hasEffect := r.effects[j]; !hasEffect {
			continue // an earlier pass took it back
		}
		if j.irreversible || r.undoWouldOutlastRecovery(ctx, j) {
			break
		}
		if r.undoNeedsSecondStop(j) {
			r.uncommitted = r.uncommitted[i+1:]
			break
		}
		if slices.ContainsFunc(staying, func(later *job) bool { return later.follows(j.order) }) {
			continue
		}
		if r.unfinished[j] != nil || !r.undoAndReport(ctx, j, times) {
			staying = append(staying, j)
		}
	}
	return len(staying) > 0
}

// undoWouldOutlastRecovery reports whether an undo that takes as long as the step did
// would be left running. State could then be untrue, and the machine down for longer.
func (r *run) undoWouldOutlastRecovery(ctx context.Context, j *job) bool {
	r.tooSlow = j == r.slow && r.slowFor > r.undoBudget(ctx).share()
	return r.tooSlow
}

func (r *run) undoNeedsSecondStop(j *job) bool {
	if j.need == decide.Running {
		return r.power != decide.Running && r.stopped && r.states.Down(r.plan.fallback)
	}
	// An undo has started the machine, or a start may have gone through unseen.
	return r.states.Down(j.need) && !r.states.Down(r.power)
}

// undoAndReport reports whether a step could be taken back. The observer hears of
// its first failure only.
func (r *run) undoAndReport(ctx context.Context, j *job, times int) bool {
	undo := func() error { return r.undoStep(ctx, j, times) }
	var err error
	if r.stuck[j] == nil {
		err = r.track(ctx, j.name, Undone, NotUndone, undo)
	} else if err = r.redact(undo()); err == nil {
		r.emit(ctx, Event{Step: j.name, Outcome: Undone})
	}
	if err == nil {
		delete(r.effects, j)
		delete(r.stuck, j)
		return true
	}
	if r.undoBegun[j] {
		r.effects[j] = PartEffect
	}
	if r.stuck[j] == nil {
		r.stuck[j] = err
	}
	return false
}

func (r *run) undoStep(ctx context.Context, j *job, times int) error {
	undoing := r.undoBudget(ctx)
	if to := r.powerFor(j); to != "" && to != r.power {
		err := r.track(ctx, powerJob(r.power, to).name, Done, Failed, func() error {
			return undoing.insist(ctx, times, func(ctx context.Context) error { return r.bring(ctx, to, undoing, 0) })
		})
		if err != nil {
			return err
		}
	}
	err := undoing.insist(ctx, times, func(ctx context.Context) error { return r.undoOnce(ctx, j) })
	if j.interrupts {
		_ = r.findPower(ctx, undoing, attempts) // restoring the power state tries again, and reports it
	}
	return err
}

func (r *run) undoOnce(ctx context.Context, j *job) error {
	r.undoBegun[j] = true
	_, err := r.callStep(ctx, r.calls(j).Undo, j)
	if work := unfinishedIn(err); work != nil {
		r.unfinished[j] = work
		ended, result := r.finish(ctx, j)
		if !ended {
			return err
		}
		err = result
	}
	if err == nil {
		return nil
	}
	r.awaitSteady(ctx)
	if effect, known := r.settle(ctx, j, 1); known && effect == NoEffect {
		return nil
	}
	return err
}

// undoAgain takes back what it could not before, or did not know of. The cloud may
// have been busy with an operation that a step left running.
func (r *run) undoAgain(ctx context.Context) (workLeft bool) {
	if r.undoBudget(ctx).left() <= 0 {
		return false
	}
	for _, j := range r.uncommitted {
		r.finish(ctx, j) //nolint:errcheck // the update has its error; what counts is that the work ends
	}
	r.review(ctx)
	return r.undo(ctx, 1)
}

// review reads again the step that failed and seemed to have had no effect.
func (r *run) review(ctx context.Context) {
	j := r.doubted
	if j == nil {
		return
	}
	effect, known := r.settle(ctx, j, 1)
	// Steps may share a setting. The undo of one then looks like a part of another.
	hasUndone := slices.ContainsFunc(r.result.Events, func(e Event) bool { return e.Outcome == Undone })
	mayBeOurUndo := effect == PartEffect && hasUndone
	if known && effect != NoEffect && !mayBeOurUndo {
		r.record(j, effect)
		r.doubted = nil
	}
}

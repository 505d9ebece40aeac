package update

import (
	"context"
	"errors"
	"slices"

	"github.com/inplace/inplace/internal/decide"
)

// recover undoes what it may, restores the power state, and says where things
// stand. It takes one recovery timeout for the first, and one for the second.
func (r *run) recover(ctx context.Context, failed *job, cause error) *Failure {
	r.recovering = true
	failure := &Failure{Step: failed.name, Err: r.redact(cause), title: failed.title()}
	if failed.isStep() {
		failure.Location = failed.changes.Values[0].SafeLocation()
	}
	if r.requested != "" { // a stop or a start is under way
		starting := r.requested == decide.Running
		r.finish(ctx, powerRequest) //nolint:errcheck // the power state tells what became of it
		if err := r.findPower(ctx, r.undoBudget(ctx), attempts); err != nil {
			failure.recovery = append(failure.recovery, r.redact(err))
		}
		r.commitIfStarted(!starting)
	}
	workLeft := r.undo(ctx, attempts)

	// The machine goes back to the state that it was found in, unless it is already
	// where the update was taking it.
	to := r.plan.fallback
	if r.power == r.plan.final {
		to = r.power
	}
	interrupts := slices.ContainsFunc(r.plan.jobs, func(j *job) bool { return j.interrupts })
	powerAtStake := r.power != "" || r.requested != "" || interrupts
	isElsewhere := powerAtStake && r.power != to
	var unrestored error
	if isElsewhere {
		unrestored = r.restore(ctx, to)
	} else if workLeft && ctx.Err() != nil {
		r.keepUndoing(ctx)
	}
	// A request that may yet stop the machine leaves the marker for the next apply.
	if powerAtStake && unrestored == nil && r.unfinished[powerRequest] == nil {
		r.unmark(ctx)
	}
	r.reportSteps(failure)
	if powerAtStake {
		r.reportPower(failure, to, isElsewhere, unrestored)
	}
	return failure
}

// restore brings the machine to a power state, and tries again whatever the error
// until its time is up. A cloud that refuses may be busy, and have refused an undo
// for the same reason, so each try comes after another at undoing.
func (r *run) restore(ctx context.Context, to decide.Power) error {
	restoring, polls := newBudget(ctx, r.spec.RecoveryTimeout), newPoller(ctx)
	return r.track(ctx, powerJob(r.power, to).name, Done, Failed, func() error {
		first := r.bring(ctx, to, restoring)
		err := first
		for err != nil && restoring.sleep(ctx, polls.pause()) {
			r.slow = nil // an undo that takes long may still be the only way to a start
			r.undoAgain(ctx)
			latest := r.bring(ctx, to, restoring)
			ranOut := errors.Is(latest, context.DeadlineExceeded) || errors.Is(latest, errOutOfTime)
			if !ranOut { // the cloud's own words say more
				err = latest
			}
		}
		if first != nil {
			r.review(ctx)
		}
		return err
	})
}

// keepUndoing goes on with the undos that failed, until their time is up. It is for an
// update that was cut short, whose last operation may keep the cloud busy for a while.
// The machine is not waiting for a start, so this costs no downtime.
func (r *run) keepUndoing(ctx context.Context) {
	polls := newPoller(ctx)
	for workLeft := true; workLeft && r.undoBudget(ctx).sleep(ctx, polls.pause()); {
		workLeft = r.undoAgain(ctx)
	}
}

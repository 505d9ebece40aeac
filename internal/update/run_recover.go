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
		r.finishRequest(ctx)
		if err := r.findPower(ctx, r.undoBudget(ctx), attempts); err != nil {
			failure.recovery = append(failure.recovery, r.redact(err))
		}
		r.commitIfStarted(!starting)
	}
	if workLeft := r.undo(ctx, attempts); workLeft && ctx.Err() != nil {
		r.keepUndoing(ctx)
	}

	powerAtStake := r.powerAtStake()
	to := r.destination()
	isElsewhere := r.isElsewhere()
	var unrestored error
	if isElsewhere {
		unrestored = r.restore(ctx, to)
	}
	// A request that may yet move the machine leaves the marker for the next apply.
	if powerAtStake && unrestored == nil && !r.powerMayYetChange() {
		r.unmark(ctx)
	}
	r.reportSteps(failure)
	if powerAtStake {
		r.reportPower(failure, to, isElsewhere, unrestored)
	}
	return failure
}

// powerAtStake reports whether the update has had to do with a power state.
func (r *run) powerAtStake() bool {
	if r.spec.NoPower {
		return false
	}
	interrupts := slices.ContainsFunc(r.plan.jobs, func(j *job) bool { return j.interrupts })
	return r.power != "" || r.requested != "" || interrupts
}

// destination returns the state that recovery leaves the machine in: the one that it
// was found in, unless it is already where the update was taking it.
func (r *run) destination() decide.Power {
	if r.power == r.plan.final {
		return r.power
	}
	return r.plan.fallback
}

func (r *run) isElsewhere() bool { return r.powerAtStake() && r.power != r.destination() }

// restore brings the machine to a power state, and tries again whatever the error
// until its time is up. A cloud that refuses may be busy, and have refused an undo
// for the same reason, so each try comes after another at undoing.
func (r *run) restore(ctx context.Context, to decide.Power) error {
	restoring, polls := newBudget(ctx, r.spec.RecoveryTimeout), newPoller(ctx)
	// A try that is cut short tells nothing, so the last one may go on past the end.
	// That would be no use with a cloud that is slow to answer.
	atLeast := r.spec.RecoveryTimeout / 8
	try := func() error {
		began := r.clock.Now()
		err := r.bring(ctx, to, restoring, atLeast)
		if r.clock.Now().Sub(began) >= atLeast {
			atLeast = 0
		}
		return err
	}
	return r.track(ctx, powerJob(r.power, to).name, Done, Failed, func() error {
		first := try()
		err := first
		for failures := 1; err != nil && restoring.left() > 0; failures++ {
			restoring.pause(ctx, polls.pause())
			if failures == attempts {
				r.slow = nil // an undo that takes long may be the only way to a start
			}
			restoring.exempt(func() { r.undoAgain(ctx) })
			latest := try()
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
// It must cost no downtime, so it ends once the power state has to be restored.
func (r *run) keepUndoing(ctx context.Context) {
	undoing, polls := r.undoBudget(ctx), newPoller(ctx)
	for workLeft := true; workLeft && !r.isElsewhere(); {
		undoing.pause(ctx, polls.pause())
		workLeft = r.undoAgain(ctx)
	}
}

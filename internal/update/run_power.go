package update

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/decide"
)

// Reads lag behind writes. A machine may still show its old state for longLag after a
// request, and for shortLag when there is less cause to expect a change.
const (
	longLag  = 30 * time.Second
	shortLag = 3 * time.Second
)

// move brings the machine to a power state and waits until it is there.
func (r *run) move(ctx context.Context, to decide.Power) error {
	if r.power == to {
		return nil
	}
	if to != decide.Running && r.states.Deeper(r.power, to) {
		if err := r.move(ctx, decide.Running); err != nil { // the only way up
			return err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	refusal := r.request(ctx, to)
	err := r.awaitPower(ctx, to, r.lag)
	switch {
	case r.power == to:
		return nil
	case refusal != nil:
		return refusal
	case err != nil:
		return fmt.Errorf("waiting for the %s to be %s: %w", r.table.Noun, to, err)
	}
	return fmt.Errorf("the cloud accepted the request, but the %s is %s", r.table.Noun, r.power)
}

// request asks the cloud for a power state.
func (r *run) request(ctx context.Context, to decide.Power) error {
	if r.power == decide.Running {
		r.downSince = r.clock.Now()
	}
	r.requested = to
	r.power = ""
	r.stopped = r.stopped || r.states.Down(to)
	recovering := r.recovering
	err := r.caller.call(ctx, func(ctx context.Context) error {
		if recovering {
			return r.machine.SetPower(ctx, to)
		}
		// A request that is abandoned half-way may still take effect, at a time
		// that nobody knows. So it is seen through.
		ctx, cancel := clock.Detach(ctx, r.spec.RecoveryTimeout)
		defer cancel()
		return r.machine.SetPower(ctx, to)
	})
	if work := unfinishedIn(err); work != nil {
		r.unfinished[requestFor(to)] = work
	}
	r.lag = r.lagAfter(to, err)
	return err
}

// lagAfter returns for how long reads may not show a request that returned err.
func (r *run) lagAfter(to decide.Power, err error) time.Duration {
	switch {
	case to != decide.Running:
		return longLag // it may have lost only its reply, and to miss that leaves the machine down
	case err != nil:
		return r.briefLag() // to wait as long for a start costs downtime
	case r.recovering:
		return min(longLag, r.spec.RecoveryTimeout/4) // leave time to ask again
	}
	return longLag
}

// briefLag is shortLag, or less if recovery has little time.
func (r *run) briefLag() time.Duration { return min(shortLag, r.spec.RecoveryTimeout/20) }

// finishRequest waits for the last call of SetPower, if that was left running.
func (r *run) finishRequest(ctx context.Context) {
	request := requestFor(r.requested)
	if r.unfinished[request] == nil {
		return
	}
	if ended, result := r.finish(ctx, request); ended {
		r.lag = r.lagAfter(r.requested, result)
	}
}

// powerMayYetChange reports whether a call of SetPower that never returned could still
// take the machine out of the state that it is in.
func (r *run) powerMayYetChange() bool {
	mayStart := r.unfinished[startRequest] != nil && r.power != decide.Running
	return mayStart || r.unfinished[stopRequest] != nil
}

// awaitPower waits for the machine to be in the state expected, or to stay in
// another steady state for longer than lag.
func (r *run) awaitPower(ctx context.Context, expected decide.Power, lag time.Duration) error {
	steadySince := r.clock.Now()
	sawChanging := false
	return Wait(ctx, func(ctx context.Context) (bool, error) {
		power, err := r.readPower(ctx)
		switch {
		case err != nil:
			return false, err
		case power == decide.Changing:
			steadySince = r.clock.Now()
			sawChanging = true
			lag = min(lag, shortLag)
			return false, nil
		case !r.states.Steady(power):
			return false, fmt.Errorf("unknown power state %q", power)
		case power != expected && r.clock.Now().Sub(steadySince) < lag:
			return false, nil
		}
		if power == decide.Running {
			if expected != decide.Running && !sawChanging {
				r.downSince = time.Time{} // the stop never began
			}
			r.endDowntime()
		}
		if power == r.requested {
			delete(r.unfinished, requestFor(power))
		}
		r.power = power
		r.requested = ""
		return true, nil
	})
}

func (r *run) readPower(ctx context.Context) (decide.Power, error) {
	limit := callTimeout
	if r.recovering || r.undoing != nil { // the time for recovery is running
		limit = min(limit, r.spec.RecoveryTimeout/4)
	}
	ctx, cancel := r.clock.WithTimeout(ctx, limit)
	defer cancel()
	return fetchOnce(ctx, r.caller, r.machine.Power)
}

// findPower reads the power state anew, and tries as many times as given. It waits
// for a request that is still under way, or for a start that a step has set off.
func (r *run) findPower(ctx context.Context, b *budget, times int) error {
	r.power = ""
	return b.part().insist(ctx, times, func(ctx context.Context) error {
		if r.requested == "" {
			return r.awaitPower(ctx, decide.Running, r.briefLag())
		}
		return r.awaitPower(ctx, r.requested, r.lag)
	})
}

// awaitRestart reads the power state after a step that interrupts, and that returned
// stepErr. After a success the wait is the update's own, and takes nothing from recovery.
func (r *run) awaitRestart(ctx context.Context, stepErr error) error {
	r.power = ""
	if stepErr == nil && ctx.Err() == nil {
		r.undoing = nil
		if r.awaitPower(ctx, decide.Running, r.briefLag()) == nil {
			return nil
		}
	}
	return r.findPower(ctx, r.undoBudget(ctx), attempts)
}

// awaitSteady waits while the machine is changing, as it may be with what a failed
// call has set off. It believes nothing else that it reads: a stale "running" must
// not keep recovery from a start.
func (r *run) awaitSteady(ctx context.Context) {
	_ = r.undoBudget(ctx).try(ctx, func(ctx context.Context) error {
		return Wait(ctx, func(ctx context.Context) (bool, error) {
			power, _ := r.readPower(ctx)
			return power != decide.Changing, nil
		})
	})
}

func (r *run) endDowntime() {
	if !r.downSince.IsZero() {
		r.result.Downtime += r.clock.Now().Sub(r.downSince)
		r.downSince = time.Time{}
	}
}

// bring makes one try at a power state, in recovery. The request gets atLeast that long,
// however little is left of b.
func (r *run) bring(ctx context.Context, to decide.Power, b *budget, atLeast time.Duration) error {
	var unread error
	startingAgain := to == decide.Running && r.requested == to // and the last try could not read it
	if r.power == "" && !startingAgain {
		unread = r.findPower(ctx, b, 1)
	}
	// If the state cannot be read, ask all the same.
	move := func(ctx context.Context) error { return r.move(ctx, to) }
	if err := b.tryFor(ctx, max(b.share(), atLeast), move); err != nil {
		return errors.Join(err, unread)
	}
	return nil
}

// powerFor returns the state that the machine must be brought to for a step, or ""
// if the present one will do. The plan has seen to that, unless a step moved the
// machine or a start fell back.
func (r *run) powerFor(j *job) decide.Power {
	notDeepEnough := r.states.Down(j.need) && r.states.Deeper(j.need, r.power)
	if j.need == decide.Running || notDeepEnough {
		return j.need
	}
	return ""
}

// commitIfStarted closes the steps so far to undoing, once the machine has come up
// with them.
func (r *run) commitIfStarted(wasRunning bool) {
	if !wasRunning && r.power == decide.Running {
		r.uncommitted = nil
	}
}

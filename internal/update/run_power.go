package update

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
)

const (
	// callTimeout bounds a call that only reads or tags.
	callTimeout = time.Minute

	// Reads lag behind writes. A machine may still show its old state for longLag
	// after a request, and for shortLag when there is less cause to expect a change.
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
	err := call(ctx, func(ctx context.Context) error {
		// A request that is abandoned half-way may still take effect, at a time
		// that nobody knows. So it is seen through.
		ctx, cancel := clock.Detach(ctx, r.spec.RecoveryTimeout)
		defer cancel()
		return r.machine.SetPower(ctx, to)
	})
	// A stop that seems to have failed may have lost only its reply, and to miss
	// that leaves the machine down. To wait as long for a start costs downtime.
	r.lag = longLag
	if err != nil && to == decide.Running {
		r.lag = shortLag
	}
	return err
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
		r.power = power
		r.requested = ""
		return true, nil
	})
}

func (r *run) readPower(ctx context.Context) (power decide.Power, err error) {
	ctx, cancel := r.clock.WithTimeout(ctx, callTimeout)
	defer cancel()
	err = guard.Call(func() (err error) {
		power, err = r.machine.Power(ctx)
		return err
	})
	return power, err
}

// findPower reads the power state anew, whatever has become of ctx. It waits for a
// request that is still under way, or for a start that a step has set off.
func (r *run) findPower(ctx context.Context) error {
	r.power = ""
	return insist(ctx, r.spec.RecoveryTimeout, func(ctx context.Context) error {
		if r.requested == "" {
			return r.awaitPower(ctx, decide.Running, shortLag)
		}
		return r.awaitPower(ctx, r.requested, r.lag)
	})
}

func (r *run) endDowntime() {
	if !r.downSince.IsZero() {
		r.result.Downtime += r.clock.Now().Sub(r.downSince)
		r.downSince = time.Time{}
	}
}

// restore brings the machine to a power state, whatever has become of ctx.
func (r *run) restore(ctx context.Context, to decide.Power) error {
	if r.power == to {
		return nil
	}
	attempt := func(ctx context.Context) error {
		var unread error
		if r.power == "" {
			unread = r.findPower(ctx)
		}
		// If the state cannot be read, ask all the same, however long that took.
		ctx, cancel := clock.Detach(ctx, r.spec.RecoveryTimeout)
		defer cancel()
		if err := r.move(ctx, to); err != nil {
			return errors.Join(err, unread)
		}
		return nil
	}
	return r.track(ctx, powerJob(r.power, to).name, Done, Failed, func() error {
		return insist(ctx, r.spec.RecoveryTimeout, attempt)
	})
}

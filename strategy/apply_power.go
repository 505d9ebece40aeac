package strategy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inplace/inplace/internal/clock"
)

const (
	// callTimeout bounds a call that only reads or tags.
	callTimeout = time.Minute

	// Reads lag behind writes. These say how long a machine may still show its
	// old state after a request, and when there is less cause to expect a change.
	longLag  = 30 * time.Second
	shortLag = 3 * time.Second
)

// move brings the machine to a power state and waits until it is there.
func (r *run[T]) move(ctx context.Context, to Power) error {
	if r.power == to {
		return nil
	}
	if to != Running && r.depths.of(to) < r.depths.of(r.power) {
		if err := r.move(ctx, Running); err != nil {
			return err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if r.power == Running {
		r.downSince = r.clock.Now()
	}
	r.asked, r.power, r.stopped = to, "", r.stopped || r.depths.down(to)
	refusal := Wait(ctx, func(ctx context.Context) (bool, error) {
		// A request that is abandoned half-way may still take effect, at a time
		// that nobody knows. So it is seen through.
		ctx, cancel := clock.Detach(ctx, r.planner.RecoveryTimeout)
		defer cancel()
		return true, guard(func() error { return r.machine.SetPower(ctx, to) })
	})
	// A stop that seems to have failed may have lost only its reply, and to miss
	// that leaves the machine down. To wait as long for a start costs downtime.
	if r.lag = longLag; refusal != nil && to == Running {
		r.lag = shortLag
	}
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

// awaitPower waits for the machine to be in the state expected, or to stay in
// another steady state for longer than lag.
func (r *run[T]) awaitPower(ctx context.Context, expected Power, lag time.Duration) error {
	steadySince, changed := r.clock.Now(), false
	return Wait(ctx, func(ctx context.Context) (bool, error) {
		ctx, cancel := r.clock.WithTimeout(ctx, callTimeout)
		defer cancel()
		var p Power
		err := guard(func() (err error) {
			p, err = r.machine.Power(ctx)
			return err
		})
		switch {
		case err != nil:
			return false, err
		case p == Changing:
			steadySince, changed, lag = r.clock.Now(), true, min(lag, shortLag)
			return false, nil
		case r.depths.of(p) < 0:
			return false, fmt.Errorf("unknown power state %q", p)
		case p != expected && r.clock.Now().Sub(steadySince) < lag:
			return false, nil
		}
		if p == Running {
			if expected != Running && !changed {
				r.downSince = time.Time{} // the stop never began
			}
			r.stopwatch()
		}
		r.power, r.asked = p, ""
		return true, nil
	})
}

// findPower reads the power state anew, whatever has become of ctx. It waits
// for a request that is still under way, or a start that a step has set off.
func (r *run[T]) findPower(ctx context.Context) error {
	r.power = ""
	return insist(ctx, r.planner.RecoveryTimeout, func(ctx context.Context) error {
		if r.asked == "" {
			return r.awaitPower(ctx, Running, shortLag)
		}
		return r.awaitPower(ctx, r.asked, r.lag)
	})
}

func (r *run[T]) stopwatch() {
	if !r.downSince.IsZero() {
		r.result.Downtime += r.clock.Now().Sub(r.downSince)
		r.downSince = time.Time{}
	}
}

// restore brings the machine to a power state, whatever has become of ctx.
func (r *run[T]) restore(ctx context.Context, to Power) error {
	if r.power == to {
		return nil
	}
	return r.track(ctx, moveName(r.power, to), Done, Failed, func() error {
		return insist(ctx, r.planner.RecoveryTimeout, func(ctx context.Context) error {
			var unread error
			if r.power == "" {
				unread = r.findPower(ctx)
			}
			// If it cannot be read, ask all the same, however long that took.
			ctx, cancel := clock.Detach(ctx, r.planner.RecoveryTimeout)
			defer cancel()
			if err := r.move(ctx, to); err != nil {
				return errors.Join(err, unread)
			}
			return nil
		})
	})
}

func (r *run[T]) marker() (Marker, bool) {
	m, ok := Machine(r.machine).(Marker)
	return m, ok && r.recovery != nil
}

// readMarker falls back on what the last refresh saw.
func (r *run[T]) readMarker(ctx context.Context) string {
	m, ok := r.marker()
	if !ok {
		return ""
	}
	ctx, cancel := r.clock.WithTimeout(ctx, callTimeout)
	defer cancel()
	var value string
	err := call(ctx, func(ctx context.Context) (err error) {
		value, err = m.ReadMarker(ctx)
		return err
	})
	if err != nil {
		return r.decision.marker
	}
	return value
}

// mark records the state to return to, before the machine leaves it.
func (r *run[T]) mark(ctx context.Context) {
	m, ok := r.marker()
	if !ok || r.marked || r.plan.foreignMarker {
		return
	}
	ctx, cancel := clock.Detach(ctx, callTimeout)
	defer cancel()
	r.marked = true // even after an error, which may be a lost reply
	if err := call(ctx, func(ctx context.Context) error { return m.WriteMarker(ctx, formatMarker(r.plan.final)) }); err != nil {
		r.markFailed = true
		r.warn("could not write the %s marker, so the %s would have stayed down had the provider been killed during this update: %w", MarkerKey, r.table.Noun, err)
	}
}

func (r *run[T]) unmark(ctx context.Context) {
	m, ok := r.marker()
	if !ok || !r.marked {
		return
	}
	err := insist(ctx, callTimeout, func(ctx context.Context) error {
		if r.markFailed {
			if value, err := m.ReadMarker(ctx); err == nil && value == "" {
				return nil
			}
		}
		return m.WriteMarker(ctx, "")
	})
	if err != nil {
		r.warn("could not remove the %s marker; the next apply will: %w", MarkerKey, err)
	}
}

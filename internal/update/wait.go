package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/inplace/inplace/internal/clock"
)

const (
	// Polls are quick for this long. After that the machine's downtime is long
	// anyway, and the API's rate limit matters more.
	quickFor = time.Minute

	firstPoll        = 125 * time.Millisecond
	defaultQuickPoll = time.Second
	defaultSlowPoll  = 12 * time.Second

	firstBackoff   = time.Second
	longestBackoff = 16 * time.Second
)

// A Pace is a strategy.Pace.
type Pace struct{ Quick, Slow time.Duration }

type paceKey struct{}

// WithPace returns a context in which [Wait] polls at that pace. The context carries
// it because a step calls Wait itself.
func WithPace(ctx context.Context, pace Pace) context.Context {
	return context.WithValue(ctx, paceKey{}, pace)
}

type longestPauseKey struct{}

// withLongestPause returns a context in which [Wait] never pauses for longer than d,
// whatever the pace or the backoff.
func withLongestPause(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, longestPauseKey{}, d)
}

// A poller spaces out the polls of one wait.
type poller struct {
	clock       clock.Clock
	began       time.Time
	next        time.Duration
	quick, slow time.Duration
}

func newPoller(ctx context.Context) *poller {
	pace, _ := ctx.Value(paceKey{}).(Pace)
	pace.Quick, pace.Slow = max(pace.Quick, 0), max(pace.Slow, 0)
	p := &poller{clock: clock.From(ctx), slow: cmp.Or(pace.Slow, defaultSlowPoll)}
	p.began = p.clock.Now()
	p.quick = cmp.Or(pace.Quick, min(defaultQuickPoll, p.slow))
	p.slow = max(p.slow, p.quick)
	p.next = cmp.Or(pace.Quick, min(firstPoll, p.quick))
	return p
}

// pause returns the time until the next poll.
func (p *poller) pause() time.Duration {
	if p.clock.Now().Sub(p.began) >= quickFor {
		p.next = min(p.next*3/2, p.slow)
		return p.next
	}
	pause := p.next
	p.next = min(2*p.next, p.quick)
	return pause
}

// Transient is strategy.Transient.
func Transient(err error, limit time.Duration) error {
	if err == nil {
		return nil
	}
	return &transientError{error: err, limit: limit}
}

type transientError struct {
	error
	limit time.Duration
	spent bool // an inner Wait has used the limit up
}

func (e *transientError) Unwrap() error { return e.error }

// Wait is strategy.Wait.
func Wait(ctx context.Context, check func(context.Context) (bool, error)) error {
	timer, polls := clock.From(ctx), newPoller(ctx)
	backoff := firstBackoff
	var failingSince time.Time
	for {
		done, err := check(ctx)
		var pause time.Duration
		var transient *transientError
		switch {
		case err == nil && done:
			return nil
		case err == nil:
			pause = polls.pause()
			backoff = max(backoff/2, firstBackoff)
			failingSince = time.Time{}
		case !errors.As(err, &transient) || transient.spent:
			return err
		default:
			if failingSince.IsZero() {
				failingSince = timer.Now()
			}
			if timer.Now().Sub(failingSince) >= transient.limit {
				return &transientError{error: err, spent: true}
			}
			pause = backoff/2 + rand.N(backoff/2)
			backoff = min(2*backoff, longestBackoff)
		}
		if longest, ok := ctx.Value(longestPauseKey{}).(time.Duration); ok {
			pause = min(pause, longest)
		}
		if ended := timer.Sleep(ctx, pause); ended != nil {
			if err != nil {
				return fmt.Errorf("%w; the last error was: %w", ended, err)
			}
			return ended
		}
	}
}

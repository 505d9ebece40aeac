package update

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/guard"
)

const (
	firstPoll      = 125 * time.Millisecond
	slowestPoll    = time.Second
	longestBackoff = 16 * time.Second
)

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
	timer := clock.From(ctx)
	poll, backoff := firstPoll, slowestPoll
	var failingSince time.Time
	for {
		done, err := check(ctx)
		var pause time.Duration
		var transient *transientError
		switch {
		case err == nil && done:
			return nil
		case err == nil:
			pause = poll
			poll = min(2*poll, slowestPoll)
			backoff = max(backoff/2, slowestPoll)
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
		if ended := timer.Sleep(ctx, pause); ended != nil {
			if err != nil {
				return fmt.Errorf("%w; the last error was: %w", ended, err)
			}
			return ended
		}
	}
}

// call runs an author's function, and again while it fails transiently.
func call(ctx context.Context, f func(context.Context) error) error {
	return Wait(ctx, func(ctx context.Context) (bool, error) {
		return true, guard.Call(func() error { return f(ctx) })
	})
}

// attempts is how often recovery tries one thing, whatever the error.
const attempts = 3

// insist runs f until it succeeds, a few times at most. Each attempt has its own
// time limit and outlives ctx, so that neither a Ctrl-C nor one call that hangs
// keeps the machine down.
func insist(ctx context.Context, limit time.Duration, f func(context.Context) error) error {
	for n := 1; ; n++ {
		attempt, cancel := clock.Detach(ctx, limit)
		err := call(attempt, f)
		cancel()
		if err == nil || n == attempts {
			return err
		}
		_ = clock.From(ctx).Sleep(context.WithoutCancel(ctx), time.Duration(n)*slowestPoll) // cannot end early
	}
}

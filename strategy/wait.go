package strategy

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/inplace/inplace/internal/clock"
)

const (
	firstPoll   = 125 * time.Millisecond
	slowestPoll = time.Second
	longestRest = 16 * time.Second
)

// Transient marks err as worth trying again, for as long as limit from the first
// such failure. [Wait] and every call that a planner makes then back off and
// repeat. Nothing else is repeated on the way forward, so an SDK that retries by
// itself is not multiplied. Transient(nil, limit) is nil.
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

// Wait calls check until it reports true or fails, or ctx ends. It calls at
// once, then at most a second apart; after a [Transient] error it backs off, up
// to 16 seconds.
func Wait(ctx context.Context, check func(context.Context) (bool, error)) error {
	c := clock.From(ctx)
	poll, rest := firstPoll, slowestPoll
	var failingSince time.Time
	for {
		done, err := check(ctx)
		pause := poll
		var transient *transientError
		switch {
		case err == nil && done:
			return nil
		case err == nil:
			poll, rest, failingSince = min(2*poll, slowestPoll), max(rest/2, slowestPoll), time.Time{}
		case !errors.As(err, &transient) || transient.spent:
			return err
		default:
			if failingSince.IsZero() {
				failingSince = c.Now()
			}
			if c.Now().Sub(failingSince) >= transient.limit {
				return &transientError{error: err, spent: true}
			}
			pause, rest = rest/2+rand.N(rest/2), min(2*rest, longestRest)
		}
		if ended := c.Sleep(ctx, pause); ended != nil {
			if err != nil {
				return fmt.Errorf("%w; the last error was: %w", ended, err)
			}
			return ended
		}
	}
}

// call runs an author's function, again while it fails transiently.
func call(ctx context.Context, f func(context.Context) error) error {
	return Wait(ctx, func(ctx context.Context) (bool, error) {
		return true, guard(func() error { return f(ctx) })
	})
}

// attempts is how often recovery tries one thing, whatever the error.
const attempts = 3

// insist runs f until it succeeds, a few times at most. Each attempt has its own
// bound and outlives ctx, so that neither a Ctrl-C nor one call that hangs keeps
// the machine down.
func insist(ctx context.Context, bound time.Duration, f func(context.Context) error) error {
	for n := 1; ; n++ {
		attempt, cancel := clock.Detach(ctx, bound)
		err := call(attempt, f)
		cancel()
		if err == nil || n == attempts {
			return err
		}
		_ = clock.From(ctx).Sleep(context.WithoutCancel(ctx), time.Duration(n)*slowestPoll) // cannot end early
	}
}

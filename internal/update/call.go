package update

import (
	"context"
	"errors"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/guard"
)

// Rejected is strategy.Rejected.
func Rejected(err error) error {
	if err == nil {
		return nil
	}
	return &rejectedError{err}
}

type rejectedError struct{ error }

func (e *rejectedError) Unwrap() error { return e.error }

// IsRejected reports whether err says that a call had no effect.
func IsRejected(err error) bool { return errors.As(err, new(*rejectedError)) }

// An unfinishedError ends a wait for work that goes on: an operation in the cloud, or
// a call that ignores its context.
type unfinishedError struct {
	error
	// wait waits some more. It reports whether the work has ended, and with what
	// error the call that began it should then be taken to have returned.
	wait func(context.Context) (ended bool, result error)
}

func (e *unfinishedError) Unwrap() error { return e.error }

// unfinishedIn returns the work that err says is still going on, or nil.
func unfinishedIn(err error) *unfinishedError {
	var work *unfinishedError
	errors.As(err, &work)
	return work
}

// Await is strategy.Await.
func Await(ctx context.Context, check func(context.Context) (bool, error)) error {
	ended := false
	err := Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		ended, err = check(ctx)
		return ended, err
	})
	if ended {
		return err
	}
	// The step may have had more to do, so its error stands however the operation ends.
	return &unfinishedError{err, func(ctx context.Context) (bool, error) { return outlast(ctx, check), err }}
}

// outlast polls an operation in recovery, where neither a poll that fails nor one that
// hangs is a reason to stop waiting. It reports false if ctx ends first.
func outlast(ctx context.Context, check func(context.Context) (bool, error)) bool {
	unreadable := 0
	err := Wait(ctx, func(ctx context.Context) (bool, error) {
		poll, cancel := clock.From(ctx).WithTimeout(ctx, callTimeout)
		defer cancel()
		ended := false
		err := guard.Call(func() (err error) {
			ended, err = check(poll)
			return err
		})
		if err != nil && ctx.Err() == nil {
			unreadable++
		} else {
			unreadable = 0
		}
		return ended || unreadable == mostUnreadable, nil
	})
	return err == nil
}

const (
	// callTimeout bounds a call that only reads or tags.
	callTimeout = time.Minute

	// mostUnreadable is how many polls of an operation may fail in a row before
	// recovery goes on as if it had ended.
	mostUnreadable = 8
)

// A caller runs an author's functions. It does not trust them to heed their context.
type caller struct {
	// grace is how long a function may go on after its context has ended.
	grace time.Duration
}

func newCaller(recoveryTimeout time.Duration) caller {
	return caller{grace: min(max(recoveryTimeout/10, 100*time.Millisecond), 5*time.Second)}
}

// call runs f, and again while it fails transiently.
func (c caller) call(ctx context.Context, f func(context.Context) error) error {
	_, err := fetch(ctx, c, func(ctx context.Context) (struct{}, error) { return struct{}{}, f(ctx) })
	return err
}

// fetch is call for a function that returns a value.
func fetch[V any](ctx context.Context, c caller, f func(context.Context) (V, error)) (value V, err error) {
	err = Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		value, err = fetchOnce(ctx, c, f)
		return true, err
	})
	return value, err
}

// fetchOnce runs f, and turns its panic into an error. If f outlasts ctx and the
// grace, it is left running, and the error is an [*unfinishedError].
func fetchOnce[V any](ctx context.Context, c caller, f func(context.Context) (V, error)) (V, error) {
	var value V
	err := errors.New("the call ended its goroutine") // unless it returns
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = guard.Call(func() (err error) {
			value, err = f(ctx)
			return err
		})
	}()
	returns := func(ctx context.Context) bool {
		select {
		case <-done:
			return true
		case <-ctx.Done():
			return false
		}
	}
	if returns(ctx) {
		return value, err
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.grace) // of real time, on any clock
	defer cancel()
	if returns(grace) {
		return value, err
	}
	var none V
	cause := context.Cause(ctx)
	return none, &unfinishedError{cause, func(ctx context.Context) (bool, error) {
		if returns(ctx) {
			return true, err
		}
		return false, cause
	}}
}

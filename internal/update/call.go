package update

import (
	"context"
	"errors"
	"time"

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

// IsRejected reports whether err says that a call had no effect. That the cloud
// rejected a poll says nothing of the operation.
func IsRejected(err error) bool {
	return errors.As(err, new(*rejectedError)) && unfinishedIn(err) == nil
}

// An unfinishedError ends a wait for work that goes on: an operation in the cloud, or
// a call that ignores its context.
type unfinishedError struct {
	error
	// wait waits some more. It reports whether the work has ended, and with what
	// error the call that began it should then be taken to have returned.
	wait func(context.Context, caller) (ended bool, result error)
	// operation is nil for a call.
	operation *operation
}

func (e *unfinishedError) Unwrap() error { return e.error }

// unfinishedIn returns the work that err says is still going on, or nil.
func unfinishedIn(err error) *unfinishedError {
	var work *unfinishedError
	errors.As(err, &work)
	return work
}

// callTimeout bounds a call that only reads or tags.
const callTimeout = time.Minute

// A caller runs an author's functions. It does not trust them to heed their context.
type caller struct {
	// grace is how long a function may go on after its context has ended.
	grace time.Duration
}

func newCaller(recoveryTimeout time.Duration) caller {
	return caller{grace: min(recoveryTimeout/20, 5*time.Second)}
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
	return none, &unfinishedError{error: cause, wait: func(ctx context.Context, _ caller) (bool, error) {
		if returns(ctx) {
			return true, err
		}
		return false, cause
	}}
}

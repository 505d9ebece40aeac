// Package clock carries the passing of time in a context, so that tests can
// wait out minutes of stopping and starting in microseconds.
package clock

import (
	"context"
	"time"
)

// A Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// Sleep waits for d. It returns the context's cause if that ends first.
	Sleep(ctx context.Context, d time.Duration) error
	// WithTimeout ends the context after d, with context.DeadlineExceeded as
	// its cause.
	WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc)
}

type key struct{}

// With returns a context that runs on c.
func With(ctx context.Context, c Clock) context.Context {
	return context.WithValue(ctx, key{}, c)
}

// From returns the context's clock, which is the wall clock unless With gave
// it another.
func From(ctx context.Context) Clock {
	if c, ok := ctx.Value(key{}).(Clock); ok {
		return c
	}
	return wall{}
}

// Detach returns a context that outlives ctx and ends after d.
func Detach(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return From(ctx).WithTimeout(context.WithoutCancel(ctx), d)
}

type wall struct{}

func (wall) Now() time.Time { return time.Now() }

func (wall) Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (wall) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d)
}

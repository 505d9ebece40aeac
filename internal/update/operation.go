package update

import (
	"context"
	"errors"
	"time"

	"github.com/inplace/inplace/internal/clock"
)

// mostUnreadable is how many polls of an operation may fail in a row. The operation
// goes on whether or not it can be read, so one failure is no reason to stop waiting.
const mostUnreadable = 8

// An operation is work that the cloud goes on with by itself.
type operation struct {
	check func(context.Context) (ended bool, err error)
	began time.Time

	ended      bool
	ranFor     time.Duration // at least: until it was last seen running
	unreadable int           // polls in a row
}

// Await is strategy.Await.
func Await(ctx context.Context, check func(context.Context) (bool, error)) error {
	op := &operation{check: check, began: clock.From(ctx).Now()}
	err := Wait(ctx, func(ctx context.Context) (bool, error) {
		ended, err := check(ctx)
		return op.note(ctx, ended, err)
	})
	if op.ended {
		return err
	}
	// The step may have had more to do, so its error stands however the operation ends.
	wait := func(ctx context.Context, c caller) (bool, error) { return op.outlast(ctx, c), err }
	return &unfinishedError{error: err, wait: wait, operation: op}
}

// note records the answer to one poll, and returns what a [Wait] should make of it.
func (op *operation) note(ctx context.Context, ended bool, err error) (bool, error) {
	op.ended = ended
	switch {
	case ended, ctx.Err() != nil, errors.As(err, new(*transientError)):
		return ended, err
	case err == nil:
		op.ranFor = clock.From(ctx).Now().Sub(op.began)
		op.unreadable = 0
		return false, nil
	}
	if op.unreadable++; op.unreadable < mostUnreadable {
		return false, nil
	}
	return false, err
}

// outlast waits for the operation in recovery, and reports false if ctx ends first.
// One that cannot be read counts as ended: the cloud will refuse what comes too soon.
func (op *operation) outlast(ctx context.Context, c caller) bool {
	op.unreadable = 0
	err := Wait(ctx, func(ctx context.Context) (bool, error) {
		ctx, cancel := clock.From(ctx).WithTimeout(ctx, callTimeout) // so that one poll cannot take all the time
		defer cancel()
		ended, err := fetchOnce(ctx, c, op.check)
		ended, err = op.note(ctx, ended, err)
		if ended || ctx.Err() != nil {
			return ended, nil
		}
		return false, err
	})
	return err == nil || ctx.Err() == nil
}

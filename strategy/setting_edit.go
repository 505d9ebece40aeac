package strategy

import (
	"context"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/update"
)

// edits is how to change a setting of either kind.
type edits[T Machine, V any] struct {
	read      func(context.Context, T, Changes) (V, error)
	want      func(ctx context.Context, m T, cs Changes, now V) (V, error)
	write     func(ctx context.Context, m T, cs Changes, from, to V) error
	equal     func(cs Changes, got, want V) bool
	lag       time.Duration
	readFirst bool
}

// An edit is what one update knows of one setting.
type edit[V any] struct {
	now, before, after V
	prepared           bool // now and after are set

	written  bool // a write was sent, and before is set
	target   V    // of the last write
	rejected bool // that write certainly did nothing
}

func (s edits[T, V]) complete(step Step[T]) Step[T] {
	if s.readFirst {
		step.Check = inTurn(step.Check, s.prepare)
	}
	step.Do = s.do
	step.Undo = s.undo
	step.Settle = s.settle
	return step
}

// editIn returns the edit that the step's functions share during one update.
func editIn[V any](cs Changes) *edit[V] {
	type key struct{} // a distinct type for each V
	e, _ := handle.Open(cs).Notes.LoadOrStore(key{}, new(edit[V]))
	return e.(*edit[V])
}

// prepare reads what the cloud has, and works out what it should have.
func (s edits[T, V]) prepare(ctx context.Context, m T, cs Changes) error {
	now, err := s.read(ctx, m, cs)
	if err != nil {
		return err
	}
	after, err := s.want(ctx, m, cs, now)
	if err != nil {
		return err
	}
	e := editIn[V](cs)
	e.now = now
	e.after = after
	e.prepared = true
	return nil
}

func (s edits[T, V]) do(ctx context.Context, m T, cs Changes) error {
	e := editIn[V](cs)
	if !s.readFirst || !e.prepared {
		if err := s.prepare(ctx, m, cs); err != nil {
			return err
		}
	}
	if s.equal(cs, e.now, e.after) {
		return nil
	}
	if !e.written {
		e.before = e.now
	}
	return s.send(ctx, m, cs, e.now, e.after)
}

func (s edits[T, V]) undo(ctx context.Context, m T, cs Changes) error {
	e := editIn[V](cs)
	if !e.written {
		return nil
	}
	if s.lag > 0 { // a read could show the old value although the cloud has the new one
		return s.send(ctx, m, cs, e.after, e.before)
	}
	now, err := s.read(ctx, m, cs)
	if err != nil || s.equal(cs, now, e.before) {
		return err
	}
	return s.send(ctx, m, cs, now, e.before)
}

func (s edits[T, V]) send(ctx context.Context, m T, cs Changes, from, to V) error {
	e := editIn[V](cs)
	e.written = true
	e.target = to
	e.rejected = false
	err := s.write(ctx, m, cs, from, to)
	e.rejected = update.IsRejected(err)
	return err
}

func (s edits[T, V]) settle(ctx context.Context, m T, cs Changes) (Effect, error) {
	e := *editIn[V](cs) // a read that is given up on may return while the undo runs
	if !e.written {
		return NoEffect, nil
	}
	lag := s.lag
	if e.rejected {
		lag = 0
	}
	var got V
	err := waitAtMost(ctx, lag, func(ctx context.Context) (_ bool, err error) {
		got, err = s.read(ctx, m, cs)
		return err == nil && s.equal(cs, got, e.target), err
	})
	switch {
	case err != nil:
		return PartEffect, err
	case s.equal(cs, got, e.after):
		return FullEffect, nil
	case s.equal(cs, got, e.before):
		return NoEffect, nil
	}
	return PartEffect, nil
}

// waitAtMost is [Wait], but gives up with no error after limit.
func waitAtMost(ctx context.Context, limit time.Duration, check func(context.Context) (bool, error)) error {
	timer := clock.From(ctx)
	end := timer.Now().Add(limit)
	return Wait(ctx, func(ctx context.Context) (bool, error) {
		done, err := check(ctx)
		return done || !timer.Now().Before(end), err
	})
}

// inTurn returns a function of a step that runs first and then second. Either may be nil.
func inTurn[T Machine](first, second func(context.Context, T, Changes) error) func(context.Context, T, Changes) error {
	return func(ctx context.Context, m T, cs Changes) error {
		if first != nil {
			if err := first(ctx, m, cs); err != nil {
				return err
			}
		}
		if second == nil {
			return nil
		}
		return second(ctx, m, cs)
	}
}

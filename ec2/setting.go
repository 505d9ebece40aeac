package ec2

import (
	"context"
	"reflect"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/strategy"
)

type step = strategy.Step[*Instance]

// A setting is something about an instance that can be read and written. Its
// step undoes to what the cloud had rather than to what state held, which may be
// a digest, a summary or out of date.
type setting[V any] struct {
	read func(context.Context, *Instance) (V, error)
	// want returns the value that the changes ask for. It must not modify now.
	want func(cs strategy.Changes, now V) V
	// resolve, if set, completes that value with what only the API knows.
	resolve func(context.Context, *Instance, V) (V, error)
	// write must also work when the cloud is anywhere between from and to.
	write func(ctx context.Context, i *Instance, from, to V) error
	// holds reports whether got is what want asks for. The default is equality.
	holds func(got, want V) bool
	// busy, if set, reports a value that EC2 has accepted and is still applying.
	busy func(*types.Instance) bool
	// inParts, if set, reports a write of several calls, in which one that is
	// refused may follow one that was not.
	inParts func(from, to V) bool
	// late says that it depends on earlier steps, so Check cannot read it.
	late bool
}

// step completes s with the functions that change the setting.
func (set setting[V]) step(s step) step {
	if set.holds == nil {
		set.holds = func(got, want V) bool { return reflect.DeepEqual(got, want) }
	}
	begin := func(ctx context.Context, i *Instance, cs strategy.Changes) error {
		now, err := set.read(ctx, i)
		if err != nil {
			return err
		}
		after := set.want(cs, now)
		if set.resolve != nil {
			if after, err = set.resolve(ctx, i, after); err != nil {
				return err
			}
		}
		if i.edits == nil {
			i.edits = map[string]edit{}
		}
		i.edits[s.Name] = &settingEdit[V]{setting: set, instance: i, before: now, after: after}
		return nil
	}
	s.Optional = true
	if !set.late {
		s.Check = begin
	}
	s.Do = func(ctx context.Context, i *Instance, cs strategy.Changes) error {
		if i.edits[s.Name] == nil {
			if err := begin(ctx, i, cs); err != nil {
				return err
			}
		}
		return i.edits[s.Name].apply(ctx, false)
	}
	s.Undo = func(ctx context.Context, i *Instance, _ strategy.Changes) error {
		if e := i.edits[s.Name]; e != nil {
			return e.apply(ctx, true)
		}
		return nil
	}
	s.Settle = func(ctx context.Context, i *Instance, _ strategy.Changes) (strategy.Effect, error) {
		if e := i.edits[s.Name]; e != nil {
			return e.settle(ctx)
		}
		return strategy.NoEffect, nil
	}
	return s
}

type settingEdit[V any] struct {
	setting[V]
	instance      *Instance
	before, after V

	target  V    // of the last write
	refused bool // that write certainly did nothing
}

func (e *settingEdit[V]) apply(ctx context.Context, back bool) error {
	if e.holds(e.before, e.after) {
		return nil
	}
	from, to := e.before, e.after
	if back {
		from, to = to, from
	}
	e.instance.written = true
	err := e.write(ctx, e.instance, from, to)
	mayBePartial := e.inParts != nil && e.inParts(from, to)
	e.target = to
	e.refused = refused(err) && !mayBePartial
	if err != nil || e.instance.stoppedByUs {
		return err // reads catch up while it starts, at no cost in downtime
	}
	_, err = e.await(ctx, lagLimit)
	return err
}

// await reads the setting until it shows the last write, or limit has passed.
func (e *settingEdit[V]) await(ctx context.Context, limit time.Duration) (got V, err error) {
	err = watch(ctx, limit, func() (_ bool, err error) {
		got, err = e.read(ctx, e.instance)
		if err != nil {
			return false, err
		}
		busy := e.busy != nil && e.busy(e.instance.last)
		return e.holds(got, e.target) && !busy, nil
	})
	return got, err
}

func (e *settingEdit[V]) settle(ctx context.Context) (strategy.Effect, error) {
	limit := lostReplyLag
	if e.refused {
		limit = 0
	}
	got, err := e.await(ctx, limit)
	return effectOf(e.holds(got, e.before), e.holds(got, e.after)), err
}

func effectOf(asBefore, asWanted bool) strategy.Effect {
	switch {
	case asWanted:
		return strategy.FullEffect
	case asBefore:
		return strategy.NoEffect
	}
	return strategy.PartEffect
}

// fromDescription makes the read of a setting that DescribeInstances reports.
func fromDescription[V any](get func(*types.Instance) V) func(context.Context, *Instance) (V, error) {
	return func(ctx context.Context, i *Instance) (v V, err error) {
		in, err := i.current(ctx)
		if err != nil {
			return v, err
		}
		return get(in), nil
	}
}

func always[V any](_, _ V) bool { return true }

// planned makes the want of a setting that one attribute holds.
func planned[V scalar](path string) func(strategy.Changes, V) V {
	return func(cs strategy.Changes, _ V) V { return strategy.As[V](cs.At(path).New) }
}

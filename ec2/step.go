package ec2

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/strategy"
)

type (
	step           = strategy.Step[*Instance]
	setting[V any] = strategy.CustomSetting[*Instance, V]
)

// noChanges is for reading or writing a setting outside an update. Only Want looks at them.
var noChanges strategy.Changes

// carry completes s with the functions that change a setting, allowing for how far
// EC2's reads lag behind its writes.
func carry[V any](set setting[V], s step) step {
	if set.Equal == nil {
		set.Equal = func(got, want V) bool { return reflect.DeepEqual(got, want) }
	}
	write := set.Write
	set.Write = func(ctx context.Context, i *Instance, cs strategy.Changes, from, to V) error {
		i.written = true
		err := write(ctx, i, cs, from, to)
		if refused(err) && !errors.As(err, new(laterCallError)) {
			return strategy.Rejected(err)
		}
		if err != nil || i.stoppedByUs {
			return err // reads catch up while it starts, at no cost in downtime
		}
		return watch(ctx, lagLimit, func() (bool, error) {
			got, err := set.Read(ctx, i, cs)
			return err == nil && set.Equal(got, to), err
		})
	}
	set.Lag = lostReplyLag
	set.ReadFirst = true // until the first write, one description serves every step
	s.Optional = true
	return set.Complete(s)
}

// fromDescription makes the Read of a setting that DescribeInstances reports.
func fromDescription[V any](get func(*types.Instance) V) func(context.Context, *Instance, strategy.Changes) (V, error) {
	return func(ctx context.Context, i *Instance, _ strategy.Changes) (v V, err error) {
		in, err := i.current(ctx)
		if err != nil {
			return v, err
		}
		return get(in), nil
	}
}

// fromChanges makes the Want of a setting that needs no call.
func fromChanges[V any](want func(cs strategy.Changes, now V) V) func(context.Context, *Instance, strategy.Changes, V) (V, error) {
	return func(_ context.Context, _ *Instance, cs strategy.Changes, now V) (V, error) { return want(cs, now), nil }
}

// planned makes the Want of a setting that one attribute holds. If that is empty, it
// is unset.
func planned[V scalar](attr strategy.Attr[V], unset V) func(context.Context, *Instance, strategy.Changes, V) (V, error) {
	return fromChanges(func(cs strategy.Changes, _ V) V { return cmp.Or(attr.New(cs), unset) })
}

package strategy

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/inplace/inplace/internal/tree"
)

// A Setting is an attribute that the cloud can both report and change. From those two
// calls come a step's Do, Undo and Settle:
//
//   - Do reads the setting, and writes the new value unless the cloud has it.
//   - After a failure, another read tells whether the write took effect.
//   - Undo writes back what Do read, and only if the write took effect.
//
// For a value that takes several attributes, use a [CustomSetting].
type Setting[T Machine, V any] struct {
	Attr Attr[V]

	// Read returns the value that the cloud has now. Read and Write have the form
	// of method expressions, such as server.size and server.resize.
	Read func(T, context.Context) (V, error)

	// Write gives the cloud a value, and waits until that is done: see [Await].
	Write func(T, context.Context, V) error

	// Equal, if set, reports whether a value that was read is the one that was
	// written. By default nil is the same as empty, a set has no order, and the
	// table's [Same] rules hold.
	Equal func(got, want V) bool

	// Lag is how long a read may go on showing the old value after a write. The
	// step reads until it sees the new one, for that long at most.
	Lag time.Duration
}

// Step returns the step that changes the setting.
func (s Setting[T, V]) Step(name string) Step[T] { return s.Complete(Step[T]{Name: name}) }

// Complete returns step with the functions that change the setting, for a step that
// needs more than a name. If step has no For, it is for the setting's attribute.
func (s Setting[T, V]) Complete(step Step[T]) Step[T] {
	if len(step.For) == 0 {
		step.For = []string{s.Attr.Path()}
	}
	step.Reads = append(slices.Clip(step.Reads), settingAttr[T, V]{s})
	step.Check = inTurn(s.checkValue, step.Check)
	return edits[T, V]{
		read:  func(ctx context.Context, m T, _ Changes) (V, error) { return s.Read(m, ctx) },
		want:  func(_ context.Context, _ T, cs Changes, _ V) (V, error) { return s.Attr.New(cs), nil },
		write: s.write,
		equal: s.equal,
		lag:   s.Lag,
	}.complete(step)
}

// checkValue fails, before the machine is stopped, if the new value does not fit a V.
func (s Setting[T, V]) checkValue(_ context.Context, _ T, cs Changes) error {
	s.Attr.New(cs)
	return nil
}

func (s Setting[T, V]) equal(cs Changes, got, want V) bool {
	if s.Equal != nil {
		return s.Equal(got, want)
	}
	return tree.Alike(s.Attr.find(cs).inner.Node, got, want)
}

// write also waits for reads to show the value, since the resource's Read comes next.
func (s Setting[T, V]) write(ctx context.Context, m T, cs Changes, _, to V) error {
	if err := s.Write(m, ctx, to); err != nil || s.Lag <= 0 {
		return err
	}
	return waitAtMost(ctx, s.Lag, func(ctx context.Context) (bool, error) {
		got, err := s.Read(m, ctx)
		return err == nil && s.equal(cs, got, to), err
	})
}

// A settingAttr is a setting's attribute. Its check covers the whole setting.
type settingAttr[T Machine, V any] struct{ setting Setting[T, V] }

func (a settingAttr[T, V]) Path() string { return a.setting.Attr.Path() }

func (a settingAttr[T, V]) check(root *tree.Node) error {
	var errs []error
	if a.setting.Read == nil || a.setting.Write == nil {
		errs = append(errs, fmt.Errorf("the setting of %s needs a Read and a Write", a.Path()))
	}
	if found, err := root.Resolve(a.Path(), false); err == nil && found.MayBeMany() {
		errs = append(errs, fmt.Errorf("%s has a value in each element; make the setting of the whole collection", a.Path()))
	}
	return errors.Join(append(errs, a.setting.Attr.check(root))...)
}

// A CustomSetting is a [Setting] whose value is not simply that of one attribute. It
// may come from several, or keep what the cloud has where the config is silent. Undo
// puts back all that Read returned, whether or not the schema has it.
type CustomSetting[T Machine, V any] struct {
	// Read returns the value that the cloud has now.
	Read func(context.Context, T, Changes) (V, error)

	// Want returns the value that the changes ask for. It must not modify now.
	Want func(ctx context.Context, machine T, cs Changes, now V) (V, error)

	// Write takes the cloud from one value to another. After a failed Write, the
	// cloud may be anywhere between the two. If Write's error is [Transient], the
	// setting is read again before the next try, unless it is ReadFirst.
	Write func(ctx context.Context, machine T, cs Changes, from, to V) error

	// Equal, if set, reports whether a value that was read is the one that was
	// written. The default is [reflect.DeepEqual].
	Equal func(got, want V) bool

	// Lag is how long a read may go on showing the old value after a Write that
	// failed but took effect. A Write that succeeds must do its own waiting.
	Lag time.Duration

	// ReadFirst runs Read and Want before any step does. Their errors then cost no
	// downtime. Set it only if no earlier step changes the setting.
	ReadFirst bool
}

// Complete returns step, which needs a Name and a For, with the functions that change
// the setting.
func (s CustomSetting[T, V]) Complete(step Step[T]) Step[T] {
	if s.Read == nil || s.Want == nil || s.Write == nil {
		step.Reads = append(slices.Clip(step.Reads), mistake("its setting needs a Read, a Want and a Write"))
	}
	equal := func(_ Changes, got, want V) bool { return reflect.DeepEqual(got, want) }
	if s.Equal != nil {
		equal = func(_ Changes, got, want V) bool { return s.Equal(got, want) }
	}
	return edits[T, V]{read: s.Read, want: s.Want, write: s.Write, equal: equal, lag: s.Lag, readFirst: s.ReadFirst}.complete(step)
}

// A mistake is an [AnyAttr] whose check fails.
type mistake string

func (mistake) Path() string             { return "" }
func (m mistake) check(*tree.Node) error { return errors.New(string(m)) }

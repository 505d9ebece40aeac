package decide

import (
	"context"
	"errors"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// A Truth is the answer of a condition. Truths are ordered, so that "and" is the
// least of them and "or" the greatest.
type Truth int

// The truths. Undecided means that the answer waits for an unknown value.
const (
	No Truth = iota
	Undecided
	Yes
)

// TruthOf returns Yes or No.
func TruthOf(holds bool) Truth {
	if holds {
		return Yes
	}
	return No
}

// Not swaps Yes and No.
func (t Truth) Not() Truth { return Yes - t }

// A Condition is a strategy.Condition. The zero Condition always holds.
type Condition struct {
	Text string
	// Check, if set, says why the condition does not suit an attribute.
	Check func(*tree.Node) error
	Test  func(context.Context, Change) (Truth, error)
}

// IsSet reports whether c tests anything.
func (c Condition) IsSet() bool { return c.Test != nil }

// Required returns c for a place where the zero Condition is a mistake.
func (c Condition) Required() Condition {
	if c.IsSet() {
		return c
	}
	err := errors.New("the condition is empty")
	return Condition{
		Check: func(*tree.Node) error { return err },
		Test:  func(context.Context, Change) (Truth, error) { return No, err },
	}
}

// Suits says why c cannot be used on n, if it cannot.
func (c Condition) Suits(n *tree.Node) error {
	if c.Check == nil {
		return nil
	}
	return c.Check(n)
}

// Holds tests a change.
func (c Condition) Holds(ctx context.Context, change Change) (Truth, error) {
	if !c.IsSet() {
		return Yes, nil
	}
	return c.Test(ctx, change)
}

// Awaited reports whether a condition on d must wait for its new value. One on the
// whole resource waits only for what it looks at.
func Awaited(d *tree.Diff) bool { return d.Parent != nil && d.Unknown() }

// Custom makes a condition from a function that knows nothing of unknown values.
// The function runs once for each change.
func Custom(text string, holds func(context.Context, Change) (bool, error)) Condition {
	type question struct {
		condition *string
		about     *tree.Diff
	}
	ask := func(ctx context.Context, c Change) (Truth, error) {
		var held bool
		var err error
		sawUnknown := c.Scope.Watch(func() {
			err = guard.Call(func() (err error) {
				held, err = holds(ctx, c)
				return err
			})
		})
		if sawUnknown {
			return Undecided, nil
		}
		return TruthOf(held), err
	}
	return Condition{Text: text, Test: func(ctx context.Context, c Change) (Truth, error) {
		if Awaited(c.Diff) {
			return Undecided, nil
		}
		return Remember(c.Scope, question{&text, c.Diff}, func() (Truth, error) { return ask(ctx, c) })
	}}
}

// countChanges holds when a collection gets another number of elements.
var countChanges = Condition{Text: "the number of blocks changes", Test: func(_ context.Context, c Change) (Truth, error) {
	return TruthOf(!c.New.IsKnown() || len(tree.Values(c.Old)) != len(tree.Values(c.New))), nil
}}

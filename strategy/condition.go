package strategy

import (
	"context"
	"errors"
	"strings"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/meta"
	"github.com/inplace/inplace/internal/tree"
)

// A Condition tests a change. It is undecided, and not run, while the new value
// is unknown; it is also undecided if it looks at another attribute whose new
// value is unknown.
type Condition struct {
	inner decide.Condition
}

// String returns the condition's description.
func (c Condition) String() string { return c.inner.Text }

// Reads returns c with a list of the typed attributes that its function uses, so
// that their paths and types are checked with the rest of the table.
func (c Condition) Reads(attrs ...AnyAttr) Condition {
	inner := c.inner.Required()
	checks := checksOf(attrs)
	c.inner = inner
	c.inner.Check = func(n *tree.Node) error {
		errs := []error{inner.Suits(n)}
		for _, check := range checks {
			errs = append(errs, check(n.Root()))
		}
		return errors.Join(errs...)
	}
	return c
}

// If makes a condition from a function. The description completes "when ..."
// in the generated docs.
func If(description string, holds func(Change) bool) Condition {
	if holds == nil {
		return Condition{}
	}
	return custom(description, func(_ context.Context, c Change) (bool, error) { return holds(c), nil })
}

// Ask makes a condition that the API decides. The function gets the provider's
// meta value as client, and its error fails the plan. It runs only for an
// attribute that changed, and once in a plan however many rules on that
// attribute use it.
func Ask[C any](description string, holds func(ctx context.Context, client C, c Change) (bool, error)) Condition {
	if holds == nil {
		return Condition{}
	}
	return custom(description, func(ctx context.Context, c Change) (bool, error) {
		client, err := meta.As[C](c.inner.Scope.Meta)
		if err != nil {
			return false, err
		}
		return holds(ctx, client, c)
	})
}

func custom(text string, holds func(context.Context, Change) (bool, error)) Condition {
	return Condition{decide.Custom(text, func(ctx context.Context, c decide.Change) (bool, error) {
		return holds(ctx, newChange(c, false))
	})}
}

// Once returns what fetch returned the first time it was called with this key
// during the plan that c is part of. It lets conditions share an API call.
func Once[V any](c Change, key string, fetch func() (V, error)) (V, error) {
	type question struct{ key string } // a distinct type for each V
	return decide.Remember(c.inner.Scope, question{key}, fetch)
}

// Not holds when c does not, and is undecided when c is.
func Not(c Condition) Condition {
	not := mapTruth(c, decide.Truth.Not)
	not.inner.Text = "not (" + c.String() + ")"
	return not
}

// Surely holds when c is known to, and is false where c is undecided. It suits a
// [Forbid] that must not refuse every replacement with an unknown value.
func Surely(c Condition) Condition {
	return mapTruth(c, func(t decide.Truth) decide.Truth { return decide.TruthOf(t == decide.Yes) })
}

// mapTruth returns c with its answer put through f.
func mapTruth(c Condition, f func(decide.Truth) decide.Truth) Condition {
	inner := c.inner.Required()
	test := inner.Test
	inner.Test = func(ctx context.Context, change decide.Change) (decide.Truth, error) {
		truth, err := test(ctx, change)
		return f(truth), err
	}
	return Condition{inner}
}

// OfResource gives c the whole resource as its change. A condition that does not
// look at the rule's own attribute is then decided even while that is unknown.
func OfResource(c Condition) Condition {
	inner := c.inner.Required()
	return Condition{decide.Condition{
		Text:  inner.Text,
		Check: func(n *tree.Node) error { return inner.Suits(n.Root()) },
		Test: func(ctx context.Context, change decide.Change) (decide.Truth, error) {
			return inner.Test(ctx, change.To(change.Root()))
		},
	}}
}

// And holds when every condition does. It stops at the first that does not, so
// put an [Ask] last.
func And(cs ...Condition) Condition { return join(cs, " and ", decide.No) }

// Or holds when any condition does. It stops at the first that does.
func Or(cs ...Condition) Condition { return join(cs, " or ", decide.Yes) }

// join combines conditions. The first that gives the decisive answer ends the test.
func join(conditions []Condition, word string, decisive decide.Truth) Condition {
	if len(conditions) == 0 {
		return Condition{}
	}
	var parts []decide.Condition
	var texts []string
	for _, c := range conditions {
		parts = append(parts, c.inner.Required())
		texts = append(texts, c.String())
	}
	check := func(n *tree.Node) error {
		var errs []error
		for _, part := range parts {
			errs = append(errs, part.Suits(n))
		}
		return errors.Join(errs...)
	}
	test := func(ctx context.Context, change decide.Change) (decide.Truth, error) {
		result := decisive.Not()
		for _, part := range parts {
			truth, err := part.Test(ctx, change)
			if err != nil || truth == decisive {
				return truth, err
			}
			if truth == decide.Undecided {
				result = decide.Undecided
			}
		}
		return result, nil
	}
	return Condition{decide.Condition{Text: strings.Join(texts, word), Check: check, Test: test}}
}

// If makes a condition on the old and the new value, as [If] does on a change.
func (a Attr[V]) If(description string, holds func(old, new V) bool) Condition {
	if holds == nil {
		return Condition{}
	}
	return If(description, func(c Change) bool { return holds(a.Old(c), a.New(c)) }).Reads(a)
}

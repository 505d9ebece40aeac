package strategy

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A Condition tests a change. It is undecided, and not run, while the new value
// is unknown; it is also undecided if it looks at another attribute whose new
// value is unknown.
type Condition struct {
	text  string
	check func(*node) error // whether it suits the attribute; may be nil
	test  func(context.Context, Change) (truth, error)
}

// truth is ordered so that And is min and Or is max.
type truth int

const (
	no truth = iota
	undecided
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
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
		client, err := metaAs[C](c.place.scope.Meta)
		if err != nil {
			return false, err
		}
		return holds(ctx, client, c)
	})
}

// Once returns what fetch returned the first time it was called with this key
// during the plan that c is part of. It lets conditions share an API call.
func Once[V any](c Change, key string, fetch func() (V, error)) (V, error) {
	type id struct{ key string } // a distinct type for each V
	return remember(c.place.scope, id{key}, fetch)
}

func remember[K comparable, V any](s *scope, key K, fetch func() (V, error)) (V, error) {
	type answer struct {
		value V
		err   error
	}
	a, ok := s.memo[key].(answer)
	if !ok {
		a.value, a.err = fetch()
		s.memo[key] = a
	}
	return a.value, a.err
}

func metaAs[M any](meta any) (M, error) {
	m, ok := meta.(M)
	if !ok {
		return m, fmt.Errorf("the provider's meta value is %T, want %v", meta, reflect.TypeFor[M]())
	}
	return m, nil
}

// custom runs a function that knows nothing of unknown values.
func custom(text string, holds func(context.Context, Change) (bool, error)) Condition {
	type asked struct {
		condition *string
		at        *place
	}
	return Condition{text: text, test: func(ctx context.Context, c Change) (truth, error) {
		p := c.place
		if p.parent != nil && p.unknown() {
			return undecided, nil
		}
		return remember(p.scope, asked{&text, p}, func() (truth, error) {
			var held bool
			p.scope.sawUnknown = false
			err := guard(func() (err error) {
				held, err = holds(ctx, c)
				return err
			})
			if p.scope.sawUnknown {
				return undecided, nil
			}
			return truthOf(held), err
		})
	}}
}

// guard turns a panic in an author's function into an error.
func guard(f func() error) (err error) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case error:
			err = fmt.Errorf("panic: %w", v)
		default:
			err = fmt.Errorf("panic: %v", v)
		}
	}()
	return f()
}

// Not holds when c does not, and is undecided when c is.
func Not(c Condition) Condition {
	c = c.orInvalid()
	return Condition{text: "not (" + c.text + ")", check: c.check, test: func(ctx context.Context, ch Change) (truth, error) {
		t, err := c.test(ctx, ch)
		return yes - t, err
	}}
}

// And holds when every condition does. It stops at the first that does not, so
// put an [Ask] last.
func And(cs ...Condition) Condition { return join(cs, " and ", no) }

// Or holds when any condition does. It stops at the first that does.
func Or(cs ...Condition) Condition { return join(cs, " or ", yes) }

func join(given []Condition, word string, decisive truth) Condition {
	var cs []Condition
	var texts []string
	for _, c := range given {
		cs, texts = append(cs, c.orInvalid()), append(texts, c.text)
	}
	if len(cs) == 0 {
		return Condition{}
	}
	return Condition{
		text: strings.Join(texts, word),
		check: func(n *node) error {
			var errs []error
			for _, c := range cs {
				errs = append(errs, c.suits(n))
			}
			return errors.Join(errs...)
		},
		test: func(ctx context.Context, ch Change) (truth, error) {
			result := yes - decisive
			for _, c := range cs {
				t, err := c.test(ctx, ch)
				if err != nil || t == decisive {
					return t, err
				}
				if t == undecided {
					result = undecided
				}
			}
			return result, nil
		},
	}
}

// String returns the condition's description.
func (c Condition) String() string { return c.text }

func (c Condition) set() bool { return c.test != nil }

// orInvalid turns the zero Condition, which would always hold, into one that
// fails when the table is bound.
func (c Condition) orInvalid() Condition {
	if c.set() {
		return c
	}
	err := errors.New("the condition is empty")
	return Condition{
		check: func(*node) error { return err },
		test:  func(context.Context, Change) (truth, error) { return no, err },
	}
}

func (c Condition) suits(n *node) error {
	if c.check == nil {
		return nil
	}
	return c.check(n)
}

func (c Condition) holds(ctx context.Context, p *place) (truth, error) {
	if !c.set() {
		return yes, nil
	}
	return c.test(ctx, p.change())
}

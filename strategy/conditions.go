package strategy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/diffsuppress"
)

var (
	// Unsets holds when a value is removed or emptied: for what cannot be
	// cleared.
	Unsets = from((*place).wasSet, "it is unset", func(c Change) bool { return empty(c.New) })

	// WasSet holds when there was a value before: for what can be set once.
	// SDK v2 cannot tell a zero in state from no value, and nor can WasSet.
	WasSet = from((*place).wasSet, "it was already set", func(Change) bool { return true })

	// Shrinks holds when a number gets smaller. Null is not a number.
	Shrinks = typed(aNumber, from(hadValue, "it shrinks", func(c Change) bool { return below(c.New, c.Old) }))

	// Grows holds when a number gets larger. Null is not a number.
	Grows = typed(aNumber, from(hadValue, "it grows", func(c Change) bool { return below(c.Old, c.New) }))

	// TurnsOff holds when a bool that was true becomes false or null.
	TurnsOff = typed(aBool, from(wasOn, "it is turned off", func(c Change) bool { return !As[bool](c.New) }))

	// TurnsOn holds when a bool that was false or null becomes true.
	TurnsOn = typed(aBool, from(wasOff, "it is turned on", func(c Change) bool { return As[bool](c.New) }))

	// LosesElement holds when a list, set or map no longer has an element or
	// key that it had: for what can only grow.
	LosesElement = typed(aCollection, Condition{text: "it loses an element", test: losesElement})

	// Added holds for a block that is new, and for a list or set of blocks that
	// has one.
	Added = typed(aBlock, Condition{text: "a block is added", test: presence((*place).added)})

	// Removed holds for a block that is gone, and for a list or set of blocks
	// that lost one.
	Removed = typed(aBlock, Condition{text: "a block is removed", test: presence((*place).removed)})
)

// from makes a condition on one value, which fails without waiting for the new
// value if the old one does not pass.
func from(old func(*place) bool, text string, holds func(Change) bool) Condition {
	return Condition{text: text, test: func(_ context.Context, c Change) (truth, error) {
		switch {
		case !old(c.place):
			return no, nil
		case c.place.parent != nil && c.place.unknown():
			return undecided, nil
		}
		return truthOf(holds(c)), nil
	}}
}

func hadValue(p *place) bool { return !p.old.IsNull() }
func wasOn(p *place) bool    { return As[bool](p.old) }
func wasOff(p *place) bool   { return !wasOn(p) }

// SiblingIs holds when the attribute that [Change.Sibling] finds has one of
// values after the change. Numbers and bools are written as in a config, and
// null as "".
func SiblingIs(path string, values ...string) Condition {
	c := Condition{
		text:  fmt.Sprintf("`%s` is %s", path, strings.Join(quoted(values), " or ")),
		check: hasSibling(path, aScalar),
		test: func(_ context.Context, c Change) (truth, error) {
			p := c.Sibling(path).place
			if p.unknown() {
				return undecided, nil
			}
			return truthOf(slices.ContainsFunc(values, func(v string) bool { return p.spells(p.new, v) })), nil
		},
	}
	if len(values) == 0 {
		return Condition{}
	}
	return c
}

// Transition holds when allowed lists the new value under the old one. Values
// are written as for [SiblingIs]. It reads best after [Match.Unless].
func Transition(allowed map[string][]string) Condition {
	var moves []string
	for _, from := range slices.Sorted(maps.Keys(allowed)) {
		moves = append(moves, fmt.Sprintf("from %q to %s", from, strings.Join(quoted(allowed[from]), " or ")))
	}
	return typed(aScalar, If("it goes "+strings.Join(moves, ", or "), func(c Change) bool {
		for from, to := range allowed {
			if c.place.spells(c.Old, from) && slices.ContainsFunc(to, func(v string) bool { return c.place.spells(c.New, v) }) {
				return true
			}
		}
		return false
	}))
}

// KeyChanges holds when one key of a map is added, removed or changed. On a
// string it does the same for a JSON document, where further keys and array
// indexes lead inward; a new value that is not JSON fails the plan.
func KeyChanges(key string, within ...string) Condition {
	keys := append([]string{key}, within...)
	inDocument := custom("", func(_ context.Context, c Change) (bool, error) {
		before, _ := member(As[string](c.Old), keys) // what is not JSON has no keys
		after, err := member(As[string](c.New), keys)
		return !diffsuppress.JSON().Equal(before, after), err
	})
	return Condition{
		text: fmt.Sprintf("its key `%s` changes", strings.Join(keys, ".")),
		check: func(n *node) error {
			if n.kind == mapKind && len(within) == 0 {
				return nil
			}
			return want{"a map, or a string of JSON", aString.test}.check(n)
		},
		test: func(ctx context.Context, c Change) (truth, error) {
			if c.place.node.kind != mapKind {
				return inDocument.test(ctx, c)
			}
			if p := c.place.child(key); !p.unknown() {
				return truthOf(p.differs()), nil
			}
			return undecided, nil
		},
	}
}

// member returns the JSON text at keys in doc, or "" if there is none.
func member(doc string, keys []string) (string, error) {
	raw := json.RawMessage(strings.TrimSpace(strings.TrimPrefix(doc, "\uFEFF")))
	if len(raw) > 0 && !json.Valid(raw) {
		return "", errors.New("the value is not valid JSON")
	}
	for _, key := range keys {
		var object map[string]json.RawMessage
		var array []json.RawMessage
		if json.Unmarshal(raw, &object) == nil {
			raw = object[key]
		} else if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(raw, &array) == nil && 0 <= i && i < len(array) {
			raw = array[i]
		} else {
			return "", nil
		}
	}
	return string(raw), nil
}

func losesElement(ctx context.Context, c Change) (truth, error) {
	p := c.place
	if p.node.kind == listKind && p.node.elem.kind == scalarKind {
		// Position does not matter here, so pair them as a set's.
		p = &place{scope: p.scope, node: p.node, parent: p.parent, old: p.old, new: p.new, byValue: true}
	}
	return presence((*place).removed)(ctx, p.change())
}

// presence applies test to a block, or to each element of a collection.
func presence(test func(*place) truth) func(context.Context, Change) (truth, error) {
	return func(_ context.Context, c Change) (truth, error) {
		if c.place.node.kind == objectKind {
			return test(c.place), nil
		}
		result := no
		for _, e := range c.place.elements() {
			result = max(result, test(e))
		}
		return result, nil
	}
}

func below(a, b cty.Value) bool { return !a.IsNull() && !b.IsNull() && a.LessThan(b).True() }

func quoted(values []string) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = strconv.Quote(v)
	}
	return out
}

// A want is a kind of attribute that a condition or a setting needs.
type want struct {
	name string
	test func(*node) bool
}

var (
	aString     = want{"a string", func(n *node) bool { return n.ty == cty.String }}
	aNumber     = want{"a number", func(n *node) bool { return n.ty == cty.Number }}
	aBool       = want{"a bool", func(n *node) bool { return n.ty == cty.Bool }}
	aScalar     = want{"a string, number or bool", func(n *node) bool { return n.kind == scalarKind }}
	aCollection = want{"a list, set or map", func(n *node) bool { return n.elem != nil }}
	aBlock      = want{"a block", func(n *node) bool { return n.kind == objectKind || n.holdsBlocks() }}
)

func (w want) check(n *node) error {
	if w.test(n) {
		return nil
	}
	return fmt.Errorf("needs %s, but %s is of type %s", w.name, n.path, n.ty.FriendlyName())
}

func typed(w want, c Condition) Condition {
	c.check = func(n *node) error {
		if err := w.check(n); err != nil {
			return fmt.Errorf("the condition %q %w", c.text, err)
		}
		return nil
	}
	return c
}

func hasSibling(path string, w want) func(*node) error {
	return func(n *node) error {
		sibling, err := n.sibling(path)
		if err != nil {
			return err
		}
		return w.check(sibling)
	}
}

package strategy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

var (
	// Unsets holds when a value is removed or emptied: for what cannot be
	// cleared.
	Unsets = onValue("it is unset", (*tree.Diff).WasSet, func(d *tree.Diff) bool { return tree.Empty(d.New) })

	// WasSet holds when there was a value before: for what can be set once.
	// SDK v2 cannot tell a zero in state from no value, and nor can WasSet.
	WasSet = onValue("it was already set", (*tree.Diff).WasSet, func(*tree.Diff) bool { return true })

	// Shrinks holds when a number gets smaller. Null is not a number. The number may
	// be held in a string; a new value that is then neither a number nor empty fails
	// the plan.
	Shrinks = only(decide.ANumber, onNumbers("it shrinks", cty.Value.GreaterThan))

	// Grows holds when a number gets larger. It reads numbers as [Shrinks] does.
	Grows = only(decide.ANumber, onNumbers("it grows", cty.Value.LessThan))

	// TurnsOff holds when a bool that was true becomes false or null.
	TurnsOff = only(decide.ABool, onValue("it is turned off", wasOn, func(d *tree.Diff) bool { return !As[bool](d.New) }))

	// TurnsOn holds when a bool that was false or null becomes true.
	TurnsOn = only(decide.ABool, onValue("it is turned on", wasOff, func(d *tree.Diff) bool { return As[bool](d.New) }))

	// LosesElement holds when a list, set or map no longer has an element or
	// key that it had: for what can only grow.
	LosesElement = only(decide.ACollection, onDiff("it loses an element", losesElement))

	// Added holds for a block that is new, and for a list or set of blocks that
	// has one.
	Added = only(decide.ABlock, onDiff("a block is added", forAnyElement(added)))

	// Removed holds for a block that is gone, and for a list or set of blocks
	// that lost one.
	Removed = only(decide.ABlock, onDiff("a block is removed", forAnyElement(removed)))
)

// SiblingIs holds when the attribute that [Change.Sibling] finds has one of
// values after the change. Numbers and bools are written as in a config, and
// null as "".
func SiblingIs(path string, values ...string) Condition {
	if len(values) == 0 {
		return Condition{}
	}
	c := onDiff(fmt.Sprintf("`%s` is %s", path, anyOf(values)), func(d *tree.Diff) decide.Truth {
		sibling := d.Sibling(path)
		if sibling.Unknown() {
			return decide.Undecided
		}
		return decide.TruthOf(becomesOneOf(sibling, values))
	})
	c.inner.Check = decide.AScalar.CheckSibling(path)
	return c
}

// Transition holds when allowed lists the new value under the old one. Values
// are written as for [SiblingIs]. It reads best after [Match.Unless].
func Transition(allowed map[string][]string) Condition {
	var moves []string
	for _, from := range slices.Sorted(maps.Keys(allowed)) {
		moves = append(moves, fmt.Sprintf("from %q to %s", from, anyOf(allowed[from])))
	}
	return only(decide.AScalar, If("it goes "+strings.Join(moves, ", or "), func(c Change) bool {
		for from, to := range allowed {
			if c.inner.Spells(c.Old, from) && becomesOneOf(c.inner.Diff, to) {
				return true
			}
		}
		return false
	}))
}

// onDiff makes a condition from a function that minds unknown values itself.
func onDiff(text string, test func(*tree.Diff) decide.Truth) Condition {
	return Condition{decide.Condition{Text: text, Test: func(_ context.Context, c decide.Change) (decide.Truth, error) {
		return test(c.Diff), nil
	}}}
}

// onValue makes a condition on one value. If the old value does not pass before,
// the condition fails without waiting for the new one.
func onValue(text string, before, after func(*tree.Diff) bool) Condition {
	return onDiff(text, func(d *tree.Diff) decide.Truth {
		switch {
		case !before(d):
			return decide.No
		case decide.Awaited(d):
			return decide.Undecided
		}
		return decide.TruthOf(after(d))
	})
}

// onNumbers makes a condition that compares the old number with the new one.
func onNumbers(text string, compare func(old, new cty.Value) cty.Value) Condition {
	return Condition{decide.Condition{Text: text, Test: func(_ context.Context, c decide.Change) (decide.Truth, error) {
		old, wasNumber := tree.Number(c.Old)
		switch {
		case !wasNumber || tree.Empty(c.New):
			return decide.No, nil
		case decide.Awaited(c.Diff):
			return decide.Undecided, nil
		}
		new, isNumber := tree.Number(c.New)
		if !isNumber {
			return decide.No, fmt.Errorf("the new value must be a number, to tell whether %s", text)
		}
		return decide.TruthOf(compare(old, new).True()), nil
	}}}
}

// only makes it a mistake to use c on another sort of attribute.
func only(sort decide.Sort, c Condition) Condition {
	c.inner.Check = func(n *tree.Node) error {
		if err := sort.Check(n); err != nil {
			return fmt.Errorf("the condition %q %w", c, err)
		}
		return nil
	}
	return c
}

func wasOn(d *tree.Diff) bool  { return As[bool](d.Old) }
func wasOff(d *tree.Diff) bool { return !wasOn(d) }

func becomesOneOf(d *tree.Diff, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return d.Spells(d.New, value) })
}

func anyOf(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return strings.Join(quoted, " or ")
}

func losesElement(d *tree.Diff) decide.Truth {
	if d.Node.Kind == tree.List && d.Node.Elem.Kind == tree.Scalar {
		d = d.IgnoringOrder()
	}
	return forAnyElement(removed)(d)
}

// forAnyElement applies test to a block, or to each element of a collection.
func forAnyElement(test func(*tree.Diff) decide.Truth) func(*tree.Diff) decide.Truth {
	return func(d *tree.Diff) decide.Truth {
		if d.Node.Kind == tree.Object {
			return test(d)
		}
		result := decide.No
		for _, element := range d.Elements() {
			result = max(result, test(element))
		}
		return result
	}
}

func added(element *tree.Diff) decide.Truth   { return oneSided(element, element.New, element.Old) }
func removed(element *tree.Diff) decide.Truth { return oneSided(element, element.Old, element.New) }

// oneSided tells whether the element has a value here, and none there.
func oneSided(element *tree.Diff, here, there cty.Value) decide.Truth {
	blockMayBeNull := element.Node.Kind == tree.Object && !there.IsKnown()
	switch {
	case here.IsNull():
		return decide.No
	case blockMayBeNull || element.PairingInDoubt():
		return decide.Undecided
	}
	return decide.TruthOf(there.IsNull())
}

package decide

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/tree"
)

// priceAll prices each changed value at or below diff. The rules in outer have
// matched what encloses it.
func (d *Decision) priceAll(ctx context.Context, diff *tree.Diff, outer []match) error {
	matches := slices.Clip(outer)
	if d.prices.overridden[diff.Node] {
		matches = nil
	}
	for _, rule := range d.prices.rulesOn[diff.Node] {
		if !rule.pattern.Covers(diff) {
			continue
		}
		holds, err := rule.When.Holds(ctx, d.Resource.To(diff))
		if err != nil {
			return fmt.Errorf("%s: %w", diff.Node.Attribute().Path, err)
		}
		if holds == No {
			continue
		}
		// An unknown value is a change however the elements are paired.
		restsOnGuess := diff.Guessed && (rule.When.IsSet() || !diff.Unknown())
		matches = append(matches, match{rule, diff, holds == Undecided || restsOnGuess})
	}
	if len(diff.Changes()) == 0 {
		d.Values = append(d.Values, d.prices.price(diff, matches))
	}
	for _, part := range diff.Changes() {
		if err := d.priceAll(ctx, part, matches); err != nil {
			return err
		}
	}
	return nil
}

// price gives one changed value the costliest action of the rules that matched.
func (t *Table) price(diff *tree.Diff, matches []match) ChangedValue {
	value := ChangedValue{Diff: diff, matches: t.withDefault(diff, slices.Clone(matches))}
	for i := range value.matches {
		m := &value.matches[i]
		action := m.rule.Action
		switch {
		case action == Refuse && !diff.New.IsKnown():
			m.undecided = true // the value may turn out unchanged
			action = Live
		case action == Replace && !m.rule.flag && inAwaitedBlocks(diff):
			m.undecided = true
			action = Live
		case m.undecided && m.rule.EvenIfUnknown:
			m.undecided = false
		case m.undecided && action > Stop:
			action = Live
		case action == Stop:
			m.undecided = m.undecided || !diff.New.IsKnown() // likewise
			value.Need = t.States.Deepest(value.Need, cmp.Or(m.rule.Depth, Stopped))
		}
		value.Action = max(value.Action, action)
	}
	return value
}

// inAwaitedBlocks reports whether diff is, or lies in, blocks of which nothing is known yet,
// and which the table waits for.
func inAwaitedBlocks(diff *tree.Diff) bool {
	for ; diff != nil; diff = diff.Parent {
		if diff.Node.Awaited && !diff.New.IsKnown() {
			return true
		}
	}
	return false
}

// withDefault adds the table's default to the matches, unless one of them is sure
// to hold.
func (t *Table) withDefault(diff *tree.Diff, matches []match) []match {
	sure := func(m match) bool { return !m.undecided }
	if diff.Node.ReadOnly || slices.ContainsFunc(matches, sure) {
		return matches
	}
	rule := t.defaultRule(diff.Node)
	if rule == nil {
		return matches
	}
	// The default applies only if no cheaper rule turns out to.
	cheaper := func(m match) bool { return m.rule.Action < rule.Action }
	restsOnGuess := diff.Guessed && !diff.Unknown()
	return append(matches, match{rule, diff, restsOnGuess || slices.ContainsFunc(matches, cheaper)})
}

// defaultRule returns the rule for a change of n that nothing matched, or nil. A
// block that comes or goes with no field set costs what its cheapest field does.
func (t *Table) defaultRule(n *tree.Node) *boundRule {
	if leaves := t.Leaves(n); !n.IsLeaf() && len(leaves) > 0 {
		cheapest := Refuse
		for _, leaf := range leaves {
			cheapest = min(cheapest, t.baseAction(leaf))
		}
		return impliedRule(n, cheapest)
	}
	if t.alwaysMatched(n) {
		return nil
	}
	return impliedRule(n, t.defaultAction)
}

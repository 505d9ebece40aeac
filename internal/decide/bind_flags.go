package decide

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/inplace/inplace/internal/tree"
)

// bindFlags makes each ForceNew flag a rule, for the docs and for a decision
// that no host takes part in. It reports those that would replace where a rule says otherwise.
func (b *binder) bindFlags() {
	var flags []*boundRule
	b.Root.Walk(func(n *tree.Node) {
		ignored := b.Host.FlagCountsBlocks && n.IsElement()
		if !n.Flagged() || ignored {
			return
		}
		if rule := b.contradiction(n); rule != nil {
			b.Addf("%s: %s contradicts the rule on %s, which allows an update in place; drop it and let the rules decide",
				n.Path, cmp.Or(b.Host.FlagName, "RequiresReplace"), rule.Path)
		}
		if b.neverInPlace(n) {
			return
		}
		flag := impliedRule(n, Replace)
		flag.flag = true
		if b.Host.FlagCountsBlocks && n.HoldsBlocks() {
			flag.When = countChanges
		}
		flags = append(flags, flag)
	})
	for _, flag := range flags {
		b.addRule(flag)
	}
}

// leaveFlagsToHost makes the table that decides beside a host which runs its own
// flags. A flagged change that the host lets pass then has action a, if when holds.
// A default that costs more than Live speaks of every attribute, so under one the
// flags stay as they are.
func (t *Table) leaveFlagsToHost(a Action, when Condition) {
	observing := *t
	observing.rulesOn = maps.Clone(t.rulesOn)
	for _, rule := range t.rules {
		n := rule.pattern.Node
		if !rule.flag || TakesOverFlag(n) || t.defaultAction > Live {
			continue
		}
		passed := impliedRule(n, a)
		passed.flag = true
		passed.When = rule.When
		if !passed.When.IsSet() {
			passed.When = when
		}
		rules := slices.Clone(t.rulesOn[n])
		rules[slices.Index(rules, rule)] = passed
		observing.rulesOn[n] = rules
	}
	t.observing = &observing
}

// ReplaceWhatFlagsMiss is for a resource that has nothing to make a flagged change
// in place with. If the host lets such a change pass, the table replaces once the
// value is known: an update would save a value that the cloud never got.
func (t *Table) ReplaceWhatFlagsMiss() {
	t.leaveFlagsToHost(Replace, Condition{Test: func(_ context.Context, c Change) (Truth, error) {
		if Awaited(c.Diff) {
			return Undecided, nil
		}
		return Yes, nil
	}})
}

// contradiction returns a rule that promises an update where the flag on n makes
// the host replace, or nil.
func (b *binder) contradiction(n *tree.Node) *boundRule {
	for _, tripping := range b.tripping(n) {
		if b.neverInPlace(tripping) {
			continue
		}
		for _, rule := range b.reaching(tripping) {
			// A condition on Replace promises an update when it does not hold.
			sometimesReplaces := rule.Action == Replace && rule.pattern.Node == n && !n.HoldsBlocks()
			if rule.Action < Replace || sometimesReplaces {
				return rule
			}
		}
	}
	return nil
}

// tripping returns the nodes whose change makes the host obey the flag on n.
func (b *binder) tripping(n *tree.Node) []*tree.Node {
	// Without a key, editing any field of a set's block removes that block and
	// adds another, which trips the flag of every field.
	if set := n.Enclosing(func(outer *tree.Node) bool { return outer.Unordered() && outer.Key == nil }); set != nil {
		return b.Leaves(set)
	}
	switch {
	case !b.Host.FlagCountsBlocks || !n.HoldsBlocks():
		return b.Leaves(n)
	case n.Key != nil:
		return []*tree.Node{n.Key}
	}
	return []*tree.Node{n}
}

package decide

import (
	"cmp"
	"context"

	"github.com/inplace/inplace/internal/tree"
)

// countChanges is what a flag tests on a host where it counts blocks.
var countChanges = Condition{Text: "the number of blocks changes", Test: func(_ context.Context, c Change) (Truth, error) {
	return TruthOf(!c.New.IsKnown() || len(tree.Values(c.Old)) != len(tree.Values(c.New))), nil
}}

// bindFlags makes each ForceNew flag a rule, so that warnings and ceilings cover
// it, and reports those that would replace where a rule says otherwise.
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
		if b.Host.FlagCountsBlocks && n.HoldsBlocks() {
			flag.When = countChanges
		}
		flags = append(flags, flag)
	})
	for _, flag := range flags {
		b.addRule(flag)
	}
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
	if set := n.Enclosing(func(outer *tree.Node) bool { return outer.IsSet() && outer.Key == nil }); set != nil {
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

package decide

import (
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
)

// bindLeftOut binds a rule that says what it means to leave the attribute n out.
func (b *binder) bindLeftOut(what string, rule Rule, n *tree.Node, holders map[slot]Rule) {
	mistake := func(text string) {
		if !rule.Imported { // it was written for schemas in which it makes sense
			b.Addf("%s: %s", what, text)
		}
	}
	computed := func(n *tree.Node) bool { return n.Computed && !n.HasDefault }
	whole := func(outer *tree.Node) bool { return !record.HasParts(outer) }
	switch {
	case n.ReadOnly || n.IsElement():
		mistake("it needs an attribute that a config can set")
	case n.Top().HoldsWriteOnly():
		mistake(n.Top().Path + " holds a write-only attribute, which a plan may not copy")
	case n.Inside(whole):
		mistake("the blocks of " + n.Enclosing(whole).Path + " cannot be told apart; give them a Key that is not sensitive")
	case rule.Kind == KeepRule && n.Required && !record.HasParts(n):
		mistake("Keep needs an attribute that a config can leave out")
	case rule.Kind == KeepRule:
		b.bindKeep(what, rule, n)
	case rule.Kind == ZeroIsUnsetRule && (!computed(n) || n.Zero().IsNull() || n.HoldsBlocks()):
		mistake("ZeroIsUnset needs a string, number, bool or collection of them that is computed and has no default")
	case rule.Kind == ZeroIsUnsetRule:
		n.ZeroIsUnset = true
		b.Remembers = true
	case n.HoldsBlocks() || n.Kind == tree.Object:
		mistake("a block cannot revert as a whole; give each of its fields a rule")
	case !computed(n) && !n.Inside(computed):
		mistake("only a computed attribute, or one in a computed block, needs to revert; removing any other is a change already")
	case b.claim(what, rule, n, holders):
		b.Report(what, rule.Revert.Check(n), false)
		n.Reverts = true
		b.reverts[n] = rule.Revert
		b.Remembers = true
	}
}

func (b *binder) bindKeep(what string, rule Rule, n *tree.Node) {
	var others []*tree.Node
	for _, path := range rule.Others {
		other, err := n.Sibling(path)
		b.Report(what, err, rule.Imported)
		if err == nil {
			others = append(others, other)
		}
	}
	n.Walk(func(part *tree.Node) {
		part.Keeps = !part.ReadOnly
		part.KeptUnless = append(part.KeptUnless, others...)
	})
	b.Remembers = true
}

func (b *binder) bindAwait(what string, rule Rule, n *tree.Node) {
	if !n.Has((*tree.Node).HoldsBlocks) && !rule.Imported {
		b.Addf("%s: AwaitBlocks needs a list, set or map of blocks", what)
	}
	n.Walk(func(part *tree.Node) { part.Awaited = part.HoldsBlocks() })
}

// bindNotice binds a warning that needs no change.
func (b *binder) bindNotice(what string, rule Rule, pattern tree.Pattern) {
	b.Report(what, rule.When.Suits(pattern.Node), rule.Imported)
	if rule.Reason == "" {
		b.Addf("%s: give the user a text", what)
	}
	b.notices = append(b.notices, &boundRule{Rule: rule, pattern: pattern})
}

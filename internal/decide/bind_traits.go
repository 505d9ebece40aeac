package decide

import "github.com/inplace/inplace/internal/tree"

// holds begins a message about a rule that is not made with On.
func (k RuleKind) holds() string {
	if k == KeyRule || k == SameRule {
		return "Key and Same hold"
	}
	return "it holds"
}

// rivals names the rules of which an attribute may have only one.
func (k RuleKind) rivals() string {
	if k == RevertRule {
		return "a value to revert to"
	}
	return "a Key or a Same"
}

// bindTrait binds a rule that only says something of the values at its path.
func (b *binder) bindTrait(what string, rule Rule, n *tree.Node) {
	switch rule.Kind {
	case SameByTypeRule:
		b.bindSameByType(what, n)
	case UnorderedRule:
		b.bindUnordered(what, n)
	case EmptyIsNullRule:
		b.bindEmptyIsNull(what, n)
	case EmptyIsNullInRule:
		b.bindEmptyIsNullIn(what, n)
	case StableRule:
		b.bindStable(what, rule, n)
	}
}

func (b *binder) bindSameByType(what string, n *tree.Node) {
	for n != nil && n.OwnEqual == nil && !n.HasSuppressor {
		n = n.Elem
	}
	if n == nil {
		b.Addf("%s: SameByType needs a type with semantic equality, or in SDK v2 a DiffSuppressFunc; use Same", what)
		return
	}
	n.SameByType = true
}

func (b *binder) bindUnordered(what string, n *tree.Node) {
	if n.Kind != tree.List && !n.IsSet() {
		b.Addf("%s: Unordered needs a list, not a %s", what, n.Type.FriendlyName())
		return
	}
	n.AnyOrder = n.Kind == tree.List && !n.IsSingle()
}

func (b *binder) bindEmptyIsNull(what string, n *tree.Node) {
	switch {
	case n.IsElement():
		b.Addf("%s: EmptyIsNull needs an attribute: an element that is null is not there", what)
	case n.Zero().IsNull():
		b.Addf("%s: EmptyIsNull needs a string, number, bool, list, set or map", what)
	case n.WriteOnly || n.NeverComputed:
		b.Addf("%s: EmptyIsNull needs an attribute that the cloud is told of and state keeps", what)
	default:
		n.EmptyIsNull = true
	}
}

func (b *binder) bindEmptyIsNullIn(what string, n *tree.Node) {
	if !n.Has(func(part *tree.Node) bool { return part.Kind == tree.Object }) {
		b.Addf("%s: EmptyIsNullIn needs blocks or an object; use EmptyIsNull", what)
	}
	n.Walk(func(part *tree.Node) {
		mayBeLeftOut := !part.IsElement() && !part.Required && !part.ReadOnly
		if mayBeLeftOut && !part.Zero().IsNull() {
			part.EmptyIsNull = true
		}
	})
}

// patternsOf resolves the path of a rule.
func (b *binder) patternsOf(what string, rule Rule) []tree.Pattern {
	if rule.Kind == EmptyIsNullInRule && rule.Path == "" {
		return []tree.Pattern{{Node: b.Root}}
	}
	return b.resolve(what, rule.Imported, rule.Path)
}

func (b *binder) bindStable(what string, rule Rule, n *tree.Node) {
	n = n.Attribute()
	if !n.Has((*tree.Node).FromCloud) && !rule.Imported {
		b.Addf("%s: Stable needs a computed attribute, or blocks that have one", what)
	}
	n.Walk(func(part *tree.Node) { part.Stable = part.Stable || part.FromCloud() })
}

// keepsImplicitID reports whether rule asks only for what the host does anyway, of an
// attribute that is not in the tree.
func (b *binder) keepsImplicitID(rule Rule) bool {
	return rule.Kind == StableRule && rule.Path == "id" && b.Host.ImplicitID && b.Root.Field("id") == nil
}

// checkStable reports a stable attribute that has no place in a plan, because all that
// is around it is unknown there.
func (b *binder) checkStable() {
	recomputedWhole := func(outer *tree.Node) bool { return outer.ReadOnly && !outer.Stable && !outer.IsElement() }
	b.Root.Walk(func(n *tree.Node) {
		if !n.Stable {
			return
		}
		if outer := n.Enclosing(recomputedWhole); outer != nil {
			b.Addf("rule on %s: %s is computed as a whole; make that Stable, and name its other parts in Recomputes", n.Path, outer.Path)
		}
	})
}

package strategy

import (
	"maps"
	"slices"
	"strings"
)

func (b *binder) bindRules() {
	if b.table.Default < None || b.table.Default > Refuse {
		b.failf("Default: %v is not an action", b.table.Default)
	}
	claims := map[claim]Rule{}
	for _, r := range b.table.Rules {
		what := "rule on " + r.path
		for _, pt := range b.patterns(what, []string{r.path}, r.optional) {
			switch {
			case r.kind == costRule:
				b.checkRule(what, r, pt.node)
				b.rules = append(b.rules, &boundRule{Rule: r, pattern: pt, recomputed: b.recomputed(what, r.recomputes, r.optional)})
			case len(pt.only) > 0:
				b.failf("%s: Key and Same hold for every element; use *", what)
			case r.depth != "" || r.recomputes != nil || r.evenIfUnknown:
				b.failf("%s: To, Recomputes and EvenIfUnknown need a rule made with On", what)
			case r.kind == keyRule:
				b.bindKey(what, r, pt.node, claims)
			default:
				b.bindSame(what, r, pt.node, claims)
			}
		}
	}
	var overrides []pattern
	for _, r := range b.rules {
		if r.override {
			overrides = append(overrides, r.pattern)
			r.node.overridden = r.node.overridden || len(r.only) == 0
		}
	}
	b.rules = slices.DeleteFunc(b.rules, func(r *boundRule) bool {
		return !r.override && slices.ContainsFunc(overrides, func(pt pattern) bool {
			return r.node.within(pt.node) && (len(pt.only) == 0 || maps.Equal(pt.only, r.only))
		})
	})
	for _, r := range b.rules {
		r.node.rules = append(r.node.rules, r)
		if set := r.node.hiddenByHash(); set != nil && r.action != None {
			b.failf("rule on %s: the Set function of %s ignores it, so the SDK would plan no change; hash it too, or drop the function", r.path, set.path)
		}
		for n := range r.only {
			if n.parent.key != nil {
				b.failf("rule on %s: %s has a key, so its blocks have no index; use *", r.path, n.parent.path)
			}
		}
	}
}

// A claim is the place of a node's one Key or one Same.
type claim struct {
	node *node
	kind ruleKind
}

// wins reports whether r is now the Key or Same of n. An override beats the
// author's rule, and that beats an imported one.
func (b *binder) wins(what string, r Rule, n *node, claims map[claim]Rule) bool {
	rank := func(r Rule) int {
		switch {
		case r.override:
			return 2
		case r.optional:
			return 0
		}
		return 1
	}
	if rival, ok := claims[claim{n, r.kind}]; ok && rank(rival) > rank(r) {
		return false
	} else if ok && rank(rival) == rank(r) && rank(r) == 1 && (r.kind == sameRule || r.key != rival.key) {
		b.failf("%s: it has a Key or a Same already; drop one, or use Override", what)
	}
	claims[claim{n, r.kind}] = r
	return true
}

func (b *binder) bindKey(what string, r Rule, n *node, claims map[claim]Rule) {
	if !n.holdsBlocks() || n.kind == mapKind {
		b.failf("%s: a key needs a list or set of blocks", what)
		return
	}
	pt, err := n.elem.resolve(r.key, r.optional)
	b.report(what, err, r.optional)
	switch {
	case err != nil:
	case pt.node.parent != n.elem || pt.node.readOnly && !n.readOnly:
		b.failf("%s: the key %s must be a configurable field of the block itself", what, r.key)
	case b.wins(what, r, n, claims):
		b.report(what, aScalar.check(pt.node), false)
		n.key = pt.node
	}
}

func (b *binder) bindSame(what string, r Rule, n *node, claims map[claim]Rule) {
	if n.elem != nil {
		n = n.elem
	}
	b.report(what, aString.check(n), false)
	if r.same == nil {
		b.failf("%s: Same needs a comparer", what)
	} else if b.wins(what, r, n, claims) {
		n.same = r.same
	}
}

func (b *binder) checkRule(what string, r Rule, n *node) {
	b.report(what, r.when.suits(n), r.optional)
	if r.action >= Stop && strings.TrimSpace(r.reason) == "" {
		b.failf("%s: give the user a reason", what)
	}
	if quotes := strings.Contains(r.reason, "{old}") || strings.Contains(r.reason, "{new}"); quotes && !r.optional && (n.sensitive || n.kind != scalarKind) {
		b.failf("%s: a reason can quote only a string, number or bool that is not sensitive", what)
	}
	if r.depth != "" && (r.action != Stop || !b.depths.down(r.depth)) {
		b.failf("%s: To(%q) needs a Stop rule and a state listed in DeeperStops", what, r.depth)
	}
	if n.sdk != nil && n.sdk.WriteOnly && r.action >= Stop && !r.optional {
		b.failf("%s: a write-only attribute never changes; put the rule on the attribute that versions it", what)
	}
	if r.evenIfUnknown && r.action != Replace {
		b.failf("%s: EvenIfUnknown needs a Replace rule", what)
	}
}

package strategy

import (
	"context"
	"slices"
)

// reaching returns the rules that can match a change of n: its own and those of
// what encloses it.
func (n *node) reaching() []*boundRule {
	var rules []*boundRule
	for ; n != nil; n = n.parent {
		rules = append(rules, n.rules...)
		if n.overridden {
			break
		}
	}
	return rules
}

// always reports whether the rule matches every change of its node.
func (r *boundRule) always() bool { return !r.when.set() && len(r.only) == 0 }

// floor returns the action of a change of the leaf n for which no condition
// holds, and whether there is one.
func (d *Decider) floor(n *node) (a Action, ok bool) {
	for _, r := range n.reaching() {
		if r.always() {
			a, ok = max(a, r.action), true
		}
	}
	if !ok {
		return d.table.Default, d.table.Default != None
	}
	return a, true
}

// can reports whether some change of the leaf n has action a.
func (d *Decider) can(n *node, a Action) bool {
	rules := n.reaching()
	floor, _ := d.floor(n)
	if a < floor && slices.ContainsFunc(rules, (*boundRule).always) {
		return false
	}
	return a == floor || slices.ContainsFunc(rules, func(r *boundRule) bool { return r.action == a })
}

// leaves returns the leaves at or below n that can change.
func (n *node) leaves() []*node {
	var out []*node
	n.walk(func(d *node) {
		if d.isLeaf() && (!d.readOnly || slices.ContainsFunc(d.reaching(), func(r *boundRule) bool { return r.node.readOnly })) {
			out = append(out, d)
		}
	})
	return out
}

func (b *binder) checkCoverage() {
	for _, n := range b.root.leaves() {
		if _, ok := b.floor(n); ok || n.readOnly {
			continue
		}
		if len(n.reaching()) > 0 {
			b.failf("%s: no rule applies when its conditions do not hold; add one without a condition, or set Default", n.label())
		} else {
			b.failf("%s: no rule says what a change costs; add one, or set Default", n.label())
		}
	}
}

// resized is what a ForceNew flag on a list or set of blocks tests.
var resized = Condition{text: "the number of blocks changes", test: func(_ context.Context, c Change) (truth, error) {
	return truthOf(!c.New.IsKnown() || len(valuesOf(c.Old)) != len(valuesOf(c.New))), nil
}}

// bindFlags makes each ForceNew flag a rule, so that warnings and ceilings
// cover it, and reports those that would replace where a rule says otherwise.
func (b *binder) bindFlags() {
	var flags []*boundRule
	name := "ForceNew"
	if !b.sdk {
		name = "RequiresReplace"
	}
	b.root.walk(func(n *node) {
		if !n.isFlagged() || b.sdk && n.name == "*" {
			return
		}
		if r := b.contradiction(n); r != nil {
			b.failf("%s: %s contradicts the rule on %s, which allows an update in place; drop it and let the rules decide", n.path, name, r.path)
		}
		if n.neverInPlace() {
			return
		}
		flag := &boundRule{Rule: On(n.path).Replace("it cannot be changed in place"), pattern: pattern{node: n}}
		if b.sdk && n.holdsBlocks() {
			flag.when = resized
		}
		flags = append(flags, flag)
	})
	for _, r := range flags {
		r.node.rules, b.rules = append(r.node.rules, r), append(b.rules, r)
	}
}

// contradiction returns a rule that promises an update where the flag on n
// makes the SDK replace, or nil.
func (b *binder) contradiction(n *node) *boundRule {
	// Without a key, editing any field of a set's block removes that block and
	// adds another, which trips the flag of every field.
	affected := []*node{n}
	if set := n.enclosing(func(a *node) bool { return a.isSet() && a.key == nil }); set != nil {
		affected = set.leaves()
	} else if b.sdk && n.key != nil {
		affected = []*node{n.key}
	} else if !b.sdk || !n.holdsBlocks() {
		affected = n.leaves()
	}
	for _, a := range affected {
		for _, r := range a.reaching() {
			// A condition on Replace promises an update when it does not hold.
			if !a.neverInPlace() && (r.action < Replace || r.action == Replace && r.node == n && !n.holdsBlocks()) {
				return r
			}
		}
	}
	return nil
}

func (n *node) neverInPlace() bool {
	return slices.ContainsFunc(n.reaching(), func(r *boundRule) bool { return r.always() && r.action >= Replace })
}

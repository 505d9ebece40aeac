package strategy

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
)

// differs reports whether the place changed, and notes where below it.
func (p *place) differs() bool {
	if p.compared {
		return p.changed
	}
	p.compared = true
	switch p.node.kind {
	case scalarKind:
		p.changed = !p.sameScalar()
		return p.changed
	case objectKind:
		p.changed = p.phantom || p.new.IsKnown() && p.old.IsNull() != p.new.IsNull()
		fields := p.comparedFields()
		if p.fields == nil {
			p.fields = make(map[*node]*place, len(fields))
		}
		for _, f := range fields {
			if f := p.field(f); f.differs() {
				p.changes = append(p.changes, f)
			}
		}
	default:
		for _, e := range p.elements() {
			if e.differs() {
				p.changes = append(p.changes, e)
			}
		}
	}
	p.changed = p.changed || len(p.changes) > 0
	return p.changed
}

// comparedFields returns the fields of an object whose changes count.
func (p *place) comparedFields() []*node {
	if outer := p.node.parent; outer != nil && outer.key != nil && (p.old.IsNull() || p.new.IsNull()) {
		return []*node{outer.key}
	}
	var fields []*node
	for _, f := range p.node.fields {
		if p.parent == nil && p.scope.touched != nil && !p.scope.touched(f.name) {
			continue
		}
		if !f.readOnly || f.has(func(n *node) bool { return len(n.rules) > 0 }) {
			fields = append(fields, f)
		}
	}
	return fields
}

func (p *place) sameScalar() bool {
	n, old, new := p.node, p.old, p.new
	switch {
	case !new.IsKnown():
		return false
	case old.IsNull() != new.IsNull() && (!p.scope.sdk || n.name == "*"):
		return false
	case old.RawEquals(new), p.scope.sdk && zero(old) && zero(new):
		return true
	case n.ty == cty.Number && !old.IsNull() && !new.IsNull() && (n.sdk != nil && n.sdk.Type == schema.TypeFloat):
		return As[float64](old) == As[float64](new) // state has lost the config's precision
	case n.suppresses && !empty(old) && !empty(new):
		return false // the SDK has asked already
	case n.same != nil && p.equivalent():
		return true
	}
	return p.scope.suppressed != nil && p.scope.suppressed(p)
}

// equivalent applies the node's Same rule. A relation that needs an unknown
// sibling does not hold.
func (p *place) equivalent() bool {
	relation, ok := p.node.same.(diffsuppress.Relation)
	if !ok {
		return p.node.same.Equal(text(p.old), text(p.new))
	}
	known := true
	return relation.EqualWithSiblings(text(p.old), text(p.new), func(name string) string {
		from := p
		name, atTop := strings.CutPrefix(name, "/")
		if atTop {
			from = p.scope.root
		}
		sibling := from.sibling(name)
		if known = known && sibling.new.IsKnown(); !sibling.new.Type().IsPrimitiveType() {
			return ""
		}
		return As[string](sibling.new)
	}) && known
}

// spells reports whether v, a value of this place, is written as s.
func (p *place) spells(v cty.Value, s string) bool {
	if v.IsNull() && p.node.ty == cty.Bool && s == "false" {
		return true
	}
	return text(v) == s || p.node.same != nil && p.node.same.Equal(text(v), s)
}

// unknown reports whether any part of the new value is not known yet.
func (p *place) unknown() bool {
	if !p.searched {
		p.awaits = !p.new.IsKnown() || slices.ContainsFunc(p.elements(), (*place).unknown) ||
			slices.ContainsFunc(p.node.fields, func(f *node) bool { return !f.readOnly && p.field(f).unknown() })
		p.searched = true
	}
	return p.awaits
}

func (p *place) wasSet() bool { return !empty(p.old) && (!p.scope.sdk || !zero(p.old)) }

func (p *place) added() truth   { return p.only(p.new, p.old) }
func (p *place) removed() truth { return p.only(p.old, p.new) }

// only tells whether the element is on one side and not on the other.
func (p *place) only(here, there cty.Value) truth {
	switch {
	case here.IsNull():
		return no
	case p.guess, p.phantom, p.node.kind == objectKind && !there.IsKnown(), !p.parent.new.IsKnown():
		return undecided
	}
	return truthOf(there.IsNull())
}

// respelled returns the strings and whole sets that are written anew but mean the
// same.
func (p *place) respelled() (paths []cty.Path) {
	n := p.node
	switch {
	case !present(p.old) || !present(p.new) || !n.has((*node).hasSame):
		return nil
	case n.kind == scalarKind || n.isSet():
		if !p.differs() && !p.old.RawEquals(p.new) {
			paths = append(paths, first(p.location()))
		}
		return paths
	}
	for _, f := range n.fields {
		paths = append(paths, p.field(f).respelled()...)
	}
	var olds []cty.Value
	if n.key != nil {
		olds = valuesOf(p.old)
	}
	for _, e := range p.elements() {
		// A keyed block that moved has no one path in both values.
		if n.key == nil || n.nth(olds, e.index).RawEquals(e.old) {
			paths = append(paths, e.respelled()...)
		}
	}
	return paths
}

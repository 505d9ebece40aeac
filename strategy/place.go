package strategy

import (
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A scope is what all places of one decision share.
type scope struct {
	Request
	root       *place
	sdk        bool           // null and zero are one, and SDK v2 planned New
	memo       map[any]any    // see remember
	unknowns   map[*node]bool // see awaited
	sawUnknown bool           // a condition looked at an unknown value
}

// A place is a node with its old and new value. Places below it are made when
// first asked for.
type place struct {
	scope    *scope
	node     *node
	parent   *place
	old, new cty.Value

	key     string
	index   int  // in the new list, or the old one if removed
	guess   bool // an unknown value may pair the elements otherwise
	phantom bool // stands for whatever an unknown collection may add
	byValue bool // pair a list's elements as a set's

	fields   map[*node]*place
	elems    []*place
	paired   bool
	configs  map[string]cty.Value
	compared bool
	changed  bool
	changes  []*place // those directly below that differ
}

func (p *place) below(n *node, old, new cty.Value) *place {
	return &place{scope: p.scope, node: n, parent: p, old: old, new: new, key: p.key, guess: p.guess}
}

func (p *place) change() Change {
	return Change{Path: p.node.path, Key: p.key, Old: p.old, New: p.new, place: p}
}

func (p *place) field(n *node) *place {
	if f, ok := p.fields[n]; ok {
		return f
	}
	f := p.below(n, attribute(p.old, n), attribute(p.new, n))
	if (n.computed || n.readOnly) && present(p.new) && f.leftToCloud() {
		f.new = f.old
	}
	if p.fields == nil {
		p.fields = map[*node]*place{}
	}
	p.fields[n] = f
	return f
}

// leftToCloud reports whether a computed field's planned value says nothing of
// what the user wants. SDK v2 plans such a field by position, or not at all,
// where elements have no fixed position; the framework plans it as unknown.
func (p *place) leftToCloud() bool {
	s := p.scope
	switch {
	case s.sdk && p.parent == s.root:
		return false
	case !p.new.IsKnown():
		return s.applying || p.node.readOnly || p.config().IsNull() || !s.sdk && !s.awaited()[p.node]
	case s.sdk && p.node.enclosing((*node).unordered) != nil:
		config := p.config()
		return config.IsNull() || config.Type() != cty.Number && config.Type() != cty.Bool && empty(config)
	}
	return false
}

// awaited returns the nodes at which the config has an unknown value. In a set
// with no key, that is all there is to tell the user's unknowns from the cloud's.
func (s *scope) awaited() map[*node]bool {
	if s.unknowns == nil {
		s.unknowns = map[*node]bool{}
		s.root.node.noteUnknown(s.root.config(), s.unknowns)
	}
	return s.unknowns
}

func (n *node) noteUnknown(v cty.Value, found map[*node]bool) {
	if !v.IsKnown() {
		n.walk(func(d *node) { found[d] = true })
		return
	}
	for _, f := range n.fields {
		f.noteUnknown(attribute(v, f), found)
	}
	if n.elem != nil {
		for _, e := range valuesOf(v) {
			n.elem.noteUnknown(e, found)
		}
	}
}

var absent = &node{ty: cty.DynamicPseudoType}

// child takes one step of a path. It leads to null where there is nothing.
func (p *place) child(part string) *place {
	n := p.node
	if n.kind == objectKind {
		if f := n.field(part, false); f != nil {
			return p.field(f)
		}
	}
	if n.elem == nil {
		return p.below(absent, cty.NullVal(absent.ty), cty.NullVal(absent.ty))
	}
	if n.kind != mapKind && n.holdsBlocks() && n.elem.field(part, false) != nil {
		return p.child("*").child(part)
	}
	for _, e := range p.elements() {
		if e.key == part || e.phantom || part == "*" && n.kind != mapKind {
			return e
		}
	}
	return p.below(n.elem, cty.NullVal(n.elem.ty), cty.NullVal(n.elem.ty))
}

func (p *place) follow(path string) *place {
	for rest, more := path, true; more; {
		var part string
		part, rest, more = p.node.cut(rest)
		p = p.child(part)
	}
	return p
}

func (p *place) config() cty.Value {
	if p.parent == nil {
		if p.scope.Config == cty.NilVal {
			return p.new
		}
		return p.scope.Config
	}
	outer := p.parent.node
	if outer.kind == objectKind && p.node != absent {
		return attribute(p.parent.config(), p.node)
	}
	if outer.elem == nil || !present(p.new) || outer.isSet() && outer.key == nil && !outer.single {
		return p.new
	}
	if p.parent.configs == nil {
		p.parent.configs = outer.byKey(p.parent.config())
	}
	if v, ok := p.parent.configs[p.key]; ok {
		return v
	}
	if empty(p.parent.config()) {
		return cty.NullVal(p.node.ty) // a computed collection that the config leaves out
	}
	return p.new
}

// byKey indexes the elements of v as places are keyed.
func (n *node) byKey(v cty.Value) map[string]cty.Value {
	if n.kind == mapKind {
		return entriesOf(v)
	}
	out := map[string]cty.Value{}
	for i, e := range valuesOf(v) {
		if n.key == nil {
			out[strconv.Itoa(i)] = e
		} else if key := attribute(e, n.key); key.IsKnown() {
			out[text(key)] = e
		}
	}
	return out
}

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
		for _, f := range p.comparedFields() {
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
		return false // Equal, which sees no siblings, may be more lenient than Suppress was
	case n.same != nil && n.same.Equal(text(old), text(new)):
		return true
	}
	return p.scope.suppressed != nil && p.scope.suppressed(p)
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
	if !p.new.IsKnown() {
		return true
	}
	return slices.ContainsFunc(p.elements(), (*place).unknown) ||
		slices.ContainsFunc(p.node.fields, func(f *node) bool { return !f.readOnly && p.field(f).unknown() })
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

// location returns the path that Terraform knows the place by. That stops at a
// set, whose elements have no address.
func (p *place) location() (path cty.Path, exact bool) {
	if p.parent == nil {
		return nil, true
	}
	path, exact = p.parent.location()
	switch outer := p.parent.node; {
	case !exact, outer.isSet(), outer.elem != nil && (p.new.IsNull() || !p.parent.new.IsKnown()):
		return path, false
	case outer.kind == listKind:
		return path.IndexInt(p.index), true
	case outer.kind == mapKind:
		return path.IndexString(p.key), true
	}
	return path.GetAttr(p.node.name), true
}

func (p *place) respelled() (paths []cty.Path) {
	n := p.node
	switch {
	case !present(p.old) || !present(p.new) || !n.has(func(n *node) bool { return n.same != nil }):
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

// each visits the places at or below p that the pattern selects.
func (p *place) each(pt pattern, visit func(*place)) {
	if p.node == pt.node {
		if pt.covers(p) {
			visit(p)
		}
		return
	}
	for _, f := range p.node.fields {
		if pt.node.within(f) {
			p.field(f).each(pt, visit)
		}
	}
	for _, e := range p.elements() {
		e.each(pt, visit)
	}
}

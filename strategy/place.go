package strategy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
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

	fields  map[*node]*place
	elems   []*place
	paired  bool
	configs map[string]cty.Value

	searched, awaits  bool     // see unknown
	compared, changed bool     // see differs
	changes           []*place // those directly below that differ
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
	if n.kind == mapKind && p.new.IsKnown() { // its elements are sorted
		if i, ok := slices.BinarySearchFunc(p.elements(), part, func(e *place, key string) int { return strings.Compare(e.key, key) }); ok {
			return p.elems[i]
		}
		return p.below(n.elem, cty.NullVal(n.elem.ty), cty.NullVal(n.elem.ty))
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

// sibling follows path from the nearest enclosing block that has such a field.
func (p *place) sibling(path string) *place {
	first, _, _ := strings.Cut(path, ".")
	for p.parent != nil && (p.node.kind != objectKind || p.node.field(first, false) == nil) {
		p = p.parent
	}
	return p.follow(path)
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
	for _, key := range []string{"=" + p.key, "#" + strconv.Itoa(p.index)} {
		if v := p.parent.configs[key]; v != cty.NilVal {
			return v
		}
	}
	if empty(p.parent.config()) {
		return cty.NullVal(p.node.ty) // a computed collection that the config leaves out
	}
	return p.new
}

// byKey indexes the elements of v by "=" and the key, unless several share it,
// and by "#" and the position, where that means something.
func (n *node) byKey(v cty.Value) map[string]cty.Value {
	out := map[string]cty.Value{}
	if n.kind == mapKind {
		for key, e := range entriesOf(v) {
			out["="+key] = e
		}
		return out
	}
	for i, e := range valuesOf(v) {
		if !n.isSet() || n.single {
			out["#"+strconv.Itoa(i)] = e
		}
		if n.key == nil || !attribute(e, n.key).IsKnown() {
			continue
		}
		key := "=" + text(attribute(e, n.key))
		if _, shared := out[key]; shared {
			e = cty.NilVal
		}
		out[key] = e
	}
	return out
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

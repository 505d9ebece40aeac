package strategy

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
)

// A Shape describes a resource's attributes for [Table.Bind] and
// [Planner.Bind]. Its paths are written as for [On], with "*" for elements.
type Shape struct {
	// Type is an object type.
	Type cty.Type
	// ReadOnly attributes cannot be configured, so they need no rule.
	ReadOnly []string
	// Computed attributes can be configured, and are the cloud's to choose if
	// they are not.
	Computed []string
	// Sensitive attributes never have their value or source line shown.
	Sensitive []string
	// ForceNew attributes replace the resource whatever the table says. They
	// need no rule, and a rule that promises an update is a mistake.
	ForceNew []string

	sdk map[string]*schema.Schema
	err error
}

// ShapeOf returns the shape of a struct whose fields have `cty:"name"` tags,
// for use with no Terraform at all. [Between] makes the requests.
func ShapeOf[S any]() Shape {
	ty, err := gocty.ImpliedType(new(S))
	return Shape{Type: ty, err: err}
}

// ResourceShape returns the shape of an SDK v2 resource.
func ResourceShape(r *schema.Resource) Shape {
	m := r.SchemaMap()
	return Shape{Type: schema.InternalMap(m).CoreConfigSchema().ImpliedType(), sdk: m}
}

type kind uint8

const (
	scalarKind kind = iota
	objectKind
	listKind
	setKind
	mapKind
)

// A node is an attribute, or the elements of one, with what the table says of
// it.
type node struct {
	kind   kind
	ty     cty.Type
	name   string // "*" for elements
	path   string
	parent *node

	fields  []*node // of an object, by name
	byName  map[string]*node
	aliases map[string]*node // from Table.Names; nil hides a name
	elem    *node            // of a collection

	readOnly, computed, sensitive bool
	flagged                       bool // ForceNew
	single                        bool // a list or set of one element at most
	sdk                           *schema.Schema

	key        *node
	same       diffsuppress.Comparer
	suppresses bool // the SDK has applied same, which may have looked at siblings
	rules      []*boundRule
	overridden bool
}

func newNode(parent *node, name string, ty cty.Type) *node {
	n := &node{ty: ty, name: name, path: name, parent: parent}
	if parent != nil && parent.parent != nil {
		n.path = parent.path + "." + name
	}
	switch {
	case ty.IsObjectType():
		n.kind, n.byName = objectKind, map[string]*node{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			n.byName[name] = newNode(n, name, ty.AttributeType(name))
			n.fields = append(n.fields, n.byName[name])
		}
		return n
	case ty.IsListType():
		n.kind = listKind
	case ty.IsSetType():
		n.kind = setKind
	case ty.IsMapType():
		n.kind = mapKind
	default:
		return n
	}
	n.elem = newNode(n, "*", ty.ElementType())
	return n
}

// adopt copies what an SDK v2 schema says onto the fields of n.
func (n *node) adopt(m map[string]*schema.Schema) {
	for _, f := range n.fields {
		f.adoptSchema(m[f.name])
	}
}

func (n *node) adoptSchema(s *schema.Schema) {
	n.sdk, n.computed, n.single, n.flagged = s, s.Computed, s.MaxItems == 1, s.ForceNew
	switch elem := s.Elem.(type) {
	case *schema.Resource:
		if n.holdsBlocks() {
			n.elem.adopt(elem.SchemaMap())
		}
	case *schema.Schema:
		if n.elem != nil {
			n.elem.adoptSchema(elem)
			n.elem.computed, n.elem.readOnly = false, false
		}
	}
	readOnly := s.Computed && !s.Optional && n.name != "*" || n.path == "id" || s.WriteOnly // never in state, so never a change
	n.walk(func(d *node) {
		d.readOnly = d.readOnly || readOnly
		d.sensitive = d.sensitive || s.Sensitive || s.WriteOnly
	})
}

// walk visits n and all below it, parents first.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, f := range n.fields {
		f.walk(visit)
	}
	if n.elem != nil {
		n.elem.walk(visit)
	}
}

// has reports whether test holds for n or anything below it.
func (n *node) has(test func(*node) bool) bool {
	return test(n) || n.elem != nil && n.elem.has(test) ||
		slices.ContainsFunc(n.fields, func(f *node) bool { return f.has(test) })
}

// enclosing returns the nearest node above n that passes test, or nil.
func (n *node) enclosing(test func(*node) bool) *node {
	for n = n.parent; n != nil && !test(n); n = n.parent {
	}
	return n
}

// within reports whether n is outer or lies below it.
func (n *node) within(outer *node) bool {
	return n == outer || n.enclosing(func(a *node) bool { return a == outer }) != nil
}

// top returns the top-level attribute that n is part of.
func (n *node) top() *node {
	for n.parent != nil && n.parent.parent != nil {
		n = n.parent
	}
	return n
}

// label is the path that messages use: a collection stands for its elements.
func (n *node) label() string {
	if n.name == "*" {
		return n.parent.label()
	}
	return n.path
}

func (n *node) holdsBlocks() bool { return n.elem != nil && n.elem.kind == objectKind }
func (n *node) isLeaf() bool      { return n.elem == nil && len(n.fields) == 0 && n.parent != nil }
func (n *node) isSet() bool       { return n.kind == setKind }
func (n *node) isSensitive() bool { return n.sensitive }
func (n *node) hasSame() bool     { return n.same != nil }
func (n *node) isFlagged() bool   { return n.flagged && !n.readOnly }

// unordered reports whether the elements of n are not paired by position.
func (n *node) unordered() bool { return n.isSet() || n.key != nil }

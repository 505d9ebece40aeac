package tree

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/sibling"
)

// A Kind says what lies below a node.
type Kind uint8

// The kinds. A Scalar has nothing below it, an Object has fields, and the others
// have elements.
const (
	Scalar Kind = iota
	Object
	List
	Set
	Map
)

// A Node is the whole resource, an attribute, or the elements of a collection.
type Node struct {
	Kind   Kind
	Type   cty.Type
	Name   string // "*" for elements
	Path   string // names from the top, joined by dots
	Parent *Node

	Fields []*Node // of an object, sorted by name
	Elem   *Node   // of a collection
	byName map[string]*Node

	// What the schema says.

	ReadOnly  bool // the config cannot change it
	Computed  bool // the cloud chooses it, unless the config does
	Required  bool
	Sensitive bool
	WriteOnly bool
	ForceNew  bool // the host replaces the resource when it changes
	MaxItems  int  // 0 for no limit
	// NeverComputed says that it is ReadOnly only because it steers the provider.
	NeverComputed bool
	// OwnEqual, if set, is the equality that the attribute or its type declares. It is
	// given known values that are not null.
	OwnEqual func(old, new cty.Value, siblings sibling.Find) bool
	// OwnHash, if set, may return a number that the strings share which OwnEqual finds equal.
	OwnHash func(string) (int, bool)

	// What the host does with its values.

	// Float says that state keeps the number as a float64.
	Float bool
	// HasDefault says that the host fills in a value that is left out, and not the cloud.
	HasDefault bool
	// Default, if set, returns that value, for a host that fills it in late.
	Default func() cty.Value
	// IsBlock says that the plan cannot have it while the config leaves it out.
	IsBlock bool
	// HasSuppressor says that the host may hide a change of it.
	HasSuppressor bool
	// Hash is set for a scalar in a set that takes equal hashes for one element.
	Hash func(cty.Value) int
	// HashIgnores is set for a set of blocks with a hash of its own. It reports
	// whether the hash leaves out a field of the blocks.
	HashIgnores func(field *Node) bool
	// HostAppliesSame says that the host has hidden whatever Same finds equal.
	HostAppliesSame bool

	// What a table says.

	Aliases map[string]*Node // other names for fields; nil hides a name
	Key     *Node            // the field that tells the blocks of a collection apart
	Same    Comparer         // which spellings of a string mean the same
	Watched bool             // a rule is for it, so it is compared even if read-only

	SameByType  bool // a plan honours OwnEqual
	AnyOrder    bool // the order of a list does not count
	EmptyIsNull bool // null is the same as "", 0, false or no elements
	Stable      bool // an update leaves the computed value as it is

	Awaited     bool    // while its blocks are unknown as a whole, nothing in them surely replaces
	Keeps       bool    // a value that no config has set stays as it is
	KeptUnless  []*Node // but not if the config changes one of these
	Reverts     bool    // removing it from the config plans its default
	ZeroIsUnset bool    // a zero in the config leaves it to the cloud
}

// A Comparer says which strings mean the same.
type Comparer interface {
	Equal(old, new string) bool
	// EqualBeside is Equal for a comparer that may look at other attributes.
	EqualBeside(old, new string, siblings sibling.Find) bool
	// Hash returns a number that equal strings share, if the comparer has one.
	Hash(value string) (int, bool)
}

// New returns the tree of a resource whose values have type ty.
func New(ty cty.Type) *Node { return newNode(nil, "", ty) }

func newNode(parent *Node, name string, ty cty.Type) *Node {
	n := &Node{Type: ty, Name: name, Path: name, Parent: parent}
	if parent != nil && !parent.IsRoot() {
		n.Path = parent.Path + "." + name
	}
	switch {
	case ty.IsObjectType():
		n.Kind = Object
		n.byName = map[string]*Node{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			field := newNode(n, name, ty.AttributeType(name))
			n.byName[name] = field
			n.Fields = append(n.Fields, field)
		}
		return n
	case ty.IsListType():
		n.Kind = List
	case ty.IsSetType():
		n.Kind = Set
	case ty.IsMapType():
		n.Kind = Map
	default:
		return n
	}
	n.Elem = newNode(n, "*", ty.ElementType())
	return n
}

// Field returns the field that the schema calls name, or nil.
func (n *Node) Field(name string) *Node { return n.byName[name] }

// Walk visits n and all below it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, field := range n.Fields {
		field.Walk(visit)
	}
	if n.Elem != nil {
		n.Elem.Walk(visit)
	}
}

// Has reports whether test holds for n or anything below it.
func (n *Node) Has(test func(*Node) bool) bool {
	if test(n) {
		return true
	}
	if n.Elem != nil {
		return n.Elem.Has(test)
	}
	return slices.ContainsFunc(n.Fields, func(field *Node) bool { return field.Has(test) })
}

// Enclosing returns the nearest node above n that passes test, or nil.
func (n *Node) Enclosing(test func(*Node) bool) *Node {
	outer := n.Parent
	for outer != nil && !test(outer) {
		outer = outer.Parent
	}
	return outer
}

// Inside reports whether a node above n passes test.
func (n *Node) Inside(test func(*Node) bool) bool { return n.Enclosing(test) != nil }

// Within reports whether n is outer or lies below it.
func (n *Node) Within(outer *Node) bool {
	return n == outer || n.Inside(func(above *Node) bool { return above == outer })
}

// Top returns the top-level attribute that n is part of.
func (n *Node) Top() *Node {
	for !n.IsRoot() && !n.Parent.IsRoot() {
		n = n.Parent
	}
	return n
}

// Root returns the whole resource.
func (n *Node) Root() *Node {
	for !n.IsRoot() {
		n = n.Parent
	}
	return n
}

// Attribute returns n, or for an element the collection that holds it. Messages
// name that.
func (n *Node) Attribute() *Node {
	for n.IsElement() {
		n = n.Parent
	}
	return n
}

// IsRoot reports whether n is the whole resource.
func (n *Node) IsRoot() bool { return n.Parent == nil }

// IsElement reports whether n stands for the elements of a collection.
func (n *Node) IsElement() bool { return n.Name == "*" }

// IsLeaf reports whether n is an attribute or element with nothing below it.
func (n *Node) IsLeaf() bool { return n.Elem == nil && len(n.Fields) == 0 && !n.IsRoot() }

// IsSet reports whether n is a set.
func (n *Node) IsSet() bool { return n.Kind == Set }

// IsSingle reports whether n is a list or set of one element at most.
func (n *Node) IsSingle() bool { return n.MaxItems == 1 }

// HoldsBlocks reports whether n is a collection of objects.
func (n *Node) HoldsBlocks() bool { return n.Elem != nil && n.Elem.Kind == Object }

// Unordered reports whether the elements of n are not paired by position.
func (n *Node) Unordered() bool { return n.IsSet() || n.PairedByRule() }

// PairedByRule reports whether a table pairs the elements of n otherwise than the
// host does.
func (n *Node) PairedByRule() bool { return n.Key != nil || n.AnyOrder }

// Lenient reports whether a table takes some different values of n for the same.
func (n *Node) Lenient() bool { return n.HasSame() || n.SameByType || n.AnyOrder || n.EmptyIsNull }

// IsStable reports whether a Stable rule is for n.
func (n *Node) IsStable() bool { return n.Stable }

// FromCloud reports whether n is an attribute whose value the cloud may choose.
func (n *Node) FromCloud() bool {
	computed := n.Computed || n.ReadOnly
	return computed && !n.WriteOnly && !n.NeverComputed && !n.IsElement()
}

// HasSame reports whether a Same rule is for n.
func (n *Node) HasSame() bool { return n.Same != nil }

// IsOneWay reports whether n has a Same whose comparer is no equivalence.
func (n *Node) IsOneWay() bool {
	if !n.HasSame() {
		return false
	}
	_, hashes := n.Same.Hash("")
	return !hashes
}

// HasSecret reports whether n or anything below it is sensitive.
func (n *Node) HasSecret() bool { return n.Has(func(part *Node) bool { return part.Sensitive }) }

// HoldsWriteOnly reports whether n or anything below it is in the config alone. An
// update finds such a value by the position that its block has in the plan.
func (n *Node) HoldsWriteOnly() bool {
	return n.Has(func(part *Node) bool { return part.WriteOnly || part.NeverComputed })
}

// Flagged reports whether a change in the config of n makes the host replace.
func (n *Node) Flagged() bool { return n.ForceNew && !n.ReadOnly }

// Respellable reports whether different values of n can count as the same.
func (n *Node) Respellable() bool {
	return n.Computed || n.HasSame() || n.HasSuppressor || n.Hash != nil || n.OwnEqual != nil
}

// Null returns the null value of n.
func (n *Node) Null() cty.Value { return cty.NullVal(n.Type) }

// Zero returns "", 0, false or the empty collection. It is null for any other type.
func (n *Node) Zero() cty.Value {
	switch {
	case n.Kind == Map:
		return n.CollectMap(nil)
	case n.Elem != nil:
		return n.Collect(nil)
	case n.Type == cty.String:
		return cty.StringVal("")
	case n.Type == cty.Number:
		return cty.Zero
	case n.Type == cty.Bool:
		return cty.False
	}
	return n.Null()
}

// Unknown returns the unknown value of n.
func (n *Node) Unknown() cty.Value { return cty.UnknownVal(n.Type) }

// In returns the value of the field n in an object that may be null or unknown.
func (n *Node) In(object cty.Value) cty.Value {
	switch {
	case !object.IsKnown():
		return n.Unknown()
	case object.IsNull() || !object.Type().HasAttribute(n.Name):
		return n.Null()
	}
	return object.GetAttr(n.Name)
}

// Nth returns elements[i] of the collection n, or null if there is none.
func (n *Node) Nth(elements []cty.Value, i int) cty.Value {
	if 0 <= i && i < len(elements) {
		return elements[i]
	}
	return n.Elem.Null()
}

// Collect returns the list or set n with these elements.
func (n *Node) Collect(elements []cty.Value) cty.Value {
	switch {
	case n.IsSet() && len(elements) == 0:
		return cty.SetValEmpty(n.Elem.Type)
	case n.IsSet():
		return cty.SetVal(elements)
	case len(elements) == 0:
		return cty.ListValEmpty(n.Elem.Type)
	}
	return cty.ListVal(elements)
}

// CollectMap returns the map n with these entries.
func (n *Node) CollectMap(entries map[string]cty.Value) cty.Value {
	if len(entries) == 0 {
		return cty.MapValEmpty(n.Elem.Type)
	}
	return cty.MapVal(entries)
}

// blank reports whether v, a value of n, holds no scalar and no element of a list.
func (n *Node) blank(v cty.Value) bool {
	switch {
	case n.Kind == Scalar || !v.IsKnown():
		return false
	case n.Kind == Object:
		return !slices.ContainsFunc(n.Fields, func(field *Node) bool { return !field.blank(field.In(v)) })
	case n.IsSet():
		return !slices.ContainsFunc(Values(v), func(element cty.Value) bool { return !n.Elem.blank(element) })
	}
	return Empty(v)
}

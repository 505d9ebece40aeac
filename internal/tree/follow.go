package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// notInSchema is the node of every [Diff] that is Missing.
var notInSchema = &Node{Type: cty.DynamicPseudoType}

// Follow returns what lies at path below d. In a list or set, "*" is the first
// element and may be left out. Where there is nothing, both values are null.
func (d *Diff) Follow(path string) *Diff {
	for rest, more := path, true; more; {
		var part string
		part, rest, more = d.Node.cut(rest)
		d = d.Child(part)
	}
	return d
}

// Sibling is Follow from the nearest enclosing block that has such a field.
func (d *Diff) Sibling(path string) *Diff {
	for d.Parent != nil && !d.Node.starts(path) {
		d = d.Parent
	}
	return d.Follow(path)
}

// Beside returns the diff of n, which [Node.Sibling] has found from the node of d.
func (d *Diff) Beside(n *Node) *Diff {
	for d.Parent != nil && !n.Within(d.Node) {
		d = d.Parent
	}
	switch {
	case d.Node == n:
		return d
	case n.IsElement():
		return d.Beside(n.Parent).Child("*")
	}
	return d.Beside(n.Parent).Field(n)
}

// Near is Follow from the top of the resource, but "*" is the element that encloses d.
// It fails for a "*" in a collection that may have many, if d is in none of them.
func (d *Diff) Near(path string) (*Diff, error) {
	at := d.Root()
	for rest, more := path, true; more; {
		var part string
		part, rest, more = at.Node.cut(rest)
		implied := at.Node.Kind != Map && at.Node.Elem != nil && at.Node.Elem.starts(part)
		element := d.partOf(at)
		switch {
		case element != nil && implied:
			at = element.Child(part)
		case part != "*" || at.Node.Elem == nil:
			at = at.Child(part)
		case element != nil:
			at = element
		case at.Node.IsSingle():
			at = at.Child(part)
		default:
			return nil, fmt.Errorf("%s has a value in each element of %s; read it from the change of one of them", path, at.Node.Path)
		}
	}
	return at, nil
}

// partOf returns the field or element of outer that d is or lies in, or nil.
func (d *Diff) partOf(outer *Diff) *Diff {
	for d != nil && d.Parent != outer {
		d = d.Parent
	}
	return d
}

// Child takes one step of a path.
func (d *Diff) Child(part string) *Diff {
	n := d.Node
	if field := n.lookUp(part, false); field != nil {
		return d.Field(field)
	}
	if !n.mayHaveElement(part) {
		missing := d.below(notInSchema, notInSchema.Null(), notInSchema.Null())
		missing.Missing = true
		return missing
	}
	if n.Kind != Map && n.Elem.starts(part) {
		return d.Child("*").Child(part)
	}
	if element := d.elementAt(part); element != nil {
		return element
	}
	return d.below(n.Elem, n.Elem.Null(), n.Elem.Null())
}

// mayHaveElement reports whether part can name an element of n, or a field of one.
func (n *Node) mayHaveElement(part string) bool {
	if n.Elem == nil {
		return false
	}
	_, err := strconv.Atoi(part)
	byPosition := part == "*" || err == nil
	return byPosition || n.Kind == Map || n.Key != nil || n.Elem.starts(part)
}

// elementAt returns the element with this key, or nil.
func (d *Diff) elementAt(key string) *Diff {
	elements := d.Elements()
	isMap := d.Node.Kind == Map
	if isMap && d.New.IsKnown() {
		i, found := slices.BinarySearchFunc(elements, key, func(entry *Diff, key string) int { return strings.Compare(entry.Key, key) })
		if !found {
			return nil
		}
		return elements[i]
	}
	first := key == "*" && !isMap
	for _, element := range elements {
		if first || element.Key == key || element.phantom {
			return element
		}
	}
	return nil
}

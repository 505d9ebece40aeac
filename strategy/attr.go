package strategy

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// An Attr is the path of an attribute whose values are read as a V:
//
//	var size = strategy.Attr[string]("size")
//
// The path starts at the top of the resource, and is written as for [Change.At]. In it
// "*" is the element that the [Source] lies in, so "disk.*.gb" reads the disk whose
// change it is given.
//
// V is a string, bool or number type; a slice for a list or set; a map with string keys;
// or a struct for a block, with `cty:"name"` tags on the fields to read. Null and unknown
// read as the zero value, and null elements are left out. To tell null from zero, use a
// pointer.
//
// The path and V are checked against the schema when the table or the planner is
// attached, if the Attr is in a [Setting], in a step's Reads, in [Condition.Reads] or in
// [Attr.If]. Any other is checked when it is read, and a mistake ends the condition or
// the step with an error. So does a number that does not fit V.
type Attr[V any] string

// An AnyAttr is an [Attr] of any type.
type AnyAttr interface {
	Path() string
	check(root *tree.Node) error
}

// A Source is what an [Attr] is read from: a [Change], [Changes] or a [Resource].
type Source interface {
	change() Change
}

// Path returns a as a string, for [On] and a step's For.
func (a Attr[V]) Path() string { return string(a) }

// Old returns the value in state.
func (a Attr[V]) Old(in Source) V {
	c := a.find(in)
	return a.read(c, c.Old)
}

// New returns the value that the update leads to, as [Change] defines it.
func (a Attr[V]) New(in Source) V {
	c := a.find(in)
	return a.read(c, c.New)
}

// Config returns the value as the config has it. See [Change.Config].
func (a Attr[V]) Config(in Source) V {
	c := a.find(in)
	return a.read(c, c.Config())
}

// Changed reports whether the old and the new value differ in meaning.
func (a Attr[V]) Changed(in Source) bool { return a.find(in).Changed() }

// find returns the attribute's change. That is not yet to look at an unknown value.
func (a Attr[V]) find(in Source) Change {
	c := in.change()
	defer c.lock()()
	diff, err := c.inner.Near(string(a))
	switch {
	case err != nil:
	case diff.Missing:
		mustExist(c.inner, &tree.MissingError{Below: c.inner.Root().Node, Path: string(a)})
	default:
		err = diff.Node.Fits(reflect.TypeFor[V]())
	}
	if err != nil {
		panic(guard.Mistake{Err: err})
	}
	return newChange(c.inner.To(diff), c.reversed)
}

// read converts v, which is a value of c.
func (a Attr[V]) read(c Change, v cty.Value) V {
	defer c.lock()()
	var value V
	known, err := tree.Decode(v, &value)
	if err != nil {
		panic(guard.Mistake{Err: fmt.Errorf("%s: %w", a, err)})
	}
	if !known {
		c.inner.Scope.SawUnknown()
	}
	return value
}

func (a Attr[V]) check(root *tree.Node) error {
	n, err := root.Sibling(string(a))
	if err != nil {
		return err
	}
	return n.Fits(reflect.TypeFor[V]())
}

// checksOf returns the check of each attribute.
func checksOf(attrs []AnyAttr) []func(*tree.Node) error {
	var checks []func(*tree.Node) error
	for _, attr := range attrs {
		check := func(*tree.Node) error { return errors.New("an attribute in Reads is nil") }
		if attr != nil {
			check = attr.check
		}
		checks = append(checks, check)
	}
	return checks
}

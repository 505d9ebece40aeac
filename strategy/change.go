package strategy

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// A Change is an attribute, block or element before and after an update. Its
// methods lead to the others, follow [Table].Names, and never fail: what is
// absent is null on both sides. Prefer them to reaching into Old and New.
//
// A Change is not safe for concurrent use.
type Change struct {
	// Path is where the schema has it, with "*" for each element.
	Path string
	// Key tells the nearest enclosing element from the others: it is the value
	// of its [Key] field, its key in a map or its index in a list.
	Key string
	// Old is the value in state. New is the value after Default, StateFunc,
	// suppressors and any earlier CustomizeDiff. [As] converts them.
	Old, New cty.Value

	place    *place
	reversed bool
}

// ID returns the resource's id.
func (c Change) ID() string { return c.place.scope.ID }

// Config returns the value as the config has it: null if it is not set, and
// before any StateFunc. Inside a set that has no [Key] it is New.
func (c Change) Config() cty.Value {
	if c.reversed {
		return c.New
	}
	return c.place.config()
}

// Changed reports whether Old and New differ in meaning.
func (c Change) Changed() bool {
	c.place.scope.sawUnknown = c.place.scope.sawUnknown || c.place.unknown()
	return c.place.differs()
}

// Get returns what lies at path below c. In a list or set, "*" is the first
// element and may be left out: "scheduling.preemptible".
func (c Change) Get(path string) Change { return c.moved(c.place.follow(path)) }

// At is Get from the top of the resource.
func (c Change) At(path string) Change { return c.moved(c.place.scope.root.follow(path)) }

// Sibling is Get from the nearest enclosing block that has such an attribute.
func (c Change) Sibling(path string) Change { return c.moved(c.place.sibling(path)) }

// Elements pairs the old and new elements of a list, set or map, changed or
// not. One that is added has a null Old, and one that is removed a null New.
func (c Change) Elements() []Change {
	var out []Change
	for _, e := range c.place.elements() {
		out = append(out, c.moved(e))
	}
	return out
}

func (c Change) moved(p *place) Change {
	blocks := p.node.kind == objectKind || p.node.holdsBlocks()
	if !p.new.IsKnown() || !blocks && p.unknown() {
		p.scope.sawUnknown = true
	}
	if c.reversed {
		return p.change().reverse()
	}
	return p.change()
}

func (c Change) reverse() Change {
	c.Old, c.New, c.reversed = c.New, c.Old, !c.reversed
	return c
}

// Changes tells a [Step] what it has to carry out.
type Changes struct {
	resource Change
	units    []*place
	list     []Change
}

// All returns the changes at the paths in the step's For: one for an attribute,
// and one for each changed element where a path has a wildcard.
func (cs Changes) All() []Change { return slices.Clone(cs.list) }

// Has reports whether any of the step's changes lies at or below path.
func (cs Changes) Has(path string) bool {
	pt, err := cs.resource.place.node.resolve(path, false)
	return err == nil && slices.ContainsFunc(cs.units, pt.covers)
}

// At returns any attribute of the resource, changed or not, as [Change.At].
func (cs Changes) At(path string) Change { return cs.resource.At(path) }

// Reverse returns the changes that lead back: Old and New are swapped
// everywhere.
func (cs Changes) Reverse() Changes {
	cs.resource, cs.list = cs.resource.reverse(), cs.All()
	for i, c := range cs.list {
		cs.list[i] = c.reverse()
	}
	return cs
}

package strategy

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// A Change is an attribute, block or element before and after an update. Its
// methods lead to the others, and follow [Table].Names. A block, element or key
// that is absent is null on both sides. Prefer them to reaching into Old and New.
//
// A path that the schema lacks is a mistake: it ends the condition or the step with
// an error. In a table from [Table.WherePresent], and in an Optional step, it reads
// as null instead; see [Change.InSchema].
//
// An [Attr] reads its values as Go types.
type Change struct {
	// Path is where the schema has it, with "*" for each element.
	Path string
	// Key tells the nearest enclosing element from the others: it is the value
	// of its [Key] field, its key in a map or its index in a list.
	Key string
	// Old is the value in state. New is the value after Default, StateFunc,
	// suppressors and any earlier CustomizeDiff. [As] converts them.
	Old, New cty.Value

	inner    decide.Change
	reversed bool
}

func newChange(inner decide.Change, reversed bool) Change {
	c := Change{Path: inner.Node.Path, Key: inner.Key, Old: inner.Old, New: inner.New, inner: inner, reversed: reversed}
	if reversed {
		c.Old, c.New = c.New, c.Old
	}
	return c
}

// ID returns the resource's id.
func (c Change) ID() string { return c.inner.Scope.ID }

// InSchema reports whether the schema has the attribute.
func (c Change) InSchema() bool { return !c.inner.Missing }

// Config returns the value as the config has it: null if it is not set, and
// before any StateFunc. Inside a set that has no [Key] it is New.
func (c Change) Config() cty.Value {
	defer c.lock()()
	if c.reversed {
		return c.New
	}
	return c.inner.Config()
}

// WasConfigured reports whether the config of the last apply set the value. That is on
// record only if the table has a [Keep], [RevertTo] or [ZeroIsUnset] rule, and with
// SDK v2 only behind [Server] or [Wrap]. With no record, nothing was configured.
func (c Change) WasConfigured() bool {
	defer c.lock()()
	return c.inner.Scope.Record.Config.At(c.inner.Diff) != nil
}

// Changed reports whether Old and New differ in meaning.
func (c Change) Changed() bool {
	defer c.lock()()
	if c.inner.Unknown() {
		c.inner.Scope.SawUnknown()
	}
	return c.inner.Differs()
}

// Get returns what lies at path below c. In a list or set, "*" is the first
// element and may be left out: "scheduling.preemptible".
func (c Change) Get(path string) Change {
	defer c.lock()()
	return c.arrive(c.inner.Follow(path), c.inner.Node, path)
}

// At is Get from the top of the resource.
func (c Change) At(path string) Change {
	defer c.lock()()
	return c.arrive(c.inner.Root().Follow(path), c.inner.Root().Node, path)
}

// Sibling is Get from the nearest enclosing block that has such an attribute.
func (c Change) Sibling(path string) Change {
	defer c.lock()()
	return c.arrive(c.inner.Sibling(path), c.inner.Root().Node, path)
}

// Elements pairs the old and new elements of a list, set or map, changed or
// not. One that is added has a null Old, and one that is removed a null New.
func (c Change) Elements() []Change {
	defer c.lock()()
	var elements []Change
	for _, element := range c.inner.Elements() {
		elements = append(elements, c.visit(element))
	}
	return elements
}

func (c Change) change() Change { return c }

// lock keeps others from the diffs, until the function that it returns is called.
func (c Change) lock() (unlock func()) {
	c.inner.Scope.Reading.Lock()
	return c.inner.Scope.Reading.Unlock
}

// arrive is visit at the end of an author's path, which starts below from.
func (c Change) arrive(diff *tree.Diff, from *tree.Node, path string) Change {
	if diff.Missing {
		mustExist(c.inner, &tree.MissingError{Below: from, Path: path})
	}
	return c.visit(diff)
}

// mustExist panics with missing, unless the author may name what the schema lacks.
// An attribute that was added after the table was attached reads as null.
func mustExist(c decide.Change, missing *tree.MissingError) {
	first, _, _ := strings.Cut(missing.Path, ".")
	root := c.Root()
	addedLater := root.Node.Field(first) == nil && root.Old.Type().HasAttribute(first)
	if !c.MayLack && !addedLater {
		panic(guard.Mistake{Err: missing})
	}
}

// visit hands an author another change of the same update. To pass through a
// block is not yet to look at the unknown values in it.
func (c Change) visit(diff *tree.Diff) Change {
	unknown := !diff.New.IsKnown()
	if !decide.ABlock.Includes(diff.Node) {
		unknown = diff.Unknown()
	}
	if unknown {
		c.inner.Scope.SawUnknown()
	}
	return newChange(c.inner.To(diff), c.reversed)
}

// Changes tells a [Step] what it has to carry out.
type Changes struct {
	changesHandle
	reversed bool
}

type changesHandle = handle.To[update.Changes]

func newChanges(inner update.Changes) Changes { return Changes{changesHandle: handle.New(inner)} }

func (cs Changes) change() Change { return newChange(handle.Open(cs).Resource, cs.reversed) }

// All returns the changes at the paths in the step's For: one for an attribute,
// and one for each changed element where a path has a wildcard.
func (cs Changes) All() []Change {
	inner := handle.Open(cs)
	var all []Change
	for _, diff := range inner.AtPaths {
		all = append(all, newChange(inner.Resource.To(diff), cs.reversed))
	}
	return all
}

// Has reports whether any of the step's changes lies at or below path.
func (cs Changes) Has(path string) bool {
	defer cs.change().lock()()
	inner := handle.Open(cs)
	pattern, err := inner.Resource.Node.Resolve(path, false)
	if missing := (*tree.MissingError)(nil); errors.As(err, &missing) && inner.Resource.Follow(path).Missing {
		mustExist(inner.Resource, missing)
	}
	return err == nil && slices.ContainsFunc(inner.Values, pattern.Covers)
}

// At returns any attribute of the resource, changed or not, as [Change.At].
func (cs Changes) At(path string) Change { return cs.change().At(path) }

// Reverse returns the changes that lead back: Old and New are swapped
// everywhere.
func (cs Changes) Reverse() Changes {
	cs.reversed = !cs.reversed
	return cs
}

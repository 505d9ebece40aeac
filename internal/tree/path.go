package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

// A Pattern is a path that was found in a schema.
type Pattern struct {
	Node *Node
	// Only has the index or key that the path asks of an element. It has no
	// entry where the path says "*".
	Only map[*Node]string
}

// String spells the pattern with the schema's own names.
func (p Pattern) String() string {
	var parts []string
	for n := p.Node; !n.IsRoot(); n = n.Parent {
		part, ok := p.Only[n]
		if !ok {
			part = n.Name
		}
		parts = append(parts, part)
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}

// MayBeMany reports whether a resource can have the pattern's value more than once.
func (p Pattern) MayBeMany() bool {
	for n := p.Node; !n.IsRoot(); n = n.Parent {
		_, picked := p.Only[n]
		if n.IsElement() && !picked && !n.Parent.IsSingle() {
			return true
		}
	}
	return false
}

// Resolve finds path below n. An imported path cannot see a name that the author
// has hidden. The error is a [*MissingError].
func (n *Node) Resolve(path string, imported bool) (Pattern, error) {
	found := Pattern{Node: n}
	for rest, more := path, true; more; {
		var part string
		at := found.Node
		part, rest, more = at.cut(rest)
		onlyElement := at.Kind == List && at.IsSingle() && part == "0"
		everyElement := at.Elem != nil && part == "*"
		switch {
		case at.Kind == Object:
			found.Node = at.lookUp(part, imported)
		case everyElement, onlyElement:
			found.Node = at.Elem
		case at.Kind == Map, at.hasIndex(part):
			if found.Only == nil {
				found.Only = map[*Node]string{}
			}
			found.Node = at.Elem
			found.Only[at.Elem] = part
		default:
			found.Node = nil
		}
		if found.Node == nil {
			return Pattern{}, &MissingError{n, path}
		}
	}
	return found, nil
}

// Sibling finds path as [Diff.Sibling] follows it.
func (n *Node) Sibling(path string) (*Node, error) {
	block := n
	for !block.IsRoot() && !block.starts(path) {
		block = block.Parent
	}
	at := block
	for rest, more := path, true; more; {
		var part string
		part, rest, more = at.cut(rest)
		if at.HoldsBlocks() && at.Elem.starts(part) {
			at = at.Elem
		}
		found, err := at.Resolve(part, false)
		if err != nil {
			return nil, &MissingError{block, path}
		}
		at = found.Node
	}
	return at, nil
}

// lookUp finds a field by its alias or its name.
func (n *Node) lookUp(name string, imported bool) *Node {
	field, renamed := n.Aliases[name]
	hidden := renamed && field == nil
	if !renamed || (hidden && !imported) {
		return n.Field(name)
	}
	return field
}

// starts reports whether path begins with a field of n.
func (n *Node) starts(path string) bool {
	first, _, _ := strings.Cut(path, ".")
	return n.lookUp(first, false) != nil
}

// cut takes the first part off a path below n. A key of a map of scalars is all
// that is left, dots included.
func (n *Node) cut(path string) (part, rest string, more bool) {
	if n.Kind == Map && n.Elem.Kind == Scalar {
		return path, "", false
	}
	return strings.Cut(path, ".")
}

// hasIndex reports whether n is a list that can have an element at index.
func (n *Node) hasIndex(index string) bool {
	i, _ := strconv.Atoi(index)
	isIndex := i >= 0 && strconv.Itoa(i) == index
	fits := n.MaxItems == 0 || i < n.MaxItems
	return n.Kind == List && isIndex && fits
}

// A MissingError says that a path names an attribute that the schema lacks.
type MissingError struct {
	Below *Node
	Path  string
}

// Error suggests the nearest path. Imported rules make many of these errors that
// nobody reads, so the search waits until here.
func (e *MissingError) Error() string {
	var paths []string
	e.Below.Walk(func(n *Node) {
		if n != e.Below && !n.IsElement() {
			paths = append(paths, strings.TrimPrefix(n.Path, e.Below.Path+"."))
		}
	})
	return fmt.Sprintf("no attribute %q%s", e.Path, Suggest(e.Path, paths))
}

// Suggest returns "; did you mean ...?" with the candidate most like name.
func Suggest(name string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	nearest := slices.MinFunc(candidates, func(a, b string) int {
		return levenshtein.Distance(name, a, nil) - levenshtein.Distance(name, b, nil)
	})
	return fmt.Sprintf("; did you mean %q?", nearest)
}

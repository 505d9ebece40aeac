package strategy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

// A pattern is a path resolved against a schema.
type pattern struct {
	node *node
	only map[*node]string // the index or key that it asks of an element
}

// covers reports whether the pattern selects p or something that encloses it.
func (pt pattern) covers(p *place) bool { return pt.find(p) != nil }

// find returns the place at or above p that the pattern selects, or nil.
func (pt pattern) find(p *place) *place {
	for p != nil && p.node != pt.node {
		p = p.parent
	}
	for q := p; q != nil && len(pt.only) > 0; q = q.parent {
		if key, ok := pt.only[q.node]; ok && key != q.key && !q.phantom {
			return nil
		}
	}
	return p
}

// String spells the pattern with the schema's own names.
func (pt pattern) String() string {
	path := ""
	for n := pt.node; n.parent != nil; n = n.parent {
		part, ok := pt.only[n]
		if !ok {
			part = n.name
		}
		path = "." + part + path
	}
	return strings.TrimPrefix(path, ".")
}

// field finds a field by alias or name. An imported rule or step cannot see a
// name that the author has hidden.
func (n *node) field(name string, imported bool) *node {
	if f, ok := n.aliases[name]; ok && (f != nil || imported) {
		return f
	}
	return n.byName[name]
}

// cut takes the first part off a path below n. A key of a map of scalars is all
// that is left, dots included.
func (n *node) cut(path string) (part, rest string, more bool) {
	if n.kind == mapKind && n.elem.kind == scalarKind {
		return path, "", false
	}
	return strings.Cut(path, ".")
}

// resolve finds path below n.
func (n *node) resolve(path string, imported bool) (pattern, error) {
	pt := pattern{node: n}
	for rest, more := path, true; more; {
		var part string
		at := pt.node
		part, rest, more = at.cut(rest)
		switch {
		case at.kind == objectKind:
			pt.node = at.field(part, imported)
		case at.elem != nil && part == "*", at.kind == listKind && at.single && part == "0":
			pt.node = at.elem
		case at.kind == mapKind, at.hasIndex(part):
			if pt.only == nil {
				pt.only = map[*node]string{}
			}
			pt.node, pt.only[at.elem] = at.elem, part
		default:
			pt.node = nil
		}
		if pt.node == nil {
			return pattern{}, n.missing(path)
		}
	}
	return pt, nil
}

// hasIndex reports whether n is a list that can have an element at index.
func (n *node) hasIndex(index string) bool {
	i, _ := strconv.Atoi(index)
	return n.kind == listKind && i >= 0 && strconv.Itoa(i) == index && (n.sdk == nil || n.sdk.MaxItems == 0 || i < n.sdk.MaxItems)
}

// sibling resolves a path as Change.Sibling follows it.
func (n *node) sibling(path string) (*node, error) {
	first, _, _ := strings.Cut(path, ".")
	block := n
	for block.parent != nil && (block.kind != objectKind || block.field(first, false) == nil) {
		block = block.parent
	}
	at := block
	for rest, more := path, true; more; {
		var part string
		part, rest, more = at.cut(rest)
		if at.holdsBlocks() && at.elem.field(part, false) != nil {
			at = at.elem
		}
		pt, err := at.resolve(part, false)
		if err != nil {
			return nil, block.missing(path)
		}
		at = pt.node
	}
	return at, nil
}

// missing reports path as absent and suggests the nearest one below n.
func (n *node) missing(path string) error { return &missingError{n, path} }

// A missingError says that a path names an attribute the schema lacks. Imported
// rules make many that nobody reads, so the suggestion is found late.
type missingError struct {
	below *node
	path  string
}

func (e *missingError) Error() string {
	var paths []string
	e.below.walk(func(n *node) {
		if n != e.below && n.name != "*" {
			paths = append(paths, strings.TrimPrefix(n.path, e.below.path+"."))
		}
	})
	return fmt.Sprintf("no attribute %q%s", e.path, nearest(e.path, paths))
}

// nearest suggests the candidate most like name.
func nearest(name string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", slices.MinFunc(candidates, func(a, b string) int {
		return levenshtein.Distance(name, a, nil) - levenshtein.Distance(name, b, nil)
	}))
}

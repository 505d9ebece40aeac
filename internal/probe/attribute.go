package probe

import (
	"iter"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/coverage"
	"github.com/inplace/inplace/internal/engine"
)

// MostAttributes is how many configurable attributes are tried in one resource. Past that,
// its largest blocks are skipped as oversized: each attribute takes several plans, and each
// plan takes time in proportion to the whole schema.
const MostAttributes = 600

// An attribute is a configurable attribute or block, at one place in a schema.
type attribute struct {
	*engine.Field
	parent *attribute
	// path is as a table writes it, such as "disk.*.gb". That of the resource is empty.
	path string

	children  []*attribute // see fields
	values    values
	oversized bool
}

// values is what has been learned of the texts that an attribute takes.
type values struct {
	accepted []string
	rejected []string
	hints    []string // from the provider's errors
	// closed says that an error listed all the values that there are.
	closed bool
	// length is the fewest elements that a collection may have, if that is over one.
	length int
}

func newRoot(schema *engine.Block) *attribute {
	root := &attribute{Field: &engine.Field{Type: schema.Type, Elem: schema}}
	blocks, total := map[string]int{}, 0
	for _, field := range root.fields() {
		n := size(field.Field)
		if total += n; field.isBlock() {
			blocks[field.Name] = n
		}
	}
	for _, name := range coverage.Oversized(blocks, total, MostAttributes) {
		root.field(name).oversized = true
	}
	return root
}

// isBlock reports whether a holds objects, however a config writes them.
func (a *attribute) isBlock() bool { return a.Elem != nil }

func (a *attribute) isRequired() bool { return a.Required || a.MinItems > 0 }

// fields returns the configurable parts of a block.
func (a *attribute) fields() []*attribute {
	if a.children != nil || !a.isBlock() {
		return a.children
	}
	prefix := ""
	if a.parent != nil {
		prefix = a.path + "."
	}
	if a.Type.IsCollectionType() {
		prefix += "*."
	}
	for _, f := range a.Elem.Fields {
		if !f.ReadOnly && (a.parent != nil || !IsBuiltIn(f)) {
			a.children = append(a.children, &attribute{Field: f, parent: a, path: prefix + f.Name})
		}
	}
	return a.children
}

// IsBuiltIn reports whether a top-level field is one that the SDKs add.
func IsBuiltIn(f *engine.Field) bool {
	return (f.Name == "id" && f.Computed) || (f.Name == "timeouts" && f.Type.IsObjectType())
}

func (a *attribute) field(name string) *attribute {
	for _, field := range a.fields() {
		if field.Name == name {
			return field
		}
	}
	return nil
}

// size counts the configurable attributes that f is or holds. Blocks do not count.
func size(f *engine.Field) int {
	switch {
	case f.ReadOnly:
		return 0
	case f.Elem == nil:
		return 1
	}
	count := 0
	for _, field := range f.Elem.Fields {
		count += size(field)
	}
	return count
}

// below yields the attributes and blocks in a, each block before its fields. It yields
// an oversized block, but nothing in it.
func (a *attribute) below() iter.Seq[*attribute] {
	return func(yield func(*attribute) bool) {
		for _, field := range a.fields() {
			if !yield(field) {
				return
			}
			if field.oversized {
				continue
			}
			for inner := range field.below() {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

// isOrIsIn reports whether test holds for a or for a block around it.
func (a *attribute) isOrIsIn(test func(*attribute) bool) bool {
	return a != nil && (test(a) || a.parent.isOrIsIn(test))
}

// holds reports whether other is a, or lies in it.
func (a *attribute) holds(other *attribute) bool {
	return other.isOrIsIn(func(outer *attribute) bool { return outer == a })
}

func (a *attribute) isSecret() bool {
	return a.isOrIsIn(func(outer *attribute) bool { return outer.Sensitive || outer.WriteOnly })
}

func (a *attribute) inSet() bool {
	return a.parent.isOrIsIn(func(outer *attribute) bool { return outer.Type.IsSetType() })
}

// find follows a path such as "disk.0.gb" or "disk.*.gb" as far as it leads, and reports
// whether it got to its last name.
func (a *attribute) find(path string) (found *attribute, whole bool) {
	for step := range strings.SplitSeq(path, ".") {
		field := a.field(step)
		switch {
		case field != nil:
			a = field
		case !a.Type.IsCollectionType():
			return a, false
		case a.isBlock() && !a.Type.IsMapType() && strings.Trim(step, "*0123456789") != "":
			return a, false
		}
	}
	return a, true
}

// in returns a's part of a whole resource, taking the first element of each block.
func (a *attribute) in(resource cty.Value) cty.Value {
	if a.parent == nil {
		return resource
	}
	outer := a.parent.in(resource)
	if present(outer) && outer.Type().IsCollectionType() {
		if outer.LengthInt() == 0 {
			return cty.NullVal(a.Type)
		}
		outer = outer.AsValueSlice()[0]
	}
	switch {
	case !outer.IsKnown():
		return cty.UnknownVal(a.Type)
	case outer.IsNull():
		return cty.NullVal(a.Type)
	}
	return outer.GetAttr(a.Name)
}

func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// scalarType returns the type of the single values that an attribute of that type holds.
func scalarType(typ cty.Type) cty.Type {
	for typ.IsCollectionType() {
		typ = typ.ElementType()
	}
	return typ
}

package explore

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/tree"
)

// An attribute is a configurable attribute or block, at one place in a schema. Where it
// lies in several blocks, it is that of the first.
type attribute struct {
	*engine.Field
	parent *attribute
	fields []*attribute
	// path is as a table writes it, such as "disk.*.gb". That of the resource is empty.
	path string
	// oversized says that the block's fields are not listed.
	oversized bool
}

// attributesOf returns the root of a schema, and all that lies below it, outer ones first.
func attributesOf(schema *engine.Block) (root *attribute, all []*attribute) {
	root = &attribute{Field: &engine.Field{Type: schema.Type, Elem: schema}}
	for queue := []*attribute{root}; len(queue) > 0; queue = queue[1:] {
		block := queue[0]
		if block.oversized = block != root && len(all)+len(block.Elem.Fields) > probe.MostAttributes; block.oversized {
			continue
		}
		for _, f := range block.Elem.Fields {
			if f.ReadOnly || (block == root && probe.IsBuiltIn(f)) {
				continue
			}
			a := &attribute{Field: f, parent: block, path: block.pathOf(f.Name)}
			block.fields, all = append(block.fields, a), append(all, a)
			if a.isBlock() {
				queue = append(queue, a)
			}
		}
	}
	return root, all
}

func (a *attribute) pathOf(field string) string {
	switch {
	case a.parent == nil:
		return field
	case a.Type.IsCollectionType():
		return a.path + ".*." + field
	}
	return a.path + "." + field
}

// isBlock reports whether a holds objects, however a config writes them.
func (a *attribute) isBlock() bool { return a.Elem != nil }

func (a *attribute) isRequired() bool { return a.Required || a.MinItems > 0 }

// elementType returns the type of the single values that a holds.
func (a *attribute) elementType() cty.Type {
	if a.Type.IsCollectionType() {
		return a.Type.ElementType()
	}
	return a.Type
}

func (a *attribute) field(name string) *attribute {
	if i := slices.IndexFunc(a.fields, func(f *attribute) bool { return f.Name == name }); i >= 0 {
		return a.fields[i]
	}
	return nil
}

// find follows a path such as "disk.0.gb" or "disk.*.gb" as far as it leads.
func (a *attribute) find(path string) *attribute {
	for step := range strings.SplitSeq(path, ".") {
		if field := a.field(step); field != nil {
			a = field
		}
	}
	return a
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

// in returns a's part of a whole resource, which is null if a block around it is missing.
func (a *attribute) in(resource cty.Value) cty.Value {
	if a.parent == nil {
		return resource
	}
	if block := a.parent.firstIn(resource); tree.Present(block) {
		return block.GetAttr(a.Name)
	}
	return cty.NullVal(a.Type)
}

// firstIn returns the first object of the block a in a whole resource, or null.
func (a *attribute) firstIn(resource cty.Value) cty.Value {
	if objects := a.objects(a.in(resource)); len(objects) > 0 {
		return objects[0]
	}
	return cty.NullVal(a.Elem.Type)
}

// objects returns those that a value of the block a holds.
func (a *attribute) objects(v cty.Value) []cty.Value {
	switch {
	case !tree.Present(v) || !a.isBlock():
		return nil
	case a.Type.IsObjectType():
		return []cty.Value{v}
	}
	return v.AsValueSlice()
}

// isSetIn reports whether a config has a. An empty list of blocks is none.
func (a *attribute) isSetIn(config cty.Value) bool {
	v := a.in(config)
	return !v.IsNull() && (!a.IsBlock || !tree.Empty(v))
}

// unset returns the value of a in a config that leaves it out.
func (a *attribute) unset() cty.Value {
	v, _ := a.ValueOf(cty.NullVal(a.Type)) // a null always fits
	return v
}

// blank returns an object of the block a that sets nothing.
func (a *attribute) blank() cty.Value {
	fields := map[string]cty.Value{}
	for _, f := range a.Elem.Fields {
		fields[f.Name] = (&attribute{Field: f}).unset()
	}
	return cty.ObjectVal(fields)
}

// with returns config with v, which is of a's type, for a. It adds the blocks around it.
func (a *attribute) with(config, v cty.Value) cty.Value {
	if a.parent == nil {
		return v
	}
	block := a.parent.firstIn(config)
	if !tree.Present(block) {
		block = a.parent.blank()
	}
	fields := block.AsValueMap()
	fields[a.Name] = v
	return a.parent.withFirst(config, cty.ObjectVal(fields))
}

// withFirst returns config with object as the first of the block a.
func (a *attribute) withFirst(config, object cty.Value) cty.Value {
	if a.Type.IsObjectType() {
		return a.with(config, object)
	}
	others := a.objects(a.in(config))
	others = others[min(1, len(others)):]
	return a.with(config, a.collect(append([]cty.Value{object}, others...), keysOf(a.in(config))))
}

// keysOf returns the keys of v in order, if it is a map.
func keysOf(v cty.Value) (keys []string) {
	if tree.Present(v) && v.Type().IsMapType() {
		for it := v.ElementIterator(); it.Next(); {
			key, _ := it.Element()
			keys = append(keys, key.AsString())
		}
	}
	return keys
}

// collect returns a value of the collection a. A map takes the given keys, and then its own.
func (a *attribute) collect(elements []cty.Value, keys []string) cty.Value {
	v := cty.TupleVal(elements)
	if a.Type.IsMapType() {
		entries := map[string]cty.Value{}
		for i, element := range elements {
			key := "key" + strings.Repeat("x", i)
			if i < len(keys) {
				key = keys[i]
			}
			entries[key] = element
		}
		v = cty.ObjectVal(entries)
	}
	typed, err := a.ValueOf(v)
	if err != nil {
		return a.unset() // only elements of a dynamic type can disagree
	}
	return typed
}

// holding returns a value of a that has the texts: the first of them, unless a is a
// collection. It reports false if they are not of its type.
func (a *attribute) holding(texts ...string) (cty.Value, bool) {
	var elements []cty.Value
	for _, text := range texts {
		element, err := convert.Convert(cty.StringVal(text), a.elementType())
		if err != nil {
			return cty.NilVal, false
		}
		elements = append(elements, element)
	}
	if !a.Type.IsCollectionType() {
		return elements[0], true
	}
	return a.collect(elements, nil), true
}

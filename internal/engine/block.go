package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/inplace/inplace/internal/tfcty"
)

// A block is a protocol schema in cty's terms.
type block struct {
	typ    cty.Type
	fields map[string]field
	names  []string // of the fields, sorted
}

// A field is an attribute or a kind of nested block.
type field struct {
	typ cty.Type
	// elem describes the objects that the field holds, if it holds any.
	elem *block

	isBlock, required, readOnly, computed, writeOnly bool
}

func newBlock(s *tfprotov5.SchemaBlock) *block {
	fields := map[string]field{}
	if s != nil {
		for _, a := range s.Attributes {
			f := attribute(tfcty.Type(a.Type))
			f.required, f.readOnly, f.computed, f.writeOnly = a.Required, a.Computed && !a.Optional, a.Computed, a.WriteOnly
			fields[a.Name] = f
		}
		for _, b := range s.BlockTypes {
			fields[b.TypeName] = field{typ: tfcty.Type(b.ValueType()), elem: newBlock(b.Block), isBlock: true}
		}
	}
	return blockOf(fields)
}

func blockOf(fields map[string]field) *block {
	types := make(map[string]cty.Type, len(fields))
	for name, f := range fields {
		types[name] = f.typ
	}
	return &block{typ: cty.Object(types), fields: fields, names: slices.Sorted(maps.Keys(fields))}
}

// attribute describes an attribute. One that holds objects can be written
// like a block, as the SDK's computed blocks are.
func attribute(typ cty.Type) field {
	object := typ
	if typ.IsCollectionType() {
		object = typ.ElementType()
	}
	if !object.IsObjectType() {
		return field{typ: typ}
	}
	fields := map[string]field{}
	for name, t := range object.AttributeTypes() {
		fields[name] = attribute(t)
	}
	return field{typ: typ, elem: blockOf(fields)}
}

// encode panics if v is not of the block's type, which conform rules out.
func (b *block) encode(v cty.Value) *tfprotov5.DynamicValue {
	if v.IsNull() {
		v = cty.NullVal(b.typ)
	}
	data, err := msgpack.Marshal(v, b.typ)
	if err != nil {
		panic(fmt.Sprintf("engine: a value does not fit the schema (build states with StateOf): %v", err))
	}
	return &tfprotov5.DynamicValue{MsgPack: data}
}

func (b *block) decode(v *tfprotov5.DynamicValue) (cty.Value, error) {
	if v == nil {
		return cty.NullVal(b.typ), nil
	}
	return msgpack.Unmarshal(v.MsgPack, b.typ)
}

// A role says what to put for a computed collection that a value leaves out.
type role bool

const (
	asConfig role = false // null
	asState  role = true  // empty
)

func (b *block) parse(text string, as role) (cty.Value, error) {
	v, err := Parse(text)
	if err != nil {
		return cty.NilVal, err
	}
	return b.conform(v, as, "")
}

// conform converts an object to the block's type, filling in what it omits.
func (b *block) conform(v cty.Value, as role, path string) (cty.Value, error) {
	switch {
	case v.IsNull():
		return cty.NullVal(b.typ), nil
	case !v.IsKnown():
		return cty.UnknownVal(b.typ), nil
	case !keyed(v.Type()):
		return cty.NilVal, fmt.Errorf("%s: want a block, have %s", path, v.Type().FriendlyName())
	}
	given := v.AsValueMap()
	for name := range given {
		if _, ok := b.fields[name]; !ok {
			return cty.NilVal, fmt.Errorf("%s: the schema has no such attribute or block", join(path, name))
		}
	}
	attrs := make(map[string]cty.Value, len(b.fields))
	for _, name := range b.names {
		var err error
		if attrs[name], err = b.fields[name].conform(given[name], as, join(path, name)); err != nil {
			return cty.NilVal, err
		}
	}
	return cty.ObjectVal(attrs), nil
}

func (f field) conform(v cty.Value, as role, path string) (cty.Value, error) {
	switch {
	case v.IsNull():
		omitted := v.Type() == cty.NilType
		if f.typ.IsCollectionType() && (f.isBlock || f.computed && omitted && as == asState) {
			return collect(f.typ, nil, nil), nil
		}
		return cty.NullVal(f.typ), nil
	case !v.IsKnown():
		return cty.UnknownVal(f.typ), nil
	case f.elem == nil:
		out, err := convert.Convert(v, f.typ)
		if err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", path, err)
		}
		return out, nil
	case f.typ.IsObjectType():
		if v.Type().IsTupleType() && v.LengthInt() == 1 { // written as a block
			v = v.Index(cty.Zero)
		}
		return f.elem.conform(v, as, path)
	case !v.CanIterateElements() || keyed(v.Type()) != f.typ.IsMapType():
		return cty.NilVal, fmt.Errorf("%s: want %s, have %s", path, f.typ.FriendlyName(), v.Type().FriendlyName())
	}
	keys, elems := elements(v)
	for i, e := range elems {
		var err error
		if elems[i], err = f.elem.conform(e, as, join(path, keys[i])); err != nil {
			return cty.NilVal, err
		}
	}
	return collect(f.typ, keys, elems), nil
}

// check makes the checks on a config that Terraform makes by itself.
func (b *block) check(config cty.Value, path string) error {
	if !present(config) {
		return nil
	}
	for _, name := range b.names {
		f, v, path := b.fields[name], config.GetAttr(name), join(path, name)
		switch {
		case f.required && v.IsNull():
			return fmt.Errorf("%s is required", path)
		case f.readOnly && !v.IsNull():
			return fmt.Errorf("%s is computed and cannot be configured", path)
		case f.isBlock && present(v):
			keys, elems := f.blocks(v)
			for i, e := range elems {
				if err := f.elem.check(e, join(path, keys[i])); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// blocks returns the blocks in a known value of a block field, and their keys.
func (f field) blocks(v cty.Value) ([]string, []cty.Value) {
	if f.typ.IsObjectType() {
		return []string{""}, []cty.Value{v}
	}
	return elements(v)
}

// elements returns the keys and values of a known collection or object. The
// keys of a set are positions.
func elements(v cty.Value) (keys []string, elems []cty.Value) {
	for it := v.ElementIterator(); it.Next(); {
		k, e := it.Element()
		if keyed(v.Type()) {
			keys = append(keys, k.AsString())
		} else {
			keys = append(keys, strconv.Itoa(len(keys)))
		}
		elems = append(elems, e)
	}
	return keys, elems
}

// collect is the inverse of elements, for a list, set or map.
func collect(typ cty.Type, keys []string, elems []cty.Value) cty.Value {
	switch {
	case typ.IsListType() && len(elems) == 0:
		return cty.ListValEmpty(typ.ElementType())
	case typ.IsListType():
		return cty.ListVal(elems)
	case typ.IsSetType() && len(elems) == 0:
		return cty.SetValEmpty(typ.ElementType())
	case typ.IsSetType():
		return cty.SetVal(elems)
	case len(elems) == 0:
		return cty.MapValEmpty(typ.ElementType())
	}
	m := make(map[string]cty.Value, len(elems))
	for i, e := range elems {
		m[keys[i]] = e
	}
	return cty.MapVal(m)
}

func keyed(t cty.Type) bool { return t.IsObjectType() || t.IsMapType() }

func present(v cty.Value) bool { return !v.IsNull() && v.IsKnown() }

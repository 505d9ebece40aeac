package engine

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// encode panics if v is not of the block's type, which conform rules out.
func (b *Block) encode(v cty.Value) *tfprotov6.DynamicValue {
	if v.IsNull() {
		v = cty.NullVal(b.Type)
	}
	data, err := msgpack.Marshal(v, b.Type)
	if err != nil {
		panic(fmt.Sprintf("engine: a value does not fit the schema (build states with StateOf): %v", err))
	}
	return &tfprotov6.DynamicValue{MsgPack: data}
}

func (b *Block) decode(v *tfprotov6.DynamicValue) (cty.Value, error) {
	if v == nil {
		return cty.NullVal(b.Type), nil
	}
	if len(v.JSON) > 0 {
		return json.Unmarshal(v.JSON, b.Type)
	}
	return msgpack.Unmarshal(v.MsgPack, b.Type)
}

// A role says what to put for a computed collection that a value leaves out.
type role bool

const (
	asConfig role = false // null
	asState  role = true  // empty
)

func (b *Block) parse(text string, as role) (cty.Value, error) {
	v, err := Parse(text)
	if err != nil {
		return cty.NilVal, err
	}
	return b.conform(v, as, "")
}

// conform converts an object to the block's type, filling in what it omits.
func (b *Block) conform(v cty.Value, as role, path string) (cty.Value, error) {
	switch {
	case v.IsNull():
		return cty.NullVal(b.Type), nil
	case !v.IsKnown():
		return cty.UnknownVal(b.Type), nil
	case !keyed(v.Type()):
		return cty.NilVal, fmt.Errorf("%s: want a block, have %s", path, v.Type().FriendlyName())
	}
	given := v.AsValueMap()
	for name := range given {
		if b.Field(name) == nil {
			return cty.NilVal, fmt.Errorf("%s: the schema has no such attribute or block", join(path, name))
		}
	}
	attrs := make(map[string]cty.Value, len(b.Fields))
	for _, f := range b.Fields {
		var err error
		if attrs[f.Name], err = f.conform(given[f.Name], as, join(path, f.Name)); err != nil {
			return cty.NilVal, err
		}
	}
	return cty.ObjectVal(attrs), nil
}

func (f *Field) conform(v cty.Value, as role, path string) (cty.Value, error) {
	switch {
	case v.IsNull():
		omitted := v.Type() == cty.NilType
		if f.Type.IsCollectionType() && (f.IsBlock || f.Computed && omitted && as == asState) {
			return collect(f.Type, nil, nil), nil
		}
		return cty.NullVal(f.Type), nil
	case !v.IsKnown():
		return cty.UnknownVal(f.Type), nil
	case f.Elem == nil:
		out, err := convert.Convert(v, f.Type)
		if err != nil {
			return cty.NilVal, fmt.Errorf("%s: %w", path, err)
		}
		return out, nil
	case f.Type.IsObjectType():
		if v.Type().IsTupleType() && v.LengthInt() == 1 { // written as a block
			v = v.Index(cty.Zero)
		}
		return f.Elem.conform(v, as, path)
	case !v.CanIterateElements() || keyed(v.Type()) != f.Type.IsMapType():
		return cty.NilVal, fmt.Errorf("%s: want %s, have %s", path, f.Type.FriendlyName(), v.Type().FriendlyName())
	}
	keys, elems := elements(v)
	for i, e := range elems {
		var err error
		if elems[i], err = f.Elem.conform(e, as, join(path, keys[i])); err != nil {
			return cty.NilVal, err
		}
	}
	return collect(f.Type, keys, elems), nil
}

// check makes the checks on a config that Terraform makes by itself.
func (b *Block) check(config cty.Value, path string) error {
	if !present(config) {
		return nil
	}
	for _, f := range b.Fields {
		v, path := config.GetAttr(f.Name), join(path, f.Name)
		switch {
		case f.Required && v.IsNull():
			return fmt.Errorf("%s is required", path)
		case f.ReadOnly && !v.IsNull():
			return fmt.Errorf("%s is computed and cannot be configured", path)
		case f.hasOwnFields() && present(v):
			keys, elems := f.blocks(v)
			for i, e := range elems {
				if err := f.Elem.check(e, join(path, keys[i])); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// blocks returns the blocks in a known value of a block field, and their keys.
func (f *Field) blocks(v cty.Value) ([]string, []cty.Value) {
	if f.Type.IsObjectType() {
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

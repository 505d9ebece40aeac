package tree

import (
	"fmt"
	"math"
	"reflect"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"
)

// Fits says why the values of n cannot be decoded into a t, if they cannot.
func (n *Node) Fits(t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	zero := reflect.Zero(t)
	losesFraction := n.Float && (zero.CanInt() || zero.CanUint())
	switch {
	case n.Type == cty.DynamicPseudoType, n.Type == scalarType(t) && !losesFraction:
		return nil
	case t.Kind() == reflect.Slice && (n.Kind == List || n.Kind == Set),
		t.Kind() == reflect.Map && n.Kind == Map && t.Key().Kind() == reflect.String:
		return n.Elem.Fits(t.Elem())
	case t.Kind() == reflect.Struct && n.IsSingle() && n.HoldsBlocks():
		return n.Elem.Fits(t)
	case t.Kind() == reflect.Struct && n.Kind == Object && len(taggedFields(t)) > 0:
		return n.fieldsFit(t)
	}
	typeName := n.Type.FriendlyName()
	if n.Float {
		typeName = "float"
	}
	return fmt.Errorf("%s is of type %s, and cannot be read as %v", n.Path, typeName, t)
}

func (n *Node) fieldsFit(t reflect.Type) error {
	for _, tagged := range taggedFields(t) {
		field := n.Field(tagged.Tag.Get("cty"))
		if field == nil {
			return fmt.Errorf("%s has no field %q, which %v asks for", n.Path, tagged.Tag.Get("cty"), t)
		}
		if !tagged.IsExported() {
			return fmt.Errorf("%s cannot be read into the field %s of %v, which is not exported", field.Path, tagged.Name, t)
		}
		if err := field.Fits(tagged.Type); err != nil {
			return err
		}
	}
	return nil
}

// scalarType returns the type whose values a t holds, or cty.NilType if t is no scalar.
func scalarType(t reflect.Type) cty.Type {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return cty.String
	case t.Kind() == reflect.Bool:
		return cty.Bool
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return cty.Number
	}
	return cty.NilType
}

func taggedFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for i := range t.NumField() {
		if field := t.Field(i); field.Tag.Get("cty") != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// Decode stores v in out, whose type must [Node.Fits] it. Null and unknown values leave
// a zero, and null elements are left out. It reports whether all that it read is known.
// Its errors quote no value.
func Decode[V any](v cty.Value, out *V) (known bool, err error) {
	var d decoder
	err = d.decode(v, reflect.ValueOf(out).Elem())
	return !d.sawUnknown, err
}

type decoder struct{ sawUnknown bool }

func (d *decoder) decode(v cty.Value, out reflect.Value) error {
	if !Present(v) {
		d.sawUnknown = d.sawUnknown || !v.IsKnown()
		return nil
	}
	ty, kind := v.Type(), out.Kind()
	isSequence := ty.IsListType() || ty.IsSetType() || ty.IsTupleType()
	wantsBlock := kind == reflect.Struct || (kind == reflect.Pointer && out.Type().Elem().Kind() == reflect.Struct)
	switch {
	case wantsBlock && isSequence: // of one block at most
		for _, block := range Values(v) {
			if err := d.decode(block, out); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return d.decode(v, out.Elem())
	case kind == reflect.Slice && isSequence:
		return d.decodeSlice(v, out)
	case kind == reflect.Map && (ty.IsMapType() || ty.IsObjectType()):
		return d.decodeMap(v, out)
	case kind == reflect.Struct && ty.IsObjectType():
		return d.decodeStruct(v, out)
	case ty != scalarType(out.Type()):
		return fmt.Errorf("a value of type %s cannot be read as %v", ty.FriendlyName(), out.Type())
	}
	fraction := ty == cty.Number && !out.CanFloat() && !v.AsBigFloat().IsInt()
	err := gocty.FromCtyValue(v, out.Addr().Interface())
	overflows := out.CanFloat() && math.IsInf(out.Float(), 0)
	if fraction || overflows || err != nil {
		return fmt.Errorf("the number is too large, too small or too precise for the type %v", out.Kind())
	}
	return nil
}

func (d *decoder) decodeSlice(v cty.Value, out reflect.Value) error {
	for _, element := range Values(v) {
		if element.IsNull() {
			continue
		}
		decoded := reflect.New(out.Type().Elem()).Elem()
		if err := d.decode(element, decoded); err != nil {
			return err
		}
		out.Set(reflect.Append(out, decoded))
	}
	return nil
}

func (d *decoder) decodeMap(v cty.Value, out reflect.Value) error {
	out.Set(reflect.MakeMap(out.Type()))
	for key, entry := range Entries(v) {
		if entry.IsNull() {
			continue
		}
		decoded := reflect.New(out.Type().Elem()).Elem()
		if err := d.decode(entry, decoded); err != nil {
			return err
		}
		out.SetMapIndex(reflect.ValueOf(key).Convert(out.Type().Key()), decoded)
	}
	return nil
}

func (d *decoder) decodeStruct(v cty.Value, out reflect.Value) error {
	for _, field := range taggedFields(out.Type()) {
		name := field.Tag.Get("cty")
		if !v.Type().HasAttribute(name) {
			continue
		}
		if err := d.decode(v.GetAttr(name), out.FieldByIndex(field.Index)); err != nil {
			return err
		}
	}
	return nil
}

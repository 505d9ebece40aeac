package strategy

import (
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/go-cty/cty/gocty"
)

// As converts v to a Go value. Null and unknown give the zero value, and null
// elements are left out. It panics if v cannot be a T; in a condition or a
// step that becomes an error.
func As[T string | bool | int | int32 | int64 | float64 | []string | map[string]string](v cty.Value) T {
	var out T
	if v.IsNull() || !v.IsWhollyKnown() {
		return out
	}
	switch out := any(&out).(type) {
	case *string:
		*out = text(v)
	case *[]string:
		for _, e := range v.AsValueSlice() {
			if !e.IsNull() {
				*out = append(*out, text(e))
			}
		}
	case *map[string]string:
		*out = map[string]string{}
		for k, e := range v.AsValueMap() {
			if !e.IsNull() {
				(*out)[k] = text(e)
			}
		}
	default:
		if err := gocty.FromCtyValue(v, out); err != nil {
			panic(fmt.Errorf("reading a %s: %w", v.Type().FriendlyName(), err))
		}
	}
	return out
}

// text spells a known scalar as a config does, and null as "".
func text(v cty.Value) string {
	if v.IsNull() {
		return ""
	}
	if v.Type() != cty.String {
		var err error
		if v, err = convert.Convert(v, cty.String); err != nil {
			panic(err)
		}
	}
	return v.AsString()
}

// empty reports whether v is null, "" or a collection with no elements.
func empty(v cty.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case v.Type() == cty.String:
		return v.AsString() == ""
	}
	return v.Type().IsCollectionType() && v.LengthInt() == 0
}

// zero reports whether SDK v2 takes v for unset.
func zero(v cty.Value) bool {
	return empty(v) || v.IsKnown() && (v.Type() == cty.Bool && v.False() || v.Type() == cty.Number && v.AsBigFloat().Sign() == 0)
}

// attribute returns a field of an object that may be null or unknown.
func attribute(object cty.Value, n *node) cty.Value {
	switch {
	case !object.IsKnown():
		return cty.UnknownVal(n.ty)
	case object.IsNull() || !object.Type().HasAttribute(n.name):
		return cty.NullVal(n.ty)
	}
	return object.GetAttr(n.name)
}

// present reports whether v is known and not null.
func present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func valuesOf(v cty.Value) []cty.Value {
	if !present(v) {
		return nil
	}
	return v.AsValueSlice()
}

func entriesOf(v cty.Value) map[string]cty.Value {
	if !present(v) {
		return nil
	}
	return v.AsValueMap()
}

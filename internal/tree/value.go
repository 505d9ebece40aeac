package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/go-cty/cty/gocty"
)

// Present reports whether v is known and not null.
func Present(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// Empty reports whether v is null, "" or a collection with no elements.
func Empty(v cty.Value) bool {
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

// Zero reports whether v is empty, false or 0.
func Zero(v cty.Value) bool {
	switch {
	case !Present(v):
		return Empty(v)
	case v.Type() == cty.Bool:
		return v.False()
	case v.Type() == cty.Number:
		return v.AsBigFloat().Sign() == 0
	}
	return Empty(v)
}

// SameButForZero reports whether a and b are the same if null is taken for zero.
func SameButForZero(a, b cty.Value) bool { return outline(a) == outline(b) }

// outline spells v so that null and zero read alike. It walks a set only once,
// because go-cty sorts one for every walk.
func outline(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return "?"
	case Zero(v):
		return ""
	case v.Type().IsPrimitiveType():
		return strconv.Quote(Text(v))
	}
	var parts []string
	named := v.Type().IsObjectType() || v.Type().IsMapType()
	for it := v.ElementIterator(); it.Next(); {
		key, part := it.Element()
		if named {
			parts = append(parts, strconv.Quote(key.AsString()))
		}
		parts = append(parts, outline(part))
	}
	if v.Type().IsSetType() {
		slices.Sort(parts)
		parts = slices.Compact(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// Text spells a string, number or bool as a config does. Null and unknown are "".
// It panics for any other value.
func Text(v cty.Value) string {
	if !Present(v) {
		return ""
	}
	if v.Type() == cty.String {
		return v.AsString()
	}
	text, err := convert.Convert(v, cty.String)
	if err != nil {
		panic(err)
	}
	return text.AsString()
}

// As converts v to a Go value. Null and unknown give the zero value. It panics if
// v cannot be a T.
func As[T any](v cty.Value) T {
	var out T
	if !Present(v) {
		return out
	}
	if err := gocty.FromCtyValue(v, &out); err != nil {
		panic(fmt.Errorf("reading a %s: %w", v.Type().FriendlyName(), err))
	}
	return out
}

// Values returns the elements of a collection that may be null or unknown.
func Values(v cty.Value) []cty.Value {
	if !Present(v) {
		return nil
	}
	return v.AsValueSlice()
}

// Entries returns the entries of a map or object that may be null or unknown.
func Entries(v cty.Value) map[string]cty.Value {
	if !Present(v) {
		return nil
	}
	return v.AsValueMap()
}

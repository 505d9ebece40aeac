package strategy

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// As converts v to a Go value. Null and unknown give the zero value, and null
// elements are left out. It panics if v cannot be a T; in a condition or a
// step that becomes an error. An [Attr] is checked when the table is attached.
func As[T string | bool | int | int32 | int64 | float64 | []string | map[string]string](v cty.Value) T {
	var out T
	if v.IsNull() || !v.IsWhollyKnown() {
		return out
	}
	switch out := any(&out).(type) {
	case *string:
		*out = tree.Text(v)
	case *[]string:
		for _, element := range v.AsValueSlice() {
			if !element.IsNull() {
				*out = append(*out, tree.Text(element))
			}
		}
	case *map[string]string:
		*out = map[string]string{}
		for key, entry := range v.AsValueMap() {
			if !entry.IsNull() {
				(*out)[key] = tree.Text(entry)
			}
		}
	default:
		return tree.As[T](v)
	}
	return out
}

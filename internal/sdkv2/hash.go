package sdkv2

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// hashIgnores reports whether the hash of a block stays the same whatever its
// field holds, even a value of the wrong type. A hash that panics has read it.
func hashIgnores(hash schema.SchemaSetFunc, field *tree.Node) bool {
	ignored, err := guard.Value(func() bool {
		for _, filled := range []bool{false, true} {
			block := sample(field.Parent, filled).(map[string]any)
			before := hash(block)
			for _, other := range []any{sample(field, !filled), struct{}{}} {
				block[field.Name] = other
				if hash(block) != before {
					return false
				}
			}
		}
		return true
	})
	return ignored && err == nil
}

// sample returns a value of n as the SDK hands it to a hash function: the zero
// value, or one with every part filled in.
func sample(n *tree.Node, filled bool) any {
	parts, elements := map[string]any{}, []any{}
	for _, field := range n.Fields {
		parts[field.Name] = sample(field, filled)
	}
	if filled && n.Elem != nil {
		elements = append(elements, sample(n.Elem, true))
		parts["1"] = elements[0]
	}
	switch {
	case n.Kind == tree.Object, n.Kind == tree.Map:
		return parts
	case n.Kind == tree.List:
		return elements
	case n.IsSet():
		return schema.NewSet(func(any) int { return 0 }, elements)
	case !filled:
		return toSDK(n, n.Null())
	case n.Type == cty.Bool:
		return true
	}
	return toSDK(n, cty.NumberIntVal(1))
}

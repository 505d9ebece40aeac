package sdkv2

import (
	"fmt"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// asStored applies Default and StateFunc to a value of n from the raw plan.
func (s Schema) asStored(n *tree.Node, v cty.Value) cty.Value {
	noParts := v.IsNull() && n.Kind != tree.Scalar
	switch {
	case !v.IsKnown(), noParts, n.Kind == tree.Map, !n.Has(s.rewrites):
		return v
	case n.Kind == tree.Object:
		fields := v.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = s.asStored(field, fields[field.Name])
		}
		return cty.ObjectVal(fields)
	case n.Elem != nil:
		elements := tree.Values(v)
		for i, element := range elements {
			elements[i] = s.asStored(n.Elem, element)
		}
		return collect(n, elements)
	}
	if v.IsNull() {
		v = s.defaultValue(n)
	}
	if stateFunc := s.of[n].StateFunc; stateFunc != nil && !v.IsNull() {
		v = fromSDK(n, stateFunc(toSDK(n, v)))
	}
	return v
}

// rewrites reports whether the SDK may store another value for n than the config's.
func (s Schema) rewrites(n *tree.Node) bool {
	attribute := s.of[n]
	return attribute != nil && (attribute.Default != nil || attribute.DefaultFunc != nil || attribute.StateFunc != nil)
}

// defaultValue panics if the attribute's DefaultFunc fails.
func (s Schema) defaultValue(n *tree.Node) cty.Value {
	v, err := s.of[n].DefaultValue()
	if err != nil {
		panic(fmt.Errorf("%s: %w", n.Path, err))
	}
	return fromSDK(n, v)
}

package sdkv2

import (
	"fmt"
	"slices"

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
		return n.Collect(elements)
	}
	if v.IsNull() {
		v = s.defaultValue(n)
	}
	if stateFunc := s.of[n].StateFunc; stateFunc != nil && !v.IsNull() {
		v = fromSDK(n, stateFunc(toSDK(n, v)))
	}
	return v
}

// storedRaw reports whether state has a field of a block just as it is configured,
// although it has a StateFunc. The SDK skips that function when it stores some
// blocks, and then plans the difference at every run.
func (s Schema) storedRaw(n *tree.Node, old, config cty.Value) bool {
	inBlock := n.Kind == tree.Scalar && !n.IsElement() && n != n.Top()
	return inBlock && s.of[n].StateFunc != nil && tree.Present(old) && old.RawEquals(config)
}

// withoutRawTwins returns a value of n from state without the blocks that the SDK
// leaves in a set beside their twins, as they were before a StateFunc. No config can
// have both, so such a block would be removed by every plan.
func (s Schema) withoutRawTwins(n *tree.Node, v cty.Value) cty.Value {
	if !s.twinsBelow[n] || !tree.Present(v) {
		return v
	}
	if n.Kind == tree.Object {
		fields := v.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = s.withoutRawTwins(field, field.In(v))
		}
		return cty.ObjectVal(fields)
	}
	all := tree.Values(v)
	var kept []cty.Value
	for _, element := range all {
		stored := s.asStored(n.Elem, element)
		isTwin := func(other cty.Value) bool { return tree.SameButForZero(stored, other) }
		if !n.IsSet() || isTwin(element) || !slices.ContainsFunc(all, isTwin) {
			kept = append(kept, s.withoutRawTwins(n.Elem, element))
		}
	}
	return n.Collect(kept)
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

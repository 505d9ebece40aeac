package strategy

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// hiddenByHash returns the set whose own hash function leaves n out, or nil. The
// SDK compares a set's blocks only if their hashes differ.
func (n *node) hiddenByHash() *node {
	for ; n.parent != nil && n.parent.parent != nil; n = n.parent {
		set := n.parent.parent
		if set.isSet() && set.sdk != nil && set.sdk.Set != nil && !n.readOnly && n.ignoredBy(set.sdk.Set) {
			return set
		}
	}
	return nil
}

// ignoredBy reports whether the hash of a block stays the same whatever its field
// n holds, even a value of the wrong type. A hash that panics has read something.
func (n *node) ignoredBy(hash schema.SchemaSetFunc) bool {
	ignored := true
	err := guard(func() error {
		for _, filled := range []bool{false, true} {
			block := n.parent.sample(filled).(map[string]any)
			before := hash(block)
			for _, other := range []any{n.sample(!filled), struct{}{}} {
				block[n.name] = other
				ignored = ignored && hash(block) == before
			}
		}
		return nil
	})
	return ignored && err == nil
}

// sample returns a value of n as the SDK hands it to a hash function: the zero
// value, or one with every part filled in.
func (n *node) sample(filled bool) any {
	parts, elems := map[string]any{}, []any{}
	for _, f := range n.fields {
		parts[f.name] = f.sample(filled)
	}
	if filled && n.elem != nil {
		elems = append(elems, n.elem.sample(true))
		parts["1"] = elems[0]
	}
	switch {
	case n.kind == objectKind, n.kind == mapKind:
		return parts
	case n.kind == listKind:
		return elems
	case n.isSet():
		return schema.NewSet(func(any) int { return 0 }, elems)
	case !filled:
		return n.toSDK(cty.NullVal(n.ty))
	case n.ty == cty.Bool:
		return true
	}
	return n.toSDK(cty.NumberIntVal(1))
}

package strategy

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

func (n *node) collect(elems []cty.Value) cty.Value {
	switch {
	case n.isSet() && len(elems) == 0:
		return cty.SetValEmpty(n.elem.ty)
	case n.isSet():
		return cty.SetVal(elems)
	case len(elems) == 0:
		return cty.ListValEmpty(n.elem.ty)
	}
	return cty.ListVal(elems)
}

func (n *node) collectMap(entries map[string]cty.Value) cty.Value {
	if len(entries) == 0 {
		return cty.MapValEmpty(n.elem.ty)
	}
	return cty.MapVal(entries)
}

// fromSDK converts what the SDK's Get returns.
func (n *node) fromSDK(v any) cty.Value {
	switch v := v.(type) {
	case nil:
		return cty.NullVal(n.ty)
	case *schema.Set:
		return n.fromSDK(v.List())
	case []any:
		elems := make([]cty.Value, len(v))
		for i, e := range v {
			elems[i] = n.elem.fromSDK(e)
		}
		return n.collect(elems)
	case map[string]any:
		parts := map[string]cty.Value{}
		if n.kind == mapKind {
			for k, e := range v {
				parts[k] = n.elem.fromSDK(e)
			}
			return n.collectMap(parts)
		}
		for _, f := range n.fields {
			parts[f.name] = f.fromSDK(v[f.name])
		}
		return cty.ObjectVal(parts)
	}
	out, err := convert.Convert(cty.StringVal(fmt.Sprint(v)), n.ty)
	if err != nil {
		return cty.NullVal(n.ty) // "", as a DefaultFunc returns for no value
	}
	return out
}

// toSDK converts a scalar to what a StateFunc or a set's hash takes.
func (n *node) toSDK(v cty.Value) any {
	switch {
	case n.ty == cty.Bool:
		return As[bool](v)
	case n.ty == cty.Number && n.sdk != nil && n.sdk.Type == schema.TypeFloat:
		return As[float64](v)
	case n.ty == cty.Number:
		return As[int](v)
	}
	return text(v)
}

// nodeAt returns the attribute that a flattened key such as "disk.123.size"
// belongs to, or nil.
func (n *node) nodeAt(key string) *node {
	for part := range strings.SplitSeq(key, ".") {
		switch {
		case n == nil || n.kind == mapKind || part == "#":
			return n
		case n.kind == objectKind:
			n = n.byName[part]
		default:
			n = n.elem
		}
	}
	return n
}

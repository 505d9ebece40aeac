package sdkv2

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/tree"
)

// fromSDK converts a value of n as the SDK's Get returns it.
func fromSDK(n *tree.Node, v any) cty.Value {
	switch v := v.(type) {
	case nil:
		return n.Null()
	case *schema.Set:
		return fromSDK(n, v.List())
	case []any:
		elements := make([]cty.Value, len(v))
		for i, element := range v {
			elements[i] = fromSDK(n.Elem, element)
		}
		return n.Collect(elements)
	case map[string]any:
		parts := map[string]cty.Value{}
		if n.Kind == tree.Map {
			for key, entry := range v {
				parts[key] = fromSDK(n.Elem, entry)
			}
			return n.CollectMap(parts)
		}
		for _, field := range n.Fields {
			parts[field.Name] = fromSDK(field, v[field.Name])
		}
		return cty.ObjectVal(parts)
	}
	scalar, err := convert.Convert(cty.StringVal(fmt.Sprint(v)), n.Type)
	if err != nil {
		return n.Null() // "", as a DefaultFunc returns for no value
	}
	return scalar
}

// toSDK converts a scalar of n to what a StateFunc or a set's hash takes.
func toSDK(n *tree.Node, v cty.Value) any {
	switch {
	case n.Type == cty.Bool:
		return tree.As[bool](v)
	case n.Float:
		return tree.As[float64](v)
	case n.Type == cty.Number:
		return tree.As[int](v)
	}
	return tree.Text(v)
}

// nodeAt returns the attribute that a flat key such as "disk.123.size" belongs to,
// or nil.
func nodeAt(root *tree.Node, key string) *tree.Node {
	n := root
	for part := range strings.SplitSeq(key, ".") {
		switch {
		case n == nil || n.Kind == tree.Map || part == "#":
			return n
		case n.Kind == tree.Object:
			n = n.Field(part)
		default:
			n = n.Elem
		}
	}
	return n
}

// locationOf converts a flat key, as far as the first set or map.
func locationOf(root *tree.Node, key string) cty.Path {
	var path cty.Path
	n := root
	for part := range strings.SplitSeq(key, ".") {
		switch {
		case n == nil, n.IsSet(), n.Kind == tree.Map, part == "#":
			return path
		case n.Kind == tree.Object:
			path = path.GetAttr(part)
			n = n.Field(part)
		default:
			index, _ := strconv.Atoi(part) // the SDK wrote it
			path = path.IndexInt(index)
			n = n.Elem
		}
	}
	return path
}

func pack(v cty.Value) (*tfprotov5.DynamicValue, error) {
	packed, err := msgpack.Marshal(v, v.Type())
	return &tfprotov5.DynamicValue{MsgPack: packed}, err
}

func exists(state *tfprotov5.DynamicValue) bool {
	if state == nil {
		return false
	}
	null, err := state.IsNull()
	return !null && err == nil
}

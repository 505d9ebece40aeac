// Package tfcty converts between the protocol's types and values and those of cty.
package tfcty

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Type returns t as a cty type.
func Type(t tftypes.Type) cty.Type {
	switch t := t.(type) {
	case tftypes.List:
		return cty.List(Type(t.ElementType))
	case tftypes.Set:
		return cty.Set(Type(t.ElementType))
	case tftypes.Map:
		return cty.Map(Type(t.ElementType))
	case tftypes.Tuple:
		var elements []cty.Type
		for _, element := range t.ElementTypes {
			elements = append(elements, Type(element))
		}
		return cty.Tuple(elements)
	case tftypes.Object:
		attributes := map[string]cty.Type{}
		for name, attribute := range t.AttributeTypes {
			attributes[name] = Type(attribute)
		}
		return cty.Object(attributes)
	}
	switch {
	case t.Is(tftypes.String):
		return cty.String
	case t.Is(tftypes.Number):
		return cty.Number
	case t.Is(tftypes.Bool):
		return cty.Bool
	}
	return cty.DynamicPseudoType
}

// Value returns v as a cty value.
func Value(v tftypes.Value) (cty.Value, error) {
	wire, err := tfprotov6.NewDynamicValue(v.Type(), v)
	if err != nil {
		return cty.NilVal, err
	}
	return msgpack.Unmarshal(wire.MsgPack, Type(v.Type()))
}

// ToProtocol returns v as a protocol value of type t.
func ToProtocol(v cty.Value, t tftypes.Type) (tftypes.Value, error) {
	wire, err := msgpack.Marshal(v, Type(t))
	if err != nil {
		return tftypes.Value{}, err
	}
	return tfprotov6.DynamicValue{MsgPack: wire}.Unmarshal(t)
}

// Path returns p as a cty path, as far as the first element of a set.
func Path(p *tftypes.AttributePath) cty.Path {
	var path cty.Path
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			path = path.GetAttr(string(step))
		case tftypes.ElementKeyInt:
			path = path.IndexInt(int(step))
		case tftypes.ElementKeyString:
			path = path.IndexString(string(step))
		default:
			return path
		}
	}
	return path
}

// ProtocolPath returns a path that leads into no set as the protocol has it, or nil
// for an empty one.
func ProtocolPath(path cty.Path) *tftypes.AttributePath {
	if len(path) == 0 {
		return nil
	}
	p := tftypes.NewAttributePath()
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			p = p.WithAttributeName(step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				p = p.WithElementKeyString(step.Key.AsString())
			} else {
				index, _ := step.Key.AsBigFloat().Int64()
				p = p.WithElementKeyInt(int(index))
			}
		}
	}
	return p
}

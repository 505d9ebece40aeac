package framework

import (
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/strategy"
)

// Types and values pass between tftypes and cty in Terraform's wire formats.

func ctyType(ty tftypes.Type) (cty.Type, error) {
	text, err := ty.MarshalJSON() //nolint:staticcheck // there is no other way to a type's wire form
	if err != nil {
		return cty.NilType, err
	}
	return ctyjson.UnmarshalType(text)
}

func toCty(v tftypes.Value) (cty.Value, error) {
	ty, errType := ctyType(v.Type())
	wire, errValue := tfprotov6.NewDynamicValue(v.Type(), v)
	if err := errors.Join(errType, errValue); err != nil {
		return cty.NilVal, err
	}
	return msgpack.Unmarshal(wire.MsgPack, ty)
}

func fromCty(v cty.Value, ty tftypes.Type) (tftypes.Value, error) {
	as, err := ctyType(ty)
	if err != nil {
		return tftypes.Value{}, err
	}
	wire, err := msgpack.Marshal(v, as)
	if err != nil {
		return tftypes.Value{}, err
	}
	return tfprotov6.DynamicValue{MsgPack: wire}.Unmarshal(ty)
}

func request(state, plan, config tftypes.Value) (r strategy.Request, err error) {
	var errs [3]error
	r.Old, errs[0] = toCty(state)
	r.New, errs[1] = toCty(plan)
	r.Config, errs[2] = toCty(config)
	if err := errors.Join(errs[:]...); err != nil {
		return r, err
	}
	if id := at(r.Old, cty.GetAttrPath("id")); id.Type() == cty.String {
		r.ID = strategy.As[string](id)
	}
	return r, nil
}

// at returns the part of v at p, or null if there is none.
func at(v cty.Value, p cty.Path) cty.Value {
	part, err := p.Apply(v)
	if err != nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return part
}

func frameworkPath(p cty.Path) path.Path {
	out := path.Empty()
	for _, step := range p {
		switch step := step.(type) {
		case cty.GetAttrStep:
			out = out.AtName(step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				out = out.AtMapKey(step.Key.AsString())
			} else {
				out = out.AtListIndex(strategy.As[int](step.Key))
			}
		}
	}
	return out
}

// ctyPath converts p as far as the first set.
func ctyPath(p path.Path) (out cty.Path) {
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case path.PathStepAttributeName:
			out = out.GetAttr(string(step))
		case path.PathStepElementKeyInt:
			out = out.IndexInt(int(step))
		case path.PathStepElementKeyString:
			out = out.IndexString(string(step))
		default:
			return out
		}
	}
	return out
}

func inSet(p path.Path) bool { return len(ctyPath(p)) < len(p.Steps()) }

func unknown(v cty.Value) bool { return !v.IsKnown() }

func hasParts(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

// fits reports whether v is the same as pattern, but for the pattern's wildcards.
func fits(pattern, v cty.Value, wild func(cty.Value) bool) bool {
	if wild(pattern) || !hasParts(pattern) || !hasParts(v) {
		return wild(pattern) || pattern.IsNull() && v.IsNull() || pattern.RawEquals(v)
	}
	patterns, values := pattern.AsValueSlice(), counterparts(pattern, v, wild)
	return len(patterns) == len(v.AsValueSlice()) && slices.EqualFunc(patterns, values, func(p, v cty.Value) bool {
		return v != cty.NilVal && fits(p, v, wild)
	})
}

// counterparts returns the part of v that goes with each part of pattern, or
// cty.NilVal. In a set that is an element that fits it.
func counterparts(pattern, v cty.Value, wild func(cty.Value) bool) []cty.Value {
	var out, left []cty.Value
	if hasParts(v) && v.Type().IsSetType() {
		left = v.AsValueSlice()
	}
	for it := pattern.ElementIterator(); it.Next(); {
		key, part := it.Element()
		var found cty.Value
		switch {
		case pattern.Type().IsSetType():
			if i := slices.IndexFunc(left, func(e cty.Value) bool { return fits(part, e, wild) }); i >= 0 {
				found = left[i]
				left = slices.Delete(left, i, i+1)
			}
		case pattern.Type().IsObjectType():
			found, _ = cty.GetAttrPath(key.AsString()).Apply(v)
		default:
			found, _ = cty.IndexPath(key).Apply(v)
		}
		out = append(out, found)
	}
	return out
}

// fill returns v with each unknown taken from source, or null if that lacks it.
func fill(v, source cty.Value) cty.Value {
	switch {
	case v.IsWhollyKnown():
		return v
	case source == cty.NilVal:
		return cty.UnknownAsNull(v)
	case !v.IsKnown():
		return source
	}
	sources := counterparts(v, source, unknown)
	var elems []cty.Value
	named := map[string]cty.Value{}
	for it := v.ElementIterator(); it.Next(); {
		key, part := it.Element()
		part = fill(part, sources[len(elems)])
		if elems = append(elems, part); v.Type().IsObjectType() || v.Type().IsMapType() {
			named[key.AsString()] = part
		}
	}
	switch ty := v.Type(); {
	case ty.IsObjectType():
		return cty.ObjectVal(named)
	case ty.IsMapType():
		return cty.MapVal(named)
	case ty.IsSetType():
		return cty.SetVal(elems)
	case ty.IsTupleType():
		return cty.TupleVal(elems)
	}
	return cty.ListVal(elems)
}

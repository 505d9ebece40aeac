package framework

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

func unknown(v cty.Value) bool { return !v.IsKnown() }

func hasParts(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

// fits reports whether v is the same as pattern, but for the pattern's wildcards.
func fits(pattern, v cty.Value, wild func(cty.Value) bool) bool {
	switch {
	case wild(pattern), pattern.IsNull() && v.IsNull():
		return true
	case !hasParts(pattern) || !hasParts(v):
		return pattern.RawEquals(v)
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
		elems = append(elems, part)
		if v.Type().IsObjectType() || v.Type().IsMapType() {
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

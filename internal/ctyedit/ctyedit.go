// Package ctyedit rewrites parts of a planned value.
package ctyedit

import (
	"fmt"

	"github.com/hashicorp/go-cty/cty"
)

// At returns v with what lies at each of paths put through edit.
func At(v cty.Value, paths []cty.Path, edit func(cty.Path, cty.Value) cty.Value) cty.Value {
	if len(paths) == 0 {
		return v
	}
	// A cty.PathSet gives every index one hash.
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[fmt.Sprintf("%#v", path)] = true
	}
	out, _ := cty.Transform(v, func(path cty.Path, v cty.Value) (cty.Value, error) { // the function never fails
		if wanted[fmt.Sprintf("%#v", path)] {
			return edit(path, v), nil
		}
		return v, nil
	})
	return out
}

// Set returns v with value at path. It returns v as it is if that has no such path.
func Set(v cty.Value, path cty.Path, value cty.Value) cty.Value {
	if len(path) == 0 {
		return value
	}
	part, err := path[0].Apply(v)
	if err != nil || !v.IsKnown() {
		return v
	}
	part = Set(part, path[1:], value)
	switch step, isAttribute := path[0].(cty.GetAttrStep); {
	case isAttribute:
		fields := v.AsValueMap()
		fields[step.Name] = part
		return cty.ObjectVal(fields)
	case v.Type().IsMapType():
		entries := v.AsValueMap()
		entries[path[0].(cty.IndexStep).Key.AsString()] = part
		return cty.MapVal(entries)
	}
	elements := v.AsValueSlice()
	i, _ := path[0].(cty.IndexStep).Key.AsBigFloat().Int64()
	elements[i] = part
	return cty.ListVal(elements)
}

// Unknown returns v with what lies at each of paths unknown.
func Unknown(v cty.Value, paths []cty.Path) cty.Value {
	return At(v, paths, func(_ cty.Path, v cty.Value) cty.Value { return cty.UnknownVal(v.Type()) })
}

// Get returns the part of v at path, or null if there is none.
func Get(v cty.Value, path cty.Path) cty.Value {
	for _, step := range path {
		if !v.IsKnown() {
			return cty.DynamicVal
		}
		part, err := step.Apply(v)
		if err != nil {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		v = part
	}
	return v
}

// Differs reports whether Terraform sees a change at path. It replaces a resource
// only for a path at which it does.
func Differs(old, new cty.Value, path cty.Path) bool {
	before, after := Get(old, path), Get(new, path)
	bothNull := before.IsNull() && after.IsNull()
	return !bothNull && !before.RawEquals(after)
}

// NearestDifference returns the longest beginning of path at which Terraform sees a
// change. It compares by position, so a keyed block that moved may show none at the
// path itself.
func NearestDifference(old, new cty.Value, path cty.Path) cty.Path {
	for len(path) > 1 && !Differs(old, new, path) {
		path = path[:len(path)-1]
	}
	return path
}

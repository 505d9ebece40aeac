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

// Unknown returns v with what lies at each of paths unknown.
func Unknown(v cty.Value, paths []cty.Path) cty.Value {
	return At(v, paths, func(_ cty.Path, v cty.Value) cty.Value { return cty.UnknownVal(v.Type()) })
}

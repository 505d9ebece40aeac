package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Get returns the part of v at a path such as "disk.0.size". It is unknown if
// the path leads through an unknown value, and null if it leads nowhere. The
// elements of a set are numbered in cty's order.
func Get(v cty.Value, path string) cty.Value {
	v, _ = lookup(v, strings.Split(path, "."))
	return v
}

func lookup(v cty.Value, path []string) (cty.Value, bool) {
	none := cty.NullVal(cty.DynamicPseudoType)
	for _, step := range path {
		switch {
		case v.IsNull():
			return none, false
		case !v.IsKnown():
			return cty.DynamicVal, true
		case !v.CanIterateElements():
			return none, false
		}
		keys, elems := elements(v)
		i := slices.Index(keys, step)
		if i < 0 {
			return none, false
		}
		v = elems[i]
	}
	return v, true
}

// steps ends a path at the first set element, as the wire protocol does.
func steps(p *tftypes.AttributePath) []string {
	var out []string
	for _, step := range p.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			out = append(out, string(step))
		case tftypes.ElementKeyString:
			out = append(out, string(step))
		case tftypes.ElementKeyInt:
			out = append(out, strconv.FormatInt(int64(step), 10))
		default:
			return out
		}
	}
	return out
}

func join(path, step string) string {
	if path == "" || step == "" {
		return path + step
	}
	return path + "." + step
}

// same reports whether two values are known to be equal.
func same(a, b cty.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() && b.IsNull()
	}
	return a.IsWhollyKnown() && b.IsWhollyKnown() && a.Equals(b).True()
}

// differences returns the deepest paths at which b does not agree with a. It
// looks into objects, maps and lists; an element on one side only is one path.
func differences(a, b cty.Value, path string, agree func(a, b cty.Value) bool) []string {
	if !present(a) || !present(b) || !alike(a.Type(), b.Type()) || !a.CanIterateElements() || a.Type().IsSetType() {
		if agree(a, b) {
			return nil
		}
		return []string{path}
	}
	var out []string
	keys, elems := elements(b)
	rest := make(map[string]cty.Value, len(keys))
	for i, key := range keys {
		rest[key] = elems[i]
	}
	keys, elems = elements(a)
	for i, key := range keys {
		if other, ok := rest[key]; ok {
			out = append(out, differences(elems[i], other, join(path, key), agree)...)
			delete(rest, key)
		} else {
			out = append(out, join(path, key))
		}
	}
	for key := range rest {
		out = append(out, join(path, key))
	}
	slices.Sort(out)
	return out
}

// alike allows for the type of an object, which changes with that of a dynamic attribute in it.
func alike(a, b cty.Type) bool { return a.Equals(b) || (a.IsObjectType() && b.IsObjectType()) }

// broken returns the paths at which a later value breaks what a plan promised.
func broken(planned, later cty.Value) []string {
	return differences(planned, later, "", func(planned, later cty.Value) bool {
		if !planned.IsKnown() {
			return true
		}
		if planned.IsWhollyKnown() || !present(later) || !planned.Type().IsSetType() {
			return same(planned, later)
		}
		// Unknown elements may turn out equal and merge, but none may appear.
		was, is := planned.AsValueSlice(), later.AsValueSlice()
		for _, p := range was {
			if !slices.ContainsFunc(is, func(l cty.Value) bool { return len(broken(p, l)) == 0 }) {
				return false
			}
		}
		return len(is) <= len(was)
	})
}

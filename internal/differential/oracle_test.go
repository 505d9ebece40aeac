package differential

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// This file says, slowly and with no code of the library's, whether a config really
// changes what is in state.

type oracle struct{ framework bool }

// same reports whether the config asks for nothing but the old value.
func (o oracle) same(a attribute, old cty.Value, config value) bool {
	switch {
	case a.is(readOnly) || a.is(writeOnly):
		return true
	case config.unknown:
		return false
	case a.is(computed) && o.leftOut(a, config):
		return true
	case a.scalar():
		return o.sameScalar(a, old, config)
	case o.framework && !a.blocks() && old.IsNull() != config.null():
		return false
	}
	olds := items(old)
	sameItem := func(old cty.Value, item value) bool { return o.sameItem(a, old, item) }
	if a.kind != textSet && a.kind != blockSet {
		return slices.EqualFunc(olds, config.items, sameItem)
	}
	unwanted := func(old cty.Value) bool {
		return !slices.ContainsFunc(config.items, func(item value) bool { return sameItem(old, item) })
	}
	missing := func(item value) bool {
		return !slices.ContainsFunc(olds, func(old cty.Value) bool { return sameItem(old, item) })
	}
	if o.framework && len(olds) > distinct(a, config.items) {
		return false // one block of the config cannot stand for two
	}
	return !slices.ContainsFunc(olds, unwanted) && !slices.ContainsFunc(config.items, missing)
}

// distinct counts the elements that a set has for the items of a config.
func distinct(a attribute, items []value) int {
	texts := map[string]bool{}
	for _, item := range items {
		texts[item.literal+hcl(a.fields, item)] = true
	}
	return len(texts)
}

// unstorable reports whether a block of a set leaves no trace in SDK v2's state.
func unstorable(fields []attribute, block value) bool {
	return !slices.ContainsFunc(fields, func(field attribute) bool {
		v := block.fields[field.name]
		stored := func(item value) bool { return field.kind != blockSet || !unstorable(field.fields, item) }
		return field.scalar() || v.unknown || slices.ContainsFunc(v.items, stored)
	})
}

// lostOnRefresh reports whether a config has a block of a set with nothing but unset
// numbers and bools. SDK v2 stores it, and drops it at the next Read that does not set
// it, so the plain resource adds it again at every plan.
func lostOnRefresh(a attribute, config value) bool {
	return slices.ContainsFunc(config.items, func(item value) bool {
		leavesATrace := func(field attribute) bool {
			v := item.fields[field.name]
			return field.kind == text || field.is(withDefault) || v.literal != "" || (len(v.items) > 0 && !lostOnRefresh(field, v))
		}
		inField := func(field attribute) bool { return lostOnRefresh(field, item.fields[field.name]) }
		hasScalar := slices.ContainsFunc(a.fields, attribute.scalar)
		lost := a.kind == blockSet && hasScalar && !slices.ContainsFunc(a.fields, leavesATrace)
		return lost || slices.ContainsFunc(a.fields, inField)
	})
}

// countStored counts the blocks in a stored or planned value, at any depth.
func countStored(a attribute, v cty.Value) int {
	if !a.blocks() || !v.IsKnown() {
		return 0
	}
	count := 0
	for _, block := range items(v) {
		count++
		for _, field := range a.fields {
			count += countStored(field, fieldOf(block, field.name))
		}
	}
	return count
}

// countConfigured is countStored for a config.
func countConfigured(a attribute, config value) int {
	if !a.blocks() {
		return 0
	}
	count := 0
	for _, block := range config.items {
		count++
		for _, field := range a.fields {
			count += countConfigured(field, block.fields[field.name])
		}
	}
	return count
}

// ambiguous reports whether a config has a set of blocks that no state of SDK v2 can be
// held against: with a block that is not stored, or one that leaves a field to the cloud.
func (o oracle) ambiguous(a attribute, config value) bool {
	return !o.framework && slices.ContainsFunc(config.items, func(item value) bool {
		inField := func(field attribute) bool {
			v := item.fields[field.name]
			return o.ambiguous(field, v) || (a.kind == blockSet && field.is(computed) && o.leftOut(field, v))
		}
		return (a.kind == blockSet && unstorable(a.fields, item)) || slices.ContainsFunc(a.fields, inField)
	})
}

// leftOut reports whether the config leaves a computed attribute to the cloud.
func (o oracle) leftOut(a attribute, config value) bool {
	if o.framework {
		return config.null() && !a.blocks()
	}
	return config.null() || config.literal == `""` || (a.blocks() && len(config.items) == 0)
}

func (o oracle) sameScalar(a attribute, old cty.Value, config value) bool {
	was, want := literalOf(old), config.literal
	if want == "" && a.is(withDefault) {
		want = defaultOf(a.kind)
	}
	if zero := literals[a.kind][0]; !o.framework {
		was, want = strings.TrimPrefix(was, zero), strings.TrimPrefix(want, zero)
	}
	if a.is(lowerCased) && !o.framework && was != want { // the SDK skips some in blocks
		want = strings.ToLower(want)
	}
	return was == want || (a.is(suppressed) && strings.EqualFold(was, want))
}

func (o oracle) sameItem(a attribute, old cty.Value, item value) bool {
	if !a.blocks() {
		return !item.unknown && literalOf(old) == item.literal
	}
	return !slices.ContainsFunc(a.fields, func(field attribute) bool {
		return !o.same(field, fieldOf(old, field.name), item.fields[field.name])
	})
}

// sameAt is same for a path such as "a0.1.b0", which ends at a set at the latest.
func (o oracle) sameAt(attributes []attribute, old cty.Value, config value, path string) bool {
	name, rest, _ := strings.Cut(path, ".")
	a := attributes[slices.IndexFunc(attributes, func(a attribute) bool { return a.name == name })]
	old, config = fieldOf(old, name), config.fields[name]
	if o.framework && a.kind == oneItem && rest != "" {
		rest = "0." + rest
	}
	index, rest, _ := strings.Cut(rest, ".")
	if rest == "" || len(config.items) == 0 {
		return o.same(a, old, config)
	}
	i, _ := strconv.Atoi(index)
	olds := items(old)
	return i < len(olds) && i < len(config.items) && o.sameAt(a.fields, olds[i], config.items[i], rest)
}

// plansAChange reports whether the host's first answer changes a top-level attribute.
func (oracle) plansAChange(plan engine.Plan, name string) bool {
	return slices.ContainsFunc(plan.Changed, func(path string) bool { return path == name || strings.HasPrefix(path, name+".") })
}

func items(v cty.Value) []cty.Value {
	switch {
	case v.IsNull():
		return nil
	case v.Type().IsObjectType():
		return []cty.Value{v}
	}
	return v.AsValueSlice()
}

func fieldOf(object cty.Value, name string) cty.Value {
	if object.IsNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(name)
}

func literalOf(v cty.Value) string {
	switch {
	case v.IsNull():
		return ""
	case v.Type() == cty.String:
		return strconv.Quote(v.AsString())
	case v.Type() == cty.Bool:
		return strconv.FormatBool(v.True())
	}
	return v.AsBigFloat().String()
}

package strategy_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
)

// This file is the slow, obvious reading of docs/tables.md that the property
// test holds the table against.

var propUnknown = propValue{set: true, unknown: true}

// effective returns the value that a scalar will have.
func (a *propAttr) effective(old, config propValue) propValue {
	switch {
	case config.unknown:
	case a.trait == "default" && !config.set:
		return propValue{set: true, text: a.last()}
	case a.trait == "computed" && config.text == "" && len(config.elems) == 0:
		return old
	case a.trait == "statefunc":
		config.text = strings.ToLower(config.text)
	}
	return config
}

// objectCost prices the change of a block that may be absent on one side.
func (a *propAttr) objectCost(old, new propValue) strategy.Action {
	if a.keyed && old.set != new.set {
		return a.fields[0].base
	}
	cost := strategy.None
	for _, f := range a.fields {
		before, after := old.parts[f.name], new.parts[f.name]
		switch {
		case new.unknown:
			after = propUnknown
		case f.earlier == "set":
			after = propValue{set: true, text: f.last()}
		case f.earlier == "clear":
			after = before
		case new.set:
			after = f.effective(before, after)
		}
		cost = max(cost, f.cost(before, after))
	}
	if cost == strategy.None && old.set != new.set {
		return a.cheapest()
	}
	return cost
}

func (a *propAttr) cheapest() strategy.Action {
	if a.fields == nil {
		return a.base
	}
	cost := strategy.Replace
	for _, f := range a.fields {
		cost = min(cost, f.cheapest())
	}
	return cost
}

func (a *propAttr) cost(old, new propValue) strategy.Action {
	if a.fields != nil {
		return a.blocksCost(old, new)
	}
	judge := a.judgeCollection
	if a.scalar() {
		judge = a.judgeScalar
	}
	changed, holds, mayHold := judge(old, new)
	switch {
	case !changed:
		return strategy.None
	case holds, mayHold && a.eager, a.earlier == "force" && !new.unknown:
		return strategy.Replace
	}
	return a.base
}

func (a *propAttr) judgeScalar(old, new propValue) (changed, holds, mayHold bool) {
	before, after := cmp.Or(old.text, a.zero()), cmp.Or(new.text, a.zero())
	wasSet := before != a.zero()
	if new.unknown {
		return true, false, a.when == "shrinks" && old.set || a.when != "" && wasSet
	}
	if before == after || (a.trait == "suppressed" || a.trait == "same") && strings.EqualFold(before, after) {
		return false, false, false
	}
	return true, map[string]bool{
		"unsets": after == "", "was set": wasSet, "shrinks": new.set && after < before, "turns off": after == "false",
	}[a.when], false
}

func (a *propAttr) judgeCollection(old, new propValue) (changed, holds, mayHold bool) {
	members := func(v propValue) (out []string) {
		for _, e := range v.elems {
			out = append(out, e.String())
		}
		if a.kind == schema.TypeSet {
			slices.Sort(out)
			out = slices.Compact(out)
		}
		return append(out, slices.Sorted(maps.Keys(v.parts))...)
	}
	before, after := members(old), members(new)
	if new.unknown {
		return true, false, a.when == "key" || a.when == "loses" && len(before) > 0
	}
	changed = !slices.Equal(before, after) || !maps.EqualFunc(old.parts, new.parts, func(a, b propValue) bool { return a.text == b.text })
	lost := a.when == "loses" && slices.ContainsFunc(before, func(m string) bool { return !slices.Contains(after, m) })
	if slices.Contains(after, "unknown") {
		return changed, false, lost
	}
	return changed, lost || a.when == "key" && old.parts["a"].text != new.parts["a"].text, false
}

func (a *propAttr) blocksCost(old, new propValue) strategy.Action {
	cost := strategy.None
	if new.unknown {
		for _, before := range old.elems {
			cost = max(cost, a.objectCost(before, propUnknown))
		}
		if !a.single || len(old.elems) == 0 {
			cost = max(cost, a.objectCost(propValue{}, propUnknown))
		}
		return cost
	}
	left := slices.Clone(old.elems)
	for _, after := range new.elems {
		i := slices.IndexFunc(left, func(before propValue) bool {
			if a.keyed {
				return before.parts["key"].text == after.parts["key"].text
			}
			return !a.anonymous() || a.objectCost(before, after) == strategy.None
		})
		switch {
		case i >= 0:
			cost, left = max(cost, a.objectCost(left[i], after)), slices.Delete(left, i, i+1)
		case a.when == "added":
			return strategy.Replace
		default:
			cost = max(cost, a.objectCost(propValue{}, after))
		}
	}
	for _, before := range left {
		if a.when == "removed" {
			return strategy.Replace
		}
		cost = max(cost, a.objectCost(before, propValue{}))
	}
	return cost
}

package explore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A difference is an attribute or a block whose value in state is not what the config wants.
type difference struct {
	attribute *attribute
	// wanted is the configured value, unless the plan has a default or another spelling for it.
	configured, wanted, actual cty.Value
}

// sides are one part of a config, of its plan and of the state.
type sides struct{ config, planned, state cty.Value }

func (v sides) each(part func(cty.Value) cty.Value) sides {
	of := func(v cty.Value) cty.Value {
		if !tree.Present(v) {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return part(v)
	}
	return sides{of(v.config), of(v.planned), of(v.state)}
}

// differencesAt returns the real differences at the paths of a plan, each attribute once. It
// leaves out what is planned only because something else is.
func (a *attribute) differencesAt(paths []string, resource sides) (all []difference) {
	for _, path := range paths {
		for _, d := range a.differencesIn(strings.Split(path, "."), resource) {
			if !slices.ContainsFunc(all, func(other difference) bool { return other.attribute == d.attribute }) {
				all = append(all, d)
			}
		}
	}
	return all
}

// differencesIn follows the steps of a path from an object of the block a. With no steps, it
// looks at every field.
func (a *attribute) differencesIn(steps []string, object sides) (all []difference) {
	for _, field := range a.fields {
		if len(steps) == 0 || field.Name == steps[0] {
			values := object.each(func(v cty.Value) cty.Value { return v.GetAttr(field.Name) })
			all = append(all, field.differences(steps[min(1, len(steps)):], values)...)
		}
	}
	return all
}

func (a *attribute) differences(steps []string, v sides) []difference {
	wanted := v.config
	if wanted.IsNull() || (a.IsBlock && tree.Empty(wanted)) || wanted.RawEquals(v.state) {
		wanted = v.planned
	}
	if a.WriteOnly || !wanted.IsWhollyKnown() || tree.SameButForZero(wanted, v.state) {
		return nil
	}
	whole := []difference{{a, v.config, wanted, v.state}}
	configs, states := a.objects(v.config), a.objects(v.state)
	switch {
	case !a.isBlock() || a.oversized || len(configs) != len(states) || len(configs) == 0:
		return whole
	case a.Type.IsObjectType():
		return a.differencesIn(steps, v)
	case a.Type.IsSetType():
		return a.differencesInSet(v, whole)
	case a.isReordered(configs, states):
		return whole
	}
	var all []difference
	for i := range configs {
		key := strconv.Itoa(i)
		if a.Type.IsMapType() {
			key = keysOf(v.config)[i]
		}
		if len(steps) == 0 || steps[0] == key {
			nth := v.each(func(v cty.Value) cty.Value {
				if i >= v.LengthInt() {
					return a.blank()
				}
				return v.AsValueSlice()[i]
			})
			all = append(all, a.differencesIn(steps[min(1, len(steps)):], nth)...)
		}
	}
	return all
}

// differencesInSet looks into the one block of a set that state does not have.
func (a *attribute) differencesInSet(v sides, whole []difference) []difference {
	configs, states := a.unmatched(a.objects(v.config), a.objects(v.state))
	if len(configs) != 1 {
		return whole
	}
	// The plan's block cannot be found, so a field that is left out counts as unknown.
	if found := a.differencesIn(nil, sides{configs[0], unknownWhereNull(configs[0]), states[0]}); len(found) > 0 {
		return found
	}
	return whole
}

func (a *attribute) isReordered(configs, states []cty.Value) bool {
	rest, _ := a.unmatched(configs, states)
	return len(rest) == 0 && !a.satisfies(states[0], configs[0])
}

// unmatched returns the blocks that are left when each configured one takes one that satisfies it.
func (a *attribute) unmatched(configs, states []cty.Value) (leftConfigs, leftStates []cty.Value) {
	leftStates = slices.Clone(states)
	for _, config := range configs {
		if i := slices.IndexFunc(leftStates, func(state cty.Value) bool { return a.satisfies(state, config) }); i >= 0 {
			leftStates = slices.Delete(leftStates, i, i+1)
		} else {
			leftConfigs = append(leftConfigs, config)
		}
	}
	return leftConfigs, leftStates
}

func (a *attribute) satisfies(state, config cty.Value) bool {
	return len(a.differencesIn(nil, sides{config, unknownWhereNull(config), state})) == 0
}

func unknownWhereNull(v cty.Value) cty.Value {
	out, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) { // the function never fails
		if part.IsNull() {
			return cty.UnknownVal(part.Type()), nil
		}
		return part, nil
	})
	return out
}

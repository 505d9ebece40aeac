package sdkv2

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A refinement gives back, wherever a rule needs it, what the SDK's plan has lost of
// the config. The SDK plans some nulls as zero and some zeros as null. It makes a
// whole collection unknown for one unknown element. And it plans no change when a
// zero in a block, or a computed set, becomes unknown.
type refinement struct {
	*binding
	// overlooked are the paths at which the SDK planned a known value for an unknown one.
	overlooked []cty.Path
}

// resource returns the value that the table should decide from. It takes the
// attributes that a CustomizeDiff has set as they were planned.
func (r *refinement) resource(old, planned, config cty.Value, customized map[string]int) cty.Value {
	var values map[string]cty.Value
	for _, n := range r.Root.Fields {
		wasSet := n.Computed && customized[n.Name] > 0
		if wasSet || !r.Table.SpeaksOf(n) {
			continue
		}
		if n.In(planned).RawEquals(n.In(old)) && n.In(config).IsWhollyKnown() {
			continue
		}
		if values == nil {
			values = planned.AsValueMap()
		}
		values[n.Name] = r.value(n, cty.GetAttrPath(n.Name), n.In(old), n.In(planned), n.In(config))
	}
	if values == nil {
		return planned
	}
	return cty.ObjectVal(values)
}

func (r *refinement) value(n *tree.Node, path cty.Path, old, planned, config cty.Value) cty.Value {
	leftToCloud := n.Computed && tree.Empty(config)
	if n.ReadOnly || leftToCloud {
		return planned
	}
	bothPresent := tree.Present(planned) && tree.Present(config)
	switch {
	case bothPresent && n.Kind == tree.Object:
		fields := planned.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = r.value(field, path.GetAttr(field.Name), field.In(old), field.In(planned), field.In(config))
		}
		return cty.ObjectVal(fields)
	case bothPresent && n.Kind == tree.List && planned.LengthInt() == config.LengthInt() && planned.LengthInt() > 0:
		olds, elements, configs := tree.Values(old), tree.Values(planned), tree.Values(config)
		for i := range elements {
			elements[i] = r.value(n.Elem, path.IndexInt(i), n.Nth(olds, i), elements[i], configs[i])
		}
		return n.Collect(elements)
	case !config.IsWhollyKnown():
		return r.unknown(n, path, old, planned, config)
	case !planned.IsKnown():
		return planned // a CustomizeDiff has made it so
	case r.storedRaw(n, old, config):
		return old
	case n.IsSet() && n.HoldsBlocks() && !tree.SameButForZero(planned, old):
		return r.asStored(n, config)
	case n.Kind == tree.Map && config.IsNull() && tree.Empty(planned) && r.rewrites(n):
		return r.defaultValue(n)
	case n.Kind == tree.Scalar && !n.IsElement() && tree.Zero(planned) && tree.Zero(r.asStored(n, config)):
		return r.asStored(n, config)
	}
	return planned
}

// unknown is value for a config that is not wholly known.
func (r *refinement) unknown(n *tree.Node, path cty.Path, old, planned, config cty.Value) cty.Value {
	if planned.IsWhollyKnown() {
		mayBeOverlooked := tree.Zero(old) || n.IsSet()
		if !mayBeOverlooked || !r.plansOverlooked(n) {
			return planned
		}
		r.overlooked = append(r.overlooked, path)
	}
	return r.asStored(n, config)
}

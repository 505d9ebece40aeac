package sdkv2

import (
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// A forecast works out, from inside CustomizeDiff, the value that the SDK is about
// to plan.
//
// Neither source is enough alone. The raw plan has unknown and null values, but
// comes before Default, StateFunc, suppressors and CustomizeDiff. The diff comes
// after them, but only tells which keys differ. So the forecast takes the raw plan
// where the diff has a key, and the state elsewhere.
type forecast struct {
	Schema
	diff *schema.ResourceDiff

	keys     map[string]bool // the flat keys of the diff
	prefixes map[string]bool // those keys, and all that lead to one

	// overlooked are the unknown values that the diff lacks. The SDK takes a change
	// from zero to unknown inside a block for none, and so that of a computed set.
	overlooked []cty.Path
}

func newForecast(s Schema, diff *schema.ResourceDiff) *forecast {
	f := &forecast{Schema: s, diff: diff, keys: map[string]bool{}, prefixes: map[string]bool{}}
	for _, key := range diff.GetChangedKeysPrefix("") {
		f.keys[key] = true
		f.prefixes[key] = true
		for i := range len(key) {
			if key[i] == '.' {
				f.prefixes[key[:i]] = true
			}
		}
	}
	return f
}

// request may panic in one of the schema's functions.
func (f *forecast) request() decide.Request {
	old, plan := f.diff.GetRawState(), f.diff.GetRawPlan()
	var forced []string
	changed := map[string]cty.Value{}
	calls := f.earlierCalls()
	for _, n := range f.Root.Fields {
		name := n.Name
		// SetNew takes the attribute out of the diff. ForceNew leaves it in.
		setNew := calls[name] > 0 && n.Computed && !f.prefixes[name]
		forceNew := calls[name] > 1 || (calls[name] == 1 && !setNew)
		unknownInBlocks := n.HoldsBlocks() && !n.In(plan).IsWhollyKnown()
		switch {
		case setNew:
			changed[name] = f.valueSet(n)
			// No rule stands for the flag of a read-only attribute.
			forceNew = forceNew || (n.ReadOnly && n.ForceNew && !changed[name].RawEquals(n.In(old)))
		case n.ReadOnly:
		case f.prefixes[name], unknownInBlocks:
			changed[name] = f.value(n, name, n.In(old), n.In(plan))
		}
		if forceNew {
			forced = append(forced, name)
		}
	}
	values := old.AsValueMap()
	for name, v := range changed {
		values[name] = v
	}
	return decide.Request{
		ID:     f.diff.Id(),
		Forced: forced,
		Input: tree.Input{
			Old:       old,
			New:       cty.ObjectVal(values),
			Config:    f.diff.GetRawConfig(),
			MayDiffer: func(name string) bool { return changed[name] != cty.NilVal },
		},
	}
}

// earlierCalls counts, for each attribute, which of SetNew and ForceNew an earlier
// CustomizeDiff has called.
func (f *forecast) earlierCalls() map[string]int {
	for _, name := range f.diff.UpdatedKeys() {
		// A suppressed change that was forced is not in the diff either. Setting
		// it to what it is tells the two apart.
		n := f.Root.Field(name)
		computedString := n != nil && n.Type == cty.String && n.Computed
		if computedString && !f.prefixes[name] && f.diff.Get(name) != "" {
			_ = f.diff.SetNew(name, f.diff.Get(name)) // cannot fail for a computed string
		}
	}
	counts := map[string]int{}
	for _, name := range f.diff.UpdatedKeys() {
		counts[name]++
	}
	return counts
}

// valueSet returns what SetNew or SetNewComputed gave the top-level attribute n.
func (f *forecast) valueSet(n *tree.Node) cty.Value {
	countUnknown := n.Elem != nil && !f.diff.NewValueKnown(n.Name+".#")
	if countUnknown || !f.diff.NewValueKnown(n.Name) {
		return n.Unknown()
	}
	return f.asStored(n, fromSDK(n, f.diff.Get(n.Name)))
}

// value returns what will be planned for n, whose flat key is key.
func (f *forecast) value(n *tree.Node, key string, old, plan cty.Value) cty.Value {
	if n.WriteOnly {
		return old
	}
	// The SDK compares no elements of an attribute that has an unknown one.
	isBlock := f.isBlock(n)
	comparedAsWhole := !isBlock || n.IsSet()
	opaque := !plan.IsKnown() || (comparedAsWhole && !plan.IsWhollyKnown())
	if f.prefixes[key] {
		if opaque || n.Kind == tree.Scalar || n.IsSet() {
			return f.asStored(n, plan)
		}
		return f.valueByParts(n, key, old, plan)
	}
	mayBeOverlooked := tree.Zero(old) || n.IsSet()
	switch {
	case opaque && mayBeOverlooked && !maySuppress(n):
		f.overlooked = append(f.overlooked, pathOf(key))
		return f.asStored(n, plan)
	case n.Kind == tree.Scalar && tree.Zero(old) && tree.Zero(plan) && tree.Zero(f.asStored(n, plan)):
		return f.asStored(n, plan) // null or zero: it matters if a Key pairs this block with another
	case opaque, comparedAsWhole, !tree.Present(old), plan.IsNull():
		return old
	}
	return f.valueByParts(n, key, old, plan)
}

func (f *forecast) isBlock(n *tree.Node) bool {
	if n.HoldsBlocks() {
		return f.of[n].ConfigMode != schema.SchemaConfigModeAttr
	}
	return n.Kind == tree.Object
}

// maySuppress reports whether an author's suppressor may have kept a change of n
// out of the diff.
func maySuppress(n *tree.Node) bool {
	suppresses := func(n *tree.Node) bool { return n.HasSuppressor && !n.HasSame() }
	return suppresses(n) || n.Inside(suppresses)
}

func (f *forecast) valueByParts(n *tree.Node, key string, old, plan cty.Value) cty.Value {
	switch n.Kind {
	case tree.Map:
		return f.mapValue(n, key, old, plan)
	case tree.List:
		return f.listValue(n, key, old, plan)
	}
	fields := make(map[string]cty.Value, len(n.Fields))
	for _, field := range n.Fields {
		fields[field.Name] = f.value(field, key+"."+field.Name, field.In(old), field.In(plan))
	}
	return cty.ObjectVal(fields)
}

func (f *forecast) listValue(n *tree.Node, key string, old, plan cty.Value) cty.Value {
	olds, plans := tree.Values(old), tree.Values(plan)
	resized := f.keys[key+".#"]
	var elements []cty.Value
	for i := range max(len(olds), len(plans)) {
		elementKey := key + "." + strconv.Itoa(i)
		isNew, inDiff := i >= len(olds), f.prefixes[elementKey]
		removed := resized && i >= len(plans)
		suppressed := isNew && !resized && !inDiff
		switch {
		case removed, suppressed:
		case isNew && (n.Elem.Kind != tree.Object || !inDiff):
			elements = append(elements, f.asStored(n.Elem, plans[i]))
		default:
			elements = append(elements, f.value(n.Elem, elementKey, n.Nth(olds, i), n.Nth(plans, i)))
		}
	}
	return collect(n, elements)
}

func (f *forecast) mapValue(n *tree.Node, key string, old, plan cty.Value) cty.Value {
	if plan.IsNull() {
		plan = f.defaultValue(n)
	}
	entries := map[string]cty.Value{}
	for name, v := range tree.Entries(old) {
		if !f.keys[key+"."+name] {
			entries[name] = v
		}
	}
	for name, v := range tree.Entries(plan) {
		if f.keys[key+"."+name] && !v.IsNull() {
			entries[name] = v
		}
	}
	return collectMap(n, entries)
}

package sdkv2

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// A forecast works out, from inside CustomizeDiff, the value that the SDK is about
// to plan. It is needed only where no wrapper can wait for the SDK's answer.
//
// Neither source is enough alone. The raw plan has unknown and null values, but
// comes before Default, StateFunc, suppressors and CustomizeDiff. The diff comes
// after them, but only tells which keys differ. So the forecast takes the raw plan
// where the diff has a key, and the state elsewhere.
type forecast struct {
	*binding
	diff *schema.ResourceDiff

	keys     map[string]bool // the flat keys of the diff
	prefixes map[string]bool // those keys, and all that lead to one
}

func newForecast(b *binding, diff *schema.ResourceDiff) *forecast {
	f := &forecast{binding: b, diff: diff, keys: map[string]bool{}, prefixes: map[string]bool{}}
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
	changed := map[string]cty.Value{}
	forced := f.flagged()
	calls := earlierCalls(f.diff)
	for _, n := range f.Root.Fields {
		name := n.Name
		// SetNew takes the attribute out of the diff. ForceNew leaves it in.
		setNew := calls[name] > 0 && n.Computed && !f.prefixes[name]
		mayBeOverlooked := (n.HoldsBlocks() || n.IsSet()) && !n.In(plan).IsWhollyKnown()
		// The SDK runs no suppressor for an attribute that a hook has forced.
		unsuppressed := calls[name] > 0 && n.HasSuppressor && n.Kind == tree.Scalar && !n.Computed
		switch {
		case unsuppressed:
			changed[name] = f.asStored(n, n.In(plan))
		case setNew:
			changed[name] = f.valueSet(n)
		case n.ReadOnly:
		case f.prefixes[name], mayBeOverlooked:
			changed[name] = f.value(n, name, n.In(old), n.In(plan))
		}
		leftToCloud := n.Computed && tree.Empty(n.In(plan))
		forcedInDiff := calls[name] > 0 && f.prefixes[name] && !leftToCloud
		forcedWhenSet := setNew && (calls[name] > 1 || n.ForceNew) && !changed[name].RawEquals(n.In(old))
		forcedRespelling := unsuppressed && !tree.SameButForZero(changed[name], n.In(old))
		if forcedInDiff || forcedWhenSet || forcedRespelling {
			forced = append(forced, decide.Force{Location: cty.GetAttrPath(name)})
		}
	}
	values := old.AsValueMap()
	for name, v := range changed {
		values[name] = v
	}
	return decide.Request{
		ID:           f.diff.Id(),
		Forced:       forced,
		HostRanFlags: true,
		Input: tree.Input{
			Old:       old,
			New:       cty.ObjectVal(values),
			Config:    f.diff.GetRawConfig(),
			MayDiffer: func(name string) bool { return changed[name] != cty.NilVal },
		},
	}
}

// flagged returns where the diff trips a flag of the schema as it is served.
func (f *forecast) flagged() []decide.Force {
	var forced []decide.Force
	for _, key := range slices.Sorted(maps.Keys(f.keys)) {
		top, _, _ := strings.Cut(key, ".")
		var flag, inSet bool
		if n := nodeAt(f.Root, key); n != nil {
			flag = f.of[n.Attribute()].ForceNew
			inSet = n.IsSet() || n.Inside((*tree.Node).IsSet)
		} else if late := f.resource.SchemaMap()[top]; late != nil {
			flag = late.ForceNew
		}
		if !flag {
			continue
		}
		// Where a set changes, the diff also has the keys of its other blocks.
		if changes, err := guard.Value(func() bool { return !inSet || f.keyChanges(key) }); changes || err != nil {
			forced = append(forced, decide.Force{Location: locationOf(f.Root, key)})
		}
	}
	return forced
}

// keyChanges takes an element of a set for changed if the SDK has marked it, with a
// tilde, as having an unknown part.
func (f *forecast) keyChanges(key string) bool {
	return strings.Contains(key, ".~") || f.diff.HasChange(key) || !f.diff.NewValueKnown(key)
}

// earlierCalls counts, for each attribute, which of SetNew and ForceNew an earlier
// CustomizeDiff has called.
func earlierCalls(diff *schema.ResourceDiff) map[string]int {
	counts := map[string]int{}
	for _, name := range diff.UpdatedKeys() {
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
	if n.WriteOnly || f.storedRaw(n, old, plan) {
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
	case opaque && mayBeOverlooked && f.plansOverlooked(n):
		return f.asStored(n, plan) // the SDK takes this change for none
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
	return n.Collect(elements)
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
	return n.CollectMap(entries)
}

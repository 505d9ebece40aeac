package strategy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A settler works out the value that SDK v2 is about to plan. The raw plan has
// unknown and null values but comes before Default, StateFunc, suppressors and
// CustomizeDiff; the diff comes after them but only tells which keys differ. So
// it takes the raw plan where the diff has a key, and the state elsewhere.
type settler struct {
	root *node
	diff *schema.ResourceDiff
	keys []string
	// touched holds each key of the diff (true), and each prefix of one.
	touched map[string]bool
	// overlooked are the unknown values that the diff lacks: inside a block the
	// SDK takes a change from zero to unknown for none, as it does that of a
	// computed set.
	overlooked []cty.Path
	read       map[*node]bool // see readable
}

func newSettler(root *node, diff *schema.ResourceDiff) *settler {
	keys := diff.GetChangedKeysPrefix("")
	s := &settler{root: root, diff: diff, keys: keys, touched: make(map[string]bool, len(keys)), read: map[*node]bool{}}
	for _, key := range s.keys {
		s.touched[key] = true
		for i := range len(key) {
			if key[i] == '.' && !s.has(key[:i]) {
				s.touched[key[:i]] = false
			}
		}
	}
	return s
}

func (s *settler) has(prefix string) bool {
	_, ok := s.touched[prefix]
	return ok
}

func (s *settler) request() (Request, error) {
	old, plan := s.diff.GetRawState(), s.diff.GetRawPlan()
	req := Request{ID: s.diff.Id(), Old: old, New: old, Config: s.diff.GetRawConfig()}

	updated := s.updated()
	changed := make(map[string]cty.Value, min(len(s.keys), len(s.root.fields)))
	err := guard(func() error {
		for _, n := range s.root.fields {
			setNew := updated[n.name] > 0 && n.sdk.Computed && !s.has(n.name)
			if updated[n.name] > 1 || updated[n.name] == 1 && !setNew {
				req.Forced = append(req.Forced, n.name)
			}
			switch {
			case setNew && (!s.diff.NewValueKnown(n.name) || n.elem != nil && !s.diff.NewValueKnown(n.name+".#")):
				changed[n.name] = cty.UnknownVal(n.ty)
			case setNew:
				changed[n.name] = n.complete(n.fromSDK(s.diff.Get(n.name)))
			case n.readOnly:
			case s.has(n.name), n.holdsBlocks() && !attribute(plan, n).IsWhollyKnown():
				changed[n.name] = s.settle(n, n.name, attribute(old, n), attribute(plan, n))
			}
			if setNew && n.readOnly && n.flagged && !changed[n.name].RawEquals(attribute(old, n)) {
				req.Forced = append(req.Forced, n.name) // no rule stands for this flag
			}
		}
		return nil
	})
	if len(changed) > 0 {
		all := make(map[string]cty.Value, len(old.Type().AttributeTypes()))
		for name := range old.Type().AttributeTypes() {
			v, ok := changed[name]
			if !ok {
				v = old.GetAttr(name)
			}
			all[name] = v
		}
		req.New = cty.ObjectVal(all)
	}
	req.touched = func(name string) bool {
		_, ok := changed[name]
		return ok
	}
	return req, err
}

// updated counts what an earlier CustomizeDiff did to each attribute: one for
// SetNew, which also takes it out of the diff, and one for ForceNew.
func (s *settler) updated() map[string]int {
	for _, name := range s.diff.UpdatedKeys() {
		// A suppressed change that was forced is not in the diff either. Setting
		// it to what it is tells the two apart.
		if n := s.root.byName[name]; n != nil && n.ty == cty.String && n.computed && !s.has(name) && s.diff.Get(name) != "" {
			_ = s.diff.SetNew(name, s.diff.Get(name)) // it is a computed string
		}
	}
	counts := map[string]int{}
	for _, name := range s.diff.UpdatedKeys() {
		counts[name]++
	}
	return counts
}

func (s *settler) settle(n *node, key string, old, plan cty.Value) cty.Value {
	if n.sdk != nil && n.sdk.WriteOnly {
		return old
	}
	if s.has(key) && (n.kind == scalarKind || n.isSet()) {
		return n.complete(plan)
	}
	// The SDK compares no elements of an attribute that has an unknown one.
	isBlock := n.kind == objectKind || n.holdsBlocks() && n.sdk.ConfigMode != schema.SchemaConfigModeAttr
	opaque := !plan.IsKnown() || (!isBlock || n.isSet()) && !plan.IsWhollyKnown()
	switch {
	case s.has(key) && opaque:
		return n.complete(plan)
	case s.has(key):
	case opaque && (zero(old) || n.isSet()) && !n.canHide():
		s.overlooked = append(s.overlooked, pathOf(key))
		return n.complete(plan)
	case n.kind == scalarKind && zero(old) && zero(plan) && zero(n.complete(plan)):
		return n.complete(plan) // null or zero: it matters if a Key pairs this block with another
	case opaque, !isBlock, n.isSet(), !present(old), plan.IsNull():
		return old
	}
	switch n.kind {
	case objectKind:
		fields := make(map[string]cty.Value, len(n.fields))
		for _, f := range n.fields {
			fields[f.name] = s.settle(f, key+"."+f.name, attribute(old, f), attribute(plan, f))
		}
		return cty.ObjectVal(fields)
	case mapKind:
		return s.settleMap(n, key, old, plan)
	}
	olds, plans := valuesOf(old), valuesOf(plan)
	var elems []cty.Value
	for i := range max(len(olds), len(plans)) {
		at, resized := key+"."+strconv.Itoa(i), s.touched[key+".#"]
		switch {
		case resized && i >= len(plans), !resized && i >= len(olds) && !s.has(at):
		case i >= len(olds) && (n.elem.kind != objectKind || !s.has(at)):
			elems = append(elems, n.elem.complete(plans[i]))
		default:
			elems = append(elems, s.settle(n.elem, at, n.nth(olds, i), n.nth(plans, i)))
		}
	}
	return n.collect(elems)
}

// canHide reports whether a suppressor may have kept a change of n out of the diff.
func (n *node) canHide() bool {
	suppresses := func(n *node) bool { return n.sdk != nil && n.sdk.DiffSuppressFunc != nil && n.same == nil }
	return suppresses(n) || n.enclosing(suppresses) != nil
}

// pathOf converts a flattened key that leads through lists only.
func pathOf(key string) (path cty.Path) {
	for part := range strings.SplitSeq(key, ".") {
		if i, err := strconv.Atoi(part); err == nil {
			path = path.IndexInt(i)
		} else {
			path = path.GetAttr(part)
		}
	}
	return path
}

func (s *settler) settleMap(n *node, key string, old, plan cty.Value) cty.Value {
	if plan.IsNull() {
		plan = n.defaultValue()
	}
	entries := map[string]cty.Value{}
	for k, v := range entriesOf(old) {
		if !s.touched[key+"."+k] {
			entries[k] = v
		}
	}
	for k, v := range entriesOf(plan) {
		if s.touched[key+"."+k] && !v.IsNull() {
			entries[k] = v
		}
	}
	return n.collectMap(entries)
}

// complete applies Default and StateFunc to a value from the raw plan.
func (n *node) complete(v cty.Value) cty.Value {
	rewrites := func(n *node) bool {
		return n.sdk != nil && (n.sdk.Default != nil || n.sdk.DefaultFunc != nil || n.sdk.StateFunc != nil)
	}
	switch {
	case !v.IsKnown() || n.kind == mapKind || !n.has(rewrites) || v.IsNull() && n.kind != scalarKind:
		return v
	case n.kind == objectKind:
		fields := v.AsValueMap()
		for _, f := range n.fields {
			fields[f.name] = f.complete(fields[f.name])
		}
		return cty.ObjectVal(fields)
	case n.elem != nil:
		elems := valuesOf(v)
		for i, e := range elems {
			elems[i] = n.elem.complete(e)
		}
		return n.collect(elems)
	}
	if v.IsNull() {
		v = n.defaultValue()
	}
	if n.sdk.StateFunc != nil && !v.IsNull() {
		v = n.fromSDK(n.sdk.StateFunc(n.toSDK(v)))
	}
	return v
}

func (n *node) defaultValue() cty.Value {
	v, err := n.sdk.DefaultValue()
	if err != nil {
		panic(fmt.Errorf("%s: %w", n.path, err))
	}
	return n.fromSDK(v)
}

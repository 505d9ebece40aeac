package diffsuppress

// This file is the one place that relates the SDK's flattened keys
// ("rule.0.port") to the raw state and configuration. The strings a suppressor
// is handed cannot be trusted alone: an unknown value arrives as a placeholder,
// as "0", as "" or as whatever a StateFunc made of it, and a missing element
// looks like an empty one.

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// unknownPlaceholder is the string that stands for an unknown value in the SDK.
const unknownPlaceholder = "74D93920-ED26-11E3-AC10-0800200C9A66"

// presence is what a raw value holds at a key.
type presence int

const (
	absent  presence = iota // the element, or a block around the attribute, does not exist
	present                 // it exists, though it may be null
	unknown                 // it, or something around it, is not known yet
	inSet                   // it is inside a set, whose elements a key names by hash
)

// lookup follows key from v. A count leads to its collection.
func lookup(v cty.Value, key string) (cty.Value, presence) {
	for key != "" && v.IsKnown() {
		if key == "#" || key == "%" {
			return v, present
		}
		step, rest, _ := strings.Cut(key, ".")
		switch t := v.Type(); {
		case t.IsSetType() && strings.Contains(key, "~"):
			return v, unknown // the SDK's mark on the hash of an element with unknowns
		case t.IsSetType():
			return v, inSet
		case v.IsNull():
			return v, absent
		case t.IsObjectType() && t.HasAttribute(step):
			v = v.GetAttr(step)
		case t.IsMapType() && v.HasIndex(cty.StringVal(key)).True():
			v, rest = v.Index(cty.StringVal(key)), "" // a map key may hold dots
		case t.IsListType():
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= v.LengthInt() {
				return v, absent
			}
			v = v.Index(cty.NumberIntVal(int64(i)))
		default:
			return v, absent
		}
		key = rest
	}
	if !v.IsKnown() {
		return v, unknown
	}
	return v, present
}

// A level is a block or collection that a key passes through.
type level struct {
	key string // "" for the resource itself
	typ cty.Type
}

// levels returns what encloses key, outermost first.
func levels(key string, d *schema.ResourceData) []level {
	var out []level
	t, end := d.GetRawConfig().Type(), 0
	for step := range strings.SplitSeq(key, ".") {
		out = append(out, level{key[:max(end-1, 0)], t})
		switch {
		case t.IsObjectType() && t.HasAttribute(step):
			t = t.AttributeType(step)
		case t.IsListType() || t.IsSetType():
			t = t.ElementType()
		default:
			return out
		}
		end += len(step) + 1
	}
	return out
}

func isCount(key string) bool {
	return strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%")
}

// configured reports whether the raw configuration is at hand. It is not during
// a refresh, nor when a unit test calls Resource.Diff or a suppressor directly.
func configured(d *schema.ResourceData) bool { return d != nil && !d.GetRawConfig().IsNull() }

// refreshing reports whether the SDK is asking for DiffSuppressOnRefresh, when
// new is not a configuration but the state that Read has just produced.
func refreshing(key, new string, d *schema.ResourceData) bool {
	if d == nil || d.Id() == "" || configured(d) {
		return false
	}
	state, _ := d.GetChange(key)
	return flatten(state) == new
}

// settled reports whether the resource exists and the value at key is known.
// Nothing is suppressed otherwise.
func settled(key, old, new string, d *schema.ResourceData) bool {
	if new == unknownPlaceholder {
		return false
	}
	if d == nil {
		return true
	}
	if d.Id() == "" && (old == "" || isCount(key)) {
		return false
	}
	v, is := lookup(d.GetRawConfig(), key)
	// One unknown element makes the SDK treat a whole map as unknown.
	return is != unknown && (!strings.HasSuffix(key, ".%") || v.IsWhollyKnown())
}

// attributeKey returns the key of the innermost attribute that key is, or is an
// element or the count of.
func attributeKey(key string, d *schema.ResourceData) string {
	all := levels(key, d)
	if last := all[len(all)-1]; !last.typ.IsObjectType() {
		return last.key
	}
	return key
}

// rawChange returns the state and configuration of a whole attribute. It
// reports false unless the attribute's block exists on both sides, outside any
// set, and the configuration is wholly known.
func rawChange(attribute string, d *schema.ResourceData) (state, config cty.Value, ok bool) {
	state, was := lookup(d.GetRawState(), attribute)
	config, is := lookup(d.GetRawConfig(), attribute)
	return state, config, d.Id() != "" && was == present && is == present && config.IsWhollyKnown()
}

// elements returns the elements of a collection; a null one has none.
func elements(v cty.Value) []cty.Value {
	if v.IsNull() {
		return nil
	}
	return v.AsValueSlice()
}

// text spells a known primitive as the SDK does, and null as the zero value.
func text(v cty.Value) string {
	switch t := v.Type(); {
	case t == cty.Bool:
		return strconv.FormatBool(!v.IsNull() && v.True())
	case t == cty.Number && v.IsNull():
		return "0"
	case t == cty.Number:
		return v.AsBigFloat().Text('f', -1)
	case v.IsNull():
		return ""
	}
	return v.AsString()
}

// respellable reports whether old and new are two values of one thing, and not
// a count, an unknown, or an element that comes or goes.
func respellable(key, old, new string, d *schema.ResourceData) bool {
	if isCount(key) || !settled(key, old, new, d) {
		return false
	}
	if !configured(d) {
		return true
	}
	_, was := lookup(d.GetRawState(), key)
	_, is := lookup(d.GetRawConfig(), key)
	if is == inSet {
		return !blank(old) && !blank(new)
	}
	return is == present && (was == present || d.GetRawState().IsNull())
}

// blank reports whether s is how the SDK flattens a missing primitive.
func blank(s string) bool { return s == "" || s == "0" || s == "false" }

// flatten spells a primitive as the SDK does.
func flatten(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(v)
}

// A memo keeps answers for as long as the diff they belong to is in use. The
// SDK asks about a collection once for each element; judging it afresh each
// time would be quadratic.
type memo[V any] struct {
	diffs sync.Map // weak.Pointer[schema.ResourceData] to map[string]V
}

func (m *memo[V]) get(d *schema.ResourceData, key string, compute func() V) V {
	id := weak.Make(d)
	entry, ok := m.diffs.Load(id)
	if !ok {
		entry = map[string]V{} // a ResourceData belongs to one goroutine
		m.diffs.Store(id, entry)
		runtime.AddCleanup(d, func(id weak.Pointer[schema.ResourceData]) { m.diffs.Delete(id) }, id)
	}
	answers := entry.(map[string]V)
	v, ok := answers[key]
	if !ok {
		v = compute()
		answers[key] = v
	}
	return v
}

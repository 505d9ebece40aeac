package diffsuppress

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A Condition decides for [When] whether a suppressor applies to the attribute
// with the given flattened key.
type Condition func(key string, d *schema.ResourceData) bool

// SiblingMatches holds when test accepts the planned value of the attribute
// name. The attribute is looked for in the same block, then in each block around
// it; name may go on into a block or map ("settings.0.tier", "rule.#"). A name
// that starts with "/" is looked for at the top of the resource only. Use that
// on a collection of blocks, where an attribute of the same name inside a block
// would otherwise answer for some of its keys.
//
// The value is spelled as in state ("true", "8080"). An unset attribute reads
// as its Default, as its value in state if it is Computed, or else as the zero
// of its type. The condition never holds if the value is unknown, if it is an
// element or the count of a collection with an unknown element, or if the schema
// has no such attribute.
func SiblingMatches(name string, test func(value string) bool) Condition {
	must(name != "", "SiblingMatches: the attribute name is empty")
	must(test != nil, "SiblingMatches(%q): the function is nil", name)
	return func(key string, d *schema.ResourceData) bool {
		value, is := readSibling(key, name, d)
		return is == present && test(value)
	}
}

// SiblingIs holds when the attribute name has one of the values. See [SiblingMatches].
func SiblingIs(name string, values ...string) Condition {
	must(len(values) > 0, "SiblingIs(%q): give at least one value", name)
	values = slices.Clone(values)
	return SiblingMatches(name, func(v string) bool { return slices.Contains(values, v) })
}

// SiblingIsNot holds when the attribute name is known to have none of the
// values: SiblingIsNot("snapshot", "") holds when it is set. See [SiblingMatches].
func SiblingIsNot(name string, values ...string) Condition {
	must(len(values) > 0, "SiblingIsNot(%q): give at least one value", name)
	values = slices.Clone(values)
	return SiblingMatches(name, func(v string) bool { return !slices.Contains(values, v) })
}

// readSibling returns the planned value of the attribute name nearest to key.
func readSibling(key, name string, d *schema.ResourceData) (string, presence) {
	if d == nil {
		return "", absent
	}
	enclosing := levels(key, d)
	name, atTop := strings.CutPrefix(name, "/")
	if atTop {
		enclosing = enclosing[:1]
	}
	first, _, _ := strings.Cut(name, ".")
	for _, block := range slices.Backward(enclosing) {
		if !block.typ.IsObjectType() || !block.typ.HasAttribute(first) {
			continue
		}
		path := strings.TrimPrefix(block.key+"."+name, ".")
		if _, is := lookup(d.GetRawConfig(), path); is == unknown || inPartlyKnown(path, d) {
			return "", unknown
		}
		if name == "id" && block.key == "" {
			return d.Id(), present
		}
		var attributes any
		if configured(d) {
			attributes = plannedBlocks.get(d, block.key, func() any { return d.Get(block.key) })
		} else {
			attributes = map[string]any{first: d.Get(strings.TrimPrefix(block.key+"."+first, "."))}
		}
		value, ok := descend(attributes, name)
		switch {
		case !ok:
			return "", absent
		case value == unknownPlaceholder:
			return "", unknown
		}
		return value, present
	}
	return "", absent
}

// inPartlyKnown reports whether key is an element or the count of a collection
// that d.Get misreads because it holds an unknown value: any but a list of blocks.
func inPartlyKnown(key string, d *schema.ResourceData) bool {
	attribute := attributeKey(key, d)
	return attribute != key && configured(d) && partlyKnown.get(d, attribute, func() bool {
		v, is := lookup(d.GetRawConfig(), attribute)
		t := v.Type()
		return is == present && (!t.IsListType() || !t.ElementType().IsObjectType()) && !v.IsWhollyKnown()
	})
}

var partlyKnown memo[bool]

// plannedBlocks holds whole blocks as d.Get returns them. Asked for a single
// attribute that has been taken out of the configuration, d.Get would answer
// from state.
var plannedBlocks memo[any]

// descend follows path through a result of d.Get, to a primitive or a count.
func descend(v any, path string) (string, bool) {
	step, rest, _ := strings.Cut(path, ".")
	switch v := v.(type) {
	case map[string]any:
		if path == "%" {
			return strconv.Itoa(len(v)), true
		}
		if child, ok := v[path]; ok {
			return descend(child, "")
		}
		if path != "" {
			return descend(v[step], rest)
		}
	case []any:
		if step == "#" {
			return strconv.Itoa(len(v)), true
		}
		if i, err := strconv.ParseUint(step, 10, 31); err == nil {
			if int(i) >= len(v) {
				return "", true
			}
			return descend(v[i], rest)
		}
	case *schema.Set:
		return strconv.Itoa(v.Len()), step == "#"
	case nil:
		return "", true
	default:
		return flatten(v), path == ""
	}
	return "", false
}

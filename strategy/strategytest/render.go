package strategytest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/engine"
)

// render writes a config, or a state from knownParts, as the body of a block.
func render(block map[string]*schema.Schema, v cty.Value) string {
	if v.IsNull() {
		return ""
	}
	var b strings.Builder
	attrs := v.AsValueMap()
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		a, v := block[name], attrs[name]
		if a == nil || !isBlock(a) || !v.IsKnown() {
			fmt.Fprintf(&b, "%s = %s\n", name, engine.Literal(v))
			continue
		}
		for _, elem := range v.AsValueSlice() {
			fmt.Fprintf(&b, "%s {\n", name)
			for line := range strings.Lines(render(children(a), elem)) {
				b.WriteString("  " + line)
			}
			b.WriteString("}\n")
		}
	}
	return b.String()
}

// flatten stores each single value and empty collection in v under its path.
func flatten(v cty.Value, path string, into map[string]string) {
	if !hasElements(v) {
		if path != "" {
			into[path] = engine.Literal(v)
		}
		return
	}
	for i, it := 0, v.ElementIterator(); it.Next(); i++ {
		key, e := it.Element()
		step := strconv.Itoa(i)
		if keyed(v) {
			step = key.AsString()
		}
		flatten(e, strings.TrimPrefix(path+"."+step, "."), into)
	}
}

func hasElements(v cty.Value) bool {
	return !v.IsNull() && v.IsKnown() && v.CanIterateElements() && v.LengthInt() > 0
}

func keyed(v cty.Value) bool { return v.Type().IsObjectType() || v.Type().IsMapType() }

// showChange prints a state and a config, indented, for a failure message.
func showChange(state, config string) string {
	if state == "" && config == "" {
		return ""
	}
	indent := func(s string) string { return "  " + strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n  ") }
	return fmt.Sprintf("state:\n%s\nconfig:\n%s\n", indent(state), indent(config))
}

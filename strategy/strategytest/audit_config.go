package strategytest

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// config returns a config in which the target has the value v. It has little
// else; if crowded, the target's siblings are set too.
func (s *subject) config(t target, v cty.Value, crowded bool) cty.Value {
	for i := len(t) - 1; i >= 0; i-- {
		block := s.schema
		if i > 0 {
			block = children(t[i-1].Schema)
		}
		attrs := s.attributes(block, t[i].name, crowded && i == len(t)-1)
		if attrs[t[i].name] = v; v.IsNull() {
			delete(attrs, t[i].name)
		}
		if v = cty.ObjectVal(attrs); i > 0 {
			v = cty.TupleVal([]cty.Value{v})
		}
	}
	return v
}

func (s *subject) object(block map[string]*schema.Schema, crowded bool) cty.Value {
	return cty.ObjectVal(s.attributes(block, "", crowded))
}

// attributes gives values to the attributes that a block needs beside the one
// named first: those required, and those that its constraints call for.
func (s *subject) attributes(block map[string]*schema.Schema, first string, crowded bool) map[string]cty.Value {
	attrs := map[string]cty.Value{}
	sibling := func(key string) string { return key[strings.LastIndex(key, ".")+1:] }
	isSet := func(key string) bool { _, ok := attrs[sibling(key)]; return ok }
	var set func(name string)
	set = func(name string) {
		if a, ok := block[name]; ok && !isSet(name) && (a.Required || a.Optional) {
			attrs[name] = s.example(a)
			for _, key := range a.RequiredWith {
				set(sibling(key))
			}
		}
	}
	set(first)
	for _, name := range slices.Sorted(maps.Keys(block)) {
		a := block[name]
		oneOf := slices.Concat(a.ExactlyOneOf, a.AtLeastOneOf)
		if a.Required || len(oneOf) > 0 && !slices.ContainsFunc(oneOf, isSet) ||
			crowded && name != "id" && !slices.ContainsFunc(slices.Concat(a.ConflictsWith, a.ExactlyOneOf), isSet) {
			set(name)
		}
	}
	return attrs
}

// example returns one value for an attribute or block.
func (s *subject) example(a *schema.Schema) cty.Value {
	if isBlock(a) {
		return cty.TupleVal([]cty.Value{s.object(children(a), false)})
	}
	return s.samples(a).values[0]
}

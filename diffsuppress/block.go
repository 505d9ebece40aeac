package diffsuppress

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// UnorderedBlocks compares a whole list or set of blocks in any order. Put it
// on the collection whose Elem is block. It hides all of the collection's diff
// or none.
//
// Attributes are compared as exact text, after Default and StateFunc, unless
// fields gives them an Equivalence; name a nested one without indexes, as in
// "match.host". What the server computes is not compared, nor is an Optional
// and Computed attribute of the block itself that the configuration leaves out.
func UnorderedBlocks(block *schema.Resource, fields map[string]Equivalence) schema.SchemaDiffSuppressFunc {
	shape := newShape("UnorderedBlocks", block, fields, nil)
	return shape.suppressor(func(state, config []cty.Value) bool {
		if len(state) != len(config) || len(config) == 0 {
			return false
		}
		old := make([][]string, len(state))
		for i, v := range state {
			old[i] = shape.forms(v, false)
		}
		// Group the configured blocks by the attributes they leave to the server.
		groups := map[string][]string{}
		for _, v := range config {
			open := shape.leftOpen(v)
			groups[open] = append(groups[open], joinExcept(shape.forms(v, true), open))
		}
		// Blocks that leave the least open choose first.
		for _, open := range slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
			return cmp.Or(cmp.Compare(strings.Count(a, "?"), strings.Count(b, "?")), cmp.Compare(a, b))
		}) {
			wanted := tally(Equivalence{}, groups[open], false)
			old = slices.DeleteFunc(old, func(forms []string) bool {
				class := Equivalence{}.class(joinExcept(forms, open))
				wanted[class]--
				return wanted[class] >= 0
			})
		}
		return len(old) == 0
	})
}

// MissingBlock treats no block as equal to one empty block, in either
// direction. Put it on the collection whose Elem is block.
//
// A block is empty if each attribute is unset or at its default: the value in
// defaults (spelled as in state, a nested attribute named as in "retry.count"),
// else its Default, else zero. A nested block may be missing or empty in turn.
// An attribute that only the server sets is not compared.
func MissingBlock(block *schema.Resource, defaults map[string]string) schema.SchemaDiffSuppressFunc {
	shape := newShape("MissingBlock", block, nil, defaults)
	return shape.suppressor(func(state, config []cty.Value) bool {
		return len(state)+len(config) == 1 && shape.empty(slices.Concat(state, config)[0], len(config) == 1)
	})
}

// A shape is the schema of a block, less what the server alone sets.
type shape struct {
	typ    cty.Type
	fields []field
}

type field struct {
	name     string
	schema   *schema.Schema
	compare  Equivalence
	fallback string // the server's default, if the author gave one
	block    *shape // nil unless the field holds blocks
}

func newShape(helper string, block *schema.Resource, compare map[string]Equivalence, defaults map[string]string) *shape {
	must(block != nil, "%s: the block is nil", helper)
	leaves := map[string]bool{}
	var build func(*schema.Resource, string) *shape
	build = func(r *schema.Resource, prefix string) *shape {
		s, attributes := &shape{}, r.SchemaMap()
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			f := field{name: name, schema: attributes[name], compare: compare[prefix+name], fallback: defaults[prefix+name]}
			if f.schema.WriteOnly || !f.schema.Optional && !f.schema.Required {
				continue
			}
			if nested, ok := f.schema.Elem.(*schema.Resource); ok && f.schema.Type != schema.TypeMap {
				f.block = build(nested, prefix+name+".")
			} else {
				leaves[prefix+name] = true
			}
			s.fields = append(s.fields, f)
		}
		return s
	}
	s := build(block, "")
	s.typ = schema.InternalMap(block.SchemaMap()).CoreConfigSchema().ImpliedType()
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(compare)), maps.Keys(defaults)) {
		must(leaves[name], "%s: the block has no configurable attribute %q; it has %s",
			helper, name, strings.Join(slices.Sorted(maps.Keys(leaves)), ", "))
	}
	return s
}

// suppressor asks equal once about each collection of this shape.
func (s *shape) suppressor(equal func(state, config []cty.Value) bool) schema.SchemaDiffSuppressFunc {
	var answers memo[bool]
	return func(key, _, _ string, d *schema.ResourceData) bool {
		if !configured(d) {
			return false
		}
		for _, l := range levels(key, d) {
			if l.typ.IsCollectionType() && l.typ.ElementType().Equals(s.typ) {
				return answers.get(d, l.key, func() bool {
					state, config, ok := rawChange(l.key, d)
					return ok && equal(elements(state), elements(config))
				})
			}
		}
		return false
	}
}

// value returns the field within block, which the SDK may have left null.
func (f field) value(block cty.Value) cty.Value {
	if block.IsNull() {
		return cty.NullVal(block.Type().AttributeType(f.name))
	}
	return block.GetAttr(f.name)
}

// forms returns a canonical text for each field of a block.
func (s *shape) forms(block cty.Value, isConfig bool) []string {
	out := make([]string, len(s.fields))
	for i, f := range s.fields {
		out[i] = f.form(f.value(block), isConfig)
	}
	return out
}

func (f field) form(v cty.Value, isConfig bool) string {
	t := v.Type()
	switch {
	case t.IsPrimitiveType() && isConfig:
		return f.compare.class(f.planned(v))
	case t.IsPrimitiveType():
		return f.compare.class(text(v))
	case t.IsObjectType():
		return join(f.block.forms(v, isConfig))
	case v.IsNull():
		return ""
	}
	var parts []string
	for it := v.ElementIterator(); it.Next(); {
		key, element := it.Element()
		if t.IsMapType() {
			parts = append(parts, key.AsString())
		}
		parts = append(parts, f.form(element, isConfig && f.block != nil))
	}
	if t.IsSetType() {
		slices.Sort(parts)
	}
	return join(parts)
}

// planned returns what the SDK makes of a configured primitive.
func (f field) planned(v cty.Value) string {
	s, set := text(v), !v.IsNull()
	if !set {
		// An error from DefaultFunc fails the plan elsewhere.
		if fallback, _ := f.schema.DefaultValue(); fallback != nil {
			s, set = flatten(fallback), true
		}
	}
	if set && f.schema.StateFunc != nil && f.schema.Type == schema.TypeString {
		return f.schema.StateFunc(s)
	}
	return s
}

// leftOpen has a "?" for each field that the configuration leaves to the server.
func (s *shape) leftOpen(block cty.Value) string {
	open := []byte(strings.Repeat("-", len(s.fields)))
	for i, f := range s.fields {
		if v := f.value(block); f.schema.Computed && (v.IsNull() || f.block != nil && v.LengthInt() == 0) {
			open[i] = '?'
		}
	}
	return string(open)
}

func (s *shape) empty(block cty.Value, isConfig bool) bool {
	for _, f := range s.fields {
		v := f.value(block)
		switch {
		case v.IsNull() && isConfig && f.fallback != "":
			// Left out, it asks for its Default, which may not be the server's.
			if asked, _ := f.schema.DefaultValue(); asked != nil && f.planned(v) != f.fallback {
				return false
			}
		case v.IsNull():
		case v.Type().IsPrimitiveType():
			unset := f.planned(cty.NullVal(v.Type()))
			if s := text(v); s != cmp.Or(f.fallback, unset) && (s != "" || unset != "") {
				return false
			}
		case f.block != nil && v.LengthInt() == 1:
			if !f.block.empty(elements(v)[0], isConfig) {
				return false
			}
		case v.LengthInt() > 0:
			return false
		}
	}
	return true
}

func joinExcept(forms []string, open string) string {
	forms = slices.Clone(forms)
	for i := range forms {
		if open[i] == '?' {
			forms[i] = ""
		}
	}
	return join(forms)
}

// join concatenates parts so that no other parts give the same text.
func join(parts []string) string {
	var b strings.Builder
	for _, p := range parts {
		b.WriteString(strconv.Itoa(len(p)))
		b.WriteByte(':')
		b.WriteString(p)
	}
	return b.String()
}

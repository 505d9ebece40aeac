package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/secret"
)

// show returns the value that a valid draft gives a.
func (s *subject) show(a *attribute, d draft) string {
	config, _ := s.config(d)
	return printer{secrets: s.Secrets}.value(a.Field, a.in(config), a.isSecret())
}

func (s *subject) example(plan engine.Plan) Example {
	return Example{
		State:  printer{secrets: s.Secrets, skipsZeros: true}.body(s.Schema(), plan.Prior.Value),
		Config: printer{secrets: s.Secrets}.body(s.Schema(), plan.Config),
		Plan:   plan,
	}
}

// Body writes a resource as the body of a block, with no secret cut out.
func Body(schema *engine.Block, resource cty.Value) string {
	return printer{showsAll: true}.body(schema, resource)
}

// Show is [Body] for a reader. It masks the secrets, and what the schema marks as sensitive.
func Show(schema *engine.Block, resource cty.Value, secrets []string) string {
	return printer{secrets: secrets}.body(schema, resource)
}

// ShowValue is Show for a value of one field. sensitive says that a block around it is.
func ShowValue(f *engine.Field, v cty.Value, sensitive bool, secrets []string) string {
	return printer{secrets: secrets}.value(f, v, sensitive)
}

// A printer writes values as HCL.
type printer struct {
	secrets    []string
	showsAll   bool
	skipsZeros bool // of computed attributes, which only stand in for the cloud's values
}

func (p printer) body(block *engine.Block, object cty.Value) string {
	if !present(object) {
		return ""
	}
	var text strings.Builder
	for _, f := range block.Fields {
		v := object.GetAttr(f.Name)
		isFiller := p.skipsZeros && f.Computed && v.RawEquals(withZero("", f.Type))
		switch {
		case v.IsNull(), isFiller:
		case f.IsBlock && v.IsKnown() && !f.Type.IsMapType():
			for _, inner := range objects(v) {
				fmt.Fprintf(&text, "%s {\n", f.Name)
				for line := range strings.Lines(p.body(f.Elem, inner)) {
					text.WriteString("  " + line)
				}
				text.WriteString("}\n")
			}
		default:
			fmt.Fprintf(&text, "%s = %s\n", f.Name, p.value(f, v, false))
		}
	}
	return text.String()
}

// value writes v, which is a value of f or an element of one.
func (p printer) value(f *engine.Field, v cty.Value, sensitive bool) string {
	sensitive = (sensitive || f.Sensitive || f.WriteOnly) && !p.showsAll
	if !present(v) {
		return engine.Literal(v)
	}
	if sensitive {
		return engine.Literal(cty.StringVal(secret.Mask))
	}
	if !v.CanIterateElements() {
		return p.scalar(v)
	}
	var written []string
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	for it := v.ElementIterator(); it.Next(); {
		key, part := it.Element()
		switch {
		case !keyed:
			written = append(written, p.value(f, part, false))
		case v.Type().IsMapType() || f.Elem == nil:
			written = append(written, p.scalar(key)+" = "+p.value(f, part, false))
		case !part.IsNull() || !f.IsNested: // an object that has only a type needs every field
			written = append(written, key.AsString()+" = "+p.value(f.Elem.Field(key.AsString()), part, false))
		}
	}
	if keyed {
		return "{" + strings.Join(written, ", ") + "}"
	}
	return "[" + strings.Join(written, ", ") + "]"
}

func (p printer) scalar(v cty.Value) string {
	if slices.ContainsFunc(TextsIn(v), func(text string) bool { return slices.Contains(p.secrets, text) }) {
		return engine.Literal(cty.StringVal(secret.Mask))
	}
	if v.Type() == cty.String {
		v = cty.StringVal(secret.Cut(v.AsString(), p.secrets))
	}
	return engine.Literal(v)
}

func (s *subject) finding(class Class, a *attribute, plan engine.Plan, consequence, fix string) Finding {
	return Finding{Resource: s.Name(), Attribute: a.path, Class: class, Consequence: consequence, Fix: fix, Example: s.example(plan)}
}

func (s *subject) control(shows string, plan engine.Plan) *Control {
	return &Control{Shows: shows, Example: s.example(plan)}
}

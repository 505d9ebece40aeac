package probe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/secret"
)

// Everything that this package reports passes through this file, which cuts out secrets.

// SecretsOf returns the values of a provider block, which is as [engine.Parse] returns it.
func SecretsOf(provider *engine.Provider, block cty.Value) []string {
	// Only the schema tells the keys of a map from the names of attributes.
	typed, _ := provider.ConfigOf(block)
	return append(secretsIn(block), secretsIn(typed)...)
}

// secretsIn returns the strings in a value, the keys of its maps, and the numbers that are
// long enough to be an id.
func secretsIn(v cty.Value) []string {
	const shortestID = 4
	var texts []string
	for _, part := range parts(v) {
		texts = append(texts, secretsIn(part)...)
	}
	switch {
	case !present(v):
	case v.Type().IsMapType():
		return slices.AppendSeq(texts, maps.Keys(v.AsValueMap()))
	case v.Type() == cty.Number && len(engine.Literal(v)) >= shortestID:
		return []string{engine.Literal(v), v.AsBigFloat().String()} // the second as the framework prints it
	case v.Type() == cty.String && !slices.Contains([]string{"", "true", "false"}, v.AsString()):
		return []string{v.AsString()}
	}
	return texts
}

func parts(v cty.Value) []cty.Value {
	if !present(v) || !v.CanIterateElements() {
		return nil
	}
	return v.AsValueSlice()
}

// objects returns the objects that a value of a block holds.
func objects(v cty.Value) []cty.Value {
	if present(v) && v.Type().IsObjectType() {
		return []cty.Value{v}
	}
	return slices.DeleteFunc(parts(v), func(object cty.Value) bool { return !present(object) })
}

func sensitiveIn(block *engine.Block, v cty.Value) []string {
	var texts []string
	for _, object := range objects(v) {
		for _, f := range block.Fields {
			switch {
			case f.Sensitive || f.WriteOnly:
				texts = append(texts, secretsIn(object.GetAttr(f.Name))...)
			case f.Elem != nil:
				texts = append(texts, sensitiveIn(f.Elem, object.GetAttr(f.Name))...)
			}
		}
	}
	return texts
}

// noteSensitive remembers the sensitive values that a plan has and its config lacks, such
// as a default from the environment. An error may quote one where there is no plan.
func (s *subject) noteSensitive(plan engine.Plan) {
	configured := sensitiveIn(s.Schema(), plan.Config)
	for _, text := range sensitiveIn(s.Schema(), plan.Planned) {
		if !slices.Contains(configured, text) && !slices.Contains(s.sensitive, text) {
			s.sensitive = append(s.sensitive, text)
		}
	}
}

// safe cuts the secrets out of a provider's message, and the sensitive values that the
// resources have.
func (s *subject) safe(message string, resources ...cty.Value) string {
	secrets := slices.Concat(s.Secrets, s.sensitive)
	for _, resource := range resources {
		secrets = append(secrets, sensitiveIn(s.Schema(), resource)...)
	}
	return secret.Cut(message, secrets)
}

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
	if slices.ContainsFunc(secretsIn(v), func(text string) bool { return slices.Contains(p.secrets, text) }) {
		return engine.Literal(cty.StringVal(secret.Mask))
	}
	if v.Type() == cty.String {
		v = cty.StringVal(secret.Cut(v.AsString(), p.secrets))
	}
	return engine.Literal(v)
}

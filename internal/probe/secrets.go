package probe

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/secret"
)

// Every message that this package reports passes through safe, and every value through a
// printer. Both cut out the secrets that this file finds.

// SecretsOf returns the values of a provider block, which is as [engine.Parse] returns it.
func SecretsOf(provider *engine.Provider, block cty.Value) []string {
	// Only the schema tells the keys of a map from the names of attributes.
	typed, _ := provider.ConfigOf(block)
	return append(TextsIn(block), TextsIn(typed)...)
}

// TextsIn returns the strings in a value, the keys of its maps, and the numbers that are
// long enough to be an id.
func TextsIn(v cty.Value) []string {
	const shortestID = 4
	var texts []string
	for _, part := range parts(v) {
		texts = append(texts, TextsIn(part)...)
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

// SensitiveIn returns the values of the sensitive and write-only attributes in v.
func SensitiveIn(block *engine.Block, v cty.Value) []string {
	var texts []string
	for _, object := range objects(v) {
		for _, f := range block.Fields {
			switch {
			case f.Sensitive || f.WriteOnly:
				texts = append(texts, TextsIn(object.GetAttr(f.Name))...)
			case f.Elem != nil:
				texts = append(texts, SensitiveIn(f.Elem, object.GetAttr(f.Name))...)
			}
		}
	}
	return texts
}

// noteSensitive remembers the sensitive values that a plan has and its config lacks, such
// as a default from the environment. An error may quote one where there is no plan.
func (s *subject) noteSensitive(plan engine.Plan) {
	configured := SensitiveIn(s.Schema(), plan.Config)
	for _, text := range SensitiveIn(s.Schema(), plan.Planned) {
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
		secrets = append(secrets, SensitiveIn(s.Schema(), resource)...)
	}
	return secret.Cut(message, secrets)
}

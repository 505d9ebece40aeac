package explore

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/secret"
	"github.com/inplace/inplace/internal/tree"
)

// All that is reported of a provider's messages passes through safe, and every value
// through show or showValue. They cut out the secrets.

// safe cuts the secrets out of a message, and the sensitive values of the configs.
func (s *subject) safe(message string, configs ...cty.Value) string {
	secrets := s.secrets
	for _, config := range configs {
		if config != cty.NilVal && config.Type().Equals(s.root.Type) {
			secrets = slices.Concat(secrets, probe.SensitiveIn(s.driver.Schema(), config))
		}
	}
	for _, made := range s.generated() {
		message = strings.ReplaceAll(message, made.text, "${"+made.reference+"}")
	}
	return secret.Cut(message, secrets)
}

func (s *subject) holdsSecret(v cty.Value) bool {
	return slices.ContainsFunc(probe.TextsIn(v), func(text string) bool { return secret.Cut(text, s.secrets) != text })
}

// isPrintable reports whether a line of code may quote the two values.
func (s *subject) isPrintable(d difference) bool {
	text := s.showValue(d.attribute, d.configured) + s.showValue(d.attribute, d.actual)
	return !strings.Contains(text, secret.Mask) && !slices.ContainsFunc(s.generated(), func(g generated) bool { return strings.Contains(text, g.reference) })
}

// show writes a config as the body of a block.
func (s *subject) show(config cty.Value) string {
	return withReferences(probe.Show(s.driver.Schema(), s.marked(config), s.secrets))
}

func (s *subject) showValue(a *attribute, v cty.Value) string {
	if v.IsNull() || (a.IsBlock && tree.Empty(v)) {
		return "nothing"
	}
	return withReferences(probe.ShowValue(a.Field, s.marked(v), a.isSecret(), s.secrets))
}

// generated is a value that the server chose for another resource. It differs in each run,
// so a config that is to be used again must refer to it.
type generated struct{ text, reference string }

// generated returns the longest first, since an ARN may hold an id.
func (s *subject) generated() (all []generated) {
	const shortest = 8
	for _, other := range s.others {
		for _, f := range other.driver.Schema().Fields {
			if f.Type != cty.String || !f.Computed || f.Sensitive || !other.state.Exists() {
				continue
			}
			text := textOf(other.state.Value.GetAttr(f.Name))
			isHandle := referenceName.MatchString(f.Name) || addressName.MatchString(f.Name)
			if isHandle && len(text) >= shortest && !slices.Contains(probe.TextsIn(other.config), text) {
				all = append(all, generated{text, other.Address() + "." + f.Name})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b generated) int { return cmp.Compare(len(b.text), len(a.text)) })
	return all
}

// marked puts a reference between two marks in the place of each generated value.
func (s *subject) marked(v cty.Value) cty.Value {
	var pairs []string
	for _, made := range s.generated() {
		pairs = append(pairs, made.text, "⟦"+made.reference+"⟧")
	}
	replacer := strings.NewReplacer(pairs...)
	out, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) { // the function never fails
		if part.Type() == cty.String && tree.Present(part) {
			return cty.StringVal(replacer.Replace(part.AsString())), nil
		}
		return part, nil
	})
	return out
}

var wholeReference, innerReference = regexp.MustCompile(`"⟦([\w.-]+)⟧"`), regexp.MustCompile(`⟦([\w.-]+)⟧`)

func withReferences(text string) string {
	return innerReference.ReplaceAllString(wholeReference.ReplaceAllString(text, "$1"), "$${$1}")
}

// shortened cuts a value that the config shows in full.
func shortened(text string) string {
	const longest = 200
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}

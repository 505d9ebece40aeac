package explore

import (
	"cmp"
	"fmt"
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

func (s *subject) findingOf(f fault) Finding {
	fix := s.fixFor(f)
	found := Finding{
		Resource: s.Type, Name: s.Name, Attribute: f.attribute.path, Class: f.class,
		Consequence: s.consequenceOf(f), Fix: fix.advice, Code: fix.code, Contrived: f.contrived,
	}
	for _, config := range f.script {
		found.Before = append(found.Before, s.show(config))
	}
	found.Before, found.Config = found.Before[:f.step], found.Before[f.step]

	found.cause = fmt.Sprint(f.class, f.attribute.Name, fix.code)
	switch f.class {
	case Crash:
		found.cause = f.message
	case HiddenFailure:
		found.cause = s.Type
	}
	needsOther := func(other fault) bool {
		code := s.fixFor(other).code
		return other.attribute == f.attribute && !other.contrived && code != fix.code && strings.Contains(code, "diffsuppress.")
	}
	if strings.Contains(fix.code, "diffsuppress.") && slices.ContainsFunc(s.faults, needsOther) {
		found.Fix = "Another finding needs another helper here, so join the two as the catalogue says. " + found.Fix
	}
	if s.isDropped(f) && s.dropsSeveral() {
		found.Unsupported, found.cause = true, s.Type
		found.Fix = "Several attributes of this resource never read back. Check that the server has them: a fake or an old version may not. " + found.Fix
	}
	return found
}

// isDropped reports a diff for ever in an attribute of which no value ever read back.
func (s *subject) isDropped(f fault) bool {
	if f.class != PerpetualDiff && f.class != PerpetualReplace {
		return false
	}
	seen := s.readBacks[f.changed]
	return len(seen) > 0 && !slices.ContainsFunc(seen, func(r readBack) bool { return !tree.Zero(r.state) })
}

// dropsSeveral reports whether that is so in more than one top-level attribute or block. A
// provider seldom leaves even one out of both Create and Update.
func (s *subject) dropsSeveral() bool {
	tops := map[string]bool{}
	for _, f := range s.faults {
		if top, _, _ := strings.Cut(f.changed.path, "."); s.isDropped(f) && !f.contrived {
			tops[top] = true
		}
	}
	return len(tops) > 1
}

func (s *subject) consequenceOf(f fault) string {
	var values string
	if len(f.differences) > 0 {
		d := f.differences[0]
		brief := func(v cty.Value) string { return shortened(s.showValue(d.attribute, v)) }
		values = fmt.Sprintf("The config has %s, and the state has %s. ", brief(d.configured), brief(d.actual))
		if d.configured.RawEquals(d.actual) {
			values = fmt.Sprintf("The config and the state have %s, and the provider plans %s. ", brief(d.actual), brief(d.wanted))
		}
	}
	switch {
	case f.class == PerpetualReplace && f.lost:
		return "A refresh does not find what was created, so every apply creates it again."
	case f.class == HiddenFailure && f.lost:
		return "The update fails, and leaves a state that no longer leads to the resource. The error was: " + f.message
	}
	return values + map[Class]string{
		PerpetualReplace:   "Every apply destroys the resource and creates it again.",
		PerpetualDiff:      "Every plan shows a change.",
		UpdateIgnored:      "The update succeeds, but does not take effect, and every plan shows it again. A create does not have this fault.",
		SecondApply:        "It takes a second apply to get there.",
		ImportReplaces:     "After an import, the config that made the resource plans to destroy it.",
		HiddenFailure:      "The update fails, and the next plan is empty although the change was not made. The error was: " + f.message,
		BrokenRefresh:      "The apply succeeds, and then every plan fails: " + f.message,
		InconsistentResult: "The apply fails: " + f.message + ".",
		Crash:              "The provider crashes: " + f.message,
	}[f.class]
}

// shortened cuts a value that the config shows in full.
func shortened(text string) string {
	const longest = 200
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}

// noteSecrets remembers the sensitive values of a state. A later error may quote one.
func (s *subject) noteSecrets(v cty.Value) { s.addSecrets(s.resource, v) }

func (r *run) addSecrets(of *resource, v cty.Value) {
	for _, text := range probe.SensitiveIn(of.driver.Schema(), v) {
		// A value that we made up is no secret, and may be in any other attribute too.
		if !slices.Contains(r.secrets, text) && !strings.Contains(strings.ToLower(text), r.word) {
			r.secrets = append(r.secrets, text)
		}
	}
}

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

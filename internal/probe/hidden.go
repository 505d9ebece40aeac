package probe

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guess"
)

// A planned change is two drafts, and the provider's answer.
type planned struct {
	before, after draft
	plan          engine.Plan
}

// explainHidden looks into a change of a that plans nothing. The provider may be right:
// the values may be nonsense to it, or a may count only beside another attribute. If some
// other change of a shows, it returns that one. If none does, and a control proves that
// the provider tells the two values apart, it returns a finding.
func (s *subject) explainHidden(a *attribute, hidden planned) (planned, *Finding) {
	if a.Deprecated || IsServersOwn(a.Name, a.Computed) {
		return hidden, nil // it is most likely meant
	}
	if shown, ok := s.firstShown(s.otherPairs(a, hidden)); ok {
		return shown, nil
	}
	nothing := fmt.Sprintf("changing it from %s to %s plans nothing, nor does any other change tried", s.show(a, hidden.before), s.show(a, hidden.after))
	if sibling, plan := s.carriedBySibling(a, hidden); sibling != nil {
		f := s.finding(HashIgnoresField, a, hidden.plan, nothing+": the set's hash leaves it out",
			"add it to the set's hash or remove the Set function; if the hash hides a respelling, say that with strategy.Same")
		f.Control = s.control(fmt.Sprintf("the new value is planned if %s changes too", sibling.Name), plan)
		return hidden, &f
	}
	if shown, ok := s.firstShown(s.otherSettings(a, hidden)); ok {
		return shown, nil
	}

	first, errFirst := s.create(hidden.before)
	second, errSecond := s.create(hidden.after)
	if errFirst != nil || errSecond != nil || isDocument(hidden.before[a.path]) || a.in(first.Planned).RawEquals(a.in(second.Planned)) {
		return hidden, nil
	}
	f := s.finding(HiddenChange, a, hidden.plan, nothing,
		"hide only values that mean the same, with a helper of diffsuppress or strategy.Same; if it cannot be changed, give it a Replace or Refuse rule")
	f.Control = s.control("a create plans the new value", second)
	return hidden, &f
}

// isDocument reports whether text is a JSON object or array. A provider may rightly ignore
// all of a made-up one, because it knows none of its fields.
func isDocument(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// IsServersOwn reports whether an attribute is one that no user sets. A computed etag is
// optional only so that it can have a suppressor.
func IsServersOwn(name string, computed bool) bool { return computed && name == "etag" }

// telling returns two drafts between which a change of a shows. They are the given ones,
// unless those plan nothing and others do.
func (s *subject) telling(a *attribute, before, after draft) (draft, draft) {
	plan, err := s.change(before, after)
	if err != nil || plan.Action != engine.NoOp {
		return before, after
	}
	hidden := planned{before, after, plan}
	if shown, ok := s.firstShown(s.otherPairs(a, hidden)); ok {
		return shown.before, shown.after
	}
	if shown, ok := s.firstShown(s.otherSettings(a, hidden)); ok {
		return shown.before, shown.after
	}
	return before, after
}

// firstShown returns the first of the changes that plans something.
func (s *subject) firstShown(changes iter.Seq2[draft, draft]) (planned, bool) {
	for before, after := range changes {
		if _, err := s.config(after); err != nil {
			continue
		}
		if plan, err := s.change(before, after); err == nil && plan.Action != engine.NoOp {
			return planned{before, after, plan}, true
		}
	}
	return planned{}, false
}

// otherPairs yields the change backwards, and changes between other values.
func (s *subject) otherPairs(a *attribute, hidden planned) iter.Seq2[draft, draft] {
	const mostValues = 12
	return func(yield func(before, after draft) bool) {
		if !yield(hidden.after, hidden.before) {
			return
		}
		isFreeText := scalarType(a.Type) == cty.String && !a.values.closed
		for first, second := range guess.Parsed() {
			if isFreeText && !yield(hidden.before.with(a, a.lengthened(first)), hidden.before.with(a, a.lengthened(second))) {
				return
			}
		}
		tried := 0
		for other := range s.otherValues(hidden.before, a) {
			if tried++; tried > mostValues || !yield(hidden.before, other) {
				return
			}
		}
	}
}

// otherSettings yields the change beside other values of the attributes around it, the
// nearest first.
func (s *subject) otherSettings(a *attribute, hidden planned) iter.Seq2[draft, draft] {
	const mostSettings, mostOfEach = 60, 8
	return func(yield func(before, after draft) bool) {
		settings := 0
		for _, other := range s.neighbours(a) {
			texts := other.candidates()
			if !other.values.closed && other.Type != cty.Bool {
				texts = texts[:min(len(texts), 1)]
			}
			for _, text := range texts[:min(len(texts), mostOfEach)] {
				if settings++; settings > mostSettings || !yield(hidden.before.with(other, text), hidden.after.with(other, text)) {
					return
				}
			}
		}
	}
}

// neighbours returns the other attributes of the blocks around a, with what they take
// learned. In each block, switches and choices come first.
func (s *subject) neighbours(a *attribute) []*attribute {
	defer func() { s.current = a }()
	var all []*attribute
	for block := a.parent; block != nil; block = block.parent {
		var choices, rest []*attribute
		for _, field := range block.fields() {
			if field == a || field.isBlock() || field.WriteOnly {
				continue
			}
			s.current = field
			switch _, err := s.setting(field); {
			case err != nil:
			case field.values.closed || field.Type == cty.Bool:
				choices = append(choices, field)
			default:
				rest = append(rest, field)
			}
		}
		all = slices.Concat(all, choices, rest)
	}
	return all
}

// carriedBySibling looks for another field of a's set whose change brings a's into the
// plan. SDK v2 compares the blocks of a set only if their hashes differ.
func (s *subject) carriedBySibling(a *attribute, hidden planned) (*attribute, engine.Plan) {
	if !s.legacy || !a.inSet() {
		return nil, engine.Plan{}
	}
	for _, sibling := range s.neighbours(a) {
		if !sibling.inSet() {
			continue
		}
		_, other, err := s.twoValues(sibling)
		if err != nil {
			continue
		}
		plan, err := s.change(hidden.before, hidden.after.with(sibling, other[sibling.path]))
		if err == nil && plan.Action != engine.NoOp && a.in(plan.Planned).RawEquals(a.in(plan.Config)) {
			return sibling, plan
		}
	}
	return nil, engine.Plan{}
}

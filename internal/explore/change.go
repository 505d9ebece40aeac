package explore

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
)

// A change is one value to try for one attribute.
type change struct {
	attribute *attribute
	value     cty.Value
	how       string // one of the words below
	rank      rank
}

const (
	sets     = "set"
	changes  = "change"
	removes  = "remove"
	respells = "respell"
)

// A rank says how soon a change is tried. A budget cuts off the last ones.
type rank int

const (
	hinted rank = iota
	// likeliest is an attribute's first value, its removal, and their respellings.
	likeliest
	likely
	// mistyped is a name that nothing has, which the server should refuse.
	mistyped
	// contrived is what nobody would write on purpose.
	contrived
)

// mostValues is how many valid values an attribute gets, hints apart.
const mostValues = 4

// planChanges queues the changes that need no answer from the server.
func (s *subject) planChanges() {
	for _, a := range s.shuffledAttributes() {
		for _, v := range s.hints.values[a.path] {
			s.queueValue(a, v, hinted)
		}
		if reason := s.whyLeftAlone(a); reason != "" {
			s.untried[a] = reason
			continue
		}
		if a.isSetIn(s.base) {
			s.queueRespellings(a, a.in(s.base), likeliest)
			if s.mayRemove(a, s.base) {
				s.queue = append(s.queue, change{a, a.unset(), removes, likeliest})
			}
		}
		if a.isBlock() {
			s.queueBlock(a)
			continue
		}
		s.queueGuesses(a)
		s.queueContrived(a)
	}
}

func (s *subject) whyLeftAlone(a *attribute) string {
	merged, isMerge := strings.CutSuffix(a.Name, "_all")
	switch role := s.roleOf(a); {
	case s.isLeftAlone(a):
		return "the hints leave it alone"
	case a.oversized:
		return "the block is oversized"
	case role == guarded:
		return "it looks like a token or a namespace; give hints to try it"
	case role == address && !a.isSetIn(s.base):
		return "it looks like an address; give hints to try it"
	case isMerge && a.Computed && a.parent.field(merged) != nil:
		return "it looks like what the provider makes of " + merged + "; give hints to try it"
	}
	return ""
}

func (s *subject) queueValue(a *attribute, v cty.Value, r rank) {
	how := sets
	if a.isSetIn(s.base) {
		how = changes
	}
	s.queue = append(s.queue, change{a, v, how, r})
}

func (s *subject) queueRespellings(a *attribute, v cty.Value, r rank) {
	if !a.isSecret() && s.holdsSecret(v) {
		return // a respelling would not be recognised, and would be printed
	}
	for _, other := range s.respellings(a, v) {
		s.queue = append(s.queue, change{a, other, respells, r})
	}
}

func (s *subject) queueBlock(a *attribute) {
	objects := a.objects(a.in(s.base))
	switch {
	case len(objects) == 0 && slices.ContainsFunc(a.fields, (*attribute).isRequired):
		s.queueValue(a, a.in(a.withFirst(s.base, a.blank())), likeliest)
	case len(objects) > 1 && s.mayRemove(a, s.base):
		s.queueValue(a, a.collect(objects[1:], nil), likely)
	}
}

// queueGuesses queues the first values that pass validation, and learns from the others.
func (s *subject) queueGuesses(a *attribute) {
	next := likeliest
	// What the server chose is sure to be valid, and shows how it spells things.
	if chosen := a.in(s.seed.Value); !a.isSetIn(s.base) && !tree.Zero(chosen) && chosen.IsWhollyKnown() && s.roleOf(a) == plain {
		s.queueValue(a, chosen, next)
	}
	var valid, tried []string
	for len(valid) < mostValues && s.ctx.Err() == nil {
		guesses := s.guesses(a)
		i := slices.IndexFunc(guesses, func(text string) bool { return !slices.Contains(tried, text) })
		if i < 0 {
			break
		}
		text := guesses[i]
		tried = append(tried, text)
		if !s.isValid(a, text) || (text == firstText(a.in(s.base)) && !a.Type.IsCollectionType()) {
			continue
		}
		valid = append(valid, text)
		learnt := s.learnt[a]
		learnt.hasValid = true
		s.learnt[a] = learnt
		if v, _ := a.holding(text); text == s.word && (len(valid) > 1 || s.roleOf(a) == reference) {
			s.queueValue(a, v, mistyped)
		} else {
			s.queueValue(a, v, next)
			next = likely
		}
	}
	isName := s.roleOf(a) <= reference && a.elementType() == cty.String
	if v, _ := a.holding(s.word); isName && s.roleOf(a) != ownName && !slices.Contains(tried, s.word) && s.isValid(a, s.word) {
		s.queueValue(a, v, mistyped)
	}
	if a.Type.IsCollectionType() && len(valid) > 0 {
		s.queueSeveral(a, valid)
	}
}

// isValid validates a value of a that has the text, and notes why it is not.
func (s *subject) isValid(a *attribute, text string) bool {
	v, fits := a.holding(text)
	if !fits {
		return false
	}
	_, err := s.configWith(s.base, a, v)
	if crash := (*engine.Crash)(nil); errors.As(err, &crash) {
		return true // the trial will report it
	}
	if err != nil {
		s.untried[a] = "no valid value was found: " + s.safe(err.Error(), v)
	}
	return err == nil
}

// queueSeveral queues a collection with more than one element, and one with none.
func (s *subject) queueSeveral(a *attribute, valid []string) {
	texts := slices.DeleteFunc(slices.Clone(valid), func(text string) bool { return text == s.word })
	if len(texts) < 2 && slices.Equal(valid, []string{s.word}) {
		texts = []string{s.word, s.word + "b"}
	}
	if len(texts) > 1 {
		v, _ := a.holding(slices.Sorted(slices.Values(texts[:2]))...)
		s.queueValue(a, v, likely)
	}
	if configured := a.in(s.base); tree.Present(configured) && configured.LengthInt() > 0 {
		has := func(text string) bool {
			return slices.ContainsFunc(configured.AsValueSlice(), func(v cty.Value) bool { return textOf(v) == text })
		}
		for _, text := range atMost(1, slices.DeleteFunc(valid, has)) {
			v, _ := a.holding(text)
			s.queueValue(a, a.collect(append(configured.AsValueSlice(), v.AsValueSlice()...), keysOf(configured)), likely)
		}
	}
	if s.roleOf(a) == plain {
		s.queueValue(a, a.collect(nil, nil), likely)
	}
}

func (s *subject) queueContrived(a *attribute) {
	switch known := cmp.Or(firstText(a.in(s.base)), firstText(a.in(s.seed.Value))); {
	case s.roleOf(a) != plain:
	case a.Type == cty.Number:
		s.queueValue(a, cty.Zero, likely)
	case a.Type == cty.String:
		if !a.isSetIn(s.base) { // what the config sets may be a name that nothing tells for one
			s.queueValue(a, cty.StringVal(""), contrived)
		}
		s.queueValue(a, cty.StringVal(" "+cmp.Or(known, s.word)+" "), contrived)
	}
}

// next takes the first change of the lowest rank from the queue.
func (s *subject) next() change {
	i := 0
	for j, c := range s.queue {
		if c.rank < s.queue[i].rank {
			i = j
		}
	}
	c := s.queue[i]
	s.queue = slices.Delete(s.queue, i, i+1)
	return c
}

package probe

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/guess"
)

var (
	errNoValue      = errors.New("no valid value was found")
	errOnlyOneValue = errors.New("no second valid value was found")
)

// setting returns a draft that sets a, has little else, and can be created.
func (s *subject) setting(a *attribute) (draft, error) {
	return once(s.settings, a, func() (draft, error) {
		outer := draft{}
		if a.parent != nil {
			var err error
			if outer, err = s.setting(a.parent); err != nil || outer.has(a) {
				return outer, err
			}
		}
		return s.newSearch(outer, a).run()
	})
}

// A search mends a draft until the provider accepts it.
type search struct {
	*subject
	draft draft
	// target must be set.
	target *attribute
	tried  map[*attribute][]string
	// banned attributes were taken out, and stay out.
	banned map[*attribute]bool
	// touched attributes were changed since the provider was last asked.
	touched []*attribute
}

func (s *subject) newSearch(from draft, target *attribute) *search {
	return &search{subject: s, draft: from, target: target, tried: map[*attribute][]string{}, banned: map[*attribute]bool{}}
}

// A search ends after so many answers. A plan may call the API, so fewer of those may fail.
const (
	mostRounds      = 100
	mostFailedPlans = 8
)

func (s *search) run() (draft, error) {
	if !s.add(s.target) {
		return nil, errNoValue
	}
	failedPlans := 0
	for round := 1; ; round++ {
		_, err := s.create(s.draft)
		if err == nil {
			s.accept(s.draft)
			return s.draft, nil
		}
		var refusal *rejection
		if !errors.As(err, &refusal) || needsAPI(err) {
			return nil, err
		}
		if refusal.byPlan {
			failedPlans++
		}
		if round == mostRounds || failedPlans > mostFailedPlans || !s.mend(refusal) {
			return nil, err
		}
	}
}

// accept notes that the provider took the values of a draft.
func (s *subject) accept(d draft) {
	for _, a := range d.setIn(s.root) {
		if text := firstElement(d[a.path]); !a.isBlock() && !slices.Contains(a.values.accepted, text) {
			a.values.accepted = append(a.values.accepted, text)
		}
	}
}

// add sets a and all that the schema requires beside it, and reports whether it could.
func (s *search) add(a *attribute) bool {
	if s.banned[a] {
		return false
	}
	if a.parent != nil && !s.draft.has(a.parent) && !s.add(a.parent) {
		return false
	}
	if !a.isBlock() {
		return s.draft.has(a) || s.advance(a)
	}
	if a.parent != nil {
		s.draft = s.draft.with(a, "")
		s.touched = append(s.touched, a)
	}
	return !slices.ContainsFunc(a.fields(), func(field *attribute) bool { return field.isRequired() && !s.add(field) })
}

// advance gives a the next text that this search has not tried, if there is one.
func (s *search) advance(a *attribute) bool {
	for _, text := range a.candidates() {
		if !slices.Contains(s.tried[a], text) && text != s.text(a) {
			s.tried[a] = append(s.tried[a], s.text(a), text)
			s.draft = s.draft.with(a, a.lengthened(text))
			s.touched = append(s.touched, a)
			return true
		}
	}
	return false
}

// remove takes out a or the nearest block around it that may go, and reports whether
// there was one.
func (s *search) remove(a *attribute) bool {
	for ; !a.holds(s.target); a = a.parent {
		if !a.isRequired() {
			s.draft = s.draft.without(a)
			s.banned[a] = true
			s.touched = append(s.touched, a)
			return true
		}
	}
	return false
}

// otherValues yields valid drafts that differ from d only in the value of a.
func (s *subject) otherValues(d draft, a *attribute) iter.Seq[draft] {
	return func(yield func(draft) bool) {
		own := firstElement(d[a.path])
		tried := []string{own}
		isNew := func(text string) bool {
			return text != "" && !slices.ContainsFunc(tried, func(old string) bool { return strings.EqualFold(old, text) })
		}
		for range mostRounds {
			candidates := append([]string{guess.Partner(own)}, a.candidates()...)
			at := slices.IndexFunc(candidates, isNew)
			if at < 0 {
				return
			}
			text := candidates[at]
			tried = append(tried, text)
			other := d.with(a, a.lengthened(text))
			var refusal *rejection
			switch _, err := s.config(other); {
			case errors.As(err, &refusal):
				a.learn(err.Error(), text)
			case err != nil, !yield(other):
				return
			}
		}
	}
}

// twoValues returns two drafts that differ only in the value of a, and can be created.
func (s *subject) twoValues(a *attribute) (first, second draft, err error) {
	if first, err = s.setting(a); err != nil {
		return nil, nil, err
	}
	const mostTries = 3
	tries := 0
	for second = range s.otherValues(first, a) {
		if _, err = s.create(second); err == nil {
			return first, second, nil
		}
		if tries++; tries == mostTries || needsAPI(err) {
			break
		}
	}
	if s.stopped != nil {
		return first, nil, s.stopped
	}
	return first, nil, errOnlyOneValue
}

package probe

import (
	"cmp"
	"context"
	"slices"

	"github.com/inplace/inplace/internal/coverage"
)

// A Difference is a change that two builds plan differently. Its Row is the new build's.
type Difference struct {
	Row
	BaseAction Action `json:"base_action"`
	// Base is the row of the base build.
	Base Row `json:"-"`
}

// Diff plans the same configs with two builds of a resource, each from a state of its
// own. A change that either cannot plan is no difference, unless the new one crashes or
// makes an invalid plan. That counts as a refusal, once for each cause.
func Diff(ctx context.Context, base, next Resource) ([]Difference, Summary, error) {
	old, new := newSubject(ctx, base), newSubject(ctx, next)
	obstacle := cmp.Or(new.begin(), old.begin())
	var differences []Difference
	check := coverage.Check{Name: comparedCheck}
	for a := range new.root.below() {
		was, found := old.root.find(a.path)
		if !found || was.path != a.path || was.isBlock() != a.isBlock() {
			count(&check.Attributes, a, errOneBuild)
			continue
		}
		mishaps := len(new.mishaps)
		pairs, err := compare(old, new, was, a, new.edits(a))
		if err != nil || len(new.mishaps) > mishaps {
			// The values that suit one build may not suit the other.
			pairs, err = compare(old, new, was, a, old.edits(was))
		}
		count(&check.Attributes, a, err)
		for _, d := range differing(pairs) {
			sameCause := func(earlier Difference) bool { return d.err != nil && earlier.Reason == d.Reason }
			if !slices.ContainsFunc(differences, sameCause) {
				differences = append(differences, d)
			}
		}
	}
	return differences, new.summary(obstacle, check), cmp.Or(old.fatal(), new.fatal())
}

const comparedCheck = "compared"

// InOneBuild is the summary of a resource that the other build lacks.
func InOneBuild(r Resource) Summary {
	check := coverage.Check{Name: comparedCheck}
	for a := range newRoot(r.Schema()).below() {
		count(&check.Attributes, a, errOneBuild)
	}
	check.CountResource(reason(errOneBuild))
	return Summary{Coverage: coverage.Report{check}}
}

// compare returns the edits that both builds plan. The error says why there is none.
func compare(old, new *subject, was, is *attribute, edits []edit) ([]Difference, error) {
	var pairs []Difference
	var first error
	for _, e := range edits {
		before, after := old.try(was, e), new.try(is, e)
		err := cmp.Or(after.err, before.err)
		if before.err == nil && isMishap(after.err) {
			after.Action, err = Refuse, nil
		}
		if first = cmp.Or(first, err); err == nil {
			pairs = append(pairs, Difference{Row: after, BaseAction: before.Action, Base: before})
		}
	}
	if len(pairs) > 0 {
		return pairs, nil
	}
	return nil, first
}

// differing keeps the pairs that differ, and one row if all directions differ alike.
func differing(pairs []Difference) []Difference {
	directions := slices.DeleteFunc(slices.Clone(pairs), func(d Difference) bool { return !d.HasDirection() })
	alike := !slices.ContainsFunc(directions, func(d Difference) bool {
		return d.Action != directions[0].Action || d.BaseAction != directions[0].BaseAction
	})
	var kept []Difference
	for _, d := range pairs {
		if alike && d.HasDirection() {
			if d.Direction != directions[0].Direction {
				continue
			}
			d.Direction = ""
		}
		if d.Action != d.BaseAction {
			kept = append(kept, d)
		}
	}
	return kept
}

package strategytest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/engine"
)

// probe runs the checks that the target's schema gives a reason for.
func (s *subject) probe(t target) {
	a := t.leaf()
	if isBlock(a) {
		if hasSuppressor(a) {
			s.probeSuppressor(t, []cty.Value{s.example(a)})
		}
		return
	}
	if s.probeHidden(t) {
		return // Nothing else matters until a change shows.
	}
	s.probeUpdate(t)
	s.probeServerDefault(t)
	if !hasSuppressor(a) && !hasSuppressor(scalar(a)) {
		return
	}
	isSet := func(step namedSchema) bool { return step.Type == schema.TypeSet }
	inSet := slices.ContainsFunc(t[:len(t)-1], isSet) || isSet(t[len(t)-1]) && hasSuppressor(scalar(a))
	if inSet && s.probeHiddenInSet(t) {
		return
	}
	s.probeSuppressor(t, s.samples(a).values)
	if inSet {
		s.probeHash(t)
	}
}

// probeHidden looks for an attribute of which no change shows, and reports
// whether it is one.
func (s *subject) probeHidden(t target) bool {
	if !s.mayHide(t) {
		return false
	}
	values := s.samples(t.leaf())
	s.conditional = false
	var first trial
	for _, p := range values.changes() {
		tr := s.tryOffline(t, p, false)
		if tr.shown {
			return false
		}
		if tr.hidden && !first.hidden {
			first = tr
		}
	}
	// The attribute may count only when a sibling is set.
	if !first.hidden || s.tryOffline(t, first.pair, true).shown {
		return false
	}
	if t.has(func(a *schema.Schema) bool { return a.Deprecated != "" }) {
		return true // A deprecated attribute is often ignored on purpose.
	}

	nothing := fmt.Sprintf("changing it from %s to %s plans nothing, nor does any other change tried", engine.Literal(first.before), engine.Literal(first.after))
	showsWithout := func(w without) bool { return s.try(w, t, first.pair, false).shown }
	switch {
	case showsWithout(noCustomizeDiff):
		s.report(HiddenChange, t, first, nothing+": CustomizeDiff drops the change", "clear the diff only where the two values mean the same")
	case showsWithout(noCustomizeDiff | noHashes):
		s.report(HashIgnoresField, t, first, nothing+": the set's hash leaves it out", "add it to the hash, or remove the Set function")
	case values.guessed: // The remaining suspects may be right about valid values.
	case showsWithout(noCustomizeDiff | noHashes | noSuppressors):
		if !s.conditional {
			s.report(SuppressesAll, t, first, nothing+": a suppressor hides it", suppressLess)
		}
	case showsWithout(noCustomizeDiff | noHashes | noSuppressors | noStateFuncs):
		s.report(HiddenChange, t, first, nothing+": its StateFunc stores the same for every value", "store a digest of the value, or make the attribute WriteOnly")
	}
	return true
}

// probeHiddenInSet looks for a suppressor that hides everything in a set's
// element, where a change still shows because the hash moves.
func (s *subject) probeHiddenInSet(t target) bool {
	values := s.samples(t.leaf())
	changes := values.changes()
	s.conditional = false
	if slices.ContainsFunc(changes, func(p pair) bool { return !s.try(noCustomizeDiff|noSets, t, p, false).hidden }) ||
		s.conditional || values.guessed || !s.try(noCustomizeDiff|noSets|noSuppressors, t, changes[0], false).shown {
		return false
	}
	s.report(SuppressesAll, t, s.tryOffline(t, changes[0], false), "its suppressor hides every change tried, so an edited element of the set is planned without the new value", suppressLess)
	return true
}

// probeSuppressor tries the target's own suppressor on a create, a removal, an
// unknown value and each change among the values.
func (s *subject) probeSuppressor(t target, values []cty.Value) {
	a := t.leaf()
	unset := cty.NullVal(cty.DynamicPseudoType)
	pairs := []pair{{cty.NilVal, values[0]}, {values[0], cty.DynamicVal}}
	if !a.Required {
		pairs = append(pairs, pair{values[0], unset}, pair{unset, values[0]})
	}
	guessed := !isBlock(a) && s.samples(a).guessed
	pairs = append(pairs, samples{values: values}.changes()...)
	for _, p := range pairs {
		tr := s.try(noCustomizeDiff, t, p, false)
		if crash := (suppressorPanic{}); errors.As(tr.err, &crash) && !guessed && t.owns(crash.key) {
			s.report(SuppressorPanics, t, tr, "its suppressor crashes the provider: "+crash.cause, "return false for a value that is empty, unknown or does not parse")
			return
		}
	}

	// A suppressor that hides known changes here too may be waiting for a
	// sibling to make the attribute matter.
	s.conditional = false
	if !isBlock(a) {
		s.try(noCustomizeDiff, t, pair{values[0], values[1]}, false)
	}
	if s.conditional || guessed {
		return
	}
	// A string in the state that is not of the attribute's format proves
	// nothing, so there every state must hide the unknown.
	every := !isBlock(a) && valueType(a) == schema.TypeString
	var found *trial
	for i, v := range values {
		if every && i%2 == 1 {
			continue // One of each format will do.
		}
		p := pair{v, cty.DynamicVal}
		tr := s.tryOffline(t, p, false)
		hidden := tr.err == nil && tr.unknowns < s.try(noCustomizeDiff|noSuppressors, t, p, false).unknowns
		if !hidden && every {
			return
		}
		if hidden && found == nil {
			found = &tr
		}
	}
	if found != nil {
		s.report(SuppressesUnknown, t, *found,
			"a value that is known only after apply is left out of the plan, so the apply skips the change or fails with an inconsistent plan",
			"return false unless the value is known in d.GetRawConfig(), as package diffsuppress does")
	}
}

// probeHash compares what a suppressor in a set does with what it would do in
// a list, where no hash has a say.
func (s *subject) probeHash(t target) {
	const fix = "hash the form that the suppressor compares, for example with the Hash and Suppress of one diffsuppress.Equivalence"
	for _, p := range s.samples(t.leaf()).respellings {
		inList, inSet := s.try(noCustomizeDiff|noSets, t, p, false), s.tryOffline(t, p, false)
		both := fmt.Sprintf("%s and %s", engine.Literal(p.before), engine.Literal(p.after))
		switch {
		case inList.hidden && inSet.shown && s.try(noCustomizeDiff|noSets|noSuppressors, t, p, false).shown:
			s.report(HashDisagrees, t, inSet, "its suppressor takes "+both+" for equal but the set's hash does not, so the diff stays", fix)
			return
		case inList.shown && inSet.hidden && s.try(noCustomizeDiff|noSuppressors, t, p, false).hidden:
			s.report(HashDisagrees, t, inSet, "its suppressor tells "+both+" apart but the set's hash does not, so the change plans nothing", fix)
			return
		}
	}
}

package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/coverage"
	"github.com/inplace/inplace/internal/engine"
)

// Audit returns the wrong plans of a resource, in the order of its attributes.
func Audit(ctx context.Context, r Resource) ([]Finding, Summary, error) {
	s := newSubject(ctx, r)
	obstacle := s.begin()
	hidden := coverage.Check{Name: "hidden changes"}
	dropped := coverage.Check{Name: "dropped unknown values"}
	invalid := coverage.Check{Name: "invalid plans"}
	crashes := coverage.Check{Name: "crashes"}
	var findings []Finding
	for a := range s.root.below() {
		v := s.audit(a)
		if v.finding != nil {
			findings = append(findings, *v.finding)
		}
		count(&hidden.Attributes, a, v.notChanged)
		count(&dropped.Attributes, a, v.notUnknown)
		count(&crashes.Attributes, a, v.notPlanned)
		if s.legacy {
			v.notPlanned = errLegacy
		}
		count(&invalid.Attributes, a, v.notPlanned)
	}
	for _, m := range s.mishaps {
		findings = append(findings, s.mishapFinding(m))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return findings, s.summary(obstacle, hidden, dropped, invalid, crashes), s.fatal()
}

// A verdict is the audit of one attribute. Each error says why a check did not cover it.
type verdict struct {
	finding                            *Finding
	notPlanned, notChanged, notUnknown error
}

func (s *subject) audit(a *attribute) verdict {
	s.current = a
	var set draft
	err := s.unfit(a)
	if err == nil {
		set, err = s.setting(a)
	}
	if err == nil {
		_, err = s.state(set)
	}
	if err != nil {
		return verdict{notPlanned: err, notChanged: err, notUnknown: err}
	}
	if !a.isRequired() {
		// These only look for mishaps. A removal is often hidden on purpose.
		_, _ = s.change(set, set.without(a))
		_, _ = s.change(set.without(a), set)
	}
	if a.isBlock() {
		return verdict{}
	}

	var v verdict
	change, err := s.firstChange(a, set)
	if err == nil && change.plan.Action == engine.NoOp {
		if change, v.finding = s.explainHidden(a, change); change.plan.Action == engine.NoOp {
			if v.finding == nil && isDocument(set[a.path]) {
				return verdict{notChanged: errDocument, notUnknown: errDocument}
			}
			return v // an unknown value would be hidden for the same reason
		}
	}
	if isRefusal(err) {
		err = errRefused
	}
	if err != nil {
		return verdict{notChanged: err, notUnknown: err}
	}
	v.finding, v.notUnknown = s.checkUnknown(a, change)
	return v
}

// firstChange plans a change of a to the first other value that the provider takes.
func (s *subject) firstChange(a *attribute, before draft) (planned, error) {
	const mostTries = 3
	tries, first := 0, error(nil)
	for after := range s.otherValues(before, a) {
		plan, err := s.change(before, after)
		if err == nil {
			return planned{before, after, plan}, nil
		}
		first = cmp.Or(first, err)
		var refusal *rejection
		if tries++; tries == mostTries || needsAPI(err) || !errors.As(err, &refusal) {
			break
		}
	}
	return planned{}, cmp.Or(first, s.stopped, errOnlyOneValue)
}

// checkUnknown makes a unknown, from a state in which a known change shows.
func (s *subject) checkUnknown(a *attribute, control planned) (*Finding, error) {
	drops := func(plan engine.Plan) bool {
		return plan.Action != engine.Replace && a.in(plan.Planned).IsWhollyKnown()
	}
	plan, err := s.change(control.before, control.before.with(a, unknown))
	if err != nil || !drops(plan) {
		return nil, err
	}
	// A suppressor for a missing block takes the value 1 for a count, and an unknown for 0.
	if a.Type == cty.Number {
		if again, err := s.change(control.after, control.after.with(a, unknown)); err == nil && !drops(again) {
			return nil, nil
		}
	}
	fix := "return false from the suppressor unless the value is known in d.GetRawConfig(), as package diffsuppress does"
	switch {
	case !s.legacy:
		fix = "keep the state's value only if the config's is known, as strategy.Same and framework.Equivalent do"
	case a.Computed && a.Type.IsSetType():
		fix = "SDK v2 does this to a computed set; give the attribute a rule in a strategy.Table, and serve the provider through strategy.Server"
	}
	f := s.finding(SuppressesUnknown, a, plan,
		"a value that is known only after apply is left out of the plan, so the apply skips the change or fails with an inconsistent plan", fix)
	f.Control = s.control(fmt.Sprintf("the known value %s plans %s", s.show(a, control.after), noun(control.plan.Action)), control.plan)
	return &f, nil
}

func (s *subject) mishapFinding(m mishap) Finding {
	class, consequence := Crash, s.safe(m.err.Error(), m.plan.Prior.Value, m.plan.Config)
	fix := "return an error for a value that is empty, unknown or does not parse; the helpers of diffsuppress never panic, and a strategy.Table turns a condition's panic into an error"
	if !m.plan.Config.IsWhollyKnown() {
		consequence += ", for a value that is known only after apply"
	}
	var crash *engine.Crash
	switch {
	case !errors.As(m.err, &crash):
		class = InvalidPlan
		fix = "plan each configured value as the config or the state has it; strategy.Same hides a respelling only where Terraform allows that"
	case crash.Hung:
		fix = "if the plan waits for its API, let it fail at once or give it a deadline; strategy.Ask calls the API only for an attribute that changes"
	}
	f := s.finding(class, m.at, m.plan, consequence, fix)
	if m.control.Action != "" {
		f.Control = s.control("this plans "+noun(m.control.Action), m.control)
	}
	return f
}

package strategytest

import (
	"cmp"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/coverage"
)

const noValues = "no two valid values were found"

// covered counts, for each check, the attributes that it is about. A reason that is not
// empty holds for the whole resource.
func (s *subject) covered(targets []target, oversized int, reason string) coverage.Report {
	checks := []struct {
		name    string
		isAbout func(target) bool
		whyNot  func(target) string
	}{
		{"hidden changes", func(target) bool { return true }, s.whyNotHidden},
		{"suppressors and hashes", func(t target) bool { return t.has(hasSuppressor) }, s.whyNoValues},
		{"updates that do nothing", func(t target) bool { return !t.leaf().ForceNew }, s.whyNotUpdate},
		{"server defaults", func(t target) bool { return leftToServer(t.leaf()) && !t.leaf().Computed }, whyNotDefault},
	}
	var report coverage.Report
	for _, c := range checks {
		check := coverage.Check{Name: c.name}
		for _, t := range targets {
			switch {
			case isBlock(t.leaf()) || !c.isAbout(t):
			case reason != "":
				check.Attributes.Add(1, reason)
			default:
				check.Attributes.Add(1, c.whyNot(t))
			}
		}
		if oversized > 0 {
			check.Attributes.Add(oversized, coverage.ErrOversized.Error())
		}
		if check.Attributes.Total() > 0 {
			check.CountResource(reason)
		}
		report = append(report, check)
	}
	return report
}

func (s *subject) whyNoValues(t target) string {
	if s.samples(t.leaf()).guessed {
		return noValues
	}
	return ""
}

// whyNotHidden is empty too for an attribute that has nothing that could hide a change.
func (s *subject) whyNotHidden(t target) string {
	if !s.mayHide(t) {
		return ""
	}
	return cmp.Or(s.whyNoValues(t), s.whyNoPlan(t))
}

// whyNoPlan says why a change of the target cannot be planned as the resource is written.
func (s *subject) whyNoPlan(t target) string {
	switch err := s.try(asWritten, t, s.samples(t.leaf()).changes()[0], false).err; {
	case errors.Is(err, errCustomizeDiff):
		return "CustomizeDiff fails without a client"
	case err != nil:
		return "its plan fails"
	}
	return ""
}

func (s *subject) whyNotUpdate(t target) string {
	top := t[0].name
	create, update := s.code.create, s.code.update
	switch {
	case s.hasUpdate && update.uses(top):
		return ""
	case s.hasUpdate && !update.complete:
		return "the source of Update cannot be followed"
	case s.hasUpdate && !create.complete && !s.maySend(top):
		return "the source of Create cannot be followed"
	}
	return cmp.Or(s.whyNoValues(t), s.whyNoPlan(t))
}

func whyNotDefault(t target) string {
	if t.leaf().Description == "" {
		return "it has no description"
	}
	return ""
}

func mayHide(a *schema.Schema) bool { return hasSuppressor(a) || a.Set != nil || a.StateFunc != nil }

func (s *subject) mayHide(t target) bool { return s.customize != nil || t.has(mayHide) }

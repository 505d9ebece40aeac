package probe

import (
	"errors"

	"github.com/inplace/inplace/internal/coverage"
	"github.com/inplace/inplace/internal/engine"
)

var (
	errWriteOnly = errors.New("write-only, so state never has it")
	errNotAlone  = errors.New("it cannot be left out by itself")
	errLegacy    = errors.New("Terraform does not check the plans of SDK v2") //nolint:staticcheck // a name
	errDocument  = errors.New("it is a document whose fields only the provider knows")
	errRefused   = errors.New("the provider refuses each change")
	errOneBuild  = errors.New("only one of the builds has it")
)

// reason names the kind of an error, for counting. It is empty for nil.
func reason(err error) string {
	for _, known := range []error{coverage.ErrOversized, errWriteOnly, errNotAlone, errLegacy, errOneBuild, errOnlyOneValue, errUnsettled, errMadeUpState, errDocument, errRefused} {
		if errors.Is(err, known) {
			return known.Error()
		}
	}
	var crash *engine.Crash
	switch {
	case err == nil:
		return ""
	case errors.As(err, &crash):
		return "the provider crashes or hangs"
	case errors.Is(err, engine.ErrInvalidPlan):
		return "Terraform would reject the plan"
	case needsAPI(err):
		return "the plan calls the provider's API"
	}
	return "no valid config was found"
}

// count adds a to a tally, unless it is a block. The error says why it was not covered.
func count(tally *coverage.Tally, a *attribute, err error) {
	switch {
	case a.oversized:
		tally.Add(size(a.Field), coverage.ErrOversized.Error())
	case !a.isBlock():
		tally.Add(1, reason(err))
	}
}

// unfit returns why nothing can be learned of a, or nil.
func (s *subject) unfit(a *attribute) error {
	switch {
	case a.oversized:
		return coverage.ErrOversized
	case a.WriteOnly:
		return errWriteOnly
	}
	return s.stopped
}

// A Summary says how much of a resource was covered.
type Summary struct {
	Coverage coverage.Report
	// Obstacle is the provider's error, if the resource could not be planned at all.
	Obstacle string
}

// begin returns the error of planning the resource with what it requires, if any.
func (s *subject) begin() error {
	d, err := s.setting(s.root)
	if err == nil {
		_, err = s.state(d)
	}
	return err
}

func (s *subject) summary(obstacle error, checks ...coverage.Check) Summary {
	var summary Summary
	if obstacle != nil {
		summary.Obstacle = s.safe(obstacle.Error())
	}
	for _, check := range checks {
		check.CountResource(reason(obstacle))
		summary.Coverage = append(summary.Coverage, check)
	}
	return summary
}

package update

import (
	"context"
	"slices"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/record"
)

// A Strategy is what an author gives a resource: a table, and perhaps a planner.
// It is all that an adapter holds.
type Strategy struct {
	Table   *decide.Table
	Planner *Planner // nil if the resource's own update does everything
}

// Decide decides a plan. With a planner it also lists the steps for the warning,
// and fails if they cannot be ordered.
func (s Strategy) Decide(ctx context.Context, req decide.Request) (*decide.Decision, error) {
	decision, err := s.decide(ctx, req)
	if decided := traceOf(ctx).Decided; decided != nil {
		if err != nil {
			decided(decide.Refuse)
		} else {
			decided(decision.Action)
		}
	}
	return decision, err
}

func (s Strategy) decide(ctx context.Context, req decide.Request) (*decide.Decision, error) {
	decision, err := s.Table.Decide(ctx, req)
	if err != nil || s.Planner == nil || decision.Action == decide.Replace {
		return decision, err
	}
	plan, err := s.Planner.Plan(decision, decision.Power.Found)
	switch {
	case err == nil:
		decision.Outline = plan.outline()
	case !slices.ContainsFunc(decision.Values, decide.ChangedValue.Unknown): // else a value may yet mend it
		return nil, err
	}
	return decision, nil
}

// CheckCreate is [decide.Table.CheckCreate], for the second plan of a replacement.
func (s Strategy) CheckCreate(ctx context.Context, req decide.Request, note record.Note) error {
	req.ID = note.ID
	err := s.Table.CheckCreate(ctx, req, note.Reasons)
	if decided := traceOf(ctx).Decided; decided != nil && err != nil {
		decided(decide.Refuse)
	}
	return err
}

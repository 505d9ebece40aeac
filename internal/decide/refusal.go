package decide

import (
	"context"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// A Refusal is a strategy.RefusedError.
type Refusal struct {
	Headline string
	Reasons  []Reason
	Advice   string
	Location cty.Path
	// ByCeiling says that the user's own setting refuses, and no rule.
	ByCeiling bool
}

func (r *Refusal) Error() string {
	var causes []string
	for _, reason := range r.Reasons {
		causes = append(causes, reason.Path+": "+reason.Text)
	}
	text := r.Headline
	if len(causes) > 0 {
		text += " (" + strings.Join(causes, "; ") + ")"
	}
	if r.Advice != "" {
		text += ": " + r.Advice
	}
	return text
}

// refuse refuses the changes that have action a.
func (d *Decision) refuse(a Action, advice string) *Refusal {
	what := "cannot be changed this way"
	switch a {
	case Stop:
		what = "would have to be stopped"
	case Replace:
		what = "would have to be replaced"
	}
	refusal := &Refusal{Headline: d.Subject() + " " + what, Advice: advice, ByCeiling: a != Refuse}
	for _, reason := range d.Reasons {
		counts := a == Stop || !reason.Undecided
		if reason.Action == a && counts {
			refusal.Reasons = append(refusal.Reasons, reason)
		}
	}
	if len(refusal.Reasons) > 0 && refusal.Reasons[0].At != nil {
		refusal.Location = refusal.Reasons[0].At.SafeLocation()
	}
	return refusal
}

// checkCeilings returns the refusal of the first ceiling that forbids a, or nil.
func (d *Decision) checkCeilings(ctx context.Context, a Action) (*Refusal, error) {
	for _, limit := range d.Table.limits {
		if limit.Action != a || (limit.OfCreate && d.checksCreateLater) {
			continue
		}
		forbidden, err := limit.When.Holds(ctx, d.Resource)
		switch {
		case err != nil:
			return nil, err
		case forbidden == Yes:
			return d.refuse(a, limit.Advice), nil
		case forbidden == Undecided && a == Replace:
			// Terraform would destroy the resource before it asked again.
			return d.refuse(a, "whether that is allowed depends on a value that is not known yet; apply what it depends on first"), nil
		}
	}
	return nil, nil
}

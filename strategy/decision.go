package strategy

import (
	"errors"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// A Decision is what a table made of an update.
type Decision struct {
	// Action is the cost of the whole update.
	Action Action
	// Reasons explains it attribute by attribute, costliest first.
	Reasons []Reason
	// Recomputed lists the computed attributes to plan as unknown.
	Recomputed []cty.Path

	inner *decide.Decision
}

// A Reason says what the change of one attribute costs, and why.
type Reason struct {
	// Path is the attribute, with "*" for each element.
	Path   string
	Action Action
	Text   string
	// Undecided is set while the rule waits for an unknown value. An undecided
	// Stop counts towards the decision's Action; an undecided Replace does not.
	Undecided bool
	// Location addresses the change for Terraform. It ends at a set, and at a
	// collection that lost the element.
	Location cty.Path

	at *tree.Diff
}

// Warning returns what a plan should tell the user, or "" twice if the update
// costs no downtime. The summary has the resource's id, because Terraform shows
// equal summaries only once.
func (dec *Decision) Warning() (summary, detail string) {
	if dec.inner == nil {
		return "", ""
	}
	return dec.inner.Warning()
}

func newDecision(d *decide.Decision) *Decision {
	return &Decision{Action: Action(d.Action), Reasons: newReasons(d.Reasons), Recomputed: d.Recomputed, inner: d}
}

func newReasons(inner []decide.Reason) []Reason {
	var reasons []Reason
	for _, r := range inner {
		reasons = append(reasons, Reason{Path: r.Path, Action: Action(r.Action), Text: r.Text, Undecided: r.Undecided, Location: r.Location, at: r.At})
	}
	return reasons
}

// A RefusedError says that a rule or a ceiling does not allow an update.
type RefusedError struct {
	// Reasons are the changes that are refused.
	Reasons []Reason
	// Location is where a diagnostic should point. It is nil if that would show
	// the source line of a sensitive attribute.
	Location cty.Path

	message string
}

func (e *RefusedError) Error() string {
	if e.message != "" {
		return e.message
	}
	var made decide.Refusal // by a caller, who can set only the reasons
	for _, r := range e.Reasons {
		made.Reasons = append(made.Reasons, decide.Reason{Path: r.Path, Text: r.Text})
	}
	return made.Error()
}

// withRefusedError returns err, as a *RefusedError if it is a refusal.
func withRefusedError(err error) error {
	var refusal *decide.Refusal
	if !errors.As(err, &refusal) {
		return err
	}
	return &RefusedError{Reasons: newReasons(refusal.Reasons), Location: refusal.Location, message: err.Error()}
}

package strategy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// A Decision is what a table made of an update.
type Decision struct {
	// Action is the cost of the whole update.
	Action Action
	// Reasons explains it attribute by attribute, costliest first.
	Reasons []Reason
	// Recomputed lists the computed attributes to plan as unknown.
	Recomputed []cty.Path

	decider     *Decider
	root        *place
	units       []unit
	recomputing []string

	need, found, wanted Power
	marker              string // as in state
	home                Power  // as the marker says
	stops               bool
	losses              []string
	forbidden           *RefusedError // set if the machine may not be stopped
	steps               []string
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

	at *place
}

// Warning returns what a plan should tell the user, or "" twice if the update
// costs no downtime. The summary has the resource's id, because Terraform shows
// equal summaries only once.
func (dec *Decision) Warning() (summary, detail string) {
	var headline string
	var parts []string
	say := func(h string, paragraphs ...string) {
		if headline == "" {
			headline = h
		}
		parts = append(parts, paragraphs...)
	}
	if dec.Action == Replace {
		return dec.subject() + " will be replaced", dec.list(Replace, false)
	}
	if asked := dec.decider.depths.down(dec.wanted); dec.stops && (!asked || len(dec.losses) > 0) {
		if certain := dec.list(Stop, false); certain != "" || asked {
			say("will be stopped", certain)
		}
		if doubtful := dec.list(Stop, true); doubtful != "" {
			say("may be stopped", "Depending on a value that is not known yet:\n"+doubtful)
		}
		for _, loss := range dec.losses {
			say("", "The stop loses "+loss+".")
		}
	}
	if doubtful := dec.list(Replace, true); doubtful != "" {
		say("may need to be replaced", "This is planned as an update, but a value that is not known yet may need a replacement:\n"+doubtful,
			"If it does, the apply will report an inconsistent plan and touch nothing, and the next run will replace it.")
	}
	if dec.home != "" {
		say("has an unfinished update", fmt.Sprintf("An earlier update was interrupted. This one finishes it and leaves the %s %s.", dec.decider.table.Noun, dec.final()))
	} else if dec.marker != "" {
		say("has a marker that cannot be read", errUnreadableMarker.Error())
	}
	if headline == "" {
		return "", ""
	}
	if len(dec.steps) > 0 {
		say("", "Steps:\n"+numbered(dec.steps))
	}
	return dec.subject() + " " + headline, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")
}

func (dec *Decision) final() Power {
	if dec.wanted != "" {
		return dec.wanted
	}
	return dec.home
}

func numbered(lines []string) string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = fmt.Sprintf("  %d. %s", i+1, line)
	}
	return strings.Join(out, "\n")
}

func (dec *Decision) subject() string {
	return strings.TrimSpace(dec.decider.table.Noun + " " + dec.root.scope.ID)
}

func (dec *Decision) list(a Action, undecided bool) string {
	var lines []string
	for _, r := range dec.Reasons {
		if r.Action == a && r.Undecided == undecided {
			lines = append(lines, "  - "+r.Path+": "+r.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// A RefusedError says that a rule or a ceiling does not allow an update.
type RefusedError struct {
	// Reasons are the changes that are refused.
	Reasons []Reason
	// Location is where a diagnostic should point. It is nil if that would show
	// the source line of a sensitive attribute.
	Location cty.Path

	headline, advice string
}

func (e *RefusedError) Error() string {
	var causes []string
	for _, r := range e.Reasons {
		causes = append(causes, r.Path+": "+r.Text)
	}
	text := e.headline
	if len(causes) > 0 {
		text += " (" + strings.Join(causes, "; ") + ")"
	}
	if e.advice != "" {
		text += ": " + e.advice
	}
	return text
}

func (dec *Decision) refusal(a Action, what, advice string) error {
	e := &RefusedError{headline: dec.subject() + " " + what, advice: advice}
	for _, r := range dec.Reasons {
		if r.Action == a && (a == Stop || !r.Undecided) {
			e.Reasons = append(e.Reasons, r)
		}
	}
	if len(e.Reasons) > 0 {
		e.Location = e.Reasons[0].at.safeLocation()
	}
	return e
}

// safeLocation is location, or nil if the source line may show a secret.
func (p *place) safeLocation() cty.Path {
	if p.node.top().has((*node).isSensitive) {
		return nil
	}
	return first(p.location())
}

// quote spells a value for a reason that asks for it.
func (p *place) quote(v cty.Value) string {
	switch {
	case p.node.sensitive || !p.node.ty.IsPrimitiveType():
		return "the value"
	case !v.IsKnown():
		return "the new value"
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return strconv.Quote(v.AsString())
	}
	return text(v)
}

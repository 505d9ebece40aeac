package decide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A Decision is what a table made of an update.
type Decision struct {
	Table *Table
	// Resource is the change of the whole resource.
	Resource Change

	Action Action
	// Values are the smallest things that changed, each with its cost.
	Values []ChangedValue
	// Reasons explains Action, costliest first.
	Reasons []Reason
	// Recomputed lists the computed attributes to plan as unknown.
	Recomputed []cty.Path
	// Replacing lists the paths for which Terraform is to replace the resource.
	Replacing []cty.Path
	Power     PowerDecision
	// Outline is what the warning says of the steps. A planner fills it in.
	Outline Outline

	prices      *Table // Table, with or without its flags
	said        map[statement]bool
	recomputing []string // the patterns that Recomputed came from

	checksCreateLater bool
	kept              []*tree.Node // see Request
	notices           []*boundRule // those that hold
}

// An Outline is what a planner will do, as far as the user is told.
type Outline struct {
	Steps []string
	// Restarts says that the downtime comes from steps that interrupt the machine
	// by themselves, and not from a stop.
	Restarts bool
	// Irreversible lists the steps that cannot be undone.
	Irreversible []string
	// Permanent says that the author has called one of these changes irreversible,
	// which is worth a warning of its own. A step may also just lack an Undo.
	Permanent bool
}

// A statement is what a user sees of a reason.
type statement struct {
	path, text string
	action     Action
	undecided  bool
}

// A ChangedValue is a scalar that changed, or an empty block that came or went.
type ChangedValue struct {
	*tree.Diff
	Action Action
	Need   Power // the kind of stop, if it needs one

	matches []match
}

// A match is a rule that holds, or may hold, at a diff.
type match struct {
	rule      *boundRule
	at        *tree.Diff
	undecided bool
}

// A Reason is a strategy.Reason.
type Reason struct {
	Path      string
	Action    Action
	Text      string
	Undecided bool
	Location  cty.Path
	At        *tree.Diff // nil for an attribute that was added after binding
}

// A PowerDecision says what an update does to the power state.
type PowerDecision struct {
	Need   Power // the deepest stop that a rule needs, or ""
	Sure   bool  // some rule needs a stop whatever the unknown values turn out to be
	Found  Power // what the last refresh saw
	Wanted Power // what the config asks for, or ""

	Marker string // as the last refresh saw it
	Resume Power  // what Marker says to return to, or ""
	// Frozen says that Terraform will drop the update which finishes Marker's work.
	Frozen bool

	Stops  bool     // the update takes the machine deeper than Found
	Losses []string // what a stop costs besides uptime
	// Forbidden is why the machine may not be stopped, should it turn out to be
	// running at the time of the apply.
	Forbidden *Refusal
}

// Final returns the state that the plan leaves the machine in.
func (p PowerDecision) Final() Power { return cmp.Or(p.Wanted, p.Resume, p.Found) }

// Subject names the resource in messages.
func (d *Decision) Subject() string {
	return strings.TrimSpace(d.Table.Noun + " " + d.Resource.Scope.ID)
}

// Recomputes reports whether the decision plans the top-level attribute n as
// unknown.
func (d *Decision) Recomputes(n *tree.Node) bool { return slices.Contains(d.recomputing, n.Path) }

// recompute notes the computed attributes that the config leaves to the cloud.
func (d *Decision) recompute(patterns ...tree.Pattern) {
	for _, pattern := range patterns {
		if slices.Contains(d.recomputing, pattern.String()) {
			continue
		}
		d.recomputing = append(d.recomputing, pattern.String())
		d.Resource.Each(pattern, func(at *tree.Diff) {
			path, exact := at.Location()
			if exact && (at.Node.ReadOnly || at.Config().IsNull() || at.RevertsToEmpty()) {
				d.Recomputed = append(d.Recomputed, path)
			}
		})
	}
}

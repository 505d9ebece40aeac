package decide

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// A Force is a replacement that the host asks for, at a path whose value changes.
type Force struct {
	Location cty.Path
	Cause    Cause
}

// A Cause says when a Force may be cancelled.
type Cause int

const (
	// Unconditional stands whatever the table thinks.
	Unconditional Cause = iota
	// ByFlag is cancelled if the attribute did not really change.
	ByFlag
	// ByModifier is the answer of a function that compared the values at one position.
	// It is cancelled only if a rule such as Key or Same says that those are no change.
	ByModifier
)

// addForced takes the host's replacements into the decision.
func (d *Decision) addForced(forced []Force) {
	for _, force := range forced {
		at := d.Resource.AtLocation(force.Location)
		if at != nil && d.cancels(force, at) {
			continue
		}
		if at != nil && TakesOverFlag(at.Node) && force.Cause == ByFlag {
			continue // its rule decides
		}
		d.Replacing = append(d.Replacing, force.Location)
		reason := Reason{Action: Replace, Text: "the provider requires it", Location: force.Location, At: at}
		if at == nil {
			reason.Path = force.Location[0].(cty.GetAttrStep).Name
			d.addReason(reason)
			continue
		}
		for _, cause := range flaggedChanges(at) {
			reason.Path = cause.Node.Attribute().Path
			if cause.Node.Flagged() {
				reason.Text = impliedRule(cause.Node, Replace).Reason
			}
			d.addReason(reason)
		}
	}
}

func (d *Decision) cancels(force Force, at *tree.Diff) bool {
	switch n := at.Node; force.Cause {
	case ByFlag:
		return !at.ReallyChanged() && !at.HasBlankBlock()
	case ByModifier:
		comparedOtherwise := func(n *tree.Node) bool { return n.Key != nil || n.Lenient() }
		spoken := n.Inside(comparedOtherwise) || n.Has(comparedOtherwise)
		return spoken && at.New.IsKnown() && !at.ReallyChanged()
	}
	return false
}

// flaggedChanges returns at. For a set, which is all that a host names, it returns
// the flagged fields in it that changed, if there are any.
func flaggedChanges(at *tree.Diff) []*tree.Diff {
	var found []*tree.Diff
	var search func(*tree.Diff)
	search = func(diff *tree.Diff) {
		for _, part := range diff.Changes() {
			if part.Node.Flagged() {
				found = append(found, part)
			} else {
				search(part)
			}
		}
	}
	if at.Node.IsSet() && !at.Node.ForceNew {
		search(at)
	}
	if len(found) == 0 {
		return []*tree.Diff{at}
	}
	return found
}

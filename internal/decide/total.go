package decide

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// total gathers the changed values into the decision's action and reasons.
func (d *Decision) total() {
	replaced := len(d.Replacing) > 0 || slices.ContainsFunc(d.Values, func(v ChangedValue) bool { return v.Action == Replace })
	if replaced {
		d.Action = Replace
	}
	d.Reasons = slices.Grow(d.Reasons, len(d.Values))
	for _, value := range d.Values {
		if replaced && value.Action == Refuse {
			continue // only the change in place was refused
		}
		d.Action = max(d.Action, value.Action)
		d.Power.Need = d.Table.States.Deepest(d.Power.Need, value.Need)
		for _, m := range value.matches {
			if !replaced {
				d.recompute(m.rule.recomputed...)
			}
			d.Power.Sure = d.Power.Sure || (m.rule.Action == Stop && !m.undecided)
			if m.explains(value) {
				d.addReason(m.reason(value))
			}
		}
	}
	slices.SortStableFunc(d.Reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(b.Action, a.Action), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Text, b.Text))
	})
}

// addReason adds a reason unless another element has given the same one.
func (d *Decision) addReason(reason Reason) {
	s := statement{reason.Path, reason.Text, reason.Action, reason.Undecided}
	if d.said[s] {
		return
	}
	if d.said == nil {
		d.said = make(map[statement]bool, len(d.Values))
	}
	d.said[s] = true
	if reason.Location == nil {
		reason.Location, _ = reason.At.Location()
		if reason.Action == Replace && !reason.Undecided {
			d.Replacing = append(d.Replacing, reason.Location)
		}
	}
	d.Reasons = append(d.Reasons, reason)
}

// explains reports whether the user should hear of the match: it set the value's
// cost, it may yet replace the resource, or it warns of a change made in place.
func (m match) explains(value ChangedValue) bool {
	if m.undecided && m.rule.Action > Stop {
		return m.rule.Action == Replace
	}
	return m.rule.Action == value.Action || (m.rule.Warns && value.Action.InPlace())
}

func (m match) reason(value ChangedValue) Reason {
	reason := Reason{Path: value.Node.Attribute().Path, Action: m.rule.Action, Text: m.rule.Reason, Undecided: m.undecided, At: value.Diff}
	switch onValue := m.at == value.Diff; {
	case !onValue && m.rule.When.IsSet():
		reason.Path = m.at.Node.Attribute().Path // the condition is about what encloses the value
	case onValue && len(m.rule.pattern.Only) > 0:
		reason.Path = m.rule.pattern.String()
	}
	if strings.Contains(reason.Text, "{") {
		n := m.at.Node
		reason.Text = strings.NewReplacer("{old}", quote(n, m.at.Old), "{new}", quote(n, m.at.New)).Replace(reason.Text)
	}
	return reason
}

// quote spells a value of n for a reason that asks for it.
func quote(n *tree.Node, v cty.Value) string {
	switch {
	case n.Sensitive || !n.Type.IsPrimitiveType():
		return "the value"
	case !v.IsKnown():
		return "the new value"
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return strconv.Quote(v.AsString())
	}
	return tree.Text(v)
}

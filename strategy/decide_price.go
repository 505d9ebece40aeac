package strategy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// A unit is the smallest thing that changed: a scalar, or an empty block that
// came or went.
type unit struct {
	*place
	action  Action
	need    Power // for a Stop
	matches []match
}

// A match is a rule that holds, or may hold, at a place.
type match struct {
	rule      *boundRule
	at        *place
	undecided bool
}

// visit evaluates the rules at p and below. Those in outer hold already.
func (dec *Decision) visit(ctx context.Context, p *place, outer []match) error {
	matches := slices.Clip(outer)
	if p.node.overridden {
		matches = nil
	}
	for _, r := range p.node.rules {
		if !r.covers(p) {
			continue
		}
		t, err := r.when.holds(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.node.label(), err)
		}
		if t != no {
			guessed := p.guess && (r.when.set() || !p.unknown())
			matches = append(matches, match{r, p, t == undecided || guessed})
		}
	}
	if len(p.changes) == 0 {
		dec.units = append(dec.units, dec.price(p, matches))
	}
	for _, c := range p.changes {
		if err := dec.visit(ctx, c, matches); err != nil {
			return err
		}
	}
	return nil
}

// price settles the action of one unit.
func (dec *Decision) price(p *place, matches []match) unit {
	matches = slices.Clone(matches)
	if !slices.ContainsFunc(matches, func(m match) bool { return !m.undecided }) && !p.node.readOnly {
		if fallback := dec.decider.fallback(p.node); fallback != nil {
			// It applies only if no undecided rule turns out to.
			doubt := p.guess && !p.unknown() || slices.ContainsFunc(matches, func(m match) bool { return m.rule.action < fallback.action })
			matches = append(matches, match{fallback, p, doubt})
		}
	}
	u := unit{place: p, matches: matches}
	for i, m := range matches {
		a := m.rule.action
		switch {
		case a == Refuse && !p.new.IsKnown():
			matches[i].undecided = true // the value may turn out unchanged
			a = Live
		case m.undecided && m.rule.evenIfUnknown:
			matches[i].undecided = false
		case m.undecided && a > Stop:
			a = Live
		case a == Stop:
			u.need = dec.decider.depths.deepest(u.need, cmp.Or(m.rule.depth, Stopped))
		}
		u.action = max(u.action, a)
	}
	return u
}

// fallback returns the rule for a change of n that nothing matched, or nil. A
// block that comes or goes with no field set costs what its cheapest field does.
func (d *Decider) fallback(n *node) *boundRule {
	a := d.table.Default
	if leaves := n.leaves(); !n.isLeaf() && len(leaves) > 0 {
		a = Refuse
		for _, leaf := range leaves {
			floor, _ := d.floor(leaf)
			a = min(a, floor)
		}
	} else if slices.ContainsFunc(n.reaching(), (*boundRule).always) {
		return nil
	}
	reasons := map[Action]string{Stop: "it cannot be changed without downtime", Replace: "it cannot be changed in place", Refuse: "it cannot be changed"}
	return &boundRule{Rule: On(n.path).rule(a, reasons[a]), pattern: pattern{node: n}}
}

// total gathers the units into the decision's action and reasons.
func (dec *Decision) total() {
	for _, name := range dec.root.scope.Forced {
		p := dec.root.child(name)
		dec.Reasons = append(dec.Reasons, Reason{Path: name, Action: Replace, Text: "the provider requires it", Location: cty.GetAttrPath(name), at: p})
	}
	replaced := len(dec.Reasons) > 0 || slices.ContainsFunc(dec.units, func(u unit) bool { return u.action == Replace })
	if replaced {
		dec.Action = Replace
	}
	type said struct {
		path, text string
		action     Action
		undecided  bool
	}
	seen := make(map[said]bool, len(dec.units))
	dec.Reasons = slices.Grow(dec.Reasons, len(dec.units))
	for _, u := range dec.units {
		if u.action == Refuse && replaced {
			continue
		}
		dec.Action = max(dec.Action, u.action)
		dec.need = dec.decider.depths.deepest(dec.need, u.need)
		for _, m := range u.matches {
			if !replaced {
				dec.recompute(m.rule.recomputed)
			}
			a := m.rule.action
			if a != u.action && (a != Replace || !m.undecided) || m.undecided && a == Refuse {
				continue
			}
			r := m.reason(u)
			if id := (said{r.Path, r.Text, a, m.undecided}); !seen[id] {
				seen[id], r.Location = true, first(u.location())
				dec.Reasons = append(dec.Reasons, r)
			}
		}
	}
	slices.SortStableFunc(dec.Reasons, func(a, b Reason) int {
		return cmp.Or(cmp.Compare(b.Action, a.Action), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Text, b.Text))
	})
}

func first(p cty.Path, _ bool) cty.Path { return p }

func (m match) reason(u unit) Reason {
	r := Reason{Path: u.node.label(), Action: m.rule.action, Text: m.rule.reason, Undecided: m.undecided, at: u.place}
	if m.rule.when.set() && m.at != u.place {
		r.Path = m.at.node.label()
	}
	if len(m.rule.only) > 0 && m.at == u.place {
		r.Path = m.rule.String()
	}
	if strings.Contains(r.Text, "{") {
		r.Text = strings.NewReplacer("{old}", m.at.quote(m.at.old), "{new}", m.at.quote(m.at.new)).Replace(r.Text)
	}
	return r
}

package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"

	"github.com/inplace/inplace/internal/verdict"
)

// A Request asks what it costs to take an existing resource from Old to New.
type Request struct {
	// ID names the resource in messages.
	ID string
	// Old and New are objects of the shape's type. New may hold unknown values.
	Old, New cty.Value
	// Config is the configuration behind New. The default is New itself.
	Config cty.Value
	// Meta is the provider's meta value, for [Ask] and [ProviderMaxAction].
	Meta any
	// Forced lists top-level attributes whose change replaces the resource by
	// some logic of the provider's own. Warnings and ceilings cover them too.
	Forced []string

	applying   bool                   // what is still unknown is the cloud's to choose
	touched    func(name string) bool // rules out top-level attributes early
	suppressed func(*place) bool      // applies the schema's suppressors
	err        error
}

// Between returns the request to go from one struct to another. See [ShapeOf].
func Between[S any](old, new S) Request {
	shape := ShapeOf[S]()
	if shape.err != nil {
		return Request{err: shape.err}
	}
	before, errOld := gocty.ToCtyValue(old, shape.Type)
	after, errNew := gocty.ToCtyValue(new, shape.Type)
	return Request{Old: before, New: after, err: errors.Join(errOld, errNew)}
}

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

// Decide prices the changes in req. If the table or a ceiling refuses them, the
// error is a [*RefusedError].
func (d *Decider) Decide(ctx context.Context, req Request) (*Decision, error) {
	root, err := d.open(req)
	if err != nil {
		return nil, err
	}
	dec := &Decision{decider: d, root: root}
	err = guard(func() error { return dec.decide(ctx) })
	if v := verdict.From(ctx); !req.applying {
		v.Decided, v.Action, v.Redact = true, int(dec.Action), root.redactText
		if err != nil {
			v.Action = int(Refuse)
		}
	}
	if err != nil {
		return nil, root.redact(err)
	}
	return dec, nil
}

// Respelled returns the strings and whole sets in req that are written anew but
// mean the same, by a [Same] rule. It runs no condition.
func (d *Decider) Respelled(req Request) ([]cty.Path, error) {
	root, err := d.open(req)
	if err != nil {
		return nil, err
	}
	var paths []cty.Path
	err = guard(func() error {
		paths = root.respelled()
		return nil
	})
	return paths, root.redact(err)
}

// open returns the place of the whole resource.
func (d *Decider) open(req Request) (*place, error) {
	if req.err != nil {
		return nil, req.err
	}
	for _, v := range []cty.Value{req.Old, req.New} {
		if !v.Type().IsObjectType() || !present(v) {
			return nil, errors.New("a request needs an object for Old and for New")
		}
	}
	s := &scope{Request: req, sdk: d.sdk, memo: map[any]any{}}
	s.root = &place{scope: s, node: d.root, old: req.Old, new: req.New}
	return s.root, nil
}

func (dec *Decision) decide(ctx context.Context) error {
	if dec.root.differs() {
		if err := dec.visit(ctx, dec.root, nil); err != nil {
			return err
		}
	}
	dec.total()
	switch dec.Action {
	case Refuse:
		return dec.refusal(Refuse, "cannot be changed this way", "")
	case Replace:
		return dec.checkLimits(ctx, Replace)
	}
	if err := dec.decidePower(ctx); err != nil {
		return err
	}
	if outline := dec.decider.outline; outline != nil && !dec.root.scope.applying {
		var err error
		dec.steps, err = outline(dec)
		return err
	}
	return nil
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
	seen := map[said]bool{}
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

// recompute notes the computed attributes that the config leaves to the cloud.
func (dec *Decision) recompute(patterns []pattern) {
	for _, pt := range patterns {
		if slices.Contains(dec.recomputing, pt.String()) {
			continue
		}
		dec.recomputing = append(dec.recomputing, pt.String())
		dec.root.each(pt, func(p *place) {
			if path, exact := p.location(); exact && (p.node.readOnly || p.config().IsNull()) {
				dec.Recomputed = append(dec.Recomputed, path)
			}
		})
	}
}

// checkLimits holds action a against the ceilings.
func (dec *Decision) checkLimits(ctx context.Context, a Action) error {
	for _, l := range dec.decider.limits {
		if l.action != a {
			continue
		}
		t, err := l.when.holds(ctx, dec.root)
		switch {
		case err != nil:
			return err
		case t == yes && a == Stop:
			return dec.refusal(a, "would have to be stopped", l.advice)
		case t == yes:
			return dec.refusal(a, "would have to be replaced", l.advice)
		case t == undecided && a == Replace:
			return dec.refusal(a, "would have to be replaced", "whether that is allowed depends on a value that is not known yet; apply what it depends on first")
		}
	}
	return nil
}

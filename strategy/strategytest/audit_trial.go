package strategytest

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/strategy"
)

// A trial is one planned change of a target.
type trial struct {
	pair
	state, config cty.Value
	action        engine.Action
	// shown says that the plan changes the target, and hidden that it does
	// not. Neither holds if the plan failed.
	shown, hidden bool
	// stateOnly says that a table prices the change as None.
	stateOnly bool
	// others has the other top-level attributes that the plan changes.
	others []string
	// unknowns counts the unknown values that are planned in and around it.
	unknowns int
	err      error
}

// try plans a change of the target, from the state that its old value leaves.
func (s *subject) try(w without, t target, p pair, crowded bool) trial {
	tr := trial{pair: p, config: s.config(t, p.after, crowded)}
	if p.before.Type() != cty.NilType {
		if tr.state, tr.err = s.create(w, s.config(t, p.before, crowded)); tr.err != nil {
			return tr
		}
	}
	var priced pricing
	ctx := priced.watch(context.Background())
	var plan engine.Plan
	if plan, tr.err = s.plan(ctx, w, tr.state, tr.config); tr.err != nil {
		return tr
	}
	tr.action, tr.shown = plan.Action, plan.Action == engine.Replace
	tr.stateOnly = priced.decided && priced.action == strategy.None
	for _, path := range plan.Changed {
		if top, _, _ := strings.Cut(path, "."); top == t[0].name {
			tr.shown = true
		} else {
			tr.others = append(tr.others, top)
		}
	}
	tr.hidden = !tr.shown
	tr.unknowns = unknowns(plan.Get(t[0].name))
	return tr
}

func unknowns(v cty.Value) (n int) {
	if !v.IsKnown() {
		return 1
	}
	if !v.IsWhollyKnown() {
		for it := v.ElementIterator(); it.Next(); {
			_, e := it.Element()
			n += unknowns(e)
		}
	}
	return n
}

// tryOffline is try for the resource as written, or without its CustomizeDiff
// if that cannot run here.
func (s *subject) tryOffline(t target, p pair, crowded bool) trial {
	tr := s.try(asWritten, t, p, crowded)
	if errors.Is(tr.err, errCustomizeDiff) {
		return s.try(noCustomizeDiff, t, p, crowded)
	}
	return tr
}

func (s *subject) report(class Class, t target, tr trial, consequence, fix string) {
	f := Finding{
		Class: class, Attribute: s.name + "." + t.String(), Consequence: consequence, Fix: fix,
		State: render(s.schema, tr.state), Config: render(s.schema, tr.config),
	}
	if probe.IsServersOwn(t[len(t)-1].name, t.leaf().Computed) {
		s.retired = append(s.retired, f)
		return
	}
	s.findings = append(s.findings, f)
}

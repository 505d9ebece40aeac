package probe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guess"
	"github.com/inplace/inplace/internal/tree"
)

// errUnsettled is wrapped by the error for a config that no state made here agrees with.
var errUnsettled = errors.New("its plan is not empty right after a create")

// A filler stands in for the cloud, and gives a value to a computed field.
type filler func(name string, typ cty.Type) cty.Value

// errMadeUpState is wrapped by the error for a change that fails in a different way from
// each state made here.
var errMadeUpState = errors.New("it needs a state that only an apply can make")

// fillers returns the ways of filling in a state, the one that last worked first.
func (s *subject) fillers() []int {
	order := make([]int, len(ways))
	for i := range order {
		order[i] = (s.filler + i) % len(ways)
	}
	return order
}

// ways has the way of SDK v2, which stores zeros, last. The framework's custom types may
// refuse those.
var ways = [...]filler{withSample, withNull, withTime, withZero}

// state returns a state against which the draft plans nothing. Without one, there would
// be no telling which part of a plan a change has caused.
func (s *subject) state(d draft) (cty.Value, error) {
	return once(s.states, d.key(), func() (cty.Value, error) {
		created, err := s.create(d)
		if err != nil {
			return cty.NilVal, err
		}
		if s.legacy && len(s.states) == 0 {
			s.filler = len(ways) - 1
		}
		var first error
		for _, way := range s.fillers() {
			state, err := s.settle(created, ways[way])
			if err == nil {
				s.filler = way
				return state, nil
			}
			first = cmp.Or(first, err)
		}
		return cty.NilVal, first
	})
}

// fromOtherStates plans again a change that was refused, in case the values that stand in
// for the cloud's are to blame. A refusal stands only if it is the same from each state.
func (s *subject) fromOtherStates(before draft, refused engine.Plan, refusal error) (engine.Plan, error) {
	created, _ := s.create(before) // it has a state
	verdict := refusal
	for _, way := range s.fillers() {
		state, err := s.settle(created, ways[way])
		if err != nil || state.RawEquals(refused.Prior.Value) {
			continue
		}
		plan, err := s.answer(state, refused.Config)
		// An empty plan means that the value which stands in is the very one to be set.
		if err == nil && plan.Action != engine.NoOp {
			s.filler = way
			return plan, nil
		}
		if err == nil || err.Error() != refusal.Error() {
			verdict = fmt.Errorf("%w: %s", errMadeUpState, refusal.Error())
		}
	}
	return refused, verdict
}

// settle makes a state of a planned create. If the config then plans an update, that is
// taken as applied too, once.
func (s *subject) settle(plan engine.Plan, fill filler) (cty.Value, error) {
	for range 2 {
		state := filled("", plan.Planned, fill)
		if s.legacy && tree.Empty(state.GetAttr("id")) { // SDK v2 would take it for gone
			attributes := state.AsValueMap()
			attributes["id"] = cty.StringVal("test")
			state = cty.ObjectVal(attributes)
		}
		var err error
		if plan, err = s.answer(state, plan.Config); err != nil {
			return cty.NilVal, err
		}
		if plan.Action == engine.NoOp {
			return state, nil
		}
	}
	return cty.NilVal, fmt.Errorf("%w: %s", errUnsettled, strings.Join(plan.Changed, ", "))
}

// filled returns v, the value of the named field, with nothing unknown in it.
func filled(name string, v cty.Value, fill filler) cty.Value {
	switch typ := v.Type(); {
	case !v.IsKnown():
		return fill(name, typ)
	case v.IsWhollyKnown():
		return v
	case typ.IsObjectType(), typ.IsMapType():
		parts := v.AsValueMap()
		for key, part := range parts {
			parts[key] = filled(key, part, fill)
		}
		if typ.IsMapType() {
			return cty.MapVal(parts)
		}
		return cty.ObjectVal(parts)
	}
	elements := v.AsValueSlice()
	for i, element := range elements {
		elements[i] = filled(name, element, fill)
	}
	switch {
	case v.Type().IsSetType():
		return cty.SetVal(elements)
	case v.Type().IsListType():
		return cty.ListVal(elements)
	}
	return cty.TupleVal(elements)
}

func withNull(_ string, typ cty.Type) cty.Value { return cty.NullVal(typ) }

func withZero(_ string, typ cty.Type) cty.Value {
	switch {
	case typ == cty.String:
		return cty.StringVal("")
	case typ == cty.Number:
		return cty.Zero
	case typ == cty.Bool:
		return cty.False
	case typ.IsListType():
		return cty.ListValEmpty(typ.ElementType())
	case typ.IsSetType():
		return cty.SetValEmpty(typ.ElementType())
	case typ.IsMapType():
		return cty.MapValEmpty(typ.ElementType())
	}
	return cty.NullVal(typ)
}

func withSample(name string, typ cty.Type) cty.Value {
	if typ != cty.String {
		return withZero(name, typ)
	}
	return cty.StringVal(append(guess.ForName(name), "test")[0])
}

func withTime(name string, typ cty.Type) cty.Value {
	if typ != cty.String {
		return withZero(name, typ)
	}
	return withSample("timestamp", typ)
}

// change plans one draft against the state that another leaves.
func (s *subject) change(before, after draft) (engine.Plan, error) {
	return once(s.changes, before.key()+after.key(), func() (engine.Plan, error) {
		state, err := s.state(before)
		if err != nil {
			return engine.Plan{}, err
		}
		config, err := s.config(after)
		if err != nil {
			return engine.Plan{}, err
		}
		plan, err := s.answer(state, config)
		if isRefusal(err) {
			if _, errCreate := s.create(after); errCreate == nil {
				return s.fromOtherStates(before, plan, err)
			}
		}
		return plan, err
	})
}

package probe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// errUnsettled is wrapped by the error for a config that no state made here agrees with.
var errUnsettled = errors.New("its plan is not empty right after a create")

// A filler stands in for the cloud, and gives a value to a computed field.
type filler func(name string, typ cty.Type) cty.Value

// state returns a state against which the draft plans nothing. Without one, there would
// be no telling which part of a plan a change has caused.
func (s *subject) state(d draft) (cty.Value, error) {
	return once(s.states, d.key(), func() (cty.Value, error) {
		created, err := s.create(d)
		if err != nil {
			return cty.NilVal, err
		}
		// SDK v2 stores zeros. The framework's custom types may refuse them.
		fillers := []filler{withSample, withNull}
		if s.legacy {
			fillers = []filler{withZero, withSample}
		}
		var first error
		for i := range fillers {
			at := (s.filler + i) % len(fillers)
			state, err := s.settle(created, fillers[at])
			if err == nil {
				s.filler = at
				return state, nil
			}
			first = cmp.Or(first, err)
		}
		return cty.NilVal, first
	})
}

// settle makes a state of a planned create. If the config then plans an update, that is
// taken as applied too, once.
func (s *subject) settle(plan engine.Plan, fill filler) (cty.Value, error) {
	for range 2 {
		state := filled("", plan.Planned, fill)
		if s.legacy && state.GetAttr("id").RawEquals(cty.StringVal("")) {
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
	return cty.StringVal(append(forName(name), "test")[0])
}

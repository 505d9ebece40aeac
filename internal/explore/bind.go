package explore

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	hclcty "github.com/zclconf/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tfdir"
)

// bindHints names the hint that does not fit the resource.
func (s *subject) bindHints() error {
	s.hints.values = map[string][]cty.Value{}
	for _, h := range s.Hints.Resources {
		if h.Type != s.Type {
			continue
		}
		for _, path := range h.Leave {
			if _, err := s.attributeAt(path); err != nil {
				return err
			}
		}
		s.hints.leave = append(s.hints.leave, h.Leave...)
		if absent, _ := h.ImportID.Value(nil); !absent.IsNull() {
			s.hints.importID = h.ImportID
		}
		if h.Values.IsNull() {
			continue
		}
		values := engine.FromHCL(h.Values)
		if !values.Type().IsObjectType() {
			return fmt.Errorf("the hints for %s: values must map each path to a list", s.Type)
		}
		for _, path := range slices.Sorted(maps.Keys(values.AsValueMap())) {
			if err := s.bindValues(path, values.GetAttr(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *subject) attributeAt(path string) (*attribute, error) {
	if a := s.root.find(path); a.path == path && a != s.root {
		return a, nil
	}
	return nil, fmt.Errorf("the hints for %s: there is no attribute %q to set; write a path as a table does, such as disk.*.gb", s.Type, path)
}

func (s *subject) bindValues(path string, list cty.Value) error {
	a, err := s.attributeAt(path)
	if err != nil {
		return err
	}
	if !list.Type().IsTupleType() {
		return fmt.Errorf("the hints for %s: %s needs a list of values", s.Type, path)
	}
	for i, given := range list.AsValueSlice() {
		v, err := a.ValueOf(given)
		switch {
		case err != nil:
			return fmt.Errorf("the hints for %s: value %d of %s must be a %s", s.Type, i+1, path, a.Type.FriendlyName())
		case s.widens(a, a.in(s.base), v):
			return fmt.Errorf("the hints for %s: value %d of %s would empty or widen a name, a path or a prefix", s.Type, i+1, path)
		}
		s.hints.values[path] = append(s.hints.values[path], v)
	}
	return nil
}

// importID returns the id that imports what a state holds.
func (s *subject) importID(state engine.State) (string, error) {
	if s.hints.importID == nil {
		return idOf(state), nil
	}
	scope := s.Dir.Functions()
	scope.Variables = map[string]hclcty.Value{"self": engine.ToHCL(state.Value)}
	id, diags := s.hints.importID.Value(scope)
	if diags.HasErrors() {
		return "", tfdir.WithoutValues(diags)
	}
	return textOf(engine.FromHCL(id)), nil
}

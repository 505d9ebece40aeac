package strategytest

import (
	"fmt"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/engine"
)

// overlay parses bodies into attrs, a later one winning.
func overlay(attrs map[string]cty.Value, what string, bodies ...string) error {
	for _, body := range bodies {
		v, err := engine.Parse(body)
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		maps.Copy(attrs, v.AsValueMap())
	}
	return nil
}

func (d Driver) config(bodies ...string) (cty.Value, error) {
	attrs := map[string]cty.Value{}
	if err := overlay(attrs, "base", d.Base); err != nil {
		return cty.NilVal, err
	}
	block := d.Resource.SchemaMap()
	maps.DeleteFunc(attrs, func(name string, _ cty.Value) bool {
		a, ok := block[name]
		return name == "id" || ok && !a.Optional && !a.Required
	})
	err := overlay(attrs, "config", bodies...)
	return cty.ObjectVal(attrs), err
}

func (d Driver) state(body string) (cty.Value, error) {
	attrs := map[string]cty.Value{}
	if err := overlay(attrs, "base", d.Base); err != nil {
		return cty.NilVal, err
	}
	block := d.Resource.SchemaMap()
	maps.Copy(attrs, withDefaults(block, cty.ObjectVal(attrs)).AsValueMap())
	for name, v := range attrs {
		switch a := block[name]; {
		case a == nil:
		case a.WriteOnly:
			delete(attrs, name)
		case a.StateFunc != nil && settable(a) && a.Type == schema.TypeString && v.Type() == cty.String && v.IsKnown() && !v.IsNull():
			attrs[name] = cty.StringVal(a.StateFunc(v.AsString()))
		}
	}
	err := overlay(attrs, "state", body)
	return withDefaults(block, cty.ObjectVal(attrs)), err
}

// withDefaults gives a parsed state what it omits and a real one would have:
// the schema's defaults. What does not fit the schema is left for the engine
// to report, as is a DefaultFunc that fails.
func withDefaults(block map[string]*schema.Schema, v cty.Value) cty.Value {
	if !v.Type().IsObjectType() {
		return v
	}
	attrs := map[string]cty.Value{}
	maps.Copy(attrs, v.AsValueMap())
	for name, a := range block {
		given, ok := attrs[name]
		switch {
		case ok && isBlock(a) && given.Type().IsTupleType():
			elems := given.AsValueSlice()
			for i, e := range elems {
				elems[i] = withDefaults(children(a), e)
			}
			attrs[name] = cty.TupleVal(elems)
		case !ok && !isCollection(a):
			if def, _ := a.DefaultValue(); def != nil {
				attrs[name] = cty.StringVal(fmt.Sprint(def)) // The engine converts it.
			}
		}
	}
	return cty.ObjectVal(attrs)
}

package strategytest

import (
	"cmp"
	"context"
	"errors"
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

func (d Driver) config(r *engine.Resource, bodies ...string) (cty.Value, error) {
	attrs := map[string]cty.Value{}
	if err := overlay(attrs, "base", d.Base); err != nil {
		return cty.NilVal, err
	}
	maps.DeleteFunc(attrs, func(name string, _ cty.Value) bool {
		f := r.Schema().Field(name)
		return f != nil && (f.ReadOnly || (name == "id" && f.Computed))
	})
	err := overlay(attrs, "config", bodies...)
	return cty.ObjectVal(attrs), err
}

func (d Driver) state(ctx context.Context, r *engine.Resource, body string) (cty.Value, error) {
	base, own := map[string]cty.Value{}, map[string]cty.Value{}
	if err := cmp.Or(overlay(base, "base", d.Base), overlay(own, "state", body)); err != nil {
		return cty.NilVal, err
	}
	if d.Resource == nil {
		return asCreated(ctx, r, base, own)
	}
	block := d.Resource.SchemaMap()
	maps.Copy(base, withDefaults(block, cty.ObjectVal(base)).AsValueMap())
	for name, v := range base {
		switch a := block[name]; {
		case a == nil:
		case a.WriteOnly:
			delete(base, name)
		case a.StateFunc != nil && settable(a) && a.Type == schema.TypeString && v.Type() == cty.String && v.IsKnown() && !v.IsNull():
			base[name] = cty.StringVal(a.StateFunc(v.AsString()))
		}
	}
	maps.Copy(base, own)
	return withDefaults(block, cty.ObjectVal(base)), nil
}

// asCreated returns a state with a row's own values, and otherwise the known values of the
// plan that would create it. The protocol tells of defaults in no other way.
func asCreated(ctx context.Context, r *engine.Resource, base, own map[string]cty.Value) (cty.Value, error) {
	all := maps.Clone(base)
	maps.Copy(all, own)
	config, err := r.ConfigOf(cty.ObjectVal(all))
	if err != nil {
		return cty.NilVal, fmt.Errorf("state: %w", err)
	}
	plan, err := r.Answer(ctx, engine.State{}, config)
	if err != nil && !errors.Is(err, engine.ErrInvalidPlan) {
		return cty.NilVal, fmt.Errorf("state: its defaults are unknown, because it could not be created: %w", err)
	}
	for name, v := range base {
		if _, isOwn := own[name]; !isOwn && (name == "id" || r.Schema().Field(name).ReadOnly) {
			own[name] = v
		}
	}
	return laidOver(knownParts(plan.Planned), cty.ObjectVal(own), r.Type()), nil
}

// laidOver returns planned, with the values that given has in their place. The blocks of a
// set have no places, and stay as planned.
func laidOver(planned, given cty.Value, typ cty.Type) cty.Value {
	if !hasElements(planned) || given.IsNull() || !given.CanIterateElements() {
		return given
	}
	holdsBlocks := typ.IsCollectionType() && typ.ElementType().IsObjectType()
	switch {
	case typ.IsObjectType() && !keyed(given): // written as a block
		return laidOver(planned, given.Index(cty.Zero), typ)
	case typ.IsObjectType():
		fields := planned.AsValueMap()
		for name, v := range given.AsValueMap() {
			fields[name] = laidOver(fields[name], v, typ.AttributeType(name))
		}
		return cty.ObjectVal(fields)
	case holdsBlocks && typ.IsSetType():
		return planned
	case holdsBlocks && typ.IsListType() && planned.LengthInt() == given.LengthInt():
		blocks := planned.AsValueSlice()
		for i, v := range given.AsValueSlice() {
			blocks[i] = laidOver(blocks[i], v, typ.ElementType())
		}
		return cty.TupleVal(blocks)
	}
	return given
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

package framework

import (
	"context"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/inplace/inplace/internal/tree"
)

func emptyIsNull(n *tree.Node) bool { return n.EmptyIsNull }

// mayStay reports whether a plan may keep a value of n that the config leaves out.
func mayStay(n *tree.Node) bool { return n.EmptyIsNull || n.Keeps }

// getsNullDefault reports whether n is served as computed, with a default of null.
// Terraform lets only a computed attribute keep an empty or an imported value that the
// config leaves out. The default makes leaving it out go on meaning null.
//
// A set is kept as a whole, so its fields need neither. The framework lets nothing that
// is computed hold a write-only attribute.
func (l layout) getsNullDefault(n *tree.Node) bool {
	optional := !n.ReadOnly && slices.Contains(l.optional, n.Path)
	return mayStay(n) && optional && !n.HoldsWriteOnly() && !n.Inside((*tree.Node).IsSet)
}

// withNullDefaults returns s with the defaults that its tree needs.
func (l layout) withNullDefaults(s schema.Schema, root *tree.Node) schema.Schema {
	if !root.Has(mayStay) {
		return s
	}
	return rewrite(reflect.ValueOf(s), "", func(path string, part reflect.Value) {
		found, err := root.Resolve(path, false)
		if err != nil || !l.getsNullDefault(found.Node) {
			return
		}
		var null nullDefault
		switch t := part.Interface().(schema.Attribute).GetType().(type) {
		case attr.TypeWithElementType:
			null.elements = t.ElementType()
		case attr.TypeWithAttributeTypes:
			null.fields = t.AttributeTypes()
		}
		part.FieldByName("Computed").SetBool(true)
		part.FieldByName("Default").Set(reflect.ValueOf(null))
	}).Interface().(schema.Schema)
}

// A nullDefault is the default of any attribute. For a string, number or bool, the
// response holds null from the start.
type nullDefault struct {
	elements attr.Type            // of a collection
	fields   map[string]attr.Type // of an object
}

func (nullDefault) Description(context.Context) string               { return "value defaults to null" }
func (d nullDefault) MarkdownDescription(ctx context.Context) string { return d.Description(ctx) }

func (nullDefault) DefaultBool(context.Context, defaults.BoolRequest, *defaults.BoolResponse) {}

func (nullDefault) DefaultFloat32(context.Context, defaults.Float32Request, *defaults.Float32Response) {
}

func (nullDefault) DefaultFloat64(context.Context, defaults.Float64Request, *defaults.Float64Response) {
}

func (nullDefault) DefaultInt32(context.Context, defaults.Int32Request, *defaults.Int32Response) {}

func (nullDefault) DefaultInt64(context.Context, defaults.Int64Request, *defaults.Int64Response) {}

func (nullDefault) DefaultNumber(context.Context, defaults.NumberRequest, *defaults.NumberResponse) {}

func (nullDefault) DefaultString(context.Context, defaults.StringRequest, *defaults.StringResponse) {}

func (nullDefault) DefaultDynamic(context.Context, defaults.DynamicRequest, *defaults.DynamicResponse) {
}

func (d nullDefault) DefaultObject(_ context.Context, _ defaults.ObjectRequest, resp *defaults.ObjectResponse) {
	resp.PlanValue = types.ObjectNull(d.fields)
}

func (d nullDefault) DefaultList(_ context.Context, _ defaults.ListRequest, resp *defaults.ListResponse) {
	resp.PlanValue = types.ListNull(d.elements)
}

func (d nullDefault) DefaultMap(_ context.Context, _ defaults.MapRequest, resp *defaults.MapResponse) {
	resp.PlanValue = types.MapNull(d.elements)
}

func (d nullDefault) DefaultSet(_ context.Context, _ defaults.SetRequest, resp *defaults.SetResponse) {
	resp.PlanValue = types.SetNull(d.elements)
}

package framework

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/inplace/inplace/internal/decide"
)

// An observer runs a plan modifier, and records what it did for ModifyPlan. That can
// neither see a modifier's request to replace nor take it back, so the observer holds
// the request back, and ModifyPlan makes those that stand.
type observer struct {
	modifier
	// cause is what the modifier's request to replace counts as.
	cause decide.Cause
	// probes says to find out whether the modifier makes a value unknown by itself,
	// where the framework has done so already.
	probes bool
}

// observe runs one of the twelve kinds of modifier. Their requests and responses have
// the same fields, and no interface in common.
func observe[Request, Response any](ctx context.Context, o observer, modify func(context.Context, Request, *Response), req Request, resp *Response) {
	in, out := reflect.ValueOf(req), reflect.ValueOf(resp).Elem()
	given := field[attr.Value](in, "PlanValue")
	markedUnknown := given.IsUnknown() && field[attr.Value](in, "ConfigValue").IsNull()
	var seen observation
	if o.probes && markedUnknown && !field[tfsdk.State](in, "State").Raw.IsNull() {
		seen.MadeUnknown = makesUnknown(ctx, modify, req, *resp)
	}

	modify(ctx, req, resp)

	planned := field[attr.Value](out, "PlanValue")
	_, respells := o.modifier.(equivalent)
	seen.Respelled = respells && !planned.Equal(given)
	seen.MadeUnknown = planned.IsUnknown() && (seen.MadeUnknown || !given.IsUnknown())
	seen.Replaces = field[bool](out, "RequiresReplace")
	if !seen.Respelled && !seen.MadeUnknown && !seen.Replaces {
		return
	}
	seen.Cause = o.cause
	seen.Path = stepsOf(ctyPath(field[path.Path](in, "Path")))
	out.FieldByName("RequiresReplace").SetBool(false)
	diags := out.FieldByName("Diagnostics").Addr().Interface().(*diag.Diagnostics)
	diags.Append(putObservation(ctx, field[privateState](out, "Private"), seen)...)
}

// makesUnknown runs a modifier on copies, as if nothing had changed, and reports
// whether it plans an unknown value even then.
func makesUnknown[Request, Response any](ctx context.Context, modify func(context.Context, Request, *Response), req Request, resp Response) bool {
	in, out := reflect.ValueOf(&req).Elem(), reflect.ValueOf(&resp).Elem()
	in.FieldByName("PlanValue").Set(in.FieldByName("StateValue"))
	out.FieldByName("PlanValue").Set(in.FieldByName("StateValue"))
	private := out.FieldByName("Private")
	private.Set(reflect.New(private.Type().Elem()))
	modify(ctx, req, &resp)
	return field[attr.Value](out, "PlanValue").IsUnknown()
}

func field[T any](of reflect.Value, name string) T { return of.FieldByName(name).Interface().(T) }

func (o observer) PlanModifyBool(ctx context.Context, req planmodifier.BoolRequest, resp *planmodifier.BoolResponse) {
	observe(ctx, o, o.modifier.(planmodifier.Bool).PlanModifyBool, req, resp)
}

func (o observer) PlanModifyDynamic(ctx context.Context, req planmodifier.DynamicRequest, resp *planmodifier.DynamicResponse) {
	observe(ctx, o, o.modifier.(planmodifier.Dynamic).PlanModifyDynamic, req, resp)
}

func (o observer) PlanModifyFloat32(ctx context.Context, req planmodifier.Float32Request, resp *planmodifier.Float32Response) {
	observe(ctx, o, o.modifier.(planmodifier.Float32).PlanModifyFloat32, req, resp)
}

func (o observer) PlanModifyFloat64(ctx context.Context, req planmodifier.Float64Request, resp *planmodifier.Float64Response) {
	observe(ctx, o, o.modifier.(planmodifier.Float64).PlanModifyFloat64, req, resp)
}

func (o observer) PlanModifyInt32(ctx context.Context, req planmodifier.Int32Request, resp *planmodifier.Int32Response) {
	observe(ctx, o, o.modifier.(planmodifier.Int32).PlanModifyInt32, req, resp)
}

func (o observer) PlanModifyInt64(ctx context.Context, req planmodifier.Int64Request, resp *planmodifier.Int64Response) {
	observe(ctx, o, o.modifier.(planmodifier.Int64).PlanModifyInt64, req, resp)
}

func (o observer) PlanModifyList(ctx context.Context, req planmodifier.ListRequest, resp *planmodifier.ListResponse) {
	observe(ctx, o, o.modifier.(planmodifier.List).PlanModifyList, req, resp)
}

func (o observer) PlanModifyMap(ctx context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	observe(ctx, o, o.modifier.(planmodifier.Map).PlanModifyMap, req, resp)
}

func (o observer) PlanModifyNumber(ctx context.Context, req planmodifier.NumberRequest, resp *planmodifier.NumberResponse) {
	observe(ctx, o, o.modifier.(planmodifier.Number).PlanModifyNumber, req, resp)
}

func (o observer) PlanModifyObject(ctx context.Context, req planmodifier.ObjectRequest, resp *planmodifier.ObjectResponse) {
	observe(ctx, o, o.modifier.(planmodifier.Object).PlanModifyObject, req, resp)
}

func (o observer) PlanModifySet(ctx context.Context, req planmodifier.SetRequest, resp *planmodifier.SetResponse) {
	observe(ctx, o, o.modifier.(planmodifier.Set).PlanModifySet, req, resp)
}

func (o observer) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	observe(ctx, o, o.modifier.(planmodifier.String).PlanModifyString, req, resp)
}

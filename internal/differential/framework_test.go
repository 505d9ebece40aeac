package differential

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

func serveFramework(attributes []attribute, table *strategy.Table) (tfprotov5.ProviderServer, error) {
	newResource := func() resource.Resource { return thing{attributes} }
	if table != nil {
		newResource = framework.WithTable(newResource, *table)
	}
	return providerserver.NewProtocol5(things{newResource})(), nil
}

type things struct{ newResource func() resource.Resource }

func (things) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse)    {}
func (things) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (things) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (things) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

func (p things) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{p.newResource}
}

type thing struct{ attributes []attribute }

func (thing) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (thing) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (thing) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (thing) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = engine.TypeName
}

func (t thing) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes, resp.Schema.Blocks = frameworkSchema(t.attributes)
}

func (thing) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw, _ = tftypes.Transform(req.Plan.Raw, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		switch {
		case v.IsKnown():
			return v, nil
		case v.Type().Is(tftypes.String):
			return tftypes.NewValue(tftypes.String, "cloud"), nil
		}
		return tftypes.NewValue(v.Type(), nil), nil
	})
}

// ModifyPlan is the hook of the top-level attributes that are not strings.
func (t thing) ModifyPlan(_ context.Context, _ resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	for _, a := range t.attributes {
		if a.is(setByHook) && a.kind != text {
			resp.RequiresReplace.Append(path.Root(a.name))
		}
	}
}

// A custom modifier is what an author writes for a trait of a string.
type custom trait

func (custom) Description(context.Context) string         { return "" }
func (custom) MarkdownDescription(context.Context) string { return "" }

func (c custom) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	var trigger types.String
	req.Config.GetAttribute(ctx, path.Root("trigger"), &trigger)
	triggered := trigger.ValueString() == "b" && req.ConfigValue.IsNull() && !req.State.Raw.IsNull()
	switch {
	case trait(c) == recomputedIf && triggered:
		resp.PlanValue = types.StringUnknown()
	case trait(c) == setByHook && triggered:
		resp.PlanValue = types.StringValue("c")
		resp.RequiresReplace = true
	case trait(c) == suppressed && req.StateValue.ValueString() != "" && strings.EqualFold(req.StateValue.ValueString(), req.ConfigValue.ValueString()):
		resp.PlanValue = req.StateValue
	}
}

// modifiers returns the stock modifiers of one kind that an attribute's traits ask for.
func modifiers[M any](a attribute, keepState, replace, replaceIfConfigured func() M) []M {
	var all []M
	if a.is(keepsState) && !a.blocks() {
		all = append(all, keepState())
	}
	if a.is(forceNew) {
		all = append(all, replace())
	}
	if a.is(replacesIf) && a.kind != text {
		all = append(all, replaceIfConfigured())
	}
	return all
}

func stringModifiers(a attribute) []planmodifier.String {
	var all []planmodifier.String
	for _, t := range []trait{recomputedIf, setByHook, suppressed} {
		if a.is(t) {
			all = append(all, custom(t))
		}
	}
	all = append(all, modifiers(a, stringplanmodifier.UseStateForUnknown, stringplanmodifier.RequiresReplace, nil)...)
	if a.is(replacesIf) {
		sortsBefore := func(_ context.Context, req planmodifier.StringRequest, resp *stringplanmodifier.RequiresReplaceIfFuncResponse) {
			resp.RequiresReplace = req.PlanValue.ValueString() < req.StateValue.ValueString()
		}
		// As some providers do, it takes the description of RequiresReplace.
		description := stringplanmodifier.RequiresReplace().Description(context.Background())
		all = append(all, stringplanmodifier.RequiresReplaceIf(sortsBefore, description, description))
	}
	return all
}

func frameworkSchema(all []attribute) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	var element attr.Type = types.StringType
	for _, a := range all {
		optional, isComputed := !a.is(readOnly), a.is(computed) || a.is(readOnly) || a.is(withDefault)
		lists := modifiers(a, listplanmodifier.UseStateForUnknown, listplanmodifier.RequiresReplace, listplanmodifier.RequiresReplaceIfConfigured)
		sets := modifiers(a, setplanmodifier.UseStateForUnknown, setplanmodifier.RequiresReplace, setplanmodifier.RequiresReplaceIfConfigured)
		var nested schema.NestedBlockObject
		nested.Attributes, nested.Blocks = frameworkSchema(a.fields)
		switch a.kind {
		case text:
			s := schema.StringAttribute{Optional: optional, Computed: isComputed, WriteOnly: a.is(writeOnly), PlanModifiers: stringModifiers(a)}
			if a.is(withDefault) {
				s.Default = stringdefault.StaticString("c")
			}
			attributes[a.name] = s
		case number:
			s := schema.Int64Attribute{Optional: optional, Computed: isComputed}
			s.PlanModifiers = modifiers(a, int64planmodifier.UseStateForUnknown, int64planmodifier.RequiresReplace, int64planmodifier.RequiresReplaceIfConfigured)
			if a.is(withDefault) {
				s.Default = int64default.StaticInt64(2)
			}
			attributes[a.name] = s
		case flag:
			s := schema.BoolAttribute{Optional: optional, Computed: isComputed}
			s.PlanModifiers = modifiers(a, boolplanmodifier.UseStateForUnknown, boolplanmodifier.RequiresReplace, boolplanmodifier.RequiresReplaceIfConfigured)
			if a.is(withDefault) {
				s.Default = booldefault.StaticBool(true)
			}
			attributes[a.name] = s
		case textList:
			attributes[a.name] = schema.ListAttribute{Optional: true, Computed: isComputed, ElementType: element, PlanModifiers: lists}
		case textSet:
			attributes[a.name] = schema.SetAttribute{Optional: true, Computed: isComputed, ElementType: element, PlanModifiers: sets}
		case textMap:
			maps := modifiers(a, mapplanmodifier.UseStateForUnknown, mapplanmodifier.RequiresReplace, mapplanmodifier.RequiresReplaceIfConfigured)
			attributes[a.name] = schema.MapAttribute{Optional: true, Computed: isComputed, ElementType: element, PlanModifiers: maps}
		case blockList:
			blocks[a.name] = schema.ListNestedBlock{NestedObject: nested, PlanModifiers: lists}
		case blockSet:
			blocks[a.name] = schema.SetNestedBlock{NestedObject: nested, PlanModifiers: sets}
		case oneItem:
			objects := modifiers(a, objectplanmodifier.UseStateForUnknown, objectplanmodifier.RequiresReplace, objectplanmodifier.RequiresReplaceIfConfigured)
			blocks[a.name] = schema.SingleNestedBlock{Attributes: nested.Attributes, Blocks: nested.Blocks, PlanModifiers: objects}
		}
	}
	return attributes, blocks
}

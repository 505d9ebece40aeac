package framework_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

func TestMistakesFailTheProvidersSchema(t *testing.T) {
	s := serverSchema()
	delete(s.Attributes, "id")
	s.Attributes["zone"] = schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplaceIfConfigured()}}
	newResource := func() resource.Resource { return &server{schema: s} }
	table := strategy.Table{Recovery: "unfinished", Rules: []strategy.Rule{strategy.On("disk.*.g").Live(), strategy.On("image").Live()}}

	_, err := engine.New(t.Context(), serve(framework.WithTable(newResource, table), nil), "inplace_server", "")
	for _, want := range []string{
		`did you mean "disk.*.gb"?`, "image: RequiresReplace contradicts", "schema of inplace_server", "size: no rule", "drop Recovery",
	} {
		require.ErrorContains(t, err, want)
	}
	require.NotContains(t, err.Error(), "timeouts")

	_, err = engine.New(t.Context(), serve(framework.WithPlanner(newResource, strategy.Planner[*machine]{}), nil), "inplace_server", "")
	require.ErrorContains(t, err, "the planner has no Open")
	require.ErrorContains(t, err, "id: a planner needs")
}

// complete has every optional interface, and notes which are called.
type complete struct {
	*server
	called *[]string
}

func (c complete) note(name string) { *c.called = append(*c.called, name) }

func (c complete) Configure(context.Context, resource.ConfigureRequest, *resource.ConfigureResponse) {
	c.note("Configure")
}

func (c complete) ConfigValidators(context.Context) []resource.ConfigValidator {
	c.note("ConfigValidators")
	return nil
}

func (c complete) ValidateConfig(context.Context, resource.ValidateConfigRequest, *resource.ValidateConfigResponse) {
	c.note("ValidateConfig")
}

func (c complete) ImportState(context.Context, resource.ImportStateRequest, *resource.ImportStateResponse) {
	c.note("ImportState")
}

func (c complete) MoveState(context.Context) []resource.StateMover {
	c.note("MoveState")
	return nil
}

func (c complete) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	c.note("UpgradeState")
	return nil
}

func (c complete) IdentitySchema(context.Context, resource.IdentitySchemaRequest, *resource.IdentitySchemaResponse) {
	c.note("IdentitySchema")
}

func (c complete) UpgradeIdentity(context.Context) map[int64]resource.IdentityUpgrader {
	c.note("UpgradeIdentity")
	return nil
}

func TestOptionalInterfaces(t *testing.T) {
	var called []string
	ctx := t.Context()
	r := framework.WithTable(func() resource.Resource { return complete{&server{schema: serverSchema()}, &called} }, serverTable())()
	r.(resource.ResourceWithConfigure).Configure(ctx, resource.ConfigureRequest{}, nil)
	r.(resource.ResourceWithConfigValidators).ConfigValidators(ctx)
	r.(resource.ResourceWithValidateConfig).ValidateConfig(ctx, resource.ValidateConfigRequest{}, nil)
	r.(resource.ResourceWithImportState).ImportState(ctx, resource.ImportStateRequest{}, nil)
	r.(resource.ResourceWithMoveState).MoveState(ctx)
	r.(resource.ResourceWithUpgradeState).UpgradeState(ctx)
	r.(resource.ResourceWithIdentity).IdentitySchema(ctx, resource.IdentitySchemaRequest{}, nil)
	r.(resource.ResourceWithUpgradeIdentity).UpgradeIdentity(ctx)
	require.Equal(t, []string{
		"Configure", "ConfigValidators", "ValidateConfig", "ImportState", "MoveState", "UpgradeState", "IdentitySchema", "UpgradeIdentity",
	}, called)

	plain := framework.WithTable(newServer, serverTable())
	require.NotImplements(t, (*resource.ResourceWithIdentity)(nil), plain())
	require.Empty(t, plain().(resource.ResourceWithMoveState).MoveState(ctx))
	require.Empty(t, plain().(resource.ResourceWithUpgradeState).UpgradeState(ctx))
	_, err := drive(t, plain, nil).Import(ctx, "i-1")
	require.ErrorContains(t, err, "Import Not Implemented")
}

func TestNestedAttributesInProtocol6(t *testing.T) {
	s := schema.Schema{Attributes: map[string]schema.Attribute{
		"extra": schema.DynamicAttribute{Optional: true},
		"pools": schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"disk": schema.SingleNestedAttribute{Optional: true, Attributes: map[string]schema.Attribute{
				"gb": schema.Int64Attribute{Optional: true, MarkdownDescription: "In `GB`."},
			}},
		}}},
	}}
	newResource := framework.WithTable(func() resource.Resource { return &server{schema: s} }, strategy.Table{Default: strategy.Live, Describe: true, Rules: []strategy.Rule{
		strategy.On("pools.*.disk.gb").When(strategy.Shrinks).Replace("x"),
	}})
	provider, ty := providerserver.NewProtocol6(testProvider{resource: newResource})(), s.Type().TerraformType(t.Context())

	schemas, err := provider.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	gb := schemas.ResourceSchemas["inplace_server"].Block.Attributes[1].NestedType.Attributes[0].NestedType.Attributes[0]
	require.Equal(t, "In `GB`. Changing this replaces the resource when it shrinks.", gb.Description)

	value := func(gb string) *tfprotov6.DynamicValue {
		return &tfprotov6.DynamicValue{JSON: []byte(`{"extra": {"type": ["list", "number"], "value": [` + gb + `]}, "pools": {"a": {"disk": {"gb": ` + gb + `}}}}`)}
	}
	resp, err := provider.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: "inplace_server", PriorState: value("2"), ProposedNewState: value("1"), Config: value("1"),
	})
	require.NoError(t, err)
	require.Len(t, resp.Diagnostics, 1)
	require.Equal(t, "resource will be replaced", resp.Diagnostics[0].Summary, resp.Diagnostics[0].Detail)
	want := tftypes.NewAttributePath().WithAttributeName("pools").WithElementKeyString("a").WithAttributeName("disk").WithAttributeName("gb")
	require.Equal(t, []*tftypes.AttributePath{want}, resp.RequiresReplace)
	planned, err := resp.PlannedState.Unmarshal(ty)
	require.NoError(t, err)
	config, err := value("1").Unmarshal(ty)
	require.NoError(t, err)
	require.True(t, planned.Equal(config), "%v", planned)
}

func TestAMissingStepIsAnErrorOfTheSchema(t *testing.T) {
	planner := strategy.Planner[*machine]{
		Table: strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{strategy.On("size").Stop("it is resized")}},
		Open:  func(_ context.Context, _ string, meta any) (*machine, error) { return meta.(*machine), nil },
	}
	var resp resource.SchemaResponse
	framework.WithPlanner(newServer, planner)().Schema(t.Context(), resource.SchemaRequest{}, &resp)
	require.Equal(t, "size: the table changes it in place, but no step is for it", resp.Diagnostics[0].Detail())
}

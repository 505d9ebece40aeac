package engine_test

import (
	"context"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
)

type gadgets struct{}

func (gadgets) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse)    {}
func (gadgets) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (gadgets) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (gadgets) DataSources(context.Context) []func() datasource.DataSource                        { return nil }
func (gadgets) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return gadget{} }}
}

type gadget struct{}

func (gadget) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "a_gadget"
}

func (gadget) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attrs := map[string]schema.Attribute{
		"size": schema.Int64Attribute{Optional: true},
		"kind": schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
	}
	resp.Schema = schema.Schema{
		Attributes: map[string]schema.Attribute{"serial": schema.StringAttribute{Computed: true}},
		Blocks: map[string]schema.Block{
			"boot":   schema.SingleNestedBlock{Attributes: attrs},
			"volume": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attrs}},
		},
	}
}

func (gadget) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics = resp.State.SetAttribute(ctx, path.Root("serial"), "s-1")
}

// Update forgets to give the serial a value.
func (gadget) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}
func (gadget) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (gadget) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func TestFramework(t *testing.T) {
	r, err := engine.New(t.Context(), providerserver.NewProtocol5(gadgets{})(), "a_gadget", ``)
	require.NoError(t, err)

	var res engine.Result
	for _, step := range []struct {
		config string
		want   engine.Action
	}{
		{`boot { kind = "a" }`, engine.Create},
		{`boot { kind = "a" }`, engine.NoOp},
		{`boot { kind = "b" }`, engine.Replace},
		{`boot { kind = "b" }; volume { kind = "c" }`, engine.Replace},
	} {
		res, err = r.Run(t.Context(), res.State, lines(step.config))
		require.NoError(t, err, step.config)
		require.Equal(t, step.want, res.Plan.Action, step.config)
		require.Equal(t, cty.StringVal("s-1"), res.State.Get("serial"))
	}

	res, err = r.Run(t.Context(), res.State, lines(`boot {; kind = "b"; size = 1; }; volume { kind = "c" }`))
	require.Equal(t, []string{"boot.size", "serial"}, res.Plan.Changed)
	require.ErrorContains(t, err, "unknown value")
	require.True(t, res.State.Get("serial").IsNull(), "state never holds an unknown")
}

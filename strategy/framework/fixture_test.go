package framework_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

var (
	optional = schema.StringAttribute{Optional: true}
	computed = schema.StringAttribute{Computed: true}
	kept     = schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
)

func serverSchema() schema.Schema {
	disk := schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
		"name": optional, "gb": schema.Int64Attribute{Optional: true}, "serial": computed,
	}}
	return schema.Schema{
		Attributes: map[string]schema.Attribute{
			"id": kept, "address": kept, "updated": computed, "unfinished": computed,
			"size": optional, "policy": optional, "max_action": optional, "note": optional,
			"image":    schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
			"password": schema.StringAttribute{Optional: true, Sensitive: true},
			"tags":     schema.MapAttribute{Optional: true, ElementType: types.StringType},
			"hosts":    schema.SetAttribute{Optional: true, ElementType: types.StringType},
		},
		Blocks: map[string]schema.Block{
			"disk":   schema.ListNestedBlock{NestedObject: disk},
			"volume": schema.SetNestedBlock{NestedObject: disk},
			"rule": schema.SetNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
				"host": optional, "zone": schema.StringAttribute{Optional: true, Computed: true},
			}}},
			"timeouts": schema.SingleNestedBlock{Attributes: map[string]schema.Attribute{"update": optional}},
		},
	}
}

// serverTable fits serverSchema, and its twin in SDK v2.
func serverTable() strategy.Table {
	fold := diffsuppress.CaseInsensitive()
	return strategy.Table{
		Noun: "server", Default: strategy.Live,
		Rules: []strategy.Rule{
			strategy.On("size").Stop("it is resized").Recomputes("address"),
			strategy.On("size").When(strategy.Transition(map[string][]string{"small": {"arm"}})).Refuse("the image cannot boot"),
			strategy.On("password").When(strategy.Unsets).Refuse("a password is needed"),
			strategy.On("tags.zone").Replace("it cannot move"),
			strategy.Key("disk", "name"), strategy.On("disk.*.gb").When(strategy.Shrinks).Replace("a disk cannot shrink"),
			strategy.Key("volume", "name"), strategy.On("volume.*.gb").When(strategy.Shrinks).Replace("a volume cannot shrink"),
			strategy.On("rule").Replace("rules are fixed"),
			strategy.Same("policy", diffsuppress.JSON()), strategy.Same("tags", fold), strategy.Same("hosts", fold),
			strategy.Same("rule.*.host", fold), strategy.Same("disk.*.name", fold),
		},
		Ceilings: []strategy.Ceiling{strategy.MaxAction("max_action")},
	}
}

// A machine is the cloud's side of one server.
type machine struct {
	size, note, marker string
	power              strategy.Power
	starts             int
	fail               map[string]int // how often each call is yet to fail
	calls              []string
}

func (m *machine) call(name string, effect func()) error {
	m.calls = append(m.calls, name)
	if m.fail[name] > 0 {
		m.fail[name]--
		return errors.New(name + " failed")
	}
	effect()
	return nil
}

func (m *machine) Power(context.Context) (strategy.Power, error) { return m.power, nil }
func (m *machine) ReadMarker(context.Context) (string, error)    { return m.marker, nil }

func (m *machine) WriteMarker(_ context.Context, value string) error {
	return m.call("mark "+value, func() { m.marker = value })
}

func (m *machine) SetPower(_ context.Context, to strategy.Power) error {
	return m.call(string(to), func() {
		if m.power = to; to == strategy.Running {
			m.starts++
		}
	})
}

// A server stores what it is given. With a machine, Read reports that.
type server struct {
	schema  schema.Schema
	machine *machine
}

func (*server) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "inplace_server"
}

func (s *server) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = s.schema
}

func store(plan tfsdk.Plan, state *tfsdk.State) {
	state.Raw, _ = tftypes.Transform(plan.Raw, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(tftypes.String, "i-1"), nil
		}
		return v, nil
	})
}

func (*server) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	store(req.Plan, &resp.State)
}

func (*server) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	store(req.Plan, &resp.State)
}

func (*server) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

func (s *server) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	m := s.machine
	if m == nil {
		return
	}
	if err := errors.Join(ctx.Err(), m.call("read", func() {})); err != nil {
		resp.Diagnostics.AddError(err.Error(), "")
		return
	}
	for name, value := range map[string]string{"size": m.size, "note": m.note, "unfinished": m.marker, "address": strings.Repeat("1", 1+m.starts)} {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), value)...)
	}
}

type testProvider struct {
	resource func() resource.Resource
	meta     any
}

func (testProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "inplace"
}

func (testProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (testProvider) DataSources(context.Context) []func() datasource.DataSource               { return nil }

func (p testProvider) Configure(_ context.Context, _ provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = p.meta
}

func (p testProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{p.resource}
}

func serve(newResource func() resource.Resource, meta any) tfprotov5.ProviderServer {
	return providerserver.NewProtocol5(testProvider{newResource, meta})()
}

func drive(t *testing.T, newResource func() resource.Resource, meta any) *engine.Resource {
	t.Helper()
	r, err := engine.New(t.Context(), serve(newResource, meta), "inplace_server", "")
	require.NoError(t, err)
	return r
}

// lines expands HCL that is written on one line.
var lines = strings.NewReplacer("; ", "\n", "{ ", "{\n", " }", "\n}").Replace

// change creates a resource from one config, and plans another.
func change(t *testing.T, r *engine.Resource, from, to string) (engine.Plan, error) {
	t.Helper()
	created, err := r.Run(t.Context(), engine.State{}, lines(from))
	require.NoError(t, err)
	return r.RefreshAndPlan(t.Context(), created.State, lines(to))
}

func newServer() resource.Resource { return &server{schema: serverSchema()} }

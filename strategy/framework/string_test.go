package framework_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy/framework"
)

// A site has no table. Its API replies in upper case.
type site struct {
	*server
	api *sync.Map // of siteModel, by id
}

type siteModel struct {
	ID       types.String                `tfsdk:"id"`
	Name     framework.String            `tfsdk:"name"`
	Protocol framework.String            `tfsdk:"protocol"`
	Aliases  []framework.String          `tfsdk:"aliases"`
	Hosts    []framework.String          `tfsdk:"hosts"`
	Tags     map[string]framework.String `tfsdk:"tags"`
}

func newSite(api *sync.Map) func() resource.Resource {
	fold := diffsuppress.CaseInsensitive()
	folded := framework.StringTypeOf(fold)
	modifiers := []planmodifier.String{framework.Equivalent(fold), stringplanmodifier.RequiresReplace()}
	s := schema.Schema{Attributes: attributes{
		"id":       computed,
		"name":     schema.StringAttribute{Required: true, CustomType: folded, PlanModifiers: modifiers},
		"protocol": schema.StringAttribute{Optional: true, Computed: true, CustomType: folded, PlanModifiers: modifiers, Default: stringdefault.StaticString("tcp")},
		"aliases":  schema.ListAttribute{Optional: true, ElementType: folded},
		"hosts":    schema.SetAttribute{Optional: true, ElementType: folded},
		"tags":     schema.MapAttribute{Optional: true, ElementType: folded},
	}}
	return func() resource.Resource { return site{&server{schema: s}, api} }
}

func (s site) save(m siteModel) siteModel {
	upper := func(v framework.String) framework.String {
		return framework.NewString(strings.ToUpper(v.ValueString()))
	}
	m.ID = m.Name.StringValue
	m.Name = upper(m.Name)
	m.Protocol = upper(m.Protocol)
	for _, elements := range [][]framework.String{m.Aliases, m.Hosts} {
		for i := range elements {
			elements[i] = upper(elements[i])
		}
	}
	slices.Reverse(m.Hosts)
	for key, v := range m.Tags {
		m.Tags[key] = upper(v)
	}
	s.api.Store(m.ID.ValueString(), m)
	return m
}

func (s site) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m siteModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, s.save(m))...)
}

func (s site) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m siteModel
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, s.save(m))...)
}

func (s site) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	m, _ := s.api.Load(idIn(ctx, req.State))
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (site) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (site) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	framework.RestoreComputed(req, resp)
}

func TestAStringTypeWithNoTableThroughTheCLI(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, protocol6 bool) {
		api := new(sync.Map)
		w := workspace(t, newSite(api), protocol6)
		const collections = `name = "web"; aliases = ["x", "y"]; hosts = ["h", "i"]; tags = {team = "ops"}`
		others := declare("plain", `name = "api"`) + declare("drifts", `name = "db"`)
		w.Config(declare("web", lines(collections)) + others)
		w.MustApply()

		drifted, _ := api.Load("db")
		model := drifted.(siteModel)
		model.Protocol = framework.NewString("UDP")
		api.Store("db", model)
		// Only the default is spelled otherwise in the state of this one.
		imported := declare("imported", `name = "API"`) + lines(`import { to = inplace_server.imported; id = "api" }`)
		w.Config(declare("web", lines(strings.Replace(collections, `"i"`, `"j"`, 1))) + others + imported)
		res := w.MustApply()
		require.Equal(t, map[string]engine.Action{"inplace_server.web": engine.Update, "inplace_server.drifts": engine.Replace}, res.Actions, res.Raw)
		require.Equal(t, "api", w.Attr("inplace_server.plain", "name"))
		require.Equal(t, "TCP", w.Attr("inplace_server.imported", "protocol"))
		w.RequireEmptyPlan()
	})
}

func TestStringValues(t *testing.T) {
	ctx := t.Context()
	typed := func(c diffsuppress.Comparer, text any) framework.String {
		v, err := framework.StringTypeOf(c).ValueFromTerraform(ctx, tftypes.NewValue(tftypes.String, text))
		require.NoError(t, err)
		return v.(framework.String)
	}
	fold := diffsuppress.CaseInsensitive()
	broken := diffsuppress.Canonical("broken", func(s string) (string, bool) { panic(s) })
	for _, c := range []struct {
		why             string
		reply, expected framework.String
		same            bool
	}{
		{"respelled", typed(fold, "A"), typed(fold, "a"), true},
		{"changed", typed(fold, "b"), typed(fold, "a"), false},
		{"either value may bring the comparer", framework.NewString("A"), typed(fold, "a"), true},
		{"with none, text is exact", framework.NewString("A"), framework.NewString("a"), false},
		{"null is not empty", typed(fold, nil), typed(fold, ""), false},
		{"nor is unknown", typed(fold, ""), typed(fold, tftypes.UnknownValue), false},
		{"a reply satisfies a relation", typed(diffsuppress.Reference(), "projects/p/networks/n"), framework.NewString("n"), true},
		{"which is one-way", typed(diffsuppress.Reference(), "n"), framework.NewString("projects/p/networks/n"), false},
		{"a panic is a difference", typed(broken, "hunter2"), framework.NewString("a"), false},
	} {
		same, diags := c.reply.StringSemanticEquals(ctx, c.expected)
		require.Equal(t, c.same, same, c.why)
		for _, d := range diags {
			require.NotContains(t, d.Summary()+d.Detail(), "hunter2")
		}
	}

	_, diags := types.ListValue(framework.StringTypeOf(fold), []attr.Value{framework.NewString("a"), framework.String{}})
	require.Empty(t, diags)
	require.False(t, typed(fold, "A").Equal(typed(fold, "a")))
	_, err := framework.StringTypeOf(fold).ValueFromTerraform(ctx, tftypes.NewValue(tftypes.Bool, true))
	require.Error(t, err)
	require.Panics(t, func() { framework.StringTypeOf(nil) })
}

package framework_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// A rotation plans its attribute as unknown while the note says that one is due.
type rotation struct{ replaces bool }

func (rotation) Description(context.Context) string         { return "" }
func (rotation) MarkdownDescription(context.Context) string { return "" }

func (r rotation) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	var note types.String
	if req.State.GetAttribute(ctx, path.Root("note"), &note); note.ValueString() == "due" {
		resp.PlanValue = types.StringUnknown()
		resp.RequiresReplace = r.replaces
	}
}

type attributes = map[string]schema.Attribute

// A foreignResource was not written for a table.
type foreignResource struct {
	why           string
	attributes    attributes
	blocks        map[string]schema.Block
	rules         []strategy.Rule
	before, after string
	want          engine.Action // "" for a refusal
	says          string
}

func (f foreignResource) constructor() func() resource.Resource {
	s := schema.Schema{Blocks: f.blocks, Attributes: attributes{
		"id": kept, "note": optional, "name": optional, "max_action": optional, "secret": schema.StringAttribute{Optional: true, WriteOnly: true},
	}}
	for name, attribute := range f.attributes {
		s.Attributes[name] = attribute
	}
	table := strategy.Table{Default: strategy.Live, Rules: f.rules, Ceilings: []strategy.Ceiling{strategy.MaxAction("max_action")}}
	return framework.WithTable(func() resource.Resource { return &server{schema: s} }, table)
}

func foreignResources() []foreignResource {
	const live = `max_action = "live"; `
	always := stringplanmodifier.RequiresReplace()
	sentence := always.Description(context.Background())
	shrinks := func(_ context.Context, req planmodifier.Int64Request, resp *int64planmodifier.RequiresReplaceIfFuncResponse) {
		resp.RequiresReplace = req.PlanValue.ValueInt64() < req.StateValue.ValueInt64()
	}
	gb := attributes{"gb": schema.Int64Attribute{Optional: true, PlanModifiers: []planmodifier.Int64{int64planmodifier.RequiresReplaceIf(shrinks, sentence, sentence)}}}
	text := func(computed bool, modifiers ...planmodifier.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Computed: computed, PlanModifiers: modifiers}
	}
	disks := func(field schema.Attribute) map[string]schema.Block {
		return map[string]schema.Block{"disk": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: attributes{"name": optional, "x": field}}}}
	}
	fold := []strategy.Rule{strategy.Same("name", diffsuppress.CaseInsensitive())}
	keyed := []strategy.Rule{strategy.Key("disk", "name")}
	return []foreignResource{
		{
			why:    "an added single block leaves out a computed flag",
			blocks: map[string]schema.Block{"boot": schema.SingleNestedBlock{Attributes: attributes{"zone": text(true, always)}}},
			after:  `boot {}`, want: engine.Replace, says: "boot.zone",
		},
		{why: "a condition that claims to be a flag lets growth pass", attributes: gb, before: `gb = 10`, after: `gb = 20`, want: engine.Update},
		{why: "and takes a Live rule", attributes: gb, rules: []strategy.Rule{strategy.On("gb").Live()}, before: `gb = 20`, after: `gb = 10`, want: engine.Replace, says: "gb: the provider requires it"},
		{why: "and is held by the ceiling", attributes: gb, before: `gb = 20`, after: live + `gb = 10`, says: "would have to be replaced"},
		{why: "in a keyed block it is not asked about another's value", blocks: disks(gb["gb"]), rules: keyed,
			before: `disk { name = "a"; x = 2 }; disk { name = "b"; x = 1 }`, after: `disk { name = "b"; x = 1 }; disk { name = "a"; x = 2 }`, want: engine.Update},
		{why: "if configured", attributes: attributes{"x": text(false, stringplanmodifier.RequiresReplaceIfConfigured())}, after: `x = "a"`, want: engine.Replace, says: "will be replaced"},
		{why: "and not if removed", attributes: attributes{"x": text(false, stringplanmodifier.RequiresReplaceIfConfigured())}, before: `x = "a"`, want: engine.Update},
		{why: "a custom modifier is held by the ceiling", attributes: attributes{"x": text(true, rotation{true})}, before: live + `note = "due"`, after: live + `note = "due"`, says: "would have to be replaced"},
		{why: "a rotation beside a write-only value", attributes: attributes{"x": text(true, rotation{})}, rules: fold,
			before: `note = "due"; secret = "a"`, after: `note = "due"; secret = "a"`, want: engine.Update},
		{why: "a rotation beside a respelling", attributes: attributes{"x": text(true, rotation{})}, rules: fold,
			before: `note = "due"; name = "a"`, after: `note = "due"; name = "A"`, want: engine.Update},
		{why: "one with a flag", attributes: attributes{"x": text(true, rotation{}, always)}, rules: fold,
			before: `note = "due"; name = "a"`, after: `note = "due"; name = "A"`, want: engine.Replace, says: "will be replaced"},
		{why: "one that is not due", attributes: attributes{"x": text(true, rotation{}, always)}, rules: fold, before: `name = "a"`, after: `name = "A"`, want: engine.NoOp},
		{why: "the framework's own unknown stays cancelled", attributes: attributes{"x": text(true, always)}, after: `note = "a"`, want: engine.Update},
		{why: "the last flagged element is removed", blocks: disks(text(false, always)), before: `disk { x = "a" }; disk { x = "b" }`, after: `disk { x = "a" }`, want: engine.Update},
		{why: "null becomes empty", after: `x = []`, want: engine.Replace, says: "x: it cannot be changed in place", attributes: attributes{
			"x": schema.ListAttribute{Optional: true, ElementType: types.StringType, PlanModifiers: []planmodifier.List{listplanmodifier.RequiresReplace()}},
		}},
		{why: "keyed blocks with a kept flag are reordered", blocks: disks(text(true, stringplanmodifier.UseStateForUnknown(), always)), rules: keyed,
			before: `disk { name = "a"; x = "1" }; disk { name = "b"; x = "2" }`, after: `disk { name = "b" }; disk { name = "a" }`, want: engine.Update},
	}
}

func TestForeignResources(t *testing.T) {
	for _, f := range foreignResources() {
		t.Run(f.why, func(t *testing.T) {
			r := drive(t, f.constructor(), nil)
			plan, err := change(t, r, f.before, f.after)
			require.Equal(t, f.want, plan.Action, "%v", err)
			require.Contains(t, fmt.Sprint(plan.Diagnostics), f.says)
			require.Equal(t, f.says == "", len(plan.Diagnostics) == 0, plan.Diagnostics)
			if err == nil {
				applied, err := r.Apply(t.Context(), plan)
				require.NoError(t, err)
				require.Empty(t, applied.State.Private, "what the modifiers recorded is not stored")
			}
		})
	}
}

func TestForeignResourcesThroughTheCLI(t *testing.T) {
	for _, f := range foreignResources() {
		t.Run(f.why, func(t *testing.T) {
			t.Parallel()
			w := clitest.Serve(t, func() tfprotov5.ProviderServer { return serve(f.constructor(), nil) })
			w.Config("resource \"inplace_server\" \"a\" {\n" + lines(f.before) + "\n}")
			w.MustApply()
			w.Config("resource \"inplace_server\" \"a\" {\n" + lines(f.after) + "\n}")
			res := w.Plan()
			require.Equal(t, f.want, res.Action("inplace_server.a"), res.Raw)
			require.Contains(t, res.Output, f.says)
			require.Equal(t, f.says != "" && res.Err == nil, strings.Contains(res.Output, "Warning:"), res.Raw)
		})
	}
}

func TestAFlaggedBlockOfComputedFieldsBecomesUnknown(t *testing.T) {
	f := foreignResource{blocks: map[string]schema.Block{"boot": schema.SingleNestedBlock{
		Attributes:    attributes{"zone": computed},
		PlanModifiers: []planmodifier.Object{objectplanmodifier.RequiresReplace()},
	}}}
	plan, err := change(t, drive(t, f.constructor(), nil), ``, `boot = unknown`)
	require.NoError(t, err)
	require.Equal(t, engine.Replace, plan.Action)
	require.Contains(t, plan.Diagnostics.Warnings(), "will be replaced")
}

func TestAStepRunsWhenNullBecomesEmpty(t *testing.T) {
	m := &machine{power: strategy.Running}
	setHosts := func(_ context.Context, m *machine, _ strategy.Changes) error { return m.call("set hosts", func() {}) }
	r := drive(t, framework.WithPlanner(newServer, strategy.Planner[*machine]{
		Table: strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{strategy.On("hosts").Live()}},
		Steps: []strategy.Step[*machine]{{Name: "set hosts", For: []string{"hosts"}, Do: setHosts}},
		Open:  func(context.Context, string, any) (*machine, error) { return m, nil },
	}), nil)
	plan, err := change(t, r, ``, `hosts = []`)
	require.NoError(t, err)
	_, err = r.Apply(t.Context(), plan)
	require.NoError(t, err)
	require.Equal(t, []string{"set hosts"}, m.calls)
}

package framework_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/attr/xattr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// withBlocks returns a resource with a list of blocks named nic and a set named rule.
func withBlocks(fields attributes) func() resource.Resource {
	object := schema.NestedBlockObject{Attributes: fields}
	s := schema.Schema{
		Attributes: attributes{"id": kept, "size": optional},
		Blocks:     map[string]schema.Block{"nic": schema.ListNestedBlock{NestedObject: object}, "rule": schema.SetNestedBlock{NestedObject: object}},
	}
	return func() resource.Resource { return &server{schema: s} }
}

// applyAs applies a plan whose unknown values turn out as config has them.
func applyAs(t *testing.T, r *engine.Resource, plan engine.Plan, config string) engine.State {
	t.Helper()
	known, err := r.Config(lines(config))
	require.NoError(t, err)
	res, err := r.ApplyKnown(t.Context(), plan, known)
	require.NoError(t, err, config)
	return res.State
}

func TestRespelledBlocksWithComputedFieldsBesideAnUnknownValue(t *testing.T) {
	fields := attributes{"name": optional, "serial": computed, "zone": schema.StringAttribute{Optional: true, Computed: true}}
	r := withRules(t, withBlocks(fields), nil, strategy.Unordered("nic"), strategy.Same("rule.*.name", diffsuppress.CaseInsensitive()))
	for from, to := range map[string]string{
		`rule { name = "A" }; rule { name = "b" }`: `rule { name = "a" }; rule { name = "b" }`,
		`nic { name = "a" }; nic { name = "b" }`:   `nic { name = "b" }; nic { name = "a" }`,
	} {
		plan, err := change(t, r, from+`; size = "small"`, to+`; size = unknown`)
		require.NoError(t, err, to)
		require.False(t, plan.Get("nic").IsWhollyKnown() && plan.Get("rule").IsWhollyKnown(), "an update may recompute the fields")
		for _, size := range []string{"small", "big"} {
			state := applyAs(t, r, plan, to+`; size = "`+size+`"`)
			require.Equal(t, plan.Prior.Get("nic"), state.Get("nic"))
			require.Equal(t, plan.Prior.Get("rule"), state.Get("rule"))
		}
	}
}

func TestAnUnknownFieldBesideARespelledBlockWithSDKv2(t *testing.T) {
	base := gatewaySettings()
	for _, c := range []struct{ why, name, known, open string }{
		{"another block is respelled", "rule", `name = "R"`, `name = "s"; note = VALUE`},
		{"the block itself is respelled", "rule", `name = "r"`, `name = "S"; note = VALUE`},
		{"the blocks have a key", "listener", `name = "K"; gb = 1`, `name = "l"; gb = VALUE`},
		{"the blocks are reordered", "route", `name = "q"`, `name = "p"; note = VALUE`},
	} {
		for _, changes := range []bool{false, true} {
			table := gatewayTable()
			table.Rules = slices.DeleteFunc(table.Rules, func(rule strategy.Rule) bool { return rule.Action() == strategy.Replace })
			r, err := engine.New(t.Context(), strategy.Server(twinWith(newCloud(), table)), "inplace_server", "")
			require.NoError(t, err)
			config := base.with(c.name, c.known, c.open).body(false)
			plan, err := change(t, r, base.body(false), strings.Replace(config, "VALUE", "unknown", 1))
			require.NoError(t, err, c.why)
			require.Equal(t, engine.Update, plan.Action, c.why)

			value := `"n"`
			if changes {
				value = "3"
			} else if c.name == "listener" {
				value = "2"
			}
			config = strings.Replace(config, "VALUE", value, 1)
			state := applyAs(t, r, plan, config)
			require.Equal(t, changes, !state.Value.RawEquals(plan.Prior.Value), c.why)
			plan, err = r.RefreshAndPlan(t.Context(), state, config)
			require.NoError(t, err, c.why)
			require.Equal(t, engine.NoOp, plan.Action, c.why)
		}
	}
}

func TestAConfigAsExactAsTheCloudIsNoChangeInABlockThatMoves(t *testing.T) {
	const link = "projects/p/networks/n"
	r := withRules(t, withBlocks(attributes{"name": optional, "network": optional}), map[string]string{"n": link},
		strategy.Key("nic", "name"), strategy.Same("nic.*.network", diffsuppress.Reference()), strategy.On("nic.*.network").Replace("it cannot move"))
	for network, want := range map[string]engine.Action{link: engine.Update, "projects/q/networks/n": engine.Replace} {
		plan, err := change(t, r, `nic { name = "a" }; nic { name = "b"; network = "n" }`, `nic { name = "b"; network = "`+network+`" }`)
		require.NoError(t, err)
		require.Equal(t, want, plan.Action, network)
	}
}

func TestAPlannerAgreesThatAConfigAsExactAsTheCloudIsNoChange(t *testing.T) {
	const link = "projects/p/networks/n"
	m := &machine{power: strategy.Running}
	newResource := func() resource.Resource {
		return rewriting{withBlocks(attributes{"name": optional, "network": optional})().(*server), map[string]string{"n": link}}
	}
	detach := func(_ context.Context, m *machine, _ strategy.Changes) error { return m.call("detach", func() {}) }
	r := drive(t, framework.WithPlanner(newResource, strategy.Planner[*machine]{
		Table: strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{
			strategy.Key("nic", "name"), strategy.Same("nic.*.network", diffsuppress.Reference()), strategy.On("nic.*.name").Live(),
		}},
		Steps: []strategy.Step[*machine]{{Name: "detach", For: []string{"nic.*.name"}, Do: detach}},
		Open:  func(context.Context, string, any) (*machine, error) { return m, nil },
	}), nil)
	plan, err := change(t, r, `nic { name = "a" }; nic { name = "b"; network = "n" }`, `nic { name = "b"; network = "`+link+`" }`)
	require.NoError(t, err)
	require.Equal(t, engine.Update, plan.Action)
	_, err = r.Apply(t.Context(), plan)
	require.NoError(t, err)
	require.Equal(t, []string{"detach"}, m.calls)
}

func TestPrivateStateHoldsNoSensitiveReply(t *testing.T) {
	const asked, reply = `{"user":"admin"}`, `{"user":"admin","token":"hunter2"}`
	r := withRules(t, with(attributes{"login": schema.StringAttribute{Optional: true, Sensitive: true}}, attributes{"name": optional}),
		map[string]string{asked: reply}, strategy.Same("login", diffsuppress.ServerAdded(diffsuppress.JSON())))
	config := func(login string) string { return `login = "` + strings.ReplaceAll(login, `"`, `\"`) + `"` }
	created, err := r.Run(t.Context(), engine.State{}, config(asked))
	require.NoError(t, err)
	require.Equal(t, asked, tree.Text(created.State.Get("login")))

	var private map[string]string
	require.NoError(t, json.Unmarshal(created.State.Private, &private))
	for _, encoded := range private {
		text, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		require.NotContains(t, string(text), "hunter2")
		require.NotContains(t, string(text), "admin")
	}
	for login, want := range map[string]engine.Action{reply: engine.NoOp, `{"user":"admin","token":"other"}`: engine.Update} {
		plan, err := r.RefreshAndPlan(t.Context(), created.State, config(login))
		require.NoError(t, err)
		require.Equal(t, want, plan.Action, login)
	}
}

// A documentType is a custom type that has no empty value.
type documentType struct{ basetypes.StringType }

type document struct{ basetypes.StringValue }

func (documentType) Equal(other attr.Type) bool           { return other == documentType{} }
func (documentType) ValueType(context.Context) attr.Value { return document{} }
func (document) Type(context.Context) attr.Type           { return documentType{} }

func (t documentType) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := t.StringType.ValueFromTerraform(ctx, raw)
	text, _ := v.(basetypes.StringValue)
	return document{text}, err
}

func (documentType) ValueFromString(_ context.Context, v basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return document{v}, nil
}

func (v document) ValidateAttribute(_ context.Context, _ xattr.ValidateAttributeRequest, resp *xattr.ValidateAttributeResponse) {
	if !v.IsNull() && !v.IsUnknown() && !json.Valid([]byte(v.ValueString())) {
		resp.Diagnostics.AddError("Invalid JSON", "")
	}
}

// An importable server reads its policy from state, as one with a model does.
type importable struct{ *server }

func (importable) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (importable) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var policy document
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, path.Root("policy"), &policy)...)
}

func TestAnImportStoresNoEmptyValueThatItsTypeRefuses(t *testing.T) {
	newServer := with(attributes{"policy": schema.StringAttribute{Optional: true, CustomType: documentType{}}}, attributes{"name": optional})
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.EmptyIsNull("policy"), strategy.EmptyIsNull("note")}}
	r := drive(t, framework.WithTable(func() resource.Resource { return importable{newServer().(*server)} }, table), nil)
	state, err := r.Import(t.Context(), "i-1")
	require.NoError(t, err)
	require.Equal(t, cty.StringVal(""), state.Get("note"))
	plan, err := r.RefreshAndPlan(t.Context(), state, "")
	require.NoError(t, err)
	require.Equal(t, engine.NoOp, plan.Action)
}

func TestARuleRecomputesStableValuesInASet(t *testing.T) {
	resized := strategy.On("size").Live()
	t.Run("that the config may set", func(t *testing.T) {
		fields := attributes{"name": optional, "zone": schema.StringAttribute{Optional: true, Computed: true}}
		fold := strategy.Same("rule.*.name", diffsuppress.CaseInsensitive())
		for _, pairing := range [][]strategy.Rule{{fold}, {fold, strategy.Key("rule", "name")}} {
			r := withRules(t, withBlocks(fields), nil, append(pairing, strategy.Stable("rule"), resized.Recomputes("rule.*.zone"))...)
			plan, err := change(t, r, `rule { name = "A" }; rule { name = "b"; zone = "z" }`, `size = "big"; rule { name = "a" }; rule { name = "b"; zone = "z" }`)
			require.NoError(t, err)
			for _, rule := range tree.Values(plan.Get("rule")) {
				require.Equal(t, tree.Text(rule.GetAttr("name")) == "b", rule.GetAttr("zone").IsKnown(), rule.GoString())
			}
		}
	})
	t.Run("that is computed as a whole", func(t *testing.T) {
		node := types.ObjectType{AttrTypes: map[string]attr.Type{"name": types.StringType, "ip": types.StringType}}
		r := withRules(t, with(attributes{"size": optional, "nodes": schema.SetAttribute{Computed: true, ElementType: node}}, attributes{"name": optional}), nil,
			strategy.Stable("nodes"), resized.Recomputes("nodes.*.ip"))
		plan, err := r.PlanText(t.Context(), `nodes = [{name = "a", ip = "1"}]`, `size = "big"`)
		require.NoError(t, err)
		planned := tree.Values(plan.Get("nodes"))[0]
		require.Equal(t, "a", tree.Text(planned.GetAttr("name")))
		require.False(t, planned.GetAttr("ip").IsKnown())
	})
}

// An Update finds a write-only value in the config, at the index that its block has in
// the plan.
func TestBlocksWithAWriteOnlyValueAreUpdatedInTheOrderOfTheConfig(t *testing.T) {
	fields := attributes{"name": optional, "password": schema.StringAttribute{Optional: true, WriteOnly: true}}
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.Unordered("nic")}}
	text := &sdk.Schema{Type: sdk.TypeString, Optional: true}
	nic := &sdk.Resource{Schema: map[string]*sdk.Schema{"name": text, "password": {Type: sdk.TypeString, Optional: true, WriteOnly: true}}}
	twin, err := engine.ForResource(t.Context(), table.MustAttach(&sdk.Resource{
		Schema:        map[string]*sdk.Schema{"note": text, "nic": {Type: sdk.TypeList, Optional: true, Elem: nic}},
		UpdateContext: sdk.NoopContext,
	}), nil, strategy.Wrap)
	require.NoError(t, err)

	const state = `nic { name = "a" }; nic { name = "b" }`
	const config = `nic { name = "b"; password = "2" }; nic { name = "a"; password = "1" }; `
	for host, r := range map[string]*engine.Resource{"framework": drive(t, framework.WithTable(with(attributes{}, fields), table), nil), "SDK v2": twin} {
		plan, err := r.PlanText(t.Context(), lines(state), lines(config))
		require.NoError(t, err, host)
		require.Equal(t, engine.NoOp, plan.Action, host)

		plan, err = r.PlanText(t.Context(), lines(state), lines(config+`note = "n"`))
		require.NoError(t, err, host)
		require.Equal(t, "b", tree.Text(plan.Get("nic.0.name")), host)
	}
}

func TestAComputedNestedAttributeThatIsLeftOut(t *testing.T) {
	health := schema.SingleNestedAttribute{Optional: true, Computed: true, Attributes: attributes{
		"protocol": schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("tcp")},
		"port":     schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(80)},
		"note":     optional,
	}}
	fold := diffsuppress.CaseInsensitive()
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{
		strategy.Same("note", fold), strategy.Same("health.protocol", fold), strategy.EmptyIsNull("health.note"),
	}}
	newResource := framework.WithTable(with(attributes{"health": health}, attributes{"name": optional}), table)
	server := providerserver.NewProtocol6(testProvider{resource: newResource})()
	var schemaResp resource.SchemaResponse
	newResource().Schema(t.Context(), resource.SchemaRequest{}, &schemaResp)
	stateType := schemaResp.Schema.Type().TerraformType(t.Context())
	encode := func(text string) *tfprotov6.DynamicValue {
		v, err := tfprotov6.RawState{JSON: []byte(text)}.Unmarshal(stateType)
		require.NoError(t, err)
		encoded, err := tfprotov6.NewDynamicValue(stateType, v)
		require.NoError(t, err)
		return &encoded
	}
	for _, c := range []struct {
		why, note, health string
		updates           bool
	}{
		{"a default is respelled", "n", `"protocol": "TCP", "port": 80`, false},
		{"a field is empty", "n", `"protocol": "tcp", "port": 80, "note": ""`, false},
		{"another default has drifted", "n", `"protocol": "TCP", "port": 81`, true},
		{"it was configured, and a respelling is beside it", "N", `"protocol": "tcp", "port": 80, "note": "x"`, true},
	} {
		object := func(note string) string {
			return `{"id": "i", "nic": [], "note": "` + note + `", "health": {` + c.health + `}}`
		}
		resp, err := server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
			TypeName:         "inplace_server",
			PriorState:       encode(object(c.note)),
			ProposedNewState: encode(object("n")),
			Config:           encode(`{"nic": [], "note": "n"}`),
		})
		require.NoError(t, err, c.why)
		require.Empty(t, resp.Diagnostics, c.why)
		planned, err := resp.PlannedState.Unmarshal(stateType)
		require.NoError(t, err, c.why)
		require.Equal(t, c.updates, !planned.IsFullyKnown(), c.why)
	}
}

package framework_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// A rewriting server replies with each string as replies has it.
type rewriting struct {
	*server
	replies map[string]string
}

func (r rewriting) rewrite(state *tfsdk.State) {
	v, _ := tfcty.Value(state.Raw)
	v = transform(v, func(_ string, v cty.Value) cty.Value {
		if v.Type() != cty.String || r.replies[tree.Text(v)] == "" {
			return v
		}
		return cty.StringVal(r.replies[tree.Text(v)])
	})
	state.Raw, _ = tfcty.ToProtocol(v, state.Raw.Type())
}

func (r rewriting) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.server.Create(ctx, req, resp)
	r.rewrite(&resp.State)
}

func (r rewriting) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.server.Update(ctx, req, resp)
	r.rewrite(&resp.State)
}

func (r rewriting) Read(_ context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	r.rewrite(&resp.State)
}

// withRules drives a resource made by with, whose cloud replies as replies says.
func withRules(t *testing.T, newResource func() resource.Resource, replies map[string]string, rules ...strategy.Rule) *engine.Resource {
	rewritten := func() resource.Resource { return rewriting{newResource().(*server), replies} }
	return drive(t, framework.WithTable(rewritten, strategy.Table{Default: strategy.Live, Rules: rules}), nil)
}

func TestAOneWayRelationKeepsTheVaguerSpelling(t *testing.T) {
	const link = "projects/p/networks/n"
	replies := map[string]string{"n": link}
	r := withRules(t, with(attributes{"project": optional, "network": optional}, attributes{"name": optional}), replies,
		strategy.Same("network", diffsuppress.Reference()), strategy.On("network").Replace("it cannot move"))
	config := func(project, network string) string {
		return lines(`project = "` + project + `"; network = "` + network + `"`)
	}
	created, err := r.Run(t.Context(), engine.State{}, config("p", "n"))
	require.NoError(t, err)
	for _, c := range []struct {
		why, project, network, reply string
		want                         engine.Action
	}{
		{"no change", "p", "n", link, engine.NoOp},
		{"the config becomes as exact as the cloud", "p", link, link, engine.NoOp},
		{"or names another", "p", "projects/q/networks/n", link, engine.Replace},
		{"the name in state would come to mean another", "q", link, link, engine.Replace},
		{"the cloud drifts", "p", "n", "projects/q/networks/n", engine.Replace},
	} {
		replies["n"] = c.reply
		plan, err := r.RefreshAndPlan(t.Context(), created.State, config(c.project, c.network))
		require.NoError(t, err, c.why)
		require.Equal(t, c.want, plan.Action, c.why)
		require.Equal(t, c.reply == link, tree.Text(plan.Prior.Get("network")) == "n", c.why)
	}
}

func TestEquivalentHoldsInEveryPhaseBesideATable(t *testing.T) {
	modifiers := []planmodifier.String{framework.Equivalent(diffsuppress.CaseInsensitive()), stringplanmodifier.RequiresReplace()}
	protocol := schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("tcp"), PlanModifiers: modifiers}
	r := withRules(t, with(attributes{"protocol": protocol, "updated": computed}, attributes{"protocol": protocol}), map[string]string{"tcp": "TCP"})
	plan, err := change(t, r, `nic {}`, `nic {}`)
	require.NoError(t, err)
	require.Equal(t, engine.NoOp, plan.Action)
	require.Equal(t, "tcp", tree.Text(plan.Prior.Get("nic.0.protocol")))

	plan, err = r.PlanText(t.Context(), lines(`protocol = "TCP"; updated = "1"; nic { protocol = "TCP" }`), `nic {}`)
	require.NoError(t, err)
	require.Equal(t, engine.NoOp, plan.Action)
}

func TestASetHoldsOneOfTwoSpellings(t *testing.T) {
	hosts := schema.SetAttribute{Optional: true, ElementType: types.StringType}
	r := withRules(t, with(attributes{"hosts": hosts}, attributes{"name": optional}), map[string]string{"a": "A"},
		strategy.Same("hosts", diffsuppress.CaseInsensitive()), strategy.On("hosts").Replace("hosts are fixed"))
	for to, want := range map[string]engine.Action{`["a", "A"]`: engine.NoOp, `["a"]`: engine.NoOp, `["a", "b"]`: engine.Replace, `[]`: engine.Replace} {
		plan, err := change(t, r, `hosts = ["a", "A"]`, `hosts = `+to)
		require.NoError(t, err, to)
		require.Equal(t, want, plan.Action, to)
	}
}

func TestAReplyBesideADynamicAttribute(t *testing.T) {
	r := withRules(t, with(attributes{"name": optional, "extra": schema.DynamicAttribute{Optional: true}}, attributes{"name": optional}),
		map[string]string{"a": "A"}, strategy.Same("name", diffsuppress.CaseInsensitive()))
	for _, extra := range []string{`null`, `[1, "x"]`, `{k = 0.1}`} {
		plan, err := change(t, r, `name = "a"; extra = `+extra, `name = "A"; extra = `+extra)
		require.NoError(t, err, extra)
		require.Equal(t, engine.NoOp, plan.Action, extra)
		require.Equal(t, "a", tree.Text(plan.Get("name")), extra)
	}
}

func TestAComparerThatPanicsOnAReplyOnlyWarns(t *testing.T) {
	broken := diffsuppress.Canonical("broken", func(s string) (string, bool) { panic("cannot read " + s) })
	replies := map[string]string{}
	r := withRules(t, with(attributes{"password": schema.StringAttribute{Optional: true, Sensitive: true}}, attributes{"name": optional}), replies,
		strategy.Same("password", broken))
	replies["hunter2"] = "HUNTER2"
	res, _ := r.Run(t.Context(), engine.State{}, `password = "hunter2"`)
	require.Contains(t, res.Diagnostics.Warnings(), "cannot read (sensitive value)")
	require.Equal(t, "HUNTER2", tree.Text(res.State.Get("password")), "state is as the cloud replied")
}

func TestComputedValuesFollowTheirBlock(t *testing.T) {
	const a, b = `nic { name = "a"; mac = "1"; ip = "10" }`, `nic { name = "b"; mac = "2"; ip = "20" }`
	byPosition := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	plain := attributes{"name": optional, "vlan": optional, "mac": computed, "ip": schema.StringAttribute{Optional: true, Computed: true}}
	stock := attributes{"name": optional, "vlan": optional, "mac": kept, "ip": schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: byPosition}}
	key, stable, unordered := strategy.Key("nic", "name"), strategy.Stable("nic"), strategy.Unordered("nic")
	fixed := strategy.On("nic.*.ip").Replace("an address is fixed")
	for _, c := range []struct {
		why          string
		fields       attributes
		rules        []strategy.Rule
		config, want string
	}{
		{"the first is removed", plain, []strategy.Rule{key, stable, fixed}, `nic { name = "b" }`, "2 20"},
		{"a Key corrects UseStateForUnknown", stock, []strategy.Rule{key, fixed}, `nic { name = "b" }`, "2 20"},
		{"a new block takes nothing", stock, []strategy.Rule{key, fixed}, `nic { name = "c" }; nic { name = "a" }; nic { name = "b" }`, "? ? 1 10 2 20"},
		{"so does Unordered", stock, []strategy.Rule{unordered}, `nic { name = "c" }; nic { name = "a" }; nic { name = "b" }`, "? ? 1 10 2 20"},
		{"the config wins", plain, []strategy.Rule{key, stable}, `nic { name = "b"; ip = "30" }`, "2 30"},
		{"even if it is unknown", plain, []strategy.Rule{key, stable}, `nic { name = "b"; ip = unknown }`, "2 ?"},
		{"an unknown key may be any block's", plain, []strategy.Rule{key, stable}, `nic { name = unknown }; nic { name = "a" }`, "? ? 1 10"},
		{"with no Key, an edited block may be another", plain, []strategy.Rule{stable}, `nic { name = "a" }; nic { name = "b"; vlan = "v" }`, "1 10 ? ?"},
		{"a rule recomputes", plain, []strategy.Rule{key, stable, strategy.On("nic.*.vlan").Live().Recomputes("nic.*.ip")}, `nic { name = "b"; vlan = "v" }`, "2 ?"},
		{"only what is named stays", plain, []strategy.Rule{key, strategy.Stable("nic.*.mac")}, `nic { name = "b" }`, "2 ?"},
	} {
		plan, err := withRules(t, with(attributes{}, c.fields), nil, c.rules...).PlanText(t.Context(), lines(a+"; "+b), lines(c.config))
		require.NoError(t, err, c.why)
		require.Equal(t, engine.Update, plan.Action, c.why)
		var got []string
		for _, nic := range tree.Values(plan.Get("nic")) {
			for _, v := range []cty.Value{nic.GetAttr("mac"), nic.GetAttr("ip")} {
				if !v.IsKnown() {
					v = cty.StringVal("?")
				}
				got = append(got, tree.Text(v))
			}
		}
		require.Equal(t, c.want, strings.Join(got, " "), c.why)
	}
}

func TestStableYieldsToAModifier(t *testing.T) {
	token := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{rotation{}}}
	r := withRules(t, with(attributes{"token": token, "size": optional}, attributes{"name": optional}), nil, strategy.Stable("token"))
	for note, known := range map[string]bool{"fresh": true, "due": false} {
		plan, err := change(t, r, `note = "`+note+`"`, `size = "b"; note = "`+note+`"`)
		require.NoError(t, err)
		require.Equal(t, known, plan.Get("token").IsKnown(), note)
	}
}

func TestAnOldOrderIsKeptOnlyWhereTerraformAcceptsIt(t *testing.T) {
	r := withRules(t, with(attributes{}, attributes{"name": optional, "vlan": optional}), nil,
		strategy.Unordered("nic"), strategy.On("nic").Replace("interfaces are fixed"))
	const a, b, tagged = `nic { name = "a" }; `, `nic { name = "b" }; `, `nic { name = "c"; vlan = "v" }; `
	for _, c := range []struct{ why, from, to, changed string }{
		{"the same fields are set", a + b, b + a, ""},
		{"beside a change", a + b, b + a + `note = "n"`, "note"},
		{"other fields are set", a + tagged, tagged + a, "nic.0.name nic.0.vlan nic.1.name nic.1.vlan"},
	} {
		plan, err := change(t, r, c.from, c.to)
		require.NoError(t, err, c.why)
		require.Equal(t, c.changed, strings.Join(plan.Changed, " "), c.why)
		require.Empty(t, plan.Replace, c.why)
	}
}

// The second plan cannot know that the first one had to show the config's order.
func TestAnUnknownElementThatTurnsOutUnchangedTouchesNothing(t *testing.T) {
	zones := schema.ListAttribute{Optional: true, ElementType: types.StringType}
	r := withRules(t, with(attributes{"zones": zones}, attributes{"name": optional}), nil, strategy.Unordered("zones"))
	plan, err := change(t, r, `zones = ["a", "b"]`, `zones = ["b", unknown]`)
	require.NoError(t, err)
	known, err := r.Config(`zones = ["b", "a"]`)
	require.NoError(t, err)
	res, err := r.ApplyKnown(t.Context(), plan, known)
	require.ErrorIs(t, err, engine.ErrInconsistentPlan)

	plan, err = r.Plan(t.Context(), res.State, known)
	require.NoError(t, err)
	require.Equal(t, engine.NoOp, plan.Action)
}

func TestEmptyIsNullForEveryKindAndRunsNoStep(t *testing.T) {
	all := attributes{
		"text": optional, "bool": schema.BoolAttribute{Optional: true}, "number": schema.NumberAttribute{Optional: true},
		"int32": schema.Int32Attribute{Optional: true}, "int64": schema.Int64Attribute{Optional: true},
		"float32": schema.Float32Attribute{Optional: true}, "float64": schema.Float64Attribute{Optional: true},
		"list": schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"set":  schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"map":  schema.MapAttribute{Optional: true, ElementType: types.StringType},
	}
	const empty = `text = ""; bool = false; number = 0; int32 = 0; int64 = 0; float32 = 0; float64 = 0; list = []; set = []; map = {}`
	steps := 0
	planner := strategy.Planner[*machine]{
		Table: strategy.Table{Default: strategy.Replace},
		Open:  func(context.Context, string, any) (*machine, error) { return &machine{power: strategy.Running}, nil },
	}
	step := strategy.Step[*machine]{Name: "set", Do: func(context.Context, *machine, strategy.Changes) error {
		steps++
		return nil
	}}
	for name := range all {
		planner.Table.Rules = append(planner.Table.Rules, strategy.EmptyIsNull(name), strategy.On(name).Live())
		step.For = append(step.For, name)
	}
	planner.Steps = append(planner.Steps, step)
	r := drive(t, framework.WithPlanner(with(all, attributes{"name": optional}), planner), nil)

	var state engine.State
	for _, c := range []struct {
		config string
		want   engine.Action
		steps  int
	}{
		{``, engine.Create, 0},
		{empty, engine.Update, 0},
		{``, engine.NoOp, 0},
		{`bool = true`, engine.Update, 1},
		{``, engine.Update, 2},
	} {
		res, err := r.Run(t.Context(), state, lines(c.config))
		require.NoError(t, err)
		require.Equal(t, c.want, res.Plan.Action, c.config)
		require.Equal(t, c.steps, steps, c.config)
		state = res.State
	}
}

func TestEmptyIsNullIn(t *testing.T) {
	newResource := with(attributes{
		"name":   schema.StringAttribute{Required: true},
		"hosts":  schema.SetAttribute{Optional: true, ElementType: types.StringType},
		"secret": schema.StringAttribute{Optional: true, WriteOnly: true},
		"extra":  schema.DynamicAttribute{Optional: true},
	}, attributes{"vlan": schema.Int64Attribute{Optional: true}, "mac": computed})
	for _, c := range []struct {
		path, state string
		want        engine.Action
	}{
		{"", `note = ""; hosts = []; nic { vlan = 0 }`, engine.NoOp},
		{"", `note = "n"; nic {}`, engine.Replace},
		{"", `nic { vlan = 1 }`, engine.Replace},
		{"", `nic {}; nic {}`, engine.Replace},
		{"nic", `nic { vlan = 0 }`, engine.NoOp},
		{"nic", `note = ""; nic {}`, engine.Replace},
	} {
		table := strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{strategy.EmptyIsNullIn(c.path)}}
		r := drive(t, framework.WithTable(newResource, table), nil)
		plan, err := r.PlanText(t.Context(), lines(`name = "a"; `+c.state), lines(`name = "a"; secret = "s"; nic {}`))
		require.NoError(t, err, c.state)
		require.Equal(t, c.want, plan.Action, c.state)
	}
}

func TestEmptyIsNullInDescribesOnlyWhatIsNullWhenLeftOut(t *testing.T) {
	newResource := with(attributes{
		"name":     schema.StringAttribute{Required: true},
		"protocol": schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("tcp")},
	}, attributes{"name": optional})
	table := strategy.Table{Default: strategy.Live, Describe: true, Rules: []strategy.Rule{strategy.EmptyIsNullIn("")}}
	var resp resource.SchemaResponse
	framework.WithTable(newResource, table)().Schema(t.Context(), resource.SchemaRequest{}, &resp)
	for name, attribute := range resp.Schema.Attributes {
		require.Equal(t, name == "note", strings.Contains(attribute.GetDescription(), "Leaving this out"), name)
	}
}

// A pathType is a custom list whose semantic equality ignores a last empty element.
type pathType struct{ basetypes.ListType }

type pathValue struct{ basetypes.ListValue }

func (t pathType) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := t.ListType.ValueFromTerraform(ctx, raw)
	list, _ := v.(basetypes.ListValue)
	return pathValue{list}, err
}

func (v pathValue) ListSemanticEquals(ctx context.Context, other basetypes.ListValuable) (bool, diag.Diagnostics) {
	join := func(list basetypes.ListValue) string {
		var parts []string
		list.ElementsAs(ctx, &parts, false)
		return strings.TrimSuffix(strings.Join(parts, "/"), "/")
	}
	return join(v.ListValue) == join(other.(pathValue).ListValue), nil
}

func TestSameByTypeOfACollection(t *testing.T) {
	newResource := with(attributes{
		"path":    schema.ListAttribute{Optional: true, CustomType: pathType{basetypes.ListType{ElemType: types.StringType}}},
		"queries": schema.SetAttribute{Optional: true, ElementType: trimmedType{}},
	}, attributes{"name": optional})
	r := withRules(t, newResource, nil, strategy.SameByType("path"), strategy.SameByType("queries"))
	for _, c := range []struct {
		from, to string
		want     engine.Action
	}{
		{`path = ["a"]`, `path = ["a", ""]`, engine.NoOp},
		{`path = ["a"]`, `path = ["a", "b"]`, engine.Update},
		{`path = ["a"]`, `path = ["a", unknown]`, engine.Update},
		{`queries = ["a", "b"]`, `queries = ["a", " b"]`, engine.NoOp},
		{`queries = ["a", "b"]`, `queries = ["a", " c"]`, engine.Update},
	} {
		plan, err := change(t, r, c.from, c.to)
		require.NoError(t, err, c.to)
		require.Equal(t, c.want, plan.Action, c.to)
	}
}

func TestAStringTypeIsPairedByItsHash(t *testing.T) {
	const count = 200
	calls := 0
	fold := diffsuppress.Canonical("fold", func(s string) (string, bool) {
		calls++
		return strings.ToLower(s), true
	})
	hosts := schema.ListAttribute{Optional: true, ElementType: framework.StringTypeOf(fold)}
	r := withRules(t, with(attributes{"hosts": hosts}, attributes{"name": optional}), nil, strategy.SameByType("hosts"), strategy.Unordered("hosts"))
	var state, config []string
	for i := range count {
		state = append(state, fmt.Sprintf(`"h%d"`, i))
		config = append(config, fmt.Sprintf(`"H%d"`, count-1-i))
	}
	plan, err := r.PlanText(t.Context(), "hosts = ["+strings.Join(state, ",")+"]", "hosts = ["+strings.Join(config, ",")+"]")
	require.NoError(t, err)
	require.Equal(t, engine.NoOp, plan.Action)
	require.Less(t, calls, 20*count)
}

func TestMistakesInRulesAboutValues(t *testing.T) {
	newResource := with(attributes{
		"secret": schema.StringAttribute{Optional: true, WriteOnly: true},
		"hosts":  schema.ListAttribute{Optional: true, ElementType: types.StringType},
		"status": schema.SingleNestedAttribute{Computed: true, Attributes: attributes{"phase": computed}},
	}, attributes{"name": optional})
	for says, rules := range map[string][]strategy.Rule{
		"rule on note: SameByType needs a type with semantic equality": {strategy.SameByType("note")},
		"rule on note: Unordered needs a list, not a string":           {strategy.Unordered("note")},
		"rule on hosts.0: hosts is unordered":                          {strategy.On("hosts.0").Live(), strategy.Unordered("hosts")},
		"rule on nic.0.name: it holds for every element":               {strategy.EmptyIsNull("nic.0.name")},
		"rule on hosts.*: EmptyIsNull needs an attribute":              {strategy.EmptyIsNull("hosts.*")},
		"rule on status: EmptyIsNull needs a string, number":           {strategy.EmptyIsNull("status")},
		"rule on secret: EmptyIsNull needs an attribute that":          {strategy.EmptyIsNull("secret")},
		"rule on hosts: EmptyIsNullIn needs blocks or an object":       {strategy.EmptyIsNullIn("hosts")},
		"rule on secret: Stable needs a computed attribute":            {strategy.Stable("secret")},
		"rule on nic: Stable needs a computed attribute":               {strategy.Stable("nic")},
		"rule on status.phase: status is computed as a whole":          {strategy.Stable("status.phase")},
		"rule on id: To, Recomputes and EvenIfUnknown need":            {strategy.Stable("id").Recomputes("id")},
		`no attribute "host"; did you mean "hosts"?`:                   {strategy.Unordered("host")},
	} {
		var resp resource.SchemaResponse
		framework.WithTable(newResource, strategy.Table{Default: strategy.Live, Rules: rules})().Schema(t.Context(), resource.SchemaRequest{}, &resp)
		require.Len(t, resp.Diagnostics, 1, says)
		require.Contains(t, resp.Diagnostics[0].Detail(), says)
	}
}

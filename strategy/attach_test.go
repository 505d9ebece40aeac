package strategy_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

func providerOf(r *schema.Resource) *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_server": r}}
}

var wrappers = map[string]func(*schema.Provider) tfprotov5.ProviderServer{
	"Server": strategy.Server,
	"Wrap":   func(p *schema.Provider) tfprotov5.ProviderServer { return strategy.Wrap(p.GRPCProvider()) },
}

func served(t testing.TB, server tfprotov5.ProviderServer) *engine.Resource {
	t.Helper()
	r, err := engine.New(t.Context(), server, "inplace_server", "")
	require.NoError(t, err)
	return r
}

// A foreignResource was not written for a table.
type foreignResource struct {
	why           string
	fields        tableFields
	hook          schema.CustomizeDiffFunc
	rules         []strategy.Rule
	afterAttach   func(*schema.Resource)
	before, after string
	want          engine.Action // "" for a refusal
	says          string
}

func (f foreignResource) provider() *schema.Provider {
	fields := tableFields{"max_action": tableString(), "note": tableString()}
	for name, field := range f.fields {
		fields[name] = field
	}
	r := tableResource(fields)
	r.CustomizeDiff = f.hook
	table := tableOf(f.rules...)
	table.Ceilings = []strategy.Ceiling{strategy.MaxAction("max_action")}
	table.MustAttach(r)
	if f.afterAttach != nil {
		f.afterAttach(r)
	}
	return providerOf(r)
}

func foreignResources() []foreignResource {
	const live = `max_action = "live"; `
	flaggedBool := &schema.Schema{Type: schema.TypeBool, Optional: true, Default: false, ForceNew: true}
	flaggedChild := tableFields{"k": tableFlagged(tableString()), "v": tableString()}
	lowerCased := &schema.Schema{Type: schema.TypeString, Optional: true, StateFunc: func(v any) string { return strings.ToLower(v.(string)) }}
	suppressed := &schema.Schema{Type: schema.TypeString, Optional: true, DiffSuppressFunc: diffsuppress.CaseInsensitive().Suppress}
	forceOnChange := customdiff.ForceNewIfChange("x", func(_ context.Context, old, new, _ any) bool { return old != new })
	whenNoteChanges := func(_ context.Context, d *schema.ResourceDiff, _ any) bool {
		return d.Id() != "" && d.HasChange("note")
	}
	onlyAMap := tableFields{"m": tableStrings(schema.TypeMap)}
	withComputedSet := tableFields{"v": tableString(), "s": tableComputed(tableStrings(schema.TypeSet))}
	addRegion := func(r *schema.Resource) { r.Schema["region"] = tableFlagged(tableString()) }
	return []foreignResource{
		{
			why: "a false flag in a set is held by the ceiling", fields: tableFields{"x": tableBlocks(schema.TypeSet, tableFields{"on": flaggedBool, "v": tableString()})},
			before: live + `x { v = "a" }`, after: live + `x { v = "b" }`, says: "would have to be replaced",
		},
		{
			why: "a flagged set gains a block that state cannot keep",
			fields: tableFields{"x": tableFlagged(tableBlocks(schema.TypeSet, tableFields{
				"y": tableBlocks(schema.TypeList, tableFields{"v": tableString(), "s": tableComputed(tableStrings(schema.TypeSet))}),
			}))},
			before: `x { y { s = ["b"] }; y { v = "" } }`, after: `note = "b"; x { y { s = ["b"] }; y { v = "" } }; x {}`, want: engine.Replace, says: "will be replaced",
		},
		{
			why:    "two blocks differ only in one that state cannot keep",
			fields: tableFields{"x": tableBlocks(schema.TypeSet, tableFields{"on": tableAttr(schema.TypeBool), "y": tableBlocks(schema.TypeSet, onlyAMap)})},
			rules:  []strategy.Rule{strategy.On("x").Replace("it is fixed")},
			before: `x { on = true }; x { on = true; y {} }`, after: `note = "b"; x { on = true }; x { on = true; y {} }`, want: engine.Update,
		},
		{
			why: "a computed collection in a set is emptied", fields: tableFields{"x": tableBlocks(schema.TypeSet, withComputedSet)},
			rules:  []strategy.Rule{strategy.On("x").Replace("it is fixed")},
			before: `x { v = "a"; s = ["b"] }`, after: `x { v = "a"; s = [] }`, want: engine.Replace, says: "it is fixed",
		},
		{
			why: "a computed collection is left out of blocks that move", fields: tableFields{"x": tableBlocks(schema.TypeList, withComputedSet)},
			rules:  []strategy.Rule{strategy.Key("x", "v"), strategy.On("x.*.s").Replace("it is fixed")},
			before: `x { v = "a"; s = ["b"] }; x { v = "c"; s = [] }`, after: `x { v = "c" }; x { v = "a" }`, want: engine.Update,
		},
		{
			why: "a computed collection in a keyed list is emptied", fields: tableFields{"x": tableBlocks(schema.TypeList, withComputedSet)},
			rules:  []strategy.Rule{strategy.Key("x", "v"), strategy.On("x.*.s").Replace("it is fixed")},
			before: `x { v = "a"; s = ["b"] }`, after: `x { v = "a"; s = [] }`, want: engine.Replace, says: "it is fixed",
		},
		{
			why: "a recomputed block has a flagged child", fields: tableFields{"x": tableComputed(tableBlocks(schema.TypeList, flaggedChild))},
			hook: customdiff.ComputedIf("x", whenNoteChanges), before: `note = "a"`, after: `note = "b"`, want: engine.Update,
		},
		{
			why: "unknown blocks have a flagged child", fields: tableFields{"x": tableBlocks(schema.TypeList, flaggedChild)},
			before: `x { v = "a" }`, after: `x = unknown`, want: engine.Update,
		},
		{
			why: "an added block has a flagged zero", fields: tableFields{"x": tableBlocks(schema.TypeList, tableFields{"n": tableFlagged(tableAttr(schema.TypeInt))})},
			after: `x { n = 0 }`, want: engine.Replace, says: "x.*.n: it cannot be changed in place",
		},
		{
			why:    "an added block leaves out a computed flag",
			fields: tableFields{"x": tableBlocks(schema.TypeSet, tableFields{"k": tableFlagged(tableComputed(tableString())), "v": tableString()})},
			after:  `x { v = "a" }`, want: engine.Replace, says: "will be replaced",
		},
		{
			why: "a flagged list has an empty block", fields: tableFields{"x": tableFlagged(tableBlocks(schema.TypeList, onlyAMap))},
			before: `x { m = {a = "1"} }; x { m = {} }`, after: `x { m = {a = "1"} }; x { m = {} }`, want: engine.NoOp,
		},
		{
			why: "a set with a rule has a block that is not stored", fields: tableFields{"x": tableBlocks(schema.TypeSet, onlyAMap)},
			rules:  []strategy.Rule{strategy.On("x").Replace("fixed")},
			before: `x {}; x { m = {a = "1"} }`, after: `x {}; x { m = {a = "1"} }`, want: engine.NoOp,
		},
		{
			why: "a block with a rule is stored without its StateFunc",
			fields: tableFields{"x": tableBlocks(schema.TypeList, tableFields{
				"v": lowerCased, "inner": tableBlocks(schema.TypeList, tableFields{"s": tableStrings(schema.TypeSet)}),
			})},
			rules:  []strategy.Rule{strategy.On("x").Replace("fixed")},
			before: `x { v = "A"; inner { s = ["A", "c"] } }`, after: `x { v = "A"; inner { s = ["A", "c"] } }`, want: engine.Update,
		},
		{
			why: "a hook forces what a StateFunc hides", fields: tableFields{"x": lowerCased}, hook: forceOnChange,
			before: live + `x = "a"`, after: live + `x = "A"`, want: engine.NoOp,
		},
		{
			why: "a hook forces what a StateFunc undoes, beside a stop", fields: tableFields{"x": lowerCased}, hook: forceOnChange,
			rules:  []strategy.Rule{strategy.On("note").Stop("it is read at boot")},
			before: `x = "a"`, after: `x = "A"; note = "b"`, want: engine.Update, says: "will be stopped",
		},
		{
			why: "a flag is added after the table", afterAttach: addRegion,
			before: `region = "a"`, after: `region = "b"`, want: engine.Replace, says: "region: the provider requires it",
		},
		{
			why: "and is held by the ceiling", afterAttach: addRegion,
			before: live + `region = "a"`, after: live + `region = "b"`, says: "would have to be replaced",
		},
		{
			why: "a respelling in a set stays cancelled", fields: tableFields{"x": tableBlocks(schema.TypeSet, tableFields{"k": tableFlagged(tableString()), "v": suppressed})},
			before: `x { k = "a"; v = "a" }`, after: `x { k = "a"; v = "A" }`, want: engine.Update,
		},
		{
			why: "a Live rule leaves a hook's replacement alone", fields: tableFields{"x": tableString()}, hook: forceOnChange,
			rules: []strategy.Rule{strategy.On("x").Live()}, before: `x = "a"`, after: `x = "b"`, want: engine.Replace, says: "x: the provider requires it",
		},
		{
			why: "a second table keeps the first one's ceiling", afterAttach: func(r *schema.Resource) { tableOf(strategy.On("note").Replace("the second")).MustAttach(r) },
			before: live, after: live + `note = "b"`, says: "would have to be replaced",
		},
		{
			why: "and its warning", rules: []strategy.Rule{strategy.On("note").Stop("the first")}, afterAttach: func(r *schema.Resource) { tableOf().MustAttach(r) },
			after: `note = "b"`, want: engine.Update, says: "note: the first",
		},
		{
			why: "a placeholder in another case", rules: []strategy.Rule{strategy.On("note").Stop("to {New}")},
			after: `note = "b"`, want: engine.Update, says: `note: to "b"`,
		},
		{
			why: "the count of a map", fields: tableFields{"tags": tableStrings(schema.TypeMap)}, rules: []strategy.Rule{strategy.On("tags.%").Stop("it is counted")},
			before: `tags = {a = "1"}`, after: `tags = {a = "1", b = "2"}`, want: engine.Update, says: "tags: it is counted",
		},
	}
}

func TestForeignResources(t *testing.T) {
	for _, f := range foreignResources() {
		for name, wrap := range wrappers {
			t.Run(f.why+"/"+name, func(t *testing.T) {
				r := served(t, wrap(f.provider()))
				created, err := r.Run(t.Context(), engine.State{}, tableLines(f.before))
				require.NoError(t, err)
				plan, err := r.RefreshAndPlan(t.Context(), created.State, tableLines(f.after))
				require.Equal(t, f.want, plan.Action, "%v", err)
				require.Contains(t, fmt.Sprint(plan.Diagnostics), f.says)
				require.Equal(t, f.says == "", len(plan.Diagnostics) == 0, plan.Diagnostics)
			})
		}
	}
}

func TestForeignResourcesThroughTheCLI(t *testing.T) {
	unknownBlocks := strings.NewReplacer("x = unknown", "dynamic \"x\" {\nfor_each = local.later == \"\" ? [] : [1]\ncontent { v = \"a\" }\n}")
	for _, f := range foreignResources() {
		t.Run(f.why, func(t *testing.T) {
			w, config := tableWorkspace(t, func() tfprotov5.ProviderServer { return strategy.Server(f.provider()) }, f.before)
			config(unknownBlocks.Replace(f.after), "b")
			res := w.Plan()
			require.Equal(t, f.want == "", res.Err != nil, res.Raw)
			if res.Err == nil {
				require.Equal(t, f.want, res.Action(tableAddress), res.Raw)
			}
			require.Contains(t, res.Output, f.says)
			require.Equal(t, f.says != "" && res.Err == nil, strings.Contains(res.Output, "Warning:"), res.Raw)
		})
	}
}

// The SDK runs no suppressor for an attribute that a hook has forced.
func TestWithNoWrapperACeilingSeesAHookForceARespelling(t *testing.T) {
	f := foreignResource{
		fields: tableFields{"x": {Type: schema.TypeString, Optional: true, DiffSuppressFunc: diffsuppress.CaseInsensitive().Suppress}},
		hook:   customdiff.ForceNewIfChange("x", func(_ context.Context, old, new, _ any) bool { return old != new }),
	}
	r := served(t, f.provider().GRPCProvider())
	plan, err := r.PlanText(t.Context(), `x = "a"`, `x = "A"`)
	require.NoError(t, err)
	require.Equal(t, engine.Replace, plan.Action)
	_, err = r.PlanText(t.Context(), tableLines(`x = "a"; max_action = "live"`), tableLines(`x = "A"; max_action = "live"`))
	require.ErrorContains(t, err, "would have to be replaced")
}

func TestACeilingSaysHowToDestroy(t *testing.T) {
	t.Parallel()
	size := "small"
	r := tableServer()
	r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(d.Set("size", size))
	}
	table := tableOf(strategy.On("size").Stop("it is resized"))
	table.Ceilings = []strategy.Ceiling{strategy.AllowStop("allow_stop")}
	w := clitest.Serve(t, func() tfprotov5.ProviderServer { return strategy.Server(providerOf(table.MustAttach(r))) })
	w.Config(`resource "inplace_server" "a" { size = "small" }`)
	w.MustApply()

	size = "big" // in the console
	require.Contains(t, w.Destroy().Output, "run the destroy with -refresh=false")
	w.MustApply("-destroy", "-refresh=false")
	require.Empty(t, w.State())
}

func TestNoStepGetsAValueThatNobodyAskedFor(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	r := tableResource(tableFields{"tag": tableString(), "size": tableComputed(tableString())})
	r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(d.Set("size", "small"))
	}
	r.CustomizeDiff = customdiff.ComputedIf("size", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("tag") })
	strategy.Planner[*vm]{
		Table: tableOf(strategy.On("size").Stop("it is resized")),
		Steps: []strategy.Step[*vm]{vmStep("tag", "tag"), vmStep("resize", "size")},
		Open:  func(context.Context, string, any) (*vm, error) { return m, nil },
	}.MustAttach(r)
	driver := served(t, strategy.Server(providerOf(r)))
	created, err := driver.Run(ctx, engine.State{}, `tag = "1"`)
	require.NoError(t, err)
	updated, err := driver.Run(ctx, created.State, `tag = "2"`)
	require.NoError(t, err)
	require.Equal(t, []string{"tag"}, m.log)
	require.Empty(t, updated.Plan.Diagnostics, "no stop is announced")
}

func TestAnAttributeAddedLaterReachesTheOwnUpdate(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	r := tableResource(tableFields{"tag": tableString()})
	r.UpdateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return diag.FromErr(m.call("own update", func() {}))
	}
	strategy.Planner[*vm]{Table: tableOf(), Open: func(context.Context, string, any) (*vm, error) { return m, nil }}.MustAttach(r)
	r.Schema["later"] = tableString()
	driver := served(t, strategy.Server(providerOf(r)))
	created, err := driver.Run(ctx, engine.State{}, `later = "1"`)
	require.NoError(t, err)
	_, err = driver.Run(ctx, created.State, `later = "2"`)
	require.NoError(t, err)
	require.Equal(t, []string{"own update"}, m.log)
}

func TestAResourceWithNoTableIsNotReadAgainAfterACtrlC(t *testing.T) {
	for name, wrap := range wrappers {
		for _, interrupted := range []bool{false, true} {
			ctx, interrupt := context.WithCancel(t.Context())
			reads := 0
			r := tableResource(tableFields{"size": tableString()})
			r.ReadContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics { reads++; return nil }
			r.UpdateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
				if interrupted {
					interrupt()
				}
				return diag.Errorf("it failed")
			}
			driver := served(t, wrap(providerOf(r)))
			plan, err := driver.PlanText(ctx, `size = "a"`, `size = "b"`)
			require.NoError(t, err)
			_, err = driver.Apply(ctx, plan)
			require.ErrorContains(t, err, "it failed")
			assert.Equal(t, !interrupted, reads == 1, name)
			interrupt()
		}
	}
}

func TestOnceSharesItsDoubt(t *testing.T) {
	onBasicTier := func(description string) strategy.Condition {
		return strategy.If(description, func(c strategy.Change) bool {
			tier, _ := strategy.Once(c, "tier", func() (string, error) { return strategy.As[string](c.At("note").New), nil })
			return tier != "premium"
		})
	}
	table := tableOf(strategy.On("size").When(onBasicTier("a")).Stop("x"), strategy.On("size").When(onBasicTier("b")).Replace("x"))
	newTableRig(t, table, tableResource(tableFields{"size": tableString(), "note": tableString()}), nil).check(t,
		tableRow{"both wait", ``, `size = "b"; note = unknown`, strategy.Stop, "may need a replacement"},
		tableRow{"both know", ``, `size = "b"; note = "basic"`, strategy.Replace, "will be replaced"},
	)
}

func TestAMistypedPathIsAnError(t *testing.T) {
	for name, read := range map[string]func(strategy.Change) strategy.Change{
		"At":      func(c strategy.Change) strategy.Change { return c.At("sise") },
		"Get":     func(c strategy.Change) strategy.Change { return c.At("disk").Get("sise") },
		"Sibling": func(c strategy.Change) strategy.Change { return c.Sibling("sise") },
	} {
		table := tableOf(strategy.On("size").When(strategy.If("it is absent", func(c strategy.Change) bool { return !read(c).InSchema() })).Stop("x"))
		newTableRig(t, table, tableServer(), nil).check(t, tableRow{name, ``, `size = "b"`, strategy.Refuse, `size: no attribute "sise"; did you mean`})
		newTableRig(t, table.WherePresent(), tableServer(), nil).check(t, tableRow{name + ", where present", ``, `size = "b"`, strategy.Stop, "will be stopped"})
	}

	ctx, m := vmAt(t, strategy.Running)
	resize := func(_ context.Context, m *vm, cs strategy.Changes) error {
		return m.call("resize to "+strategy.As[string](cs.At("sise").New), func() {})
	}
	type spec struct {
		Size string `cty:"size"`
	}
	updater, err := strategy.Planner[*vm]{
		Table: tableOf(strategy.On("size").Stop("x")),
		Steps: []strategy.Step[*vm]{{Name: "resize", For: []string{"size"}, Do: resize}},
	}.Bind(strategy.ShapeOf[spec]())
	require.NoError(t, err)
	decision, err := updater.Decide(ctx, strategy.Between(spec{"a"}, spec{"b"}))
	require.NoError(t, err)
	result, err := updater.Update(ctx, m, decision)
	require.ErrorContains(t, err, `resize (size): no attribute "sise"; did you mean "size"?`)
	require.NotContains(t, strings.Join(m.log, " "), "resize")
	require.Equal(t, strategy.Running, result.Power)
}

func TestEverySpellingOfASecretIsCut(t *testing.T) {
	const secret = "-----BEGIN KEY-----\nc2VjcmV0<&>line one\n-----END KEY-----"
	for _, quoted := range []string{
		`-----BEGIN KEY-----\nc2VjcmV0\u003c\u0026\u003eline one\n-----END KEY-----`,
		"-----BEGIN+KEY-----%0Ac2VjcmV0%3C%26%3Eline+one%0A-----END+KEY-----",
		"LS0tLS1CRUdJTiBLRVktLS0tLQpjMlZqY21WMDwmPmxpbmUgb25lCi0tLS0tRU5EIEtFWS0tLS0t",
		"c2VjcmV0<&>line one",
	} {
		rejects := strategy.Ask("the API takes it", func(context.Context, string, strategy.Change) (bool, error) {
			return false, fmt.Errorf("bad [%s]", quoted)
		})
		newTableRig(t, tableOf(strategy.On("password").When(rejects).Stop("x")), tableServer(), "client").check(t,
			tableRow{quoted, ``, fmt.Sprintf("password = %q", secret), strategy.Refuse, "bad [(sensitive value)]"})
	}
}

func TestAResourceWithNoUpdateTakesASilentTable(t *testing.T) {
	r := tableResource(tableFields{"nic": tableFlagged(tableBlocks(schema.TypeList, tableFields{"name": tableString()}))})
	r.UpdateContext = nil
	require.NoError(t, tableOf().Attach(r))
	require.NoError(t, r.InternalValidate(nil, true))
	require.Nil(t, r.UpdateContext, "an update must fail as it did, and not be saved with no call")
	require.ErrorContains(t, tableOf(strategy.On("nic.*.name").Live()).Attach(r), "the resource has no Update")
}

func TestAComputedArgumentNeedsNeitherFlagNorUpdate(t *testing.T) {
	resource := func() *schema.Resource {
		r := tableResource(tableFields{
			"name":  tableFlagged(tableString()),
			"mount": {Type: schema.TypeBool, Optional: true, Computed: true},
		})
		r.UpdateContext = nil
		return r
	}
	r := resource()
	require.NoError(t, tableOf().Attach(r))
	require.NoError(t, r.InternalValidate(nil, true))
	require.Nil(t, r.UpdateContext, "an update must fail as it did, and not be saved with no call")
	require.ErrorContains(t, tableOf(strategy.On("mount").Live()).Attach(resource()), "the resource has no Update")
	newTableRig(t, strategy.Table{Default: strategy.Replace}, resource(), nil).check(t,
		tableRow{"a table can replace for it", `mount = false`, `mount = true`, strategy.Replace, "mount"})
}

func TestServerFindsATableWhoseHookWasOverwritten(t *testing.T) {
	r := tableOf(strategy.On("size").Stop("it is resized")).MustAttach(tableServer())
	r.CustomizeDiff = func(context.Context, *schema.ResourceDiff, any) error { return nil }
	p := providerOf(r)
	for range 2 { // a second server finds it too
		plan, err := served(t, strategy.Server(p)).PlanText(t.Context(), ``, `size = "b"`)
		require.NoError(t, err)
		require.Contains(t, plan.Diagnostics.Warnings(), "will be stopped")
	}
	require.EqualError(t, strategy.Check(p), "inplace_server: its CustomizeDiff was assigned after Attach, so only strategy.Server finds the table; assign it before")
}

func TestAHookAroundTheTableHandsOverItsContext(t *testing.T) {
	type regionKey struct{}
	inRegion := strategy.Ask("the region needs it", func(ctx context.Context, client string, _ strategy.Change) (bool, error) {
		return ctx.Value(regionKey{}) == "eu" && client == "regional client", ctx.Err()
	})
	r := tableOf(strategy.On("size").When(inRegion).Stop("it is resized")).MustAttach(tableServer())
	inner := r.CustomizeDiff
	r.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
		ctx, cancel := context.WithCancel(context.WithValue(ctx, regionKey{}, "eu"))
		defer cancel()
		return inner(ctx, d, "regional client")
	}
	require.NoError(t, strategy.Check(providerOf(r)))
	for name, wrap := range wrappers {
		plan, err := served(t, wrap(providerOf(r))).PlanText(t.Context(), ``, `size = "b"`)
		require.NoError(t, err, name)
		require.Contains(t, plan.Diagnostics.Warnings(), "will be stopped", name)
	}
}

func lazyServer(calls *int) *schema.Resource {
	r := tableResource(nil)
	r.SchemaFunc = func() map[string]*schema.Schema {
		*calls++
		return tableServer().Schema
	}
	return r
}

func TestAttachLazily(t *testing.T) {
	table := tableOf(strategy.On("size").Replace("it is fixed"), strategy.Same("size", diffsuppress.CaseInsensitive()))
	servers := map[string]func(*schema.Provider) tfprotov5.ProviderServer{"no wrapper": (*schema.Provider).GRPCProvider}
	for name, wrap := range wrappers {
		servers[name] = wrap
	}
	for name, serve := range servers {
		calls := 0
		p := providerOf(table.AttachLazily(lazyServer(&calls)))
		require.Zero(t, calls)
		r := served(t, serve(p))
		for config, want := range map[string]engine.Action{`size = "A"`: engine.NoOp, `size = "b"`: engine.Replace, `size = unknown`: engine.Replace} {
			plan, err := r.PlanText(t.Context(), `size = "a"`, config)
			require.NoError(t, err, name)
			assert.Equal(t, want, plan.Action, "%s: %s", name, config)
		}
		require.NoError(t, strategy.Check(p))
	}

	table.Describe = true
	require.Equal(t, "Changing this replaces the resource.", table.AttachLazily(lazyServer(new(int))).SchemaMap()["size"].Description)
}

func TestALazyMistakeIsFoundInATestAndOnFirstUse(t *testing.T) {
	table := tableOf(strategy.On("sise").Live())
	for _, r := range []*schema.Resource{lazyServer(new(int)), tableServer()} {
		p := providerOf(table.AttachLazily(r))
		_, err := served(t, strategy.Server(p)).PlanText(t.Context(), ``, `size = "b"`)
		require.ErrorContains(t, err, `rule on sise: no attribute "sise"`)
		require.EqualError(t, strategy.Check(p), `inplace_server: rule on sise: no attribute "sise"; did you mean "size"?`)
	}
	doubtful := tableOf(strategy.On("size").Stop("it becomes {value}")).MustAttach(tableServer())
	require.ErrorContains(t, strategy.Check(providerOf(doubtful)), "rule on size: its reason has {value}")
}

func TestALazyPlannerUpdates(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	r := strategy.Planner[*vm]{
		Table: tableOf(strategy.On("size").Stop("it is resized")),
		Steps: []strategy.Step[*vm]{vmStep("resize", "size")},
		Open:  func(context.Context, string, any) (*vm, error) { return m, nil },
	}.AttachLazily(lazyServer(new(int)))
	driver := served(t, strategy.Server(providerOf(r)))
	plan, err := driver.PlanText(ctx, `size = "a"`, `size = "b"`)
	require.NoError(t, err)
	_, err = driver.Apply(ctx, plan)
	require.NoError(t, err)
	require.Equal(t, []string{"stopped", "resize", "running"}, m.log)
}

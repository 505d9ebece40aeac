package strategy_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// vmResource keeps type, groups and nic on the cloud, where Read finds them.
// Read cannot see script, and the resource's own Update looks after tag.
func vmResource(m *vm) *schema.Resource {
	groups, nics := []string{"a"}, []string{"x"}
	typ := "small"
	strings := &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("i-1")
		return diag.FromErr(errors.Join(m.call("refresh", func() {}),
			d.Set("type", typ), d.Set("groups", groups), d.Set("nic", []any{map[string]any{"ranges": nics}})))
	}
	sets := func(name, path string, apply func(strategy.Change)) strategy.Step[*vm] {
		do := func(name string) func(context.Context, *vm, strategy.Changes) error {
			return func(_ context.Context, m *vm, cs strategy.Changes) error {
				return m.call(name, func() { apply(cs.At(path)) })
			}
		}
		return strategy.Step[*vm]{Name: name, For: []string{path}, Do: do(name), Undo: strategy.Reverse(do("undo " + name))}
	}
	return strategy.Planner[*vm]{
		Table: strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("type").Stop("resizing")}},
		Steps: []strategy.Step[*vm]{
			vmStep("script", "script"),
			sets("groups", "groups", func(c strategy.Change) { groups = strategy.As[[]string](c.New) }),
			sets("ranges", "nic.*.ranges", func(c strategy.Change) { nics = strategy.As[[]string](c.New) }),
			sets("type", "type", func(c strategy.Change) { typ = strategy.As[string](c.New) }),
		},
		Open: func(context.Context, string, any) (*vm, error) { return m, m.call("open", func() {}) },
	}.MustAttach(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"type":   {Type: schema.TypeString, Required: true},
			"script": {Type: schema.TypeString, Optional: true},
			"tag":    {Type: schema.TypeString, Optional: true},
			"groups": strings,
			"nic":    {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"ranges": strings}}},
		},
		CreateContext: read, ReadContext: read, DeleteContext: schema.NoopContext,
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.Partial(true)
			return diag.FromErr(m.call("own update", func() {}))
		},
	})
}

const (
	vmBefore = "type = \"small\"\nscript = \"1\"\ntag = \"1\"\ngroups = [\"a\"]\nnic { ranges = [\"x\"] }"
	vmAfter  = "type = \"big\"\nscript = \"2\"\ntag = \"2\"\ngroups = [\"a\", \"b\"]\nnic { ranges = [\"y\"] }"
)

func TestAttachedPlannerLeavesTrueState(t *testing.T) {
	for _, tt := range []struct {
		name   string
		fails  []string
		left   []string // what the next plan, with no refresh, has to do
		points string
	}{
		{"no fault", nil, nil, ""},
		{"the machine cannot be opened", []string{"open"}, []string{"groups", "nic.0.ranges", "script", "tag", "type"}, ""},
		{"a step fails, and all is undone", []string{"type"}, []string{"groups", "nic.0.ranges", "script", "tag", "type"}, "type"},
		{"an undo fails as well", []string{"type", "undo groups"}, []string{"nic.0.ranges", "script", "tag", "type"}, "type"},
		{"the resource's own Update fails after the steps", []string{"own update"}, []string{"tag"}, ""},
		{"the last read fails", []string{"refresh"}, nil, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ctx, m := vmAt(t, strategy.Running)
			r, err := engine.ForResource(ctx, vmResource(m), nil, strategy.Wrap)
			require.NoError(t, err)
			created, err := r.Run(ctx, engine.State{}, vmBefore)
			require.NoError(t, err)
			plan, err := r.RefreshAndPlan(ctx, created.State, vmAfter)
			require.NoError(t, err)
			assert.Contains(t, plan.Diagnostics.Warnings(), "1. script\n  2. groups\n  3. ranges\n  4. stop\n  5. type\n  6. start")
			for _, name := range tt.fails {
				m.before[name] = vmFails(-1, errVMRefused)
			}
			res, err := r.Apply(ctx, plan)
			assert.Equal(t, tt.fails != nil, err != nil, "error: %v", err)
			for _, d := range res.Diagnostics {
				if !d.Warning {
					assert.Equal(t, tt.points, d.Path)
				}
			}
			next, err := r.Plan(ctx, res.State, plan.Config)
			require.NoError(t, err)
			assert.Equal(t, tt.left, next.Changed)
			assert.Equal(t, strategy.Running, m.power)
		})
	}
}

func TestOwnUpdateRunsOnlyForWhatHasNoStep(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	r, err := engine.ForResource(ctx, vmResource(m), nil, nil)
	require.NoError(t, err)
	res, err := r.Run(ctx, engine.State{}, vmBefore)
	require.NoError(t, err)
	for _, tt := range []struct {
		config string
		want   []string
	}{
		{"type = \"big\"\nscript = \"1\"\ntag = \"1\"", []string{"refresh", "open", "groups", "ranges", "stopped", "type", "running", "refresh"}},
		{"type = \"big\"\nscript = \"1\"\ntag = \"2\"\nnic {}", []string{"refresh", "open", "own update", "refresh"}},
	} {
		m.log = nil
		res, err = r.Run(ctx, res.State, tt.config)
		require.NoError(t, err)
		assert.Equal(t, tt.want, m.log)
	}
}

func TestSetsAreTrueAfterAFailureThroughTheCLI(t *testing.T) {
	t.Parallel()
	_, m := vmAt(t, strategy.Running)
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_vm": vmResource(m)}}
	w := clitest.Serve(t, func() tfprotov5.ProviderServer { return strategy.Wrap(provider.GRPCProvider()) })
	m.before["type"] = vmFails(1, errVMRefused)
	w.Config(`resource "inplace_vm" "a" {` + "\n" + vmBefore + "\n}")
	w.MustApply()
	w.Config(`resource "inplace_vm" "a" {` + "\n" + vmAfter + "\n}")
	res := w.Apply()
	require.Error(t, res.Err)
	assert.Contains(t, res.Output, "type (type): the cloud says no")
	assert.Contains(t, res.Output, "undone: type, ranges, groups, script")
	assert.JSONEq(t, `["a"]`, w.Attr("inplace_vm.a", "groups"))
	assert.JSONEq(t, `["x"]`, w.Attr("inplace_vm.a", "nic.0.ranges"))
	w.MustApply()
	w.RequireEmptyPlan()
}

func TestPlannerAttachMistakes(t *testing.T) {
	r := &schema.Resource{Schema: map[string]*schema.Schema{
		"type": {Type: schema.TypeString, Required: true},
		"tag":  {Type: schema.TypeString, Optional: true},
	}}
	p := strategy.Planner[*vm]{Table: strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("type").Stop("resizing")}}}
	err := p.Attach(r)
	for _, want := range []string{"no Open", "no Read", "tag: the table changes it in place", "type: the table changes it in place"} {
		assert.ErrorContains(t, err, want)
	}
	assert.Nil(t, r.CustomizeDiff, "the resource is left as it was")

	r.UpdateContext = schema.NoopContext
	err = p.Attach(r)
	assert.NotContains(t, err.Error(), "tag:", "the resource's own Update takes live changes")
	assert.ErrorContains(t, err, "type: the table changes it in place", "but it cannot take a stop")
	assert.Panics(t, func() { p.MustAttach(r) })
}

func TestEveryChangeReachesAStepOrTheOwnUpdate(t *testing.T) {
	type planner = strategy.Planner[*vm]
	for _, tt := range []struct {
		name, config string
		bump         bool // the resource's CustomizeDiff makes version unknown
		edit         func(*planner)
		want         []string
	}{
		{"a step whose When is false", `tag = "2"`, false, func(p *planner) {
			p.Steps[0].When = func(strategy.Changes) bool { return false }
		}, []string{"own update"}},
		{"an update that only the resource's CustomizeDiff asks for", `tag = "1"`, true, func(*planner) {}, []string{"own update"}},
		{"the same, with a step for the attribute", `tag = "1"`, true, func(p *planner) {
			p.Table.Rules, p.Steps = []strategy.Rule{strategy.On("version").Live()}, append(p.Steps, vmStep("roll", "version"))
		}, []string{"roll"}},
		{"what the table recomputes is not the own Update's", `tag = "2"`, false, func(p *planner) {
			p.Table.Rules = []strategy.Rule{strategy.On("tag").Live().Recomputes("version")}
		}, []string{"tag"}},
		{"nor is the power state", "tag = \"1\"\nwant = \"stopped\"", false, func(*planner) {}, []string{"stopped"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ctx, m := vmAt(t, strategy.Running)
			p := planner{
				Table: strategy.Table{Default: strategy.Live, Power: strategy.PowerAttributes{Desired: "want"}},
				Steps: []strategy.Step[*vm]{vmStep("tag", "tag")},
				Open:  func(context.Context, string, any) (*vm, error) { return m, nil },
			}
			tt.edit(&p)
			read := func(d *schema.ResourceData, _ any) error {
				d.SetId("i-1")
				return d.Set("version", "1")
			}
			r, err := engine.ForResource(ctx, p.MustAttach(&schema.Resource{
				Schema: map[string]*schema.Schema{
					"tag":     {Type: schema.TypeString, Optional: true},
					"want":    {Type: schema.TypeString, Optional: true},
					"version": {Type: schema.TypeString, Computed: true},
				},
				Create: read, Read: read, DeleteContext: schema.NoopContext,
				Update: func(*schema.ResourceData, any) error { return m.call("own update", func() {}) },
				CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
					if tt.bump {
						return d.SetNewComputed("version")
					}
					return nil
				},
			}), nil, nil)
			require.NoError(t, err)
			created, err := r.Run(ctx, engine.State{}, `tag = "1"`)
			require.NoError(t, err)
			_, err = r.Run(ctx, created.State, tt.config)
			require.NoError(t, err)
			assert.Equal(t, tt.want, m.log)
		})
	}
}

func TestOwnUpdateSharesTheTimeoutAndKeepsSecrets(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.stopTime = 5 * time.Minute
	p := strategy.Planner[*vm]{
		Table: strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("type").Stop("resizing")}},
		Steps: []strategy.Step[*vm]{vmStep("type", "type")},
		Open:  func(context.Context, string, any) (*vm, error) { return m, nil },
	}
	r, err := engine.ForResource(ctx, p.MustAttach(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"type":     {Type: schema.TypeString, Required: true},
			"password": {Type: schema.TypeString, Required: true, Sensitive: true},
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { d.SetId("i-1"); return nil },
		ReadContext:   schema.NoopContext, DeleteContext: schema.NoopContext,
		UpdateWithoutTimeout: func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.Errorf("setting %s: %v", d.Get("password"), m.clock.Sleep(ctx, 24*time.Hour))
		},
	}), nil, nil)
	require.NoError(t, err)
	created, err := r.Run(ctx, engine.State{}, "type = \"small\"\npassword = \"hunter1\"")
	require.NoError(t, err)
	began := m.clock.Now()
	_, err = r.Run(ctx, created.State, "type = \"big\"\npassword = \"hunter2\"")
	assert.ErrorContains(t, err, "setting (sensitive value): context deadline exceeded")
	assert.Equal(t, 20*time.Minute, m.clock.Now().Sub(began), "the SDK's default, steps included")
}

package strategy_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/strategy"
)

func TestAMarkerThatCannotBeRemovedIsBlanked(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.before["unmark"] = vmFails(-1, errVMRefused)
	res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
	require.NoError(t, err)
	require.Len(t, res.Warnings, 1)
	assert.ErrorContains(t, res.Warnings[0], "left blank")

	m.power, m.log = strategy.Stopped, nil // by its owner
	state := vmSpec{Type: "big", Status: "stopped", Resume: m.marker}
	_, dec, err := vmDecide(ctx, t, vmPlanner(), state, vmSpec{Type: "big"})
	require.NoError(t, err)
	assert.Equal(t, strategy.None, dec.Action)
	summary, _ := dec.Warning()
	assert.Empty(t, summary)
	_, err = vmUpdate(ctx, t, vmPlanner(), m, state, vmSpec{Type: "huge"})
	require.NoError(t, err)
	assert.Equal(t, []string{"type"}, m.log)
}

func TestAMarkerThatThePlanDidNotSee(t *testing.T) {
	for _, tt := range []struct {
		name        string
		status      string // in state, which has no marker
		power       strategy.Power
		marker, log string
		leftAndTold bool
	}{
		{"it does not start a machine that the plan left stopped", "stopped", strategy.Stopped, "v1-running", "type", true},
		{"it does not stop a machine that the plan left running", "running", strategy.Running, "v1-stopped", "stopped, type, running", true},
		{"it is obeyed where the plan announced the same", "running", strategy.Stopped, "v1-running", "type, running, unmark", false},
		{"it is removed where it asks for nothing", "stopped", strategy.Stopped, "v1-stopped", "type, unmark", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ctx, m := vmAt(t, tt.power)
			m.marker = tt.marker
			res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{Status: tt.status}, vmSpec{Type: "big"})
			require.NoError(t, err)
			assert.Equal(t, tt.log, m.history())
			assert.Equal(t, tt.leftAndTold, m.marker == tt.marker)
			assert.Equal(t, tt.leftAndTold, len(res.Warnings) == 1, "%v", res.Warnings)
		})
	}
}

func TestAMarkerThatTakesTheMachineDownIsAStop(t *testing.T) {
	p := vmPlanner()
	p.Table.Ceilings = []strategy.Ceiling{strategy.AllowStop("allow")}
	for marker, to := range map[string]string{"v1-stopped": "stopped", "v1-suspended": "suspended"} {
		ctx, m := vmAt(t, strategy.Running)
		m.marker = marker
		state := vmSpec{Status: "running", Resume: marker}
		_, _, err := vmDecide(ctx, t, p, state, vmSpec{})
		assert.ErrorContains(t, err, "would have to be stopped (resume: an interrupted update was to leave it "+to+"; to leave it running, remove its inplace-resume marker)")

		u, dec, err := vmDecide(ctx, t, p, state, vmSpec{Allow: true})
		require.NoError(t, err)
		assert.Equal(t, strategy.Stop, dec.Action)
		_, err = u.Update(ctx, m, dec)
		require.NoError(t, err)
		assert.Equal(t, to+", unmark", m.history())
	}

	// It was stopped at the plan, and has been started since.
	ctx, m := vmAt(t, strategy.Running)
	m.marker = "v1-stopped"
	_, err := vmUpdate(ctx, t, p, m, vmSpec{Status: "stopped", Resume: m.marker}, vmSpec{})
	assert.ErrorContains(t, err, "would have to be stopped")
	assert.Empty(t, m.log)
}

// markedResource shows the machine's marker.
func markedResource(m *vm) *schema.Resource {
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("i-1")
		return diag.FromErr(d.Set("resume", m.marker))
	}
	return strategy.Planner[*vm]{
		Table: strategy.Table{Noun: "instance", Recovery: "resume", Rules: []strategy.Rule{strategy.On("type").Stop("resizing")}},
		Steps: []strategy.Step[*vm]{vmStep("type", "type")},
		Open:  func(context.Context, string, any) (*vm, error) { return m, nil },
	}.MustAttach(&schema.Resource{
		Schema:        tableFields{"type": tableAttr(schema.TypeString), "resume": {Type: schema.TypeString, Computed: true}},
		CreateContext: read, ReadContext: read, DeleteContext: schema.NoopContext,
	})
}

func TestIgnoringAllChangesIsNotPromisedAFinish(t *testing.T) {
	t.Parallel()
	_, m := vmAt(t, strategy.Running)
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_vm": markedResource(m)}}
	w := clitest.Serve(t, func() tfprotov5.ProviderServer { return strategy.Server(provider) })
	w.Config(`resource "inplace_vm" "a" {` + "\nlifecycle { ignore_changes = all }\n}")
	w.MustApply()
	m.power, m.marker = strategy.Stopped, "v1-running"

	plan := w.Plan()
	require.NoError(t, plan.Err)
	assert.Empty(t, plan.Actions)
	assert.Contains(t, plan.Output, "With ignore_changes = all, Terraform makes no update to finish it")
	assert.NotContains(t, plan.Output, "This one finishes it")

	w.Config(`resource "inplace_vm" "a" {}`)
	assert.Contains(t, w.MustApply().Output, "This one finishes it and leaves the instance running")
	assert.Equal(t, strategy.Running, m.power)
}

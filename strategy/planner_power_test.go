package strategy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

const vmDeallocated strategy.Power = "deallocated"

// vmDeepPlanner needs a deallocated machine to change script.
func vmDeepPlanner() strategy.Planner[*vm] {
	p := vmPlanner()
	p.Table.DeeperStops = []strategy.Power{vmDeallocated}
	p.Table.Rules = append(p.Table.Rules, strategy.On("script").Stop("the host must be released").To(vmDeallocated))
	return p
}

func TestRefusedStopIsNoDowntime(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.before["stopped"] = vmFails(-1, errVMRefused)
	res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
	assert.EqualError(t, err, "stop: the cloud says no\nthe instance is running")
	assert.Zero(t, res.Downtime)
}

func TestUndoRunsAsDeepAsItsStep(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.fallsBack = true // to stopped, which is not deep enough
	_, err := vmUpdate(ctx, t, vmDeepPlanner(), m, vmSpec{}, vmSpec{Script: "s"})
	require.Error(t, err)
	assert.Equal(t, "mark, deallocated, script, running, deallocated, undo script, running, unmark", strings.Join(m.log, ", "))
}

func TestUndoTakesNoSecondStop(t *testing.T) {
	ctx, m := vmAt(t, strategy.Stopped)
	p := vmPlanner()
	p.Steps[1].Needs, p.Steps[1].Before = strategy.Running, []string{"type"}
	m.before["type"] = vmFails(1, errVMRefused)
	res, err := vmUpdate(ctx, t, p, m, vmSpec{Status: "stopped"}, vmSpec{Tag: "t", Type: "big"})
	assert.ErrorContains(t, err, "kept: tag")
	assert.Equal(t, "mark, running, tag, stopped, type!, undo type, unmark", strings.Join(m.log, ", "))
	assert.Equal(t, []string{"type"}, res.Pending)
}

func TestStepThatStartsTheMachine(t *testing.T) {
	p := vmPlanner()
	p.Steps[2].Interrupts, p.Steps[2].Needs = true, strategy.Stopped

	ctx, m := vmAt(t, strategy.Stopped)
	m.lag, m.after["type"] = 2*time.Second, func() error {
		m.was, m.power, m.askedAt = m.power, strategy.Running, m.clock.Now()
		return nil
	}
	_, err := vmUpdate(ctx, t, p, m, vmSpec{Status: "stopped"}, vmSpec{Type: "big"})
	require.NoError(t, err)
	assert.Equal(t, strategy.Stopped, m.power, "the start is noticed although reads lag")

	p.Steps[3].After = []string{"type"}
	_, _, err = vmDecide(ctx, t, p, vmSpec{}, vmSpec{Type: "big", Script: "s"})
	assert.ErrorContains(t, err, `step "type" may start the machine, so step "script" would take a second stop`)
}

func TestPowerStateThatIsNotReachedIsPending(t *testing.T) {
	ctx, m := vmAt(t, strategy.Stopped)
	m.before["running"] = vmFails(1, errVMRefused)
	res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{Status: "stopped"}, vmSpec{Want: "running"})
	require.Error(t, err)
	assert.Equal(t, []string{"want"}, res.Pending)

	res, err = vmUpdate(ctx, t, vmPlanner(), m, vmSpec{Status: "stopped"}, vmSpec{Want: "running"})
	require.NoError(t, err)
	assert.Empty(t, res.Pending)
}

func TestNoStopThatThePlanDidNotWarnOf(t *testing.T) {
	p := vmPlanner()
	p.Table.OnStop = []strategy.StopEffect{{When: strategy.SiblingIs("status", "suspended"), Loses: "its memory", Consent: "allow"}}
	for _, tt := range []struct {
		name    string
		planned string
		found   strategy.Power
		refused bool
	}{
		{"started since the plan, which had no warning", "stopped", strategy.Running, true},
		{"suspended since the plan, which asked no consent", "running", strategy.Suspended, true},
		{"stopped since the plan, which costs less", "running", strategy.Stopped, false},
	} {
		ctx, m := vmAt(t, tt.found)
		_, err := vmUpdate(ctx, t, p, m, vmSpec{Status: tt.planned}, vmSpec{Type: "big"})
		if tt.refused {
			assert.ErrorContains(t, err, "was "+tt.planned+" when the plan was made and is now "+string(tt.found), tt.name)
			assert.Empty(t, m.log, tt.name)
		} else {
			assert.NoError(t, err, tt.name)
		}
	}
}

func TestDeeperStopNeedsConsent(t *testing.T) {
	p := vmDeepPlanner()
	p.Table.OnStop = []strategy.StopEffect{{Loses: "its local disk", Consent: "allow"}}
	_, _, err := vmDecide(t.Context(), t, p, vmSpec{Status: "stopped"}, vmSpec{Script: "s"})
	assert.ErrorContains(t, err, "the stop loses its local disk; set allow = true")
}

func TestStartRecomputesThoughAStopIsForbidden(t *testing.T) {
	p := vmPlanner()
	p.Table.Ceilings = []strategy.Ceiling{strategy.AllowStop("allow")}
	p.Table.OnStop = []strategy.StopEffect{{Loses: "its disk", Consent: "allow"}, {Recomputes: []string{"resume"}}}
	_, dec, err := vmDecide(t.Context(), t, p, vmSpec{Status: "stopped"}, vmSpec{Type: "big", Want: "running"})
	require.NoError(t, err)
	assert.Contains(t, dec.Recomputed, cty.GetAttrPath("resume"))
}

func TestMachineKeptStoppedPlansQuietlyWithoutActual(t *testing.T) {
	p := vmPlanner()
	p.Table.Power.Actual = ""
	p.Table.OnStop = []strategy.StopEffect{{Loses: "its disk", Consent: "allow"}}
	_, dec, err := vmDecide(t.Context(), t, p, vmSpec{Want: "stopped"}, vmSpec{Want: "stopped"})
	require.NoError(t, err)
	summary, _ := dec.Warning()
	assert.Empty(t, summary)
}

func TestLaterMarkerSurvivesAResume(t *testing.T) {
	ctx, m := vmAt(t, strategy.Suspended)
	m.marker = "v2-running"
	p := vmPlanner()
	p.Steps[1].Needs = strategy.Running
	_, err := vmUpdate(ctx, t, p, m, vmSpec{Status: "suspended"}, vmSpec{Tag: "t"})
	require.NoError(t, err)
	assert.Equal(t, []string{"running", "tag", "suspended"}, m.log)
}

package strategy_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

// vmHang returns a step's function that waits until its context ends.
func vmHang(ctx context.Context, m *vm, _ strategy.Changes) error {
	return m.clock.Sleep(ctx, 1000*time.Hour)
}

// refusedUntil returns a fault that strikes until the clock has run for that long.
func refusedUntil(m *vm, elapsed time.Duration) func() error {
	end := m.clock.Now().Add(elapsed)
	return func() error {
		if m.clock.Now().Before(end) {
			return errVMRefused
		}
		return nil
	}
}

func TestTheStartIsTriedToTheEndOfAShortTimeout(t *testing.T) {
	for _, timeout := range []time.Duration{50 * time.Millisecond, time.Second, 5 * time.Second} {
		for _, pace := range []strategy.Pace{{}, {Quick: 10 * time.Second}} {
			for refusedFor, starts := range map[time.Duration]bool{timeout / 20 * 19: true, 2 * timeout: false} {
				t.Run(fmt.Sprint(timeout, pace, refusedFor), func(t *testing.T) {
					ctx, m := vmAt(t, strategy.Running)
					began := m.clock.Now()
					m.before["type"] = vmFails(1, errVMRefused)
					m.before["running"] = refusedUntil(m, refusedFor)
					p := vmPlanner()
					p.RecoveryTimeout = timeout
					p.Pace = pace
					_, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
					if starts {
						assert.ErrorContains(t, err, "the instance is running again")
					} else {
						assert.ErrorContains(t, err, "the instance is down")
					}
					assert.LessOrEqual(t, m.clock.Now().Sub(began), timeout+timeout/8)
				})
			}
		}
	}
}

func TestAStartThatFallsBackIsSoonAskedForAgain(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.before["type"] = vmFails(1, errVMRefused)
	starts := 0
	m.before["running"] = func() error {
		starts++
		m.fallsBack = starts < 4
		return nil
	}
	p := vmPlanner()
	p.RecoveryTimeout = 5 * time.Second
	res, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorContains(t, err, "the instance is running again")
	assert.Less(t, res.Downtime, p.RecoveryTimeout)
}

func TestUndoingBetweenStartsTakesNoneOfTheirTime(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.before["type"] = vmFails(1, errVMRefused)
	m.before["running"] = refusedUntil(m, 15*time.Minute)
	refuse := vmFails(3, errVMRefused)
	p := vmPlanner()
	p.Steps[2].Undo = func(ctx context.Context, m *vm, cs strategy.Changes) error {
		if err := refuse(); err != nil {
			return err
		}
		return vmHang(ctx, m, cs)
	}
	_, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorContains(t, err, "the instance is running again")
}

func TestASettleThatHangsLeavesTimeToUndo(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.before["type"] = vmFails(1, errVMRefused)
	p := vmPlanner()
	p.Steps[2].Settle = func(ctx context.Context, m *vm, cs strategy.Changes) (strategy.Effect, error) {
		return strategy.PartEffect, vmHang(ctx, m, cs)
	}
	p.Steps[2].Undo = func(ctx context.Context, m *vm, _ strategy.Changes) error { return m.clock.Sleep(ctx, time.Minute) }
	_, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorContains(t, err, "undone: type")
}

func TestAStepWhoseUndoNeverBeganIsNotPending(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.before["type"] = vmFails(1, errVMRefused)
	p := vmPlanner()
	p.Steps[2].Undo = func(ctx context.Context, m *vm, _ strategy.Changes) error {
		return m.clock.Sleep(context.WithoutCancel(ctx), 10*time.Minute)
	}
	res, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Tag: "t", Type: "big"})
	assert.ErrorContains(t, err, "kept: tag")
	assert.Equal(t, []string{"type"}, res.Pending)
}

func TestARestartMayTakeLongerThanRecoveryCould(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.after["type"] = func() error {
		m.askedAt = m.clock.Now()
		m.stopTime = 2 * time.Second
		return nil
	}
	p := vmPlanner()
	p.Steps[2].Interrupts = true
	p.RecoveryTimeout = time.Second
	_, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.NoError(t, err)
}

func TestALateUndoThatStopsTheMachineIsFollowedByAStart(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m.after["type"] = func() error {
		cancel()
		return context.Canceled
	}
	m.before["undo type"] = refusedUntil(m, time.Minute)
	m.after["undo type"] = func() error {
		m.power = strategy.Stopped
		return nil
	}
	p := vmPlanner()
	p.Steps[2].Interrupts = true
	_, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorContains(t, err, "undone: type")
	assert.Equal(t, strategy.Running, m.power)
}

func TestOneRefusedStartDoesNotBeginAnUndoThatIsTooSlow(t *testing.T) {
	ctx, d := newDroplet(t)
	d.takes = map[string]time.Duration{"resize to large": 6 * time.Minute, "resize to small": time.Hour}
	ctx = interruptDuring(ctx, t, d, "resize to large")
	p := dropletPlanner(resizeSetting.Step("resize"))
	flaky := strategy.Planner[flakyDroplet]{Table: p.Table}
	for _, step := range p.Steps {
		flaky.Steps = append(flaky.Steps, strategy.Step[flakyDroplet]{
			Name: step.Name, For: step.For,
			Do:   func(ctx context.Context, _ flakyDroplet, cs strategy.Changes) error { return step.Do(ctx, d, cs) },
			Undo: func(ctx context.Context, _ flakyDroplet, cs strategy.Changes) error { return step.Undo(ctx, d, cs) },
		})
	}
	_, err := updateTo(ctx, t, flaky, flakyDroplet{d, vmFails(1, errVMRefused)}, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "the droplet is running again")
	assert.Equal(t, []string{"stopped", "resize to large", "running"}, d.log)
}

// A flakyDroplet has a fault in its start.
type flakyDroplet struct {
	*droplet
	fault func() error
}

func (d flakyDroplet) SetPower(ctx context.Context, to strategy.Power) error {
	if to == strategy.Running {
		if err := d.fault(); err != nil {
			return err
		}
	}
	return d.droplet.SetPower(ctx, to)
}

func TestARejectedPollIsNoRejectionOfTheStep(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	p := vmPlanner()
	p.Steps[2].Do = func(ctx context.Context, _ *vm, _ strategy.Changes) error {
		return strategy.Await(ctx, func(context.Context) (bool, error) { return false, strategy.Rejected(errVMRefused) })
	}
	_, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorContains(t, err, "undone: type")
}

func TestABlankMarkerThatCannotBeWrittenNeedsNoRemoving(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	m.marker = " "
	m.before["mark"] = vmFails(-1, errVMRefused)
	m.before["unmark"] = vmFails(-1, errVMRefused)
	res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
	require.NoError(t, err)
	require.Len(t, res.Warnings, 1)
	assert.ErrorContains(t, res.Warnings[0], "could not write")
}

// An unreadableCluster has no power state, and can be read only once.
type unreadableCluster struct {
	strategy.NoPower
	reads int
}

func (c *unreadableCluster) Power(context.Context) (strategy.Power, error) {
	if c.reads++; c.reads > 1 {
		return "", errVMRefused
	}
	return strategy.Running, nil
}

func TestRecoveryNeverStartsWhatHasNoPower(t *testing.T) {
	ctx, _ := vmAt(t, strategy.Running)
	fail := func(context.Context, *unreadableCluster, strategy.Changes) error { return errors.New("no capacity") }
	p := strategy.Planner[*unreadableCluster]{
		Table: sharedPlanner().Table,
		Steps: []strategy.Step[*unreadableCluster]{{Name: "resize", For: []string{"size"}, Interrupts: true, Do: fail}},
	}
	res, err := updateTo(ctx, t, p, new(unreadableCluster), smallDroplet, largeDroplet)
	require.ErrorContains(t, err, "no capacity")
	require.Len(t, res.Events, 1)
	assert.Equal(t, "resize", res.Events[0].Step)
}

// A blindVM answers no read of its power state once a step has run.
type blindVM struct {
	*vm
	blind bool
}

func (m *blindVM) Power(ctx context.Context) (strategy.Power, error) {
	if m.blind {
		return "", m.clock.Sleep(ctx, 1000*time.Hour)
	}
	return m.vm.Power(ctx)
}

func TestReadsThatHangLeaveTimeForSeveralStarts(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	began := m.clock.Now()
	m.before["running"] = vmFails(2, errVMRefused)
	fail := func(_ context.Context, m *blindVM, _ strategy.Changes) error {
		m.blind = true
		return errVMRefused
	}
	p := strategy.Planner[*blindVM]{
		Table:           sharedPlanner().Table,
		Steps:           []strategy.Step[*blindVM]{{Name: "resize", For: []string{"size"}, Do: fail}},
		RecoveryTimeout: time.Second,
	}
	_, err := updateTo(ctx, t, p, &blindVM{vm: m}, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "the server may be down")
	assert.LessOrEqual(t, m.clock.Now().Sub(began), time.Second+time.Second/4, "one read after the step, and the time for starts")
	assert.Equal(t, strategy.Running, m.power)
}

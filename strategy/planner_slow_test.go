package strategy_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// interruptDuring returns a context that ends two seconds into an action.
func interruptDuring(ctx context.Context, t *testing.T, d *droplet, action string) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	t.Cleanup(cancel)
	d.accepted = func(begun string) {
		if begun == action {
			require.NoError(t, d.clock.Sleep(ctx, 2*time.Second))
			cancel()
		}
	}
	return ctx
}

func TestCtrlCDuringASlowAction(t *testing.T) {
	blindSetting := resizeSetting
	blindSetting.Write = func(d *droplet, ctx context.Context, size string) error {
		return errors.Join(d.askResize(size), strategy.Wait(ctx, d.ended))
	}
	awaiting := func(ctx context.Context, d *droplet, cs strategy.Changes) error {
		return d.resize(ctx, dropletSize.New(cs))
	}
	for _, tt := range []struct {
		name      string
		step      strategy.Step[*droplet]
		showsBusy bool
		blind     bool // recovery can learn of the action only by being refused
	}{
		{name: "a plain step, and a power state that does not show the action", step: plainResize(), blind: true},
		{name: "a plain step, and a machine that is changing", step: plainResize(), showsBusy: true},
		{name: "a setting whose first read comes too early", step: blindSetting.Step("resize"), blind: true},
		{name: "a step that hands the action back", step: strategy.Step[*droplet]{Name: "resize", For: []string{"size"}, Do: awaiting, Undo: strategy.Reverse(awaiting)}},
	} {
		for _, takes := range []time.Duration{30 * time.Second, 4 * time.Minute} {
			t.Run(fmt.Sprint(tt.name, ", for ", takes), func(t *testing.T) {
				ctx, d := newDroplet(t)
				d.showsBusy = tt.showsBusy
				d.takes["resize to large"] = takes
				ctx = interruptDuring(ctx, t, d, "resize to large")

				res, err := updateTo(ctx, t, dropletPlanner(tt.step), d, smallDroplet, dropletSpec{Size: "large", Name: "new"})
				require.ErrorIs(t, err, context.Canceled)
				assert.ErrorContains(t, err, "the droplet is running again")
				assert.NotContains(t, err.Error(), "could not undo")
				assert.ElementsMatch(t, []string{"rename to new", "stopped", "resize to large", "resize to small", "rename to old", "running"}, d.log)
				assert.Equal(t, strategy.Running, d.power)
				assert.Equal(t, []string{"name", "size"}, res.Pending)
				assert.Less(t, res.Downtime, takes+25*time.Second)
				assert.Equal(t, tt.blind, d.refusals > 0)
			})
		}
	}
}

func TestASettingThatEndsAfterCtrlCIsUndone(t *testing.T) {
	ctx, d := newDroplet(t)
	d.takes["resize to large"] = 30 * time.Second
	ctx = interruptDuring(ctx, t, d, "resize to large")
	_, err := updateTo(ctx, t, dropletPlanner(resizeSetting.Step("resize")), d, smallDroplet, largeDroplet)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"stopped", "resize to large", "resize to small", "running"}, d.log)
	assert.Zero(t, d.refusals)
}

func TestUndoOutlastsASlowActionWithNoStop(t *testing.T) {
	ctx, d := newDroplet(t)
	d.takes["resize to large"] = time.Minute
	ctx = interruptDuring(ctx, t, d, "resize to large")
	p := dropletPlanner(plainResize())
	p.Table.Rules[0] = strategy.On("size").Live()
	_, err := updateTo(ctx, t, p, d, smallDroplet, dropletSpec{Size: "large", Name: "new"})
	assert.ErrorContains(t, err, "undone: resize, rename")
	assert.Equal(t, []string{"rename to new", "resize to large", "resize to small", "rename to old"}, d.log)
}

func TestAnUndoThatCouldNotBeWaitedForIsNotBegun(t *testing.T) {
	for _, startsLarge := range []bool{true, false} {
		ctx, d := newDroplet(t)
		d.takes = map[string]time.Duration{"resize to large": 6 * time.Minute, "resize to small": 6 * time.Minute}
		ctx = interruptDuring(ctx, t, d, "resize to large")
		interrupt := d.accepted
		d.accepted = func(action string) {
			interrupt(action)
			delete(d.refuses, "running")
			if action == "resize to large" && !startsLarge {
				d.refuses["running"] = errVMRefused
			}
		}
		res, err := updateTo(ctx, t, dropletPlanner(resizeSetting.Step("resize")), d, smallDroplet, dropletSpec{Size: "large", Name: "new"})
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, strategy.Running, d.power)
		if startsLarge {
			assert.Equal(t, []string{"rename to new", "stopped", "resize to large", "running"}, d.log)
			assert.ErrorContains(t, err, "resize was not undone: it took longer than the time that was left for that\nkept: rename, resize")
			assert.Empty(t, res.Pending)
		} else {
			assert.Equal(t, "small", d.size, "it is the only way to a start")
			assert.ErrorContains(t, err, "the outcome of undoing resize is unknown")
		}
	}
}

func TestAwaitGoesOnThroughPollsThatFail(t *testing.T) {
	for failures, want := range map[int]error{7: nil, 8: errVMRefused} {
		ctx, _ := newDroplet(t)
		fail := vmFails(failures, errVMRefused)
		err := strategy.Await(ctx, func(context.Context) (bool, error) {
			err := fail()
			return err == nil, err
		})
		assert.ErrorIs(t, err, want)
	}
}

func TestAnActionThatOutlastsRecoveryHasAnUnknownOutcome(t *testing.T) {
	ctx, d := newDroplet(t)
	d.takes["resize to large"] = 15 * time.Minute
	ctx = interruptDuring(ctx, t, d, "resize to large")
	res, err := updateTo(ctx, t, dropletPlanner(resizeSetting.Step("resize")), d, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "the outcome of resize is unknown")
	assert.Equal(t, []string{"stopped", "resize to large", "running"}, d.log)
	assert.Equal(t, []string{"size"}, res.Pending)
}

func TestAnOperationThatCannotBeReadDoesNotHoldRecoveryUp(t *testing.T) {
	ctx, d := newDroplet(t)
	setting := resizeSetting
	setting.Write = func(d *droplet, ctx context.Context, size string) error {
		if size == "small" {
			return d.resize(ctx, size)
		}
		return strategy.Await(ctx, func(context.Context) (bool, error) { return false, errVMRefused })
	}
	res, err := updateTo(ctx, t, dropletPlanner(setting.Step("resize")), d, smallDroplet, largeDroplet)
	require.ErrorIs(t, err, errVMRefused)
	assert.NotContains(t, err.Error(), "unknown")
	assert.Less(t, res.Downtime, 15*time.Second)
}

func TestOnePollThatHangsDoesNotUseUpTheWait(t *testing.T) {
	ctx, d := newDroplet(t)
	d.takes["resize to large"] = 30 * time.Second
	ctx = interruptDuring(ctx, t, d, "resize to large")
	polls := 0
	setting := resizeSetting
	setting.Write = func(d *droplet, ctx context.Context, size string) error {
		return errors.Join(d.askResize(size), strategy.Await(ctx, func(ctx context.Context) (bool, error) {
			if polls++; polls == 2 {
				return false, d.clock.Sleep(ctx, time.Hour)
			}
			return d.ended(ctx)
		}))
	}
	res, err := updateTo(ctx, t, dropletPlanner(setting.Step("resize")), d, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "undone: resize")
	assert.Less(t, res.Downtime, 2*time.Minute)
}

func TestAwaitReturnsTheErrorOfAnOperationThatEndedBadly(t *testing.T) {
	err := strategy.Await(t.Context(), func(context.Context) (bool, error) { return true, errVMRefused })
	assert.Same(t, errVMRefused, err)
}

func TestARefusalIsNotUndone(t *testing.T) {
	marking := func(mark func(error) error) strategy.Step[*droplet] {
		step := plainResize()
		do := step.Do
		step.Do = func(ctx context.Context, d *droplet, cs strategy.Changes) error { return mark(do(ctx, d, cs)) }
		return step
	}
	tries := 0
	doubtFirst := func(err error) error {
		if tries++; tries == 1 {
			return strategy.Transient(errors.New("502"), time.Minute)
		}
		return strategy.Rejected(err)
	}
	for name, tt := range map[string]struct {
		step   strategy.Step[*droplet]
		undone bool
	}{
		"a setting reads that nothing happened":          {step: resizeSetting.Step("resize")},
		"the error says so":                              {step: marking(strategy.Rejected)},
		"it says so inside another error":                {step: marking(func(err error) error { return fmt.Errorf("resizing: %w", strategy.Rejected(err)) })},
		"nothing says so":                                {step: plainResize(), undone: true},
		"an earlier try may have taken effect after all": {step: marking(doubtFirst), undone: true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, d := newDroplet(t)
			d.refuses["resize to large"] = errVMRefused
			_, err := updateTo(ctx, t, dropletPlanner(tt.step), d, smallDroplet, largeDroplet)
			require.ErrorIs(t, err, errVMRefused)
			want := []string{"stopped", "running"}
			if tt.undone {
				want = []string{"stopped", "resize to small", "running"}
			}
			assert.Equal(t, want, d.log)
		})
	}
	assert.NoError(t, strategy.Rejected(nil))
}

func TestHangingCallsShareOneRecoveryTimeout(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	ctx, cancel := m.clock.WithTimeout(ctx, time.Minute)
	defer cancel()
	hang := func(ctx context.Context, _ *vm, _ strategy.Changes) error { return m.clock.Sleep(ctx, 1000*time.Hour) }
	p := vmPlanner()
	for i := range p.Steps {
		p.Steps[i].Undo = hang
		p.Steps[i].Settle = func(ctx context.Context, m *vm, cs strategy.Changes) (strategy.Effect, error) {
			return strategy.PartEffect, hang(ctx, m, cs)
		}
	}
	p.Steps[3].Do = hang
	res, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Tag: "t", Type: "big", Script: "s"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, strategy.Running, m.power)
	assert.LessOrEqual(t, res.Downtime, time.Minute+10*time.Minute)
}

func TestTheStartIsTriedForOneRecoveryTimeout(t *testing.T) {
	for refusedFor, starts := range map[time.Duration]bool{9 * time.Minute: true, 11 * time.Minute: false} {
		ctx, m := vmAt(t, strategy.Running)
		began := m.clock.Now()
		m.before["running"] = func() error {
			if m.clock.Now().Sub(began) < refusedFor {
				return strategy.Rejected(errVMRefused)
			}
			return nil
		}
		_, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
		var failed *strategy.UpdateError
		require.ErrorAs(t, err, &failed)
		assert.Equal(t, !starts, failed.Down)
		assert.Equal(t, starts, m.power == strategy.Running)
		assert.Less(t, m.clock.Now().Sub(began), 10*time.Minute+10*time.Second)
	}
}

// pollsIn returns how often a wait of that length polls, and how late it ends.
func pollsIn(tb testing.TB, pace strategy.Pace, length time.Duration) (polls int, late time.Duration) {
	c := new(clock.Virtual)
	end := c.Now().Add(length)
	err := pace.Wait(clock.With(tb.Context(), c), func(context.Context) (bool, error) {
		polls++
		return !c.Now().Before(end), nil
	})
	require.NoError(tb, err)
	return polls, c.Now().Sub(end)
}

func TestPace(t *testing.T) {
	for _, tt := range []struct {
		pace      strategy.Pace
		length    time.Duration
		mostPolls int
		latest    time.Duration
	}{
		{strategy.Pace{}, time.Minute, 64, time.Second},
		{strategy.Pace{}, 5 * time.Minute, 88, 12 * time.Second},
		{strategy.Pace{Quick: 5 * time.Second}, 5 * time.Minute, 35, 12 * time.Second},
		{strategy.Pace{Quick: 20 * time.Second}, 5 * time.Minute, 16, 20 * time.Second},
		{strategy.Pace{Slow: time.Minute}, time.Hour, 132, time.Minute},
		{strategy.Pace{Slow: time.Second / 2}, 5 * time.Minute, 603, time.Second / 2},
	} {
		polls, late := pollsIn(t, tt.pace, tt.length)
		assert.LessOrEqual(t, polls, tt.mostPolls, "%+v", tt)
		assert.LessOrEqual(t, late, tt.latest, "%+v", tt)
	}
}

func TestAPlannersPaceReachesItsSteps(t *testing.T) {
	reads := func(pace strategy.Pace) int {
		ctx, d := newDroplet(t)
		d.showsBusy = true
		d.takes = map[string]time.Duration{"stopped": 30 * time.Second, "resize to large": 4 * time.Minute, "running": 30 * time.Second}
		p := dropletPlanner(resizeSetting.Step("resize"))
		p.Pace = pace
		_, err := updateTo(ctx, t, p, d, smallDroplet, largeDroplet)
		require.NoError(t, err)
		return d.reads
	}
	assert.Less(t, reads(strategy.Pace{}), 160)
	assert.Less(t, reads(strategy.Pace{Quick: 10 * time.Second}), 40)
}

// BenchmarkPolls counts the polls of a five-minute wait, and how late the end of a
// wait of up to a minute is seen. Both are in virtual time.
func BenchmarkPolls(b *testing.B) {
	var polls, waits int
	var total, latest time.Duration
	for b.Loop() {
		polls, _ = pollsIn(b, strategy.Pace{}, 5*time.Minute)
		for length := 10 * time.Millisecond; length <= time.Minute; length += 10 * time.Millisecond {
			_, late := pollsIn(b, strategy.Pace{}, length)
			total += late
			latest = max(latest, late)
			waits++
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(polls), "polls-in-5min")
	b.ReportMetric(total.Seconds()/float64(waits), "mean-idle-s")
	b.ReportMetric(latest.Seconds(), "max-idle-s")
}

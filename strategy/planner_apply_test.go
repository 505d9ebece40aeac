package strategy_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

func TestApply(t *testing.T) {
	type steps = []strategy.Step[*vm]
	const tag, typ, script = 1, 2, 3
	settles := func(e strategy.Effect) func(context.Context, *vm, strategy.Changes) (strategy.Effect, error) {
		return func(context.Context, *vm, strategy.Changes) (strategy.Effect, error) { return e, nil }
	}
	const happy = "tag, mark, stopped, type, script, running, disk, unmark"
	for _, tt := range []struct {
		name    string
		arrange func(m *vm, s steps, cancel func())
		log     string // "!" marks a call that had no effect, and "..." one that is repeated to the end
		err     string // "^" marks its start
		pending string
		down    bool
	}{
		{name: "no fault", arrange: func(*vm, steps, func()) {}, log: happy},
		{
			name: "a check fails before anything is touched",
			arrange: func(_ *vm, s steps, _ func()) {
				s[script].Check = func(context.Context, *vm, strategy.Changes) error { return errVMRefused }
			},
			err: "script (script): the cloud says no\nthe instance is running", pending: "disk script tag type",
		},
		{
			name: "a refused step is not undone, and those before it are",
			arrange: func(m *vm, s steps, _ func()) {
				m.stopTime, m.before["script"], s[script].Settle = 20*time.Second, vmFails(-1, errVMRefused), settles(strategy.NoEffect)
			},
			log:     "tag, mark, stopped, type, script!, undo type, undo tag, running, unmark",
			err:     "script (script): the cloud says no\nundone: type, tag\nthe instance is running again, after 42s stopped",
			pending: "disk script tag type",
		},
		{
			name:    "with no Settle the failed step is undone too",
			arrange: func(m *vm, _ steps, _ func()) { m.after["type"] = vmFails(1, errVMRefused) },
			log:     "tag, mark, stopped, type, undo type, undo tag, running, unmark", err: "undone: type, tag", pending: "disk script tag type",
		},
		{
			name: "a lost reply is settled by reading",
			arrange: func(m *vm, s steps, _ func()) {
				m.after["type"], s[typ].Settle = vmFails(1, errVMRefused), settles(strategy.FullEffect)
				m.after["stopped"], m.after["running"] = vmFails(1, errVMRefused), vmFails(1, errVMRefused)
			},
			log: happy,
		},
		{
			name:    "a panic is a failure like any other",
			arrange: func(m *vm, _ steps, _ func()) { m.before["type"] = func() error { panic(errVMRefused) } },
			log:     "tag, mark, stopped, undo type, undo tag, running, unmark", err: "type (type): panic: the cloud says no", pending: "disk script tag type",
		},
		{
			name: "no capacity: the start is tried for a bounded time, then the change is undone",
			arrange: func(m *vm, _ steps, _ func()) {
				m.before["running"] = vmFails(2, strategy.Transient(errVMRefused, time.Millisecond))
			},
			log: "tag, mark, stopped, type, script, running!, running!, undo script, undo type, undo tag, running, unmark",
			err: "start: the cloud says no", pending: "disk script tag type",
		},
		{
			name:    "a start that is accepted and falls back",
			arrange: func(m *vm, _ steps, _ func()) { m.stopTime, m.fallsBack = time.Second, true },
			log:     "tag, mark, stopped, type, script, running, undo script, undo type, undo tag, running, unmark",
			err:     "start: the cloud accepted the request, but the instance is stopped", pending: "disk script tag type",
		},
		{
			name:    "reads that lag are waited out",
			arrange: func(m *vm, _ steps, _ func()) { m.lag = 10 * time.Second },
			log:     happy,
		},
		{
			name:    "every start is refused: the error says so first, and the marker stays",
			arrange: func(m *vm, _ steps, _ func()) { m.before["running"] = vmFails(-1, errVMRefused) },
			log:     "tag, mark, stopped, type, script, running!, undo script, undo type, undo tag, running!...",
			err:     "^the instance is down: it could not be started again: the cloud says no\nstart:", pending: "disk script tag type", down: true,
		},
		{
			name:    "a start commits what came before it",
			arrange: func(m *vm, _ steps, _ func()) { m.before["disk"] = vmFails(-1, errVMRefused) },
			log:     "tag, mark, stopped, type, script, running, disk!, unmark", err: "kept: tag, type, script", pending: "disk",
		},
		{
			name: "undo does not cross an irreversible step",
			arrange: func(m *vm, s steps, _ func()) {
				s[typ].Undo, s[script].After, m.before["script"] = nil, []string{"type"}, vmFails(1, errVMRefused)
			},
			log: "tag, mark, stopped, type, script!, undo script, running, unmark", err: "undone: script\nkept: tag, type", pending: "disk script",
		},
		{
			name: "an undo that fails holds back only what it was ordered after",
			arrange: func(m *vm, s steps, _ func()) {
				s[script].After, m.before["running"], m.before["undo script"] = []string{"type"}, vmFails(1, errVMRefused), vmFails(-1, errors.New("stuck"))
			},
			log: "tag, mark, stopped, type, script, running!, undo script!, undo script!, undo script!, undo tag, running, unmark",
			err: "could not undo script: stuck\nundone: tag\nkept: type", pending: "disk script tag",
		},
		{
			name: "an undo that needs the machine running waits for the start",
			arrange: func(m *vm, s steps, _ func()) {
				s[tag].Needs, m.before["type"] = strategy.Running, vmFails(1, errVMRefused)
			},
			log: "tag, mark, stopped, type!, undo type, running, undo tag, unmark", err: "undone: type, tag", pending: "disk script tag type",
		},
		{
			name: "Ctrl-C as the stop is sent, while reads still show it running",
			arrange: func(m *vm, _ steps, cancel func()) {
				m.lag, m.stopTime, m.after["stopped"] = 5*time.Second, time.Minute, func() error { cancel(); return nil }
			},
			log: "tag, mark, stopped, undo tag, running, unmark", err: "stop: waiting for the instance to be stopped: context canceled", pending: "disk script tag type",
		},
		{
			name: "Ctrl-C during the start does not stop it again to undo",
			arrange: func(m *vm, _ steps, cancel func()) {
				m.stopTime, m.after["running"] = time.Minute, func() error { cancel(); return nil }
			},
			log: "tag, mark, stopped, type, script, running, unmark", err: "context canceled\nkept: tag, type, script", pending: "disk",
		},
		{
			name: "the power state cannot be read any more: it is started all the same",
			arrange: func(m *vm, _ steps, _ func()) {
				m.after["stopped"] = func() error { m.before["read"] = vmFails(-1, errVMRefused); return nil }
			},
			log: "tag, mark, stopped, undo tag, running...", err: "^the instance may be down", pending: "disk script tag type", down: true,
		},
		{
			name: "a start that cannot be seen may have committed, so nothing is undone",
			arrange: func(m *vm, _ steps, _ func()) {
				m.after["running"] = func() error { m.before["read"] = vmFails(-1, errVMRefused); return nil }
			},
			log: "tag, mark, stopped, type, script, running...", err: "kept: tag, type, script", pending: "disk", down: true,
		},
		{
			name: "reads that use up the time for recovery do not hold back the start",
			arrange: func(m *vm, _ steps, _ func()) {
				m.after["stopped"] = func() error {
					m.before["read"] = vmFails(-1, strategy.Transient(errVMRefused, 5*time.Minute))
					return nil
				}
			},
			log: "tag, mark, stopped, undo tag, running...", err: "^the instance may be down", pending: "disk script tag type", down: true,
		},
		{
			name:    "a stop whose reply is lost while reads lag is not taken for refused",
			arrange: func(m *vm, _ steps, _ func()) { m.lag, m.after["stopped"] = 10*time.Second, vmFails(1, errVMRefused) },
			log:     happy,
		},
		{
			name: "a step that starts the machine by itself gets no start call",
			arrange: func(m *vm, s steps, _ func()) {
				s[typ].Interrupts, s[typ].Needs, m.after["type"] = true, strategy.Stopped, func() error { m.power = strategy.Running; return nil }
			},
			log: "tag, mark, stopped, script, type, disk, unmark",
		},
		{
			name: "a step that leaves the machine down by itself is followed by a start",
			arrange: func(m *vm, s steps, _ func()) {
				s[typ].Interrupts, m.after["type"] = true, func() error { m.power = strategy.Stopped; return nil }
			},
			log: "tag, mark, stopped, script, running, type, disk, running, unmark",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ctx, m := vmAt(t, strategy.Running)
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			p := vmPlanner()
			tt.arrange(m, p.Steps, cancel)
			res, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Tag: "t", Type: "big", Script: "s", Disk: 2})
			assert.Equal(t, tt.log, m.history())
			assert.Equal(t, tt.pending, strings.Join(res.Pending, " "))
			assert.Equal(t, tt.down, m.marker != "")
			if !tt.down {
				assert.Equal(t, strategy.Running, m.power)
				assert.Equal(t, strategy.Running, res.Power)
			}
			if tt.err == "" {
				assert.NoError(t, err)
				return
			}
			var failed *strategy.UpdateError
			require.ErrorAs(t, err, &failed)
			assert.Contains(t, "^"+err.Error(), tt.err)
			assert.Equal(t, tt.down, failed.Down)
			assert.Equal(t, strings.Contains(err.Error(), errVMRefused.Error()), errors.Is(err, errVMRefused))
			assert.Equal(t, ctx.Err() != nil, errors.Is(err, context.Canceled))
		})
	}
}

func TestApplyTimesOutAndRecovers(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	ctx, cancel := m.clock.WithTimeout(ctx, time.Minute)
	defer cancel()
	m.stopTime = 3 * time.Minute
	res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, []string{"mark", "stopped", "running", "unmark"}, m.log)
	assert.GreaterOrEqual(t, res.Downtime, 6*time.Minute)
	assert.LessOrEqual(t, res.Downtime, 6*time.Minute+2*12*time.Second, "the stop and the start are each seen one slow poll late at most")
}

func TestUpdateWaitsForAMachineOnItsWay(t *testing.T) {
	ctx, m := vmAt(t, strategy.Stopped)
	m.askedAt, m.stopTime = m.clock.Now(), time.Minute
	_, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
	require.NoError(t, err)
	assert.Equal(t, []string{"type"}, m.log, "it was stopping, so it is left stopped")

	m.before["read"] = vmFails(-1, errVMRefused)
	res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Type: "big"})
	assert.ErrorIs(t, err, errVMRefused)
	assert.Equal(t, []string{"type"}, res.Pending)
	_, err = vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, vmSpec{Tag: "t"})
	assert.NoError(t, err, "a live change does not read the power state")
}

func TestCeilingHoldsAgainstAMachineStartedSinceThePlan(t *testing.T) {
	p := vmPlanner()
	p.Table.Ceilings = []strategy.Ceiling{strategy.AllowStop("allow")}
	ctx, m := vmAt(t, strategy.Running)
	_, err := vmUpdate(ctx, t, p, m, vmSpec{Status: "stopped"}, vmSpec{Type: "big", Tag: "t"})
	assert.ErrorContains(t, err, "set allow = true")
	assert.Empty(t, m.log)

	_, err = vmUpdate(ctx, t, p, m, vmSpec{Status: "running"}, vmSpec{Type: "big", Want: "stopped"})
	assert.NoError(t, err, "a stop that the config asks for needs no permission")
	assert.Equal(t, []string{"stopped", "type"}, m.log, "nor a marker")
}

func TestStopEffects(t *testing.T) {
	p := vmPlanner()
	p.Table.OnStop = []strategy.StopEffect{
		{When: strategy.SiblingIs("status", "suspended"), Loses: "its memory", Consent: "allow"},
		{Loses: "its address"},
	}
	_, _, err := vmDecide(t.Context(), t, p, vmSpec{Status: "suspended"}, vmSpec{Type: "big"})
	assert.EqualError(t, err, "instance i-1 would have to be stopped (type: resizing): the stop loses its memory; set allow = true to allow it")

	for _, tt := range []struct {
		name     string
		old, new vmSpec
		want     string
	}{
		{"consent given", vmSpec{Status: "suspended"}, vmSpec{Type: "big", Allow: true},
			"instance i-1 will be stopped\n  - type: resizing\n\nThe stop loses its memory.\n\nThe stop loses its address.\n\nSteps:\n  1. stop\n  2. type\n  3. start\n  4. suspend"},
		{"a stop that is asked for still names the loss", vmSpec{}, vmSpec{Want: "stopped"}, "instance i-1 will be stopped\nThe stop loses its address.\n\nSteps:\n  1. stop"},
		{"stopped already", vmSpec{Status: "Terminated"}, vmSpec{Type: "big"}, "\n"},
	} {
		_, dec, err := vmDecide(t.Context(), t, p, tt.old, tt.new)
		require.NoError(t, err, tt.name)
		summary, detail := dec.Warning()
		assert.Equal(t, tt.want, summary+"\n"+detail, tt.name)
	}
}

func TestMarker(t *testing.T) {
	resize := vmSpec{Type: "big"}
	t.Run("its stored form", func(t *testing.T) {
		ctx, m := vmAt(t, strategy.Running)
		var seen string
		m.before["stopped"] = func() error { seen = m.marker; return nil }
		_, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, resize)
		require.NoError(t, err)
		assert.Equal(t, "inplace-resume=v1-running", strategy.MarkerKey+"="+seen)
	})
	t.Run("the next plan shows the work left, and the next apply starts the machine", func(t *testing.T) {
		ctx, m := vmAt(t, strategy.Stopped)
		m.marker = "v1-running"
		u, dec, err := vmDecide(ctx, t, vmPlanner(), vmSpec{Status: "stopped", Resume: m.marker}, resize)
		require.NoError(t, err)
		summary, detail := dec.Warning()
		assert.Equal(t, "instance i-1 has an unfinished update", summary)
		assert.Contains(t, detail, "leaves the instance running.\n\nSteps:\n  1. type\n  2. start")
		assert.ElementsMatch(t, []cty.Path{cty.GetAttrPath("resume"), cty.GetAttrPath("status")}, dec.Recomputed)
		_, err = u.Update(ctx, m, dec)
		require.NoError(t, err)
		assert.Equal(t, []string{"type", "running", "unmark"}, m.log)
	})
	t.Run("it is found even if the plan did not refresh", func(t *testing.T) {
		ctx, m := vmAt(t, strategy.Stopped)
		m.marker = "v1-running"
		_, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, resize)
		require.NoError(t, err)
		assert.Equal(t, []string{"type", "running", "unmark"}, m.log)
	})
	t.Run("the config's wish comes first", func(t *testing.T) {
		ctx, m := vmAt(t, strategy.Stopped)
		m.marker = "v1-running"
		_, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{Resume: m.marker}, vmSpec{Want: "stopped"})
		require.NoError(t, err)
		assert.Equal(t, []string{"unmark"}, m.log)
	})
	t.Run("it can be turned off", func(t *testing.T) {
		ctx, m := vmAt(t, strategy.Running)
		p := vmPlanner()
		p.Table.Recovery = ""
		_, err := vmUpdate(ctx, t, p, m, vmSpec{}, resize)
		require.NoError(t, err)
		assert.Equal(t, []string{"stopped", "type", "running"}, m.log)
	})
	for call, warning := range map[string]string{"mark": "could not write the inplace-resume marker", "unmark": "could not remove"} {
		t.Run("failing to "+call+" is one warning", func(t *testing.T) {
			ctx, m := vmAt(t, strategy.Running)
			m.before[call], m.before["unmark"] = vmFails(-1, errVMRefused), vmFails(-1, errVMRefused)
			res, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, resize)
			require.NoError(t, err)
			require.Len(t, res.Warnings, 1)
			assert.ErrorContains(t, res.Warnings[0], warning)
		})
	}
	t.Run("a later version is left alone", func(t *testing.T) {
		ctx, m := vmAt(t, strategy.Running)
		m.marker = "v2-running"
		_, err := vmUpdate(ctx, t, vmPlanner(), m, vmSpec{}, resize)
		assert.ErrorContains(t, err, "newer release")
		_, err = vmUpdate(ctx, t, vmPlanner(), m, vmSpec{Resume: m.marker}, vmSpec{Tag: "t"})
		assert.NoError(t, err)
		assert.Equal(t, []string{"tag"}, m.log)
	})
}

func TestProgressIsReportedWithoutSecrets(t *testing.T) {
	ctx, m := vmAt(t, strategy.Running)
	var logged bytes.Buffer
	ctx = tflogtest.RootLogger(ctx, &logged)
	const secret = "hunter\"2"
	m.before["password"] = vmFails(1, fmt.Errorf("%w: %s and %[2]q are too short", errVMRefused, secret))
	p := vmPlanner()
	var events []string
	p.Observe = func(e strategy.Event) { events = append(events, fmt.Sprint(e.Step, " ", e.Outcome, " ", e.Err)) }
	res, err := vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Tag: "t", Password: secret})

	assert.Equal(t, []string{
		"tag begun <nil>", "tag done <nil>",
		"password begun <nil>", `password failed the cloud says no: (sensitive value) and "(sensitive value)" are too short`,
		"password begun <nil>", "password undone <nil>", "tag begun <nil>", "tag undone <nil>",
	}, events)
	assert.Len(t, res.Events, 4)
	assert.Contains(t, logged.String(), `"outcome":"undone"`)
	assert.NotContains(t, logged.String()+err.Error(), "hunter")
	var failed *strategy.UpdateError
	require.ErrorAs(t, err, &failed)
	assert.ErrorIs(t, err, errVMRefused)
	assert.Nil(t, failed.Location, "its source line would show the secret")

	p.Observe = func(strategy.Event) { panic("oops") }
	res, err = vmUpdate(ctx, t, p, m, vmSpec{}, vmSpec{Type: "big"})
	assert.NoError(t, err)
	assert.NotEmpty(t, res.Warnings)
}

func TestWait(t *testing.T) {
	gaps := func(ctx context.Context, m *vm, answer func(n int) (bool, error)) (out []time.Duration, err error) {
		last, n := m.clock.Now(), 0
		err = strategy.Wait(ctx, func(context.Context) (bool, error) {
			out, last, n = append(out, m.clock.Now().Sub(last)), m.clock.Now(), n+1
			return answer(n)
		})
		return out, err
	}
	ctx, m := vmAt(t, strategy.Running)

	got, err := gaps(ctx, m, func(n int) (bool, error) { return n == 6, nil })
	require.NoError(t, err)
	assert.Equal(t, []time.Duration{0, time.Second / 8, time.Second / 4, time.Second / 2, time.Second, time.Second}, got)

	got, err = gaps(ctx, m, func(int) (bool, error) { return false, errVMRefused })
	assert.Equal(t, errVMRefused, err)
	assert.Len(t, got, 1, "what is not transient is not repeated")

	throttled, began := strategy.Transient(errVMRefused, 2*time.Minute), m.clock.Now()
	got, err = gaps(ctx, m, func(int) (bool, error) { return false, throttled })
	assert.ErrorIs(t, err, errVMRefused)
	assert.InDelta(t, 128, m.clock.Now().Sub(began).Seconds(), 8)
	assert.InDelta(t, 12, got[len(got)-1].Seconds(), 4, "it has backed off")

	got, _ = gaps(ctx, m, func(int) (bool, error) {
		return false, strategy.Wait(ctx, func(context.Context) (bool, error) { return false, throttled })
	})
	assert.Len(t, got, 1, "nested waits do not multiply the limit")

	short, cancel := m.clock.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_, err = gaps(short, m, func(int) (bool, error) { return false, throttled })
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorIs(t, err, errVMRefused)
	assert.NoError(t, strategy.Transient(nil, time.Second))
}

package strategy_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// A vm is an in-memory machine that logs each write and fails on demand.
type vm struct {
	clock  *clock.Virtual
	power  strategy.Power
	marker string
	log    []string

	stopTime  time.Duration
	lag       time.Duration // for which a read still shows the old state
	was       strategy.Power
	askedAt   time.Time
	fallsBack bool // the next start is accepted, and ends stopped

	// before and after run around a call; an error from after is a lost reply.
	before, after map[string]func() error
}

var errVMRefused = errors.New("the cloud says no")

func vmAt(t *testing.T, power strategy.Power) (context.Context, *vm) {
	m := &vm{clock: new(clock.Virtual), power: power, before: map[string]func() error{}, after: map[string]func() error{}}
	return clock.With(t.Context(), m.clock), m
}

// vmFails returns a fault that strikes n times, or always if n is negative.
func vmFails(n int, err error) func() error {
	return func() error {
		if n == 0 {
			return nil
		}
		n--
		return err
	}
}

func (m *vm) call(name string, effect func()) error {
	if f := m.before[name]; f != nil {
		if err := f(); err != nil {
			m.log = append(m.log, name+"!")
			return err
		}
	}
	m.log = append(m.log, name)
	effect()
	if f := m.after[name]; f != nil {
		return f()
	}
	return nil
}

// history returns the log. A last call that was made three times or more ends in "...".
func (m *vm) history() string {
	log := slices.Clone(m.log)
	for len(log) > 1 && log[len(log)-1] == log[len(log)-2] {
		log = log[:len(log)-1]
	}
	if len(m.log)-len(log) < 2 {
		return strings.Join(m.log, ", ")
	}
	return strings.Join(log, ", ") + "..."
}

func (m *vm) Power(ctx context.Context) (strategy.Power, error) {
	if f := m.before["read"]; f != nil {
		if err := f(); err != nil {
			return "", err
		}
	}
	switch since := m.clock.Now().Sub(m.askedAt); {
	case since < m.lag:
		return m.was, context.Cause(ctx)
	case since < m.lag+m.stopTime:
		return strategy.Changing, context.Cause(ctx)
	}
	return m.power, context.Cause(ctx)
}

func (m *vm) SetPower(_ context.Context, to strategy.Power) error {
	return m.call(string(to), func() {
		m.was, m.power, m.askedAt = m.power, to, m.clock.Now()
		if to == strategy.Running && m.fallsBack {
			m.power, m.fallsBack = strategy.Stopped, false
		}
	})
}

func (m *vm) ReadMarker(context.Context) (string, error) { return m.marker, nil }

func (m *vm) WriteMarker(_ context.Context, value string) error {
	name := "mark"
	if value == "" {
		name = "unmark"
	}
	return m.call(name, func() { m.marker = value })
}

// vmStep logs its name, and "undo " and its name.
func vmStep(name string, paths ...string) strategy.Step[*vm] {
	logs := func(name string) func(context.Context, *vm, strategy.Changes) error {
		return func(_ context.Context, m *vm, _ strategy.Changes) error { return m.call(name, func() {}) }
	}
	return strategy.Step[*vm]{Name: name, For: paths, Do: logs(name), Undo: logs("undo " + name)}
}

type vmSpec struct {
	Tag      string `cty:"tag"`
	Type     string `cty:"type"`
	Script   string `cty:"script"`
	Disk     int    `cty:"disk"`
	Allow    bool   `cty:"allow"`
	Want     string `cty:"want"`
	Status   string `cty:"status"`
	Resume   string `cty:"resume"`
	Password string `cty:"password"`
}

func vmShape() strategy.Shape {
	s := strategy.ShapeOf[vmSpec]()
	s.ReadOnly, s.Sensitive = []string{"status", "resume"}, []string{"password"}
	return s
}

// vmPlanner has the steps tag, type, script, disk and password; disk cannot be
// undone.
func vmPlanner() strategy.Planner[*vm] {
	disk := vmStep("disk", "disk")
	disk.Undo = nil
	return strategy.Planner[*vm]{
		Table: strategy.Table{
			Noun: "instance", Recovery: "resume",
			Power: strategy.PowerAttributes{Actual: "status", Desired: "want", Values: map[string]strategy.Power{"TERMINATED": strategy.Stopped}},
			Rules: []strategy.Rule{
				strategy.On("tag").Live(), strategy.On("disk").Live(), strategy.On("want").Live(), strategy.On("password").Live(),
				strategy.On("type").Stop("resizing"), strategy.On("script").Stop("it runs at boot"), strategy.On("allow").None(),
			},
		},
		Steps: []strategy.Step[*vm]{disk, vmStep("tag", "tag"), vmStep("type", "type"), vmStep("script", "script"), vmStep("password", "password")},
	}
}

func vmDecide(ctx context.Context, t *testing.T, p strategy.Planner[*vm], old, new vmSpec) (*strategy.Updater[*vm], *strategy.Decision, error) {
	t.Helper()
	u, err := p.Bind(vmShape())
	require.NoError(t, err)
	new.Status, new.Resume = old.Status, old.Resume
	req := strategy.Between(old, new)
	req.ID = "i-1"
	dec, err := u.Decide(ctx, req)
	return u, dec, err
}

func vmUpdate(ctx context.Context, t *testing.T, p strategy.Planner[*vm], m *vm, old, new vmSpec) (strategy.Result, error) {
	t.Helper()
	u, dec, err := vmDecide(ctx, t, p, old, new)
	require.NoError(t, err)
	return u.Update(ctx, m, dec)
}

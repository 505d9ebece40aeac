package framework_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// planned returns a running machine, and a resource whose planner updates it.
func planned() (*machine, func() resource.Resource) {
	m := &machine{size: "small", note: "a", power: strategy.Running, fail: map[string]int{}}
	resize := func(ctx context.Context, m *machine, cs strategy.Changes) error {
		size := strategy.As[string](cs.At("size").New)
		if size == "slow" {
			return strategy.Wait(ctx, func(context.Context) (bool, error) { return false, nil })
		}
		return m.call("resize "+size, func() { m.size = size })
	}
	return m, framework.WithPlanner(func() resource.Resource { return &server{schema: serverSchema(), machine: m} }, strategy.Planner[*machine]{
		Table: strategy.Table{Noun: "server", Default: strategy.Replace, Recovery: "unfinished", Rules: []strategy.Rule{
			strategy.On("size").Stop("it is resized").Recomputes("address"), strategy.On("note").Live(),
		}},
		Steps: []strategy.Step[*machine]{
			{Name: "set note", For: []string{"note"}, Before: []string{strategy.Downtime}, Do: func(_ context.Context, m *machine, cs strategy.Changes) error {
				return m.call("note", func() { m.note = strategy.As[string](cs.At("note").New) })
			}},
			{Name: "resize", For: []string{"size"}, Do: resize, Undo: strategy.Reverse(resize)},
		},
		Open: func(_ context.Context, id string, meta any) (*machine, error) {
			if m := meta.(*machine); id == "i-1" && m.fail["open"] == 0 {
				return m, nil
			}
			return nil, errors.New("open failed")
		},
	})
}

const (
	blocks = `; disk { name = "a" }; volume { name = "a" }; volume { name = "b" }; rule { host = "a" }`
	before = `size = "small"; note = "a"` + blocks
	after  = `size = "big"; note = "b"` + blocks
)

// update creates the resource, then applies config after fail has set its faults.
func update(t *testing.T, config string, fail map[string]int) (*machine, engine.Result, error) {
	t.Helper()
	m, newResource := planned()
	r, ctx := drive(t, newResource, m), clock.With(t.Context(), new(clock.Virtual))
	plan, err := change(t, r, before, config)
	require.NoError(t, err)
	m.calls, m.fail = nil, fail
	result, err := r.Apply(ctx, plan)
	return m, result, err
}

func texts(s engine.State, paths ...string) (out []string) {
	for _, path := range paths {
		out = append(out, strategy.As[string](s.Get(path)))
	}
	return out
}

func TestUpdate(t *testing.T) {
	m, result, err := update(t, after, map[string]int{"read": 2})
	require.NoError(t, err)
	require.Contains(t, result.Plan.Diagnostics.Warnings(), "resize")
	require.Equal(t, []string{"note", "mark v1-running", "stopped", "resize big", "running", "mark ", "read", "read", "read"}, m.calls)
	require.Equal(t, []string{"big", "b", "11", "i-1", "i-1", "i-1"}, texts(result.State, "size", "note", "address", "disk.0.serial", "volume.1.serial", "rule.0.zone"))
}

func TestFailedUpdateLeavesTrueState(t *testing.T) {
	for _, c := range []struct {
		why, config string
		fail        map[string]int
		says        string
		state       []string
	}{
		{"a step fails", after, map[string]int{"resize big": 1}, "resize big failed", []string{"small", "b", "11"}},
		{"so does the read", after, map[string]int{"resize big": 1, "read": 9}, "resize big failed", []string{"small", "b", "1"}},
		{"only the read", after, map[string]int{"read": 9}, "read failed", []string{"big", "b", "1"}},
		{"nothing began", after, map[string]int{"open": 1}, "open failed", []string{"small", "a", "1"}},
		{"a timeout", `size = "slow"; note = "b"; timeouts { update = "1m" }` + blocks, nil, "after 1m", []string{"small", "b", "11"}},
		{"a bad timeout", after + `; timeouts { update = "soon" }`, nil, `timeouts.update: time: invalid duration "soon"`, []string{"small", "a", "1"}},
	} {
		t.Run(c.why, func(t *testing.T) {
			m, result, err := update(t, c.config, c.fail)
			require.ErrorContains(t, err, c.says)
			require.Equal(t, c.state, texts(result.State, "size", "note", "address"))
			require.Equal(t, c.state[:2], []string{m.size, m.note})
			require.Equal(t, strategy.Running, m.power)
		})
	}
}

func TestMarker(t *testing.T) {
	m, newResource := planned()
	r, ctx := drive(t, newResource, m), clock.With(t.Context(), new(clock.Virtual))
	created, err := r.Run(ctx, engine.State{}, lines(before))
	require.NoError(t, err)

	m.power, m.marker = strategy.Stopped, "v1-running" // as a hard kill leaves it
	result, err := r.Run(ctx, created.State, lines(before))
	require.NoError(t, err)
	require.Contains(t, result.Plan.Diagnostics.Warnings(), "server i-1 has an unfinished update")
	require.Equal(t, strategy.Running, m.power)
	require.Empty(t, m.marker)
	plan, err := r.RefreshAndPlan(ctx, result.State, lines(before))
	require.NoError(t, err)
	require.Equal(t, engine.NoOp, plan.Action)

	_, result, err = update(t, after, map[string]int{"mark v1-running": 9})
	require.NoError(t, err)
	require.Contains(t, result.Diagnostics.Warnings(), "mark v1-running failed")
}

package framework_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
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

// A panicker's Read panics once the machine has been resized.
type panicker struct{ *server }

func (p panicker) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	if p.machine.size == "big" {
		panic("no such field")
	}
	p.server.Read(ctx, req, resp)
}

func TestPanicInTheFinalReadIsADiagnostic(t *testing.T) {
	m := &machine{size: "small", power: strategy.Running}
	resize := func(_ context.Context, m *machine, _ strategy.Changes) error {
		return m.call("resize", func() { m.size = "big" })
	}
	r := drive(t, framework.WithPlanner(func() resource.Resource { return panicker{&server{serverSchema(), m}} }, strategy.Planner[*machine]{
		Table: strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{strategy.On("size").Stop("it is resized")}},
		Steps: []strategy.Step[*machine]{{Name: "resize", For: []string{"size"}, Do: resize}},
		Open:  func(context.Context, string, any) (*machine, error) { return m, nil },
	}), nil)
	plan, err := change(t, r, `size = "small"; note = ""`, `size = "big"; note = ""`)
	require.NoError(t, err)
	result, err := r.Apply(clock.With(t.Context(), new(clock.Virtual)), plan)
	require.ErrorContains(t, err, "panic: no such field")
	require.Equal(t, []string{"big"}, texts(result.State, "size"))
	require.Equal(t, strategy.Running, m.power)
}

// A tagger's own Update sets the tags, and Read does not report what it computes.
type tagger struct{ *server }

func (s tagger) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if err := s.machine.call("tag", func() {}); err != nil {
		resp.Diagnostics.AddError(err.Error(), "for hunter2")
		return
	}
	store(req.Plan, &resp.State)
	resp.Diagnostics.AddWarning("tagged with hunter2", "")
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("updated"), "today")...)
}

func TestOwnUpdate(t *testing.T) {
	const base = `password = "hunter2"; note = "a"; `
	for _, c := range []struct {
		why, config, fails, says string
		calls, state             []string
	}{
		{"it runs after the start", `size = "big"; tags = {a = "2"}`, "", "tagged with (sensitive value)", []string{"stopped", "resize", "running", "tag", "read"}, []string{"big", "2", "today"}},
		{"only for its own paths", `size = "big"; tags = {a = "1"}`, "", "", []string{"stopped", "resize", "running", "read"}, []string{"big", "1", "i-1"}},
		{"its failure keeps the steps' work", `size = "big"; tags = {a = "2"}`, "tag", "tag failed: for (sensitive value)", []string{"stopped", "resize", "running", "tag", "read"}, []string{"big", "1", "i-1"}},
	} {
		t.Run(c.why, func(t *testing.T) {
			m := &machine{size: "small", note: "a", power: strategy.Running, fail: map[string]int{c.fails: 1}}
			r := drive(t, framework.WithPlanner(func() resource.Resource { return tagger{&server{serverSchema(), m}} }, strategy.Planner[*machine]{
				Table: strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{strategy.On("size").Stop("it is resized"), strategy.On("tags").Live()}},
				Steps: []strategy.Step[*machine]{
					framework.OwnUpdate[*machine]("tags"),
					{Name: "resize", For: []string{"size"}, Do: func(_ context.Context, m *machine, _ strategy.Changes) error {
						return m.call("resize", func() { m.size = "big" })
					}},
				},
				Open: func(context.Context, string, any) (*machine, error) { return m, nil },
			}), nil)
			plan, err := change(t, r, base+`size = "small"; tags = {a = "1"}`, base+c.config)
			require.NoError(t, err)
			m.calls = nil
			result, err := r.Apply(clock.With(t.Context(), new(clock.Virtual)), plan)
			require.Equal(t, c.fails != "", err != nil, "error: %v", err)
			require.Contains(t, fmt.Sprint(result.Diagnostics), c.says)
			require.NotContains(t, fmt.Sprint(result.Diagnostics), "hunter2")
			require.Equal(t, c.calls, m.calls)
			require.Equal(t, c.state, texts(result.State, "size", "tags.a", "updated"))
		})
	}
	require.ErrorContains(t, framework.OwnUpdate[*machine]().Do(t.Context(), nil, strategy.Changes{}), "needs framework.WithPlanner")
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

package strategy_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// A store holds one value, whose reads may lag behind its writes.
type store[V any] struct {
	strategy.NoPower
	clock      *clock.Virtual
	value, was V
	writtenAt  time.Time
	lag        time.Duration
	writes     []V
	refuse     func() error
	lose       func() error // the reply
}

func newStore[V any](t *testing.T, value V) (context.Context, *store[V]) {
	s := &store[V]{clock: new(clock.Virtual), value: value, refuse: vmFails(0, nil), lose: vmFails(0, nil)}
	return clock.With(t.Context(), s.clock), s
}

func (s *store[V]) read(context.Context) (V, error) {
	if s.clock.Now().Sub(s.writtenAt) < s.lag {
		return s.was, nil
	}
	return s.value, nil
}

func (s *store[V]) write(_ context.Context, value V) error {
	if err := s.refuse(); err != nil {
		return err
	}
	s.was, s.value, s.writtenAt = s.value, value, s.clock.Now()
	s.writes = append(s.writes, value)
	return s.lose()
}

func storeSetting[V any](attr strategy.Attr[V]) strategy.Setting[*store[V], V] {
	return strategy.Setting[*store[V], V]{Attr: attr, Read: (*store[V]).read, Write: (*store[V]).write}
}

// storePlanner runs step for size. A change of name then fails.
func storePlanner[V any](step strategy.Step[*store[V]]) strategy.Planner[*store[V]] {
	fail := func(context.Context, *store[V], strategy.Changes) error { return strategy.Rejected(errVMRefused) }
	return strategy.Planner[*store[V]]{Table: tableOf(), Steps: []strategy.Step[*store[V]]{step, {Name: "fail", For: []string{"name"}, Do: fail}}}
}

func TestSetting(t *testing.T) {
	const lag = 20 * time.Second
	for _, tt := range []struct {
		name      string
		arrange   func(*store[string])
		thenFails bool
		writes    []string
		fails     bool
		waits     bool // for the lag
	}{
		{name: "it writes the new value", arrange: func(*store[string]) {}, writes: []string{"large"}},
		{name: "it does not write what the cloud has", arrange: func(s *store[string]) { s.value = "large" }},
		{name: "nor does it undo that", arrange: func(s *store[string]) { s.value = "large" }, thenFails: true, fails: true},
		{name: "it undoes to what the cloud had, not to state", arrange: func(s *store[string]) { s.value = "drifted" }, thenFails: true, writes: []string{"large", "drifted"}, fails: true},
		{name: "a lost reply is a success", arrange: func(s *store[string]) { s.lose = vmFails(1, errVMRefused) }, writes: []string{"large"}},
		{name: "reads that lag are waited out", arrange: func(s *store[string]) { s.lag = lag }, writes: []string{"large"}, waits: true},
		{name: "so they are after a lost reply", arrange: func(s *store[string]) { s.lag, s.lose = lag, vmFails(1, errVMRefused) }, writes: []string{"large"}, waits: true},
		{name: "and after a failure that may be one", arrange: func(s *store[string]) { s.lag, s.refuse = lag, vmFails(1, errVMRefused) }, fails: true, waits: true},
		{name: "but not after a rejection", arrange: func(s *store[string]) { s.lag, s.refuse = lag, vmFails(1, strategy.Rejected(errVMRefused)) }, fails: true},
		{name: "an undo does not trust a read that lags", arrange: func(s *store[string]) { s.lag = lag }, thenFails: true, writes: []string{"large", "small"}, fails: true, waits: true},
		{
			name:      "a repeated Do keeps the first value that it read",
			arrange:   func(s *store[string]) { s.lose = vmFails(1, strategy.Transient(errVMRefused, time.Minute)) },
			thenFails: true, writes: []string{"large", "small"}, fails: true,
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ctx, s := newStore(t, "small")
			tt.arrange(s)
			setting := storeSetting(dropletSize)
			setting.Lag = s.lag
			after := largeDroplet
			if tt.thenFails {
				after.Name = "new"
			}
			began := s.clock.Now()
			_, err := updateTo(ctx, t, storePlanner(setting.Step("resize")), s, smallDroplet, after)
			assert.Equal(t, tt.fails, err != nil, "%v", err)
			assert.Equal(t, tt.writes, s.writes)
			assert.Equal(t, tt.waits, s.clock.Now().Sub(began) >= lag)
		})
	}
}

func TestASettingKeepsNothingBetweenUpdates(t *testing.T) {
	u, dec := decideOn(t.Context(), t, storePlanner(storeSetting(dropletSize).Step("resize")), smallDroplet, dropletSpec{Size: "large"})
	plan, err := u.Plan(dec, strategy.Running)
	require.NoError(t, err)
	for _, had := range []string{"one", "two"} {
		ctx, s := newStore(t, had)
		_, err := plan.Apply(ctx, s)
		require.Error(t, err)
		assert.Equal(t, []string{"large", had}, s.writes)
	}
}

// writesOver reports whether a setting writes the config's value to a cloud that has had.
func writesOver[V any](t *testing.T, had V, config cty.Value, rules ...strategy.Rule) bool {
	ctx, s := newStore(t, had)
	p := strategy.Planner[*store[V]]{Table: tableOf(rules...), Steps: []strategy.Step[*store[V]]{storeSetting[V]("value").Step("set")}}
	object := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"value": v}) }
	u, err := p.Bind(strategy.Shape{Type: object(config).Type()})
	require.NoError(t, err)
	dec, err := u.Decide(ctx, strategy.Request{Old: object(cty.NullVal(config.Type())), New: object(config)})
	require.NoError(t, err)
	require.Equal(t, strategy.Live, dec.Action)
	_, err = u.Update(ctx, s, dec)
	require.NoError(t, err)
	return len(s.writes) > 0
}

func TestASettingComparesByMeaning(t *testing.T) {
	a, b := cty.StringVal("a"), cty.StringVal("b")
	anyCase := strategy.Same("value", diffsuppress.CaseInsensitive())
	assert.False(t, writesOver(t, "A", a, anyCase))
	assert.True(t, writesOver(t, "A", a))
	assert.False(t, writesOver(t, []string{"B", "a"}, cty.SetVal([]cty.Value{a, b}), anyCase))
	assert.True(t, writesOver(t, []string{"a", "a"}, cty.SetVal([]cty.Value{a, b})))
	assert.True(t, writesOver(t, []string{"b", "a"}, cty.ListVal([]cty.Value{a, b})))
	assert.False(t, writesOver(t, map[string]string{"k": "a"}, cty.MapVal(map[string]cty.Value{"k": a})))
	assert.True(t, writesOver(t, map[string]string{"other": "a"}, cty.MapVal(map[string]cty.Value{"k": a})))

	disk := cty.ObjectVal(map[string]cty.Value{"name": a, "gb": cty.NumberIntVal(1)})
	one, two := int32(1), int32(2)
	assert.False(t, writesOver(t, attrDisk{Name: "a", GB: &one, note: "not compared"}, disk))
	assert.True(t, writesOver(t, attrDisk{Name: "a", GB: &two}, disk))
	assert.True(t, writesOver(t, attrDisk{Name: "a"}, disk))
}

func TestAValueThatDoesNotFitFailsBeforeTheStop(t *testing.T) {
	type spec struct {
		Count float64 `cty:"count"`
	}
	ctx, d := newDroplet(t)
	setting := strategy.Setting[*droplet, int]{
		Attr:  "count",
		Read:  func(*droplet, context.Context) (int, error) { return 1, nil },
		Write: func(*droplet, context.Context, int) error { return nil },
	}
	p := strategy.Planner[*droplet]{Table: tableOf(strategy.On("count").Stop("x")), Steps: []strategy.Step[*droplet]{setting.Step("scale")}}
	_, err := updateTo(ctx, t, p, d, spec{1}, spec{1.5})
	assert.ErrorContains(t, err, "count: the number is too large, too small or too precise for the type int")
	assert.Empty(t, d.log)
}

func TestMistakesInSettings(t *testing.T) {
	type step = strategy.Step[*store[int]]
	for want, step := range map[string]step{
		`step "x": tier is of type string, and cannot be read as int`: storeSetting[int]("tier").Step("x"),
		`step "x": no attribute "cuont"; did you mean "count"?`:       storeSetting[int]("cuont").Complete(step{Name: "x", For: []string{"count"}}),
		"disk.*.gb has a value in each element":                       storeSetting[int]("disk.*.gb").Step("x"),
		"the setting of count needs a Read and a Write":               strategy.Setting[*store[int], int]{Attr: "count"}.Step("x"),
		"its setting needs a Read, a Want and a Write":                strategy.CustomSetting[*store[int], int]{}.Complete(step{Name: "x", For: []string{"count"}}),
	} {
		_, err := strategy.Planner[*store[int]]{Table: tableOf(), Steps: []strategy.Step[*store[int]]{step}}.Bind(strategy.ResourceShape(attrResource()))
		assert.ErrorContains(t, err, want)
	}
}

func TestCustomSetting(t *testing.T) {
	errUnreadable := errors.New("unreadable")
	for _, readFirst := range []bool{false, true} {
		t.Run(fmt.Sprint("ReadFirst is ", readFirst), func(t *testing.T) {
			var readErr error
			var moves []string
			setting := strategy.CustomSetting[*droplet, string]{
				Read: func(_ context.Context, d *droplet, _ strategy.Changes) (string, error) { return d.size, readErr },
				Want: func(_ context.Context, _ *droplet, cs strategy.Changes, now string) (string, error) {
					return now + "+" + dropletSize.New(cs), nil
				},
				Write: func(_ context.Context, d *droplet, _ strategy.Changes, from, to string) error {
					moves = append(moves, from+" to "+to)
					d.size = "half"
					if to == "small" {
						d.size = to
						return nil
					}
					return errVMRefused
				},
				ReadFirst: readFirst,
			}
			p := dropletPlanner(setting.Complete(strategy.Step[*droplet]{Name: "resize", For: []string{"size"}}))
			ctx, d := newDroplet(t)
			_, err := updateTo(ctx, t, p, d, smallDroplet, largeDroplet)
			assert.ErrorContains(t, err, "undone: resize")
			assert.Equal(t, []string{"small to small+large", "half to small"}, moves)

			readErr = errUnreadable
			ctx, d = newDroplet(t)
			_, err = updateTo(ctx, t, p, d, smallDroplet, largeDroplet)
			assert.ErrorIs(t, err, errUnreadable)
			assert.Equal(t, readFirst, len(d.log) == 0, "%v", d.log)
		})
	}
}

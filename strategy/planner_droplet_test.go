package strategy_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// A droplet is an in-memory machine that runs one slow action at a time, and refuses
// every other write meanwhile. An action takes effect as it ends.
type droplet struct {
	clock *clock.Virtual
	power strategy.Power
	size  string
	name  string

	takes     map[string]time.Duration // by action; the default is a second
	showsBusy bool                     // Power is Changing during an action
	refuses   map[string]error
	accepted  func(action string) // runs as an action begins

	busyUntil time.Time
	effect    func()
	log       []string // of accepted actions
	refusals  int
	reads     int
}

var errDropletBusy = errors.New("422: another action is in progress")

func newDroplet(t testing.TB) (context.Context, *droplet) {
	d := &droplet{
		clock: new(clock.Virtual), power: strategy.Running, size: "small", name: "old",
		takes: map[string]time.Duration{}, refuses: map[string]error{}, accepted: func(string) {},
	}
	return clock.With(t.Context(), d.clock), d
}

func (d *droplet) busy() bool {
	if d.effect != nil && !d.clock.Now().Before(d.busyUntil) {
		d.effect()
		d.effect = nil
	}
	return d.effect != nil
}

func (d *droplet) begin(action string, effect func()) error {
	if d.busy() {
		d.refusals++
		return errDropletBusy
	}
	if err := d.refuses[action]; err != nil {
		d.refusals++
		return err
	}
	d.log = append(d.log, action)
	d.effect = effect
	d.busyUntil = d.clock.Now().Add(max(d.takes[action], time.Second))
	d.accepted(action)
	return nil
}

func (d *droplet) ended(context.Context) (bool, error) {
	d.reads++
	return !d.busy(), nil
}

func (d *droplet) Power(context.Context) (strategy.Power, error) {
	d.reads++
	if d.busy() && d.showsBusy {
		return strategy.Changing, nil
	}
	return d.power, nil
}

func (d *droplet) SetPower(_ context.Context, to strategy.Power) error {
	return d.begin(string(to), func() { d.power = to })
}

func (d *droplet) readSize(context.Context) (string, error) {
	d.reads++
	d.busy()
	return d.size, nil
}

func (d *droplet) askResize(size string) error {
	return d.begin("resize to "+size, func() { d.size = size })
}

// resize hands the running action back if it is cut short.
func (d *droplet) resize(ctx context.Context, size string) error {
	if err := d.askResize(size); err != nil {
		return err
	}
	return strategy.Await(ctx, d.ended)
}

func (d *droplet) readName(context.Context) (string, error) {
	d.busy()
	return d.name, nil
}

func (d *droplet) rename(ctx context.Context, name string) error {
	if err := d.begin("rename to "+name, func() { d.name = name }); err != nil {
		return err
	}
	return strategy.Await(ctx, d.ended)
}

type dropletSpec struct {
	Size string `cty:"size"`
	Name string `cty:"name"`
}

var (
	dropletSize = strategy.Attr[string]("size")
	dropletName = strategy.Attr[string]("name")

	resizeSetting = strategy.Setting[*droplet, string]{Attr: dropletSize, Read: (*droplet).readSize, Write: (*droplet).resize}
	renameSetting = strategy.Setting[*droplet, string]{Attr: dropletName, Read: (*droplet).readName, Write: (*droplet).rename}
)

// plainResize is written with Do and Undo alone, and tells recovery nothing.
func plainResize() strategy.Step[*droplet] {
	do := func(ctx context.Context, d *droplet, cs strategy.Changes) error {
		if err := d.askResize(strategy.As[string](cs.At("size").New)); err != nil {
			return err
		}
		return strategy.Wait(ctx, d.ended)
	}
	return strategy.Step[*droplet]{Name: "resize", For: []string{"size"}, Do: do, Undo: strategy.Reverse(do)}
}

func dropletPlanner(resize strategy.Step[*droplet]) strategy.Planner[*droplet] {
	return strategy.Planner[*droplet]{
		Table: strategy.Table{Noun: "droplet", Rules: []strategy.Rule{strategy.On("size").Stop("resizing"), strategy.On("name").Live()}},
		Steps: []strategy.Step[*droplet]{renameSetting.Step("rename"), resize},
	}
}

// updateTo updates a machine from one struct to another.
func updateTo[T strategy.Machine, S any](ctx context.Context, t testing.TB, p strategy.Planner[T], machine T, old, new S) (strategy.Result, error) {
	t.Helper()
	u, dec := decideOn(ctx, t, p, old, new)
	return u.Update(ctx, machine, dec)
}

func decideOn[T strategy.Machine, S any](ctx context.Context, t testing.TB, p strategy.Planner[T], old, new S) (*strategy.Updater[T], *strategy.Decision) {
	t.Helper()
	u, err := p.Bind(strategy.ShapeOf[S]())
	require.NoError(t, err)
	req := strategy.Between(old, new)
	req.ID = t.Name()
	dec, err := u.Decide(ctx, req)
	require.NoError(t, err)
	return u, dec
}

var (
	smallDroplet = dropletSpec{Size: "small", Name: "old"}
	largeDroplet = dropletSpec{Size: "large", Name: "old"}
)

package strategytest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

const deallocated strategy.Power = "deallocated"

// A box is an in-memory machine. The three planners below give it the habits of
// three clouds.
type box struct {
	faults  *strategytest.Faults
	values  map[string]string
	marker  string
	power   strategy.Power
	busyTil time.Time
	// unconfirmed is the size to go back to while a resize awaits its confirm.
	unconfirmed string
}

func (b *box) state() strategy.Power {
	if b.faults.Now().Before(b.busyTil) {
		return strategy.Changing
	}
	return b.power
}

func (b *box) become(p strategy.Power) { b.power, b.busyTil = p, b.faults.Now().Add(time.Second/4) }

// write is a call that the cloud takes only while the machine is steady.
func (b *box) write(ctx context.Context, name string, f func() error) error {
	return b.faults.Call(ctx, name, func() error {
		if b.state() == strategy.Changing {
			return errors.New("conflict: the machine is busy")
		}
		return f()
	})
}

func (b *box) read(ctx context.Context) (copied box, err error) {
	err = b.faults.Call(ctx, "get", func() error {
		copied = *b
		copied.values, copied.power = maps.Clone(b.values), b.state()
		return nil
	})
	return copied, err
}

func (b *box) steady(ctx context.Context) (now box, err error) {
	err = strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		now, err = b.read(ctx)
		return now.power != strategy.Changing, err
	})
	return now, err
}

func (b *box) Power(ctx context.Context) (strategy.Power, error) {
	now, err := b.read(ctx)
	return now.power, err
}

func (b *box) SetPower(ctx context.Context, to strategy.Power) error {
	return b.write(ctx, "power "+string(to), func() error {
		if b.power == deallocated && to == strategy.Stopped {
			return errors.New("a deallocated machine cannot be powered off")
		}
		b.become(to)
		return nil
	})
}

func (b *box) ReadMarker(ctx context.Context) (string, error) {
	now, err := b.read(ctx)
	return now.marker, err
}

func (b *box) WriteMarker(ctx context.Context, value string) error {
	return b.faults.Call(ctx, "tag", func() error { b.marker = value; return nil })
}

func settleValues(ctx context.Context, b *box, cs strategy.Changes) (strategy.Effect, error) {
	now, err := b.steady(ctx)
	if c := cs.All()[0]; now.values[c.Path] == strategy.As[string](c.New) {
		return strategy.FullEffect, err
	}
	return strategy.NoEffect, err
}

// patch sends every changed attribute in one call.
func patch(ctx context.Context, b *box, cs strategy.Changes) error {
	return b.write(ctx, "patch", func() error {
		switch {
		case cs.Has("disk") && b.power != deallocated:
			return errors.New("the disk changes only while deallocated")
		case cs.Has("size") && b.power == strategy.Running:
			return errors.New("the size changes only while stopped")
		}
		for _, c := range cs.All() {
			b.values[c.Path] = strategy.As[string](c.New)
		}
		return nil
	})
}

func boxPlanner(rules []strategy.Rule, steps ...strategy.Step[*box]) strategy.Planner[*box] {
	return strategy.Planner[*box]{
		Table: strategy.Table{
			Rules: append(rules, strategy.On("label").Live(), strategy.On("want").Live()), DeeperStops: []strategy.Power{deallocated},
			Power: strategy.PowerAttributes{Actual: "status", Desired: "want"}, Recovery: "unfinished",
		},
		Steps: steps,
		Open:  func(_ context.Context, _ string, meta any) (*box, error) { return meta.(*box), nil },
	}
}

// labelStep has no Settle, so that a lost reply has to be undone blindly.
var labelStep = strategy.Step[*box]{Name: "label", For: []string{"label"}, Do: patch, Undo: strategy.Reverse(patch)}

// deallocating has two kinds of stop, and one update call for all attributes.
func deallocating() strategy.Planner[*box] {
	return boxPlanner(
		[]strategy.Rule{strategy.On("size").Stop("resizing"), strategy.On("disk").Stop("the disk must be released").To(deallocated)},
		strategy.Step[*box]{Name: "update", For: []string{"size", "disk", "label"}, Do: patch, Undo: strategy.Reverse(patch), Settle: settleValues},
	)
}

// confirming reboots by itself to resize, and then wants a confirm or a revert.
func confirming() strategy.Planner[*box] {
	awaited := func(name string, f func(*box, strategy.Changes) error) func(context.Context, *box, strategy.Changes) error {
		return func(ctx context.Context, b *box, cs strategy.Changes) error {
			return b.write(ctx, name, func() error { return f(b, cs) })
		}
	}
	return boxPlanner(
		[]strategy.Rule{strategy.On("size").Stop("a resize reboots"), strategy.On("disk").Replace("the disk is fixed")},
		labelStep,
		strategy.Step[*box]{
			Name: "resize", For: []string{"size"}, Interrupts: true, Settle: settleValues,
			Do: awaited("resize", func(b *box, cs strategy.Changes) error {
				if b.unconfirmed != "" {
					return errors.New("an earlier resize awaits its confirm")
				}
				b.unconfirmed, b.values["size"] = b.values["size"], strategy.As[string](cs.At("size").New)
				b.become(b.power)
				return nil
			}),
			Undo: awaited("revert", func(b *box, _ strategy.Changes) error {
				if b.unconfirmed == "" {
					return errors.New("there is no resize to revert")
				}
				b.values["size"], b.unconfirmed = b.unconfirmed, ""
				b.become(b.power)
				return nil
			}),
		},
		strategy.Step[*box]{
			Name: "confirm", For: []string{"size"}, After: []string{"resize"}, Needs: strategy.AnyPower,
			Do: awaited("confirm", func(b *box, _ strategy.Changes) error { b.unconfirmed = ""; return nil }),
			Settle: func(ctx context.Context, b *box, _ strategy.Changes) (strategy.Effect, error) {
				now, err := b.steady(ctx)
				if now.unconfirmed == "" {
					return strategy.FullEffect, err
				}
				return strategy.NoEffect, err
			},
		},
	)
}

// selfStarting resizes only a stopped machine, and then starts it. A disk that
// has grown cannot shrink.
func selfStarting() strategy.Planner[*box] {
	resize := func(ctx context.Context, b *box, cs strategy.Changes) error {
		return b.write(ctx, "change type", func() error {
			has, _ := strconv.Atoi(b.values["disk"])
			if wants := strategy.As[int](cs.At("disk").New); b.power != strategy.Stopped || wants < has {
				return fmt.Errorf("cannot resize a %s machine from %d to %d GB", b.power, has, wants)
			}
			for _, c := range cs.All() {
				b.values[c.Path] = strategy.As[string](c.New)
			}
			b.become(strategy.Running)
			return nil
		})
	}
	return boxPlanner(
		[]strategy.Rule{strategy.On("size").Stop("resizing"), strategy.On("disk").Stop("resizing"), strategy.On("disk").When(strategy.Shrinks).Replace("a disk cannot shrink")},
		labelStep,
		strategy.Step[*box]{
			Name: "change type", For: []string{"size", "disk"}, Needs: strategy.Stopped, Interrupts: true,
			Do: resize, Undo: strategy.Reverse(resize), Settle: settleValues,
			Irreversible: func(cs strategy.Changes) bool { return cs.Has("disk") },
		},
	)
}

func boxResource() *schema.Resource {
	read := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		now, err := meta.(*box).read(ctx)
		if err != nil {
			return diag.FromErr(err)
		}
		if now.unconfirmed != "" {
			now.values["size"] += " (unconfirmed)"
		}
		disk, _ := strconv.Atoi(now.values["disk"])
		if d.Get("want") != "" {
			err = d.Set("want", string(now.power))
		}
		return diag.FromErr(errors.Join(err, d.Set("size", now.values["size"]), d.Set("disk", disk), d.Set("label", now.values["label"]),
			d.Set("status", string(now.power)), d.Set("unfinished", now.marker)))
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size":       {Type: schema.TypeString, Required: true},
			"disk":       {Type: schema.TypeInt, Required: true},
			"label":      {Type: schema.TypeString, Optional: true},
			"want":       {Type: schema.TypeString, Optional: true},
			"status":     {Type: schema.TypeString, Computed: true},
			"unfinished": {Type: schema.TypeString, Computed: true},
		},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			for _, name := range []string{"size", "disk", "label"} {
				meta.(*box).values[name] = fmt.Sprint(d.Get(name))
			}
			d.SetId("box-1")
			return read(ctx, d, meta)
		},
		ReadContext:   read,
		DeleteContext: schema.NoopContext,
	}
}

func boxCloud(found strategy.Power) func(*strategytest.Faults) strategytest.Cloud {
	return func(f *strategytest.Faults) strategytest.Cloud {
		b := &box{faults: f, values: map[string]string{}, power: strategy.Running}
		return strategytest.Cloud{
			Meta:    b,
			Power:   func(string) strategy.Power { return b.state() },
			Prepare: func(context.Context, string) error { b.power = found; return nil },
		}
	}
}

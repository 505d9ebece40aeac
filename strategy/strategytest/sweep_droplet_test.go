package strategytest_test

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// A droplet is a machine whose cloud runs each change as an action, one at a time.
// The power state does not show an action. Here an action takes half a second, so
// the fake alone never keeps a recovery waiting.
type droplet struct {
	faults     *strategytest.Faults
	name, size string
	power      strategy.Power
	actionEnds time.Time
}

func (d *droplet) actionRuns() bool { return d.faults.Now().Before(d.actionEnds) }

// act starts an action and waits for its end.
func (d *droplet) act(ctx context.Context, name string, action func() error) error {
	err := d.faults.Call(ctx, name, func() error {
		if d.actionRuns() {
			return errors.New("422: the droplet already has a pending event")
		}
		err := action()
		if err == nil {
			d.actionEnds = d.faults.Now().Add(time.Second / 2)
		}
		return err
	})
	if err != nil {
		return err
	}
	return strategy.Wait(ctx, func(ctx context.Context) (done bool, err error) {
		err = d.faults.Call(ctx, "get action", func() error { done = !d.actionRuns(); return nil })
		return done, err
	})
}

// fetch has a name that does not say that it reads. The sweep must learn that from
// the refresh.
func (d *droplet) fetch(ctx context.Context) (now droplet, err error) {
	err = d.faults.Call(ctx, "droplet", func() error { now = *d; return nil })
	return now, err
}

func (d *droplet) Power(ctx context.Context) (strategy.Power, error) {
	now, err := d.fetch(ctx)
	return now.power, err
}

func (d *droplet) SetPower(ctx context.Context, to strategy.Power) error {
	return d.act(ctx, "power "+string(to), func() error { d.power = to; return nil })
}

func renameDroplet(ctx context.Context, d *droplet, cs strategy.Changes) error {
	return d.act(ctx, "rename", func() error { d.name = strategy.As[string](cs.At("name").New); return nil })
}

func resizeDroplet(ctx context.Context, d *droplet, cs strategy.Changes) error {
	return d.act(ctx, "resize", func() error {
		if d.power != strategy.Stopped {
			return errors.New("422: the droplet is on")
		}
		d.size = strategy.As[string](cs.At("size").New)
		return nil
	})
}

// dropletPlanner does nothing about slow actions: no Settle, and no transient error.
func dropletPlanner() strategy.Planner[*droplet] {
	return strategy.Planner[*droplet]{
		Table: strategy.Table{Noun: "droplet", Rules: []strategy.Rule{
			strategy.On("name").Live(),
			strategy.On("size").Stop("only a droplet that is off can be resized"),
		}},
		Steps: []strategy.Step[*droplet]{
			{Name: "rename", For: []string{"name"}, Do: renameDroplet, Undo: strategy.Reverse(renameDroplet)},
			{Name: "resize", For: []string{"size"}, Do: resizeDroplet, Undo: strategy.Reverse(resizeDroplet)},
		},
		Open: func(_ context.Context, _ string, meta any) (*droplet, error) { return meta.(*droplet), nil },
	}
}

func dropletResource() *schema.Resource {
	read := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		now, err := meta.(*droplet).fetch(ctx)
		if err != nil {
			return diag.FromErr(err)
		}
		return diag.FromErr(errors.Join(d.Set("name", now.name), d.Set("size", now.size)))
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true},
			"size": {Type: schema.TypeString, Required: true},
		},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			created := meta.(*droplet)
			created.name = d.Get("name").(string)
			created.size = d.Get("size").(string)
			d.SetId("droplet-1")
			return read(ctx, d, meta)
		},
		ReadContext:   read,
		DeleteContext: schema.NoopContext,
	}
}

// dropletSweep renames and resizes a running droplet.
func dropletSweep(p strategy.Planner[*droplet]) strategytest.Sweep {
	return strategytest.Sweep{
		Resource: p.MustAttach(dropletResource()),
		Before:   "name = \"web\"\nsize = \"small\"",
		After:    "name = \"www\"\nsize = \"large\"",
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			d := &droplet{faults: f, power: strategy.Running}
			return strategytest.Cloud{Meta: d, Power: func(string) strategy.Power { return d.power }}
		},
	}
}

package strategytest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/internal/sweepsize"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// A cluster is a managed database. It has no power state, and its cloud takes
// changes only in a certain order: replicas need the large size, and the version
// can never go down.
type cluster struct {
	strategy.NoPower
	faults      *strategytest.Faults
	values      map[string]string
	onlineAgain time.Time
}

var clusterAttributes = []string{"window", "size", "replicas", "version"}

func (c *cluster) online() bool { return !c.faults.Now().Before(c.onlineAgain) }

func (c *cluster) put(ctx context.Context, name, value string) error {
	return c.faults.Call(ctx, "put "+name, func() error {
		next := maps.Clone(c.values)
		next[name] = value
		switch {
		case !c.online():
			return errors.New("412: the cluster is not online")
		case next["replicas"] != "0" && next["size"] != "large":
			return errors.New("422: only a large cluster can have replicas")
		case next["version"] < c.values["version"]:
			return errors.New("422: the version cannot go down")
		}
		c.values = next
		c.onlineAgain = c.faults.Now().Add(time.Second / 4)
		return nil
	})
}

// get waits until the cluster is online, and returns its values.
func (c *cluster) get(ctx context.Context) (values map[string]string, err error) {
	err = strategy.Wait(ctx, func(ctx context.Context) (online bool, err error) {
		err = c.faults.Call(ctx, "get", func() error {
			values, online = c.values, c.online()
			return nil
		})
		return online, err
	})
	return values, err
}

func clusterStep(name string, after ...string) strategy.Step[*cluster] {
	step := strategy.Setting[*cluster, string]{
		Attr: strategy.Attr[string](name),
		Read: func(c *cluster, ctx context.Context) (string, error) {
			values, err := c.get(ctx)
			return values[name], err
		},
		Write: func(c *cluster, ctx context.Context, value string) error {
			if err := c.put(ctx, name, value); err != nil {
				return err
			}
			_, err := c.get(ctx)
			return err
		},
	}.Step(name)
	step.After = after
	return step
}

// clusterPlanner lists its steps in an order that the cloud would refuse.
func clusterPlanner() strategy.Planner[*cluster] {
	upgrade := clusterStep("version")
	upgrade.Undo = nil
	p := strategy.Planner[*cluster]{
		Table: strategy.Table{Noun: "cluster"},
		Steps: []strategy.Step[*cluster]{upgrade, clusterStep("replicas", "size"), clusterStep("size"), clusterStep("window")},
		Open:  func(_ context.Context, _ string, meta any) (*cluster, error) { return meta.(*cluster), nil },
	}
	for _, name := range clusterAttributes {
		p.Table.Rules = append(p.Table.Rules, strategy.On(name).Live())
	}
	return p
}

func clusterResource() *schema.Resource {
	read := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		values, err := meta.(*cluster).get(ctx)
		if err != nil {
			return diag.FromErr(err)
		}
		for name, value := range values {
			err = errors.Join(err, d.Set(name, value))
		}
		return diag.FromErr(err)
	}
	attributes := map[string]*schema.Schema{}
	for _, name := range clusterAttributes {
		attributes[name] = &schema.Schema{Type: schema.TypeString, Required: true}
	}
	return &schema.Resource{
		Schema: attributes,
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			for _, name := range clusterAttributes {
				meta.(*cluster).values[name] = d.Get(name).(string)
			}
			d.SetId("cluster-1")
			return read(ctx, d, meta)
		},
		ReadContext:   read,
		DeleteContext: schema.NoopContext,
	}
}

func clusterConfig(window, size, replicas, version string) string {
	return fmt.Sprintf("window = %q\nsize = %q\nreplicas = %q\nversion = %q", window, size, replicas, version)
}

func clusterSweep(p strategy.Planner[*cluster], after string) strategytest.Sweep {
	return strategytest.Sweep{
		Resource: p.MustAttach(clusterResource()),
		Before:   clusterConfig("monday", "small", "0", "16"),
		After:    after,
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			return strategytest.Cloud{Meta: &cluster{faults: f, values: map[string]string{}}}
		},
		Irreversible: []string{"version"},
	}
}

func TestSweepWithNoPowerState(t *testing.T) {
	t.Parallel()
	for change, after := range map[string]string{
		"window":            clusterConfig("sunday", "small", "0", "16"),
		"size and replicas": clusterConfig("monday", "large", "2", "16"),
		"version":           clusterConfig("monday", "small", "0", "17"),
		"all":               clusterConfig("sunday", "large", "2", "17"),
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			sweep := clusterSweep(clusterPlanner(), after)
			sweep.Sample = sweepsize.Sample(10)
			count := sweep.Run(t)
			assert.GreaterOrEqual(t, count.Singles, 10)
			assert.GreaterOrEqual(t, count.Slow, 3)
		})
	}
}

func TestSweepWithNoPowerStateFindsAnUndoThatDoesNothing(t *testing.T) {
	t.Parallel()
	p := clusterPlanner()
	size := slices.IndexFunc(p.Steps, func(s strategy.Step[*cluster]) bool { return s.Name == "size" })
	p.Steps[size].Undo = func(context.Context, *cluster, strategy.Changes) error { return nil }
	c := &complaints{TB: t}
	clusterSweep(p, clusterConfig("monday", "large", "2", "16")).Run(c)
	assert.Contains(t, c.text, "size was to be left or put back as it was")
}

func TestSweepFindsAnUndoThatGivesUpAfterACtrlC(t *testing.T) {
	t.Parallel()
	p := clusterPlanner()
	p.RecoveryTimeout = 20 * time.Second
	sweep := clusterSweep(p, clusterConfig("monday", "large", "2", "16"))
	sweep.Sample = 12 // every single slow operation
	c := &complaints{TB: t}
	sweep.Run(c)
	assert.Regexp(t, `\(put size\) starts a slow operation, during which the update is cancelled\]:\s+- not undone: size`, c.text)
}

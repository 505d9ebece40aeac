package adopt

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestPlans(t *testing.T) {
	strategytest.Driver{Resource: Resource(), Base: `image = "debian"` + "\n" + `size = "small"`}.Check(t,
		strategytest.Change{Name: "respelled JSON", State: `policy = "{\"a\":1}"`, Config: `policy = "{ \"a\": 1.0 }"`, Want: strategy.None},
		strategytest.Change{Name: "other JSON", State: `policy = "{\"a\":1}"`, Config: `policy = "{\"a\":2}"`, Want: strategy.Live},
		strategytest.Change{Name: "a resize", Config: `size = "large"`, Want: strategy.Stop, Message: "server test will be stopped"},
		strategytest.Change{Name: "ForceNew still works", Config: `image = "alpine"`, Want: strategy.Replace},
	)
}

func TestSweep(t *testing.T) {
	count := strategytest.Sweep{
		Resource: Resource(),
		Before:   "image = \"debian\"\nsize = \"small\"\npolicy = jsonencode({a = 1})",
		After:    "image = \"debian\"\nsize = \"large\"\npolicy = jsonencode({a = 2})",
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			c := &fakeCloud{faults: f}
			return strategytest.Cloud{Meta: c, Power: c.power}
		},
	}.Run(t)
	assert.Equal(t, 5*count.Calls, count.Singles)
	assert.Positive(t, count.Pairs)
}

// fakeCloud has one server.
type fakeCloud struct {
	faults  *strategytest.Faults
	server  Server
	busyTil time.Time
}

func (c *fakeCloud) get() Server {
	s := c.server
	if c.faults.Now().Before(c.busyTil) {
		s.Status = "busy"
	}
	return s
}

func (c *fakeCloud) power(string) strategy.Power {
	return map[string]strategy.Power{"on": strategy.Running, "off": strategy.Stopped}[c.get().Status]
}

func (c *fakeCloud) Create(ctx context.Context, s Server) (string, error) {
	c.server, c.server.Status = s, "on"
	return "s-1", c.SetPolicy(ctx, "s-1", s.Policy)
}

func (c *fakeCloud) Get(ctx context.Context, _ string) (s Server, err error) {
	err = c.faults.Call(ctx, "get", func() error { s = c.get(); return nil })
	return s, err
}

func (c *fakeCloud) SetPolicy(ctx context.Context, _, policy string) error {
	return c.faults.Call(ctx, "set policy", func() error {
		var indented bytes.Buffer
		err := json.Indent(&indented, []byte(policy), "", "  ")
		c.server.Policy = indented.String()
		return err
	})
}

func (c *fakeCloud) Resize(ctx context.Context, _, size string) error {
	return c.faults.Call(ctx, "resize", func() error {
		if c.get().Status != "off" {
			return errors.New("the server is not off")
		}
		c.server.Size = size
		return nil
	})
}

func (c *fakeCloud) Switch(ctx context.Context, _ string, on bool) error {
	return c.faults.Call(ctx, "switch", func() error {
		if c.get().Status == "busy" {
			return errors.New("the server is busy")
		}
		c.server.Status, c.busyTil = map[bool]string{true: "on", false: "off"}[on], c.faults.Now().Add(time.Second/4)
		return nil
	})
}

func (c *fakeCloud) Delete(context.Context, string) error {
	c.server = Server{}
	return nil
}

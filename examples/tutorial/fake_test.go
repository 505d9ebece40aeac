package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

const resizeTime = 2 * time.Second

// A fakeCloud is a Client with one server.
type fakeCloud struct {
	faults *strategytest.Faults
	server Server

	nextSize   string
	resizeEnds time.Time
}

// status returns the server's status, after it ends a resize whose time is up.
func (c *fakeCloud) status() string {
	timeIsUp := !c.faults.Now().Before(c.resizeEnds)
	if c.server.Status == "resizing" && timeIsUp {
		c.server.Size = c.nextSize
		c.server.Status = "off"
	}
	return c.server.Status
}

func (c *fakeCloud) power(string) strategy.Power {
	switch c.status() {
	case "on":
		return strategy.Running
	case "off":
		return strategy.Stopped
	}
	return strategy.Changing
}

func (c *fakeCloud) Create(ctx context.Context, s Server) (string, error) {
	err := c.faults.Call(ctx, "create", func() error {
		c.server = s
		c.server.Status = "on"
		return c.storePolicy(s.Policy)
	})
	return "s-1", err
}

func (c *fakeCloud) Get(ctx context.Context, _ string) (got Server, err error) {
	err = c.faults.Call(ctx, "get", func() error {
		c.status()
		got = c.server
		return nil
	})
	return got, err
}

func (c *fakeCloud) Delete(ctx context.Context, _ string) error {
	return c.faults.Call(ctx, "delete", func() error {
		c.server = Server{}
		return nil
	})
}

func (c *fakeCloud) SetPolicy(ctx context.Context, _, policy string) error {
	return c.faults.Call(ctx, "set policy", func() error {
		return c.storePolicy(policy)
	})
}

func (c *fakeCloud) storePolicy(policy string) error {
	var indented bytes.Buffer
	if policy != "" {
		if err := json.Indent(&indented, []byte(policy), "", "  "); err != nil {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	c.server.Policy = indented.String()
	return nil
}

func (c *fakeCloud) GrowDisk(ctx context.Context, _ string, gb int) error {
	return c.faults.Call(ctx, "grow disk", func() error {
		if gb < c.server.DiskGB {
			return fmt.Errorf("%w: a disk cannot shrink", ErrInvalid)
		}
		c.server.DiskGB = gb
		return nil
	})
}

func (c *fakeCloud) Stop(ctx context.Context, _ string) error {
	return c.faults.Call(ctx, "stop", func() error {
		return c.switchTo("off")
	})
}

func (c *fakeCloud) Start(ctx context.Context, _ string) error {
	return c.faults.Call(ctx, "start", func() error {
		return c.switchTo("on")
	})
}

func (c *fakeCloud) switchTo(status string) error {
	if c.status() == "resizing" {
		return fmt.Errorf("%w: the server is resizing", ErrInvalid)
	}
	c.server.Status = status
	return nil
}

func (c *fakeCloud) Resize(ctx context.Context, _, size string) (string, error) {
	err := c.faults.Call(ctx, "resize", func() error {
		if c.status() != "off" {
			return fmt.Errorf("%w: the server is not off", ErrInvalid)
		}
		if size == "huge" {
			return fmt.Errorf("%w: huge is sold out", ErrInvalid)
		}
		c.server.Status = "resizing"
		c.nextSize = size
		c.resizeEnds = c.faults.Now().Add(resizeTime)
		return nil
	})
	return "job-1", err
}

func (c *fakeCloud) JobEnded(ctx context.Context, _ string) (ended bool, err error) {
	err = c.faults.Call(ctx, "get job", func() error {
		ended = c.status() != "resizing"
		return nil
	})
	if err != nil {
		return false, err
	}
	return ended, nil
}

func (c *fakeCloud) ResizeAndWait(ctx context.Context, id, size string) error {
	job, err := c.Resize(ctx, id, size)
	if err != nil {
		return err
	}
	return strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		return c.JobEnded(ctx, job)
	})
}

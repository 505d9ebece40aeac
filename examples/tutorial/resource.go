package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

// resourceServer is the resource at the end of the tutorial.
func resourceServer() *schema.Resource {
	r := serverWithSuppressor()
	r.UpdateContext = updateAllButSize
	return serverPlanner.MustAttach(r)
}

func serverWithSuppressor() *schema.Resource {
	r := plainServer()
	r.Schema["policy"].DiffSuppressFunc = diffsuppress.JSON().Suppress
	return r
}

var serverTable = strategy.Table{
	Noun:    "server",
	Default: strategy.Live,
	Rules: []strategy.Rule{
		strategy.On("disk_gb").When(strategy.Shrinks).Replace("a disk cannot shrink"),
		strategy.On("size").Stop("only a stopped server can be resized"),
	},
}

type server struct {
	client Client
	id     string
}

func openServer(_ context.Context, client Client, r strategy.Resource) (server, error) {
	return server{client: client, id: r.ID()}, nil
}

func (s server) Power(ctx context.Context) (strategy.Power, error) {
	got, err := s.client.Get(ctx, s.id)
	if err != nil {
		return "", err
	}
	switch got.Status {
	case "on":
		return strategy.Running, nil
	case "off":
		return strategy.Stopped, nil
	}
	return strategy.Changing, nil
}

func (s server) SetPower(ctx context.Context, to strategy.Power) error {
	if to == strategy.Running {
		return s.client.Start(ctx, s.id)
	}
	return s.client.Stop(ctx, s.id)
}

func (s server) size(ctx context.Context) (string, error) {
	got, err := s.client.Get(ctx, s.id)
	if err != nil {
		return "", err
	}
	return got.Size, nil
}

func (s server) resize(ctx context.Context, size string) error {
	job, err := s.client.Resize(ctx, s.id, size)
	if errors.Is(err, ErrInvalid) {
		return strategy.Rejected(err)
	}
	if err != nil {
		return err
	}
	return strategy.Await(ctx, func(ctx context.Context) (bool, error) {
		return s.client.JobEnded(ctx, job)
	})
}

var serverPlanner = strategy.Planner[server]{
	Table:        serverTable,
	OpenResource: strategy.WithMeta(openServer),
	Steps: []strategy.Step[server]{
		strategy.Setting[server, string]{
			Attr:  strategy.Attr[string]("size"),
			Read:  server.size,
			Write: server.resize,
		}.Step("resize"),
	},
}

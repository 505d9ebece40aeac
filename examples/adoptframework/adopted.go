package adoptframework

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// Resource returns the constructor of the plain resource with the library attached, for
// the provider's Resources method.
func Resource() func() resource.Resource {
	return framework.WithPlanner(newServerResource, strategy.Planner[server]{
		Table: strategy.Table{Noun: "server", Rules: []strategy.Rule{
			strategy.Stable("id"),
			strategy.Same("policy", diffsuppress.JSON()),
			strategy.EmptyIsNull("policy"), // the cloud answers "" for no policy
			strategy.On("policy").Live(),
			strategy.On("size").Stop("only a stopped server can be resized"),
		}},
		Steps: []strategy.Step[server]{
			framework.OwnUpdate[server]("policy"), // the existing Update goes on doing this
			strategy.Setting[server, string]{Attr: "size", Read: server.size, Write: server.resize}.Step("resize"),
		},
		OpenResource: strategy.WithMeta(openServer),
	})
}

type server struct {
	client Client
	id     string
}

func openServer(_ context.Context, client Client, r strategy.Resource) (server, error) {
	return server{client, r.ID()}, nil
}

func (s server) size(ctx context.Context) (string, error) {
	got, err := s.client.Get(ctx, s.id)
	return got.Size, err
}

func (s server) resize(ctx context.Context, size string) error {
	return s.client.Resize(ctx, s.id, size)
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
	return s.client.Switch(ctx, s.id, to == strategy.Running)
}

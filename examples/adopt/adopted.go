package adopt

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

// Resource is the plain resource with the library attached.
func Resource() *schema.Resource {
	r := resourceServer()
	r.Schema["policy"].DiffSuppressFunc = diffsuppress.JSON().Suppress
	return strategy.Planner[server]{
		Table: strategy.Table{Noun: "server", Rules: []strategy.Rule{
			strategy.On("policy").Live(), // the existing Update goes on doing this
			strategy.On("size").Stop("only a stopped server can be resized"),
		}},
		Steps: []strategy.Step[server]{
			strategy.Setting[server, string]{Attr: "size", Read: server.size, Write: server.resize}.Step("resize"),
		},
		OpenResource: strategy.WithMeta(open),
	}.MustAttach(r)
}

type server struct {
	client Client
	id     string
}

func open(_ context.Context, client Client, r strategy.Resource) (server, error) {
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

package strategytest

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/inplace/inplace/internal/engine"
)

// A Server is a whole provider as Terraform sees it: SDK v2, framework or muxed. Set one
// of its two protocols. The kit configures it, and adds no wrapper.
type Server struct {
	Protocol5 tfprotov5.ProviderServer
	Protocol6 tfprotov6.ProviderServer
	// Config is the body of the provider block.
	Config string
}

func (s Server) isSet() bool { return s.Protocol5 != nil || s.Protocol6 != nil }

func (s Server) protocol() (engine.Server, error) {
	switch {
	case s.Protocol5 != nil && s.Protocol6 != nil, !s.isSet():
		return nil, errors.New("a Server needs one of Protocol5 and Protocol6")
	case s.Protocol5 != nil:
		return engine.Protocol5(s.Protocol5), nil
	}
	return s.Protocol6, nil
}

// resource configures the server, and returns one of its resource types.
func (s Server) resource(ctx context.Context, typeName string) (*engine.Resource, error) {
	server, err := s.protocol()
	if err != nil {
		return nil, err
	}
	provider, err := engine.Connect(ctx, server, s.Config)
	if err != nil {
		return nil, err
	}
	return provider.Resource(typeName)
}

// stop ends the goroutine that SDK v2 starts when it is configured. The server can be used
// again.
func (s Server) stop(ctx context.Context) {
	if s.Protocol5 != nil {
		_, _ = s.Protocol5.StopProvider(ctx, &tfprotov5.StopProviderRequest{})
	}
	if s.Protocol6 != nil {
		_, _ = s.Protocol6.StopProvider(ctx, &tfprotov6.StopProviderRequest{})
	}
}

package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// TypeName is the name that [ForResource] gives its resource type.
const TypeName = "test_resource"

// A Provider is a server and its schemas.
type Provider struct {
	server    Server
	block     *Block
	resources map[string]*tfprotov6.Schema
}

// Open reads a server's schemas. It does not configure it.
func Open(ctx context.Context, server Server) (*Provider, error) {
	resp, err := server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	if err := diagnostics(resp.Diagnostics).Err(); err != nil {
		return nil, err
	}
	return &Provider{server: server, block: blockOfSchema(resp.Provider), resources: resp.ResourceSchemas}, nil
}

// On returns p for another server that has the same schemas.
func (p Provider) On(server Server) *Provider {
	p.server = server
	return &p
}

// ConfigOf returns a provider block, given as [Parse] returns it, as a value of the
// provider's own type.
func (p *Provider) ConfigOf(block cty.Value) (cty.Value, error) {
	return p.block.conform(block, asConfig, "")
}

// Configure validates a provider block, given as [Parse] returns it, and configures the
// server with it.
func (p *Provider) Configure(ctx context.Context, block cty.Value) error {
	block, err := p.ConfigOf(block)
	if err == nil {
		err = p.block.check(block, "")
	}
	if err != nil {
		return fmt.Errorf("provider config: %w", err)
	}
	config := p.block.encode(block)
	validated, err := p.server.ValidateProviderConfig(ctx, &tfprotov6.ValidateProviderConfigRequest{Config: config})
	if err != nil {
		return err
	}
	if err := diagnostics(validated.Diagnostics).Err(); err != nil {
		return err
	}
	configured, err := p.server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{TerraformVersion: "1.11.0", Config: config})
	if err != nil {
		return err
	}
	return diagnostics(configured.Diagnostics).Err()
}

// Schema returns that of the provider block.
func (p *Provider) Schema() *Block { return p.block }

// Types returns the sorted names of the resource types.
func (p *Provider) Types() []string { return slices.Sorted(maps.Keys(p.resources)) }

// Resource returns a driver for one resource type.
func (p *Provider) Resource(typeName string) (*Resource, error) {
	s, ok := p.resources[typeName]
	if !ok || s == nil {
		return nil, fmt.Errorf("the provider has no resource type %q", typeName)
	}
	return &Resource{server: p.server, typeName: typeName, version: s.Version, block: blockOfSchema(s)}, nil
}

// Connect opens a server, and configures it from the body of a provider block.
func Connect(ctx context.Context, server Server, providerConfig string) (*Provider, error) {
	block, err := Parse(providerConfig)
	if err != nil {
		return nil, fmt.Errorf("provider config: %w", err)
	}
	p, err := Open(ctx, server)
	if err != nil {
		return nil, err
	}
	return p, p.Configure(ctx, block)
}

// New connects to a server of protocol 5, and returns a driver for one of its resource
// types.
func New(ctx context.Context, server tfprotov5.ProviderServer, typeName, providerConfig string) (*Resource, error) {
	p, err := Connect(ctx, Protocol5(server), providerConfig)
	if err != nil {
		return nil, err
	}
	return p.Resource(typeName)
}

// ForResource returns a driver for a bare SDK resource, whose functions
// receive meta. A wrap that is not nil is put around the protocol server. No
// provider is configured or validated, so a resource that is only planned
// needs no CRUD functions.
func ForResource(ctx context.Context, resource *schema.Resource, meta any, wrap func(tfprotov5.ProviderServer) tfprotov5.ProviderServer) (*Resource, error) {
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{TypeName: resource}}
	provider.SetMeta(meta)
	var server tfprotov5.ProviderServer = schema.NewGRPCProviderServer(provider)
	if wrap != nil {
		server = wrap(server)
	}
	p, err := Open(ctx, Protocol5(server))
	if err != nil {
		return nil, err
	}
	return p.Resource(TypeName)
}

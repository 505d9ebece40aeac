package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// TypeName is the name that [ForResource] gives its resource type.
const TypeName = "test_resource"

// A Resource drives one resource type. It holds no state, and is safe for
// concurrent use if its server is.
type Resource struct {
	server   tfprotov5.ProviderServer
	typeName string
	block    *block
}

// A State is what Terraform stores for one resource. The zero State is a
// resource that does not exist.
type State struct {
	Value   cty.Value
	Private []byte
	// Tainted is set by a create that failed. The next plan replaces.
	Tainted bool

	identity *tfprotov5.ResourceIdentityData
}

// Exists reports whether the state holds a resource.
func (s State) Exists() bool { return !s.Value.IsNull() }

// Get returns the value at a path such as "disk.0.size", or a null value if
// there is none.
func (s State) Get(path string) cty.Value { return Get(s.Value, path) }

// New configures a provider from the body of a provider block, and returns a
// driver for one of its resource types.
func New(ctx context.Context, server tfprotov5.ProviderServer, typeName, providerConfig string) (*Resource, error) {
	r, provider, err := open(ctx, server, typeName)
	if err != nil {
		return nil, err
	}
	value, err := provider.parse(providerConfig, asConfig)
	if err != nil {
		return nil, fmt.Errorf("provider config: %w", err)
	}
	config := provider.encode(value)
	prepared, err := server.PrepareProviderConfig(ctx, &tfprotov5.PrepareProviderConfigRequest{Config: config})
	if err != nil {
		return nil, err
	}
	if err := diagnostics(prepared.Diagnostics).Err(); err != nil {
		return nil, err
	}
	configured, err := server.ConfigureProvider(ctx, &tfprotov5.ConfigureProviderRequest{TerraformVersion: "1.11.0", Config: config})
	if err != nil {
		return nil, err
	}
	if err := diagnostics(configured.Diagnostics).Err(); err != nil {
		return nil, err
	}
	return r, nil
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
	r, _, err := open(ctx, server, TypeName)
	return r, err
}

// open reads the schemas of a resource type and of its provider.
func open(ctx context.Context, server tfprotov5.ProviderServer, typeName string) (*Resource, *block, error) {
	resp, err := server.GetProviderSchema(ctx, &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		return nil, nil, err
	}
	if err := diagnostics(resp.Diagnostics).Err(); err != nil {
		return nil, nil, err
	}
	s, ok := resp.ResourceSchemas[typeName]
	if !ok {
		return nil, nil, fmt.Errorf("the provider has no resource type %q", typeName)
	}
	var provider *tfprotov5.SchemaBlock
	if resp.Provider != nil {
		provider = resp.Provider.Block
	}
	return &Resource{server: server, typeName: typeName, block: newBlock(s.Block)}, newBlock(provider), nil
}

// Type returns the object type of the resource's config and state.
func (r *Resource) Type() cty.Type { return r.block.typ }

// Config parses the body of a resource block. The word unknown stands for an
// unknown value, "disk = unknown" for a dynamic block whose elements are not
// known yet, and jsonencode is the only function.
func (r *Resource) Config(text string) (cty.Value, error) {
	v, err := r.block.parse(text, asConfig)
	if err != nil {
		return cty.NilVal, fmt.Errorf("config: %w", err)
	}
	return v, nil
}

// State parses the state of an existing resource, written like a config. See
// [Resource.StateOf] for what it may leave out.
func (r *Resource) State(text string) (State, error) {
	v, err := Parse(text)
	if err != nil {
		return State{}, fmt.Errorf("state: %w", err)
	}
	return r.StateOf(v)
}

// StateOf returns the state of an existing resource that holds an object's
// attributes. Those left out are null, but for the id, which is "test", and
// computed collections, which are empty as a read would leave them. Schema
// defaults and state functions are not applied.
func (r *Resource) StateOf(v cty.Value) (State, error) {
	v, err := r.block.conform(v, asState, "")
	if err != nil {
		return State{}, fmt.Errorf("state: %w", err)
	}
	if !v.IsWhollyKnown() {
		return State{}, fmt.Errorf("state: only a config can hold an unknown value")
	}
	if id, ok := r.block.fields["id"]; ok && id.typ == cty.String && !v.IsNull() && v.GetAttr("id").IsNull() {
		attrs := v.AsValueMap()
		attrs["id"] = cty.StringVal("test")
		v = cty.ObjectVal(attrs)
	}
	return State{Value: v}, nil
}

// Read refreshes a state. The result does not exist if the resource is gone;
// on an error it is the state that was given.
func (r *Resource) Read(ctx context.Context, s State) (State, error) {
	if !s.Exists() {
		return s, nil
	}
	resp, err := r.server.ReadResource(ctx, &tfprotov5.ReadResourceRequest{
		TypeName:        r.typeName,
		CurrentState:    r.block.encode(s.Value),
		Private:         s.Private,
		CurrentIdentity: s.identity,
	})
	if err != nil {
		return s, err
	}
	if err := diagnostics(resp.Diagnostics).Err(); err != nil {
		return s, err
	}
	v, err := r.block.decode(resp.NewState)
	if err != nil {
		return s, err
	}
	// The SDK can leave a list of blocks null, which Terraform makes empty.
	if v, err = r.block.conform(v, asConfig, ""); err != nil {
		return s, err
	}
	return State{Value: v, Private: resp.Private, Tainted: s.Tainted, identity: resp.NewIdentity}, nil
}

// Import imports the resource with the given id and reads it.
func (r *Resource) Import(ctx context.Context, id string) (State, error) {
	resp, err := r.server.ImportResourceState(ctx, &tfprotov5.ImportResourceStateRequest{TypeName: r.typeName, ID: id})
	if err != nil {
		return State{}, err
	}
	if err := diagnostics(resp.Diagnostics).Err(); err != nil {
		return State{}, err
	}
	if n := len(resp.ImportedResources); n != 1 {
		return State{}, fmt.Errorf("importing %q gave %d resources, want one", id, n)
	}
	imported := resp.ImportedResources[0]
	v, err := r.block.decode(imported.State)
	if err != nil {
		return State{}, err
	}
	s, err := r.Read(ctx, State{Value: v, Private: imported.Private, identity: imported.Identity})
	if err != nil {
		return State{}, err
	}
	if !s.Exists() {
		return State{}, fmt.Errorf("cannot import %q: it does not exist", id)
	}
	return s, nil
}

package engine

import (
	"context"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/inplace/inplace/internal/record"
)

// A Resource drives one resource type. It holds no state, and is safe for
// concurrent use if its server is.
type Resource struct {
	server   Server
	typeName string
	version  int64
	block    *Block
}

// A State is what Terraform stores for one resource. The zero State is a
// resource that does not exist.
type State struct {
	Value   cty.Value
	Private []byte
	// Tainted is set by a create that failed. The next plan replaces.
	Tainted bool

	identity *tfprotov6.ResourceIdentityData
}

// Exists reports whether the state holds a resource.
func (s State) Exists() bool { return !s.Value.IsNull() }

// Get returns the value at a path such as "disk.0.size", or a null value if
// there is none.
func (s State) Get(path string) cty.Value { return Get(s.Value, path) }

// Name returns the name of the resource type.
func (r *Resource) Name() string { return r.typeName }

// Schema returns the resource's schema, and Version the number of that schema.
func (r *Resource) Schema() *Block { return r.block }
func (r *Resource) Version() int64 { return r.version }

// On returns r for another server that has the same schema.
func (r Resource) On(server Server) *Resource {
	r.server = server
	return &r
}

// Type returns the object type of the resource's config and state.
func (r *Resource) Type() cty.Type { return r.block.Type }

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

// ConfigOf returns an object as a value of the resource's type, in which all that it
// leaves out is null.
func (r *Resource) ConfigOf(v cty.Value) (cty.Value, error) { return r.block.conform(v, asConfig, "") }

// ValueOf is ConfigOf for the value of one field, or of a field of its blocks.
func (f *Field) ValueOf(v cty.Value) (cty.Value, error) { return f.conform(v, asConfig, f.Name) }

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
// defaults and state functions are not applied. The resource is on record as
// one that Terraform created.
func (r *Resource) StateOf(v cty.Value) (State, error) {
	v, err := r.block.conform(v, asState, "")
	if err != nil {
		return State{}, fmt.Errorf("state: %w", err)
	}
	if !v.IsWhollyKnown() {
		return State{}, fmt.Errorf("state: only a config can hold an unknown value")
	}
	if id := r.block.Field("id"); id != nil && id.Type == cty.String && !v.IsNull() && v.GetAttr("id").IsNull() {
		attrs := v.AsValueMap()
		attrs["id"] = cty.StringVal("test")
		v = cty.ObjectVal(attrs)
	}
	return State{Value: v, Private: record.Put(nil, record.Key, record.Record{Origin: record.Created}.Encode())}, nil
}

// Read refreshes a state. The result does not exist if the resource is gone;
// on an error it is the state that was given.
func (r *Resource) Read(ctx context.Context, s State) (State, error) {
	if !s.Exists() {
		return s, nil
	}
	resp, err := r.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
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
	resp, err := r.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: r.typeName, ID: id})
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

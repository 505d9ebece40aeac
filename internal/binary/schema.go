package binary

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// GetProviderSchema returns the schemas of the provider and of its resources.
func (s *Server) GetProviderSchema(ctx context.Context, _ *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.call(ctx, getSchema, func(message) {})
	if err != nil {
		return nil, err
	}
	s.needsNoSchema = resp.child("server_capabilities").get("get_provider_schema_optional").Bool()
	r := &schemaReader{types: map[string]tftypes.Type{}}
	out := &tfprotov6.GetProviderSchemaResponse{
		Provider:        r.schema(resp.child("provider")),
		ResourceSchemas: map[string]*tfprotov6.Schema{},
		Diagnostics:     resp.diagnostics(),
	}
	for name, schema := range resp.get("resource_schemas").Map().Range {
		out.ResourceSchemas[name.String()] = r.schema(message{schema.Message()})
	}
	return out, r.err
}

// A schemaReader converts schemas, and keeps its first error.
type schemaReader struct {
	types map[string]tftypes.Type // by their JSON; a few of them make up most of a provider
	err   error
}

func (r *schemaReader) schema(m message) *tfprotov6.Schema {
	return &tfprotov6.Schema{Version: m.get("version").Int(), Block: r.block(m.child("block"))}
}

func (r *schemaReader) block(m message) *tfprotov6.SchemaBlock {
	block := &tfprotov6.SchemaBlock{Attributes: r.attributes(m), Description: m.get("description").String(), Deprecated: m.get("deprecated").Bool()}
	for nested := range m.children("block_types") {
		block.BlockTypes = append(block.BlockTypes, &tfprotov6.SchemaNestedBlock{
			TypeName: nested.get("type_name").String(),
			Block:    r.block(nested.child("block")),
			Nesting:  tfprotov6.SchemaNestedBlockNestingMode(nested.get("nesting").Enum()),
			MinItems: nested.get("min_items").Int(),
			MaxItems: nested.get("max_items").Int(),
		})
	}
	return block
}

func (r *schemaReader) attributes(holder message) []*tfprotov6.SchemaAttribute {
	var all []*tfprotov6.SchemaAttribute
	for m := range holder.children("attributes") {
		is := func(flag protoreflect.Name) bool { return m.get(flag).Bool() }
		a := &tfprotov6.SchemaAttribute{
			Name: m.get("name").String(), Description: m.get("description").String(), Deprecated: is("deprecated"),
			Required: is("required"), Optional: is("optional"), Computed: is("computed"), Sensitive: is("sensitive"), WriteOnly: is("write_only"),
		}
		if m.has("nested_type") {
			object := m.child("nested_type")
			a.NestedType = &tfprotov6.SchemaObject{Attributes: r.attributes(object), Nesting: tfprotov6.SchemaObjectNestingMode(object.get("nesting").Enum())}
		} else {
			a.Type = r.parseType(a.Name, m.get("type").Bytes())
		}
		all = append(all, a)
	}
	return all
}

func (r *schemaReader) parseType(attribute string, text []byte) tftypes.Type {
	if typ, ok := r.types[string(text)]; ok {
		return typ
	}
	typ, err := tftypes.ParseJSONType(text) //nolint:staticcheck // Nothing else reads the protocol's types.
	if err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("the type of %s: %w", attribute, err))
	}
	r.types[string(text)] = typ
	return typ
}

package engine

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// A Server is the part of protocol 6 that the engine speaks. Any
// [tfprotov6.ProviderServer] is one, and [Protocol5] adapts the older protocol.
type Server interface {
	GetProviderSchema(context.Context, *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error)
	ValidateProviderConfig(context.Context, *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error)
	ConfigureProvider(context.Context, *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error)
	ValidateResourceConfig(context.Context, *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error)
	ReadResource(context.Context, *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error)
	PlanResourceChange(context.Context, *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error)
	ApplyResourceChange(context.Context, *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error)
	ImportResourceState(context.Context, *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error)
}

// Protocol5 adapts a server of protocol 5. It carries only what the engine reads. The
// adapter of terraform-plugin-mux would force that module on every provider.
func Protocol5(server tfprotov5.ProviderServer) Server { return protocol5{server} }

type protocol5 struct{ server tfprotov5.ProviderServer }

func (s protocol5) GetProviderSchema(ctx context.Context, _ *tfprotov6.GetProviderSchemaRequest) (*tfprotov6.GetProviderSchemaResponse, error) {
	resp, err := s.server.GetProviderSchema(ctx, &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	resources := map[string]*tfprotov6.Schema{}
	for name, schema := range resp.ResourceSchemas {
		resources[name] = schemaFrom5(schema)
	}
	return &tfprotov6.GetProviderSchemaResponse{Provider: schemaFrom5(resp.Provider), ResourceSchemas: resources, Diagnostics: diagnosticsFrom5(resp.Diagnostics)}, nil
}

func (s protocol5) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	resp, err := s.server.PrepareProviderConfig(ctx, &tfprotov5.PrepareProviderConfigRequest{Config: valueTo5(req.Config)})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ValidateProviderConfigResponse{Diagnostics: diagnosticsFrom5(resp.Diagnostics)}, nil
}

func (s protocol5) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	resp, err := s.server.ConfigureProvider(ctx, &tfprotov5.ConfigureProviderRequest{TerraformVersion: req.TerraformVersion, Config: valueTo5(req.Config)})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ConfigureProviderResponse{Diagnostics: diagnosticsFrom5(resp.Diagnostics)}, nil
}

func (s protocol5) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := s.server.ValidateResourceTypeConfig(ctx, &tfprotov5.ValidateResourceTypeConfigRequest{
		TypeName:           req.TypeName,
		Config:             valueTo5(req.Config),
		ClientCapabilities: (*tfprotov5.ValidateResourceTypeConfigClientCapabilities)(req.ClientCapabilities),
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: diagnosticsFrom5(resp.Diagnostics)}, nil
}

func (s protocol5) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := s.server.ReadResource(ctx, &tfprotov5.ReadResourceRequest{
		TypeName:        req.TypeName,
		CurrentState:    valueTo5(req.CurrentState),
		Private:         req.Private,
		CurrentIdentity: identityTo5(req.CurrentIdentity),
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ReadResourceResponse{
		NewState:    valueFrom5(resp.NewState),
		Private:     resp.Private,
		NewIdentity: identityFrom5(resp.NewIdentity),
		Diagnostics: diagnosticsFrom5(resp.Diagnostics),
	}, nil
}

func (s protocol5) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.server.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
		TypeName:         req.TypeName,
		PriorState:       valueTo5(req.PriorState),
		ProposedNewState: valueTo5(req.ProposedNewState),
		Config:           valueTo5(req.Config),
		PriorPrivate:     req.PriorPrivate,
		PriorIdentity:    identityTo5(req.PriorIdentity),
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState:                valueFrom5(resp.PlannedState),
		RequiresReplace:             resp.RequiresReplace,
		PlannedPrivate:              resp.PlannedPrivate,
		PlannedIdentity:             identityFrom5(resp.PlannedIdentity),
		Diagnostics:                 diagnosticsFrom5(resp.Diagnostics),
		UnsafeToUseLegacyTypeSystem: resp.UnsafeToUseLegacyTypeSystem, //nolint:staticcheck // Terraform reads it, so we do.
	}, nil
}

func (s protocol5) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := s.server.ApplyResourceChange(ctx, &tfprotov5.ApplyResourceChangeRequest{
		TypeName:        req.TypeName,
		PriorState:      valueTo5(req.PriorState),
		PlannedState:    valueTo5(req.PlannedState),
		Config:          valueTo5(req.Config),
		PlannedPrivate:  req.PlannedPrivate,
		PlannedIdentity: identityTo5(req.PlannedIdentity),
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ApplyResourceChangeResponse{
		NewState:                    valueFrom5(resp.NewState),
		Private:                     resp.Private,
		NewIdentity:                 identityFrom5(resp.NewIdentity),
		Diagnostics:                 diagnosticsFrom5(resp.Diagnostics),
		UnsafeToUseLegacyTypeSystem: resp.UnsafeToUseLegacyTypeSystem, //nolint:staticcheck // Terraform reads it, so we do.
	}, nil
}

func (s protocol5) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.server.ImportResourceState(ctx, &tfprotov5.ImportResourceStateRequest{TypeName: req.TypeName, ID: req.ID})
	if err != nil {
		return nil, err
	}
	out := &tfprotov6.ImportResourceStateResponse{Diagnostics: diagnosticsFrom5(resp.Diagnostics)}
	for _, r := range resp.ImportedResources {
		imported := &tfprotov6.ImportedResource{TypeName: r.TypeName, State: valueFrom5(r.State), Private: r.Private, Identity: identityFrom5(r.Identity)}
		out.ImportedResources = append(out.ImportedResources, imported)
	}
	return out, nil
}

func valueTo5(v *tfprotov6.DynamicValue) *tfprotov5.DynamicValue { return (*tfprotov5.DynamicValue)(v) }

func valueFrom5(v *tfprotov5.DynamicValue) *tfprotov6.DynamicValue {
	return (*tfprotov6.DynamicValue)(v)
}

func identityTo5(identity *tfprotov6.ResourceIdentityData) *tfprotov5.ResourceIdentityData {
	if identity == nil {
		return nil
	}
	return &tfprotov5.ResourceIdentityData{IdentityData: valueTo5(identity.IdentityData)}
}

func identityFrom5(identity *tfprotov5.ResourceIdentityData) *tfprotov6.ResourceIdentityData {
	if identity == nil {
		return nil
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: valueFrom5(identity.IdentityData)}
}

func diagnosticsFrom5(in []*tfprotov5.Diagnostic) []*tfprotov6.Diagnostic {
	var out []*tfprotov6.Diagnostic
	for _, d := range in {
		out = append(out, &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverity(d.Severity), Summary: d.Summary, Detail: d.Detail, Attribute: d.Attribute})
	}
	return out
}

func schemaFrom5(s *tfprotov5.Schema) *tfprotov6.Schema {
	if s == nil {
		return nil
	}
	return &tfprotov6.Schema{Version: s.Version, Block: blockFrom5(s.Block)}
}

func blockFrom5(b *tfprotov5.SchemaBlock) *tfprotov6.SchemaBlock {
	if b == nil {
		return nil
	}
	out := &tfprotov6.SchemaBlock{Description: b.Description, Deprecated: b.Deprecated}
	for _, a := range b.Attributes {
		out.Attributes = append(out.Attributes, &tfprotov6.SchemaAttribute{
			Name: a.Name, Type: a.Type, Description: a.Description, Deprecated: a.Deprecated,
			Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive, WriteOnly: a.WriteOnly,
		})
	}
	for _, nested := range b.BlockTypes {
		out.BlockTypes = append(out.BlockTypes, &tfprotov6.SchemaNestedBlock{
			TypeName: nested.TypeName, Block: blockFrom5(nested.Block), MinItems: nested.MinItems, MaxItems: nested.MaxItems,
			Nesting: tfprotov6.SchemaNestedBlockNestingMode(nested.Nesting),
		})
	}
	return out
}

package binary

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// ValidateProviderConfig is part of [engine.Server], as are the other calls here.
func (s *Server) ValidateProviderConfig(ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest) (*tfprotov6.ValidateProviderConfigResponse, error) {
	resp, err := s.call(ctx, validateProvider, func(m message) { m.setValue("config", req.Config) })
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ValidateProviderConfigResponse{Diagnostics: resp.diagnostics()}, nil
}

func (s *Server) ConfigureProvider(ctx context.Context, req *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	resp, err := s.call(ctx, configure, func(m message) {
		m.setString("terraform_version", req.TerraformVersion)
		m.setValue("config", req.Config)
	})
	if err != nil {
		return nil, err
	}
	s.configuration = req
	return &tfprotov6.ConfigureProviderResponse{Diagnostics: resp.diagnostics()}, nil
}

func (s *Server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := s.call(ctx, validateResource, func(m message) {
		m.setString("type_name", req.TypeName)
		m.setValue("config", req.Config)
		m.newChild("client_capabilities").setBool("write_only_attributes_allowed", req.ClientCapabilities.WriteOnlyAttributesAllowed)
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: resp.diagnostics()}, nil
}

func (s *Server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := s.call(ctx, named("ReadResource"), func(m message) {
		m.setString("type_name", req.TypeName)
		m.setValue("current_state", req.CurrentState)
		m.setBytes("private", req.Private)
		m.setIdentity("current_identity", req.CurrentIdentity)
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ReadResourceResponse{
		NewState:    resp.value("new_state"),
		Private:     resp.get("private").Bytes(),
		NewIdentity: resp.identity("new_identity"),
		Diagnostics: resp.diagnostics(),
	}, nil
}

func (s *Server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.call(ctx, named("PlanResourceChange"), func(m message) {
		m.setString("type_name", req.TypeName)
		m.setValue("prior_state", req.PriorState)
		m.setValue("proposed_new_state", req.ProposedNewState)
		m.setValue("config", req.Config)
		m.setBytes("prior_private", req.PriorPrivate)
		m.setIdentity("prior_identity", req.PriorIdentity)
	})
	if err != nil {
		return nil, err
	}
	out := &tfprotov6.PlanResourceChangeResponse{
		PlannedState:                resp.value("planned_state"),
		PlannedPrivate:              resp.get("planned_private").Bytes(),
		PlannedIdentity:             resp.identity("planned_identity"),
		Diagnostics:                 resp.diagnostics(),
		UnsafeToUseLegacyTypeSystem: resp.get("legacy_type_system").Bool(),
	}
	for path := range resp.children("requires_replace") {
		out.RequiresReplace = append(out.RequiresReplace, path.asPath())
	}
	return out, nil
}

func (s *Server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := s.call(ctx, named("ApplyResourceChange"), func(m message) {
		m.setString("type_name", req.TypeName)
		m.setValue("prior_state", req.PriorState)
		m.setValue("planned_state", req.PlannedState)
		m.setValue("config", req.Config)
		m.setBytes("planned_private", req.PlannedPrivate)
		m.setIdentity("planned_identity", req.PlannedIdentity)
	})
	if err != nil {
		return nil, err
	}
	return &tfprotov6.ApplyResourceChangeResponse{
		NewState:                    resp.value("new_state"),
		Private:                     resp.get("private").Bytes(),
		NewIdentity:                 resp.identity("new_identity"),
		Diagnostics:                 resp.diagnostics(),
		UnsafeToUseLegacyTypeSystem: resp.get("legacy_type_system").Bool(),
	}, nil
}

func (s *Server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.call(ctx, named("ImportResourceState"), func(m message) {
		m.setString("type_name", req.TypeName)
		m.setString("id", req.ID)
	})
	if err != nil {
		return nil, err
	}
	out := &tfprotov6.ImportResourceStateResponse{Diagnostics: resp.diagnostics()}
	for r := range resp.children("imported_resources") {
		out.ImportedResources = append(out.ImportedResources, &tfprotov6.ImportedResource{
			TypeName: r.get("type_name").String(),
			State:    r.value("state"),
			Private:  r.get("private").Bytes(),
			Identity: r.identity("identity"),
		})
	}
	return out, nil
}

package sdkv2

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/clock"
)

// Wrap is strategy.Wrap.
func Wrap(inner tfprotov5.ProviderServer) tfprotov5.ProviderServer {
	s := &server{inner}
	if full, ok := inner.(optionalServers); ok {
		return &fullServer{s, full}
	}
	return s
}

type server struct{ tfprotov5.ProviderServer }

// optionalServers are the parts of the protocol that Terraform finds by type
// assertion. The SDK's server, the framework's and the mux have both.
type optionalServers interface {
	tfprotov5.ListResourceServer
	tfprotov5.ActionServer
}

type fullServer struct {
	*server
	optionalServers
}

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (resp *tfprotov5.PlanResourceChangeResponse, err error) {
	a := withAmendment(ctx, func(ctx context.Context) { resp, err = s.ProviderServer.PlanResourceChange(ctx, req) })
	if err != nil || resp == nil || resp.PlannedState == nil || hasError(resp.Diagnostics) {
		return resp, err
	}
	if a.summary != "" {
		resp.Diagnostics = append(resp.Diagnostics, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: a.summary, Detail: a.detail})
	}
	for _, name := range a.replace {
		resp.RequiresReplace = append(resp.RequiresReplace, tftypes.NewAttributePath().WithAttributeName(name))
	}
	if a.edit != nil {
		resp.PlannedState, err = a.editState(resp.PlannedState)
	}
	return resp, err
}

// rereadTimeout is the SDK's default for a read.
const rereadTimeout = 20 * time.Minute

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (resp *tfprotov5.ApplyResourceChangeResponse, err error) {
	a := withAmendment(ctx, func(ctx context.Context) { resp, err = s.ProviderServer.ApplyResourceChange(ctx, req) })
	if err != nil || resp == nil || !hasError(resp.Diagnostics) {
		return resp, err
	}
	if isUpdate := exists(req.PriorState) && exists(req.PlannedState); !isUpdate || !exists(resp.NewState) {
		return resp, nil
	}
	if a.edit != nil {
		if state, err := a.editState(resp.NewState); err == nil {
			resp.NewState = state
			return resp, nil
		}
	}
	ctx, cancel := clock.Detach(ctx, rereadTimeout)
	defer cancel()
	read, err := s.ReadResource(ctx, &tfprotov5.ReadResourceRequest{
		TypeName:        req.TypeName,
		CurrentState:    resp.NewState,
		Private:         resp.Private,
		ProviderMeta:    req.ProviderMeta,
		CurrentIdentity: resp.NewIdentity,
	})
	if err == nil && read != nil && !hasError(read.Diagnostics) && exists(read.NewState) {
		resp.NewState = read.NewState
	}
	return resp, nil
}

func (a amendment) editState(state *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	value, err := msgpack.Unmarshal(state.MsgPack, a.stateType)
	if err != nil {
		return nil, err
	}
	packed, err := msgpack.Marshal(a.edit(value), a.stateType)
	return &tfprotov5.DynamicValue{MsgPack: packed}, err
}

func exists(state *tfprotov5.DynamicValue) bool {
	if state == nil {
		return false
	}
	null, err := state.IsNull()
	return !null && err == nil
}

func hasError(diags []*tfprotov5.Diagnostic) bool {
	return slices.ContainsFunc(diags, func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError })
}

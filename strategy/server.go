package strategy

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/verdict"
)

// Wrap adds to a provider's protocol server what SDK v2 cannot do from inside a
// resource: a table's warning in the plan, nested attributes planned as unknown,
// and true state for sets after a failed update. A resource with no planner is
// read again after its update fails.
//
// It may wrap an SDK v2 server inside terraform-plugin-mux, or the mux itself.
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

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	ctx, v := verdict.Collect(ctx)
	v.Summary, v.Amend, v.Replace = "", nil, nil
	resp, err := s.ProviderServer.PlanResourceChange(ctx, req)
	if err != nil || resp == nil || resp.PlannedState == nil || hasError(resp.Diagnostics) {
		return resp, err
	}
	if v.Summary != "" {
		resp.Diagnostics = append(resp.Diagnostics, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: v.Summary, Detail: v.Detail})
	}
	for _, name := range v.Replace {
		resp.RequiresReplace = append(resp.RequiresReplace, tftypes.NewAttributePath().WithAttributeName(name))
	}
	resp.PlannedState, err = amend(v, resp.PlannedState)
	return resp, err
}

// rereadTimeout is the SDK's default for a read.
const rereadTimeout = 20 * time.Minute

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	ctx, v := verdict.Collect(ctx)
	v.Amend = nil
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, req)
	if err != nil || resp == nil || !hasError(resp.Diagnostics) || isNull(req.PriorState) || isNull(req.PlannedState) || isNull(resp.NewState) {
		return resp, err
	}
	if v.Amend != nil {
		if state, err := amend(v, resp.NewState); err == nil {
			resp.NewState = state
			return resp, nil
		}
	}
	ctx, cancel := clock.Detach(ctx, rereadTimeout)
	defer cancel()
	read, err := s.ReadResource(ctx, &tfprotov5.ReadResourceRequest{
		TypeName: req.TypeName, CurrentState: resp.NewState, Private: resp.Private, ProviderMeta: req.ProviderMeta, CurrentIdentity: resp.NewIdentity,
	})
	if err == nil && read != nil && !hasError(read.Diagnostics) && !isNull(read.NewState) {
		resp.NewState = read.NewState
	}
	return resp, nil
}

// amend applies the verdict's correction, if it has one.
func amend(v *verdict.Verdict, state *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	if v.Amend == nil {
		return state, nil
	}
	value, err := msgpack.Unmarshal(state.MsgPack, v.Type)
	if err != nil {
		return nil, err
	}
	packed, err := msgpack.Marshal(v.Amend(value), v.Type)
	return &tfprotov5.DynamicValue{MsgPack: packed}, err
}

func isNull(v *tfprotov5.DynamicValue) bool {
	if v == nil {
		return true
	}
	null, err := v.IsNull()
	return null || err != nil
}

func hasError(diags []*tfprotov5.Diagnostic) bool {
	return slices.ContainsFunc(diags, func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError })
}

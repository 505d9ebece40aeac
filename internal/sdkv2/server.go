package sdkv2

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/update"
)

// Server is strategy.Server.
func Server(p *schema.Provider) tfprotov5.ProviderServer {
	return withOptional(&server{ProviderServer: p.GRPCProvider(), provider: p})
}

// Wrap is strategy.Wrap.
func Wrap(inner tfprotov5.ProviderServer) tfprotov5.ProviderServer {
	return withOptional(&server{ProviderServer: inner})
}

func withOptional(s *server) tfprotov5.ProviderServer {
	if full, ok := s.ProviderServer.(optionalServers); ok {
		return &fullServer{s, full}
	}
	return s
}

type server struct {
	tfprotov5.ProviderServer
	provider *schema.Provider // nil behind Wrap

	stateTypes sync.Map // of cty.Type, by resource type
	// hasTable holds the resource types in whose plans a table took part. Terraform
	// plans a resource again, in the same process, before it applies.
	hasTable sync.Map
}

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
	resp, call, err := s.askSDK(ctx, req)
	if call == nil {
		return resp, err
	}
	s.hasTable.Store(req.TypeName, true)
	s.stateTypes.Store(req.TypeName, call.values.config.Type())

	var m *memory
	var again *tfprotov5.PlanResourceChangeRequest
	if err := guard.Call(func() (err error) {
		m, again, err = recall(ctx, call, req, resp)
		return err
	}); err != nil {
		return refusal(err), nil
	}
	if again != nil {
		if resp, call, err = s.askSDK(ctx, again); call == nil {
			return resp, err
		}
	}
	finish := amendPlan
	if !exists(req.PriorState) {
		finish = checkCreate
	}
	if err := guard.Call(func() error { return finish(ctx, call, m, resp) }); err != nil {
		return refusal(err), nil
	}
	if slices.ContainsFunc(call.bindings, (*binding).leavesNotes) {
		resp.PlannedPrivate = record.Put(resp.PlannedPrivate, noteKey, m.note.Encode())
	}
	return resp, nil
}

// askSDK gets the SDK's answer. The call is nil unless there is a plan for tables to amend.
func (s *server) askSDK(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, *call, error) {
	ctx, call := withCall(ctx)
	resp, err := s.plan(ctx, req, call)
	failed := err != nil || resp == nil || resp.PlannedState == nil || hasError(resp.Diagnostics)
	if failed || resp.Deferred != nil || len(call.bindings) == 0 {
		return resp, nil, err
	}
	return resp, call, nil
}

// plan gets the SDK's answer, and fills in call with the resource's tables.
func (s *server) plan(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest, call *call) (*tfprotov5.PlanResourceChangeResponse, error) {
	if s.provider == nil || s.provider.ResourcesMap[req.TypeName] == nil {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	r := s.provider.ResourcesMap[req.TypeName]
	var bindings []*binding
	for _, a := range attachmentsOf(r) {
		b, err := a.bind()
		if err != nil {
			return refusal(fmt.Errorf("%s\n%w", misfit, err)), nil
		}
		bindings = append(bindings, b)
	}
	sdk := s.ProviderServer
	if len(bindings) > 0 && onlyOurs(r.CustomizeDiff) {
		// The SDK copies the whole schema before it calls any CustomizeDiff.
		provider, resource := *s.provider, *r
		resource.CustomizeDiff = nil
		provider.ResourcesMap = map[string]*schema.Resource{req.TypeName: &resource}
		sdk = provider.GRPCProvider()
	}
	resp, err := sdk.PlanResourceChange(ctx, req)
	concerned := exists(req.PriorState) || slices.ContainsFunc(bindings, (*binding).leavesNotes)
	if err != nil || len(bindings) == 0 || !concerned || !exists(req.ProposedNewState) || hasError(resp.Diagnostics) {
		return resp, err
	}
	if len(call.bindings) == 0 { // no CustomizeDiff has handed them over
		call.values, err = s.decode(ctx, req, r)
	}
	call.bindings = bindings
	return resp, err
}

func (s *server) decode(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest, r *schema.Resource) (planValues, error) {
	cached, ok := s.stateTypes.Load(req.TypeName)
	if !ok {
		cached = r.CoreConfigSchema().ImpliedType()
		s.stateTypes.Store(req.TypeName, cached)
	}
	stateType := cached.(cty.Type)
	old, errOld := msgpack.Unmarshal(req.PriorState.MsgPack, stateType)
	config, errConfig := msgpack.Unmarshal(req.Config.MsgPack, stateType)
	return planValues{ctx: ctx, meta: s.provider.Meta(), old: old, config: config}, errors.Join(errOld, errConfig)
}

// refusal returns the answer to a plan that fails.
func refusal(err error) *tfprotov5.PlanResourceChangeResponse {
	d := update.Diagnose(err)[0]
	return &tfprotov5.PlanResourceChangeResponse{Diagnostics: []*tfprotov5.Diagnostic{
		{Severity: tfprotov5.DiagnosticSeverityError, Summary: d.Summary, Detail: d.Detail, Attribute: tfcty.ProtocolPath(d.Location)},
	}}
}

// rereadTimeout is the SDK's default for a read.
const rereadTimeout = 20 * time.Minute

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	applying, call := withCall(ctx)
	resp, err := s.applyByNote(applying, call, req)
	if err != nil || resp == nil || !hasError(resp.Diagnostics) {
		return resp, err
	}
	if isUpdate := exists(req.PriorState) && exists(req.PlannedState); !isUpdate || !exists(resp.NewState) {
		return resp, nil
	}
	if call.truth != nil {
		if state, err := call.truth.writeInto(resp.NewState); err == nil {
			resp.NewState = state
			return resp, nil
		}
	}
	// Only a resource with a table has asked to be kept true even after a Ctrl-C.
	if _, hasTable := s.hasTable.Load(req.TypeName); hasTable {
		ctx = context.WithoutCancel(ctx)
	} else if ctx.Err() != nil {
		return resp, nil
	}
	ctx, cancel := clock.From(ctx).WithTimeout(ctx, rereadTimeout)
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

// applyByNote has the SDK apply with the config as the plan amended it, and stores the
// record in what results.
func (s *server) applyByNote(ctx context.Context, call *call, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	note, noted := record.DecodeNote(record.Get(req.PlannedPrivate, noteKey))
	if !noted || !exists(req.PlannedState) {
		return s.ProviderServer.ApplyResourceChange(ctx, req)
	}
	call.record = note.Record
	amended := *req
	amended.PlannedPrivate = record.Put(req.PlannedPrivate, noteKey, nil)
	if stateType, planned := s.stateTypes.Load(req.TypeName); planned && len(note.Amended) > 0 {
		var err error
		if amended.Config, err = amendConfig(req.Config, stateType.(cty.Type), note); err != nil {
			return nil, err
		}
	}
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, &amended)
	if err == nil && resp != nil && note.Next != nil {
		resp.Private = record.Put(resp.Private, record.Key, note.Applied(hasError(resp.Diagnostics)).Encode())
	}
	return resp, err
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov5.ImportResourceStateRequest) (*tfprotov5.ImportResourceStateResponse, error) {
	ctx, call := withCall(ctx)
	resp, err := s.ProviderServer.ImportResourceState(ctx, req)
	if err != nil || resp == nil || !call.remembers {
		return resp, err
	}
	for _, imported := range resp.ImportedResources {
		if imported.TypeName == req.TypeName {
			imported.Private = record.Put(imported.Private, record.Key, record.Record{Origin: record.Imported}.Encode())
		}
	}
	return resp, nil
}

func (t *trueValues) writeInto(state *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	saved, err := msgpack.Unmarshal(state.MsgPack, t.stateType)
	if err != nil {
		return nil, err
	}
	attributes := saved.AsValueMap()
	maps.Copy(attributes, t.attributes)
	return pack(cty.ObjectVal(attributes))
}

func hasError(diags []*tfprotov5.Diagnostic) bool {
	return slices.ContainsFunc(diags, func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError })
}

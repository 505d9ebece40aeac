package framework

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// A binding is a table or a planner that was checked against one resource type.
type binding struct {
	layout   layout
	strategy update.Strategy
	err      error // the author's mistakes
	// respells says that a rule or an Equivalent may find a new spelling to be no change.
	respells bool
	// probes says that an unknown value may be planned as it was, which takes knowing
	// whether a modifier meant it.
	probes bool
	// restated are the top-level attributes that the cloud may spell in its own way.
	restated []*tree.Node
	// validated is filled only if the table remembers.
	validated record.Validated
	// typeName is what Metadata last said. The framework asks for that before the schema.
	typeName atomic.Pointer[string]
}

func (b *binding) wrap(inner resource.Resource) resource.Resource {
	w := &wrapped{Resource: inner, own: inner, binding: b}
	if len(b.restated) > 0 {
		w.Resource = restating{inner, b.strategy.Table.Schema, b.restated}
	}
	if identity, ok := inner.(resource.ResourceWithIdentity); ok {
		return identified{w, identity}
	}
	return w
}

// A wrapped resource has every optional interface whose absence it can imitate.
type wrapped struct {
	resource.Resource
	own resource.Resource // as the author wrote it, with its optional interfaces
	*binding
	meta any
}

var _ interface {
	resource.ResourceWithConfigValidators
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
	resource.ResourceWithUpgradeIdentity
	resource.ResourceWithUpgradeState
	resource.ResourceWithValidateConfig
} = identified{}

func (w *wrapped) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	w.Resource.Metadata(ctx, req, resp)
	name := resp.TypeName
	w.typeName.Store(&name)
}

func (w *wrapped) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	w.Resource.Schema(ctx, req, resp)
	if w.err != nil {
		if w.typeName.Load() == nil {
			w.Metadata(ctx, resource.MetadataRequest{}, new(resource.MetadataResponse))
		}
		resp.Diagnostics.AddError("The table does not fit the schema of "+*w.typeName.Load(), w.err.Error())
		return
	}
	resp.Schema = observed(resp.Schema, w.strategy.Table, w.probes)
	resp.Schema = w.layout.withNullDefaults(resp.Schema, w.strategy.Table.Root)
	if table := w.strategy.Table; table.Describe {
		resp.Schema = described(resp.Schema, table)
	}
}

func (w *wrapped) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	w.Resource.Create(ctx, req, resp)
	if w.remembers() {
		w.recordCreate(ctx, req, resp)
	}
}

func (w *wrapped) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	w.meta = req.ProviderData
	if r, ok := w.own.(resource.ResourceWithConfigure); ok {
		r.Configure(ctx, req, resp)
	}
}

func (w *wrapped) ConfigValidators(ctx context.Context) []resource.ConfigValidator {
	if r, ok := w.own.(resource.ResourceWithConfigValidators); ok {
		return r.ConfigValidators(ctx)
	}
	return nil
}

func (w *wrapped) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	w.noteValidated(req.Config.Raw)
	if r, ok := w.own.(resource.ResourceWithValidateConfig); ok {
		r.ValidateConfig(ctx, req, resp)
	}
}

func (w *wrapped) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if r, ok := w.own.(resource.ResourceWithImportState); ok {
		r.ImportState(ctx, req, resp)
		if w.remembers() && resp.Private != nil {
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, record.Key, record.Record{Origin: record.Imported}.Encode())...)
		}
		if restating, ok := w.Resource.(restating); ok {
			restating.noteImport(ctx, resp)
		}
		return
	}
	resp.Diagnostics.AddError("Resource Import Not Implemented", "This resource cannot be imported.")
}

func (w *wrapped) MoveState(ctx context.Context) []resource.StateMover {
	if r, ok := w.own.(resource.ResourceWithMoveState); ok {
		return r.MoveState(ctx)
	}
	return nil
}

func (w *wrapped) UpgradeState(ctx context.Context) map[int64]resource.StateUpgrader {
	if r, ok := w.own.(resource.ResourceWithUpgradeState); ok {
		return r.UpgradeState(ctx)
	}
	return nil
}

// An identified resource is a type of its own, because the framework demands an
// identity of whatever has the method.
type identified struct {
	*wrapped
	identity resource.ResourceWithIdentity
}

func (r identified) IdentitySchema(ctx context.Context, req resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	r.identity.IdentitySchema(ctx, req, resp)
}

func (r identified) UpgradeIdentity(ctx context.Context) map[int64]resource.IdentityUpgrader {
	if r, ok := r.own.(resource.ResourceWithUpgradeIdentity); ok {
		return r.UpgradeIdentity(ctx)
	}
	return nil
}

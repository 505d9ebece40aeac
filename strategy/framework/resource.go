package framework

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/strategy"
)

// WithTable returns newResource with t deciding every plan, after the plan
// modifiers and any ModifyPlan. The resource keeps its optional interfaces. The
// provider's ResourceData is the meta value that conditions and ceilings get.
//
// The table is checked as by [strategy.Table.Bind], and each RequiresReplace
// modifier becomes one of its rules. Mistakes are errors of the resource's
// Schema, so they fail every command and test that starts the provider.
func WithTable(newResource func() resource.Resource, t strategy.Table) func() resource.Resource {
	b, shape := newBinding(newResource, t)
	decider, err := t.Bind(shape)
	if t.Recovery != "" {
		err = errors.Join(err, errors.New("only a planner can finish an update: drop Recovery, or use WithPlanner"))
	}
	b.decider, b.err = decider, errors.Join(b.err, err)
	return b.newResource
}

// A binding is a table or planner checked against one resource type.
type binding struct {
	inner    func() resource.Resource
	layout   layout
	describe bool
	decider  *strategy.Decider
	err      error

	// update is nil without a planner. Its result is nil if it touched nothing.
	update func(context.Context, strategy.Request) (*strategy.Result, error)
}

func newBinding(newResource func() resource.Resource, t strategy.Table) (*binding, strategy.Shape) {
	ctx := context.Background()
	var resp resource.SchemaResponse
	newResource().Schema(ctx, resource.SchemaRequest{}, &resp)
	l, err := layoutOf(ctx, resp.Schema)
	return &binding{inner: newResource, layout: l, describe: t.Describe, err: err}, l.Shape
}

func (b *binding) newResource() resource.Resource {
	w := &wrapped{Resource: b.inner(), binding: b}
	if identity, ok := w.Resource.(resource.ResourceWithIdentity); ok {
		return identified{w, identity}
	}
	return w
}

// A wrapped resource has every optional interface whose absence it can imitate.
type wrapped struct {
	resource.Resource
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

func (w *wrapped) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	w.Resource.Schema(ctx, req, resp)
	if w.err != nil {
		resp.Diagnostics.AddError("The table does not fit the resource's schema", w.err.Error())
		return
	}
	if resp.Schema = w.layout.unflagged(ctx, resp.Schema); w.describe {
		resp.Schema = described(resp.Schema, w.decider)
	}
}

func (w *wrapped) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	w.meta = req.ProviderData
	if r, ok := w.Resource.(resource.ResourceWithConfigure); ok {
		r.Configure(ctx, req, resp)
	}
}

func (w *wrapped) ConfigValidators(ctx context.Context) []resource.ConfigValidator {
	if r, ok := w.Resource.(resource.ResourceWithConfigValidators); ok {
		return r.ConfigValidators(ctx)
	}
	return nil
}

func (w *wrapped) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if r, ok := w.Resource.(resource.ResourceWithValidateConfig); ok {
		r.ValidateConfig(ctx, req, resp)
	}
}

func (w *wrapped) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if r, ok := w.Resource.(resource.ResourceWithImportState); ok {
		r.ImportState(ctx, req, resp)
		return
	}
	resp.Diagnostics.AddError("Resource Import Not Implemented", "This resource cannot be imported.")
}

func (w *wrapped) MoveState(ctx context.Context) []resource.StateMover {
	if r, ok := w.Resource.(resource.ResourceWithMoveState); ok {
		return r.MoveState(ctx)
	}
	return nil
}

func (w *wrapped) UpgradeState(ctx context.Context) map[int64]resource.StateUpgrader {
	if r, ok := w.Resource.(resource.ResourceWithUpgradeState); ok {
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
	if r, ok := r.Resource.(resource.ResourceWithUpgradeIdentity); ok {
		return r.UpgradeIdentity(ctx)
	}
	return nil
}

package sdkv2

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// update is the resource's Update, if it has a planner.
func (a *attachment) update(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	b, err := a.bind()
	if err != nil {
		return diag.FromErr(err)
	}
	plan := d.GetRawPlan()
	input := tree.Input{Old: d.GetRawState(), Config: d.GetRawConfig()}
	input.New = b.toApply(input.Old, plan, input.Config)
	req := update.Request{
		Request:     decide.Request{Input: b.withSuppressors(b.resource, input), ID: d.Id(), Meta: meta},
		Host:        &updateHost{data: d, meta: meta, update: a.ownUpdate, read: readOf(b.resource)},
		Timeout:     d.Timeout(schema.TimeoutUpdate),
		ReadTimeout: d.Timeout(schema.TimeoutRead),
	}
	if call := callOf(ctx); call != nil {
		req.Record = call.record
	}
	for name := range b.resource.SchemaMap() {
		if d.HasChange(name) {
			req.Changed = append(req.Changed, name)
		}
		if !plan.GetAttr(name).IsKnown() {
			req.MadeUnknown = append(req.MadeUnknown, name)
		}
	}
	diags := b.Update(ctx, req)
	if call := callOf(ctx); call != nil && diags.HasError() {
		call.truth = b.trueSets(d)
	}
	return toDiagnostics(diags)
}

// toApply returns the planned state with no unknown top-level attribute. A read-only
// one that the resource's CustomizeDiff made unknown becomes null: that is how a
// provider asks for the step that is for it.
func (b *binding) toApply(old, planned, config cty.Value) cty.Value {
	r := refinement{binding: b}
	planned = r.resource(old, planned, config, nil)
	values := b.withoutUnasked(old, planned, config, func(*tree.Node) bool { return true }).AsValueMap()
	for _, n := range b.Root.Fields {
		asksForStep := n.ReadOnly && len(b.Table.Leaves(n)) > 0 && !b.Table.MayRecompute(n)
		if asksForStep && !n.In(planned).IsKnown() {
			values[n.Name] = n.Null()
		}
	}
	return cty.ObjectVal(values)
}

// trueSets returns the true value of every attribute that holds a set. After a
// failed update the SDK puts the planned one in its place.
func (b *binding) trueSets(d *schema.ResourceData) *trueValues {
	state, stateType := d.State(), d.GetRawState().Type()
	if state == nil {
		return nil
	}
	truth, err := schema.StateValueFromInstanceState(state, stateType)
	if err != nil {
		return nil // the wrapper reads the resource instead
	}
	sets := &trueValues{stateType, map[string]cty.Value{}}
	for _, n := range b.Root.Fields {
		if n.Has((*tree.Node).IsSet) {
			sets.attributes[n.Name] = n.In(truth)
		}
	}
	return sets
}

// An updateHost is the SDK's [update.Host].
type updateHost struct {
	data         *schema.ResourceData
	meta         any
	update, read operation
}

// DataOf returns the data that the SDK gave an update, or nil for another host.
func DataOf(host update.Host) *schema.ResourceData {
	if h, ok := host.(*updateHost); ok {
		return h.data
	}
	return nil
}

func (h *updateHost) Update(ctx context.Context) update.Diagnostics {
	defer h.data.Partial(false) // partial state would throw away what the steps did
	return fromDiagnostics(h.update(ctx, h.data, h.meta))
}

// Save has only to take changes back: the data holds the planned values.
func (h *updateHost) Save(pending []string) update.Diagnostics {
	var diags update.Diagnostics
	for _, name := range pending {
		old, _ := h.data.GetChange(name)
		diags = append(diags, update.Diagnose(h.data.Set(name, old))...)
	}
	return diags
}

func (h *updateHost) Read(ctx context.Context) update.Diagnostics {
	return fromDiagnostics(h.read(ctx, h.data, h.meta))
}

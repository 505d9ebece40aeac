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

// updateWith returns the resource's new Update. own is the one that it had, or nil.
func (a *attachment) updateWith(own operation) operation {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		input := tree.Input{Old: d.GetRawState(), New: a.plannedState(d), Config: d.GetRawConfig()}
		req := update.Request{
			Request:     decide.Request{Input: a.withSuppressors(a.resource, input), ID: d.Id(), Meta: meta},
			Host:        &updateHost{data: d, meta: meta, update: own, read: readOf(a.resource)},
			Timeout:     d.Timeout(schema.TimeoutUpdate),
			ReadTimeout: d.Timeout(schema.TimeoutRead),
		}
		for _, n := range a.Root.Fields {
			if d.HasChange(n.Name) {
				req.Changed = append(req.Changed, n.Name)
			}
			if !n.In(d.GetRawPlan()).IsKnown() {
				req.MadeUnknown = append(req.MadeUnknown, n.Name)
			}
		}
		diags := a.Update(ctx, req)
		if diags.HasError() {
			a.trueSets(d).send(ctx)
		}
		return toDiagnostics(diags)
	}
}

// plannedState returns the planned state with no unknown top-level attribute. One
// that the table recomputes has not changed. One that an earlier CustomizeDiff made
// unknown has been given up to the cloud, which is a change if a rule is for it.
func (a *attachment) plannedState(d *schema.ResourceData) cty.Value {
	values := tree.Entries(d.GetRawPlan())
	for _, n := range a.Root.Fields {
		switch v, ok := values[n.Name]; {
		case !ok || v.IsKnown():
		case len(a.Table.Leaves(n)) == 0 || a.Table.MayRecompute(n):
			values[n.Name] = n.In(d.GetRawState())
		default:
			values[n.Name] = n.Null()
		}
	}
	return cty.ObjectVal(values)
}

// trueSets returns the true value of every attribute that holds a set. After a
// failed update the SDK puts the planned one in its place.
func (a *attachment) trueSets(d *schema.ResourceData) amendment {
	state, stateType := d.State(), d.GetRawState().Type()
	if state == nil {
		return amendment{}
	}
	truth, err := schema.StateValueFromInstanceState(state, stateType)
	if err != nil {
		return amendment{} // the wrapper reads the resource instead
	}
	return amendment{stateType: stateType, edit: func(saved cty.Value) cty.Value {
		values := saved.AsValueMap()
		for _, n := range a.Root.Fields {
			if n.Has((*tree.Node).IsSet) {
				values[n.Name] = n.In(truth)
			}
		}
		return cty.ObjectVal(values)
	}}
}

// An updateHost is the SDK's [update.Host].
type updateHost struct {
	data         *schema.ResourceData
	meta         any
	update, read operation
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

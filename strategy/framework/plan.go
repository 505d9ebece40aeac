package framework

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

func (w *wrapped) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if failed(&resp.Diagnostics, w.err) {
		return
	}
	seen, err := takeObservations(ctx, resp.Private)
	if failed(&resp.Diagnostics, err) {
		return
	}
	updating := !req.State.Raw.IsNull() && !req.Plan.Raw.IsNull()
	var m memory
	if updating {
		// These come first, so that the author sees only real changes and what the author
		// makes unknown stays so.
		m, err = w.recall(ctx, req, resp, seen, w.meta)
		if failed(&resp.Diagnostics, err) || failed(&resp.Diagnostics, w.keepUnchanged(ctx, req, resp, seen)) {
			return
		}
	}
	if r, ok := w.own.(resource.ResourceWithModifyPlan); ok {
		req.Plan = resp.Plan
		r.ModifyPlan(ctx, req, resp)
	}
	if updating && !resp.Diagnostics.HasError() && resp.Deferred == nil {
		failed(&resp.Diagnostics, w.decide(ctx, req, resp, seen, m))
		return
	}
	if req.State.Raw.IsNull() && !resp.Diagnostics.HasError() {
		failed(&resp.Diagnostics, w.checkCreate(ctx, req, resp, w.meta))
	}
	for _, o := range seen {
		if o.Replaces {
			resp.RequiresReplace.Append(frameworkPath(o.location()))
		}
	}
}

// decide adds the table to what the modifiers and the author's ModifyPlan asked for.
func (w *wrapped) decide(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, seen []observation, m memory) error {
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil {
		return err
	}
	if r.Config, err = m.note.Config(r.Config); err != nil {
		return err
	}
	r.Record, r.Kept, r.ChecksCreateLater = m.note.Record, m.kept, true
	r.Meta = w.meta
	r.HostRanFlags = true
	r.Suppressed = loadDetails(ctx, resp.Private).Satisfy
	r.Forced = slices.DeleteFunc(forces(seen, resp), func(force decide.Force) bool {
		return len(force.Location) == 0 || !ctyedit.Differs(r.Old, r.New, force.Location)
	})
	decision, err := w.strategy.Decide(ctx, r)
	if err != nil {
		return err
	}
	if w.remembers() || w.strategy.Table.ChecksCreate() {
		m.note.Exists, m.note.ID, m.note.Reasons = true, r.ID, decision.WhyReplaced()
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, noteKey, m.note.Encode())...)
	}
	if summary, detail := decision.Warning(); summary != "" {
		resp.Diagnostics.AddWarning(summary, detail)
	}
	resp.RequiresReplace = nil
	for _, path := range decision.Replacing {
		resp.RequiresReplace.Append(frameworkPath(ctyedit.NearestDifference(r.Old, r.New, path)))
	}
	if len(decision.Recomputed) == 0 && !w.strategy.Table.Root.Has(decision.Recomputes) {
		return nil
	}
	planned, err := guard.Value(func() cty.Value { return decision.Resource.WithStableUnknown(decision.Recomputes) })
	if err != nil {
		return decision.Resource.RedactError(err)
	}
	resp.Plan.Raw, err = tfcty.ToProtocol(ctyedit.Unknown(planned, decision.Recomputed), req.Plan.Raw.Type())
	return err
}

// keepUnchanged plans the value in state wherever the table says that an update leaves
// it so: for stable attributes, and for those that are only respelled.
func (b *binding) keepUnchanged(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, seen []observation) error {
	table := b.strategy.Table
	mayKeep := b.respells || table.Root.Has((*tree.Node).IsStable)
	if !mayKeep {
		return nil
	}
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil || r.New.RawEquals(r.Old) {
		return err
	}
	planned, err := guard.Value(func() cty.Value {
		values := r.Input
		values.Suppressed = loadDetails(ctx, resp.Private).Satisfy
		values.New = table.Compare(values).WithStable(madeUnknown(seen))
		return respelling{b.layout, table, values}.plan(ctx, seen)
	})
	if err != nil {
		return table.Compare(r.Input).RedactError(err)
	}
	if !planned.RawEquals(r.New) {
		resp.Plan.Raw, err = tfcty.ToProtocol(planned, req.Plan.Raw.Type())
	}
	return err
}

// forces returns every request to replace. One for a value that a modifier made
// unknown on purpose always stands.
func forces(seen []observation, resp *resource.ModifyPlanResponse) []decide.Force {
	var forces []decide.Force
	unknown := madeUnknown(seen)
	for _, o := range seen {
		if !o.Replaces {
			continue
		}
		force := decide.Force{Location: o.location(), Cause: o.Cause}
		if slices.ContainsFunc(unknown, func(path cty.Path) bool { return path.HasPrefix(force.Location) }) {
			force.Cause = decide.Unconditional
		}
		forces = append(forces, force)
	}
	for _, path := range resp.RequiresReplace {
		forces = append(forces, decide.Force{Location: ctyPath(path)})
	}
	return forces
}

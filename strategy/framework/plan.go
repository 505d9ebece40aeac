package framework

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tfcty"
)

func (w *wrapped) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if failed(&resp.Diagnostics, w.err) {
		return
	}
	updating := !req.State.Raw.IsNull() && !req.Plan.Raw.IsNull()
	// Respelling comes first, so that the author sees only real changes and what
	// the author makes unknown stays so.
	if updating && failed(&resp.Diagnostics, w.keepSpellings(req, resp)) {
		return
	}
	if r, ok := w.Resource.(resource.ResourceWithModifyPlan); ok {
		req.Plan = resp.Plan
		r.ModifyPlan(ctx, req, resp)
	}
	if updating && !resp.Diagnostics.HasError() && resp.Deferred == nil {
		failed(&resp.Diagnostics, w.decide(ctx, req, resp))
	}
}

// keepSpellings plans the value in state wherever the config only respells it.
func (w *wrapped) keepSpellings(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) error {
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil {
		return err
	}
	resource := w.strategy.Table.Compare(r.Input)
	paths, err := guard.Value(resource.Respelled)
	if err != nil {
		return resource.RedactError(err)
	}
	planned := r.New
	r.New = ctyedit.At(planned, paths, func(p cty.Path, _ cty.Value) cty.Value { return at(r.Old, p) })
	if onlyRespelled(r) {
		resp.Plan.Raw = req.State.Raw
		return nil
	}
	// Something really changes. Keep a whole atom or none of it, and no set whose
	// computed parts the update may alter.
	paths = slices.DeleteFunc(paths, func(p cty.Path) bool { return !at(planned, p).IsWhollyKnown() })
	if len(paths) == 0 {
		return nil
	}
	for i, p := range paths {
		paths[i] = w.layout.atom(p)
	}
	resp.Plan.Raw, err = tfcty.ToProtocol(ctyedit.At(planned, paths, func(p cty.Path, v cty.Value) cty.Value {
		if old := at(r.Old, p); old.RawEquals(at(r.New, p)) && !at(r.Config, p).IsNull() {
			return old
		}
		return v
	}), req.Plan.Raw.Type())
	return err
}

// onlyRespelled reports whether the config differs from state, and yet the plan
// does so only by what the framework made unknown for that reason.
func onlyRespelled(r decide.Request) bool {
	return r.Config.IsWhollyKnown() && fits(r.New, r.Old, unknown) && !fits(r.Config, r.Old, cty.Value.IsNull)
}

// atom cuts p off at the attribute that it leads into, if it leads into one.
func (l layout) atom(p cty.Path) cty.Path {
	var parts []string
	for i, step := range p {
		part := "*"
		if attribute, ok := step.(cty.GetAttrStep); ok {
			part = attribute.Name
		}
		parts = append(parts, part)
		if l.atoms[strings.Join(parts, ".")] {
			return p[:i+1]
		}
	}
	return p
}

func (w *wrapped) decide(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) error {
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if err != nil {
		return err
	}
	r.Meta = w.meta
	for _, p := range resp.RequiresReplace {
		if at := ctyPath(p); len(at) > 0 && differs(r, at) {
			r.Forced = append(r.Forced, p.Steps()[0].String())
		}
	}
	for _, name := range w.layout.ForceNew { // those that kept their modifier
		if !strings.Contains(name, ".") && w.layout.readOnly(name) && differs(r, cty.GetAttrPath(name)) {
			r.Forced = append(r.Forced, name)
		}
	}
	decision, err := w.strategy.Decide(ctx, r)
	if err != nil {
		return err
	}
	if summary, detail := decision.Warning(); summary != "" {
		resp.Diagnostics.AddWarning(summary, detail)
	}
	for _, reason := range decision.Reasons {
		if reason.Action == decide.Replace && !reason.Undecided {
			resp.RequiresReplace.Append(replacing(r, reason.Location))
		}
	}
	if len(decision.Recomputed) > 0 {
		resp.Plan.Raw, err = tfcty.ToProtocol(ctyedit.Unknown(r.New, decision.Recomputed), req.Plan.Raw.Type())
	}
	return err
}

// replacing returns the nearest path around a change at which Terraform sees one
// too. It compares by position, and ignores a path with the same value on both
// sides, as that of a keyed block that moved may have.
func replacing(r decide.Request, p cty.Path) path.Path {
	for len(p) > 1 && !differs(r, p) {
		p = p[:len(p)-1]
	}
	return frameworkPath(p)
}

func differs(r decide.Request, p cty.Path) bool {
	old, new := at(r.Old, p), at(r.New, p)
	bothNull := old.IsNull() && new.IsNull()
	return !bothNull && !old.RawEquals(new)
}

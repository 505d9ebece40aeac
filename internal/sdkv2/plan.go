package sdkv2

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// An attachment is a strategy on one resource.
type attachment struct {
	Schema
	update.Strategy
	resource *schema.Resource
}

// customizeDiff decides a plan, and makes the SDK's diff say what was decided.
func (a *attachment) customizeDiff(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
	if diff.Id() == "" {
		return nil // a create, or the second half of a replacement
	}
	if !tree.Present(diff.GetRawState()) || !tree.Present(diff.GetRawPlan()) {
		return errors.New("the plan has no raw state: a table must be run through the provider's protocol server, as strategytest does")
	}
	f := newForecast(a.Schema, diff)
	req, err := guard.Value(f.request)
	if err != nil {
		return err
	}
	req.Meta = meta
	req.Input = a.withSuppressors(a.resource, req.Input)
	decision, err := a.Decide(ctx, req)
	if err != nil {
		if location := update.Diagnose(err)[0].Location; location != nil {
			return location.NewError(err)
		}
		return err
	}

	amend := f.amendUpdate
	if decision.Action == decide.Replace {
		amend = f.amendReplacement
	}
	answer, err := amend(decision)
	answer.summary, answer.detail = decision.Warning()
	answer.stateType = req.Old.Type()
	answer.send(ctx)
	return err
}

// amendUpdate plans as unknown what the update recomputes. The SDK can do that for
// top-level attributes only.
func (f *forecast) amendUpdate(decision *decide.Decision) (amendment, error) {
	nested := f.overlooked
	for _, path := range decision.Recomputed {
		if len(path) > 1 {
			nested = append(nested, path)
		} else if err := f.diff.SetNewComputed(path[0].(cty.GetAttrStep).Name); err != nil {
			return amendment{}, err
		}
	}
	if len(nested) == 0 {
		return amendment{}, nil
	}
	return amendment{edit: func(planned cty.Value) cty.Value { return ctyedit.Unknown(planned, nested) }}, nil
}

// amendReplacement forces the replacement. If an unknown id has to carry it, the
// wrapper moves it back to the attributes that cause it.
func (f *forecast) amendReplacement(decision *decide.Decision) (amendment, error) {
	causes, err := f.forceNew(decision)
	if len(causes) == 0 {
		return amendment{}, err
	}
	old := decision.Resource.Old
	restoreID := func(planned cty.Value) cty.Value {
		values := planned.AsValueMap()
		for _, name := range causes {
			if same := values[name].Equals(old.GetAttr(name)); !same.IsKnown() || same.False() {
				values["id"] = old.GetAttr("id")
			}
		}
		return cty.ObjectVal(values)
	}
	return amendment{replace: causes, edit: restoreID}, err
}

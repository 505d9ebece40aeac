package framework

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/inplace/inplace/diffsuppress"
)

// Equivalent returns a plan modifier that keeps the string in state while c finds
// the configured one equal to it. Terraform allows that only if neither is null.
// List it before any RequiresReplace.
//
// It does nothing inside a set, whose elements have no state to go back to: use
// a [strategy.Same] rule there.
//
// The framework has by then planned the computed attributes as unknown. A resource
// with no table should undo that with [RestoreComputed].
func Equivalent(c diffsuppress.Comparer) planmodifier.String { return equivalent{c} }

type equivalent struct{ diffsuppress.Comparer }

func (e equivalent) Description(context.Context) string {
	if name, ok := e.Comparer.(fmt.Stringer); ok {
		return fmt.Sprintf("Another spelling of the same value (%s) is no change.", name)
	}
	return "Another spelling of the same value is no change."
}

func (e equivalent) MarkdownDescription(ctx context.Context) string { return e.Description(ctx) }

func (e equivalent) PlanModifyString(_ context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.StateValue.IsNull() || req.ConfigValue.IsNull() || req.PlanValue.IsUnknown() || inSet(req.Path) {
		return
	}
	if e.Equal(req.StateValue.ValueString(), req.PlanValue.ValueString()) {
		resp.PlanValue = req.StateValue
	}
}

// RestoreComputed plans no change if all that is left of one, after [Equivalent],
// is computed attributes turned unknown. Call it first in ModifyPlan.
// [WithTable] and [WithPlanner] do so themselves.
func RestoreComputed(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() {
		return
	}
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if !failed(&resp.Diagnostics, err) && onlyRespelled(r) {
		resp.Plan.Raw = req.State.Raw
	}
}

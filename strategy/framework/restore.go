package framework

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// RestoreComputed plans no change if all that is left of one, after [Equivalent],
// is computed attributes turned unknown. Call it first in ModifyPlan.
// [WithTable] and [WithPlanner] do so themselves.
func RestoreComputed(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() {
		return
	}
	r, err := request(req.State.Raw, resp.Plan.Raw, req.Config.Raw)
	if !failed(&resp.Diagnostics, err) && onlyRespelled(r.Input) {
		resp.Plan.Raw = req.State.Raw
	}
}

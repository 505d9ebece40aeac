package framework

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// RestoreComputed plans no change if all that is left of one, after [Equivalent],
// is computed attributes turned unknown. Call it first in ModifyPlan.
// [WithTable] and [WithPlanner] do so themselves.
func RestoreComputed(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || resp.Plan.Raw.IsNull() {
		return
	}
	config, err := withStringDefaults(context.Background(), req.Config)
	if failed(&resp.Diagnostics, err) {
		return
	}
	r, err := request(req.State.Raw, resp.Plan.Raw, config)
	if !failed(&resp.Diagnostics, err) && onlyRespelled(r.Input) {
		resp.Plan.Raw = req.State.Raw
	}
}

// withStringDefaults returns a config with the default of each string that it leaves
// out. State may respell a default as it may a configured value.
func withStringDefaults(ctx context.Context, config tfsdk.Config) (tftypes.Value, error) {
	return tftypes.Transform(config.Raw, func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsNull() || config.Schema == nil {
			return v, nil
		}
		attribute, _ := config.Schema.AttributeAtTerraformPath(ctx, at) // nil for a block or an element
		text, ok := attribute.(interface{ StringDefaultValue() defaults.String })
		if !ok || text.StringDefaultValue() == nil {
			return v, nil
		}
		var resp defaults.StringResponse
		text.StringDefaultValue().DefaultString(ctx, defaults.StringRequest{Path: frameworkPath(tfcty.Path(at))}, &resp)
		return resp.PlanValue.ToTerraformValue(ctx)
	})
}

// onlyRespelled reports whether the config differs from state, and yet the plan does
// so only by what the framework made unknown for that reason.
func onlyRespelled(values tree.Input) bool {
	if !values.Config.IsWhollyKnown() || !fits(values.New, values.Old, unknown) {
		return false
	}
	// A write-only value is in the config alone, and is no respelling.
	config, _ := cty.Transform(values.Config, func(path cty.Path, v cty.Value) (cty.Value, error) { // it never fails
		if planned, err := path.Apply(values.New); err == nil && planned.IsNull() {
			return cty.NullVal(v.Type()), nil
		}
		return v, nil
	})
	return !fits(config, values.Old, cty.Value.IsNull)
}

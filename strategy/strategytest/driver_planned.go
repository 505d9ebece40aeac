package strategytest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// showPlan prints the values that a plan changes.
func showPlan(plan engine.Plan) string {
	if len(plan.Changed) == 0 {
		return ""
	}
	before, after := map[string]string{}, map[string]string{}
	flatten(plan.Prior.Value, "", before)
	flatten(plan.Planned, "", after)
	for _, values := range []map[string]string{before, after} {
		for path := range values {
			if !slices.ContainsFunc(plan.Changed, func(changed string) bool { return strings.HasPrefix(path+".", changed+".") }) {
				delete(values, path)
			}
		}
	}
	return "changes (-state +planned):\n" + cmp.Diff(before, after)
}

// checkPlanned compares a plan with the values that a body names.
func checkPlanned(r *engine.Resource, plan engine.Plan, body string) error {
	if _, err := r.Config(body); err != nil {
		return fmt.Errorf("in Planned: %w", err)
	}
	named, _ := engine.Parse(body) // It has just parsed.
	if named.LengthInt() == 0 {
		return nil
	}
	want, got := map[string]string{}, map[string]string{}
	flatten(named, "", want)
	flatten(pick(named, plan.Planned), "", got)
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("wrong planned values (-want +got):\n%s", diff)
	}
	return nil
}

// pick returns the parts of got that want names, with the elements of a set in
// want's order.
func pick(want, got cty.Value) cty.Value {
	if !hasElements(want) || got.IsKnown() && !got.IsNull() && keyed(want) != keyed(got) {
		return got
	}
	// Each part of an unknown is unknown, and a part that is not there is null.
	absent := cty.NullVal(cty.DynamicPseudoType)
	if !got.IsKnown() {
		absent = cty.DynamicVal
	}
	if keyed(want) {
		var have map[string]cty.Value
		if hasElements(got) {
			have = got.AsValueMap()
		}
		out := want.AsValueMap()
		for key, w := range out {
			g, ok := have[key]
			if !ok {
				g = absent
			}
			out[key] = pick(w, g)
		}
		return cty.ObjectVal(out)
	}

	var rest []cty.Value
	if hasElements(got) {
		rest = got.AsValueSlice()
	}
	out := want.AsValueSlice()
	areBlocks := keyed(out[0])
	for i, w := range out {
		g, at := absent, 0
		if got.Type().IsSetType() {
			at = max(0, slices.IndexFunc(rest, func(e cty.Value) bool { return engine.Literal(pick(w, e)) == engine.Literal(w) }))
		}
		if len(rest) > 0 {
			g = rest[at]
			rest = slices.Delete(rest, at, at+1)
		}
		out[i] = pick(w, g)
	}
	if !areBlocks {
		out = append(out, rest...)
	}
	return cty.TupleVal(out)
}

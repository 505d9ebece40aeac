package strategy_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

type tableFields = map[string]*schema.Schema

func tableAttr(ty schema.ValueType) *schema.Schema { return &schema.Schema{Type: ty, Optional: true} }

func tableStrings(ty schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: ty, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
}

func tableBlocks(ty schema.ValueType, fields tableFields) *schema.Schema {
	return &schema.Schema{Type: ty, Optional: true, Elem: &schema.Resource{Schema: fields}}
}

// tableResource returns a resource that stores whatever it is given.
func tableResource(fields tableFields) *schema.Resource {
	nothing := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	return &schema.Resource{
		Schema: fields,
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("i-1")
			return nil
		},
		ReadContext: nothing, UpdateContext: nothing, DeleteContext: nothing,
	}
}

// A tableRig plans a resource through the SDK's engine, behind the wrapper.
type tableRig struct{ *engine.Resource }

func newTableRig(t testing.TB, table strategy.Table, r *schema.Resource, meta any) tableRig {
	t.Helper()
	require.NoError(t, table.Attach(r))
	require.NoError(t, r.InternalValidate(nil, true))
	driver, err := engine.ForResource(t.Context(), r, meta, strategy.Wrap)
	require.NoError(t, err)
	return tableRig{driver}
}

// A tableOutcome is a plan, with what the table made of it.
type tableOutcome struct {
	engine.Plan
	cost    strategy.Action
	warning string
	err     error
}

func (r tableRig) plan(t testing.TB, state, config string) tableOutcome {
	t.Helper()
	var decided []decide.Action
	ctx := update.WithTrace(t.Context(), update.Trace{Decided: func(a decide.Action) { decided = append(decided, a) }})
	plan, err := r.PlanText(ctx, state, config)
	require.NotErrorIs(t, err, engine.ErrInvalidConfig)
	require.Len(t, decided, 1, "the table did not run: %v", err)
	return tableOutcome{plan, strategy.Action(decided[0]), plan.Diagnostics.Warnings(), err}
}

// costs checks the table's action, and that Terraform does what it says.
func (r tableRig) costs(t testing.TB, want strategy.Action, state, config string) tableOutcome {
	t.Helper()
	got := r.plan(t, state, config)
	require.Equal(t, want, got.cost, "state:\n%s\nconfig:\n%s\nerror: %v", state, config, got.err)
	require.Equal(t, want == strategy.Refuse, got.err != nil, "error: %v", got.err)
	require.Equal(t, want == strategy.Replace, got.Action == engine.Replace, "Terraform plans %q for:\n%s\nconfig:\n%s", got.Action, state, config)
	return got
}

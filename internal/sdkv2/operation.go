package sdkv2

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/update"
)

// An operation is a resource's Read or Update. The SDK has three forms of each.
type operation = func(context.Context, *schema.ResourceData, any) diag.Diagnostics

func updateOf(r *schema.Resource) operation {
	return oneOf(r.Update, r.UpdateContext, r.UpdateWithoutTimeout, schema.TimeoutUpdate) //nolint:staticcheck // the resource may use the deprecated field
}

func readOf(r *schema.Resource) operation {
	return oneOf(r.Read, r.ReadContext, r.ReadWithoutTimeout, schema.TimeoutRead) //nolint:staticcheck // as in updateOf
}

// oneOf returns whichever form of an operation the resource has, or nil.
func oneOf(plain func(*schema.ResourceData, any) error, timed, untimed operation, timeout string) operation {
	switch {
	case plain != nil:
		return func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(plain(d, meta))
		}
	case timed != nil:
		return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			ctx, cancel := clock.From(ctx).WithTimeout(ctx, d.Timeout(timeout))
			defer cancel()
			return timed(ctx, d, meta)
		}
	}
	return untimed
}

func fromDiagnostics(diags diag.Diagnostics) update.Diagnostics {
	var out update.Diagnostics
	for _, d := range diags {
		out = append(out, update.Diagnostic{Warning: d.Severity == diag.Warning, Summary: d.Summary, Detail: d.Detail, Location: d.AttributePath})
	}
	return out
}

func toDiagnostics(diags update.Diagnostics) diag.Diagnostics {
	var out diag.Diagnostics
	for _, d := range diags {
		severity := diag.Error
		if d.Warning {
			severity = diag.Warning
		}
		out = append(out, diag.Diagnostic{Severity: severity, Summary: d.Summary, Detail: d.Detail, AttributePath: d.Location})
	}
	return out
}

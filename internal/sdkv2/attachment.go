package sdkv2

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// An attachment is what the functions that a resource is given have in common.
type attachment struct {
	spec
	ownDiff schema.CustomizeDiffFunc // may be nil
	bind    func() (*binding, error) // binds once
}

// An inquiry asks one of an attachment's functions for the attachment, in place of
// its usual work.
type inquiry struct{ found *attachment }

type inquiryKey struct{}

func (a *attachment) answers(ctx context.Context) bool {
	i, asked := ctx.Value(inquiryKey{}).(*inquiry)
	if asked {
		i.found = a
	}
	return asked
}

// validate runs before every plan, so it is where a lazy table is bound. It also
// leads to the attachment once the resource's CustomizeDiff has been overwritten.
func (a *attachment) validate(ctx context.Context, req schema.ValidateResourceConfigFuncRequest, resp *schema.ValidateResourceConfigFuncResponse) {
	if a.answers(ctx) {
		return
	}
	if b, err := a.bind(); err != nil {
		resp.Diagnostics = append(resp.Diagnostics, diag.Diagnostic{Summary: misfit, Detail: err.Error()})
	} else if b.Table.Remembers {
		b.validated.Add(req.RawConfig)
	}
}

const misfit = "The table does not fit the resource's schema"

// customizeDiff hands the plan over to the wrapper. With none it decides by itself.
func (a *attachment) customizeDiff(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
	if a.answers(ctx) {
		return nil
	}
	if a.ownDiff != nil {
		if err := a.ownDiff(ctx, diff, meta); err != nil {
			return err
		}
	}
	b, err := a.bind()
	call, creating := callOf(ctx), diff.Id() == "" // also the second half of a replacement
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", misfit, err)
	case creating && (call == nil || !b.leavesNotes()):
		return nil
	case !creating && (!tree.Present(diff.GetRawState()) || !tree.Present(diff.GetRawPlan())):
		return errors.New("the plan has no raw state: a table must be run through the provider's protocol server, as strategytest does")
	case call == nil:
		return b.decideAlone(ctx, diff, meta)
	}
	call.bindings = append(call.bindings, b)
	call.values = planValues{
		ctx:        ctx,
		meta:       meta,
		old:        diff.GetRawState(),
		config:     diff.GetRawConfig(),
		customized: earlierCalls(diff),
	}
	return nil
}

// decideAlone decides from a forecast, and makes the SDK's diff say what was decided.
// The SDK can plan only top-level attributes as unknown.
func (b *binding) decideAlone(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
	f := newForecast(b, diff)
	req, err := guard.Value(f.request)
	if err != nil {
		return err
	}
	req.Meta = meta
	req.New = b.withoutUnasked(req.Old, req.New, req.Config, b.onlyStepsCare)
	req.Input = b.withSuppressors(b.resource, req.Input)
	if req.Forced, err = guard.Value(func() []decide.Force { return b.withoutIdle(req) }); err != nil {
		return err
	}
	decision, err := b.Decide(ctx, req)
	if err != nil {
		return asPlanError(err)
	}
	if decision.Action == decide.Replace {
		return f.forceNew(decision)
	}
	for _, path := range decision.Recomputed {
		if len(path) > 1 {
			continue
		}
		if err := diff.SetNewComputed(path[0].(cty.GetAttrStep).Name); err != nil {
			return err
		}
	}
	return nil
}

// withoutIdle returns the forces of a forecast, less those that will come to nothing.
// The SDK's diff has keys for what state cannot hold, such as an empty block, and
// those change nothing in the end.
func (b *binding) withoutIdle(req decide.Request) []decide.Force {
	req.Suppressed = nil // the SDK does not apply those that the table would add
	resource := b.Compare(req.Input)
	return slices.DeleteFunc(req.Forced, func(force decide.Force) bool {
		at := resource.AtLocation(force.Location)
		if at == nil || at.Node.ReadOnly {
			return false
		}
		return !resource.Differs() || (at.Node.HoldsBlocks() && !at.ReallyChanged())
	})
}

// asPlanError returns err as CustomizeDiff must, with its advice and its attribute.
func asPlanError(err error) error {
	d := update.Diagnose(err)[0]
	if d.Detail != "" {
		err = errors.New(d.Summary + "\n" + d.Detail)
	}
	if d.Location != nil {
		return d.Location.NewError(err)
	}
	return err
}

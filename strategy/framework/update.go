package framework

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/verdict"
	"github.com/inplace/inplace/strategy"
)

const (
	defaultTimeout = 20 * time.Minute // as in SDK v2
	readAttempts   = 3
)

// WithPlanner is [WithTable] for p's table, and makes p's steps the resource's
// update. Its own Update runs only as a step: see [OwnUpdate]. The schema needs a
// string named id, which Open is given.
//
// An update may take as long as timeouts.update says, or else 20 minutes. It
// ends with the resource's Read, which fills in the computed attributes and,
// after a failure, leaves in state what the cloud has.
func WithPlanner[T strategy.Machine](newResource func() resource.Resource, p strategy.Planner[T]) func() resource.Resource {
	b, shape := newBinding(newResource, p.Table)
	updater, err := p.Bind(shape)
	if p.Open == nil {
		err = errors.Join(err, errors.New("the planner has no Open"))
	}
	if ty := shape.Type; ty.IsObjectType() && (!ty.HasAttribute("id") || ty.AttributeType("id") != cty.String) {
		err = errors.Join(err, errors.New("id: a planner needs a string attribute of this name"))
	}
	if b.err = errors.Join(b.err, err); b.err != nil {
		return b.newResource
	}
	b.decider = updater.Decider
	b.update = func(ctx context.Context, r strategy.Request) (*strategy.Result, error) {
		dec, err := updater.Decide(ctx, r)
		if err != nil {
			return nil, err
		}
		var machine T
		err = strategy.Wait(ctx, func(ctx context.Context) (_ bool, err error) {
			machine, err = p.Open(ctx, r.ID, r.Meta)
			return true, err
		})
		if err != nil {
			return nil, err
		}
		result, err := updater.Update(ctx, machine, dec)
		return &result, err
	}
	return b.newResource
}

func (w *wrapped) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if w.update == nil {
		w.Resource.Update(ctx, req, resp)
		return
	}
	r, err := request(req.State.Raw, req.Plan.Raw, req.Config.Raw)
	if failed(&resp.Diagnostics, err) {
		return
	}
	r.Meta = w.meta
	own := &ownUpdate{resource: w.Resource, req: req, resp: resp}
	ctx, v := verdict.Collect(ctx)
	defer redact(v, &resp.Diagnostics) // the resource's own Read and Update quote the cloud too
	result, err := w.runSteps(context.WithValue(ctx, ownUpdateKey{}, own), r)
	stepsFailed := failed(&resp.Diagnostics, err)
	if result == nil {
		return // nothing was touched, and resp holds the prior state
	}
	for _, warning := range result.Warnings {
		resp.Diagnostics.AddWarning(warning.Error(), "")
	}

	state := fill(r.New, r.Old)
	if own.state != cty.NilVal {
		state = fill(r.New, fill(own.state, r.Old))
	}
	if stepsFailed {
		var pending []cty.Path
		for _, name := range result.Pending {
			pending = append(pending, cty.GetAttrPath(name))
		}
		state = ctyedit.At(state, pending, func(p cty.Path, _ cty.Value) cty.Value { return at(r.Old, p) })
	}
	if !save(resp, state) || !w.read(ctx, req, resp) || stepsFailed {
		return
	}
	// After a success Terraform accepts only the plan, with its unknowns filled in.
	if state, err = toCty(resp.State.Raw); !failed(&resp.Diagnostics, err) {
		save(resp, fill(r.New, state))
	}
}

func (w *wrapped) runSteps(ctx context.Context, r strategy.Request) (*strategy.Result, error) {
	limit := defaultTimeout
	if v := at(r.New, cty.GetAttrPath(timeouts).GetAttr("update")); v.Type() == cty.String && strategy.As[string](v) != "" {
		var err error
		if limit, err = time.ParseDuration(v.AsString()); err != nil {
			return nil, fmt.Errorf("%s.update: %w", timeouts, err)
		}
	}
	ctx, cancel := clock.From(ctx).WithTimeout(ctx, limit)
	defer cancel()
	return w.update(ctx, r)
}

// redact cuts sensitive values from diags, once a table has decided.
func redact(v *verdict.Verdict, diags *diag.Diagnostics) {
	for i, d := range *diags {
		if v.Redact == nil {
			return
		}
		var clean diag.Diagnostic = diag.NewErrorDiagnostic(v.Redact(d.Summary()), v.Redact(d.Detail()))
		if d.Severity() == diag.SeverityWarning {
			clean = diag.NewWarningDiagnostic(clean.Summary(), clean.Detail())
		}
		if clean.Summary() != d.Summary() || clean.Detail() != d.Detail() {
			(*diags)[i] = clean // with no path, which would print the source line
		}
	}
}

func save(resp *resource.UpdateResponse, state cty.Value) bool {
	raw, err := fromCty(state, resp.State.Raw.Type())
	if failed(&resp.Diagnostics, err) {
		return false
	}
	resp.State.Raw = raw
	return true
}

// read refreshes the state in resp, even after a timeout or a Ctrl-C. If the
// resource is gone, that is left for the next refresh to find.
func (w *wrapped) read(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) bool {
	ctx, cancel := clock.Detach(ctx, defaultTimeout)
	defer cancel()
	var read resource.ReadResponse
	attempts := 0
	_ = strategy.Wait(ctx, func(ctx context.Context) (bool, error) { // read has the errors
		read = resource.ReadResponse{State: tfsdk.State{Schema: resp.State.Schema, Raw: resp.State.Raw.Copy()}, Identity: resp.Identity, Private: resp.Private}
		w.Read(ctx, resource.ReadRequest{State: resp.State, Identity: req.Identity, Private: resp.Private, ProviderMeta: req.ProviderMeta}, &read)
		attempts++
		return !read.Diagnostics.HasError() || attempts == readAttempts, nil
	})
	resp.Diagnostics.Append(read.Diagnostics...)
	if read.Diagnostics.HasError() || read.State.Raw.IsNull() {
		return false
	}
	resp.State, resp.Identity, resp.Private = read.State, read.Identity, read.Private
	return true
}

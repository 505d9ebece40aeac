package framework

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// defaultTimeout is that of SDK v2.
const defaultTimeout = 20 * time.Minute

// OwnUpdate returns a step, for a planner given to [WithPlanner], that calls the
// resource's own Update when something at or below paths changes. That Update
// sees every change, so take out of it what other steps do.
//
// The step is named "update" and has no Undo, so it goes last: after the start,
// unless the change needs the stop. Its fields may be edited like any step's.
func OwnUpdate[T strategy.Machine](paths ...string) strategy.Step[T] {
	return strategy.Step[T]{Name: "update", For: paths, Do: func(ctx context.Context, _ T, changes strategy.Changes) error {
		host, ok := handle.Open[update.Changes](changes).Host.(*updateHost)
		if !ok {
			return errors.New("framework.OwnUpdate needs framework.WithPlanner")
		}
		var errs []error
		for _, d := range host.Update(ctx) {
			if d.Warning {
				host.whileOpen(func() { host.warnings = append(host.warnings, d) })
			} else {
				errs = append(errs, errors.New(strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")))
			}
		}
		return errors.Join(errs...)
	}}
}

func (w *wrapped) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	note := takeNote(ctx, resp.Private)
	if w.strategy.Planner == nil {
		w.Resource.Update(ctx, req, resp)
	} else {
		w.runPlanner(ctx, req, resp, note)
	}
	if note.Next != nil {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, record.Key, note.Applied(resp.Diagnostics.HasError()).Encode())...)
	}
}

func (w *wrapped) runPlanner(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, note record.Note) {
	values, err := request(req.State.Raw, req.Plan.Raw, req.Config.Raw)
	if err == nil {
		values.Config, err = note.Config(values.Config)
	}
	if failed(&resp.Diagnostics, err) {
		return
	}
	values.Record = note.Record
	values.Meta = w.meta
	values.Suppressed = loadDetails(ctx, req.Private).Satisfy // as in the plan
	timeout, err := updateTimeout(values.New)
	if failed(&resp.Diagnostics, err) {
		return
	}
	host := &updateHost{resource: w.Resource, req: req, resp: resp, values: values.Input}
	diags := w.strategy.Update(ctx, update.Request{
		Request:     values,
		Host:        host,
		Changed:     changedAttributes(values.Input),
		Timeout:     timeout,
		ReadTimeout: defaultTimeout,
	})
	report(&resp.Diagnostics, diags)
	if diags.HasError() {
		return
	}
	// After a success Terraform accepts only the plan, with its unknowns filled in.
	state, err := tfcty.Value(resp.State.Raw)
	if !failed(&resp.Diagnostics, err) {
		failed(&resp.Diagnostics, host.setState(fill(values.New, state)))
	}
}

func updateTimeout(planned cty.Value) (time.Duration, error) {
	setting := ctyedit.Get(planned, cty.GetAttrPath(timeouts).GetAttr("update"))
	if setting.Type() != cty.String || tree.Text(setting) == "" {
		return defaultTimeout, nil
	}
	timeout, err := time.ParseDuration(setting.AsString())
	if err != nil {
		return 0, fmt.Errorf("%s.update: %w", timeouts, err)
	}
	return timeout, nil
}

// changedAttributes returns the top-level attributes that the plan does more to
// than make unknown.
func changedAttributes(values tree.Input) []string {
	var names []string
	for name, planned := range values.New.AsValueMap() {
		if !fits(planned, values.Old.GetAttr(name), unknown) {
			names = append(names, name)
		}
	}
	return names
}

// An updateHost is the framework's [update.Host].
type updateHost struct {
	resource resource.Resource
	req      resource.UpdateRequest
	resp     *resource.UpdateResponse
	values   tree.Input

	// Of the resource's own Update, if it ran as a step.
	saved    cty.Value
	warnings update.Diagnostics

	mu     sync.Mutex
	closed bool // the state has been saved
}

// whileOpen runs f unless the state has been saved. An Update that was given up on may
// return at any time after that.
func (h *updateHost) whileOpen(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		f()
	}
}

func (h *updateHost) Update(ctx context.Context) update.Diagnostics {
	var resp resource.UpdateResponse
	h.whileOpen(func() {
		resp = resource.UpdateResponse{State: h.resp.State, Identity: h.resp.Identity, Private: h.resp.Private}
		resp.State.Raw = resp.State.Raw.Copy()
	})
	h.resource.Update(ctx, h.req, &resp)
	var err error
	h.whileOpen(func() {
		h.resp.Identity = resp.Identity
		h.resp.Private = resp.Private
		if !resp.Diagnostics.HasError() {
			h.saved, err = tfcty.Value(resp.State.Raw)
		}
	})
	return append(fromDiagnostics(resp.Diagnostics), update.Diagnose(err)...)
}

// Save fills in the unknown values with what the resource's own Update saved, or
// else with the old ones.
func (h *updateHost) Save(pending []string) update.Diagnostics {
	h.whileOpen(func() { h.closed = true })
	known := h.values.Old
	if h.saved != cty.NilVal {
		known = fill(h.saved, known)
	}
	state := fill(h.values.New, known).AsValueMap()
	for _, name := range pending {
		state[name] = h.values.Old.GetAttr(name)
	}
	return slices.Concat(h.warnings, update.Diagnose(h.setState(cty.ObjectVal(state))))
}

func (h *updateHost) setState(state cty.Value) error {
	raw, err := tfcty.ToProtocol(state, h.resp.State.Raw.Type())
	if err == nil {
		h.resp.State.Raw = raw
	}
	return err
}

// Read leaves a resource that is gone for the next refresh to find.
func (h *updateHost) Read(ctx context.Context) update.Diagnostics {
	req := resource.ReadRequest{State: h.resp.State, Identity: h.req.Identity, Private: h.resp.Private, ProviderMeta: h.req.ProviderMeta}
	resp := resource.ReadResponse{State: h.resp.State, Identity: h.resp.Identity, Private: h.resp.Private}
	resp.State.Raw = resp.State.Raw.Copy()
	h.resource.Read(ctx, req, &resp)
	if !resp.Diagnostics.HasError() && !resp.State.Raw.IsNull() {
		h.resp.State = resp.State
		h.resp.Identity = resp.Identity
		h.resp.Private = resp.Private
	}
	return fromDiagnostics(resp.Diagnostics)
}

package framework

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/strategy"
)

// OwnUpdate returns a step, for a planner given to [WithPlanner], that calls the
// resource's own Update when something at or below paths changes. That Update
// sees every change, so take out of it what other steps do.
//
// The step is named "update" and has no Undo, so it goes last: after the start,
// unless the change needs the stop. Its fields may be edited like any step's.
func OwnUpdate[T strategy.Machine](paths ...string) strategy.Step[T] {
	return strategy.Step[T]{Name: "update", For: paths, Do: func(ctx context.Context, _ T, _ strategy.Changes) error {
		own, ok := ctx.Value(ownUpdateKey{}).(*ownUpdate)
		if !ok {
			return errors.New("framework.OwnUpdate needs framework.WithPlanner")
		}
		return own.run(ctx)
	}}
}

type ownUpdateKey struct{}

// An ownUpdate is the call of a resource's Update that one apply may make.
type ownUpdate struct {
	resource resource.Resource
	req      resource.UpdateRequest
	resp     *resource.UpdateResponse
	state    cty.Value // what it saved, if it succeeded
}

func (o *ownUpdate) run(ctx context.Context) (err error) {
	resp := resource.UpdateResponse{State: o.resp.State, Identity: o.resp.Identity, Private: o.resp.Private}
	resp.State.Raw = resp.State.Raw.Copy()
	o.resource.Update(ctx, o.req, &resp)
	o.resp.Identity, o.resp.Private = resp.Identity, resp.Private
	o.resp.Diagnostics.Append(resp.Diagnostics.Warnings()...)
	for _, d := range resp.Diagnostics.Errors() {
		err = errors.Join(err, errors.New(strings.TrimSuffix(d.Summary()+": "+d.Detail(), ": ")))
	}
	if err == nil {
		o.state, err = toCty(resp.State.Raw)
	}
	return err
}

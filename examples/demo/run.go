package main

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// An outcome is what the second apply of a scenario did.
type outcome struct {
	plan      engine.Action
	warned    bool
	calls     []string // those that change something
	err       error
	cloud     string // what the cloud has afterwards
	savedType string // the machine_type in state, if there is one
	next      engine.Action
}

// done reports whether the apply planned a, succeeded and left nothing to do.
func (o outcome) done(a engine.Action) bool {
	return o.plan == a && o.err == nil && o.next == engine.NoOp
}

// run plays the scenario on clouds of its own. An error of the second apply is
// part of the outcome.
func (s scenario) run(ctx context.Context, r *schema.Resource, serve func(*schema.Provider) tfprotov5.ProviderServer) (outcome, error) {
	ctx = clock.With(ctx, new(clock.Virtual)) // the library's waits take no time
	c, err := newClouds(ctx, s.gce)
	if err != nil {
		return outcome{}, err
	}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: r}}
	provider.SetMeta(c)
	resource, err := engine.New(ctx, serve(provider), engine.TypeName, "")
	if err != nil {
		return outcome{}, err
	}
	created, err := resource.Run(ctx, engine.State{}, s.from)
	if err != nil {
		return outcome{}, err
	}
	attributes := created.State.Value.AsValueMap()
	for name, value := range s.state {
		attributes[name] = cty.StringVal(value)
	}
	created.State.Value = cty.ObjectVal(attributes)
	c.aws.ResetCalls()
	c.google.ResetCalls()
	if s.fault != nil {
		c.google.Inject(*s.fault)
	}

	applied, err := resource.Run(ctx, created.State, s.to)
	o := outcome{
		plan: applied.Plan.Action, warned: applied.Plan.Diagnostics.Warnings() != "",
		calls: c.writes(), err: err, cloud: s.inspect(c), savedType: strategy.As[string](applied.State.Get("machine_type")),
	}
	next, err := resource.RefreshAndPlan(ctx, applied.State, s.to)
	o.next = next.Action
	return o, err
}

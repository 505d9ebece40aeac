package strategytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// A sweeper makes the runs of one Sweep, one after another.
type sweeper struct {
	Sweep
	provider *schema.Provider
	server   *sweepServer
	driver   *engine.Resource
	sorter   *callSorter

	create, update engine.Plan
	created        cty.Value       // the state that update was planned from, before its refresh
	final          strategy.Power  // where the update leaves the machine with no fault
	converged      map[string]bool // end states from which the next apply is known to finish
}

func newSweeper(s Sweep) (*sweeper, error) {
	if s.Resource == nil || s.Cloud == nil {
		return nil, errors.New("it needs a Resource and a Cloud")
	}
	r := &sweeper{Sweep: s, sorter: newCallSorter(s.Reads, s.Writes), converged: map[string]bool{}}
	r.provider = &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: s.Resource}}
	r.server = &sweepServer{ProviderServer: strategy.Wrap(r.provider.GRPCProvider()), plans: map[string]*tfprotov5.PlanResourceChangeResponse{}}
	var err error
	r.driver, err = engine.New(context.Background(), r.server, engine.TypeName, "")
	return r, err
}

// run applies the update to a new cloud, with the given faults, and checks it.
func (r *sweeper) run(faults []fault) outcome {
	o := outcome{faults: faults}
	f := &Faults{isWrite: r.sorter.isWrite}
	cloud := r.Cloud(f)
	ctx := clock.With(context.Background(), &f.clock)
	r.provider.SetMeta(cloud.Meta)
	r.server.reuse = true
	if err := r.setUp(ctx, cloud, f); err != nil {
		o.breakf("before the update: %v", err)
		return o
	}
	power := powerOf(cloud, r.update.Prior.Get("id").AsString())
	found := power()

	state, claimed := r.apply(ctx, f, &o)
	r.server.reuse = false

	if len(faults) == 0 {
		if o.err != nil || len(o.calls) == 0 {
			o.breakf("the update must succeed, and make its calls through the Faults")
		}
		if usesPower := claimed.Power != "" && !claimed.NoPower; usesPower && cloud.Power == nil {
			o.breakf("the update depends on the power state, but the Cloud has no Power: set it, or embed strategy.NoPower in the machine")
		}
		r.final = cmp.Or(strategy.Power(claimed.Asked), found)
		if r.final == strategy.Changing || cloud.Power == nil {
			r.final = power()
		}
	}
	r.checkPower(&o, found, power())
	r.checkUndone(&o, claimed)
	r.checkState(ctx, &o, state, claimed, power)
	return o
}

// powerOf returns a function that tells a machine's true power state. With no
// Cloud.Power it always gives the same answer.
func powerOf(cloud Cloud, id string) func() strategy.Power {
	if cloud.Power == nil {
		return func() strategy.Power { return "" }
	}
	return func() strategy.Power { return cloud.Power(id) }
}

// setUp creates the resource and plans the update. A fake that gives the same
// state every time is planned for only once.
func (r *sweeper) setUp(ctx context.Context, cloud Cloud, f *Faults) (err error) {
	if r.create.Action == "" {
		if r.create, err = r.driver.RefreshAndPlan(ctx, engine.State{}, r.Before); err != nil {
			return err
		}
	}
	created, err := r.driver.Apply(ctx, r.create)
	if err != nil {
		return err
	}
	if cloud.Prepare != nil {
		if err := cloud.Prepare(ctx, created.State.Get("id").AsString()); err != nil {
			return err
		}
	}
	if r.update.Action != "" && created.State.Value.RawEquals(r.created) {
		return nil
	}
	r.created = created.State.Value

	f.arm(nil)
	r.update, err = r.driver.RefreshAndPlan(ctx, created.State, r.After)
	refreshing, _ := f.disarm()
	for _, call := range refreshing {
		r.sorter.refreshing[call.name] = true
	}
	if err == nil && r.update.Action != engine.Update {
		err = fmt.Errorf("After plans %s, not an update", r.update.Action) //nolint:staticcheck // a field's name
	}
	return err
}

// apply makes the update with o's faults, and records its calls and its error in o.
// It returns the state that was saved, and what the planner says that it did.
func (r *sweeper) apply(ctx context.Context, f *Faults, o *outcome) (engine.State, update.Result) {
	var claimed update.Result
	ctx = update.WithTrace(ctx, update.Trace{Applied: func(result update.Result) { claimed = result }})
	ctx, f.cancel = context.WithCancel(ctx)
	defer f.cancel()

	var unbounded []string
	r.server.aroundApply = func() func() {
		f.arm(o.faults)
		return func() { o.calls, unbounded = f.disarm() }
	}
	res, err := r.driver.Apply(ctx, r.update)
	r.server.aroundApply = nil

	o.err = err
	for _, name := range unbounded {
		o.breakf("%s has no deadline: pass it the context that its caller was given", name)
	}
	return res.State, claimed
}

// A sweepServer lets a run arm the faults for the update alone, and spares it the
// planning that comes before.
type sweepServer struct {
	tfprotov5.ProviderServer
	// aroundApply, if set, is called before an apply, and its result after it.
	aroundApply func() (after func())
	reuse       bool
	plans       map[string]*tfprotov5.PlanResourceChangeResponse
}

func (s *sweepServer) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	key := string(req.PriorState.MsgPack) + string(req.Config.MsgPack)
	if resp, ok := s.plans[key]; ok && s.reuse {
		return resp, nil
	}
	resp, err := s.ProviderServer.PlanResourceChange(ctx, req)
	if err == nil && s.reuse {
		s.plans[key] = resp
	}
	return resp, err
}

func (s *sweepServer) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	if s.aroundApply != nil {
		after := s.aroundApply()
		defer after()
	}
	return s.ProviderServer.ApplyResourceChange(ctx, req)
}

package strategytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// A sweeper makes the runs of one Sweep, one after another.
type sweeper struct {
	Sweep
	provider *engine.Provider // nil until the first run
	server   *sweepServer
	driver   *engine.Resource
	sorter   *callSorter

	create, update engine.Plan
	created        cty.Value      // the state that update was planned from, before its refresh
	final          strategy.Power // where the update leaves the machine with no fault
}

func newSweeper(s Sweep) (*sweeper, error) {
	switch {
	case s.Cloud == nil, (s.Resource == nil) == (s.Type == ""):
		return nil, errors.New("it needs a Resource and a Cloud, or a Type and a Cloud that has a Server")
	case s.Synctest && time.Now().Year() > lastYearInABubble:
		return nil, errors.New("with Synctest it must run inside synctest.Test, or it would really wait")
	}
	server := &sweepServer{plans: map[string]*tfprotov6.PlanResourceChangeResponse{}}
	return &sweeper{Sweep: s, server: server, sorter: newCallSorter(s.Reads, s.Writes)}, nil
}

// lastYearInABubble is far enough from 2000, when the clock of testing/synctest begins.
const lastYearInABubble = 2024

// serverFor returns the provider of one run.
func (r *sweeper) serverFor(cloud Cloud) Server {
	if r.Resource == nil {
		return cloud.Server
	}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: r.Resource}}
	provider.SetMeta(cloud.Meta)
	if r.Unwrapped {
		return Server{Protocol5: provider.GRPCProvider()}
	}
	return Server{Protocol5: strategy.Wrap(provider.GRPCProvider())}
}

// connect points the driver at a new server. Only the first is asked for its schemas.
func (r *sweeper) connect(ctx context.Context, server Server) (err error) {
	if r.server.Server, err = server.protocol(); err != nil {
		return err
	}
	if r.provider == nil {
		if r.provider, err = engine.Connect(ctx, r.server, server.Config); err == nil {
			r.driver, err = r.provider.Resource(cmp.Or(r.Type, engine.TypeName))
		}
		return err
	}
	if r.Resource != nil {
		return nil // its meta is all that there is to configure
	}
	block, err := engine.Parse(server.Config)
	if err != nil {
		return err
	}
	return r.provider.Configure(ctx, block)
}

// run applies the update to a new cloud, with the given faults, and checks it.
func (r *sweeper) run(faults []fault) outcome {
	o := outcome{faults: faults}
	f := &Faults{isWrite: r.sorter.isWrite, inBubble: r.Synctest}
	cloud := r.Cloud(f)
	ctx := clock.With(context.Background(), f.time())
	server := r.serverFor(cloud)
	defer server.stop(ctx)
	r.server.reuse = true
	err := r.connect(ctx, server)
	if err == nil {
		err = r.setUp(ctx, cloud, f)
	}
	if err != nil {
		o.breakf("", "before the update: %v", err)
		return o
	}
	power := powerOf(cloud, idOf(r.update.Prior))
	found := power()

	state, claimed := r.apply(ctx, f, &o)
	r.server.reuse = false

	if len(faults) == 0 {
		if o.err != nil || len(o.calls) == 0 {
			o.breakf("", "the update must succeed, and make its calls through the Faults")
		}
		if usesPower := claimed.Power != "" && !claimed.NoPower; usesPower && cloud.Power == nil {
			o.breakf("", "the update depends on the power state, but the Cloud has no Power: set it, or embed strategy.NoPower in the machine")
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

// idOf returns a resource's id. With the framework it may have none.
func idOf(state engine.State) string { return tree.Text(state.Get("id")) }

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
		if err := cloud.Prepare(ctx, idOf(created.State)); err != nil {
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
		o.breakf(SetsDeadlines, "%s has no deadline: pass it the context that its caller was given", name)
	}
	return res.State, claimed
}

// A sweepServer lets a run arm the faults for the update alone, and spares it the
// planning that comes before.
type sweepServer struct {
	engine.Server
	// aroundApply, if set, is called before an apply, and its result after it.
	aroundApply func() (after func())
	reuse       bool
	plans       map[string]*tfprotov6.PlanResourceChangeResponse
}

func (s *sweepServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	key := string(req.PriorState.MsgPack) + string(req.Config.MsgPack)
	if resp, ok := s.plans[key]; ok && s.reuse {
		return resp, nil
	}
	resp, err := s.Server.PlanResourceChange(ctx, req)
	if err == nil && s.reuse {
		s.plans[key] = resp
	}
	return resp, err
}

func (s *sweepServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	if s.aroundApply != nil {
		after := s.aroundApply()
		defer after()
	}
	return s.Server.ApplyResourceChange(ctx, req)
}

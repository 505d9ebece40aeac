package strategytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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

	create, update engine.Plan
	created        cty.Value       // the state that update was planned from, before its refresh
	final          strategy.Power  // where the update leaves the machine with no fault
	converged      map[string]bool // end states from which the next apply is known to finish
}

// An outcome is how one run went.
type outcome struct {
	calls  []string
	err    error
	broken []string
}

func (o *outcome) breakf(format string, args ...any) {
	o.broken = append(o.broken, fmt.Sprintf(format, args...))
}

func newSweeper(s Sweep) (*sweeper, error) {
	if s.Resource == nil || s.Cloud == nil {
		return nil, errors.New("it needs a Resource and a Cloud")
	}
	r := &sweeper{Sweep: s, converged: map[string]bool{}}
	r.provider = &schema.Provider{ResourcesMap: map[string]*schema.Resource{engine.TypeName: s.Resource}}
	r.server = &sweepServer{ProviderServer: strategy.Wrap(r.provider.GRPCProvider()), plans: map[string]*tfprotov5.PlanResourceChangeResponse{}}
	var err error
	r.driver, err = engine.New(context.Background(), r.server, engine.TypeName, "")
	return r, err
}

func (r *sweeper) run(faults []fault) (o outcome) {
	f := &Faults{planned: faults, throttled: map[string]time.Time{}}
	cloud, ctx := r.Cloud(f), clock.With(context.Background(), &f.clock)
	r.provider.SetMeta(cloud.Meta)
	r.server.faults, r.server.reuse = nil, true
	if err := r.setUp(ctx, cloud); err != nil {
		o.breakf("before the update: %v", err)
		return o
	}
	id := r.update.Prior.Get("id").AsString()
	found := cloud.Power(id)

	var claimed update.Result
	applying := update.WithTrace(ctx, update.Trace{Applied: func(result update.Result) { claimed = result }})
	applying, f.cancel = context.WithCancel(applying)
	defer f.cancel()
	r.server.faults = f
	res, err := r.driver.Apply(applying, r.update)
	r.server.faults, r.server.reuse = nil, false
	o.calls, o.err = f.calls, err

	power := cloud.Power(id)
	if len(faults) == 0 {
		if r.final = power; err != nil || len(o.calls) == 0 {
			o.breakf("the update must succeed, and make its calls through the Faults")
		}
		if want := cmp.Or(strategy.Power(claimed.Asked), found); want != strategy.Changing {
			r.final = want
		}
	}
	if power != r.final && (err == nil || power != found) {
		o.breakf("the machine was found %s and is left %s", found, power)
	}
	for _, name := range f.unbounded {
		o.breakf("%s has no deadline", name)
	}
	kept := claimed.Kept
	for i, step := range claimed.Kept {
		if slices.Contains(r.Irreversible, step) {
			kept = claimed.Kept[i+1:] // it holds only those before it in place
		}
	}
	if len(kept) > 0 {
		o.breakf("not undone: %s", strings.Join(kept, ", "))
	}
	fresh, err := r.driver.Read(ctx, res.State)
	if err != nil || !fresh.Exists() {
		o.breakf("the resource cannot be read afterwards: %v", err)
		return o
	}
	if keys := differing(res.State.Value, fresh.Value); len(keys) > 0 {
		o.breakf("state is not what the cloud has, at %s", strings.Join(keys, ", "))
	}
	for _, name := range claimed.Unchanged {
		if keys := differing(r.update.Prior.Get(name), fresh.Get(name)); len(keys) > 0 {
			o.breakf("%s was to be left or put back as it was, but has changed", name)
		}
	}

	// Pairs far outnumber the states that they end in.
	if end := fmt.Sprint(setValues(fresh.Value), power, o.err == nil); len(faults) < 2 || !r.converged[end] {
		r.converge(ctx, &o, fresh, func() strategy.Power { return cloud.Power(id) })
		r.converged[end] = len(o.broken) == 0
	}
	return o
}

// setUp creates the resource and plans the update. A fake that gives the same
// state every time is planned for only once.
func (r *sweeper) setUp(ctx context.Context, cloud Cloud) (err error) {
	if cloud.Power == nil {
		return errors.New("the Cloud has no Power")
	}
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
	if r.update, err = r.driver.RefreshAndPlan(ctx, created.State, r.After); err == nil && r.update.Action != engine.Update {
		err = fmt.Errorf("After plans %s, not an update", r.update.Action) //nolint:staticcheck // a field's name
	}
	return err
}

// converge checks that at most one more apply finishes the update.
func (r *sweeper) converge(ctx context.Context, o *outcome, state engine.State, power func() strategy.Power) {
	plan, err := r.driver.Plan(ctx, state, r.update.Config)
	if err == nil && o.err != nil && plan.Action == engine.Update {
		var res engine.Result
		if res, err = r.driver.Apply(ctx, plan); err == nil {
			plan, err = r.driver.RefreshAndPlan(ctx, res.State, r.After)
		}
	}
	switch {
	case err != nil:
		o.breakf("the next run fails: %v", err)
	case plan.Action != engine.NoOp:
		o.breakf("the update does not converge: a plan still shows %s of %s", plan.Action, strings.Join(plan.Changed, ", "))
	case power() != r.final:
		o.breakf("after the next run the machine is %s, not %s", power(), r.final)
	}
}

// setValues lists the values in v, leaving out those that the SDK takes for unset.
func setValues(v cty.Value) map[string]string {
	flat := map[string]string{}
	flatten(v, "v", flat)
	maps.DeleteFunc(flat, func(key, value string) bool {
		return slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, value) || strings.HasPrefix(key, "v.timeouts.")
	})
	return flat
}

func differing(a, b cty.Value) []string {
	left, right := setValues(a), setValues(b)
	all := maps.Clone(left)
	maps.Copy(all, right)
	var keys []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if left[key] != right[key] {
			keys = append(keys, fmt.Sprintf("%s (%s, not %s)", strings.TrimPrefix(key, "v."), cmp.Or(left[key], "unset"), cmp.Or(right[key], "unset")))
		}
	}
	return keys
}

// A sweepServer arms the faults for the update alone, and spares each run the
// planning that comes before it.
type sweepServer struct {
	tfprotov5.ProviderServer
	faults *Faults
	reuse  bool
	plans  map[string]*tfprotov5.PlanResourceChangeResponse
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
	if f := s.faults; f != nil {
		f.arm(true)
		defer f.arm(false)
	}
	return s.ProviderServer.ApplyResourceChange(ctx, req)
}

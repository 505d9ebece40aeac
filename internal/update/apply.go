package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// Update is strategy.Updater.Update.
func (p *Planner) Update(ctx context.Context, machine Machine, decision *decide.Decision) (Result, error) {
	jobs, err := p.jobs(decision)
	if err != nil {
		return untouched(decision), err
	}
	ctx, release, err := p.begin(ctx, machine, decision)
	defer release()
	if err != nil {
		return untouched(decision), err
	}
	return p.update(ctx, machine, decision, jobs)
}

// begin waits for the machine's turn, and returns the context for its update. The
// caller must release the turn, even after an error.
func (p *Planner) begin(ctx context.Context, machine Machine, decision *decide.Decision) (_ context.Context, release func(), _ error) {
	if p.spec.Pace != (Pace{}) {
		ctx = WithPace(ctx, p.spec.Pace)
	}
	key := decision.Resource.Scope.ID
	if machine.Key != nil {
		var err error
		if key, err = guard.Value(machine.Key); err != nil {
			return ctx, func() {}, decision.Resource.RedactError(fmt.Errorf("MachineKey: %w", err))
		}
	}
	return takeTurn(ctx, key)
}

// update reads the power state and the marker if the jobs need them, then plans
// and applies.
func (p *Planner) update(ctx context.Context, machine Machine, decision *decide.Decision, jobs []*job) (Result, error) {
	r := p.newRun(ctx, machine, decision)
	found, marker := decision.Power.Found, decision.Power.Marker
	needsPower := func(j *job) bool { return j.interrupts || r.states.Steady(j.need) }
	if decision.Power.Wanted != "" || decision.Power.Resume != "" || slices.ContainsFunc(jobs, needsPower) {
		if err := r.awaitPower(ctx, "", 0); err != nil {
			return untouched(decision), r.redact(fmt.Errorf("reading the power state: %w", err))
		}
		found = r.power
		marker = r.readMarker(ctx)
	}
	plan, err := p.plan(decision, jobs, found, marker)
	if err != nil {
		return untouched(decision), err
	}
	if err := plan.checkWarned(); err != nil {
		return untouched(decision), err
	}
	return r.apply(ctx, plan)
}

// untouched returns the result of an update that made no call.
func untouched(decision *decide.Decision) Result {
	if decision == nil {
		return Result{}
	}
	var changed []*tree.Diff
	for _, value := range decision.Values {
		changed = append(changed, value.Diff)
	}
	return Result{Pending: topNames(changed)}
}

// Apply is strategy.Plan.Apply.
func (p *Plan) Apply(ctx context.Context, machine Machine) (Result, error) {
	ctx, release, err := p.planner.begin(ctx, machine, p.decision)
	defer release()
	if err != nil {
		return untouched(p.decision), err
	}
	r := p.planner.newRun(ctx, machine, p.decision)
	r.power = p.found
	return r.apply(ctx, p)
}

func (r *run) apply(ctx context.Context, plan *Plan) (Result, error) {
	r.plan = plan
	r.marked = plan.resume != ""
	if plan.unannounced != "" {
		r.warn("the %s has a marker of an unfinished update that this plan did not know of; plan again, with a refresh, to leave it %s",
			r.table.Noun, plan.unannounced)
	}
	failed, err := r.forward(ctx)
	if err == nil {
		r.unmark(ctx)
	} else {
		if ended := context.Cause(ctx); ended != nil && !errors.Is(err, ended) {
			err = fmt.Errorf("%w (%w)", err, ended)
		}
		err = r.recover(ctx, failed, err)
	}
	r.endDowntime()
	r.result.Power = r.power
	r.result.NoPower = r.spec.NoPower
	r.result.Pending = r.pending()
	r.result.Asked = cmp.Or(r.decision.Power.Wanted, plan.resume)
	if applied := traceOf(ctx).Applied; applied != nil {
		applied(r.result)
	}
	return r.result, err
}

package update

import (
	"cmp"
	"context"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// forward runs the checks and then the jobs. It returns the job that failed.
func (r *run) forward(ctx context.Context) (*job, error) {
	for _, j := range r.plan.jobs {
		if !j.isStep() || r.calls(j).Check == nil {
			continue
		}
		if _, err := r.callStep(ctx, r.calls(j).Check, j); err != nil {
			r.emit(ctx, Event{Step: j.name, Outcome: Failed, Err: r.redact(err)})
			return j, err
		}
	}
	for _, j := range r.plan.jobs {
		if err := context.Cause(ctx); err != nil {
			return j, err
		}
		if err := r.runJob(ctx, j); err != nil {
			return j, err
		}
	}
	if r.power == "" || r.power == r.plan.final {
		return nil, nil
	}
	last := powerJob(r.power, r.plan.final) // a step moved the machine by itself
	return last, r.runJob(ctx, last)
}

func (r *run) runJob(ctx context.Context, j *job) error {
	return r.track(ctx, j.name, Done, Failed, func() error {
		to := cmp.Or(j.to, r.powerFor(j))
		leavesFinal := to != "" && to != r.power && to != r.plan.final
		if j.interrupts || leavesFinal {
			r.mark(ctx)
		}
		if to != "" {
			wasRunning := r.power == decide.Running
			err := r.move(ctx, to)
			r.commitIfStarted(wasRunning)
			if err != nil || !j.isStep() {
				return err
			}
		}
		return r.do(ctx, j)
	})
}

// pending lists the top-level attributes with a change that is not wholly made.
func (r *run) pending() []string {
	var left []*tree.Diff
	for _, j := range r.plan.jobs {
		if r.effects[j] != FullEffect {
			left = append(left, j.changes.Values...)
		}
	}
	wanted := r.decision.Power.Wanted
	for _, value := range r.decision.Values {
		if value.Node == r.table.Desired && wanted != "" && r.power != wanted {
			left = append(left, value.Diff)
		}
	}
	return topNames(left)
}

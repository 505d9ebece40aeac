package update

import (
	"cmp"
	"context"
	"errors"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// forward runs the checks and then the jobs. It returns the job that failed.
func (r *run) forward(ctx context.Context) (*job, error) {
	for _, j := range r.plan.jobs {
		if !j.isStep() || r.calls(j).Check == nil {
			continue
		}
		if err := callStep(ctx, r.calls(j).Check, j); err != nil {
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

func (r *run) calls(j *job) Calls { return r.machine.Steps[j.index] }

func callStep(ctx context.Context, f func(context.Context, Changes) error, j *job) error {
	return call(ctx, func(ctx context.Context) error { return f(ctx, j.changes) })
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

// powerFor returns the state that the machine must be brought to for a step, or ""
// if the present one will do. The plan has seen to that, unless a step moved the
// machine or a start fell back.
func (r *run) powerFor(j *job) decide.Power {
	notDeepEnough := r.states.Down(j.need) && r.states.Deeper(j.need, r.power)
	if j.need == decide.Running || notDeepEnough {
		return j.need
	}
	return ""
}

// commitIfStarted closes the steps so far to undoing, once the machine has come up
// with them.
func (r *run) commitIfStarted(wasRunning bool) {
	if !wasRunning && r.power == decide.Running {
		r.uncommitted = nil
	}
}

func (r *run) do(ctx context.Context, j *job) error {
	wasRunning := r.power == decide.Running
	began := r.clock.Now()
	effect := FullEffect
	err := callStep(ctx, r.calls(j).Do, j)
	if err != nil {
		effect = r.settle(ctx, j)
	}
	if effect == FullEffect {
		err = nil // at most the reply was lost
	}
	if effect != NoEffect {
		r.effects[j] = effect
		r.uncommitted = append(r.uncommitted, j)
	}
	if !j.interrupts {
		return err
	}
	unread := r.findPower(ctx)
	if wasRunning {
		r.result.Downtime += r.clock.Now().Sub(began)
	}
	r.commitIfStarted(wasRunning)
	return errors.Join(err, unread)
}

// settle reads how much of a step the cloud has, after a call that failed.
func (r *run) settle(ctx context.Context, j *job) Effect {
	settle := r.calls(j).Settle
	if settle == nil {
		return PartEffect
	}
	var effect Effect
	err := insist(ctx, r.spec.RecoveryTimeout, func(ctx context.Context) (err error) {
		effect, err = settle(ctx, j.changes)
		return err
	})
	if err != nil {
		return PartEffect
	}
	return effect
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

package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/verdict"
)

// Update carries out a decision of u's: it reads the machine's power state and
// marker if it needs them, waits if the machine is starting or stopping, then
// plans and applies. It refuses a stop that would cost more than the decision
// warned of, because the machine was started or suspended since.
func (u *Updater[T]) Update(ctx context.Context, machine T, dec *Decision) (Result, error) {
	untouched := Result{Pending: topNames(dec.places())}
	jobs, err := u.jobs(dec)
	if err != nil {
		return untouched, err
	}
	r := &run[T]{Updater: u, machine: machine, decision: dec, clock: clock.From(ctx)}
	found, marker := dec.found, dec.marker
	if dec.wanted != "" || dec.home != "" || slices.ContainsFunc(jobs, func(j *job) bool { return j.interrupts || u.depths.of(j.need) >= 0 }) {
		if err := r.awaitPower(ctx, "", 0); err != nil {
			return untouched, dec.root.redact(fmt.Errorf("reading the power state: %w", err))
		}
		found, marker = r.power, r.readMarker(ctx)
	}
	if r.plan, err = u.plan(dec, jobs, found, marker); err != nil {
		return untouched, err
	}
	if err := r.plan.checkWarned(); err != nil {
		return untouched, err
	}
	verdict.From(ctx).Power = string(cmp.Or(dec.wanted, r.plan.resume))
	return r.apply(ctx)
}

// Apply runs the plan on a machine that is in the power state it was planned
// for.
//
// If a step fails or ctx ends, Apply undoes the steps back to the last start or
// irreversible step and restores the power state, on a context that outlives
// ctx. The error is then an [*UpdateError].
func (p *Plan[T]) Apply(ctx context.Context, machine T) (Result, error) {
	r := &run[T]{Updater: p.updater, plan: p, machine: machine, decision: p.decision, clock: clock.From(ctx), power: p.found}
	return r.apply(ctx)
}

// A run is one application of a plan.
type run[T Machine] struct {
	*Updater[T]
	plan     *Plan[T]
	decision *Decision
	machine  T
	clock    clock.Clock
	result   Result

	power     Power         // as last seen; "" if not known
	asked     Power         // requested and not yet seen
	lag       time.Duration // for which reads may not show that request
	stopped   bool          // this run has asked for a stop
	downSince time.Time

	marked, markFailed bool

	made map[*job]Effect // steps that have had an effect
	open []*job          // those of them that no start has committed
}

func (r *run[T]) apply(ctx context.Context) (Result, error) {
	r.made, r.marked = map[*job]Effect{}, r.plan.resume != ""
	failed, err := r.forward(ctx)
	if err != nil {
		if ended := context.Cause(ctx); ended != nil && !errors.Is(err, ended) {
			err = fmt.Errorf("%w (%w)", err, ended)
		}
		err = r.recover(ctx, failed, r.decision.root.redact(err))
	} else {
		r.unmark(ctx)
	}
	r.stopwatch()
	r.result.Power, r.result.Pending = r.power, r.pending()
	return r.result, err
}

// forward runs the plan, and returns the job that failed.
func (r *run[T]) forward(ctx context.Context) (*job, error) {
	for _, j := range r.plan.jobs {
		if j.to == "" && r.steps[j.index].Check != nil {
			if err := call(ctx, r.bound(r.steps[j.index].Check, j)); err != nil {
				r.emit(ctx, Event{Step: j.name, Outcome: Failed, Err: err})
				return j, err
			}
		}
	}
	for _, j := range r.plan.jobs {
		if err := context.Cause(ctx); err != nil {
			return j, err
		}
		if err := r.track(ctx, j.name, Done, Failed, func() error { return r.perform(ctx, j) }); err != nil {
			return j, err
		}
	}
	if r.power == "" || r.power == r.plan.final {
		return nil, nil
	}
	// A step moved the machine by itself.
	return r.powerJob(ctx, r.plan.final)
}

func (r *run[T]) powerJob(ctx context.Context, to Power) (*job, error) {
	j := &job{name: moveName(r.power, to), to: to}
	return j, r.track(ctx, j.name, Done, Failed, func() error { return r.perform(ctx, j) })
}

func (r *run[T]) perform(ctx context.Context, j *job) error {
	to := cmp.Or(j.to, r.powerFor(j))
	if j.interrupts || to != "" && to != r.power && to != r.plan.final {
		r.mark(ctx)
	}
	if to != "" {
		wasUp := r.power == Running
		err := r.move(ctx, to)
		r.commitIfStarted(wasUp)
		if err != nil || j.to != "" {
			return err
		}
	}
	return r.do(ctx, j)
}

// powerFor returns the state that the machine must be brought to for a step, or
// "" if the present one will do. The plan has seen to that, unless a step moved
// the machine or a start fell back.
func (r *run[T]) powerFor(j *job) Power {
	if j.need == Running || r.depths.down(j.need) && r.depths.of(r.power) < r.depths.of(j.need) {
		return j.need
	}
	return ""
}

// commitIfStarted closes the steps so far to undoing once the machine has come
// up with them.
func (r *run[T]) commitIfStarted(wasUp bool) {
	if !wasUp && r.power == Running {
		r.open = nil
	}
}

func (r *run[T]) do(ctx context.Context, j *job) error {
	wasUp, began := r.power == Running, r.clock.Now()
	effect := FullEffect
	err := call(ctx, r.bound(r.steps[j.index].Do, j))
	if err != nil {
		if effect = r.settle(ctx, j); effect == FullEffect {
			err = nil // only the reply was lost
		}
	}
	if effect != NoEffect {
		r.made[j], r.open = effect, append(r.open, j)
	}
	if !j.interrupts {
		return err
	}
	unread := r.findPower(ctx)
	if wasUp {
		r.result.Downtime += r.clock.Now().Sub(began)
	}
	r.commitIfStarted(wasUp)
	return errors.Join(err, unread)
}

// settle reads how much of a step the cloud has, after a call that failed.
func (r *run[T]) settle(ctx context.Context, j *job) Effect {
	effect, settle := PartEffect, r.steps[j.index].Settle
	if settle == nil {
		return effect
	}
	err := insist(ctx, r.planner.RecoveryTimeout, func(ctx context.Context) (err error) {
		effect, err = settle(ctx, r.machine, j.changes)
		return err
	})
	if err != nil {
		return PartEffect
	}
	return effect
}

func (r *run[T]) bound(f func(context.Context, T, Changes) error, j *job) func(context.Context) error {
	return func(ctx context.Context) error { return f(ctx, r.machine, j.changes) }
}

// track reports the beginning and the end of f.
func (r *run[T]) track(ctx context.Context, name string, ok, failed Outcome, f func() error) error {
	r.emit(ctx, Event{Step: name, Outcome: Begun})
	began := r.clock.Now()
	err := r.decision.root.redact(f())
	e := Event{Step: name, Outcome: ok, Took: r.clock.Now().Sub(began), Err: err}
	if err != nil {
		e.Outcome = failed
	}
	r.emit(ctx, e)
	return err
}

func (r *run[T]) emit(ctx context.Context, e Event) {
	e.Err = r.decision.root.redact(e.Err)
	if e.Outcome != Begun {
		r.result.Events = append(r.result.Events, e)
	}
	tflog.Info(ctx, "update step", map[string]any{"step": e.Step, "outcome": string(e.Outcome), "took": e.Took.String()})
	if observe := r.planner.Observe; observe != nil {
		if err := guard(func() error { observe(e); return nil }); err != nil {
			r.warn("the observer failed: %w", err)
		}
	}
}

func (r *run[T]) warn(format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, r.decision.root.redact(fmt.Errorf(format, args...)))
}

// pending lists the top-level attributes with a change that is not wholly made.
func (r *run[T]) pending() []string {
	var left []*place
	for _, j := range r.plan.jobs {
		if r.made[j] != FullEffect {
			left = append(left, j.changes.units...)
		}
	}
	for _, p := range r.decision.places() {
		if p.node == r.desired && r.decision.wanted != "" && r.power != r.decision.wanted {
			left = append(left, p)
		}
	}
	return topNames(left)
}

// places returns everything that changed.
func (dec *Decision) places() []*place {
	places := make([]*place, len(dec.units))
	for i, u := range dec.units {
		places[i] = u.place
	}
	return places
}

func topNames(places []*place) []string {
	var names []string
	for _, p := range places {
		names = append(names, p.node.top().name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

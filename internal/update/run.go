package update

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
)

// A run is one application of a plan, and all that it has learnt so far.
type run struct {
	spec     Spec
	table    *decide.Table
	states   decide.States
	decision *decide.Decision
	plan     *Plan
	machine  Machine
	caller   caller
	clock    clock.Clock
	result   Result

	power     decide.Power  // as last seen; "" if not known
	requested decide.Power  // asked for, and not yet seen
	lag       time.Duration // for which reads may not show that request
	stopped   bool          // this run has asked for a stop
	downSince time.Time

	marked     bool // the machine may have a marker of ours
	markFailed bool

	effects     map[*job]Effect // of the steps that have had one
	uncommitted []*job          // those of them that no start has committed
	notes       map[*job]*sync.Map

	// Of a failure.
	recovering bool
	undoing    *budget // see undoBudget
	doubted    *job    // it showed no effect, but the cloud may still be working on it
	slow       *job    // its operation ran for slowFor, and an undo may take as long
	slowFor    time.Duration
	tooSlow    bool // so slow was not undone
	undoBegun  map[*job]bool
	stuck      map[*job]error            // why a step could not be undone
	unfinished map[*job]*unfinishedError // what a job has left running
}

// These stand for calls of SetPower, in run.unfinished.
var stopRequest, startRequest = new(job), new(job)

// requestFor returns the one that stands for a request for that state.
func requestFor(to decide.Power) *job {
	if to == decide.Running {
		return startRequest
	}
	return stopRequest
}

func (p *Planner) newRun(ctx context.Context, machine Machine, decision *decide.Decision) *run {
	return &run{
		spec:       p.spec,
		table:      p.table,
		states:     p.table.States,
		decision:   decision,
		machine:    machine,
		caller:     newCaller(p.spec.RecoveryTimeout),
		clock:      clock.From(ctx),
		effects:    map[*job]Effect{},
		notes:      map[*job]*sync.Map{},
		undoBegun:  map[*job]bool{},
		stuck:      map[*job]error{},
		unfinished: map[*job]*unfinishedError{},
	}
}

func (r *run) redact(err error) error { return r.decision.Resource.RedactError(err) }

// track reports the beginning of f, and its end as one of two outcomes.
func (r *run) track(ctx context.Context, name string, succeeded, failed Outcome, f func() error) error {
	r.emit(ctx, Event{Step: name, Outcome: Begun})
	began := r.clock.Now()
	err := r.redact(f())
	outcome := succeeded
	if err != nil {
		outcome = failed
	}
	r.emit(ctx, Event{Step: name, Outcome: outcome, Took: r.clock.Now().Sub(began), Err: err})
	return err
}

func (r *run) emit(ctx context.Context, event Event) {
	if event.Outcome != Begun {
		r.result.Events = append(r.result.Events, event)
	}
	tflog.Info(ctx, "update step", map[string]any{"step": event.Step, "outcome": string(event.Outcome), "took": event.Took.String()})
	if r.spec.Observe == nil {
		return
	}
	err := guard.Call(func() error {
		r.spec.Observe(event)
		return nil
	})
	if err != nil {
		r.warn("the observer failed: %w", err)
	}
}

func (r *run) warn(format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, r.redact(fmt.Errorf(format, args...)))
}

// undoBudget returns the time for all that comes between a failure and the start. It
// begins to run when it is first asked for.
func (r *run) undoBudget(ctx context.Context) *budget {
	if r.undoing == nil {
		r.undoing = newBudget(ctx, r.spec.RecoveryTimeout)
	}
	return r.undoing
}

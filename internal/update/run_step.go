package update

import (
	"context"
	"errors"
	"sync"

	"github.com/inplace/inplace/internal/decide"
)

// changesOf returns what the functions of a step are given in this run.
func (r *run) changesOf(j *job) Changes {
	if r.notes[j] == nil {
		r.notes[j] = new(sync.Map)
	}
	changes := j.changes
	changes.Notes = r.notes[j]
	return changes
}

func (r *run) calls(j *job) Calls { return r.machine.Steps[j.index] }

// callStep runs a step's Check, Do or Undo, and again while it fails transiently. It
// reports whether an attempt before the last may have had an effect.
func (r *run) callStep(ctx context.Context, f func(context.Context, Changes) error, j *job) (earlierActed bool, err error) {
	changes := r.changesOf(j)
	once := func(ctx context.Context) (struct{}, error) { return struct{}{}, f(ctx, changes) }
	acted := false
	err = Wait(ctx, func(ctx context.Context) (bool, error) {
		earlierActed = acted
		_, err := fetchOnce(ctx, r.caller, once)
		acted = acted || !IsRejected(err)
		return true, err
	})
	return earlierActed, err
}

// do runs a step, and records what effect it had.
func (r *run) do(ctx context.Context, j *job) error {
	wasRunning := r.power == decide.Running
	began := r.clock.Now()
	effect := FullEffect
	earlierActed, err := r.callStep(ctx, r.calls(j).Do, j)
	if err != nil {
		effect, err = r.effectOfFailure(ctx, j, err, earlierActed)
	}
	if effect == FullEffect {
		err = nil // at most the reply was lost
	}
	r.record(j, effect)
	if j.interrupts {
		err = errors.Join(err, r.awaitRestart(ctx, err))
		if wasRunning {
			r.result.Downtime += r.clock.Now().Sub(began)
		}
		r.commitIfStarted(wasRunning)
	}
	if err == nil && ctx.Err() == nil {
		r.undoing = nil // the update goes on, so recovery has not begun
	}
	return err
}

// record notes that a step has changed the cloud, if it has.
func (r *run) record(j *job, effect Effect) {
	if effect != NoEffect {
		r.effects[j] = effect
		r.uncommitted = append(r.uncommitted, j)
	}
}

// effectOfFailure works out how much of a step the cloud has after its Do returned
// err. It also returns the step's error, which a call that ends late decides.
func (r *run) effectOfFailure(ctx context.Context, j *job, err error, earlierActed bool) (Effect, error) {
	if work := unfinishedIn(err); work != nil {
		r.unfinished[j] = work
		ended, result := r.finish(ctx, j)
		if !ended {
			return PartEffect, err
		}
		if result == nil {
			return FullEffect, nil
		}
		if work.operation != nil {
			r.slow, r.slowFor = j, work.operation.ranFor
		}
		if !errors.Is(err, result) {
			err = result
		}
	}
	rejected := IsRejected(err) && !earlierActed
	if !rejected {
		r.awaitSteady(ctx)
	}
	if effect, known := r.settle(ctx, j, attempts); known {
		if effect == NoEffect && !rejected {
			r.doubted = j
		}
		return effect, err
	}
	if rejected {
		return NoEffect, err
	}
	return PartEffect, err
}

// finish waits for what a job has left running, if anything. It reports whether that
// has ended, and with what error.
func (r *run) finish(ctx context.Context, j *job) (ended bool, result error) {
	for work := r.unfinished[j]; work != nil; work = unfinishedIn(result) {
		r.unfinished[j] = work
		ended = false
		_ = r.undoBudget(ctx).try(ctx, func(ctx context.Context) error {
			ended, result = work.wait(ctx, r.caller)
			return nil
		})
		if !ended {
			return false, nil
		}
	}
	delete(r.unfinished, j)
	return true, result
}

// settle reads how much of a step the cloud has. It reports whether it could tell.
func (r *run) settle(ctx context.Context, j *job, times int) (effect Effect, known bool) {
	settle, changes := r.calls(j).Settle, r.changesOf(j)
	if settle == nil {
		return PartEffect, false
	}
	err := r.undoBudget(ctx).part().insist(ctx, times, func(ctx context.Context) (err error) {
		effect, err = fetch(ctx, r.caller, func(ctx context.Context) (Effect, error) { return settle(ctx, changes) })
		return err
	})
	return effect, err == nil
}

package gce

import (
	"context"
	"encoding/json"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

type step = strategy.Step[*Instance]

// A setting is a part of an instance, with values of type V. Its step reads what
// the cloud has and writes only if that is not what the changes ask for. Undo
// puts back what was read, so it also restores what a schema does not have.
type setting[V any] struct {
	load func(context.Context, *view) error // reads more than the instance; optional
	have func(*view) V
	want func(*view) V
	same func(have, want V) bool // the default is sameJSON
	put  func(context.Context, *view, V) error
}

// step gives st the functions that carry it out.
func (s setting[V]) step(st step) step {
	if s.same == nil {
		s.same = sameJSON[V]
	}
	st.Optional = true
	st.Do = func(ctx context.Context, vm *Instance, cs strategy.Changes) error {
		delete(vm.attempts, st.Name)
		return s.look(ctx, vm, cs, func(v *view) error {
			have, want := s.have(v), s.want(v)
			if s.same(have, want) {
				return nil
			}
			if vm.attempts[st.Name] == nil {
				vm.attempts[st.Name] = s.attempt(have, want)
			}
			return s.put(ctx, v, want)
		})
	}
	st.Undo = func(ctx context.Context, vm *Instance, cs strategy.Changes) error {
		a := vm.attempts[st.Name]
		if a == nil {
			return nil
		}
		return s.look(ctx, vm, cs, func(v *view) error { return a.undo(ctx, v) })
	}
	st.Settle = func(ctx context.Context, vm *Instance, cs strategy.Changes) (effect strategy.Effect, err error) {
		a := vm.attempts[st.Name]
		if a == nil {
			return strategy.NoEffect, nil
		}
		err = s.look(ctx, vm, cs, func(v *view) error {
			effect = a.effect(v)
			return nil
		})
		return effect, err
	}
	return st
}

func (s setting[V]) attempt(before, after V) *attempt {
	return &attempt{
		effect: func(v *view) strategy.Effect {
			switch have := s.have(v); {
			case s.same(have, before):
				return strategy.NoEffect
			case s.same(have, after):
				return strategy.FullEffect
			}
			return strategy.PartEffect
		},
		undo: func(ctx context.Context, v *view) error {
			if s.same(s.have(v), before) {
				return nil
			}
			return s.put(ctx, v, before)
		},
	}
}

func (s setting[V]) look(ctx context.Context, vm *Instance, cs strategy.Changes, f func(*view) error) error {
	return vm.amend(ctx, func(now *compute.Instance) error {
		v := &view{Instance: vm, changes: cs, now: now}
		if s.load != nil {
			if err := s.load(ctx, v); err != nil {
				return err
			}
		}
		return f(v)
	})
}

// update replaces the whole instance with an edited copy of what was read.
func (v *view) update(ctx context.Context, edit func(*compute.Instance)) error {
	whole := *v.now
	if shield := whole.ShieldedInstanceConfig; shield != nil {
		whole.ShieldedInstanceConfig = explicitShield(*shield)
	}
	edit(&whole)
	return v.write(ctx, with(v.api.Update, &whole))
}

// sameJSON compares values as the API would see them.
func sameJSON[V any](a, b V) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && string(x) == string(y)
}

// explicitShield makes the client send false, which is not the default.
func explicitShield(s compute.ShieldedInstanceConfig) *compute.ShieldedInstanceConfig {
	s.ForceSendFields = []string{"EnableSecureBoot", "EnableVtpm", "EnableIntegrityMonitoring"}
	return &s
}

package gce

import (
	"context"
	"encoding/json"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

type (
	step           = strategy.Step[*Instance]
	setting[V any] = strategy.CustomSetting[*Instance, V]
)

// carry completes st with the functions that change a setting.
func carry[V any](s setting[V], st step) step {
	if s.Equal == nil {
		s.Equal = sameJSON[V]
	}
	st.Optional = true
	return s.Complete(st)
}

// A view is the instance as a step has just read it. A setting is read before each
// write, so the fingerprints are fresh.
type view struct {
	*Instance
	changes strategy.Changes
	now     *compute.Instance

	bootRef  Ref // with bootDisk, see loadBootDisk
	bootDisk *compute.Disk
}

// reads makes a setting's Read. Each load reads more than the instance.
func reads[V any](have func(*view) V, loads ...func(context.Context, *view) error) func(context.Context, *Instance, strategy.Changes) (V, error) {
	return func(ctx context.Context, vm *Instance, cs strategy.Changes) (value V, err error) {
		v := &view{Instance: vm, changes: cs}
		if v.now, err = vm.get(ctx); err != nil {
			return value, err
		}
		for _, load := range loads {
			if err := load(ctx, v); err != nil {
				return value, err
			}
		}
		vm.seen = v
		return have(v), nil
	}
}

// wants makes a setting's Want.
func wants[V any](want func(*view) V) func(context.Context, *Instance, strategy.Changes, V) (V, error) {
	return func(_ context.Context, vm *Instance, _ strategy.Changes, _ V) (V, error) { return want(vm.seen), nil }
}

// writes makes a setting's Write.
func writes[V any](put func(context.Context, *view, V) error) func(context.Context, *Instance, strategy.Changes, V, V) error {
	return func(ctx context.Context, vm *Instance, _ strategy.Changes, _, to V) error {
		return againIfStale(put(ctx, vm.seen, to))
	}
}

// update replaces the whole instance with an edited copy of what was read.
func (v *view) update(ctx context.Context, edit func(*compute.Instance)) error {
	whole := *v.now
	if shield := whole.ShieldedInstanceConfig; shield != nil {
		whole.ShieldedInstanceConfig = explicitShield(*shield)
	}
	// The API sometimes reports how a disk was made, and then refuses to be told so.
	whole.Disks = nil
	for _, d := range v.now.Disks {
		disk := *d
		disk.InitializeParams = nil
		whole.Disks = append(whole.Disks, &disk)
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

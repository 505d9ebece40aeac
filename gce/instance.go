package gce

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

// ErrNotFound is wrapped by the error of [Instance.Describe] for an instance that
// does not exist.
var ErrNotFound = errors.New("the instance does not exist")

// An Instance is a handle on one Compute Engine instance, for one create, read,
// update or delete. It is the [strategy.Machine] and the [strategy.Marker] of
// [Planner]. It is not safe for concurrent use.
//
// Its methods repeat a request that is throttled or whose reply is lost, and wait
// for each operation. A refusal is a *googleapi.Error, whether it came at once or
// inside the operation.
type Instance struct {
	api API
	ref Ref

	operation  *compute.Operation // the latest, which may not have ended
	target     Ref                // of that operation
	pollErrors int
	types      map[string]*compute.MachineType
	guesses    bool  // the types may not be read, so each is taken to exist
	seen       *view // by the latest read of a setting
}

// NewInstance returns a handle on the instance that ref names. It calls nothing.
func NewInstance(api API, ref Ref) *Instance {
	return &Instance{api: api, ref: ref, types: map[string]*compute.MachineType{}}
}

// open returns a handle on the instance with this id.
func open(api API, id string) (*Instance, error) {
	ref, err := ParseID(id)
	if err != nil {
		return nil, err
	}
	return NewInstance(api, ref), nil
}

// A Description is an instance as a resource's Read needs it.
type Description struct {
	// Instance has no marker in its Labels, and its Status is never STOPPED,
	// which means the same as TERMINATED.
	*compute.Instance
	// Marker is the value for the table's Recovery attribute.
	Marker string
	// BootDisk is nil if there is none, or if it is regional.
	BootDisk *compute.Disk
	// BuiltInGPUs reports that the GuestAccelerators come with the machine type.
	BuiltInGPUs bool
}

// Describe reads the instance. If it is gone, the error wraps [ErrNotFound].
func (vm *Instance) Describe(ctx context.Context) (*Description, error) {
	now, err := vm.get(ctx)
	if statusOf(err) == http.StatusNotFound {
		return nil, fmt.Errorf("%s: %w", vm.ref, ErrNotFound)
	} else if err != nil {
		return nil, err
	}
	s := &Description{Instance: now, Marker: now.Labels[strategy.MarkerKey]}
	delete(now.Labels, strategy.MarkerKey)
	if now.Status == "STOPPED" {
		now.Status = terminated
	}
	if ref, ok := parseZonal(bootDevice(now).Source, "disks"); ok {
		if s.BootDisk, err = vm.disk(ctx, ref); err != nil {
			return nil, fmt.Errorf("reading the boot disk: %w", err)
		}
	}
	if len(now.GuestAccelerators) > 0 {
		if s.BuiltInGPUs, err = vm.hasBuiltInGPUs(ctx, now.MachineType); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Delete deletes the instance. One that does not exist is no error.
func (vm *Instance) Delete(ctx context.Context) error {
	err := vm.write(ctx, vm.api.Delete)
	if vm.busy() {
		return err // it is the operation that was not found
	}
	return unlessNotFound(err)
}

const (
	running    = "RUNNING"
	suspended  = "SUSPENDED"
	terminated = "TERMINATED"
)

var powers = map[string]strategy.Power{
	running:    strategy.Running,
	suspended:  strategy.Suspended,
	terminated: strategy.Stopped,
	"STOPPED":  strategy.Stopped,
}

// Power implements [strategy.Machine]. The instance is Changing for as long as an
// operation of vm's has not ended.
func (vm *Instance) Power(ctx context.Context) (strategy.Power, error) {
	ended := false
	err := strategy.Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		ended, err = vm.poll(ctx)
		return true, err
	})
	err = vm.forgetIfUnreadable(ctx, err)
	if err != nil || !ended {
		return strategy.Changing, err
	}
	now, err := vm.get(ctx)
	if err != nil {
		return "", err
	}
	if power, steady := powers[now.Status]; steady {
		return power, nil
	}
	return strategy.Changing, nil
}

// SetPower implements [strategy.Machine]. A stop keeps the data on Local SSDs,
// or fails. SetPower does not stop an instance that it could not start again: one
// that needs customer-supplied keys, or whose start Compute Engine has restricted.
func (vm *Instance) SetPower(ctx context.Context, to strategy.Power) error {
	if to == strategy.Suspended {
		return vm.write(ctx, vm.api.Suspend)
	}
	now, err := vm.get(ctx)
	switch {
	case to == strategy.Running && err == nil && now.Status == suspended:
		return vm.write(ctx, vm.api.Resume)
	case to == strategy.Running: // worth asking even if it cannot be read
		return vm.write(ctx, vm.api.Start)
	case to != strategy.Stopped:
		return fmt.Errorf("an instance cannot be %q", to)
	case err != nil:
		return err
	case now.StartRestricted:
		return errors.New("the instance is restricted by Compute Engine, and could not be started again; stop it yourself")
	case slices.ContainsFunc(now.Disks, hasCustomerKey):
		return errors.New("a disk has a customer-supplied encryption key, without which the instance could not be started again; stop it yourself")
	}
	return vm.write(ctx, vm.api.Stop)
}

func hasCustomerKey(d *compute.AttachedDisk) bool {
	key := orZero(d.DiskEncryptionKey)
	return key.Sha256 != "" && key.KmsKeyName == ""
}

// ReadMarker implements [strategy.Marker].
func (vm *Instance) ReadMarker(ctx context.Context) (string, error) {
	now, err := vm.get(ctx)
	if err != nil {
		return "", err
	}
	return now.Labels[strategy.MarkerKey], nil
}

// WriteMarker implements [strategy.Marker] with a label.
func (vm *Instance) WriteMarker(ctx context.Context, value string) error {
	value = strings.TrimSpace(value)
	return strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		now, err := vm.get(ctx)
		if err != nil || now.Labels[strategy.MarkerKey] == value {
			return true, err
		}
		labels := map[string]string{}
		maps.Copy(labels, now.Labels)
		labels[strategy.MarkerKey] = value
		if value == "" {
			delete(labels, strategy.MarkerKey)
		}
		return true, againIfStale(vm.setLabels(ctx, now, labels))
	})
}

// get reads the instance, once vm's latest operation has ended.
func (vm *Instance) get(ctx context.Context) (*compute.Instance, error) {
	if err := vm.finish(ctx); err != nil {
		return nil, err
	}
	return fetch(ctx, func(ctx context.Context) (*compute.Instance, error) { return vm.api.Instance(ctx, vm.ref) })
}

func (vm *Instance) disk(ctx context.Context, ref Ref) (*compute.Disk, error) {
	return fetch(ctx, func(ctx context.Context) (*compute.Disk, error) { return vm.api.Disk(ctx, ref) })
}

// machineType returns a type of the instance's zone, or nil if it has no such.
func (vm *Instance) machineType(ctx context.Context, name string) (*compute.MachineType, error) {
	name = bareType(name)
	if t, ok := vm.types[name]; ok || name == "" {
		return t, nil
	}
	t, err := fetch(ctx, func(ctx context.Context) (*compute.MachineType, error) {
		return vm.api.MachineType(ctx, vm.ref.named(name))
	})
	if denied(err) {
		vm.guesses = true
		t = &compute.MachineType{Name: name}
	} else if unlessNotFound(err) != nil {
		return nil, fmt.Errorf("reading the machine type: %w", err)
	}
	vm.types[name] = t
	return t, nil
}

func (vm *Instance) hasBuiltInGPUs(ctx context.Context, machineType string) (bool, error) {
	_, err := vm.machineType(ctx, machineType)
	return vm.hasGPUsBuiltIn(machineType), err
}

var acceleratorSeries = regexp.MustCompile(`^(a\d|g[2-9])`)

// hasGPUsBuiltIn is for a type that has been read. If that was denied, it goes by the name.
func (vm *Instance) hasGPUsBuiltIn(machineType string) bool {
	name := bareType(machineType)
	return len(orZero(vm.types[name]).Accelerators) > 0 || (vm.guesses && acceleratorSeries.MatchString(name))
}

// orZero returns a copy of what p points to, or the zero value.
func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// bootDevice returns the zero value if there is no boot disk.
func bootDevice(vm *compute.Instance) compute.AttachedDisk {
	if i := slices.IndexFunc(vm.Disks, func(d *compute.AttachedDisk) bool { return d.Boot }); i >= 0 {
		return *vm.Disks[i]
	}
	return compute.AttachedDisk{}
}

func hasUEFI(vm *compute.Instance) bool {
	return slices.ContainsFunc(bootDevice(vm).GuestOsFeatures, func(f *compute.GuestOsFeature) bool { return f.Type == "UEFI_COMPATIBLE" })
}

func (vm *Instance) setLabels(ctx context.Context, now *compute.Instance, labels map[string]string) error {
	return vm.write(ctx, with(vm.api.SetLabels, &compute.InstancesSetLabelsRequest{Labels: labels, LabelFingerprint: now.LabelFingerprint}))
}

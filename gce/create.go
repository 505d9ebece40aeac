package gce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

// Create creates the instance and waits until it is running, or in spec's Status
// if that is TERMINATED or SUSPENDED.
//
// It takes values as users write them, and rewrites them in spec: a name where
// the API wants a link, an image in any form that [Image] takes, aliases of
// scopes, "Automatic" for a platform, and GPUs with a count of zero. If spec has
// no OnHostMaintenance and cannot migrate, it gets TERMINATE.
//
// Create reports whether it may have left an instance behind. If so, keep the id
// in state whatever the error. One that had the name already does not count.
func (vm *Instance) Create(ctx context.Context, spec *compute.Instance) (created bool, err error) {
	power := cmp.Or(powers[strings.ToUpper(spec.Status)], strategy.Running)
	if err := vm.complete(ctx, spec); err != nil {
		return false, err
	}
	// If the reply to the insert is lost, whatever has the name is taken for ours.
	if _, err := vm.get(ctx); statusOf(err) != http.StatusNotFound {
		return false, cmp.Or(err, fmt.Errorf("%s already exists", vm.ref))
	}
	vm.operation = nil
	if err := vm.write(ctx, with(vm.api.Insert, spec)); err != nil {
		replyLost := vm.operation == nil && inDoubt(err)
		return vm.busy() || replyLost, withoutKeys(err, spec)
	}
	if power == strategy.Running {
		return true, nil
	}
	return true, vm.SetPower(ctx, power)
}

// withoutKeys returns err, or only its text with spec's encryption keys taken out:
// the API quotes a value that it finds invalid.
func withoutKeys(err error, spec *compute.Instance) error {
	keys := []*compute.CustomerEncryptionKey{spec.InstanceEncryptionKey, spec.SourceMachineImageEncryptionKey}
	for _, disk := range spec.Disks {
		params := orZero(disk.InitializeParams)
		keys = append(keys, disk.DiskEncryptionKey, params.SourceImageEncryptionKey, params.SourceSnapshotEncryptionKey)
	}
	for _, key := range keys {
		for _, secret := range []string{orZero(key).RawKey, orZero(key).RsaEncryptedKey} {
			if secret = strings.TrimSpace(secret); secret != "" && strings.Contains(err.Error(), secret) {
				err = errors.New(strings.ReplaceAll(err.Error(), secret, "(sensitive value)"))
			}
		}
	}
	return err
}

// complete turns what a user wrote into what the API takes.
func (vm *Instance) complete(ctx context.Context, spec *compute.Instance) (err error) {
	ref := vm.ref
	spec.Name = ref.Name
	spec.Status = ""
	spec.MachineType = ref.zonal("machineTypes", bareType(spec.MachineType))
	spec.MinCpuPlatform = platformName(spec.MinCpuPlatform)
	spec.GuestAccelerators = slices.DeleteFunc(spec.GuestAccelerators, func(g *compute.AcceleratorConfig) bool { return g.AcceleratorCount == 0 })
	for _, gpu := range spec.GuestAccelerators {
		gpu.AcceleratorType = ref.zonal("acceleratorTypes", gpu.AcceleratorType)
	}
	for i, policy := range spec.ResourcePolicies {
		spec.ResourcePolicies[i] = ref.regional("resourcePolicies", policy)
	}
	for _, account := range spec.ServiceAccounts {
		account.Email = cmp.Or(account.Email, "default")
		account.Scopes = scopeURLs(account.Scopes)
	}
	for _, nic := range spec.NetworkInterfaces {
		nic.Network = ref.global("networks", nic.Network)
		nic.Subnetwork = ref.regional("subnetworks", nic.Subnetwork)
	}
	for _, disk := range spec.Disks {
		disk.Source = ref.zonal("disks", disk.Source)
		if params := disk.InitializeParams; params != nil {
			params.DiskType = ref.zonal("diskTypes", params.DiskType)
			params.SourceSnapshot = ref.global("snapshots", params.SourceSnapshot)
			for i, policy := range params.ResourcePolicies {
				params.ResourcePolicies[i] = ref.regional("resourcePolicies", policy)
			}
			if params.SourceImage, err = vm.imageURL(ctx, params.SourceImage); err != nil {
				return err
			}
		}
	}

	scheduling := orZero(spec.Scheduling)
	spec.Scheduling = &scheduling
	if scheduling.OnHostMaintenance != "" {
		return nil
	}
	builtIn, err := vm.hasBuiltInGPUs(ctx, spec.MachineType)
	hasGPUs := builtIn || len(spec.GuestAccelerators) > 0
	preemptible := scheduling.Preemptible || scheduling.ProvisioningModel == spot
	if hasGPUs || preemptible || isConfidential(spec) {
		scheduling.OnHostMaintenance = terminate
	}
	return err
}

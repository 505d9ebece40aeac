package gce

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

var (
	isProtected = strategy.If("deletion protection is on", func(c strategy.Change) bool {
		return oldOf[bool](c.At("deletion_protection"))
	})

	isSuspended = strategy.If("the instance is suspended", func(c strategy.Change) bool {
		return oldOf[string](c.At("current_status")) == suspended
	})

	changesTechnology = strategy.If("the confidential technology changes", func(c strategy.Change) bool {
		return confidentialTechnology(c, before) != confidentialTechnology(c, after)
	})

	hasLocalSSDs = strategy.If("the instance has Local SSDs", func(c strategy.Change) bool { return hasElements(c.At("scratch_disk").Old) })

	usesCustomerKeys = strategy.If("a disk has a customer-supplied key", func(c strategy.Change) bool {
		disks := slices.Concat(c.At("boot_disk").Elements(), c.At("attached_disk").Elements())
		return slices.ContainsFunc(disks, func(disk strategy.Change) bool {
			return newOf[string](disk.Get("disk_encryption_key_raw"))+newOf[string](disk.Get("disk_encryption_key_rsa")) != ""
		})
	})

	leavesPlatform = strategy.If("the series changes and the cloud has pinned a platform", func(c strategy.Change) bool {
		platform := c.At("min_cpu_platform")
		return changesSeries(c) && oldOf[string](platform) != "" && platform.Config().IsNull()
	})

	scriptDiffers = strategy.If("it does not just move to or from metadata", func(c strategy.Change) bool {
		key := c.At("metadata." + startupScript)
		return cmp.Or(oldOf[string](c), oldOf[string](key)) != cmp.Or(newOf[string](c), newOf[string](key))
	})

	staysInSubnet = strategy.If("the network and subnet stay", func(c strategy.Change) bool {
		return !slices.ContainsFunc(placeFields, func(field string) bool { return c.Sibling(field).Changed() })
	})

	hasSeveral = strategy.If("there are several", func(c strategy.Change) bool { return rules.Length(c.New) > 1 })
)

func confidentialTechnology(c strategy.Change, on side) string {
	block := c.At("confidential_instance_config")
	name := strategy.As[string](on(block.Get("confidential_instance_type")))
	if name == "" && strategy.As[bool](on(block.Get("enable_confidential_compute"))) {
		return "SEV"
	}
	return name
}

// architecture returns "" for one that is not told.
func architecture(name string) string { return strings.TrimSuffix(name, "ARCHITECTURE_UNSPECIFIED") }

func notOffered(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	t, err := vm.machineType(ctx, newOf[string](c))
	return t == nil, err
}

// changesArchitecture compares the two types. The boot disk suits the old one,
// and may not say what it is built for.
func changesArchitecture(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	if !changesSeries(c) {
		return false, nil
	}
	var architectures []string
	for _, name := range []string{oldOf[string](c), newOf[string](c)} {
		t, err := vm.machineType(ctx, name)
		if err != nil || architecture(orZero(t).Architecture) == "" {
			return false, err
		}
		architectures = append(architectures, t.Architecture)
	}
	return architectures[0] != architectures[1], nil
}

func changesAttachedGPUs(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	old, new := gpusOf(c)
	if slices.Equal(old, new) {
		return false, nil
	}
	machine := c.At("machine_type")
	had, err := vm.hasBuiltInGPUs(ctx, oldOf[string](machine))
	if err != nil {
		return false, err
	}
	has, err := vm.hasBuiltInGPUs(ctx, newOf[string](machine))
	hadAttached := !had && len(old) > 0
	hasAttached := !has && len(new) > 0
	return hadAttached || hasAttached, err
}

func contradictsBuiltInGPUs(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	_, asked := gpusOf(c)
	if len(asked) == 0 {
		return false, nil
	}
	t, err := vm.machineType(ctx, newOf[string](c.At("machine_type")))
	var builtIn []gpu
	for _, a := range orZero(t).Accelerators {
		builtIn = append(builtIn, gpu{a.GuestAcceleratorType, a.GuestAcceleratorCount})
	}
	return len(builtIn) > 0 && !slices.Equal(builtIn, asked), err
}

// changesImage reports whether the boot disk is known not to come from the new
// image or family. A disk whose image has been deleted no longer names it.
func changesImage(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	old := oldOf[string](c)
	if old == "" {
		return oldOf[string](c.Sibling("snapshot")) != "", nil
	}
	return vm.notOfFamily(ctx, old, newOf[string](c))
}

// notOfFamily reports whether wanted is anything but the family of the image old.
func (vm *Instance) notOfFamily(ctx context.Context, old, wanted string) (bool, error) {
	want := parseImage(wanted)
	if !want.family || !want.mayBeIn(parseImage(old).project, vm.ref.Project) {
		return true, nil
	}
	family, err := vm.familyOf(ctx, old)
	return family != want.name, err
}

package gcetest

import (
	"cmp"
	"slices"

	"google.golang.org/api/compute/v1"
)

// updateInstance replaces the whole instance, or changes nothing.
func updateInstance(c *Cloud, r *request, vm *instance) (work, *failure) {
	if !settled(vm.spec.Status) {
		return work{}, notReady(vm.path)
	}
	spec, f := c.readUpdate(r, vm)
	if f != nil {
		return work{}, f
	}
	actions := []string{"NO_EFFECT", "REFRESH", "RESTART"} // in rising order
	least := cmp.Or(r.Params.Get("minimalAction"), "NO_EFFECT")
	most := cmp.Or(r.Params.Get("mostDisruptiveAllowedAction"), "RESTART")
	if f := cmp.Or(oneOf("minimalAction", least, actions...), oneOf("mostDisruptiveAllowedAction", most, actions...)); f != nil {
		return work{}, f
	}
	need := slices.Index(actions, least)
	if !stopped(spec.Status) && needsRestart(vm.spec, spec) {
		need = 2
	} else if !same(vm.spec, spec) {
		need = max(need, 1)
	}
	restart := actions[need] == "RESTART" && !stopped(spec.Status)

	switch noStock := c.checkStock(vm.place, spec); {
	case need > slices.Index(actions, most):
		return work{}, badRequest("The update requires the action %s, but the most disruptive allowed action is %s.", actions[need], most)
	case restart && spec.Status != running:
		return work{}, notReady(vm.path)
	case restart && slices.ContainsFunc(spec.Disks, isLocalSSD):
		return work{}, badRequest("An instance with a Local SSD cannot be restarted by an update. Stop it first.")
	case noStock != nil && (restart || spec.MachineType != vm.spec.MachineType):
		return work{commit: func() *failure { return noStock }}, nil
	case restart:
		return c.restart(vm, spec), cmp.Or(checkKeys(spec, nil), checkNodeCPUs(spec))
	case need == 0:
		return work{commit: nothing}, nil
	}
	return work{commit: func() *failure { return c.adopt(vm, spec) }}, nil
}

// readUpdate returns the valid spec that the body of an update asks for.
func (c *Cloud) readUpdate(r *request, vm *instance) (*compute.Instance, *failure) {
	var in compute.Instance
	if f := decode(r, &in); f != nil {
		return nil, f
	}
	if in.Fingerprint == "" {
		return nil, required("resource.fingerprint")
	}
	if f := checkFingerprint("instance", in.Fingerprint, vm.spec.Fingerprint); f != nil {
		return nil, f
	}
	if field := fixedField(vm.spec, &in); field != "" {
		return nil, invalid("resource."+field, "", "The field cannot be changed by an update.")
	}
	spec := vm.draft()
	if f := cmp.Or(r.putSettings(spec, &in), c.updateDisks(r.place, spec, copyEach(in.Disks))); f != nil {
		return nil, f
	}
	return spec, c.checkMachine(spec, nil)
}

// fixedField names a field in which a and b differ and that update cannot change.
func fixedField(a, b *compute.Instance) string {
	switch {
	case a.Name != b.Name:
		return "name"
	case a.Hostname != b.Hostname:
		return "hostname"
	case !slices.EqualFunc(a.NetworkInterfaces, b.NetworkInterfaces, same):
		return "networkInterfaces"
	case !same(a.ConfidentialInstanceConfig, b.ConfidentialInstanceConfig):
		return "confidentialInstanceConfig"
	case !same(a.ReservationAffinity, b.ReservationAffinity):
		return "reservationAffinity"
	case !same(a.InstanceEncryptionKey, b.InstanceEncryptionKey):
		return "instanceEncryptionKey"
	case !same(a.NetworkPerformanceConfig, b.NetworkPerformanceConfig):
		return "networkPerformanceConfig"
	case a.KeyRevocationActionType != b.KeyRevocationActionType:
		return "keyRevocationActionType"
	}
	return ""
}

func needsRestart(a, b *compute.Instance) bool {
	return a.MachineType != b.MachineType ||
		a.MinCpuPlatform != b.MinCpuPlatform ||
		!slices.EqualFunc(a.GuestAccelerators, b.GuestAccelerators, same) ||
		!slices.EqualFunc(a.ServiceAccounts, b.ServiceAccounts, same) ||
		!same(a.Scheduling, b.Scheduling) ||
		!same(a.AdvancedMachineFeatures, b.AdvancedMachineFeatures) ||
		!same(a.ShieldedInstanceConfig, b.ShieldedInstanceConfig) ||
		!same(a.DisplayDevice, b.DisplayDevice)
}

// updateDisks detaches the disks that are not in the list, and attaches the new ones.
func (c *Cloud) updateDisks(p place, spec *compute.Instance, list []*compute.AttachedDisk) *failure {
	var kept []*compute.AttachedDisk
	for _, d := range spec.Disks {
		i := slices.IndexFunc(list, func(in *compute.AttachedDisk) bool {
			return in.DeviceName == d.DeviceName && nameOf(in.Source) == nameOf(d.Source) && cmp.Or(in.Mode, readWrite) == d.Mode
		})
		if i >= 0 && list[i].InitializeParams != nil {
			return invalid("resource.disks.initializeParams", d.DeviceName, "Provisioned IOPS cannot be specified with disk type pd-balanced.")
		}
		if i >= 0 {
			d.AutoDelete = list[i].AutoDelete
			kept, list = append(kept, d), slices.Delete(list, i, i+1)
		} else if d.Boot || isLocalSSD(d) {
			return invalid("resource.disks", d.DeviceName, "An update cannot remove the boot disk or a Local SSD.")
		}
	}
	spec.Disks = kept
	for _, in := range list {
		if f := c.attachExisting(p, spec, in); f != nil {
			return f
		}
	}
	return nil
}

// restart returns the work of stopping vm and starting it again as spec.
func (c *Cloud) restart(vm *instance, spec *compute.Instance) work {
	return work{run: func(done func(*failure)) {
		vm.spec = spec
		c.setStatus(vm, stopping)
		c.after(c.opts.StopTime, func() {
			c.arrive(vm, terminated)
			c.setStatus(vm, staging)
			c.after(c.opts.StartTime, func() {
				c.arrive(vm, running)
				done(nil)
			})
		})
		vm.busyUntil = c.now.Add(c.opts.StopTime + c.opts.StartTime)
	}}
}

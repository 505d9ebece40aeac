package gcetest

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/api/compute/v1"
)

// localSSDFate reads discardLocalSsd, and returns the function that acts on it.
func localSSDFate(r *request, vm *instance) (func(), *failure) {
	if !r.Params.Has("discardLocalSsd") && slices.ContainsFunc(vm.spec.Disks, isLocalSSD) {
		return nil, badRequest("VM has a Local SSD attached but an undefined value for `discard-local-ssd`. If using gcloud, please add `--discard-local-ssd=false` or `--discard-local-ssd=true` to your command.")
	}
	discard, f := r.flag("discardLocalSsd", false)
	savedState := "PRESERVED"
	if discard {
		savedState = ""
	}
	return func() { markLocalSSDs(vm.spec, savedState) }, f
}

func stop(c *Cloud, r *request, vm *instance) (work, *failure) {
	fate, f := localSSDFate(r, vm)
	switch status := vm.spec.Status; {
	case f != nil:
		return work{}, f
	case stopped(status) || status == stopping:
		return c.join(vm, stopped), nil
	case !settled(status):
		return work{}, notReady(vm.path)
	}
	return c.move(vm, stopping, terminated, c.opts.StopTime, fate), nil
}

func suspend(c *Cloud, r *request, vm *instance) (work, *failure) {
	fate, f := localSSDFate(r, vm)
	switch spec, t := vm.spec, typeOf(vm.spec); {
	case f != nil:
		return work{}, f
	case spec.Status == suspended || spec.Status == suspending:
		return c.join(vm, func(status string) bool { return status == suspended }), nil
	case spec.Status != running:
		return work{}, notReady(vm.path)
	case t.gpus > 0 || len(spec.GuestAccelerators) > 0:
		return work{}, badRequest("Instances with guest accelerators cannot be suspended.")
	case confidentialType(spec) != "":
		return work{}, badRequest("Confidential VM instances cannot be suspended.")
	case t.memoryMB > 208*1024:
		return work{}, badRequest("Instances with more than 208 GB of memory cannot be suspended.")
	case checkKeys(spec, nil) != nil:
		return work{}, badRequest("Instances with disks protected by customer-supplied encryption keys cannot be suspended.")
	}
	return c.move(vm, suspending, suspended, c.opts.SuspendTime, fate), nil
}

func start(c *Cloud, r *request, vm *instance) (work, *failure) {
	var keys compute.InstancesStartWithEncryptionKeyRequest
	if r.method() != "start" {
		if f := decode(r, &keys); f != nil {
			return work{}, f
		}
	}
	switch status := vm.spec.Status; {
	case status == running || status == staging || status == "PROVISIONING":
		return c.join(vm, func(status string) bool { return status == running }), nil
	case !stopped(status):
		return work{}, notReady(vm.path)
	case len(vm.spec.Disks) == 0 || !vm.spec.Disks[0].Boot:
		return work{}, badRequest("The instance '%s' has no boot disk attached.", vm.path)
	}
	return c.boot(vm, c.opts.StartTime), cmp.Or(checkKeys(vm.spec, keys.Disks), checkNodeCPUs(vm.spec))
}

func resume(c *Cloud, _ *request, vm *instance) (work, *failure) {
	if vm.spec.Status != suspended {
		return work{}, notReady(vm.path)
	}
	return c.boot(vm, c.opts.ResumeTime), nil
}

// boot returns the work of finding vm a host and running it there.
func (c *Cloud) boot(vm *instance, d time.Duration) work {
	if f := c.checkStock(vm.place, vm.spec); f != nil {
		return work{commit: func() *failure { return f }}
	}
	return c.move(vm, staging, running, d, func() {})
}

func (c *Cloud) checkStock(p place, spec *compute.Instance) *failure {
	if c.soldOut[nameOf(spec.MachineType)] {
		return exhausted(p.zonePath())
	}
	return nil
}

// checkKeys checks that each disk with a customer-supplied key is given it.
func checkKeys(spec *compute.Instance, keys []*compute.CustomerEncryptionKeyProtectedDisk) *failure {
	for _, d := range spec.Disks {
		var given *compute.CustomerEncryptionKey
		for _, k := range copyEach(keys) {
			if nameOf(k.Source) == nameOf(d.Source) {
				given = k.DiskEncryptionKey
			}
		}
		if f := checkKey(d.Source, d.DiskEncryptionKey, given); f != nil {
			return f
		}
	}
	return nil
}

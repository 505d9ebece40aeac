package gcetest

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"google.golang.org/api/compute/v1"
)

const (
	running    = "RUNNING"
	staging    = "STAGING"
	stopping   = "STOPPING"
	terminated = "TERMINATED"
	suspending = "SUSPENDING"
	suspended  = "SUSPENDED"
)

func anyStatus(string) bool      { return true }
func stopped(status string) bool { return status == terminated || status == "STOPPED" }
func settled(status string) bool { return status == running || status == suspended || stopped(status) }

func (c *Cloud) setStatus(vm *instance, status string) {
	vm.spec.Status = status
	vm.transitions = append(vm.transitions, Transition{status, c.now})
	c.touch(vm)
}

// occupy keeps vm busy for d, then calls end.
func (c *Cloud) occupy(vm *instance, d time.Duration, end func()) {
	vm.busyUntil = c.now.Add(d)
	c.after(d, end)
}

// arrive ends a change of power. Only a running machine holds an ephemeral address.
func (c *Cloud) arrive(vm *instance, status string) {
	switch status {
	case running:
		vm.spec.LastStartTimestamp = c.timestamp()
		markLocalSSDs(vm.spec, "")
	case suspended:
		vm.spec.LastSuspendedTimestamp = c.timestamp()
	default:
		vm.spec.LastStopTimestamp = c.timestamp()
	}
	c.setStatus(vm, status)
	for _, nic := range vm.spec.NetworkInterfaces {
		nic.Fingerprint = c.newFingerprint()
		nic.AccessConfigs = copyEach(nic.AccessConfigs)
		for _, access := range nic.AccessConfigs {
			c.leaseAddress(access, status)
		}
	}
}

// move returns the work of taking vm through one status to another.
func (c *Cloud) move(vm *instance, through, to string, d time.Duration, begin func()) work {
	return work{run: func(done func(*failure)) {
		begin()
		c.setStatus(vm, through)
		c.occupy(vm, d, func() {
			c.arrive(vm, to)
			done(nil)
		})
	}}
}

// join returns work that ends with the change of power under way, if any.
func (c *Cloud) join(vm *instance, goal func(status string) bool) work {
	return work{run: func(done func(*failure)) {
		c.after(vm.busyUntil.Sub(c.now), func() {
			if !goal(vm.spec.Status) {
				done(notReady(vm.path))
				return
			}
			done(nil)
		})
	}}
}

func isLocalSSD(d *compute.AttachedDisk) bool { return d.Type == "SCRATCH" }

func markLocalSSDs(spec *compute.Instance, savedState string) {
	for _, d := range spec.Disks {
		if isLocalSSD(d) {
			d.SavedState = savedState
		}
	}
}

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

func checkKey(disk string, stored, given *compute.CustomerEncryptionKey) *failure {
	if stored == nil || stored.Sha256 == "" {
		return nil
	}
	given, f := storedKey(given)
	switch {
	case f != nil:
		return f
	case given == nil:
		return fail(http.StatusBadRequest, "resourceIsEncryptedWithCustomerEncryptionKey",
			"The resource '%s' is protected with a customer supplied encryption key, but none was provided.", pathOf(disk))
	case given.Sha256 != stored.Sha256:
		return fail(http.StatusBadRequest, "customerEncryptionKeyIsIncorrect",
			"The encryption key provided for '%s' does not match the key that it was encrypted with.", pathOf(disk))
	}
	return nil
}

package gcetest

import (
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

func anyStatus(string) bool { return true }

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

func markLocalSSDs(spec *compute.Instance, savedState string) {
	for _, d := range spec.Disks {
		if isLocalSSD(d) {
			d.SavedState = savedState
		}
	}
}

package gcetest

import (
	"fmt"
	"time"
)

// SetStatus puts the named instance in a status that no call leads to, such as
// REPAIRING or STOPPED. After d it returns to the status it had; if d is zero it
// stays. SetStatus panics if there is no such instance.
func (c *Cloud) SetStatus(name, status string, d time.Duration) {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		panic("gcetest: SetStatus: no instance " + name)
	}
	was := vm.spec.Status
	c.setStatus(vm, status)
	if d > 0 {
		c.occupy(vm, d, func() { c.setStatus(vm, was) })
	}
}

// SetSoldOut says whether every zone has run out of a machine type. If so, the
// operation of an insert, start, resume or update that needs one ends with
// ZONE_RESOURCE_POOL_EXHAUSTED.
func (c *Cloud) SetSoldOut(machineType string, soldOut bool) {
	c.enter()
	defer c.mu.Unlock()
	if t := findMachineType(machineType); t != nil {
		machineType = t.name
	}
	c.soldOut[machineType] = soldOut
	c.revision++
}

// SetMissing says whether the network, subnet, snapshot or resource policy with this
// path or name does not exist. A request that needs one is refused.
func (c *Cloud) SetMissing(name string, missing bool) {
	c.enter()
	defer c.mu.Unlock()
	c.missing[name] = missing
	c.revision++
}

// Inject adds a fault. Of those that match a call, the oldest strikes. Inject
// panics if the fault names an action that the Cloud does not serve.
func (c *Cloud) Inject(f Fault) {
	if f.Action != "" && !serves(f.Action) {
		panic(fmt.Sprintf("gcetest: Inject: no action %q; write it like \"instances.setMachineType\"", f.Action))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, &f)
}

// ClearFaults removes every fault that is left.
func (c *Cloud) ClearFaults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = nil
}

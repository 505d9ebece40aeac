package gcetest

import (
	"maps"
	"slices"

	"google.golang.org/api/compute/v1"
)

// Calls returns the requests served since the last [Cloud.ResetCalls], in order.
func (c *Cloud) Calls() []Call {
	c.enter()
	defer c.mu.Unlock()
	calls := make([]Call, len(c.calls))
	for i, call := range c.calls {
		calls[i] = *call
	}
	return calls
}

// ResetCalls empties the log of calls.
func (c *Cloud) ResetCalls() {
	c.enter()
	defer c.mu.Unlock()
	c.calls = nil
}

// Instance returns a copy of what instances.get would, or nil, without making a
// call. A name that is in use twice must be given as a path,
// "projects/P/zones/Z/instances/NAME"; Instance panics otherwise.
func (c *Cloud) Instance(name string) *compute.Instance {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		return nil
	}
	return decodeOwn[compute.Instance](c.instanceJSON(vm))
}

// Disk is like [Cloud.Instance] for a disk.
func (c *Cloud) Disk(name string) *compute.Disk {
	c.enter()
	defer c.mu.Unlock()
	disk := byName(c.disks, name)
	if disk == nil {
		return nil
	}
	return decodeOwn[compute.Disk](encode(c.diskView(disk)))
}

// Transitions returns each status the named instance has had, oldest first. A
// stop shows as STOPPING, then TERMINATED; a start as STAGING, then RUNNING.
func (c *Cloud) Transitions(name string) []Transition {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		return nil
	}
	return slices.Clone(vm.transitions)
}

// ResourceManagerTags returns those of the named instance, which the API never reports.
func (c *Cloud) ResourceManagerTags(name string) map[string]string {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		return nil
	}
	return maps.Clone(copyOf(vm.spec.Params).ResourceManagerTags)
}

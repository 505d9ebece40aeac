package ec2test

import (
	"maps"
	"slices"
)

// Calls returns the requests served since [New] or [Cloud.ResetCalls], in the
// order they took effect.
func (c *Cloud) Calls() []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	calls := slices.Clone(c.calls)
	for n := range calls {
		calls[n].Params = maps.Clone(calls[n].Params)
	}
	return calls
}

// ResetCalls empties the log.
func (c *Cloud) ResetCalls() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = nil
}

// Instance returns the instance with the given id, terminated or not.
func (c *Cloud) Instance(id string) (Instance, bool) {
	c.lock()
	defer c.mu.Unlock()
	i, ok := c.instances[id]
	if !ok {
		return Instance{}, false
	}
	return i.snapshot(), true
}

// Instances returns every instance ever launched, oldest first.
func (c *Cloud) Instances() []Instance {
	c.lock()
	defer c.mu.Unlock()
	var all []Instance
	for _, i := range c.launched {
		all = append(all, i.snapshot())
	}
	return all
}

// Transitions returns each state that an instance has entered, oldest first.
// A stop shows as stopping, then stopped; a launch or start as pending, then
// running.
func (c *Cloud) Transitions(id string) []Transition {
	c.lock()
	defer c.mu.Unlock()
	if i, ok := c.instances[id]; ok {
		return slices.Clone(i.transitions)
	}
	return nil
}

// Volumes returns every volume that exists, attached or not, oldest first.
func (c *Cloud) Volumes() []Volume {
	c.lock()
	defer c.mu.Unlock()
	var all []Volume
	for _, v := range sorted(c.volumes) {
		snapshot := v.Volume
		snapshot.Tags = maps.Clone(v.Tags)
		all = append(all, snapshot)
	}
	return all
}

// LaunchConfiguration returns the launch configuration with the given name.
func (c *Cloud) LaunchConfiguration(name string) (LaunchConfiguration, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, ok := c.launchConfigs[name]
	if !ok {
		return LaunchConfiguration{}, false
	}
	return l.snapshot(), true
}

// LaunchConfigurations returns all that exist, by name.
func (c *Cloud) LaunchConfigurations() []LaunchConfiguration {
	c.mu.Lock()
	defer c.mu.Unlock()
	var all []LaunchConfiguration
	for _, l := range sorted(c.launchConfigs) {
		all = append(all, l.snapshot())
	}
	return all
}

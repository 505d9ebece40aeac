package ec2test

import (
	"cmp"
)

// Inject adds a fault. Of those that match a call, the oldest strikes. Inject
// panics if the fault names an action that the Cloud does not serve.
func (c *Cloud) Inject(f Fault) {
	if f.Action != "" && actions[ec2Version][f.Action].handle == nil && actions[autoScalingVersion][f.Action].handle == nil {
		panic("ec2test: Inject: no action " + f.Action)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, &fault{f, cmp.Or(f.Count, -1)})
}

// ClearFaults removes every fault that is left.
func (c *Cloud) ClearFaults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = nil
}

// SetSoldOut says whether every zone has run out of an instance type. If so, a
// launch or start that needs one gets InsufficientInstanceCapacity.
func (c *Cloud) SetSoldOut(instanceType string, soldOut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.soldOut[instanceType] = soldOut
}

// FailStarts makes the next n starts of an instance be accepted and then fall
// back to stopped, as when a volume's KMS key is unusable. Negative means
// all. It panics if there is no such instance.
func (c *Cloud) FailStarts(id string, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, ok := c.instances[id]
	if !ok {
		panic("ec2test: FailStarts: no instance " + id)
	}
	i.failStarts = n
}

// SetImage says what an AMI id stands for.
func (c *Cloud) SetImage(id string, image Image) {
	c.lock()
	defer c.mu.Unlock()
	image.listedUntil = c.now.Add(c.opts.ReadLag)
	c.images[id] = image
}

// SetParameter makes "resolve:ssm:" followed by name launch the given AMI.
// A parameter that was never set resolves to an id derived from its name.
func (c *Cloud) SetParameter(name, imageID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parameters[name] = imageID
}

// SetProfilePath gives an IAM instance profile a path, such as "/system/",
// which then appears in its ARN. The default is "/".
func (c *Cloud) SetProfilePath(name, path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.profilePaths[name] = path
}

// AddProfile says that IAM has just made an instance profile. See
// [Options].ProfileLag.
func (c *Cloud) AddProfile(name string) {
	c.lock()
	defer c.mu.Unlock()
	c.newProfiles[name] = c.now
}

// SetMissing says whether the subnet, security group, key pair, snapshot or
// placement group with this id or name does not exist. A request that names
// one is refused.
func (c *Cloud) SetMissing(name string, missing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.missing[name] = missing
}

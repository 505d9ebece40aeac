package ec2test

import (
	"slices"
)

// transition checks every instance of the request, then moves those that are
// in one of the from states.
func (c *Cloud) transition(q request, check func(*instance), from []string, move func(*instance)) markup {
	all := lookup(q.requiredList("InstanceId"), c.instance)
	for _, i := range all {
		check(i)
	}
	return items("instancesSet", all, func(i *instance) markup {
		was := i.State
		if slices.Contains(from, was) {
			move(i)
		}
		return text("instanceId", i.ID) + renderState("previousState", was) + renderState("currentState", i.State)
	})
}

func (c *Cloud) stopInstances(q request) markup {
	return c.transition(q, func(i *instance) {
		switch {
		case i.image.InstanceStore:
			refuse("UnsupportedOperation", "The instance '%s' does not have an 'ebs' root device type and cannot be stopped.", i.ID)
		case i.Spot == "one-time":
			refuse("UnsupportedOperation", "You can't stop the Spot Instance '%s' because it is associated with a one-time Spot Instance request.", i.ID)
		case i.spot != nil && i.spot.cancelled:
			refuse("IncorrectSpotRequestState", "You can't stop the Spot Instance '%s' because its Spot Instance request is cancelled.", i.ID)
		case !slices.Contains([]string{running, stopping, stopped}, i.State):
			refuse("IncorrectInstanceState", "This instance '%s' is not in a state from which it can be stopped.", i.ID)
		case q.boolean("Hibernate", false) && !i.Hibernation:
			refuse("UnsupportedHibernationConfiguration", "The instance '%s' was not launched with hibernation enabled.", i.ID)
		}
		c.checkStopProtection(i, stopped)
	}, []string{running}, func(i *instance) {
		const hibernate = "Client.UserInitiatedHibernate: User initiated hibernate"
		c.enter(i, stopping, choose(q.boolean("Hibernate", false), hibernate, userShutdown), c.now)
	})
}

func (c *Cloud) checkStopProtection(i *instance, outcome string) {
	if i.DisableAPIStop || !c.due(i.protectedUntil) {
		refuse("OperationNotPermitted", "The instance '%s' may not be %s. Modify its 'disableApiStop' instance attribute and try again.", i.ID, outcome)
	}
}

func (c *Cloud) startInstances(q request) markup {
	return c.transition(q, func(i *instance) {
		switch {
		case i.image.InstanceStore:
			refuse("UnsupportedOperation", "The instance '%s' does not have an 'ebs' root device type and cannot be started.", i.ID)
		case i.State == pending || i.State == running:
			return
		case i.State != stopped:
			refuse("IncorrectInstanceState", "The instance '%s' is not in a state from which it can be started.", i.ID)
		case i.spot != nil && !c.due(i.since().Add(c.opts.SettleTime)):
			refuse("IncorrectSpotRequestState", "You can't start the Spot Instance '%s' because the associated Spot Instance request is not in an appropriate state to support start.", i.ID)
		case !i.resizedAt.IsZero() && !c.due(i.resizedAt.Add(c.opts.ReadLag)):
			refuse("InvalidParameterValue", "LaunchPlan instance type does not match attribute value %s", i.Type)
		case i.diskAt(i.image.RootDeviceName) == nil:
			refuse("InvalidParameterValue", "Invalid value '%s' for instanceId. Instance does not have a volume attached at root (%s)", i.ID, i.image.RootDeviceName)
		}
		c.checkCanRun(i)
	}, []string{stopped}, func(i *instance) {
		i.fallingBack = i.failStarts != 0
		if i.failStarts > 0 {
			i.failStarts--
		}
		c.enter(i, pending, "", c.now)
	})
}

// checkCanRun refuses what EC2 finds out only when it looks for a host.
func (c *Cloud) checkCanRun(i *instance) {
	t, p := i.kind, i.Placement
	switch {
	case !t.offeredIn(p.Zone):
		refuse("Unsupported", "Your requested instance type (%s) is not supported in your requested Availability Zone (%s).", t.name, p.Zone)
	case i.image.NoENA && !t.is(xen):
		refuse("InvalidParameterCombination", "Enhanced networking with the Elastic Network Adapter (ENA) is required for the '%s' instance type.", t.name)
	case p.Tenancy == "host" && t.is(noHosts), p.Tenancy == "dedicated" && t.is(noDedicated):
		refuse("Unsupported", "The instance type %s does not support %s tenancy.", t.name, p.Tenancy)
	case p.Tenancy == "host" && t.is(burstable) && i.CPUCredits == "unlimited":
		refuse("InvalidParameterCombination", "The unlimited CPU credit option is not supported on Dedicated Hosts.")
	case c.placementGroups[p.Group] == "cluster" && t.is(burstable):
		refuse("InvalidParameterCombination", "Cluster placement groups are not supported by the '%s' instance type.", t.name)
	case c.soldOut[t.name]:
		refuse("InsufficientInstanceCapacity", "We currently do not have sufficient %s capacity in the Availability Zone you requested (%s).", t.name, p.Zone)
	}
}

func (c *Cloud) terminateInstances(q request) markup {
	return c.transition(q, func(i *instance) {
		if !slices.Contains(alive, i.State) {
			return
		}
		if i.DisableAPITermination {
			refuse("OperationNotPermitted", "The instance '%s' may not be terminated. Modify its 'disableApiTermination' instance attribute and try again.", i.ID)
		}
		c.checkStopProtection(i, terminated)
	}, alive, func(i *instance) { c.enter(i, shuttingDown, userShutdown, c.now) })
}

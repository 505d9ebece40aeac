package ec2test

import (
	"maps"
	"slices"
)

var allProcesses = []string{
	"AZRebalance", "AddToLoadBalancer", "AlarmNotification", "HealthCheck", "InstanceRefresh",
	"Launch", "ReplaceUnhealthy", "ScheduledActions", "Terminate",
}

func (g *group) replacesUnhealthy() bool {
	return !g.suspended["HealthCheck"] && !g.suspended["ReplaceUnhealthy"] && !g.suspended["Terminate"]
}

func (c *Cloud) group(q request) *group {
	name := q.required("AutoScalingGroupName")
	if c.groups[name] == nil {
		refuse("ValidationError", "AutoScalingGroup name not found - AutoScalingGroup %s not found", name)
	}
	return c.groups[name]
}

func (c *Cloud) membersOf(g *group) []*instance {
	return slices.DeleteFunc(slices.Clone(c.launched), func(i *instance) bool { return i.group != g })
}

// configured returns g changed as the request asks.
func (c *Cloud) configured(g group, q request) group {
	if q.has("LaunchConfigurationName") {
		g.config = c.launchConfig(q.get("LaunchConfigurationName"))
	}
	if zones := q.list("AvailabilityZones.member"); len(zones) > 0 {
		g.zones = zones
	}
	if q.has("VPCZoneIdentifier") {
		g.subnets = q.get("VPCZoneIdentifier")
	}
	g.least, g.most = q.integer("MinSize", g.least, 0, maxInt), q.integer("MaxSize", g.most, 0, maxInt)
	if g.least > g.most {
		refuse("ValidationError", "Max bound, %d, must be greater than or equal to min bound, %d", g.most, g.least)
	}
	g.want = q.integer("DesiredCapacity", min(max(g.want, g.least), g.most), g.least, g.most)
	if len(g.zones) == 0 && g.subnets == "" {
		refuse("ValidationError", "At least one Availability Zone or VPC Subnet is required.")
	}
	return g
}

func (c *Cloud) createGroup(q request) markup {
	for _, name := range []string{"LaunchConfigurationName", "MinSize", "MaxSize"} {
		q.required(name)
	}
	g := c.configured(group{name: readName(q, "AutoScalingGroupName"), suspended: map[string]bool{}, created: c.now}, q)
	if c.groups[g.name] != nil {
		refuse("AlreadyExists", "AutoScalingGroup by this name already exists - A group with the name %s already exists", g.name)
	}
	g.arn = c.autoScalingARN(q, "autoScalingGroup", g.name)
	c.groups[g.name] = &g
	return ""
}

func (c *Cloud) letGo(g *group) {
	g.config.heldBy, g.config.heldUntil = g.name, c.now.Add(c.opts.ReleaseLag)
}

func (c *Cloud) updateGroup(q request) markup {
	g := c.group(q)
	next := c.configured(*g, q)
	if next.config != g.config {
		c.letGo(g)
	}
	*g = next
	return ""
}

func (c *Cloud) deleteGroup(q request) markup {
	g := c.group(q)
	members := c.membersOf(g)
	if !q.boolean("ForceDelete", false) && len(members) > 0 {
		refuse("ResourceInUse", "You cannot delete an AutoScalingGroup while there are instances still in the group.")
	}
	for _, i := range members {
		if i.State != shuttingDown {
			c.enter(i, shuttingDown, userShutdown, c.now)
		}
	}
	c.letGo(g)
	delete(c.groups, g.name)
	return ""
}

func (c *Cloud) attachInstances(q request) markup {
	g := c.group(q)
	added := lookup(q.requiredList("InstanceIds.member"), func(id string) *instance {
		i := c.instances[id]
		if i == nil || i.State != running || i.group != nil {
			refuse("ValidationError", "Instance %s does not exist, is not running or is already in a group.", id)
		}
		return i
	})
	if g.want+len(added) > g.most {
		refuse("ValidationError", "AutoScalingGroup %s has max-size=%d. To attach %d instances, please update the sizes.", g.name, g.most, len(added))
	}
	g.want += len(added)
	for _, i := range added {
		i.group, i.Tags["aws:autoscaling:groupName"] = g, g.name
	}
	return ""
}

func (c *Cloud) setProcesses(q request) markup {
	g := c.group(q)
	named := lookup(q.list("ScalingProcesses.member"), func(p string) string {
		if !slices.Contains(allProcesses, p) {
			refuse("ValidationError", "Invalid process name: %s", p)
		}
		return p
	})
	for _, p := range choose(len(named) > 0, named, allProcesses) {
		if q.action == "SuspendProcesses" {
			g.suspended[p] = true
		} else {
			delete(g.suspended, p)
		}
	}
	return ""
}

func (c *Cloud) describeGroups(q request) markup {
	return describeNamed(q, "AutoScalingGroupNames", "AutoScalingGroups", c.groups, func(g *group) markup {
		return join(
			text("AutoScalingGroupName", g.name), text("AutoScalingGroupARN", g.arn), stamp("CreatedTime", g.created),
			text("LaunchConfigurationName", g.config.Name), text("HealthCheckType", "EC2"), number("DefaultCooldown", 300),
			number("MinSize", g.least), number("MaxSize", g.most), number("DesiredCapacity", g.want),
			members("AvailabilityZones", g.zones, escape), text("VPCZoneIdentifier", g.subnets),
			members("SuspendedProcesses", slices.Sorted(maps.Keys(g.suspended)), func(p string) markup { return text("ProcessName", p) }),
			members("Instances", c.membersOf(g), func(i *instance) markup {
				return join(text("InstanceId", i.ID), text("AvailabilityZone", i.Placement.Zone), text("LifecycleState", "InService"),
					text("HealthStatus", choose(i.State == running, "Healthy", "Unhealthy")))
			}),
		)
	})
}

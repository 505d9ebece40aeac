package ec2test

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// vpcID is the default VPC, which holds every subnet and security group.
const vpcID = "vpc-0123456789abcdef0"

func defaultSubnet(zone string) string { return derivedID("subnet", zone) }

// subnetZone returns a subnet's zone. One that was never used is in the
// zone it is now wanted in, or else the region's first.
func (c *Cloud) subnetZone(id, region, wanted string) string {
	all := zones(region)
	if n := slices.IndexFunc(all, func(zone string) bool { return defaultSubnet(zone) == id }); n >= 0 {
		return all[n]
	}
	return cmp.Or(c.subnetZones[id], wanted, all[0])
}

func (c *Cloud) describeVPCs(q request) markup {
	ids := lookup(q.list("VpcId"), func(id string) string { return checkID(id, "vpc", "InvalidVpcID") })
	isDefault := func(id string) string { return strconv.FormatBool(id == vpcID) }
	return listing[string]{
		set: "vpcSet", maxPage: 1000,
		filters: map[string]func(string) string{"vpc-id": itself, "is-default": isDefault, "isDefault": isDefault},
		render: func(id string) markup {
			return join(text("vpcId", id), text("state", "available"), text("ownerId", account),
				text("instanceTenancy", "default"), flag("isDefault", id == vpcID))
		},
	}.reply(q, choose(len(ids) > 0, ids, []string{vpcID}))
}

func (c *Cloud) describeSubnets(q request) markup {
	ids := lookup(q.list("SubnetId"), func(id string) string { return checkID(id, "subnet", "InvalidSubnetID") })
	if len(ids) == 0 {
		ids = lookup(append(lookup(zones(q.region), defaultSubnet), slices.Sorted(maps.Keys(c.subnetZones))...), itself)
	}
	zone := func(id string) string { return c.subnetZone(id, q.region, "") }
	return listing[string]{
		set: "subnetSet", maxPage: 1000,
		filters: map[string]func(string) string{"subnet-id": itself, "availability-zone": zone},
		render: func(id string) markup {
			isDefault := id == defaultSubnet(zone(id))
			return join(text("subnetId", id), text("vpcId", vpcID), text("state", "available"), text("availabilityZone", zone(id)),
				flag("defaultForAz", isDefault), flag("mapPublicIpOnLaunch", isDefault))
		},
	}.reply(q, ids)
}

// groupID returns the id of the security group with the given name.
func (c *Cloud) groupID(name string) string {
	if id := "sg-" + strings.TrimPrefix(name, "group-"); strings.HasPrefix(name, "group-") && wellFormed(id, "sg") {
		return id
	}
	id := derivedID("sg", name)
	c.securityGroups[id] = name
	return id
}

// groupName is the inverse of groupID.
func (c *Cloud) groupName(id string) string {
	return cmp.Or(c.securityGroups[id], "group-"+strings.TrimPrefix(id, "sg-"))
}

// readGroupIDs returns an interface's groups. Their order is not kept.
func readGroupIDs(ids []string) []string {
	ids = lookup(ids, func(id string) string { return checkID(id, "sg", "InvalidGroupId") })
	if len(ids) > 5 {
		refuse("SecurityGroupsPerInterfaceLimitExceeded", "The maximum number of security groups per interface has been reached.")
	}
	slices.Sort(ids)
	return ids
}

func (c *Cloud) renderGroup(id string) markup {
	return text("groupId", id) + text("groupName", c.groupName(id))
}

func (c *Cloud) renderGroups(ids []string) markup { return items("groupSet", ids, c.renderGroup) }

func (c *Cloud) describeSecurityGroups(q request) markup {
	ids := lookup(q.list("GroupId"), func(id string) string { return checkID(id, "sg", "InvalidGroupId") })
	ids = append(ids, lookup(q.list("GroupName"), c.groupID)...)
	if len(ids) == 0 {
		names := slices.DeleteFunc(filterValues(q, "group-name"), func(name string) bool { return strings.ContainsAny(name, "*?") })
		ids = slices.Concat(lookup(append(names, "default"), c.groupID), filterValues(q, "group-id"), slices.Sorted(maps.Keys(c.securityGroups)))
		ids = slices.DeleteFunc(ids, func(id string) bool { return !wellFormed(id, "sg") || c.missing[id] || c.missing[c.groupName(id)] })
	}
	return listing[string]{
		set: "securityGroupInfo", maxPage: 1000,
		filters: map[string]func(string) string{"group-id": itself, "group-name": c.groupName, "vpc-id": func(string) string { return vpcID }},
		render:  func(id string) markup { return c.renderGroup(id) + text("vpcId", vpcID) + text("ownerId", account) },
	}.reply(q, lookup(ids, itself))
}

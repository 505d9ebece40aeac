package ec2test

import (
	"cmp"
	"maps"
	"slices"
)

func readZone(q request) string {
	zone := q.get("AvailabilityZone")
	if zone != "" && !slices.Contains(zones(q.region), zone) {
		refuse("InvalidParameterValue", "Invalid availability zone: [%s]", zone)
	}
	return zone
}

// place returns p changed as the request asks.
func (c *Cloud) place(p Placement, q request) Placement {
	p.Tenancy = q.oneOf("Tenancy", p.Tenancy, "default", "dedicated", "host")
	if p.Tenancy != "host" {
		p.Affinity, p.HostID, p.HostResourceGroup = "", "", ""
	}
	p.Affinity = q.oneOf("Affinity", p.Affinity, "default", "host")
	q.exclusive("HostId", "HostResourceGroupArn")
	if q.has("HostId") {
		p.HostID, p.HostResourceGroup = checkID(q.get("HostId"), "h", "InvalidHostID"), ""
	}
	if q.has("HostResourceGroupArn") {
		p.HostID, p.HostResourceGroup = "", q.required("HostResourceGroupArn")
	}

	if q.get("GroupName") != "" {
		q.exclusive("GroupName", "GroupId")
	}
	if q.has("GroupId") {
		p.Group, p.Partition = c.placementGroupName(q.get("GroupId")), 0
	} else if q.has("GroupName") && q.get("GroupName") != p.Group {
		p.Group, p.Partition = q.get("GroupName"), 0
	}
	strategy := c.placementGroups[p.Group]
	p.Partition = q.integer("PartitionNumber", cmp.Or(p.Partition, choose(strategy == "partition", 1, 0)), 1, 7)

	switch {
	case p.Tenancy != "host" && (p.HostID != "" || p.HostResourceGroup != "" || p.Affinity == "host"):
		refuse("InvalidParameterCombination", "A host, host resource group or host affinity requires a tenancy of host.")
	case p.Group != "" && p.Tenancy == "host", strategy == "spread" && p.Tenancy == "dedicated":
		refuse("InvalidParameterCombination", "The placement group '%s' cannot hold an instance with %s tenancy.", p.Group, p.Tenancy)
	case p.Partition != 0 && (p.Group == "" || strategy == "spread" || strategy == "cluster"):
		refuse("InvalidParameterCombination", "A partition number requires a placement group with the partition strategy.")
	}
	return p
}

func (c *Cloud) modifyPlacement(q request) markup {
	i := c.target(q, running, stopped)
	if len(q.values) == 1 {
		refuse("MissingParameter", "At least one of affinity, host ID, tenancy or placement group name must be specified.")
	}
	if len(q.values) > 2 || !q.has("Affinity") {
		i.mustBe(stopped)
	}
	onHost := i.Placement.Tenancy == "host"
	if i.kind.family == "t3" && q.has("Tenancy") && onHost != (q.get("Tenancy") == "host") {
		refuse("InvalidRequest", "The tenancy of a T3 instance cannot be changed to or from host.")
	}
	i.Placement = c.place(i.Placement, q)
	return returnTrue
}

func (p Placement) render() markup {
	return el("placement", text("availabilityZone", p.Zone), text("tenancy", p.Tenancy), text("groupName", p.Group),
		when(p.Group != "", text("groupId", placementGroupID(p.Group))), positive("partitionNumber", p.Partition),
		optional("affinity", p.Affinity), optional("hostId", p.HostID), optional("hostResourceGroupArn", p.HostResourceGroup))
}

// A group that is known only by id has that id for a name.
func placementGroupID(name string) string {
	return choose(wellFormed(name, "pg"), name, derivedID("pg", name))
}

func (c *Cloud) placementGroupName(id string) string {
	names := slices.Collect(maps.Keys(c.placementGroups))
	for _, i := range c.launched {
		names = append(names, i.Placement.Group)
	}
	if n := slices.IndexFunc(names, func(name string) bool { return placementGroupID(name) == id }); n >= 0 {
		return names[n]
	}
	return checkID(id, "pg", "InvalidPlacementGroupId")
}

func (c *Cloud) createPlacementGroup(q request) markup {
	name, strategy := q.required("GroupName"), q.oneOf("Strategy", "cluster", "cluster", "spread", "partition")
	if c.placementGroups[name] != "" {
		refuse("InvalidPlacementGroup.Duplicate", "The placement group '%s' already exists.", name)
	}
	c.placementGroups[name] = strategy
	return el("placementGroup", c.renderPlacementGroup(name))
}

func (c *Cloud) describePlacementGroups(q request) markup {
	names := append(q.list("GroupName"), lookup(q.list("GroupId"), c.placementGroupName)...)
	if len(names) == 0 {
		names = append(slices.Sorted(maps.Keys(c.placementGroups)), filterValues(q, "group-name")...)
	}
	return listing[string]{
		set: "placementGroupSet", render: c.renderPlacementGroup,
		filters: map[string]func(string) string{"group-name": itself},
	}.reply(q, lookup(names, itself))
}

// A group that was never created reads as partition, which forbids least.
func (c *Cloud) renderPlacementGroup(name string) markup {
	return join(text("groupName", name), text("groupId", placementGroupID(name)), text("state", "available"),
		text("strategy", cmp.Or(c.placementGroups[name], "partition")))
}

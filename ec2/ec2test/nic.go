package ec2test

import (
	"cmp"
	"slices"
	"strings"
)

// readNIC reads a new interface. The parameter that lists IPv6 addresses has
// two spellings.
func (c *Cloud) readNIC(q request, ipv6Param, zone string) *nic {
	n := &nic{region: q.region, description: q.get("Description")}
	n.SubnetID = checkID(cmp.Or(q.get("SubnetId"), defaultSubnet(cmp.Or(zone, q.region+"a"))), "subnet", "InvalidSubnetID")
	n.zone = c.subnetZone(n.SubnetID, q.region, zone)
	n.SourceDestCheck = true
	n.AssociatePublicIP = q.boolean("AssociatePublicIpAddress", q.action == "RunInstances" && n.SubnetID == defaultSubnet(n.zone))

	groups := append(q.list("SecurityGroupId"), lookup(q.list("SecurityGroup"), func(name string) string {
		return choose(wellFormed(name, "sg"), name, c.groupID(name))
	})...)
	if len(groups) == 0 {
		groups = []string{c.groupID("default")}
	}
	n.SecurityGroups = readGroupIDs(groups)

	var primary, secondary, v6 []string
	if q.get("PrivateIpAddress") != "" {
		primary = append(primary, q.get("PrivateIpAddress"))
	}
	for _, a := range q.each("PrivateIpAddresses") {
		if a.boolean("Primary", false) {
			primary = append(primary, a.required("PrivateIpAddress"))
		} else {
			secondary = append(secondary, a.required("PrivateIpAddress"))
		}
	}
	if len(primary) > 1 {
		refuse("InvalidParameterCombination", "Only one primary private IP address can be specified.")
	}
	for _, a := range q.each(ipv6Param) {
		v6 = append(v6, a.required("Ipv6Address"))
	}
	n.PrivateIP = c.claim(n, ipv4, primary, 1-len(primary))[0]
	n.SecondaryIPs = c.claim(n, ipv4, secondary, q.integer("SecondaryPrivateIpAddressCount", 0, 0, maxAddresses))
	n.IPv6Addresses = c.claim(n, ipv6, v6, q.integer("Ipv6AddressCount", 0, 0, maxAddresses))
	n.setPrimaryIPv6(q.boolean("PrimaryIpv6", false) || q.boolean("EnablePrimaryIpv6", false))
	return n
}

func (c *Cloud) addNIC(n *nic, tags map[string]string) {
	n.ID, n.Tags = c.newID("eni"), mergeTags(nil, tags)
	c.nics[n.ID], c.subnetZones[n.SubnetID] = n, n.zone
}

func (c *Cloud) plug(n *nic, i *instance, index int, deleteOnTermination bool) {
	n.instance, n.DeviceIndex, n.DeleteOnTermination = i, index, deleteOnTermination
	n.attachmentID, n.attachedAt = c.newID("eni-attach"), c.now
	i.nics = append(i.nics, n)
	slices.SortFunc(i.nics, func(a, b *nic) int { return a.DeviceIndex - b.DeviceIndex })
}

func (c *Cloud) unplug(n *nic) {
	n.instance, n.attachmentID, n.DeviceIndex, n.DeleteOnTermination = nil, "", 0, false
	c.refreshPublicIP(n)
}

func (n *nic) mustBeFree() {
	if n.instance != nil {
		refuse("InvalidNetworkInterface.InUse", "Interface: [%s] in use.", n.ID)
	}
}

func (c *Cloud) createNIC(q request) markup {
	q.required("SubnetId")
	n := c.readNIC(q, "Ipv6Addresses", "")
	c.addNIC(n, tagSpecifications(q, "network-interface")["network-interface"])
	return el("networkInterface", c.renderNIC(n))
}

func (c *Cloud) deleteNIC(q request) markup {
	n := c.nic(q.required("NetworkInterfaceId"))
	n.mustBeFree()
	c.removeNIC(n)
	return returnTrue
}

func (c *Cloud) attachNIC(q request) markup {
	n, i := c.nic(q.required("NetworkInterfaceId")), c.target(q, running, stopped)
	q.required("DeviceIndex")
	q.integer("NetworkCardIndex", 0, 0, 0)
	index := q.integer("DeviceIndex", 0, 0, maxInt)
	n.mustBeFree()
	switch {
	case slices.ContainsFunc(i.nics, func(o *nic) bool { return o.DeviceIndex == index }):
		refuse("InvalidParameterValue", "Instance '%s' already has an interface attached at device index '%d'.", i.ID, index)
	case len(i.nics) >= i.kind.nics:
		refuse("AttachmentLimitExceeded", "Interface count %d exceeds the limit for %s", len(i.nics)+1, i.Type)
	case n.zone != i.Placement.Zone:
		refuse("InvalidParameterCombination", "You may not attach a network interface to an instance if they are not in the same availability zone")
	}
	n.checkFits(i.kind, 0, 0)
	c.plug(n, i, index, false)
	return text("attachmentId", n.attachmentID)
}

func (c *Cloud) attachment(id string) *nic {
	for _, n := range c.nics {
		if n.attachmentID == id {
			return n
		}
	}
	refuse("InvalidAttachmentID.NotFound", "The attachment ID '%s' does not exist", id)
	return nil
}

func (c *Cloud) detachNIC(q request) markup {
	n := c.attachment(q.required("AttachmentId"))
	if n.DeviceIndex == 0 {
		refuse("OperationNotPermitted", "The network interface at device index 0 cannot be detached.")
	}
	n.instance.nics = slices.DeleteFunc(n.instance.nics, func(o *nic) bool { return o == n })
	c.unplug(n)
	return returnTrue
}

func (c *Cloud) modifyNIC(q request) markup {
	n := c.nic(q.required("NetworkInterfaceId"))
	switch soleAttribute(q, "NetworkInterfaceId") {
	case "SecurityGroupId":
		n.SecurityGroups = readGroupIDs(q.requiredList("SecurityGroupId"))
	case "SourceDestCheck":
		n.SourceDestCheck = q.boolean("SourceDestCheck.Value", true)
	case "Description":
		n.description = q.get("Description.Value")
	case "EnablePrimaryIpv6":
		n.setPrimaryIPv6(q.boolean("EnablePrimaryIpv6", false))
	case "AssociatePublicIpAddress":
		n.AssociatePublicIP = q.boolean("AssociatePublicIpAddress", false)
		c.refreshPublicIP(n)
	case "Attachment":
		if c.attachment(q.required("Attachment.AttachmentId")) != n {
			q.invalid("Attachment.AttachmentId")
		}
		n.DeleteOnTermination = q.boolean("Attachment.DeleteOnTermination", n.DeleteOnTermination)
	}
	return returnTrue
}

func (n *nic) instanceID() string {
	if n.instance == nil {
		return ""
	}
	return n.instance.ID
}

func (c *Cloud) describeNICs(q request) markup {
	return listing[*nic]{
		set: "networkInterfaceSet", ids: "NetworkInterfaceId", maxPage: 1000, render: c.renderNIC,
		filters: map[string]func(*nic) string{
			"network-interface-id":     func(n *nic) string { return n.ID },
			"subnet-id":                func(n *nic) string { return n.SubnetID },
			"private-ip-address":       func(n *nic) string { return n.PrivateIP },
			"attachment.attachment-id": func(n *nic) string { return n.attachmentID },
			"attachment.instance-id":   (*nic).instanceID,
		},
		tags: func(n *nic) map[string]string { return n.Tags },
	}.reply(q, selected(q.list("NetworkInterfaceId"), c.nics, c.nic))
}

func dashed(ip string) string { return strings.ReplaceAll(ip, ".", "-") }

func (n *nic) privateDomain() string {
	return choose(n.region == "us-east-1", ".ec2.internal", "."+n.region+".compute.internal")
}

func (n *nic) publicDNS() string {
	domain := choose(n.region == "us-east-1", "compute-1", n.region+".compute")
	return choose(n.PublicIP == "", "", "ec2-"+dashed(n.PublicIP)+"."+domain+".amazonaws.com")
}

func (c *Cloud) renderNIC(n *nic) markup {
	var association markup
	if n.PublicIP != "" {
		association = el("association", text("publicIp", n.PublicIP), text("publicDnsName", n.publicDNS()),
			text("ipOwnerId", choose(n.ElasticIP, account, "amazon")), c.renderElasticIDs(n))
	}
	return join(
		text("networkInterfaceId", n.ID), text("subnetId", n.SubnetID), text("vpcId", vpcID), text("ownerId", account),
		text("availabilityZone", n.zone), text("description", n.description), text("interfaceType", "interface"),
		text("status", choose(n.instance == nil, "available", "in-use")), flag("sourceDestCheck", n.SourceDestCheck),
		text("privateIpAddress", n.PrivateIP), text("privateDnsName", "ip-"+dashed(n.PrivateIP)+n.privateDomain()),
		c.renderGroups(n.SecurityGroups), renderTags(n.Tags), association,
		when(n.instance != nil, el("attachment", text("attachmentId", n.attachmentID), text("instanceId", n.instanceID()),
			number("deviceIndex", n.DeviceIndex), number("networkCardIndex", 0), text("status", "attached"),
			stamp("attachTime", n.attachedAt), flag("deleteOnTermination", n.DeleteOnTermination))),
		items("privateIpAddressesSet", append([]string{n.PrivateIP}, n.SecondaryIPs...), func(ip string) markup {
			return text("privateIpAddress", ip) + flag("primary", ip == n.PrivateIP) + when(ip == n.PrivateIP, association)
		}),
		items("ipv6AddressesSet", n.IPv6Addresses, func(ip string) markup {
			return text("ipv6Address", ip) + flag("isPrimaryIpv6", n.PrimaryIPv6 && ip == n.IPv6Addresses[0])
		}),
	)
}

func (c *Cloud) removeNIC(n *nic) {
	c.dropElasticIP(n)
	delete(c.nics, n.ID)
}

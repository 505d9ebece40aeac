package ec2test

func (c *Cloud) elasticIP(id string) *elasticIP {
	e := c.elasticIPs[id]
	if e == nil {
		refuse("InvalidAllocationID.NotFound", "The allocation ID '%s' does not exist", id)
	}
	return e
}

func (c *Cloud) allocateAddress(q request) markup {
	q.oneOf("Domain", "", "vpc")
	e := &elasticIP{id: c.newID("eipalloc"), address: c.newPublicIP()}
	c.elasticIPs[e.id] = e
	return e.render()
}

func (c *Cloud) releaseAddress(q request) markup {
	e := c.elasticIP(q.required("AllocationId"))
	if e.nic != nil {
		refuse("InvalidIPAddress.InUse", "Address %s is in use.", e.address)
	}
	delete(c.elasticIPs, e.id)
	return returnTrue
}

func (c *Cloud) associateAddress(q request) markup {
	e := c.elasticIP(q.required("AllocationId"))
	q.exclusive("InstanceId", "NetworkInterfaceId")
	var n *nic
	if q.has("NetworkInterfaceId") {
		n = c.nic(q.get("NetworkInterfaceId"))
	} else {
		n = c.target(q, running, stopped).onlyNIC()
	}
	if e.nic != nil {
		if e.nic != n && !q.boolean("AllowReassociation", true) {
			refuse("Resource.AlreadyAssociated", "resource %s is already associated with associate-id %s", e.id, e.associationID)
		}
		c.dropElasticIP(e.nic)
	}
	c.dropElasticIP(n)
	e.nic, e.associationID = n, c.newID("eipassoc")
	n.PublicIP, n.ElasticIP = e.address, true
	return returnTrue + text("associationId", e.associationID)
}

func (c *Cloud) disassociateAddress(q request) markup {
	id := q.required("AssociationId")
	for _, e := range c.elasticIPs {
		if e.associationID == id {
			c.dropElasticIP(e.nic)
			return returnTrue
		}
	}
	refuse("InvalidAssociationID.NotFound", "The association ID '%s' does not exist", id)
	return ""
}

func (c *Cloud) dropElasticIP(n *nic) {
	for _, e := range c.elasticIPs {
		if e.nic == n {
			e.nic, e.associationID = nil, ""
			n.PublicIP, n.ElasticIP = "", false
			c.refreshPublicIP(n)
		}
	}
}

func (c *Cloud) renderElasticIDs(n *nic) markup {
	for _, e := range c.elasticIPs {
		if e.nic == n {
			return text("allocationId", e.id) + text("associationId", e.associationID)
		}
	}
	return ""
}

func (e *elasticIP) instanceID() string {
	if e.nic == nil {
		return ""
	}
	return e.nic.instanceID()
}

func (e *elasticIP) render() markup {
	m := text("allocationId", e.id) + text("publicIp", e.address) + text("domain", "vpc")
	if e.nic == nil {
		return m
	}
	return join(m, text("associationId", e.associationID), optional("instanceId", e.instanceID()),
		text("networkInterfaceId", e.nic.ID), text("privateIpAddress", e.nic.PrivateIP))
}

func (c *Cloud) describeAddresses(q request) markup {
	return listing[*elasticIP]{
		set: "addressesSet", render: (*elasticIP).render,
		filters: map[string]func(*elasticIP) string{
			"public-ip":   func(e *elasticIP) string { return e.address },
			"instance-id": (*elasticIP).instanceID,
		},
	}.reply(q, selected(q.list("AllocationId"), c.elasticIPs, c.elasticIP))
}

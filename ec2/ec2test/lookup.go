package ec2test

func (c *Cloud) instance(id string) *instance {
	return mustExist(c.instances[checkID(id, "i", "InvalidInstanceID")], id)
}

func (c *Cloud) nic(id string) *nic {
	n := c.nics[checkID(id, "eni", "InvalidNetworkInterfaceId")]
	if n == nil {
		refuse("InvalidNetworkInterfaceID.NotFound", "The networkInterface ID '%s' does not exist", id)
	}
	return n
}

func (c *Cloud) volume(id string) *volume {
	v := c.volumes[checkID(id, "vol", "InvalidVolumeID")]
	if v == nil {
		refuse("InvalidVolume.NotFound", "The volume '%s' does not exist.", id)
	}
	return v
}

func (c *Cloud) spotRequest(id string) *spotRequest {
	s := c.spotRequests[id]
	if s == nil {
		refuse("InvalidSpotInstanceRequestID.NotFound", "The spot instance request ID '%s' does not exist", id)
	}
	return s
}

func mustExist(i *instance, id string) *instance {
	if i == nil {
		refuse("InvalidInstanceID.NotFound", "The instance ID '%s' does not exist", id)
	}
	return i
}

package ec2test

import (
	"maps"
	"slices"
	"time"
)

func (i *instance) snapshot() Instance {
	f := i.freeze()
	for _, v := range f.disks {
		f.Volumes = append(f.Volumes, v.Volume)
	}
	for _, n := range f.nics {
		f.Interfaces = append(f.Interfaces, n.NetworkInterface)
	}
	return f.Instance
}

// freeze returns a copy that later changes do not reach.
func (i *instance) freeze() *instance {
	f := *i
	f.UserData, f.Tags = slices.Clone(i.UserData), maps.Clone(i.Tags)
	f.disks, f.nics, f.views = nil, nil, nil
	for _, v := range i.disks {
		v := *v
		v.Tags = maps.Clone(v.Tags)
		f.disks = append(f.disks, &v)
	}
	for _, n := range i.nics {
		n := *n
		n.Tags, n.SecurityGroups = maps.Clone(n.Tags), slices.Clone(n.SecurityGroups)
		n.SecondaryIPs, n.IPv6Addresses = slices.Clone(n.SecondaryIPs), slices.Clone(n.IPv6Addresses)
		f.nics = append(f.nics, &n)
	}
	return &f
}

// publish records what lagging reads will come to see.
func (c *Cloud) publish(i *instance, at time.Time) {
	if c.opts.ReadLag <= 0 {
		return
	}
	for len(i.views) > 1 && c.due(i.views[1].from.Add(c.opts.ReadLag)) {
		i.views = i.views[1:]
	}
	i.views = append(i.views, view{at, i.freeze()})
}

// visible returns i as a read sees it, or nil if a read does not.
func (c *Cloud) visible(i *instance) *instance {
	if i.State == terminated && c.due(i.since().Add(time.Hour)) {
		return nil
	}
	if c.opts.ReadLag <= 0 {
		return i
	}
	for _, v := range slices.Backward(i.views) {
		if c.due(v.from.Add(c.opts.ReadLag)) {
			return v.instance
		}
	}
	return nil
}

func (c *Cloud) visibleInstance(id string) *instance {
	return mustExist(c.visible(c.instance(id)), id)
}

// target returns the request's instance, which must be in one of the states.
func (c *Cloud) target(q request, states ...string) *instance {
	i := c.instance(q.required("InstanceId"))
	i.mustBe(states...)
	return i
}

var instanceFilters = map[string]func(*instance) string{
	"instance-id":         func(i *instance) string { return i.ID },
	"instance-state-name": func(i *instance) string { return i.State },
	"instance-type":       func(i *instance) string { return i.Type },
	"image-id":            func(i *instance) string { return i.ImageID },
	"client-token":        func(i *instance) string { return i.clientToken },
	"availability-zone":   func(i *instance) string { return i.Placement.Zone },
}

func (i *instance) onlyNIC() *nic {
	i.mustBe(alive...)
	if len(i.nics) > 1 {
		refuse("InvalidInstanceID", "There are multiple interfaces attached to instance '%s'. Please specify an interface ID for the operation instead.", i.ID)
	}
	return i.nics[0]
}

// checkFeatures refuses a type that lacks something the instance has on.
func (i *instance) checkFeatures(t *instanceType) {
	switch {
	case i.EBSOptimized && t.is(noEBS):
		refuse("InvalidParameterCombination", "EBS-optimized instances are not supported for instance type %s.", t.name)
	case i.BandwidthWeighting != "default" && !t.is(weighting):
		refuse("InvalidParameterCombination", "The instance type %s does not support bandwidth weighting. Set it to default first.", t.name)
	case i.SEVSNP && !t.is(sevSNP):
		refuse("UnsupportedOperation", "The instance type %s does not support AMD SEV-SNP.", t.name)
	case i.Enclave && t.is(xen|burstable):
		refuse("InvalidParameterValue", "The instance type %s does not support Nitro Enclaves.", t.name)
	}
}

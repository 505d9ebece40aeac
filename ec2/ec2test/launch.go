package ec2test

import (
	"cmp"
	"regexp"
	"slices"
)

func (c *Cloud) runInstances(q request) markup {
	q.required("MinCount")
	q.required("MaxCount")
	count := q.integer("MaxCount", 0, q.integer("MinCount", 0, 1, maxInt), maxInt)
	if count > 1000 {
		refuse("InstanceLimitExceeded", "You have requested more instances (%d) than your current instance limit of 1000 allows.", count)
	}
	for name := range q.values {
		if count > 1 && singleUse.MatchString(name) {
			refuse("InvalidParameterCombination", "The parameter %s cannot be used to launch more than one instance.", name)
		}
	}
	reservationID := c.newID("r")
	instances := make([]*instance, count)
	for n := range instances {
		instances[n] = c.launch(q, reservationID)
	}
	return c.renderReservation(instances)
}

// singleUse matches the parameters that name something only one instance can have.
var singleUse = regexp.MustCompile(`(PrivateIpAddress|Ipv6Address|NetworkInterfaceId)$`)

// launch checks a request in full, and only then adds its instance.
func (c *Cloud) launch(q request, reservationID string) *instance {
	i := c.readInstance(q)
	i.reservationID = reservationID
	tags := tagSpecifications(q, "instance", "volume", "network-interface", "spot-instances-request")
	i.Tags = mergeTags(nil, tags["instance"])
	i.Metadata.checkKeys(i.Tags)
	i.spot = readSpot(q, i, tags["spot-instances-request"])

	nics := c.launchNICs(q, i)
	disks := c.launchVolumes(q, i)
	if i.Hibernation && (len(disks) == 0 || !disks[0].Encrypted) {
		refuse("UnsupportedHibernationConfiguration", "For hibernation, the root device volume must be encrypted.")
	}
	c.checkCanRun(i)

	i.ID = c.newID("i")
	c.instances[i.ID], c.launched = i, append(c.launched, i)
	for _, n := range nics {
		if n.ID == "" {
			c.addNIC(n.nic, tags["network-interface"])
		}
		c.plug(n.nic, i, n.index, n.deleteOnTermination)
	}
	for _, v := range disks {
		c.addVolume(v, i.Placement.Zone, tags["volume"])
		c.attach(v, i, v.Device)
	}
	if i.spot != nil {
		i.spot.id, i.spot.instance = c.newID("sir"), i
		c.spotRequests[i.spot.id] = i.spot
	}
	if i.profileARN != "" {
		i.associationID, i.associatedAt = c.newID("iip-assoc"), c.now
	}
	c.enter(i, pending, "", c.now)
	return i
}

// readInstance reads the settings that belong to the instance itself.
func (c *Cloud) readInstance(q request) *instance {
	t := catalogue[cmp.Or(q.get("InstanceType"), "m1.small")]
	if t == nil {
		refuse("InvalidParameterValue", "Invalid value '%s' for InstanceType.", q.get("InstanceType"))
	}
	i := &instance{kind: t, clientToken: q.get("ClientToken"), Instance: Instance{
		Type:                  t.name,
		KeyName:               q.get("KeyName"),
		UserData:              q.userData("UserData"),
		EBSOptimized:          q.boolean("EbsOptimized", false),
		Monitoring:            q.boolean("Monitoring.Enabled", false),
		DisableAPIStop:        q.boolean("DisableApiStop", false),
		DisableAPITermination: q.boolean("DisableApiTermination", false),
		ShutdownBehavior:      q.oneOf("InstanceInitiatedShutdownBehavior", "stop", "stop", "terminate"),
		AutoRecovery:          q.oneOf("MaintenanceOptions.AutoRecovery", "default", "default", "disabled"),
		BandwidthWeighting:    readWeighting(q.sub("NetworkPerformanceOptions"), t),
		Hibernation:           q.boolean("HibernationOptions.Configured", false),
		Enclave:               q.boolean("EnclaveOptions.Enabled", false),
		SEVSNP:                q.oneOf("CpuOptions.AmdSevSnp", "", "enabled", "disabled") == "enabled",
		CoreCount:             t.cores,
		ThreadsPerCore:        t.threads,
		HostnameType:          "ip-name",
	}}
	i.ImageID, i.image = c.launchImage(q)
	i.Metadata = c.launchMetadata(i.image).with(q.sub("MetadataOptions"))
	i.image.checkRunsOn(t, "InvalidParameterValue")
	i.checkFeatures(t)
	if i.Hibernation && i.Enclave {
		refuse("InvalidParameterCombination", "You can't enable hibernation and Nitro Enclaves on the same instance.")
	}
	if i.image.InstanceStore && i.DisableAPIStop {
		refuse("UnsupportedOperation", "Stop protection is not supported for instances with an instance-store root device.")
	}
	if cpus := q.sub("CpuOptions"); cpus.has("CoreCount") || cpus.has("ThreadsPerCore") {
		i.setCPUs(cpus)
	}
	i.setReservation(q.sub("CapacityReservationSpecification"))
	i.setPrivateDNS(q.sub("PrivateDnsNameOptions"), "HostnameType")
	if q.mentions("IamInstanceProfile") {
		i.Profile, i.profileARN = c.readProfile(q)
	}

	placement := q.sub("Placement")
	onHost := placement.get("HostId") != "" || placement.get("HostResourceGroupArn") != ""
	i.Placement = c.place(Placement{Zone: readZone(placement), Tenancy: choose(onHost, "host", "default")}, placement)

	i.CPUCredits = q.oneOf("CreditSpecification.CpuCredits", "", "standard", "unlimited")
	if i.CPUCredits != "" && !t.is(burstable) {
		refuse("InvalidParameterCombination", "The instance type %s does not support a credit specification.", t.name)
	}
	c.fillCredits(i)
	return i
}

// A port is an interface and how it is to be attached.
type port struct {
	*nic
	index               int
	deleteOnTermination bool
}

// launchNICs reads a launch's interfaces, and settles the zone by their subnets.
func (c *Cloud) launchNICs(q request, i *instance) []port {
	for _, name := range []string{"SubnetId", "SecurityGroupId", "SecurityGroup", "PrivateIpAddress", "Ipv6AddressCount", "Ipv6Address"} {
		q.exclusive("NetworkInterface", name)
	}
	q.exclusive("SecurityGroup", "SubnetId")
	specs := q.each("NetworkInterface")
	if len(specs) > i.kind.nics {
		refuse("AttachmentLimitExceeded", "Interface count %d exceeds the limit for %s", len(specs), i.Type)
	}
	var ports []port
	if len(specs) == 0 {
		ports = []port{{c.readNIC(q, "Ipv6Address", i.Placement.Zone), 0, true}}
	}
	for _, spec := range specs {
		spec.required("DeviceIndex")
		spec.integer("NetworkCardIndex", 0, 0, 0)
		p := port{index: spec.integer("DeviceIndex", 0, 0, maxInt)}
		existing := spec.has("NetworkInterfaceId")
		p.deleteOnTermination = spec.boolean("DeleteOnTermination", !existing)
		if spec.has("AssociatePublicIpAddress") && (existing || len(specs) > 1) {
			refuse("InvalidParameterCombination", "The associatePublicIPAddress parameter can only be specified for a single, new network interface.")
		}
		if existing {
			p.nic = c.nic(spec.get("NetworkInterfaceId"))
			p.mustBeFree()
			if p.deleteOnTermination {
				refuse("InvalidParameterCombination", "A network interface may not specify a network interface ID and delete on termination as true")
			}
		} else {
			p.nic = c.readNIC(spec, "Ipv6Addresses", i.Placement.Zone)
		}
		if slices.ContainsFunc(ports, func(o port) bool { return o.index == p.index || o.nic == p.nic }) {
			refuse("InvalidParameterValue", "Each network interface requires a unique device index.")
		}
		ports = append(ports, p)
	}
	if !slices.ContainsFunc(ports, func(p port) bool { return p.index == 0 }) {
		refuse("InvalidParameterValue", "When specifying network interfaces, you must include a device at index 0.")
	}
	for _, p := range ports {
		i.Placement.Zone = cmp.Or(i.Placement.Zone, p.zone)
		if p.zone != i.Placement.Zone {
			refuse("InvalidParameterValue", "Value (%s) for parameter availabilityZone is invalid. Subnet '%s' is in the availability zone %s", i.Placement.Zone, p.SubnetID, p.zone)
		}
		p.checkFits(i.kind, 0, 0)
		if p.index == 0 && p.ID == "" && q.boolean("EnablePrimaryIpv6", false) {
			p.setPrimaryIPv6(true)
		}
	}
	return ports
}

// launchVolumes reads a launch's volumes, the root first.
func (c *Cloud) launchVolumes(q request, i *instance) []*volume {
	var disks []*volume
	root := q
	root.values = nil
	for _, m := range readMappings(q, "BlockDeviceMapping") {
		switch device := m.get("DeviceName"); {
		case device == i.image.RootDeviceName && !i.image.InstanceStore:
			if m.has("NoDevice") || m.has("VirtualName") {
				refuse("InvalidBlockDeviceMapping", "The root device %s must be an EBS volume.", device)
			}
			root = m.sub("Ebs")
		case m.has("NoDevice") || m.has("VirtualName"):
		default:
			v := readVolume(m.sub("Ebs"), "VolumeSize", Volume{Type: "gp2", Encrypted: c.encryptsByDefault})
			v.Device = device
			disks = append(disks, v)
		}
	}
	if i.image.InstanceStore {
		return disks
	}
	v := readVolume(root, "VolumeSize", Volume{
		Type: i.image.RootType, Size: i.image.RootSize, SnapshotID: derivedID("snap", i.ImageID), Encrypted: i.image.Encrypted || c.encryptsByDefault,
	})
	v.Device = i.image.RootDeviceName
	if v.Size < i.image.RootSize {
		refuse("InvalidBlockDeviceMapping", "Volume of size %dGB is smaller than snapshot '%s', expect size >= %dGB", v.Size, v.SnapshotID, i.image.RootSize)
	}
	checkBootable(v.Type)
	return append([]*volume{v}, disks...)
}

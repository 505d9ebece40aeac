package ec2test

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

func (c *Cloud) visibleInstances(q request) []*instance {
	if ids := q.list("InstanceId"); len(ids) > 0 {
		return lookup(ids, c.visibleInstance)
	}
	var all []*instance
	for _, i := range c.launched {
		if v := c.visible(i); v != nil {
			all = append(all, v)
		}
	}
	return all
}

func (c *Cloud) describeInstances(q request) markup {
	return listing[*instance]{
		set: "reservationSet", ids: "InstanceId", filters: instanceFilters,
		tags:   func(i *instance) map[string]string { return i.Tags },
		render: func(i *instance) markup { return c.renderReservation([]*instance{i}) },
	}.reply(q, c.visibleInstances(q))
}

func (c *Cloud) describeInstanceStatus(q request) markup {
	all := c.visibleInstances(q)
	if !q.boolean("IncludeAllInstances", false) {
		all = slices.DeleteFunc(all, func(i *instance) bool { return i.State != running })
	}
	return listing[*instance]{
		set: "instanceStatusSet", ids: "InstanceId",
		filters: map[string]func(*instance) string{"instance-state-name": instanceFilters["instance-state-name"]},
		render: func(i *instance) markup {
			status := text("status", choose(i.State == running, "ok", "not-applicable"))
			return join(text("instanceId", i.ID), text("availabilityZone", i.Placement.Zone),
				renderState("instanceState", i.State), el("instanceStatus", status), el("systemStatus", status))
		},
	}.reply(q, all)
}

func (c *Cloud) describeInstanceAttribute(q request) markup {
	i := c.visibleInstance(q.required("InstanceId"))
	name := q.required("Attribute")
	var value markup
	switch name {
	case "instanceType":
		value = el(name, text("value", i.Type))
	case "userData":
		value = el(name, optional("value", base64.StdEncoding.EncodeToString(i.UserData)))
	case "disableApiStop":
		value = el(name, flag("value", i.DisableAPIStop))
	case "disableApiTermination":
		value = el(name, flag("value", i.DisableAPITermination))
	case "ebsOptimized":
		value = el(name, flag("value", i.EBSOptimized))
	case "instanceInitiatedShutdownBehavior":
		value = el(name, text("value", i.ShutdownBehavior))
	case "rootDeviceName":
		value = el(name, when(!i.image.InstanceStore, text("value", i.image.RootDeviceName)))
	case "blockDeviceMapping":
		value = i.renderDisks()
	case "sourceDestCheck":
		value = el(name, flag("value", i.onlyNIC().SourceDestCheck))
	case "groupSet":
		value = c.renderGroups(i.onlyNIC().SecurityGroups)
	default:
		q.invalid("Attribute")
	}
	return text("instanceId", i.ID) + value
}

func (c *Cloud) renderReservation(instances []*instance) markup {
	return join(text("reservationId", instances[0].reservationID), text("ownerId", account),
		el("groupSet"), items("instancesSet", instances, c.renderInstance))
}

func (c *Cloud) renderInstance(i *instance) markup {
	reasonCode, _, _ := strings.Cut(i.stateReason, ":")
	target := choose(strings.HasPrefix(i.CapacityReservation, "arn:"), "capacityReservationResourceGroupArn", "capacityReservationId")
	var spot markup
	if i.spot != nil {
		spot = text("instanceLifecycle", "spot") + text("spotInstanceRequestId", i.spot.id)
	}
	return join(
		text("instanceId", i.ID), text("imageId", i.ImageID), text("instanceType", i.Type), optional("keyName", i.KeyName),
		renderState("instanceState", i.State), stamp("launchTime", i.startedAt), text("clientToken", i.clientToken),
		when(i.stateReason != "", el("stateReason", text("code", reasonCode), text("message", i.stateReason))),
		text("architecture", i.image.Architecture), text("virtualizationType", "hvm"), text("hypervisor", "xen"),
		text("platformDetails", "Linux/UNIX"), flag("enaSupport", !i.image.NoENA), flag("ebsOptimized", i.EBSOptimized),
		text("rootDeviceType", i.image.rootDeviceType()),
		when(!i.image.InstanceStore, text("rootDeviceName", i.image.RootDeviceName)),
		i.renderDisks(), i.Placement.render(), c.renderNetwork(i), spot,
		when(len(i.Tags) > 0, renderTags(i.Tags)), i.renderProfile(),
		c.renderMonitoring(i, c.due(i.monitoringReady)),
		el("metadataOptions", i.Metadata.render(!i.metadataAwaitsStart && c.due(i.metadataReady))),
		el("cpuOptions", number("coreCount", i.CoreCount), number("threadsPerCore", i.ThreadsPerCore), when(i.SEVSNP, text("amdSevSnp", "enabled"))),
		el("capacityReservationSpecification", optional("capacityReservationPreference", i.CapacityReservationPreference),
			when(i.CapacityReservation != "", el("capacityReservationTarget", text(target, i.CapacityReservation)))),
		el("hibernationOptions", flag("configured", i.Hibernation)),
		el("enclaveOptions", flag("enabled", i.Enclave)),
		el("maintenanceOptions", text("autoRecovery", i.AutoRecovery)),
		el("networkPerformanceOptions", text("bandwidthWeighting", i.BandwidthWeighting)),
		el("privateDnsNameOptions", text("hostnameType", i.HostnameType),
			flag("enableResourceNameDnsARecord", i.DNSARecord), flag("enableResourceNameDnsAAAARecord", i.DNSAAAARecord)),
	)
}

func (i *instance) renderDisks() markup {
	return items("blockDeviceMapping", i.disks, func(v *volume) markup {
		return text("deviceName", v.Device) + el("ebs", text("volumeId", v.ID), text("status", "attached"),
			stamp("attachTime", v.attachedAt), flag("deleteOnTermination", v.DeleteOnTermination))
	})
}

func (c *Cloud) renderNetwork(i *instance) markup {
	if len(i.nics) == 0 {
		return el("privateDnsName") + el("dnsName")
	}
	// EC2 promises no order, so put the primary where it is least expected.
	primary, nics := i.nics[0], slices.Clone(i.nics)
	slices.Reverse(nics)
	host := choose(i.HostnameType == "resource-name", i.ID, "")
	return join(
		text("subnetId", primary.SubnetID), text("vpcId", vpcID), text("privateIpAddress", primary.PrivateIP),
		text("privateDnsName", cmp.Or(host, "ip-"+dashed(primary.PrivateIP))+primary.privateDomain()),
		optional("ipAddress", primary.PublicIP), text("dnsName", primary.publicDNS()),
		when(primary.PrimaryIPv6, text("ipv6Address", first(primary.IPv6Addresses))),
		flag("sourceDestCheck", primary.SourceDestCheck), c.renderGroups(primary.SecurityGroups),
		items("networkInterfaceSet", nics, c.renderNIC))
}

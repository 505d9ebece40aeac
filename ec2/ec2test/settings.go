package ec2test

import (
	"strings"
)

var defaultMetadata = MetadataOptions{"enabled", "optional", 1, "disabled", "disabled"}

func (m MetadataOptions) with(q request) MetadataOptions {
	return MetadataOptions{
		Endpoint:     q.oneOf("HttpEndpoint", m.Endpoint, "enabled", "disabled"),
		Tokens:       q.oneOf("HttpTokens", m.Tokens, "optional", "required"),
		HopLimit:     q.integer("HttpPutResponseHopLimit", m.HopLimit, 1, 64),
		ProtocolIPv6: q.oneOf("HttpProtocolIpv6", m.ProtocolIPv6, "enabled", "disabled"),
		Tags:         q.oneOf("InstanceMetadataTags", m.Tags, "enabled", "disabled"),
	}
}

func (m MetadataOptions) render(applied bool) markup {
	return join(text("state", choose(applied, "applied", "pending")),
		text("httpEndpoint", m.Endpoint), text("httpTokens", m.Tokens), number("httpPutResponseHopLimit", m.HopLimit),
		text("httpProtocolIpv6", m.ProtocolIPv6), text("instanceMetadataTags", m.Tags))
}

func (c *Cloud) modifyMetadataOptions(q request) markup {
	i := c.target(q, running, stopped)
	next := i.Metadata.with(q)
	next.checkKeys(i.Tags)
	i.Metadata, i.metadataReady, i.metadataAwaitsStart = next, c.now.Add(c.opts.SettleTime), i.State == stopped
	return text("instanceId", i.ID) + el("instanceMetadataOptions", next.render(false))
}

func (c *Cloud) setMonitoring(q request) markup {
	all := lookup(q.requiredList("InstanceId"), c.instance)
	for _, i := range all {
		i.mustBe(alive...)
	}
	on := q.action == "MonitorInstances"
	return items("instancesSet", all, func(i *instance) markup {
		settled := i.Monitoring == on && c.due(i.monitoringReady)
		if i.Monitoring != on {
			i.Monitoring, i.monitoringReady = on, c.now.Add(c.opts.SettleTime)
		}
		return text("instanceId", i.ID) + c.renderMonitoring(i, settled)
	})
}

func (c *Cloud) renderMonitoring(i *instance, settled bool) markup {
	state := choose(i.Monitoring, "pending", "disabling")
	if settled {
		state = choose(i.Monitoring, "enabled", "disabled")
	}
	return el("monitoring", text("state", state))
}

func (i *instance) setCPUs(q request) {
	q.required("CoreCount")
	q.required("ThreadsPerCore")
	cores, threads := q.integer("CoreCount", 0, 1, maxInt), q.integer("ThreadsPerCore", 0, 1, maxInt)
	if i.kind.is(fixedCPU) {
		refuse("UnsupportedOperation", "The instance type %s does not support specifying CpuOptions.", i.Type)
	}
	if !i.kind.takesCPUs(cores, threads) {
		refuse("InvalidParameterValue", "A CoreCount of %d with a ThreadsPerCore of %d is not valid for the %s instance type.", cores, threads, i.Type)
	}
	i.CoreCount, i.ThreadsPerCore = cores, threads
	i.customCPUs = cores != i.kind.cores || threads != i.kind.threads
}

func (c *Cloud) modifyCPUOptions(q request) markup {
	i := c.target(q, stopped)
	i.setCPUs(q)
	return text("instanceId", i.ID) + number("coreCount", i.CoreCount) + number("threadsPerCore", i.ThreadsPerCore)
}

func (c *Cloud) modifyMaintenanceOptions(q request) markup {
	i := c.target(q, alive...)
	i.AutoRecovery = q.oneOf("AutoRecovery", i.AutoRecovery, "default", "disabled")
	return text("instanceId", i.ID) + text("autoRecovery", i.AutoRecovery)
}

func readWeighting(q request, t *instanceType) string {
	w := q.oneOf("BandwidthWeighting", "default", "default", "vpc-1", "ebs-1")
	if w != "default" && !t.is(weighting) {
		refuse("InvalidParameterCombination", "The instance type %s does not support bandwidth weighting.", t.name)
	}
	return w
}

func (c *Cloud) modifyNetworkPerformance(q request) markup {
	i := c.target(q, stopped)
	q.required("BandwidthWeighting")
	i.BandwidthWeighting = readWeighting(q, i.kind)
	return text("instanceId", i.ID) + text("bandwidthWeighting", i.BandwidthWeighting)
}

func (i *instance) setReservation(q request) {
	const id, arn = "CapacityReservationTarget.CapacityReservationId", "CapacityReservationTarget.CapacityReservationResourceGroupArn"
	q.exclusive(id, arn)
	if q.has(id) {
		checkID(q.get(id), "cr", "InvalidCapacityReservationId")
	}
	if q.has(arn) && !strings.HasPrefix(q.get(arn), "arn:") {
		q.invalid(arn)
	}
	target := q.get(id) + q.get(arn)
	preference := q.oneOf("CapacityReservationPreference", choose(target == "", "open", ""), "open", "none", "capacity-reservations-only")
	if target != "" && (preference == "open" || preference == "none") {
		refuse("InvalidParameterCombination", "A Capacity Reservation target cannot be used with the preference '%s'.", preference)
	}
	i.CapacityReservation, i.CapacityReservationPreference = target, preference
}

func (c *Cloud) modifyCapacityReservation(q request) markup {
	const name = "CapacityReservationSpecification"
	i := c.target(q, stopped)
	if !q.mentions(name) {
		q.missing(name)
	}
	i.setReservation(q.sub(name))
	return returnTrue
}

func (i *instance) setPrivateDNS(q request, hostnameType string) {
	i.HostnameType, i.DNSARecord, i.DNSAAAARecord = q.oneOf(hostnameType, i.HostnameType, "ip-name", "resource-name"),
		q.boolean("EnableResourceNameDnsARecord", i.DNSARecord),
		q.boolean("EnableResourceNameDnsAAAARecord", i.DNSAAAARecord)
}

func (c *Cloud) modifyPrivateDNS(q request) markup {
	const hostnameType = "PrivateDnsHostnameType"
	i := c.target(q, alive...)
	if q.has(hostnameType) && q.get(hostnameType) != i.HostnameType {
		i.mustBe(stopped)
	}
	i.setPrivateDNS(q, hostnameType)
	return returnTrue
}

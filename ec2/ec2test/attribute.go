package ec2test

import (
	"net/url"
	"strings"
)

// byField rewrites the Attribute and Value form of ModifyInstanceAttribute as
// the form with a field for each attribute.
func byField(q request) request {
	name := q.get("Attribute")
	if name == "" {
		return q
	}
	field := strings.ToUpper(name[:1]) + name[1:]
	if name == "groupSet" {
		field = "GroupId"
	}
	values := url.Values{}
	for k, v := range q.values {
		if k != "Attribute" && k != "Value" {
			values[k] = v
		}
	}
	if q.has("Value") {
		q.oneOf("Attribute", "", "userData", "disableApiTermination", "instanceInitiatedShutdownBehavior", "instanceType", "disableApiStop")
		values.Set(field+".Value", q.get("Value"))
	} else if !q.mentions(field) {
		q.missing("Value")
	}
	q.values = values
	return q
}

func (c *Cloud) modifyInstanceAttribute(q request) markup {
	i := c.target(q, alive...)
	q = byField(q)
	switch soleAttribute(q, "InstanceId") {
	case "InstanceType":
		c.resize(i, q.get("InstanceType.Value"))
	case "UserData":
		i.mustBe(stopped)
		i.UserData = q.userData("UserData.Value")
	case "EbsOptimized":
		i.mustBe(stopped)
		next := *i
		next.EBSOptimized = q.boolean("EbsOptimized.Value", false)
		next.checkFeatures(i.kind)
		i.EBSOptimized = next.EBSOptimized
	case "DisableApiStop":
		i.refuseSpot("disableApiStop")
		on := q.boolean("DisableApiStop.Value", false)
		if on && i.image.InstanceStore {
			refuse("UnsupportedOperation", "Stop protection is not supported for instances with an instance-store root device.")
		}
		if i.DisableAPIStop && !on {
			i.protectedUntil = c.now.Add(c.opts.ProtectionLag)
		}
		i.DisableAPIStop = on
	case "DisableApiTermination":
		i.refuseSpot("disableApiTermination")
		i.DisableAPITermination = q.boolean("DisableApiTermination.Value", false)
	case "InstanceInitiatedShutdownBehavior":
		i.ShutdownBehavior = q.oneOf("InstanceInitiatedShutdownBehavior.Value", "", "stop", "terminate")
	case "SourceDestCheck":
		i.onlyNIC().SourceDestCheck = q.boolean("SourceDestCheck.Value", true)
	case "GroupId":
		i.onlyNIC().SecurityGroups = readGroupIDs(q.requiredList("GroupId"))
	case "BlockDeviceMapping":
		i.setDeleteOnTermination(q.each("BlockDeviceMapping"))
	default:
		q.missing("Attribute")
	}
	return returnTrue
}

func (i *instance) refuseSpot(attribute string) {
	if i.spot != nil {
		refuse("UnsupportedOperation", "Modifying '%s' is not supported for spot instances.", attribute)
	}
}

func (c *Cloud) resize(i *instance, name string) {
	i.refuseSpot("instanceType")
	i.mustBe(stopped)
	t := catalogue[name]
	switch {
	case t == nil:
		refuse("InvalidInstanceAttributeValue", "The instanceType '%s' is not valid.", name)
	case t.family != i.kind.family && (t.is(cards) || i.kind.is(cards)):
		refuse("InvalidInstanceAttributeValue", "Modifying the instance type from %s to %s is not allowed.", i.Type, name)
	case strings.Contains(i.stateReason, "Hibernate"):
		refuse("IncorrectInstanceState", "The instance type of the hibernated instance '%s' cannot be changed.", i.ID)
	case len(i.nics) > t.nics:
		refuse("AttachmentLimitExceeded", "Interface count %d exceeds the limit for %s", len(i.nics), name)
	}
	i.image.checkRunsOn(t, "InvalidInstanceAttributeValue")
	i.checkFeatures(t)
	for _, n := range i.nics {
		n.checkFits(t, 0, 0)
	}
	i.kind, i.Type, i.resizedAt = t, name, c.now
	// CPU options carry over only if the new type can honour them.
	if !i.customCPUs || !t.takesCPUs(i.CoreCount, i.ThreadsPerCore) {
		i.CoreCount, i.ThreadsPerCore, i.customCPUs = t.cores, t.threads, false
	}
	c.fillCredits(i)
}

func (i *instance) setDeleteOnTermination(mappings []request) {
	next := map[*volume]bool{}
	for _, m := range mappings {
		v := i.diskAt(m.required("DeviceName"))
		if v == nil || m.has("Ebs.VolumeId") && m.get("Ebs.VolumeId") != v.ID {
			refuse("InvalidInstanceAttributeValue", "No device is currently mapped at %s", m.get("DeviceName"))
		}
		next[v] = m.boolean("Ebs.DeleteOnTermination", true)
	}
	for v, on := range next {
		v.DeleteOnTermination = on
	}
}

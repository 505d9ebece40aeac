package ec2test

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// volumeTypes holds the limits of each type. Those with no highest IOPS take none.
var volumeTypes = map[string]struct{ minSize, maxSize, minIOPS, maxIOPS, iopsPerGiB int }{
	"standard": {minSize: 1, maxSize: 1024},
	"gp2":      {minSize: 1, maxSize: 16384},
	"st1":      {minSize: 125, maxSize: 16384},
	"sc1":      {minSize: 125, maxSize: 16384},
	"gp3":      {1, 65536, 3000, 80000, 500},
	"gp3a":     {1, 65536, 1000, 80000, 500},
	"io1":      {4, 16384, 100, 64000, 50},
	"io2":      {4, 65536, 100, 256000, 1000},
	"io2a":     {4, 65536, 100, 256000, 1000},
}

// reshape returns v with the type, size and speeds that the request asks for.
// Speeds that it leaves out are kept only if the type is, except that throughput
// passes between gp3 and gp3a.
func reshape(q request, sizeParam string, v Volume) Volume {
	kind := cmp.Or(q.get("VolumeType"), v.Type)
	limits, ok := volumeTypes[kind]
	if !ok {
		q.invalid("VolumeType")
	}
	gp3 := strings.HasPrefix(kind, "gp3")
	if kind != v.Type {
		v.Type, v.IOPS, v.Throughput = kind, 0, choose(gp3, v.Throughput, 0)
	}
	v.Size = q.integer(sizeParam, v.Size, 1, maxInt)
	bad := q.code("InvalidParameterValue")
	if v.Size < limits.minSize || v.Size > limits.maxSize {
		refuse(bad, "A %s volume must be between %d GiB and %d GiB in size.", kind, limits.minSize, limits.maxSize)
	}
	if q.has("Iops") && limits.maxIOPS == 0 {
		refuse(q.code("InvalidParameterCombination"), "The parameter iops is not supported for %s volumes.", kind)
	}
	if q.has("Throughput") && !gp3 {
		refuse(q.code("InvalidParameterCombination"), "The parameter throughput is not supported for %s volumes.", kind)
	}
	if kind == "gp2" {
		v.IOPS = min(max(3*v.Size, 100), 16000)
	}
	if limits.maxIOPS > 0 {
		v.IOPS = q.integer("Iops", cmp.Or(v.IOPS, 3000), limits.minIOPS, limits.maxIOPS)
		if v.IOPS > max(limits.iopsPerGiB*v.Size, choose(gp3, 3000, limits.minIOPS)) {
			refuse(bad, "Iops to volume size ratio of %d is too high; maximum is %d.", v.IOPS/v.Size, limits.iopsPerGiB)
		}
	}
	if gp3 {
		v.Throughput = q.integer("Throughput", cmp.Or(v.Throughput, 125), 125, 2000)
		if 4*v.Throughput > v.IOPS {
			refuse(bad, "Throughput (MiBps) to iops ratio is too high; maximum is 0.25 MiBps per iops.")
		}
	}
	return v
}

// readVolume reads a new volume. One that must be encrypted is, whatever the request says.
func readVolume(q request, sizeParam string, v Volume) *volume {
	if id := q.get("SnapshotId"); id != "" {
		if !wellFormed(id, "snap") {
			refuse(q.code("InvalidSnapshotID.Malformed"), "Invalid id: %q (expecting \"snap-...\")", id)
		}
		v.SnapshotID, v.Size = id, cmp.Or(v.Size, snapshotSize)
	}
	if v.Size == 0 && !q.has(sizeParam) {
		q.missing("size or snapshotId")
	}
	if strings.HasPrefix(q.get("VolumeType"), "io") {
		q.required("Iops")
	}
	v = reshape(q, sizeParam, v)
	v.DeleteOnTermination, v.Encrypted = q.boolean("DeleteOnTermination", true), q.boolean("Encrypted", false) || v.Encrypted
	if q.get("KmsKeyId") != "" && !v.Encrypted {
		refuse("InvalidParameterDependency", "The parameter KmsKeyId requires the parameter Encrypted to be set.")
	}
	if v.Encrypted {
		v.KMSKey = keyARN(q.region, cmp.Or(q.get("KmsKeyId"), "alias/aws/ebs"))
	}
	return &volume{Volume: v}
}

var kmsKey = regexp.MustCompile(`^(arn:[\w-]+:kms:[\w-]+:\d{12}:)?(?:alias/([\w/-]+)|(?:key/)?([\w-]+))$`)

// keyARN returns the ARN of the key that an id, alias or ARN of either names.
func keyARN(region, key string) string {
	m := kmsKey.FindStringSubmatch(key)
	if m == nil {
		refuse("InvalidParameterValue", "Value (%s) for parameter kmsKeyId is invalid.", key)
	}
	prefix, alias, id := cmp.Or(m[1], "arn:aws:kms:"+region+":"+account+":"), m[2], m[3]
	if alias != "" {
		hex := strings.TrimPrefix(derivedID("", alias), "-0")
		id = hex[:8] + "-" + hex[8:12] + "-4000-8000-00000000" + hex[12:]
	}
	return prefix + "key/" + id
}

func checkBootable(kind string) {
	if kind == "st1" || kind == "sc1" {
		refuse("InvalidParameterCombination", "A %s volume cannot be a boot volume.", kind)
	}
}

func (c *Cloud) addVolume(v *volume, zone string, tags map[string]string) {
	v.ID, v.zone, v.createdAt, v.Tags = c.newID("vol"), zone, c.now, mergeTags(nil, tags)
	c.volumes[v.ID] = v
}

func (c *Cloud) attach(v *volume, i *instance, device string) {
	v.instance, v.Device, v.attachedAt = i, device, c.now
	i.disks = append(i.disks, v)
	order := func(v *volume) string { return choose(v.isRoot(), "", v.Device) }
	slices.SortFunc(i.disks, func(a, b *volume) int { return cmp.Compare(order(a), order(b)) })
}

func (v *volume) detach() { v.instance, v.Device, v.DeleteOnTermination = nil, "", false }

func (v *volume) isRoot() bool {
	return v.instance != nil && !v.instance.image.InstanceStore && v.Device == v.instance.image.RootDeviceName
}

func (i *instance) diskAt(device string) *volume {
	if n := slices.IndexFunc(i.disks, func(v *volume) bool { return v.Device == device }); n >= 0 {
		return i.disks[n]
	}
	return nil
}

func (c *Cloud) createVolume(q request) markup {
	q.required("AvailabilityZone")
	v := readVolume(q, "Size", Volume{Type: "gp2", Encrypted: c.encryptsByDefault})
	v.DeleteOnTermination, v.creating = false, c.opts.CreateVolumeTime > 0
	c.addVolume(v, readZone(q), tagSpecifications(q, "volume")["volume"])
	return v.render()
}

func (v *volume) mustBeFree() {
	if v.instance != nil {
		refuse("VolumeInUse", "Volume %s is currently attached to %s", v.ID, v.instance.ID)
	}
}

func (c *Cloud) deleteVolume(q request) markup {
	v := c.volume(q.required("VolumeId"))
	v.mustBeFree()
	delete(c.volumes, v.ID)
	return returnTrue
}

func (c *Cloud) attachVolume(q request) markup {
	v, i, device := c.volume(q.required("VolumeId")), c.instance(q.required("InstanceId")), q.required("Device")
	v.mustBeFree()
	switch {
	case v.creating:
		refuse("IncorrectState", "%s is not 'available'.", v.ID)
	case i.State != running && i.State != stopped:
		refuse("IncorrectState", "Instance '%s' is not 'running'.", i.ID)
	case v.zone != i.Placement.Zone:
		refuse("InvalidVolume.ZoneMismatch", "The volume '%s' is not in the same availability zone as instance '%s'", v.ID, i.ID)
	case i.diskAt(device) != nil:
		refuse("InvalidParameterValue", "Invalid value '%s' for unixDevice. Attachment point %[1]s is already in use", device)
	}
	c.attach(v, i, device)
	return v.renderAttachment("attaching")
}

func (c *Cloud) detachVolume(q request) markup {
	v := c.volume(q.required("VolumeId"))
	i := v.instance
	switch {
	case i == nil:
		refuse("IncorrectState", "Volume '%s' is in the 'available' state.", v.ID)
	case cmp.Or(q.get("InstanceId"), i.ID) != i.ID, cmp.Or(q.get("Device"), v.Device) != v.Device:
		refuse("InvalidAttachment.NotFound", "The volume '%s' is not attached to that instance and device.", v.ID)
	case v.isRoot() && i.State != stopped:
		refuse("IncorrectState", "Unable to detach root volume '%s' from instance '%s'", v.ID, i.ID)
	}
	reply := v.renderAttachment("detaching")
	i.disks = slices.DeleteFunc(i.disks, func(d *volume) bool { return d == v })
	v.detach()
	return reply
}

func (v *volume) status() string {
	return choose(v.creating, "creating", choose(v.instance == nil, "available", "in-use"))
}

func (v *volume) instanceID() string {
	if v.instance == nil {
		return ""
	}
	return v.instance.ID
}

func (v *volume) renderAttachment(status string) markup {
	return join(text("volumeId", v.ID), text("instanceId", v.instanceID()), text("device", v.Device), text("status", status),
		stamp("attachTime", v.attachedAt), flag("deleteOnTermination", v.DeleteOnTermination))
}

func (v *volume) render() markup {
	return join(text("volumeId", v.ID), text("volumeType", v.Type), number("size", v.Size), positive("iops", v.IOPS),
		positive("throughput", v.Throughput), flag("encrypted", v.Encrypted), optional("kmsKeyId", v.KMSKey),
		text("snapshotId", v.SnapshotID), text("availabilityZone", v.zone), text("status", v.status()),
		stamp("createTime", v.createdAt), flag("multiAttachEnabled", false), when(len(v.Tags) > 0, renderTags(v.Tags)),
		el("attachmentSet", when(v.instance != nil, el("item", v.renderAttachment("attached")))))
}

func (c *Cloud) describeVolumes(q request) markup {
	return listing[*volume]{
		set: "volumeSet", ids: "VolumeId", render: (*volume).render,
		filters: map[string]func(*volume) string{
			"volume-id":              func(v *volume) string { return v.ID },
			"status":                 (*volume).status,
			"attachment.instance-id": (*volume).instanceID,
			"attachment.device":      func(v *volume) string { return v.Device },
		},
		tags: func(v *volume) map[string]string { return v.Tags },
	}.reply(q, selected(q.list("VolumeId"), c.volumes, c.volume))
}

var virtualName = regexp.MustCompile(`^ephemeral\d+$`)

// readMappings returns the block device mappings under name, checked for what
// EC2 and Auto Scaling both demand.
func readMappings(q request, name string) []request {
	mappings, seen := q.each(name), map[string]bool{}
	for _, m := range mappings {
		device := m.required("DeviceName")
		if seen[device] {
			refuse(q.code("InvalidBlockDeviceMapping"), "The device '%s' is used in more than one block-device mapping", device)
		}
		seen[device] = true
		if m.has("VirtualName") && !virtualName.MatchString(m.get("VirtualName")) {
			refuse(q.code("InvalidBlockDeviceMapping"), "Invalid virtual name %s", strconv.Quote(m.get("VirtualName")))
		}
		m.exclusive("Ebs", "VirtualName")
	}
	return mappings
}

package ec2test

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

func (l *launchConfig) snapshot() LaunchConfiguration {
	s := l.LaunchConfiguration
	s.SecurityGroups, s.UserData, s.BlockDevices = slices.Clone(s.SecurityGroups), slices.Clone(s.UserData), slices.Clone(s.BlockDevices)
	s.AssociatePublicIP = cloneBool(s.AssociatePublicIP)
	for n := range s.BlockDevices {
		d := &s.BlockDevices[n]
		d.Encrypted, d.DeleteOnTermination = cloneBool(d.Encrypted), cloneBool(d.DeleteOnTermination)
	}
	return s
}

func cloneBool(p *bool) *bool {
	if p == nil {
		return nil
	}
	b := *p
	return &b
}

func readOptionalBool(q request, name string) *bool {
	b := q.boolean(name, false)
	return choose(q.has(name), &b, nil)
}

func optionalFlag(name string, b *bool) markup {
	if b == nil {
		return ""
	}
	return flag(name, *b)
}

func readName(q request, param string) string {
	name := q.required(param)
	if utf8.RuneCountInString(name) > 255 {
		refuse("ValidationError", "Value at '%s' failed to satisfy constraint: Member must have length less than or equal to 255", param)
	}
	return name
}

func (c *Cloud) createLaunchConfig(q request) markup {
	for _, name := range []string{"KeyName", "IamInstanceProfile"} {
		if q.has(name) && q.get(name) == "" {
			q.invalid(name)
		}
	}
	l := &launchConfig{LaunchConfiguration: LaunchConfiguration{
		Name:              readName(q, "LaunchConfigurationName"),
		ImageID:           q.get("ImageId"),
		InstanceType:      q.required("InstanceType"),
		KeyName:           q.get("KeyName"),
		Profile:           q.get("IamInstanceProfile"),
		SecurityGroups:    slices.Sorted(slices.Values(q.list("SecurityGroups.member"))),
		UserData:          q.userData("UserData"),
		SpotPrice:         q.price("SpotPrice"),
		Tenancy:           q.oneOf("PlacementTenancy", "", "default", "dedicated"),
		Monitoring:        q.boolean("InstanceMonitoring.Enabled", true),
		EBSOptimized:      q.boolean("EbsOptimized", false),
		AssociatePublicIP: readOptionalBool(q, "AssociatePublicIpAddress"),
		Metadata:          MetadataOptions{}.with(q.sub("MetadataOptions")),
		Created:           c.now,
	}}
	switch known, hasRole := c.profileAge(l.Profile); {
	case !known:
		refuse("ValidationError", "Invalid IamInstanceProfile: %s", l.Profile)
	case !hasRole:
		refuse("ValidationError", "You are not authorized to perform this operation.")
	}
	_, image := c.launchImage(q)
	t := catalogue[l.InstanceType]
	if t == nil {
		q.invalid("InstanceType")
	}
	image.checkRunsOn(t, "ValidationError")
	for _, m := range readMappings(q, "BlockDeviceMappings.member") {
		l.BlockDevices = append(l.BlockDevices, readBlockDevice(m, image))
	}
	slices.SortFunc(l.BlockDevices, func(a, b BlockDevice) int { return cmp.Compare(a.Name, b.Name) })
	if c.launchConfigs[l.Name] != nil {
		refuse("AlreadyExists", "Launch Configuration by this name already exists - A launch configuration already exists with the name %s", l.Name)
	}
	if len(c.launchConfigs) >= 200 {
		refuse("LimitExceeded", "The limit of 200 launch configurations has been reached.")
	}
	l.arn = c.autoScalingARN(q, "launchConfiguration", l.Name)
	c.launchConfigs[l.Name] = l
	return ""
}

func (c *Cloud) autoScalingARN(q request, kind, name string) string {
	id := strings.TrimPrefix(c.newID(""), "-00000")
	return "arn:aws:autoscaling:" + q.region + ":" + account + ":" + kind + ":00000000-0000-4000-8000-" + id + ":" + kind + "Name/" + name
}

func readBlockDevice(m request, image Image) BlockDevice {
	d := BlockDevice{Name: m.get("DeviceName"), NoDevice: m.boolean("NoDevice", false), VirtualName: m.get("VirtualName")}
	isEBS := m.mentions("Ebs")
	if d.NoDevice == (isEBS || d.VirtualName != "") {
		refuse("ValidationError", "The mapping for %s must have exactly one of Ebs, NoDevice and VirtualName.", d.Name)
	}
	if !isEBS {
		return d
	}
	q, inherited := m.sub("Ebs"), Volume{Type: "gp2"}
	if d.Name == image.RootDeviceName {
		inherited = Volume{Type: image.RootType, Size: image.RootSize}
	}
	if v := readVolume(q, "VolumeSize", inherited); v.Size < inherited.Size {
		refuse("ValidationError", "Volume of size %dGB is smaller than the snapshot, expect size >= %dGB", v.Size, inherited.Size)
	}
	d.Type, d.SnapshotID = q.oneOf("VolumeType", "", "standard", "io1", "gp2", "st1", "sc1", "gp3"), q.get("SnapshotId")
	// Auto Scaling's limits are lower than EC2's.
	d.Size, d.Throughput = q.integer("VolumeSize", 0, 1, 16384), q.integer("Throughput", 0, 1, maxInt)
	d.IOPS = q.integer("Iops", 0, 1, choose(d.Type == "gp3", 16000, maxInt))
	d.Encrypted, d.DeleteOnTermination = readOptionalBool(q, "Encrypted"), readOptionalBool(q, "DeleteOnTermination")
	return d
}

func (c *Cloud) launchConfig(name string) *launchConfig {
	l := c.launchConfigs[name]
	if l == nil {
		refuse("ValidationError", "Launch configuration name not found - Launch configuration %s not found", name)
	}
	return l
}

func (c *Cloud) deleteLaunchConfig(q request) markup {
	l := c.launchConfig(q.required("LaunchConfigurationName"))
	user := choose(c.due(l.heldUntil), "", l.heldBy)
	for _, g := range sorted(c.groups) {
		if g.config == l {
			user = g.name
		}
	}
	if user != "" {
		refuse("ResourceInUse", "Cannot delete launch configuration %s because it is attached to AutoScalingGroup %s", l.Name, user)
	}
	delete(c.launchConfigs, l.Name)
	return ""
}

// describeNamed is the paging that Auto Scaling's Describe actions share. A
// name that does not exist is left out, and is no error.
func describeNamed[T any](q request, param, set string, all map[string]T, render func(T) markup) markup {
	if names := q.list(param + ".member"); len(names) > 50 {
		refuse("ValidationError", "Value at '%s' failed to satisfy constraint: Member must have length less than or equal to 50", param)
	} else if len(names) > 0 {
		all = maps.Clone(all)
		maps.DeleteFunc(all, func(name string, _ T) bool { return !slices.Contains(names, name) })
	}
	found, next := page(q, sorted(all), q.integer("MaxRecords", 50, 1, 100))
	return members(set, found, render) + optional("NextToken", next)
}

func (c *Cloud) describeLaunchConfigs(q request) markup {
	return describeNamed(q, "LaunchConfigurationNames", "LaunchConfigurations", c.launchConfigs, (*launchConfig).render)
}

func (l *launchConfig) render() markup {
	return join(
		text("LaunchConfigurationName", l.Name), text("LaunchConfigurationARN", l.arn), stamp("CreatedTime", l.Created),
		text("ImageId", l.ImageID), text("InstanceType", l.InstanceType), text("KeyName", l.KeyName), el("KernelId"), el("RamdiskId"),
		text("UserData", base64.StdEncoding.EncodeToString(l.UserData)), members("SecurityGroups", l.SecurityGroups, escape),
		optional("IamInstanceProfile", l.Profile), optional("SpotPrice", l.SpotPrice), optional("PlacementTenancy", l.Tenancy),
		el("InstanceMonitoring", flag("Enabled", l.Monitoring)), flag("EbsOptimized", l.EBSOptimized),
		optionalFlag("AssociatePublicIpAddress", l.AssociatePublicIP),
		when(l.Metadata != MetadataOptions{}, el("MetadataOptions", optional("HttpEndpoint", l.Metadata.Endpoint),
			optional("HttpTokens", l.Metadata.Tokens), positive("HttpPutResponseHopLimit", l.Metadata.HopLimit))),
		members("BlockDeviceMappings", l.BlockDevices, BlockDevice.render),
	)
}

func (d BlockDevice) render() markup {
	name := text("DeviceName", d.Name)
	switch {
	case d.NoDevice:
		return name + flag("NoDevice", true)
	case d.VirtualName != "":
		return name + text("VirtualName", d.VirtualName)
	}
	return name + el("Ebs", optional("VolumeType", d.Type), positive("VolumeSize", d.Size), positive("Iops", d.IOPS),
		positive("Throughput", d.Throughput), optional("SnapshotId", d.SnapshotID),
		optionalFlag("Encrypted", d.Encrypted), optionalFlag("DeleteOnTermination", d.DeleteOnTermination))
}

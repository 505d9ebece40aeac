package ec2test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

func (c *Cloud) image(id string) Image {
	image := c.images[id]
	image.Architecture = cmp.Or(image.Architecture, "x86_64")
	image.RootDeviceName = cmp.Or(image.RootDeviceName, "/dev/xvda")
	image.RootSize = cmp.Or(image.RootSize, 8)
	image.RootType = cmp.Or(image.RootType, "gp2")
	return image
}

// launchImage resolves the ImageId of a launch.
func (c *Cloud) launchImage(q request) (string, Image) {
	id := q.required("ImageId")
	if name, ok := strings.CutPrefix(id, "resolve:ssm:"); ok && name != "" {
		id = cmp.Or(c.parameters[name], derivedID("ami", name))
	}
	if !wellFormed(id, "ami") {
		refuse(q.code("InvalidAMIID.Malformed"), "Invalid id: %q (expecting \"ami-...\")", id)
	}
	if c.images[id].Deregistered {
		refuse(q.code("InvalidAMIID.NotFound"), "The image id '[%s]' does not exist", id)
	}
	return id, c.image(id)
}

func (image Image) rootDeviceType() string {
	return choose(image.InstanceStore, "instance-store", "ebs")
}

// checkRunsOn refuses a type that cannot boot the image.
func (image Image) checkRunsOn(t *instanceType, code string) {
	if image.Architecture != t.architecture() {
		refuse(code, "The architecture '%s' of the specified instance type does not match the architecture '%s' of the specified AMI.", t.architecture(), image.Architecture)
	}
	if image.InstanceStore && !t.is(storeRoot) {
		refuse(code, "The instance type %s does not support an AMI with an instance-store root device.", t.name)
	}
}

func (c *Cloud) describeImages(q request) markup {
	gone := func(id string) bool { return c.images[id].Deregistered && c.due(c.images[id].listedUntil) }
	ids := lookup(q.list("ImageId"), func(id string) string {
		checkID(id, "ami", "InvalidAMIID")
		used := slices.ContainsFunc(c.launched, func(i *instance) bool { return i.ImageID == id && i.State != terminated })
		if gone(id) && !used {
			refuse("InvalidAMIID.NotFound", "The image id '[%s]' does not exist", id)
		}
		return id
	})
	if len(ids) == 0 {
		ids = lookup(append(slices.Sorted(maps.Keys(c.images)), filterValues(q, "image-id")...), itself)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return gone(id) || !wellFormed(id, "ami") || c.images[id].Deprecated && !q.boolean("IncludeDeprecated", false)
	})
	return listing[string]{
		set: "imagesSet", ids: "ImageId",
		filters: map[string]func(string) string{
			"image-id":     itself,
			"architecture": func(id string) string { return c.image(id).Architecture },
		},
		render: func(id string) markup {
			image := c.image(id)
			return join(
				text("imageId", id), text("name", id), text("imageState", choose(image.Deregistered, "deregistered", "available")), text("imageOwnerId", account),
				text("imageType", "machine"), text("virtualizationType", "hvm"), flag("enaSupport", !image.NoENA), when(image.IMDSv2, text("imdsSupport", "v2.0")),
				text("architecture", image.Architecture), text("rootDeviceType", image.rootDeviceType()),
				when(!image.InstanceStore, text("rootDeviceName", image.RootDeviceName)),
				el("blockDeviceMapping", when(!image.InstanceStore, el("item",
					text("deviceName", image.RootDeviceName),
					el("ebs", text("snapshotId", derivedID("snap", id)), number("volumeSize", image.RootSize),
						text("volumeType", image.RootType), flag("deleteOnTermination", true), flag("encrypted", image.Encrypted))))))
		},
	}.reply(q, ids)
}

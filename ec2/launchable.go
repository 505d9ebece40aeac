package ec2

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// launchVolumeRules refuses the volumes that no launch would take. It leaves out
// the upper limits, which AWS keeps raising.
func (b *builder) launchVolumeRules() {
	b.impossible(b.ask("a device is mapped twice", mappedTwice), "each device may have one block, and the root block counts for the AMI's root device",
		"root_block_device", "ebs_block_device.*.device_name")
	b.impossible(b.ask("a new volume has no size", lacksSize), "a volume that the AMI does not have needs a size or a snapshot")
	b.impossible(strategy.If("a volume is too small for its type", func(c strategy.Change) bool {
		return slices.ContainsFunc(rules.ConfiguredBlocks(c, "root_block_device", "ebs_block_device"), func(b strategy.Change) bool {
			least := ebs.LeastSize(configured[string](b.Get("volume_type")))
			if least == 1 {
				return false
			}
			size := int(configured[int32](b.Get("volume_size")))
			return size > 0 && size < least
		})
	}), "an st1 or sc1 volume is at least 125 GiB, and an io1, io2 or io2a volume at least 4")
	b.impossible(strategy.If("the root cannot boot", func(c strategy.Change) bool {
		return !ebs.CanBoot(configured[string](c.At("root_block_device.volume_type")))
	}), "an st1 or sc1 volume cannot be the root")
	b.impossible(strategy.If("a volume with a key is not encrypted", func(c strategy.Change) bool {
		return slices.ContainsFunc(rules.ConfiguredBlocks(c, "root_block_device", "ebs_block_device"), func(b strategy.Change) bool {
			encrypted := b.Get("encrypted")
			return !encrypted.Config().IsNull() && !configured[bool](encrypted) && configured[string](b.Get("kms_key_id")) != ""
		})
	}), "a volume with a KMS key must be encrypted")
}

// launchImage returns the zero Image if the config names none that can be described.
func (i *Instance) launchImage(ctx context.Context, c strategy.Change) (types.Image, error) {
	ami := c.At("ami")
	if newText(ami) == "" || isParameter(configured[string](ami)) {
		return types.Image{}, nil
	}
	return i.newImage(ctx, ami)
}

func mappedTwice(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	seen := map[string]bool{}
	for _, b := range rules.ConfiguredBlocks(c, "ebs_block_device") {
		name := newText(b.Get("device_name"))
		if seen[name] {
			return true, nil
		}
		seen[name] = true
	}
	if len(seen) == 0 || len(rules.ConfiguredBlocks(c, "root_block_device")) == 0 {
		return false, nil
	}
	if c.At("ami").Changed() {
		image, err := i.launchImage(ctx, c)
		return seen[orZero(image.RootDeviceName)], err
	}
	in, err := i.current(ctx)
	return err == nil && seen[orZero(in.RootDeviceName)], err
}

func lacksSize(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	image, err := i.launchImage(ctx, c)
	return image.ImageId != nil && slices.ContainsFunc(rules.ConfiguredBlocks(c, "ebs_block_device"), func(b strategy.Change) bool {
		name := newText(b.Get("device_name"))
		return b.Get("volume_size").Config().IsNull() && b.Get("snapshot_id").Config().IsNull() && ebs.InImage(&image, name) == nil
	}), err
}

package ec2

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// launchVolumeRules refuses the volumes that no launch would take. It leaves out
// the upper limits, which AWS keeps raising.
func (b *builder) launchVolumeRules() {
	b.impossible(b.check("a device is mapped twice", mappedTwice), "each device may have one block, and the root block counts for the AMI's root device",
		"root_block_device", "ebs_block_device.*.device_name")
	b.impossible(b.check("a new volume has no size", lacksSize), "a volume that the AMI does not have needs a size or a snapshot")
	b.impossible(strategy.If("a volume cannot have its shape", func(c strategy.Change) bool {
		return slices.ContainsFunc(rules.ConfiguredBlocks(c, "root_block_device", "ebs_block_device"), func(b strategy.Change) bool {
			return !configuredShape(b).valid()
		})
	}), shapeLimits)
	b.impossible(strategy.If("the root cannot boot", func(c strategy.Change) bool {
		return !ebs.CanBoot(configured[string](c.At("root_block_device.volume_type")))
	}), "an st1 or sc1 volume cannot be the root", "root_block_device.*.volume_type")
	b.impossible(strategy.If("a volume with a key is not encrypted", func(c strategy.Change) bool {
		return slices.ContainsFunc(rules.ConfiguredBlocks(c, "root_block_device", "ebs_block_device"), keyedButPlain)
	}), keyNeedsEncryption)
	b.impossible(b.ask("the root block has no device", rootHasNoDevice),
		"root_block_device needs an AMI with an EBS root, and the permission ec2:DescribeImages to find its device")
}

const (
	keyNeedsEncryption = "a volume with a KMS key must be encrypted"
	shapeLimits        = "an st1 or sc1 volume is at least 125 GiB, and an io1, io2 or io2a volume at least 4; " +
		"those three take at least 100 IOPS, and io1 at most 50 per GiB; gp3 takes at least 3,000, and above that at most 500 per GiB, " +
		"with a throughput from 125 MiB/s to a quarter of the IOPS"
)

func keyedButPlain(block strategy.Change) bool {
	encrypted := block.Get("encrypted")
	return !encrypted.Config().IsNull() && !configured[bool](encrypted) && configured[string](block.Get("kms_key_id")) != ""
}

func configuredShape(block strategy.Change) volumeShape {
	number := func(field string) int32 { return configured[int32](block.Get(field)) }
	return volumeShape{configured[string](block.Get("volume_type")), number("volume_size"), number("iops"), number("throughput")}
}

func (s volumeShape) valid() bool {
	tooSmall := s.size > 0 && int(s.size) < ebs.LeastSize(s.kind)
	return !tooSmall && !ebs.BadSpeed(s.kind, int(s.size), int(s.iops), int(s.throughput))
}

// badShape reports a volume that ModifyVolume would be asked to give a shape which it
// cannot have. It is given a field of the volume's block.
func badShape(c strategy.Change) bool {
	old := func(field string) int32 { return strategy.As[int32](c.Sibling(field).Old) }
	was := volumeShape{oldText(c.Sibling("volume_type")), old("volume_size"), old("iops"), old("throughput")}
	return !was.after(c.Sibling).valid()
}

func rootHasNoDevice(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	if len(rules.ConfiguredBlocks(c, "root_block_device")) == 0 {
		return false, nil
	}
	image, err := i.launchImage(ctx, c)
	if unanswered(err) {
		return true, nil
	}
	return image.RootDeviceType == types.DeviceTypeInstanceStore, err
}

// encryptsAnyway reports that a new volume would be encrypted too, although the config
// asks for a plain one. It is given the encrypted field of the volume's block.
func encryptsAnyway(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	image, err := i.launchImage(ctx, c)
	source := ebs.InImage(&image, cmp.Or(newText(c.Sibling("device_name")), orZero(image.RootDeviceName)))
	if orZero(orZero(source).Encrypted) || (err != nil && !unanswered(err)) {
		return err == nil, err
	}
	snapshot, err := i.snapshot(ctx, c, configured[string](c.Sibling("snapshot_id")))
	if orZero(snapshot.Encrypted) || (err != nil && !unanswered(err)) {
		return err == nil, err
	}
	api, err := i.full()
	if err != nil {
		return false, err
	}
	out, err := call(ctx, api.GetEbsEncryptionByDefault, &sdk.GetEbsEncryptionByDefaultInput{})
	return orZero(orZero(out).EbsEncryptionByDefault), err
}

// snapshot returns the zero value for no id, and for a snapshot that does not exist.
func (i *Instance) snapshot(ctx context.Context, c strategy.Change, id string) (types.Snapshot, error) {
	api, err := i.full()
	if id == "" || err != nil {
		return types.Snapshot{}, err
	}
	return strategy.Once(c, "ec2.Snapshot "+id, func() (types.Snapshot, error) {
		out, err := call(ctx, api.DescribeSnapshots, &sdk.DescribeSnapshotsInput{SnapshotIds: []string{id}})
		if hasCode(err, "InvalidSnapshot.NotFound", "InvalidSnapshotID.Malformed") {
			err = nil
		}
		return first(orZero(out).Snapshots), err
	})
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
	// After an import, or under ignore_changes, a root block may be only a copy of state.
	root := c.At("root_block_device")
	if len(seen) == 0 || len(rules.ConfiguredBlocks(c, "root_block_device")) == 0 || (!root.Changed() && !root.WasConfigured()) {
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
		return sizeless(b) && ebs.InImage(&image, name) == nil
	}), err
}

func sizeless(block strategy.Change) bool {
	return configured[int32](block.Get("volume_size")) == 0 && configured[string](block.Get("snapshot_id")) == ""
}

package ec2

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/strategy"
)

var keyARN = regexp.MustCompile(`^arn:[^:]+:kms:[^:]*:[^:]*:key/(.+)$`)

// KMSKey treats the id of a volume's KMS key as equal to its ARN. An alias
// equals only itself, since only KMS knows which key it names.
func KMSKey() diffsuppress.Equivalence {
	return diffsuppress.Canonical("KMS key id or ARN", func(s string) (string, bool) {
		if m := keyARN.FindStringSubmatch(s); m != nil {
			return m[1], true
		}
		return s, true
	})
}

func isAlias(key string) bool {
	return strings.HasPrefix(key, "alias/") || strings.Contains(key, ":alias/")
}

// takesIOPS and takesThroughput list the types that lack the setting, so that no
// change is hidden on a type that EC2 adds. A volume of no type is a gp2.
func takesIOPS(volumeType string) bool {
	return !slices.Contains([]string{"", "gp2", "sc1", "st1", "standard"}, volumeType)
}

func takesThroughput(volumeType string) bool { return takesIOPS(volumeType) && !needsIOPS(volumeType) }

// needsIOPS reports a type that has no default IOPS at launch.
func needsIOPS(volumeType string) bool {
	return slices.Contains([]string{"io1", "io2", "io2a"}, volumeType)
}

var leastIOPS = map[string]int32{"gp3": 3000, "gp3a": 1000}

func volumePaths(fields ...string) (paths []string) {
	for _, f := range fields {
		paths = append(paths, "root_block_device.*."+f, "ebs_block_device.*."+f)
	}
	return paths
}

// A disk is an attached volume.
type disk struct {
	types.Volume
	root bool
}

// disks returns the attached volumes by device name.
func (i *Instance) disks(ctx context.Context) (map[string]disk, error) {
	in, err := i.current(ctx)
	if err != nil || len(in.BlockDeviceMappings) == 0 {
		return nil, err
	}
	// A filter, unlike a list of ids, survives a volume that was just deleted.
	query := &sdk.DescribeVolumesInput{Filters: []types.Filter{filter("attachment.instance-id", i.ID)}}
	disks := map[string]disk{}
	// One that was just made can be mapped before it is listed.
	err = watch(ctx, lagLimit, func() (bool, error) {
		out, err := call(ctx, i.API.DescribeVolumes, query)
		listed, complete := val(out).Volumes, true
		for _, m := range in.BlockDeviceMappings {
			ebs := val(m.Ebs)
			if n := slices.IndexFunc(listed, func(v types.Volume) bool { return val(v.VolumeId) == val(ebs.VolumeId) }); n >= 0 {
				disks[val(m.DeviceName)] = disk{listed[n], val(m.DeviceName) == val(in.RootDeviceName)}
			} else if ebs.Status == types.AttachmentStatusAttaching || ebs.Status == types.AttachmentStatusAttached {
				complete = false
			}
		}
		return complete, err
	})
	return disks, err
}

// blocksFor returns the blocks that describe a device before and after: the root
// device may also be named in ebs_block_device.
func blocksFor(cs strategy.Changes, device string, root bool) (blocks []strategy.Change) {
	if root {
		blocks = cs.At("root_block_device").Elements()
	}
	for _, b := range cs.At("ebs_block_device").Elements() {
		if oldText(b.Get("device_name")) == device {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// A shape is what ModifyVolume changes. In one that is wanted, zero is left to EC2.
type shape struct {
	kind                   string
	size, iops, throughput int32
}

func (d disk) shape() shape {
	return shape{string(d.VolumeType), val(d.Size), val(d.Iops), val(d.Throughput)}
}

func (s shape) satisfies(want shape) bool {
	return s == shape{want.kind, want.size, cmp.Or(want.iops, s.iops), cmp.Or(want.throughput, s.throughput)}
}

func (s shape) after(blocks []strategy.Change) shape {
	want := s
	if !takesIOPS(s.kind) {
		want.iops = 0 // gp2 reports a baseline
	}
	for _, b := range blocks {
		kind := b.Get("volume_type")
		want.kind, want.size = cmp.Or(changed(kind, want.kind), s.kind), cmp.Or(changed(b.Get("volume_size"), want.size), s.size)
		if want.kind != s.kind && want.iops < leastIOPS[want.kind] {
			want.iops = 0
		}
		// A new type resets the speeds that the call leaves out.
		if iops := b.Get("iops"); iops.Changed() || kind.Changed() {
			want.iops = cmp.Or(configured[int32](iops), want.iops)
		}
		if throughput := b.Get("throughput"); throughput.Changed() || kind.Changed() {
			want.throughput = cmp.Or(configured[int32](throughput), want.throughput)
		}
	}
	if !takesIOPS(want.kind) {
		want.iops = 0
	}
	if !takesThroughput(want.kind) {
		want.throughput = 0
	}
	return want
}

// reshapes returns the shape wanted for each volume that lacks it, by id.
func (i *Instance) reshapes(ctx context.Context, cs strategy.Changes) (map[string]shape, error) {
	disks, err := i.disks(ctx)
	wanted := map[string]shape{}
	for device, d := range disks {
		if want := d.shape().after(blocksFor(cs, device, d.root)); !d.shape().satisfies(want) {
			wanted[val(d.VolumeId)] = want
		}
	}
	return wanted, err
}

// awaitVolumes waits until the latest change of no volume is in one of the states.
func (i *Instance) awaitVolumes(ctx context.Context, wanted map[string]shape, states ...types.VolumeModificationState) (latest []types.VolumeModification, err error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	in := &sdk.DescribeVolumesModificationsInput{Filters: []types.Filter{filter("volume-id", slices.Sorted(maps.Keys(wanted))...)}}
	var busy types.VolumeModification
	err = strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		out, err := call(ctx, i.API.DescribeVolumesModifications, in)
		latest = val(out).VolumesModifications
		n := slices.IndexFunc(latest, func(m types.VolumeModification) bool { return slices.Contains(states, m.ModificationState) })
		if n >= 0 {
			busy = latest[n]
		}
		return n < 0, err
	})
	if err != nil && busy.VolumeId != nil {
		err = fmt.Errorf("waiting for %s, which is %s: %w", *busy.VolumeId, busy.ModificationState, err)
	}
	return latest, err
}

// volumeStep has no Undo. A volume never shrinks, and any other way back would
// wait for hours of optimising and use one of the few changes allowed in a day.
func volumeStep(after []string) step {
	const modifying, optimizing = types.VolumeModificationStateModifying, types.VolumeModificationStateOptimizing
	return step{
		Name: "modify volumes", For: volumePaths("volume_size", "volume_type", "iops", "throughput"), After: after, Optional: true,
		Check: func(ctx context.Context, i *Instance, cs strategy.Changes) error {
			wanted, err := i.reshapes(ctx, cs)
			if err == nil {
				_, err = i.awaitVolumes(ctx, wanted, modifying, optimizing)
			}
			return err
		},
		Do: func(ctx context.Context, i *Instance, cs strategy.Changes) error {
			wanted, err := i.reshapes(ctx, cs)
			if err != nil {
				return err
			}
			for _, id := range slices.Sorted(maps.Keys(wanted)) {
				s := wanted[id]
				if err := send(ctx, i.API.ModifyVolume, &sdk.ModifyVolumeInput{
					VolumeId: &id, VolumeType: types.VolumeType(s.kind), Size: &s.size, Iops: param.NonZero(s.iops), Throughput: param.NonZero(s.throughput),
				}); err != nil {
					return fmt.Errorf("%s: %w", id, err)
				}
			}
			return watch(ctx, lagLimit, func() (bool, error) {
				latest, err := i.awaitVolumes(ctx, wanted, modifying)
				if err != nil {
					return false, err
				}
				left, err := i.reshapes(ctx, cs)
				for _, m := range latest {
					if _, waiting := left[val(m.VolumeId)]; waiting && m.ModificationState == types.VolumeModificationStateFailed {
						return false, fmt.Errorf("%s: the modification failed: %s", val(m.VolumeId), val(m.StatusMessage))
					}
				}
				return len(left) == 0, err
			})
		},
		Settle: func(ctx context.Context, i *Instance, cs strategy.Changes) (strategy.Effect, error) {
			left, err := i.reshapes(ctx, cs)
			if err == nil {
				_, err = i.awaitVolumes(ctx, left, modifying)
			}
			if err == nil {
				left, err = i.reshapes(ctx, cs)
			}
			if err != nil || len(left) == 0 {
				return strategy.FullEffect, err
			}
			// Nothing was done if going back would change nothing.
			made, err := i.reshapes(ctx, cs.Reverse())
			return effectOf(len(made) == 0, false), err
		},
	}
}

// A labelled is a volume's tags.
type labelled struct {
	id   string
	root bool
	tags tagSet
}

var volumeTags = setting[map[string]labelled]{
	several: always[map[string]labelled],
	read: func(ctx context.Context, i *Instance) (map[string]labelled, error) {
		disks, err := i.disks(ctx)
		all := map[string]labelled{}
		for device, d := range disks {
			tags, _ := SplitTags(d.Tags)
			all[device] = labelled{val(d.VolumeId), d.root, tags}
		}
		return all, err
	},
	want: func(cs strategy.Changes, now map[string]labelled) map[string]labelled {
		want, shared := maps.Clone(now), cs.At("volume_tags")
		for device, v := range now {
			blocks := blocksFor(cs, device, v.root)
			if len(blocks) == 0 && !v.root {
				continue // attached from outside
			}
			var attributes []strategy.Change
			for _, b := range blocks {
				switch tags, all := b.Get("tags"), b.Get("tags_all"); {
				case all.Changed(): // SDK v2 cannot plan it in a block, so it may be stale otherwise
					attributes = append(attributes, tagAttributes(tags, all)...)
				case tags.Changed():
					attributes = append(attributes, tags)
				case length(shared.New) > 0 && tags.Config().IsNull():
					tags.New = tags.Config() // a computed block keeps in state the tags that volume_tags replaces
					attributes = append(attributes, tags)
				}
			}
			v.tags = retagged(v.tags, append(attributes, shared)...)
			want[device] = v
		}
		return want
	},
	write: func(ctx context.Context, i *Instance, from, to map[string]labelled) error {
		for _, device := range slices.Sorted(maps.Keys(to)) {
			if err := i.moveTags(ctx, to[device].id, from[device].tags, to[device].tags); err != nil {
				return err
			}
		}
		return nil
	},
}

// A mapping is how a volume is attached.
type mapping struct{ root, deleted bool }

var deleteOnTermination = setting[map[string]mapping]{
	read: described(func(in *types.Instance) map[string]mapping {
		all := map[string]mapping{}
		for _, m := range in.BlockDeviceMappings {
			all[val(m.DeviceName)] = mapping{val(m.DeviceName) == val(in.RootDeviceName), val(val(m.Ebs).DeleteOnTermination)}
		}
		return all
	}),
	want: func(cs strategy.Changes, now map[string]mapping) map[string]mapping {
		want := maps.Clone(now)
		for device, m := range now {
			for _, b := range blocksFor(cs, device, m.root) {
				m.deleted = changed(b.Get("delete_on_termination"), m.deleted)
			}
			want[device] = m
		}
		return want
	},
	write: func(ctx context.Context, i *Instance, from, to map[string]mapping) error {
		var in sdk.ModifyInstanceAttributeInput
		for _, device := range slices.Sorted(maps.Keys(to)) {
			if m := to[device]; m != from[device] {
				in.BlockDeviceMappings = append(in.BlockDeviceMappings, types.InstanceBlockDeviceMappingSpecification{
					DeviceName: &device, Ebs: &types.EbsInstanceBlockDeviceSpecification{DeleteOnTermination: &m.deleted},
				})
			}
		}
		return i.modify(ctx, in)
	},
}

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
	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/internal/rules"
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
		listed := orZero(out).Volumes
		complete := true
		for _, m := range in.BlockDeviceMappings {
			attached := orZero(m.Ebs)
			if n := slices.IndexFunc(listed, func(v types.Volume) bool { return orZero(v.VolumeId) == orZero(attached.VolumeId) }); n >= 0 {
				disks[orZero(m.DeviceName)] = disk{listed[n], orZero(m.DeviceName) == orZero(in.RootDeviceName)}
			} else if attached.Status == types.AttachmentStatusAttaching || attached.Status == types.AttachmentStatusAttached {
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
		if name := b.Get("device_name"); oldText(name) == device && newText(name) == device {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func addedBlocks(cs strategy.Changes) []strategy.Change {
	return slices.DeleteFunc(cs.At("ebs_block_device").Elements(), func(b strategy.Change) bool { return !b.Old.IsNull() })
}

func removedBlocks(cs strategy.Changes) []strategy.Change { return addedBlocks(cs.Reverse()) }

func addsVolumes(cs strategy.Changes) bool    { return len(addedBlocks(cs)) > 0 }
func removesVolumes(cs strategy.Changes) bool { return len(removedBlocks(cs)) > 0 }

// A volumeShape is what ModifyVolume changes. In one that is wanted, zero is left to EC2.
type volumeShape struct {
	kind                   string
	size, iops, throughput int32
}

func (d disk) shape() volumeShape {
	return volumeShape{string(d.VolumeType), orZero(d.Size), orZero(d.Iops), orZero(d.Throughput)}
}

func (s volumeShape) satisfies(want volumeShape) bool {
	return s == volumeShape{want.kind, want.size, cmp.Or(want.iops, s.iops), cmp.Or(want.throughput, s.throughput)}
}

// after returns the shape that the changes of a block lead to from s. at finds its fields.
func (s volumeShape) after(at func(string) strategy.Change) volumeShape {
	want := s.settable()
	kind := at("volume_type")
	want.kind = cmp.Or(changed(kind, want.kind), s.kind)
	want.size = cmp.Or(changed(at("volume_size"), want.size), s.size)
	if want.kind != s.kind && want.iops < leastIOPS[want.kind] {
		want.iops = 0
	}
	// A new type resets the speeds that the call leaves out.
	if iops := at("iops"); iops.Changed() || kind.Changed() {
		want.iops = cmp.Or(configured[int32](iops), want.iops)
	}
	if throughput := at("throughput"); throughput.Changed() || kind.Changed() {
		want.throughput = cmp.Or(configured[int32](throughput), want.throughput)
	}
	return want.settable()
}

// settable returns s without the speeds that its type lacks, such as gp2's baseline.
func (s volumeShape) settable() volumeShape {
	if !ebs.TakesIOPS(s.kind) {
		s.iops = 0
	}
	if !ebs.TakesThroughput(s.kind) {
		s.throughput = 0
	}
	return s
}

// reshapes returns the shape wanted for each volume that lacks it, by id.
func (i *Instance) reshapes(ctx context.Context, cs strategy.Changes) (map[string]volumeShape, error) {
	disks, err := i.disks(ctx)
	wanted := map[string]volumeShape{}
	for device, d := range disks {
		want := d.shape()
		for _, b := range blocksFor(cs, device, d.root) {
			want = want.after(b.Get)
		}
		if !d.shape().satisfies(want) {
			wanted[orZero(d.VolumeId)] = want
		}
	}
	return wanted, err
}

// awaitVolumes waits until the latest change of no volume is in one of the states.
func (i *Instance) awaitVolumes(ctx context.Context, wanted map[string]volumeShape, states ...types.VolumeModificationState) (latest []types.VolumeModification, err error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	in := &sdk.DescribeVolumesModificationsInput{Filters: []types.Filter{filter("volume-id", slices.Sorted(maps.Keys(wanted))...)}}
	var busy types.VolumeModification
	err = strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		out, err := call(ctx, i.API.DescribeVolumesModifications, in)
		latest = orZero(out).VolumesModifications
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

// rigidVolumes reports a type without Elastic Volumes. The API says only which
// types are of a previous generation, and some of those do have them.
func rigidVolumes(t *types.InstanceTypeInfo, _ strategy.Change) bool {
	family := familyOf(string(t.InstanceType))
	elastic := []string{"c1", "c3", "c4", "g2", "g3", "g3s", "i2", "i3", "m1", "m3", "m4", "p2", "p3", "r3", "r4", "t2"}
	return !orZero(t.CurrentGeneration) && t.Hypervisor == types.InstanceTypeHypervisorXen && !slices.Contains(elastic, family)
}

// volumeStep has no Undo. A volume never shrinks, and any other way back would
// wait for hours of optimising and use one of the few changes allowed in a day.
func volumeStep(after []string) step {
	const (
		modifying  = types.VolumeModificationStateModifying
		optimizing = types.VolumeModificationStateOptimizing
	)
	awaitTurn := func(ctx context.Context, i *Instance, cs strategy.Changes) (map[string]volumeShape, error) {
		wanted, err := i.reshapes(ctx, cs)
		if err == nil {
			_, err = i.awaitVolumes(ctx, wanted, modifying, optimizing)
		}
		return wanted, err
	}
	return step{
		Name: "modify volumes", For: volumePaths("volume_size", "volume_type", "iops", "throughput"), After: after, Optional: true,
		// An earlier change can take hours to optimise. Other steps wait for that only if
		// this one runs inside the stop, where waiting would be downtime.
		Check: func(ctx context.Context, i *Instance, cs strategy.Changes) error {
			t, err := i.newType(ctx, cs.At("instance_type"))
			if t != nil && rigidVolumes(t, strategy.Change{}) {
				_, err = awaitTurn(ctx, i, cs)
			}
			return err
		},
		Do: func(ctx context.Context, i *Instance, cs strategy.Changes) error {
			wanted, err := awaitTurn(ctx, i, cs)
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
					if _, waiting := left[orZero(m.VolumeId)]; waiting && m.ModificationState == types.VolumeModificationStateFailed {
						return false, fmt.Errorf("%s: the modification failed: %s", orZero(m.VolumeId), orZero(m.StatusMessage))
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
			if len(made) == 0 {
				return strategy.NoEffect, err
			}
			return strategy.PartEffect, err
		},
	}
}

// A taggedVolume is a volume with its tags.
type taggedVolume struct {
	id   string
	root bool
	tags tagSet
}

var volumeTags = setting[map[string]taggedVolume]{
	Read: func(ctx context.Context, i *Instance, _ strategy.Changes) (map[string]taggedVolume, error) {
		disks, err := i.disks(ctx)
		all := map[string]taggedVolume{}
		for device, d := range disks {
			tags, _ := SplitTags(d.Tags)
			all[device] = taggedVolume{orZero(d.VolumeId), d.root, tags}
		}
		return all, err
	},
	Want: fromChanges(func(cs strategy.Changes, now map[string]taggedVolume) map[string]taggedVolume {
		want := maps.Clone(now)
		shared := cs.At("volume_tags")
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
				case rules.Length(shared.New) > 0 && tags.Config().IsNull():
					tags.New = tags.Config() // a computed block keeps in state the tags that volume_tags replaces
					attributes = append(attributes, tags)
				}
			}
			v.tags = retagged(v.tags, append(attributes, shared)...)
			want[device] = v
		}
		return want
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, from, to map[string]taggedVolume) error {
		var calls []func() error
		for _, device := range slices.Sorted(maps.Keys(to)) {
			calls = append(calls, func() error { return i.moveTags(ctx, to[device].id, from[device].tags, to[device].tags) })
		}
		return inOrder(calls...)
	},
}

// An attachment is how a volume is attached.
type attachment struct{ root, deleted bool }

// setsDeletion reports whether a block that is new, or that stays, sets delete_on_termination.
func setsDeletion(cs strategy.Changes) bool {
	blocks := slices.Concat(cs.At("root_block_device").Elements(), cs.At("ebs_block_device").Elements())
	return addsVolumes(cs) || slices.ContainsFunc(blocks, func(b strategy.Change) bool { return !b.New.IsNull() && b.Get("delete_on_termination").Changed() })
}

var deleteOnTermination = setting[map[string]attachment]{
	Read: fromDescription(func(in *types.Instance) map[string]attachment {
		all := map[string]attachment{}
		for _, m := range in.BlockDeviceMappings {
			all[orZero(m.DeviceName)] = attachment{orZero(m.DeviceName) == orZero(in.RootDeviceName), orZero(orZero(m.Ebs).DeleteOnTermination)}
		}
		return all
	}),
	Want: fromChanges(func(cs strategy.Changes, now map[string]attachment) map[string]attachment {
		want := maps.Clone(now)
		for device, m := range now {
			for _, b := range blocksFor(cs, device, m.root) {
				m.deleted = changed(b.Get("delete_on_termination"), m.deleted)
			}
			want[device] = m
		}
		// A new block adopts the volume at its device, which an update that was cut short may have left.
		for _, b := range addedBlocks(cs) {
			deleted := b.Get("delete_on_termination")
			if m, attached := want[b.Key]; attached && !deleted.New.IsNull() {
				m.deleted = isOn(deleted)
				want[b.Key] = m
			}
		}
		return want
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, from, to map[string]attachment) error {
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

package ec2

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/uuid"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/strategy"
)

// dataVolumeRules prices an ebs_block_device that comes or goes.
func (b *builder) dataVolumeRules() {
	const block = "ebs_block_device"
	device := on(block + ".*.device_name")
	added := b.ask("a block is added for a device with no volume", ofInstance(func(in *types.Instance, c strategy.Change) bool {
		return oldText(c) == "" && mappingAt(in, newText(c)) == nil
	}))
	removed := b.ask("the block of a data volume is removed", ofInstance(func(in *types.Instance, c strategy.Change) bool {
		return oldText(c) != "" && oldText(c) != orZero(in.RootDeviceName)
	}))
	b.Add(strategy.Key(block, "device_name"), strategy.Stable(block), device.None())

	const atLaunch = "these volumes are made at launch"
	addedOrRemoved := strategy.Or(added, removed)
	if !b.attaches {
		b.Add(device.When(addedOrRemoved).Replace(atLaunch).EvenIfUnknown())
		return
	}
	cannotAttach := strategy.OfResource(b.ask("the client cannot attach volumes", func(_ context.Context, i *Instance, _ strategy.Change) (bool, error) {
		_, err := i.full()
		return err != nil, nil
	}))
	flawed := func(text string, holds func(block strategy.Change) bool) strategy.Match {
		return device.When(added).When(strategy.If(text, func(c strategy.Change) bool { return holds(c.At(block).Get(c.Key)) }))
	}
	newAndDeleted := strategy.If("a new block has it on", func(c strategy.Change) bool { return oldText(c.Sibling("device_name")) == "" && isOn(c) })
	outlives := b.ask("the device has a volume that outlives the instance", ofInstance(func(in *types.Instance, c strategy.Change) bool {
		p := plugAt(in, newText(c.Sibling("device_name")))
		return p.volumeID != "" && !p.deleted
	}))
	b.Add(
		device.When(strategy.If("a block is added", func(c strategy.Change) bool { return oldText(c) == "" })).Live(),
		device.When(removed).Stop("a volume that is mounted detaches safely only from a stopped instance; the volume is kept, with its data, until you delete it"),
		device.When(removed).When(b.cannotStop).Refuse("this instance cannot be stopped to detach the volume safely; unmount and detach it yourself first"),
		device.When(cannotAttach).When(addedOrRemoved).Replace(atLaunch).EvenIfUnknown(),
		flawed("it has no size", sizeless).Refuse("a new volume needs a size or a snapshot"),
		flawed("it has a key and is not encrypted", keyedButPlain).Refuse(keyNeedsEncryption),
		flawed("it cannot have its shape", func(block strategy.Change) bool {
			s := configuredShape(block)
			return !s.valid() || (ebs.NeedsIOPS(s.kind) && s.iops == 0)
		}).Refuse(shapeLimits),
		strategy.Notice(block+".*.delete_on_termination", strategy.And(newAndDeleted, outlives),
			"a new block adopts the volume that is at its device, which will then be deleted with the instance; to keep it, set this to false"),
	)
}

// mappingAt returns the volume that is attached as device, or nil.
func mappingAt(in *types.Instance, device string) *types.EbsInstanceBlockDevice {
	for _, m := range in.BlockDeviceMappings {
		if orZero(m.DeviceName) == device {
			return m.Ebs
		}
	}
	return nil
}

// A plug is a volume in a device. The zero value is no volume.
type plug struct {
	volumeID string
	deleted  bool // with the instance
}

func plugAt(in *types.Instance, device string) plug {
	m := orZero(mappingAt(in, device))
	return plug{orZero(m.VolumeId), orZero(m.DeleteOnTermination)}
}

// detachments holds the data volumes whose blocks are removed, by device name.
var detachments = setting[map[string]plug]{
	Read: func(ctx context.Context, i *Instance, cs strategy.Changes) (map[string]plug, error) {
		in, err := i.current(ctx)
		if err != nil {
			return nil, err
		}
		plugs := map[string]plug{}
		for _, b := range removedBlocks(cs) {
			if b.Key != orZero(in.RootDeviceName) {
				plugs[b.Key] = plugAt(in, b.Key)
			}
		}
		return plugs, nil
	},
	Want: fromChanges(func(_ strategy.Changes, now map[string]plug) map[string]plug {
		gone := map[string]plug{}
		for device := range now {
			gone[device] = plug{}
		}
		return gone
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, from, to map[string]plug) error {
		var calls []func() error
		for _, device := range slices.Sorted(maps.Keys(to)) {
			was, want := from[device], to[device]
			calls = append(calls,
				when(want == plug{} && was != plug{}, func() error { return i.detach(ctx, was.volumeID) }),
				when(want != plug{} && was != want, func() error { return laterCall(i.attach(ctx, device, want)) }),
			)
		}
		return inOrder(calls...)
	},
}

// attachStep makes and attaches the volumes of new blocks. A block for a device that has a
// volume adopts that. Its undo deletes only the volumes that it made.
func attachStep(paths, after []string) step {
	return step{
		Name: "attach new volumes", For: paths, When: addsVolumes, After: after, Optional: true,
		Do: func(ctx context.Context, i *Instance, cs strategy.Changes) error {
			in, err := i.current(ctx)
			if err != nil {
				return err
			}
			i.written = true
			for _, b := range addedBlocks(cs) {
				if mappingAt(in, b.Key) != nil && i.made[b.Key] == nil {
					continue
				}
				if err := i.addVolume(ctx, b, orZero(in.Placement).AvailabilityZone); err != nil {
					return fmt.Errorf("%s: %w", b.Key, err)
				}
			}
			return nil
		},
		Undo: func(ctx context.Context, i *Instance, _ strategy.Changes) error {
			for _, device := range slices.Sorted(maps.Keys(i.made)) {
				if err := i.discardVolume(ctx, device); err != nil {
					return fmt.Errorf("%s: %w", device, err)
				}
			}
			return nil
		},
	}
}

func (i *Instance) addVolume(ctx context.Context, block strategy.Change, zone *string) error {
	device := block.Key
	if i.made == nil {
		i.made = map[string]*madeVolume{}
	}
	first := i.made[device] == nil
	if first {
		i.made[device] = &madeVolume{request: volumeRequest(block, zone)}
	}
	id, err := i.createVolume(ctx, i.made[device])
	if err != nil {
		if first && refused(err) {
			delete(i.made, device)
		}
		return err
	}
	deleted := block.Get("delete_on_termination")
	return i.attach(ctx, device, plug{id, deleted.New.IsNull() || isOn(deleted)})
}

func volumeRequest(block strategy.Change, zone *string) sdk.CreateVolumeInput {
	s := configuredShape(block).settable()
	key := configured[string](block.Get("kms_key_id"))
	in := sdk.CreateVolumeInput{
		ClientToken:      aws.String(uuid.NewString()),
		AvailabilityZone: zone,
		VolumeType:       types.VolumeType(s.kind),
		Size:             param.NonZero(s.size),
		Iops:             param.NonZero(s.iops),
		Throughput:       param.NonZero(s.throughput),
		SnapshotId:       param.NonZero(configured[string](block.Get("snapshot_id"))),
		KmsKeyId:         param.NonZero(key),
		Encrypted:        param.NonZero(key != "" || configured[bool](block.Get("encrypted"))),
	}
	if tags := retagged(nil, append(tagAttributes(block.Get("tags"), block.Get("tags_all")), block.At("volume_tags"))...); len(tags) > 0 {
		in.TagSpecifications = []types.TagSpecification{{ResourceType: types.ResourceTypeVolume, Tags: tagList(tags)}}
	}
	return in
}

// createVolume returns the id of a volume, and asks for the volume unless that is known.
func (i *Instance) createVolume(ctx context.Context, v *madeVolume) (string, error) {
	api, err := i.full()
	if err != nil || v.id != "" {
		return v.id, err
	}
	out, err := call(ctx, api.CreateVolume, &v.request)
	v.id = orZero(orZero(out).VolumeId)
	return v.id, err
}

// discardVolume takes back what addVolume did, however far that got.
func (i *Instance) discardVolume(ctx context.Context, device string) error {
	api, err := i.full()
	if err != nil {
		return err
	}
	id, err := i.createVolume(ctx, i.made[device]) // only the reply may have been lost
	if err == nil {
		err = i.detach(ctx, id)
	}
	if err == nil {
		err = send(ctx, api.DeleteVolume, &sdk.DeleteVolumeInput{VolumeId: &id})
	}
	if err != nil && !hasCode(err, noSuchVolume) {
		return err
	}
	delete(i.made, device)
	return nil
}

const noSuchVolume = "InvalidVolume.NotFound"

// settledVolume waits while a volume is being made, attached or detached, and describes it.
func (i *Instance) settledVolume(ctx context.Context, id string) (v types.Volume, err error) {
	err = strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		out, err := call(ctx, i.API.DescribeVolumes, &sdk.DescribeVolumesInput{VolumeIds: []string{id}})
		if hasCode(err, noSuchVolume) { // it may be too new
			return false, strategy.Transient(err, lagLimit)
		}
		v = first(orZero(out).Volumes)
		if v.State == types.VolumeStateError {
			return true, nil
		}
		attached := first(v.Attachments).State == types.VolumeAttachmentStateAttached
		return v.State == types.VolumeStateAvailable || attached, err
	})
	return v, err
}

// awaitVolume waits until a volume has settled in state, which reads may not show at first.
func (i *Instance) awaitVolume(ctx context.Context, id string, state types.VolumeState) error {
	return strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		v, err := i.settledVolume(ctx, id)
		if err == nil && v.State != state {
			err = strategy.Transient(fmt.Errorf("%s is %s, not %s", id, v.State, state), lagLimit)
		}
		return true, err
	})
}

// attach puts a volume in a device, unless it is there.
func (i *Instance) attach(ctx context.Context, device string, p plug) error {
	api, err := i.full()
	if err != nil {
		return err
	}
	v, err := i.settledVolume(ctx, p.volumeID)
	if err != nil {
		return err
	}
	return inOrder(
		when(orZero(first(v.Attachments).InstanceId) != i.ID, func() error {
			return send(ctx, api.AttachVolume, &sdk.AttachVolumeInput{InstanceId: &i.ID, VolumeId: &p.volumeID, Device: &device})
		}),
		func() error { return i.awaitVolume(ctx, p.volumeID, types.VolumeStateInUse) },
		when(p.deleted, func() error {
			return deleteOnTermination.Write(ctx, i, noChanges, nil, map[string]attachment{device: {deleted: true}})
		}),
		func() error {
			return i.awaitMappings(ctx, func(in *types.Instance) bool { return plugAt(in, device) == p })
		},
	)
}

// detach takes a volume off the instance, if it is on it.
func (i *Instance) detach(ctx context.Context, id string) error {
	api, err := i.full()
	if err != nil {
		return err
	}
	v, err := i.settledVolume(ctx, id)
	attached := first(v.Attachments)
	if err != nil || orZero(attached.InstanceId) != i.ID {
		return err
	}
	return inOrder(
		func() error {
			return send(ctx, api.DetachVolume, &sdk.DetachVolumeInput{InstanceId: &i.ID, VolumeId: &id})
		},
		func() error { return i.awaitVolume(ctx, id, types.VolumeStateAvailable) },
		func() error {
			return i.awaitMappings(ctx, func(in *types.Instance) bool { return mappingAt(in, orZero(attached.Device)) == nil })
		},
	)
}

// awaitMappings lets the instance's description catch up, unless that would be downtime.
func (i *Instance) awaitMappings(ctx context.Context, seen func(*types.Instance) bool) error {
	if i.stoppedByUs {
		return nil
	}
	return watch(ctx, lagLimit, func() (bool, error) {
		in, err := i.refresh(ctx)
		return err == nil && seen(in), err
	})
}

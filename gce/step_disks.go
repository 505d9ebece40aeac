package gce

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

const (
	bootParams  = "boot_disk.*.initialize_params.*."
	detachDisks = "detach disks"
	readWrite   = "READ_WRITE"
)

func diskSteps() []step {
	grow := carry(bootSize, step{Name: "grow boot disk", For: []string{bootParams + "size"}})
	// The most that a disk can be provisioned with rises with its size.
	provision := carry(bootPerformance, step{
		Name: "set boot disk performance", For: []string{bootParams + "provisioned_iops", bootParams + "provisioned_throughput"}, After: []string{grow.Name},
	})
	// A disk cannot shrink, and takes no second change of performance for hours.
	grow.Undo, provision.Undo = nil, nil
	toOldSeries := func(cs strategy.Changes) bool { return attaches(cs) && !changesSeries(cs.At("machine_type")) }
	toNewSeries := func(cs strategy.Changes) bool { return attaches(cs) && changesSeries(cs.At("machine_type")) }
	attached := []string{"attached_disk"}
	return []step{
		carry(bootAutoDelete, step{Name: "set boot disk auto-delete", For: []string{"boot_disk.*.auto_delete"}}),
		carry(bootLabels, step{Name: "set boot disk labels", For: []string{bootParams + "labels"}}),
		carry(bootPolicies, step{Name: "set boot disk resource policies", For: []string{bootParams + "resource_policies"}}),
		grow,
		provision,

		carry(detachments, step{Name: detachDisks, For: attached, When: detaches, Before: []string{setMachineType, setTogether}}),
		carry(attachments, step{Name: "attach disks", For: attached, When: toOldSeries, After: []string{detachDisks}}),
		// The old series may not take them, and the new one should boot with them.
		carry(attachments, step{
			Name: "attach disks to the new machine type", For: attached, When: toNewSeries,
			After: []string{setMachineType, setTogether}, Needs: strategy.Stopped,
		}),
	}
}

func loadBootDisk(ctx context.Context, v *view) (err error) {
	var ok bool
	if v.bootRef, ok = parseZonal(bootDevice(v.now).Source, "disks"); !ok {
		return errors.New("the instance has no zonal boot disk")
	}
	v.bootDisk, err = v.disk(ctx, v.bootRef)
	return err
}

var bootAutoDelete = setting[bool]{
	Read: reads(func(v *view) bool { return bootDevice(v.now).AutoDelete }),
	Want: wants(func(v *view) bool { return strategy.Attr[bool]("boot_disk.auto_delete").New(v.changes) }),
	Write: writes(func(ctx context.Context, v *view, on bool) error {
		return v.write(ctx, withPart(v.api.SetDiskAutoDelete, bootDevice(v.now).DeviceName, on))
	}),
}

func changedBootLabels(v *view) entries { return changedEntries(v.changes.At(bootParams + "labels")) }

var bootLabels = setting[entries]{
	Read: reads(func(v *view) entries { return changedBootLabels(v).from(v.bootDisk.Labels) }, loadBootDisk),
	Want: wants(changedBootLabels),
	Write: writes(func(ctx context.Context, v *view, e entries) error {
		return v.writeTo(ctx, v.bootRef, with(v.api.SetDiskLabels, &compute.ZoneSetLabelsRequest{
			Labels: e.onto(v.bootDisk.Labels), LabelFingerprint: v.bootDisk.LabelFingerprint,
		}))
	}),
}

var bootPolicies = setting[[]string]{
	Read: reads(func(v *view) []string { return v.policies(v.bootDisk.ResourcePolicies) }, loadBootDisk),
	Want: wants(func(v *view) []string {
		return v.policies(strategy.As[[]string](v.changes.At(bootParams + "resource_policies").New))
	}),
	Write: writes(func(ctx context.Context, v *view, want []string) error {
		have := v.policies(v.bootDisk.ResourcePolicies)
		if gone := rules.Without(have, want); len(gone) > 0 {
			if err := v.writeTo(ctx, v.bootRef, with(v.api.RemoveDiskResourcePolicies, &compute.DisksRemoveResourcePoliciesRequest{ResourcePolicies: gone})); err != nil {
				return err
			}
		}
		if added := rules.Without(want, have); len(added) > 0 {
			return v.writeTo(ctx, v.bootRef, with(v.api.AddDiskResourcePolicies, &compute.DisksAddResourcePoliciesRequest{ResourcePolicies: added}))
		}
		return nil
	}),
}

var bootSize = setting[int64]{
	Read: reads(func(v *view) int64 { return v.bootDisk.SizeGb }, loadBootDisk),
	Want: wants(func(v *view) int64 { return cmp.Or(newOf[int64](v.changes.At(bootParams+"size")), v.bootDisk.SizeGb) }),
	Write: writes(func(ctx context.Context, v *view, size int64) error {
		return v.writeTo(ctx, v.bootRef, with(v.api.ResizeDisk, &compute.DisksResizeRequest{SizeGb: size}))
	}),
}

type performance struct{ IOPS, Throughput int64 }

var bootPerformance = setting[performance]{
	Read: reads(func(v *view) performance {
		return performance{v.bootDisk.ProvisionedIops, v.bootDisk.ProvisionedThroughput}
	}, loadBootDisk),
	Want: wants(func(v *view) performance {
		return performance{
			cmp.Or(newOf[int64](v.changes.At(bootParams+"provisioned_iops")), v.bootDisk.ProvisionedIops),
			cmp.Or(newOf[int64](v.changes.At(bootParams+"provisioned_throughput")), v.bootDisk.ProvisionedThroughput),
		}
	}),
	Write: writes(func(ctx context.Context, v *view, p performance) error {
		body := &compute.Disk{Name: v.bootRef.Name}
		var paths []string
		if p.IOPS != v.bootDisk.ProvisionedIops {
			body.ProvisionedIops = p.IOPS
			paths = append(paths, "provisionedIops")
		}
		if p.Throughput != v.bootDisk.ProvisionedThroughput {
			body.ProvisionedThroughput = p.Throughput
			paths = append(paths, "provisionedThroughput")
		}
		return v.writeTo(ctx, v.bootRef, withPart(v.api.UpdateDisk, paths, body))
	}),
}

// devices holds how disks are attached, by their paths; nil is not attached.
type devices map[string]*compute.AttachedDisk

// changedDisks returns the attached_disk blocks that change and exist on one
// side. One that is edited is on both: it is detached and attached again.
func changedDisks(cs strategy.Changes, on side) []strategy.Change {
	return slices.DeleteFunc(cs.At("attached_disk").Elements(), func(e strategy.Change) bool {
		edited := anyChanged(e, "source", "device_name", "mode")
		return on(e).IsNull() || !edited
	})
}

func detaches(cs strategy.Changes) bool { return len(changedDisks(cs, before)) > 0 }
func attaches(cs strategy.Changes) bool { return len(changedDisks(cs, after)) > 0 }

// devices describes the changed disks of one side.
func (v *view) devices(on side) devices {
	out := devices{}
	for _, e := range changedDisks(v.changes, on) {
		text := func(field string) string { return strategy.As[string](on(e.Get(field))) }
		d := &compute.AttachedDisk{
			Source:      v.ref.zonal("disks", text("source")),
			DeviceName:  text("device_name"),
			Mode:        cmp.Or(text("mode"), readWrite),
			ForceAttach: strategy.As[bool](on(e.Get("force_attach"))),
		}
		if raw, rsa := text("disk_encryption_key_raw"), text("disk_encryption_key_rsa"); raw != "" || rsa != "" {
			d.DiskEncryptionKey = &compute.CustomerEncryptionKey{RawKey: raw, RsaEncryptedKey: rsa}
		}
		out[d.Source] = d
	}
	return out
}

// attached returns how the given disks are attached now, with their keys, which
// the API never shows.
func (v *view) attached(disks devices) devices {
	out := devices{}
	for path := range disks {
		out[path] = nil
	}
	for _, d := range v.now.Disks {
		if known := disks[pathOf(d.Source)]; known != nil {
			out[known.Source] = &compute.AttachedDisk{
				Source: known.Source, DeviceName: d.DeviceName, Mode: d.Mode, AutoDelete: d.AutoDelete, Interface: d.Interface,
				DiskEncryptionKey: known.DiskEncryptionKey,
			}
		}
	}
	return out
}

var detachments = setting[devices]{
	Read: reads(func(v *view) devices { return v.attached(v.devices(before)) }),
	Want: wants(func(v *view) devices {
		gone := v.devices(before)
		for path := range gone {
			gone[path] = nil
		}
		return gone
	}),
	Equal: sameDevices,
	Write: writes(putDevices),
}

var attachments = setting[devices]{
	Read:  reads(func(v *view) devices { return v.attached(v.devices(after)) }),
	Want:  wants(func(v *view) devices { return v.devices(after) }),
	Equal: sameDevices,
	Write: writes(putDevices),
}

func sameDevices(have, want devices) bool { return maps.EqualFunc(have, want, sameDevice) }

func sameDevice(have, want *compute.AttachedDisk) bool {
	if have == nil || want == nil {
		return have == want
	}
	return have.Mode == want.Mode && (want.DeviceName == "" || have.DeviceName == want.DeviceName)
}

func putDevices(ctx context.Context, v *view, want devices) error {
	missing := maps.Clone(want)
	for _, d := range v.now.Disks {
		path := pathOf(d.Source)
		if wanted, ours := want[path]; !ours || sameDevice(d, wanted) {
			delete(missing, path)
		} else if err := v.write(ctx, with(v.api.DetachDisk, d.DeviceName)); err != nil {
			return err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(missing)) {
		if d := missing[path]; d != nil {
			if err := v.write(ctx, with(v.api.AttachDisk, d)); err != nil {
				return err
			}
		}
	}
	return nil
}

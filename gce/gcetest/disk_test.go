package gcetest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce/gcetest"
)

func TestResizeDisk(t *testing.T) {
	r := with(t)
	resize := func(name string, gb int64) write {
		return r.api.Disks.Resize(project, zone, name, &compute.DisksResizeRequest{SizeGb: gb})
	}
	r.refuses(resize("vm", 10), "must be larger than existing size '10'")
	r.refuses(resize("vm", 65537), "65536 GB")
	r.refuses(resize("none", 20), "404 notFound")
	r.must(resize("vm", 25))
	assert.EqualValues(t, 25, r.vm().Disks[0].DiskSizeGb)
	got, err := r.api.Disks.Get(project, zone, "vm").Do()
	require.NoError(t, err)
	assert.EqualValues(t, 25, got.SizeGb)
	assert.Equal(t, []string{r.vm().SelfLink}, got.Users)
}

func TestUpdateDisk(t *testing.T) {
	update := func(r *rig) *compute.DisksUpdateCall {
		return r.api.Disks.Update(project, zone, "vm", &compute.Disk{ProvisionedIops: 4000, ProvisionedThroughput: 200, SizeGb: 20})
	}
	r := with(t, machine("n4-standard-2"))
	r.refuses(update(r), "400 required")
	r.refuses(update(r).UpdateMask("provisionedIops,type"), "cannot be updated")
	r.must(update(r).Paths("provisionedIops"))
	d := r.Disk("vm")
	assert.Equal(t, []int64{4000, 155, 10}, []int64{d.ProvisionedIops, d.ProvisionedThroughput, d.SizeGb}, "only what the mask names")
	r.must(update(r).UpdateMask("provisionedThroughput,sizeGb"))
	d = r.Disk("vm")
	assert.Equal(t, []int64{200, 20}, []int64{d.ProvisionedThroughput, d.SizeGb})

	r = with(t)
	r.refuses(update(r).Paths("provisionedIops"), "pd-standard disk cannot be updated")
	r.refuses(r.api.Disks.Insert(project, zone, &compute.Disk{Name: "d", ProvisionedIops: 3000}), "provisionedIops")
	r.refuses(r.api.Disks.Insert(project, zone, &compute.Disk{Name: "d", ProvisionedThroughput: 200}), "provisionedThroughput")
}

func TestAttachDisk(t *testing.T) {
	const data = inZone + "disks/data"
	r := with(t)
	attach := func(vm string, d compute.AttachedDisk) *compute.InstancesAttachDiskCall {
		return r.vms.AttachDisk(project, zone, vm, &d)
	}
	create := r.api.Disks.Insert(project, zone, &compute.Disk{Name: "data"})
	r.refuses(attach("vm", compute.AttachedDisk{Source: data}), "404 notFound")
	r.must(create, r.insert(named("other")))
	r.refuses(create, "409 alreadyExists")
	r.refuses(attach("vm", compute.AttachedDisk{Source: data, DeviceName: "persistent-disk-0"}), "already in use")
	r.refuses(attach("vm", compute.AttachedDisk{Source: data, Boot: true}), "already has a boot disk")
	r.refuses(attach("vm", compute.AttachedDisk{Source: data}).ForceAttach(true), "regional")
	r.refuses(attach("vm", compute.AttachedDisk{Type: "SCRATCH"}), "existing persistent disk")

	shared := compute.AttachedDisk{Source: data, Mode: "READ_ONLY"}
	r.must(attach("vm", compute.AttachedDisk{Source: data}))
	r.refuses(attach("vm", shared), "resourceInUseByAnotherResource")
	r.refuses(attach("other", shared), "resourceInUseByAnotherResource")
	r.refuses(r.api.Disks.Delete(project, zone, "data"), "resourceInUseByAnotherResource")
	r.must(r.vms.DetachDisk(project, zone, "vm", "persistent-disk-1"), attach("other", shared))
	r.must(r.update(disk(shared)))
	assert.Len(t, r.Disk("data").Users, 2)
	r.must(r.update(func(vm *compute.Instance) { vm.Disks = vm.Disks[:1] }))
	r.refuses(r.vms.DetachDisk(project, zone, "vm", "persistent-disk-1"), "No attached disk")

	r.must(r.vms.Delete(project, zone, "other"), r.api.Disks.Delete(project, zone, "data"))
	r.refuses(r.api.Disks.Delete(project, zone, "data"), "404 notFound")
	_, err := r.api.Disks.Get(project, zone, "data").Do()
	assert.Contains(t, describe(err), "404 notFound")
}

func TestBootDisk(t *testing.T) {
	r := with(t, disk(compute.AttachedDisk{AutoDelete: true, InitializeParams: &compute.AttachedDiskInitializeParams{}}))
	detach := r.vms.DetachDisk(project, zone, "vm", "persistent-disk-0")
	r.refuses(detach, "must be in TERMINATED state")
	r.must(r.stop(), detach)
	r.refuses(r.start(), "no boot disk")
	r.must(r.vms.AttachDisk(project, zone, "vm", &compute.AttachedDisk{Source: inZone + "disks/vm", Boot: true, AutoDelete: true}), r.start())

	id := r.Disk("vm").Id
	require.NotNil(t, r.Disk("vm-1"))
	r.must(r.vms.SetDiskAutoDelete(project, zone, "vm", false, "persistent-disk-0"), r.delete())
	assert.Nil(t, r.Disk("vm-1"))
	r.must(r.insert())
	assert.Equal(t, id, r.Disk("vm").Id, "a disk of the same name is attached, not created")
}

func TestKMSKeyReadsBackWithItsVersion(t *testing.T) {
	const key = "projects/p/locations/us/keyRings/r/cryptoKeys/k"
	r := with(t, func(vm *compute.Instance) {
		vm.Disks[0].DiskEncryptionKey = &compute.CustomerEncryptionKey{KmsKeyName: key}
	})
	assert.Equal(t, key+"/cryptoKeyVersions/1", r.vm().Disks[0].DiskEncryptionKey.KmsKeyName)
	r.must(r.stop(), r.start())
}

func TestImages(t *testing.T) {
	r := newRig(t, gcetest.Options{})
	r.AddImage(project, &compute.Image{Name: "build-41", Family: "base"})
	r.AddImage(project, &compute.Image{Name: "build-42", Family: "base"})
	r.AddImage(project, &compute.Image{Name: "build-43", Family: "base", Deprecated: &compute.DeprecationStatus{State: "DEPRECATED"}})
	for _, tt := range []struct{ why, project, name, asImage, asFamily string }{
		{"a public family is not an image", "centos-cloud", "centos-7", "404", "centos-7-v20250610"},
		{"a name need not hold its family", "ubuntu-os-cloud", "ubuntu-1404-trusty-v20171208", "ubuntu-1404-lts", "404"},
		{"a prefix proves nothing", "debian-cloud", "debian-12-bookworm-arm64-v20240110", "debian-12-arm64", "404"},
		{"an undated public image", "cos-cloud", "cos-stable", "404", "cos-stable-121-18867-90-62"},
		{"public families are not in every project", project, "debian-12", "404", "404"},
		{"the newest that is not deprecated", project, "base", "404", "build-42"},
		{"an added image", project, "build-41", "base", "404"},
		{"any other name is both", project, "golden", "", "golden-v20250610"},
		{"an invented image is in its family", project, "golden-v20250610", "golden", "404"},
	} {
		if got, err := r.api.Images.Get(tt.project, tt.name).Do(); err != nil {
			assert.Equal(t, tt.asImage, describe(err)[:3], tt.why)
		} else {
			assert.Equal(t, tt.asImage, got.Family, tt.why)
		}
		if got, err := r.api.Images.GetFromFamily(tt.project, tt.name).Do(); err != nil {
			assert.Equal(t, tt.asFamily, describe(err)[:3], tt.why)
		} else {
			assert.Equal(t, tt.asFamily, got.Name, tt.why)
		}
	}

	r.must(r.insert(image("projects/p/global/images/family/base")))
	assert.Equal(t, links+"p/global/images/build-42", r.Disk("vm").SourceImage)
	r.RemoveImage(project, "build-42")
	assert.Empty(t, r.Disk("vm").SourceImage)
	r.refuses(r.insert(named("other"), image("global/images/build-42")), "404 notFound")
	r.must(r.insert(named("other"), image("global/images/family/base")))
	assert.Contains(t, r.Disk("other").SourceImage, "build-41")
}

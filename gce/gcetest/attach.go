package gcetest

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/api/compute/v1"
)

const (
	readWrite = "READ_WRITE"
	readOnly  = "READ_ONLY"
)

// putDisks gives a new instance its disks. It returns those to create, by path.
func (c *Cloud) putDisks(p place, spec *compute.Instance, list []*compute.AttachedDisk) (map[string]*compute.Disk, *failure) {
	list = copyEach(list)
	if len(list) == 0 || !list[0].Boot || isLocalSSD(list[0]) {
		return nil, invalid("resource.disks", "", "The first disk must be a persistent boot disk.")
	}
	created := map[string]*compute.Disk{}
	for _, in := range list {
		var f *failure
		switch {
		case isLocalSSD(in):
			in.DiskSizeGb, in.AutoDelete = cmp.Or(copyOf(in.InitializeParams).DiskSizeGb, in.DiskSizeGb, 375), true
			in.Source = ""
			f = addDevice(spec, in, "local-ssd")
		case in.InitializeParams == nil:
			f = c.attachExisting(p, spec, in)
		case in.Source != "":
			f = invalid("resource.disks.source", in.Source, "Cannot specify both 'source' and 'initializeParams'.")
		default:
			f = c.attachNew(p, spec, in, created)
		}
		if f != nil {
			return nil, f
		}
	}
	return created, nil
}

// attachNew attaches the disk that initializeParams describe. If one of that
// name exists, it is attached instead.
func (c *Cloud) attachNew(p place, spec *compute.Instance, in *compute.AttachedDisk, created map[string]*compute.Disk) *failure {
	params, name := in.InitializeParams, spec.Name
	if !in.Boot {
		name = fmt.Sprint(name, "-", len(spec.Disks))
	}
	name = cmp.Or(params.DiskName, name)
	path := p.zonal("disks", name)
	if c.disks[path] != nil {
		in.Source, in.InitializeParams = path, nil
		return c.attachExisting(p, spec, in)
	}
	if in.Boot && params.SourceImage == "" && params.SourceSnapshot == "" {
		return invalid("resource.disks[0].initializeParams.sourceImage", "", "Boot disk must have a source specified.")
	}
	disk := &compute.Disk{
		Name:                      name,
		Description:               params.Description,
		Type:                      params.DiskType,
		SizeGb:                    cmp.Or(params.DiskSizeGb, in.DiskSizeGb),
		SourceImage:               params.SourceImage,
		SourceSnapshot:            params.SourceSnapshot,
		Architecture:              params.Architecture,
		Labels:                    params.Labels,
		ProvisionedIops:           params.ProvisionedIops,
		ProvisionedThroughput:     params.ProvisionedThroughput,
		ResourcePolicies:          params.ResourcePolicies,
		StoragePool:               params.StoragePool,
		EnableConfidentialCompute: params.EnableConfidentialCompute,
		GuestOsFeatures:           in.GuestOsFeatures,
		DiskEncryptionKey:         in.DiskEncryptionKey,
	}
	if f := c.completeDisk(p, disk, typeOf(spec).series.diskTypes[0]); f != nil {
		return f
	}
	created[path] = disk
	return attach(spec, in, disk)
}

// attachExisting attaches a disk that is free, or that all its users only read.
func (c *Cloud) attachExisting(p place, spec *compute.Instance, in *compute.AttachedDisk) *failure {
	if isLocalSSD(in) || in.InitializeParams != nil {
		return invalid("resource.initializeParams", "", "Only an existing persistent disk can be attached.")
	}
	ref, f := p.parseRef("resource.source", in.Source, p.inZone(), "disks")
	if f != nil {
		return f
	}
	disk := c.disks[ref.path()]
	if disk == nil {
		return notFound(ref.path())
	}
	for _, user := range c.users(disk.SelfLink) {
		writes := func(d *compute.AttachedDisk) bool { return d.Source == disk.SelfLink && d.Mode == readWrite }
		if user != spec.SelfLink && (in.Mode != readOnly || slices.ContainsFunc(c.instances[pathOf(user)].spec.Disks, writes)) {
			return diskInUse(ref.path(), pathOf(user))
		}
	}
	if f := checkKey(disk.SelfLink, disk.DiskEncryptionKey, in.DiskEncryptionKey); f != nil {
		return f
	}
	return attach(spec, in, disk)
}

func attach(spec *compute.Instance, in *compute.AttachedDisk, disk *compute.Disk) *failure {
	if in.ForceAttach {
		return invalid("forceAttach", true, "Only a regional disk can be attached by force.")
	}
	if slices.ContainsFunc(spec.Disks, func(d *compute.AttachedDisk) bool { return d.Source == disk.SelfLink }) {
		return diskInUse(pathOf(disk.SelfLink), pathOf(spec.SelfLink))
	}
	in.Source, in.DiskEncryptionKey = disk.SelfLink, disk.DiskEncryptionKey
	in.Architecture, in.GuestOsFeatures, in.Licenses = disk.Architecture, disk.GuestOsFeatures, disk.Licenses
	return addDevice(spec, in, "persistent-disk")
}

// addDevice adds d to the disks of spec, named after prefix if it has no name.
func addDevice(spec *compute.Instance, d *compute.AttachedDisk, prefix string) *failure {
	d.Kind, d.InitializeParams, d.SavedState = "compute#attachedDisk", nil, ""
	d.Type, d.Mode = cmp.Or(d.Type, "PERSISTENT"), cmp.Or(d.Mode, readWrite)
	for n := 0; d.DeviceName == ""; n++ {
		if name := fmt.Sprint(prefix, "-", n); deviceIndex(spec, name) < 0 {
			d.DeviceName = name
		}
	}
	switch {
	case deviceIndex(spec, d.DeviceName) >= 0:
		return invalid("resource.deviceName", d.DeviceName, "The device name is already in use on the instance.")
	case d.Boot && len(spec.Disks) > 0 && spec.Disks[0].Boot:
		return invalid("resource.boot", true, "The instance already has a boot disk.")
	case d.Boot:
		spec.Disks = slices.Insert(spec.Disks, 0, d)
	default:
		spec.Disks = append(spec.Disks, d)
	}
	return cmp.Or(
		oneOf("resource.type", d.Type, "PERSISTENT", "SCRATCH"),
		oneOf("resource.mode", d.Mode, readWrite, readOnly),
		oneOf("resource.interface", d.Interface, "SCSI", "NVME"),
	)
}

func deviceIndex(spec *compute.Instance, name string) int {
	return slices.IndexFunc(spec.Disks, func(d *compute.AttachedDisk) bool { return d.DeviceName == name })
}

// findDevice returns the index of the disk that r's deviceName names.
func findDevice(r *request, spec *compute.Instance) (int, *failure) {
	name := r.Params.Get("deviceName")
	i := deviceIndex(spec, name)
	if i < 0 {
		return 0, cmp.Or(r.need("deviceName"), invalid("disk", name, "No attached disk found with device name '"+name+"'"))
	}
	return i, nil
}

func attachDisk(c *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.AttachedDisk
	force, f := r.flag("forceAttach", false)
	if f = cmp.Or(f, decode(r, &in)); f != nil {
		return f
	}
	in.ForceAttach = in.ForceAttach || force
	return c.attachExisting(r.place, spec, &in)
}

func detachDisk(_ *Cloud, r *request, spec *compute.Instance) *failure {
	i, f := findDevice(r, spec)
	if f != nil {
		return f
	}
	switch d := spec.Disks[i]; {
	case isLocalSSD(d):
		return invalid("disk", d.DeviceName, "A Local SSD cannot be detached.")
	case d.Boot && !stopped(spec.Status):
		return invalid("disk", d.DeviceName, "To detach the boot disk, the instance must be in TERMINATED state.")
	}
	spec.Disks = slices.Delete(spec.Disks, i, i+1)
	return nil
}

func setDiskAutoDelete(_ *Cloud, r *request, spec *compute.Instance) *failure {
	i, f := findDevice(r, spec)
	if f = cmp.Or(f, r.need("autoDelete")); f != nil {
		return f
	}
	spec.Disks[i].AutoDelete, f = r.flag("autoDelete", false)
	return f
}

package gcetest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

const maxDiskGB = 65536

// A performance is the IOPS and MB/s that a disk type has by default. Where one
// is zero it cannot be provisioned.
type performance struct{ iops, throughput int64 }

var diskTypes = map[string]performance{
	"local-ssd":            {},
	"pd-standard":          {},
	"pd-balanced":          {},
	"pd-ssd":               {},
	"pd-extreme":           {iops: 100000},
	"hyperdisk-balanced":   {iops: 3060, throughput: 155},
	"hyperdisk-extreme":    {iops: 2500},
	"hyperdisk-throughput": {throughput: 180},
	"hyperdisk-ml":         {throughput: 400},
}

func getDiskType(_ *Cloud, r *request) (json.Marshaler, *failure) {
	if _, ok := diskTypes[r.Name]; !ok {
		return nil, notFound(r.path())
	}
	return &compute.DiskType{Kind: "compute#diskType", Name: r.Name, SelfLink: base + r.path(), Zone: base + r.zonePath()}, nil
}

// users returns the instances that a disk, given by its link, is attached to.
func (c *Cloud) users(link string) []string {
	var users []string
	for _, vm := range c.instances {
		if slices.ContainsFunc(vm.spec.Disks, func(d *compute.AttachedDisk) bool { return d.Source == link }) {
			users = append(users, vm.spec.SelfLink)
		}
	}
	slices.Sort(users)
	return users
}

func (c *Cloud) diskView(disk *compute.Disk) *compute.Disk {
	v := copyOf(disk)
	v.Users = c.users(disk.SelfLink)
	return v
}

func getDisk(c *Cloud, r *request) (json.Marshaler, *failure) {
	disk := c.disks[r.path()]
	if disk == nil {
		return nil, notFound(r.path())
	}
	return c.diskView(disk), nil
}

// completeDisk checks a disk that is to be created, and fills in the rest of it.
func (c *Cloud) completeDisk(p place, disk *compute.Disk, defaultType string) *failure {
	path := p.zonal("disks", disk.Name)
	if c.disks[path] != nil {
		return alreadyExists(path)
	}
	disk.Kind, disk.Id, disk.Status = "compute#disk", c.newID(), "READY"
	disk.SelfLink, disk.Zone, disk.CreationTimestamp = base+path, base+p.zonePath(), c.timestamp()
	disk.PhysicalBlockSizeBytes = cmp.Or(disk.PhysicalBlockSizeBytes, 4096)
	disk.Params, disk.SourceImageEncryptionKey, disk.SourceSnapshotEncryptionKey = nil, nil, nil

	diskType, f := p.parseRef("resource.type", cmp.Or(disk.Type, p.zonal("diskTypes", defaultType)), p.inZone(), "diskTypes")
	if f = cmp.Or(checkName("resource.name", disk.Name), f, c.fillFromSource(p, disk)); f != nil {
		return f
	}
	usual, ok := diskTypes[diskType.name]
	if !ok || diskType.name == "local-ssd" {
		return invalid("resource.type", disk.Type, "The referenced diskType resource cannot be found.")
	}
	disk.Type = base + diskType.path()
	disk.SizeGb = cmp.Or(disk.SizeGb, 500)
	disk.ProvisionedIops = cmp.Or(disk.ProvisionedIops, usual.iops)
	disk.ProvisionedThroughput = cmp.Or(disk.ProvisionedThroughput, usual.throughput)
	if disk.LabelFingerprint, f = checkLabels(disk.Labels); f != nil {
		return f
	}
	if disk.ResourcePolicies, f = p.withPolicies(nil, disk.ResourcePolicies); f != nil {
		return f
	}
	disk.DiskEncryptionKey, f = storedKey(disk.DiskEncryptionKey)
	return cmp.Or(f, checkDisk(disk))
}

// fillFromSource gives a new disk what it inherits from its image or snapshot.
func (c *Cloud) fillFromSource(p place, disk *compute.Disk) *failure {
	if disk.SourceSnapshot != "" {
		ref, f := p.parseRef("resource.sourceSnapshot", disk.SourceSnapshot, global, "snapshots")
		disk.SourceSnapshot, disk.SizeGb = base+ref.path(), cmp.Or(disk.SizeGb, 10)
		disk.GuestOsFeatures = completeImage(p.project, &compute.Image{GuestOsFeatures: disk.GuestOsFeatures}).GuestOsFeatures
		return f
	}
	if disk.SourceImage == "" {
		return nil
	}
	image, f := c.resolveImage(p, "resource.sourceImage", disk.SourceImage)
	if f != nil {
		return f
	}
	disk.SourceImage, disk.SourceImageId = image.SelfLink, fmt.Sprint(image.Id)
	disk.Architecture = cmp.Or(disk.Architecture, image.Architecture)
	disk.Licenses = image.Licenses
	for _, feature := range copyEach(image.GuestOsFeatures) {
		if !hasFeature(disk.GuestOsFeatures, feature.Type) {
			disk.GuestOsFeatures = append(disk.GuestOsFeatures, feature)
		}
	}
	if disk.SizeGb = cmp.Or(disk.SizeGb, image.DiskSizeGb); disk.SizeGb < image.DiskSizeGb {
		return invalid("resource.sizeGb", disk.SizeGb, fmt.Sprintf("Requested disk size cannot be smaller than the image size (%d GB)", image.DiskSizeGb))
	}
	return nil
}

func checkDisk(disk *compute.Disk) *failure {
	diskType := nameOf(disk.Type)
	switch usual := diskTypes[diskType]; {
	case disk.SizeGb < 1 || disk.SizeGb > maxDiskGB:
		return invalid("resource.sizeGb", disk.SizeGb, fmt.Sprintf("Disk size must be between 1 GB and %d GB.", maxDiskGB))
	case (disk.ProvisionedIops != 0) != (usual.iops != 0) || disk.ProvisionedIops < 0:
		return invalid("resource.provisionedIops", disk.ProvisionedIops, "Disk type "+diskType+" cannot be provisioned with these IOPS.")
	case (disk.ProvisionedThroughput != 0) != (usual.throughput != 0) || disk.ProvisionedThroughput < 0:
		return invalid("resource.provisionedThroughput", disk.ProvisionedThroughput, "Disk type "+diskType+" cannot be provisioned with this throughput.")
	}
	return nil
}

// storedKey returns what the cloud keeps of a key: the hash of a customer's own,
// or the version in use of one in KMS.
func storedKey(key *compute.CustomerEncryptionKey) (*compute.CustomerEncryptionKey, *failure) {
	key = copyOf(key)
	if key.KmsKeyName != "" {
		if !strings.Contains(key.KmsKeyName, "/cryptoKeyVersions/") {
			key.KmsKeyName += "/cryptoKeyVersions/1"
		}
		return &compute.CustomerEncryptionKey{KmsKeyName: key.KmsKeyName, KmsKeyServiceAccount: key.KmsKeyServiceAccount}, nil
	}
	secret := cmp.Or(key.RawKey, key.RsaEncryptedKey)
	if secret == "" {
		return nil, nil
	}
	raw, err := base64.StdEncoding.DecodeString(secret)
	if err != nil || key.RawKey != "" && len(raw) != 32 {
		return nil, invalid("resource.diskEncryptionKey", "", "Must be a 256-bit key, or an RSA-wrapped one, in base64.")
	}
	sum := sha256.Sum256(raw)
	return &compute.CustomerEncryptionKey{Sha256: base64.StdEncoding.EncodeToString(sum[:])}, nil
}

func insertDisk(c *Cloud, r *request) (work, *failure) {
	disk := &compute.Disk{SourceImage: r.Params.Get("sourceImage")}
	if f := decode(r, disk); f != nil {
		return work{}, f
	}
	if f := c.completeDisk(r.place, disk, "pd-standard"); f != nil {
		return work{}, f
	}
	path := pathOf(disk.SelfLink)
	return work{target: path, targetID: disk.Id, commit: func() *failure {
		c.disks[path] = disk
		return nil
	}}, nil
}

func deleteDisk(c *Cloud, r *request) (work, *failure) {
	disk := c.disks[r.path()]
	if disk == nil {
		return work{}, notFound(r.path())
	}
	if users := c.users(disk.SelfLink); len(users) > 0 {
		return work{}, diskInUse(r.path(), pathOf(users[0]))
	}
	return work{target: r.path(), targetID: disk.Id, commit: func() *failure {
		delete(c.disks, r.path())
		return nil
	}}, nil
}

// editDisk makes a writer of a function that changes a copy of the disk.
func editDisk(change func(*request, *compute.Disk) *failure) writer {
	return func(c *Cloud, r *request) (work, *failure) {
		if c.disks[r.path()] == nil {
			return work{}, notFound(r.path())
		}
		disk := copyOf(c.disks[r.path()])
		if f := change(r, disk); f != nil {
			return work{}, f
		}
		return work{target: r.path(), targetID: disk.Id, commit: func() *failure {
			c.disks[r.path()] = disk
			for _, user := range c.users(disk.SelfLink) {
				c.touch(c.instances[pathOf(user)])
			}
			return nil
		}}, checkDisk(disk)
	}
}

func grow(disk *compute.Disk, sizeGB int64) *failure {
	if sizeGB <= disk.SizeGb {
		return invalid("sizeGb", sizeGB, fmt.Sprintf("New disk size '%d' GiB must be larger than existing size '%d' GiB.", sizeGB, disk.SizeGb))
	}
	disk.SizeGb = sizeGB
	return nil
}

func resizeDisk(r *request, disk *compute.Disk) *failure {
	var in compute.DisksResizeRequest
	if f := decode(r, &in); f != nil {
		return f
	}
	return grow(disk, in.SizeGb)
}

func setDiskLabels(r *request, disk *compute.Disk) *failure {
	var in compute.ZoneSetLabelsRequest
	if f := decode(r, &in); f != nil {
		return f
	}
	sum, f := checkLabels(in.Labels)
	f = cmp.Or(f, checkFingerprint("labels", in.LabelFingerprint, disk.LabelFingerprint))
	disk.Labels, disk.LabelFingerprint = in.Labels, sum
	return f
}

func addDiskPolicies(r *request, disk *compute.Disk) (f *failure) {
	disk.ResourcePolicies, f = r.addPolicies(disk.ResourcePolicies)
	return f
}

func removeDiskPolicies(r *request, disk *compute.Disk) (f *failure) {
	disk.ResourcePolicies, f = r.removePolicies(disk.ResourcePolicies)
	return f
}

// updateDisk changes the fields that updateMask or paths name, and no others.
func updateDisk(r *request, disk *compute.Disk) *failure {
	var in compute.Disk
	if f := decode(r, &in); f != nil {
		return f
	}
	mask := strings.Join(slices.Concat(r.Params["updateMask"], r.Params["paths"]), ",")
	if mask == "" {
		return required("updateMask")
	}
	if diskType := nameOf(disk.Type); strings.Contains(mask, "provisioned") && !strings.HasPrefix(diskType, "hyperdisk-") {
		return badRequest("The performance of a %s disk cannot be updated.", diskType)
	}
	for field := range strings.SplitSeq(mask, ",") {
		switch field {
		case "provisionedIops", "provisioned_iops":
			disk.ProvisionedIops = in.ProvisionedIops
		case "provisionedThroughput", "provisioned_throughput":
			disk.ProvisionedThroughput = in.ProvisionedThroughput
		case "sizeGb", "size_gb":
			if f := grow(disk, in.SizeGb); f != nil {
				return f
			}
		default:
			return invalid("updateMask", field, "The field cannot be updated.")
		}
	}
	return nil
}

func isLocalSSD(d *compute.AttachedDisk) bool { return d.Type == "SCRATCH" }

func checkKey(disk string, stored, given *compute.CustomerEncryptionKey) *failure {
	if stored == nil || stored.Sha256 == "" {
		return nil
	}
	given, f := storedKey(given)
	switch {
	case f != nil:
		return f
	case given == nil:
		return fail(http.StatusBadRequest, "resourceIsEncryptedWithCustomerEncryptionKey",
			"The resource '%s' is protected with a customer supplied encryption key, but none was provided.", pathOf(disk))
	case given.Sha256 != stored.Sha256:
		return fail(http.StatusBadRequest, "customerEncryptionKeyIsIncorrect",
			"The encryption key provided for '%s' does not match the key that it was encrypted with.", pathOf(disk))
	}
	return nil
}

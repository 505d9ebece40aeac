package gce

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

const cannotCreate = "the new one could not be created: "

// doomedRules refuses a replacement whose insert is sure to fail. What the same apply
// creates passes if the config has its id or link, which are unknown. A name does not.
func (b *builder) doomedRules() {
	for _, obstacle := range []struct {
		advice string
		holds  rules.Question[*Instance]
	}{
		{"its zone does not offer the machine type, or its boot disk is for another architecture", lacksMachineType},
		{"its image does not exist or may not be read" + rules.CreateFirst, lacksImage},
		{"its boot disk would be smaller than its image", cannotHoldImage},
		{"a disk that it is to use would be deleted with the old instance; set auto_delete = false in an apply of its own first", losesOwnDisk},
		{"it would get the old boot disk again, which has its name and another image, type or size; set auto_delete = true in an apply of its own first", reusesBootDisk},
		{"another instance has its name; if this config removes that, apply that part first", nameIsTaken},
		{"a disk, the subnet or a resource policy is in another zone or region", isElsewhere},
		{"a disk that it is to use is attached to another instance; if this config detaches it, apply that part first", diskIsTaken},
		{"its boot disk's type takes no provisioned IOPS or throughput", provisionsInVain},
		{"a disk that it is to use does not exist" + rules.CreateFirst, lacksDisk},
		{"its zone does not offer the disk type", lacks(diskTypePaths)},
		{"its network or subnet does not exist" + rules.CreateFirst, lacks(networkPaths)},
		{"a snapshot or a resource policy does not exist" + rules.CreateFirst, lacks(otherPaths)},
		{"its nat_ip is ephemeral, and would be released with the old instance; reserve the address, or leave nat_ip out", losesAddress},
	} {
		b.ForbidDoomed(b.check(obstacle.advice, obstacle.holds), cannotCreate+obstacle.advice)
	}
}

// successor returns a handle on the instance as the config places it.
func (vm *Instance) successor(c strategy.Change) *Instance {
	ref := Ref{
		Project: cmp.Or(configured(c.At("project")), vm.ref.Project),
		Zone:    cmp.Or(nameOf(configured(c.At("zone"))), vm.ref.Zone),
		Name:    cmp.Or(configured(c.At("name")), vm.ref.Name),
	}
	if ref == vm.ref {
		return vm
	}
	return NewInstance(vm.api, ref)
}

// present reads the instance once in a plan.
func (vm *Instance) present(ctx context.Context, c strategy.Change) (*compute.Instance, error) {
	return strategy.Once(c, "gce.Instance", func() (*compute.Instance, error) { return vm.get(ctx) })
}

// newImage returns the image that the config names, or nil if it names none.
func (vm *Instance) newImage(ctx context.Context, c strategy.Change) (*compute.Image, error) {
	return strategy.Once(c, "gce.Image", func() (*compute.Image, error) {
		name := configured(c.At(bootParams + "image"))
		if name == "" {
			return nil, nil
		}
		return vm.successor(c).findImage(ctx, parseImage(name))
	})
}

// sourceDisk returns the zonal disk that a block names, or nil if it names none.
func (vm *Instance) sourceDisk(ctx context.Context, block strategy.Change) (*compute.Disk, error) {
	ref, ok := parseZonal(vm.successor(block).ref.zonal("disks", configured(block.Get("source"))), "disks")
	if !ok {
		return nil, nil
	}
	return strategy.Once(block, "gce.Disk "+ref.String(), func() (*compute.Disk, error) { return vm.disk(ctx, ref) })
}

func lacksMachineType(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	name := configured(c.At("machine_type"))
	t, err := vm.successor(c).machineType(ctx, name)
	if t == nil {
		return name != "", err
	}
	image, _ := vm.newImage(ctx, c) // the checks of each say why it cannot be read
	disk, _ := vm.sourceDisk(ctx, c.At("boot_disk"))
	builtFor := cmp.Or(architecture(orZero(disk).Architecture), architecture(orZero(image).Architecture))
	return builtFor != "" && architecture(t.Architecture) != "" && builtFor != t.Architecture, nil
}

func lacksImage(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	_, err := vm.newImage(ctx, c)
	// Create has to look up a short name, but passes a path on as it is.
	mustRead := !parseImage(configured(c.At(bootParams + "image"))).ownProject
	if errors.Is(err, errNoImage) || (mustRead && denied(err)) {
		return true, nil
	}
	return false, err
}

func cannotHoldImage(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	size := configuredAs[int64](c.At(bootParams + "size"))
	if size == 0 {
		return false, nil
	}
	image, err := vm.newImage(ctx, c)
	return size < orZero(image).DiskSizeGb, err
}

func losesOwnDisk(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	var sources []string
	for _, block := range rules.ConfiguredBlocks(c, "boot_disk", "attached_disk") {
		if source := configured(block.Get("source")); source != "" {
			sources = append(sources, vm.successor(c).ref.zonal("disks", source))
		}
	}
	if len(sources) == 0 {
		return false, nil
	}
	now, err := vm.present(ctx, c)
	goes := func(d *compute.AttachedDisk) bool { return d.AutoDelete && slices.Contains(sources, pathOf(d.Source)) }
	return slices.ContainsFunc(orZero(now).Disks, goes), err
}

// reusesBootDisk reports a boot disk that outlives the instance. An insert then attaches it
// in place of making one of that name, so the next plan would replace the instance again.
func reusesBootDisk(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	if vm.successor(c) != vm || configured(c.At("boot_disk.source")) != "" {
		return false, nil
	}
	now, err := vm.present(ctx, c)
	if err != nil {
		return false, err
	}
	boot := bootDevice(now)
	if boot.AutoDelete || pathOf(boot.Source) != vm.ref.zonal("disks", vm.ref.Name) {
		return false, nil
	}
	disk, err := vm.disk(ctx, vm.ref)
	if err != nil {
		return false, err
	}
	if kind := configured(c.At(bootParams + "type")); kind != "" && !byName.Equal(disk.Type, kind) {
		return true, nil
	}
	if size := configuredAs[int64](c.At(bootParams + "size")); size != 0 && size < disk.SizeGb {
		return true, nil
	}
	wanted := configured(c.At(bootParams + "image"))
	if wanted == "" || disk.SourceImage == "" || image.Equal(disk.SourceImage, wanted) {
		return false, nil
	}
	return vm.notOfFamily(ctx, disk.SourceImage, wanted)
}

func nameIsTaken(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	if vm.successor(c) == vm {
		return false, nil
	}
	_, err := vm.successor(c).get(ctx)
	return err == nil, err
}

var location = regexp.MustCompile(`^projects/[^/]+/(?:zones|regions)/([^/]+)/`)

// isElsewhere reports a link to something that an instance can use only where it is itself.
func isElsewhere(_ context.Context, vm *Instance, c strategy.Change) (bool, error) {
	ref := vm.successor(c).ref
	paths := slices.Concat(networkPaths(ref, c), otherPaths(ref, c))
	for _, block := range rules.ConfiguredBlocks(c, "boot_disk", "attached_disk") {
		paths = append(paths, ref.zonal("disks", configured(block.Get("source"))))
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		m := location.FindStringSubmatch(path)
		return m != nil && m[1] != ref.Zone && m[1] != regionOf(ref.Zone)
	}), nil
}

// diskIsTaken reports a disk that is to be written to, and that only one instance may have then.
func diskIsTaken(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	for _, block := range rules.ConfiguredBlocks(c, "boot_disk", "attached_disk") {
		disk, err := vm.sourceDisk(ctx, block)
		if err != nil {
			return false, err
		}
		exclusive := disk != nil && disk.AccessMode != "READ_WRITE_MANY" && cmp.Or(configured(block.Get("mode")), readWrite) == readWrite
		if exclusive && slices.ContainsFunc(disk.Users, func(user string) bool { return pathOf(user) != vm.ref.String() }) {
			return true, nil
		}
	}
	return false, nil
}

// provisionsInVain reports a speed for a Persistent Disk, of which only pd-extreme has IOPS.
func provisionsInVain(_ context.Context, _ *Instance, c strategy.Change) (bool, error) {
	kind := nameOf(configured(c.At(bootParams + "type")))
	has := func(field string) bool { return configuredAs[int64](c.At(bootParams+field)) != 0 }
	iops := has("provisioned_iops") && kind != "pd-extreme"
	return strings.HasPrefix(kind, "pd-") && (iops || has("provisioned_throughput")), nil
}

func lacksDisk(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	for _, block := range rules.ConfiguredBlocks(c, "boot_disk", "attached_disk") {
		if _, err := vm.sourceDisk(ctx, block); err != nil {
			return statusOf(err) == http.StatusNotFound, unlessNotFound(err)
		}
	}
	return false, nil
}

// lacks makes a question whether any of the resources that a config names does not exist.
func lacks(paths func(Ref, strategy.Change) []string) rules.Question[*Instance] {
	return func(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
		for _, path := range paths(vm.successor(c).ref, c) {
			if missing, err := vm.isMissing(ctx, path); missing || (err != nil && !denied(err)) {
				return missing, err
			}
		}
		return false, nil
	}
}

func diskTypePaths(ref Ref, c strategy.Change) []string {
	return []string{ref.zonal("diskTypes", configured(c.At(bootParams+"type")))}
}

func networkPaths(ref Ref, c strategy.Change) (paths []string) {
	for _, nic := range rules.ConfiguredBlocks(c, "network_interface") {
		host := ref
		host.Project = cmp.Or(configured(nic.Get("subnetwork_project")), ref.Project)
		paths = append(paths, ref.global("networks", configured(nic.Get("network"))), host.regional("subnetworks", configured(nic.Get("subnetwork"))))
	}
	return paths
}

func otherPaths(ref Ref, c strategy.Change) []string {
	paths := []string{ref.global("snapshots", configured(c.At(bootParams+"snapshot")))}
	for _, list := range []string{"resource_policies", bootParams + "resource_policies"} {
		for _, policy := range strategy.Attr[[]string](list).Config(c) {
			paths = append(paths, ref.regional("resourcePolicies", policy))
		}
	}
	return paths
}

func losesAddress(ctx context.Context, vm *Instance, c strategy.Change) (bool, error) {
	for _, nic := range rules.ConfiguredBlocks(c, "network_interface") {
		address := configured(nic.Get("access_config.nat_ip"))
		if address == "" {
			continue
		}
		now, err := vm.present(ctx, c)
		if err != nil {
			return false, err
		}
		holds := func(own *compute.NetworkInterface) bool { return orZero(accessOf(own)).NatIP == address }
		if !slices.ContainsFunc(now.NetworkInterfaces, holds) {
			continue
		}
		if ephemeral, err := vm.isEphemeral(ctx, address); ephemeral || err != nil {
			return ephemeral, err
		}
	}
	return false, nil
}

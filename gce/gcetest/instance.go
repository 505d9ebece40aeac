package gcetest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/api/compute/v1"
)

// draft returns a copy of vm's spec to edit.
func (vm *instance) draft() *compute.Instance {
	spec := copyOf(vm.spec)
	spec.Disks, spec.NetworkInterfaces = copyEach(spec.Disks), copyEach(spec.NetworkInterfaces)
	return spec
}

// view returns vm as the API shows it.
func (c *Cloud) view(vm *instance) *compute.Instance {
	v := vm.draft()
	v.Params = nil // it is input only
	t := typeOf(v)
	v.CpuPlatform = "Unknown CPU Platform"
	if v.Status == running {
		v.CpuPlatform = cmp.Or(v.MinCpuPlatform, t.series.defaultPlatform())
	}
	if t.gpus > 0 {
		v.GuestAccelerators = []*compute.AcceleratorConfig{{AcceleratorType: base + vm.zonal("acceleratorTypes", t.gpu), AcceleratorCount: t.gpus}}
	}
	for i, attached := range v.Disks {
		attached.Index = int64(i)
		if t.series.modern {
			attached.Interface = "NVME"
		}
		attached.Interface = cmp.Or(attached.Interface, "SCSI")
		if disk := c.disks[pathOf(attached.Source)]; disk != nil {
			attached.DiskSizeGb = disk.SizeGb
			if attached.Boot && c.opts.EchoDiskParams {
				attached.InitializeParams = &compute.AttachedDiskInitializeParams{ProvisionedIops: disk.ProvisionedIops}
			}
		}
	}
	return v
}

func (c *Cloud) instanceJSON(vm *instance) json.RawMessage {
	if vm.json == nil {
		vm.json = encode(c.view(vm))
	}
	return vm.json
}

// findInstance returns the instance that r names, by name or by id.
func (c *Cloud) findInstance(r *request) (*instance, *failure) {
	if vm := c.instances[r.path()]; vm != nil {
		return vm, nil
	}
	if id, err := strconv.ParseUint(r.Name, 10, 64); err == nil {
		for _, vm := range c.instances {
			if vm.spec.Id == id && vm.place == r.place {
				return vm, nil
			}
		}
	}
	return nil, notFound(r.path())
}

func getInstance(c *Cloud, r *request) (json.Marshaler, *failure) {
	vm, f := c.findInstance(r)
	if f != nil {
		return nil, f
	}
	return c.instanceJSON(vm), nil
}

func listInstances(c *Cloud, r *request) (json.Marshaler, *failure) {
	if filter := r.Params.Get("filter"); filter != "" {
		return nil, invalid("filter", filter, "This fake does not filter lists.")
	}
	limit, err := strconv.Atoi(cmp.Or(r.Params.Get("maxResults"), "500"))
	if err != nil || limit < 0 || limit > 500 {
		return nil, invalid("maxResults", r.Params.Get("maxResults"), "Must be from 0 to 500.")
	}
	list := &compute.InstanceList{Kind: "compute#instanceList"}
	for _, path := range slices.Sorted(maps.Keys(c.instances)) {
		vm := c.instances[path]
		if vm.place != r.place || vm.spec.Name < r.Params.Get("pageToken") {
			continue
		}
		if len(list.Items) == cmp.Or(limit, 500) {
			list.NextPageToken = vm.spec.Name
			break
		}
		list.Items = append(list.Items, c.view(vm))
	}
	return list, nil
}

// onInstance makes a writer of a function that needs the instance in the path.
func onInstance(write func(*Cloud, *request, *instance) (work, *failure)) writer {
	return func(c *Cloud, r *request) (work, *failure) {
		vm, f := c.findInstance(r)
		if f != nil {
			return work{}, f
		}
		if vm.deleting && r.method() != "delete" {
			return work{}, notReady(vm.path)
		}
		w, f := write(c, r, vm)
		w.target, w.targetID = vm.path, vm.spec.Id
		return w, f
	}
}

// edit makes a writer of a function that changes a draft of the instance. The
// status must be ready for it, and the whole draft valid afterwards.
func edit(ready func(status string) bool, change func(*Cloud, *request, *compute.Instance) *failure) writer {
	return onInstance(func(c *Cloud, r *request, vm *instance) (work, *failure) {
		if !ready(vm.spec.Status) {
			return work{}, notReady(vm.path)
		}
		spec := vm.draft()
		if f := change(c, r, spec); f != nil {
			return work{}, f
		}
		return work{commit: func() *failure { return c.adopt(vm, spec) }}, c.checkMachine(spec, nil)
	})
}

func (c *Cloud) adopt(vm *instance, spec *compute.Instance) *failure {
	vm.spec = spec
	c.touch(vm)
	return nil
}

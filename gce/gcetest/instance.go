package gcetest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/api/compute/v1"
)

// An instance is one machine.
type instance struct {
	place
	path string

	// spec is what was asked for, checked and with defaults; view adds what
	// follows from it. Only its own fields and its lists of disks and interfaces
	// are changed in place: all else is replaced, so copies may share it.
	spec *compute.Instance

	json        []byte // of its view, or nil if that has changed
	transitions []Transition
	busyUntil   time.Time // the end of the latest change of power
	deleting    bool
}

// draft returns a copy of vm's spec to edit.
func (vm *instance) draft() *compute.Instance {
	spec := copyOf(vm.spec)
	spec.Disks, spec.NetworkInterfaces = copyEach(spec.Disks), copyEach(spec.NetworkInterfaces)
	return spec
}

// touch notes a change to vm.
func (c *Cloud) touch(vm *instance) {
	vm.spec.Fingerprint, vm.json = c.newFingerprint(), nil
	c.revision++
}

// view returns vm as the API shows it.
func (c *Cloud) view(vm *instance) *compute.Instance {
	v := vm.draft()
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

func insertInstance(c *Cloud, r *request) (work, *failure) {
	var in compute.Instance
	// What the API tells apart, and compute.Instance cannot: false and left out.
	var sent struct {
		Scheduling             struct{ Preemptible *bool }
		ShieldedInstanceConfig struct{ EnableVtpm, EnableIntegrityMonitoring *bool }
	}
	if f := cmp.Or(decode(r, &in), decode(r, &sent), checkName("resource.name", in.Name)); f != nil {
		return work{}, f
	}
	vm := &instance{place: r.place, path: r.zonal("instances", in.Name)}
	if c.instances[vm.path] != nil {
		return work{}, alreadyExists(vm.path)
	}
	spec := &compute.Instance{
		Kind:                       "compute#instance",
		Id:                         c.newID(),
		Name:                       in.Name,
		SelfLink:                   base + vm.path,
		Zone:                       base + r.zonePath(),
		CreationTimestamp:          c.timestamp(),
		Hostname:                   in.Hostname,
		ConfidentialInstanceConfig: in.ConfidentialInstanceConfig,
		InstanceEncryptionKey:      in.InstanceEncryptionKey,
		KeyRevocationActionType:    in.KeyRevocationActionType,
		NetworkPerformanceConfig:   in.NetworkPerformanceConfig,
		PrivateIpv6GoogleAccess:    in.PrivateIpv6GoogleAccess,
		ReservationAffinity:        in.ReservationAffinity,
	}
	if f := cmp.Or(checkHostname(in.Hostname), r.putSettings(spec, &in), checkSpot(copyOf(in.Scheduling), sent.Scheduling.Preemptible)); f != nil {
		return work{}, f
	}
	if s := typeOf(spec).series; c.opts.PinPlatform && s.pins && in.MinCpuPlatform == "" {
		spec.MinCpuPlatform = s.defaultPlatform()
	}
	created, f := c.putDisks(r.place, spec, in.Disks)
	if f = cmp.Or(f, c.putInterfaces(r.place, spec, in.NetworkInterfaces)); f != nil {
		return work{}, f
	}
	if hasFeature(spec.Disks[0].GuestOsFeatures, "UEFI_COMPATIBLE") {
		shield := copyOf(spec.ShieldedInstanceConfig)
		shield.EnableVtpm = shield.EnableVtpm || sent.ShieldedInstanceConfig.EnableVtpm == nil
		shield.EnableIntegrityMonitoring = shield.EnableIntegrityMonitoring || sent.ShieldedInstanceConfig.EnableIntegrityMonitoring == nil
		spec.ShieldedInstanceConfig = shield
	}
	if f := cmp.Or(c.checkMachine(spec, created), checkNodeCPUs(spec)); f != nil {
		return work{}, f
	}

	vm.spec = spec
	return work{target: vm.path, targetID: spec.Id, run: func(done func(*failure)) {
		if f := c.checkStock(r.place, spec); f != nil {
			c.after(c.opts.OperationTime, func() { done(f) })
			return
		}
		c.instances[vm.path] = vm
		maps.Copy(c.disks, created)
		c.setStatus(vm, "PROVISIONING")
		c.after(c.opts.StartTime/2, func() { c.setStatus(vm, "STAGING") })
		c.occupy(vm, c.opts.StartTime, func() {
			c.arrive(vm, running)
			done(nil)
		})
	}}, nil
}

func checkHostname(hostname string) *failure {
	labels := strings.Split(hostname, ".")
	malformed := func(label string) bool { return !namePattern.MatchString(label) }
	if hostname != "" && (len(labels) < 2 || len(hostname) > 253 || slices.ContainsFunc(labels, malformed)) {
		return invalid("resource.hostname", hostname, "Must be a fully qualified domain name that complies with RFC 1035.")
	}
	return nil
}

func deleteInstance(c *Cloud, _ *request, vm *instance) (work, *failure) {
	if vm.spec.DeletionProtection {
		return work{}, invalid("resource.deletionProtection", true, "Resource cannot be deleted if it's protected against deletion.")
	}
	return work{run: func(done func(*failure)) {
		vm.deleting = true
		c.after(vm.busyUntil.Sub(c.now), func() {
			d := c.opts.OperationTime
			if vm.spec.Status == running {
				d = c.opts.StopTime
				c.setStatus(vm, stopping)
			}
			c.occupy(vm, d, func() {
				c.remove(vm)
				done(nil)
			})
		})
	}}, nil
}

func (c *Cloud) remove(vm *instance) {
	if c.instances[vm.path] != vm { // deleted twice
		return
	}
	delete(c.instances, vm.path)
	for _, attached := range vm.spec.Disks {
		if attached.AutoDelete && len(c.users(attached.Source)) == 0 {
			delete(c.disks, pathOf(attached.Source))
		}
	}
}

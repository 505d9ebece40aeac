package gcetest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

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

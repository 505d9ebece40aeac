package gceinstance

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce"
)

func read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	ref, err := gce.ParseID(d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	instance := gce.NewInstance(api(meta.(Meta)), ref)
	vm, err := instance.Describe(ctx)
	if errors.Is(err, gce.ErrNotFound) {
		d.SetId("")
		return nil
	} else if err != nil {
		return diag.Errorf("reading instance %s: %v", ref.Name, err)
	}

	// Some of what state holds follows the way that the config says it.
	prior := pick(d, "attached_disk", "boot_disk", "confidential_instance_config", "desired_status", "guest_accelerator",
		"metadata_startup_script", "name", "scratch_disk", "service_account")

	// A disk forgets its image once that is deleted, so state remembers it.
	params := prior.first("boot_disk").first("initialize_params")
	image, family := params.text("image"), params.text("image_family")
	if disk := vm.BootDisk; disk != nil && disk.SourceImage != "" && (disk.SourceImage != image || d.IsNewResource()) {
		image = disk.SourceImage
		if family, err = instance.ImageFamily(ctx, image); err != nil {
			return diag.Errorf("reading the image of instance %s: %v", ref.Name, err)
		}
	}

	state := flattenInstance(vm, prior)
	state["project"], state["zone"] = ref.Project, ref.Zone
	state["boot_disk"] = flattenBootDisk(vm, image, family)
	d.SetId(ref.String())
	for name, value := range state {
		err = errors.Join(err, d.Set(name, value))
	}
	return diag.FromErr(err)
}

func flattenInstance(vm *gce.Description, prior block) block {
	b := block{
		"name":                vm.Name,
		"hostname":            vm.Hostname,
		"description":         vm.Description,
		"machine_type":        path.Base(vm.MachineType),
		"min_cpu_platform":    vm.MinCpuPlatform,
		"can_ip_forward":      vm.CanIpForward,
		"deletion_protection": vm.DeletionProtection,
		"labels":              vm.Labels,
		"resource_policies":   vm.ResourcePolicies,
		"tags":                cmp.Or(vm.Tags, &compute.Tags{}).Items,
		"enable_display":      vm.DisplayDevice != nil && vm.DisplayDevice.EnableDisplay,
		"cpu_platform":        vm.CpuPlatform,
		"current_status":      vm.Status,
		"instance_id":         strconv.FormatUint(vm.Id, 10),
		"self_link":           vm.SelfLink,
		"unfinished_update":   vm.Marker,
		"guest_accelerator":   flattenGPUs(vm, prior),
		"attached_disk":       flattenAttachedDisks(vm, prior),
		"scheduling":          flatten(func(s *compute.Scheduling) block { return flattenScheduling(s, vm) }, vm.Scheduling),
		"network_interface":   flatten(flattenInterface, vm.NetworkInterfaces...),
		"scratch_disk": flatten(func(d *compute.AttachedDisk) block {
			return block{"interface": d.Interface, "device_name": d.DeviceName, "size": d.DiskSizeGb}
		}, disks(vm, false, "SCRATCH")...),
		"service_account": flatten(func(a *compute.ServiceAccount) block {
			return block{"email": a.Email, "scopes": spelled(a.Scopes, prior.first("service_account").texts("scopes"))}
		}, vm.ServiceAccounts...),
		"advanced_machine_features": flatten(func(f *compute.AdvancedMachineFeatures) block {
			return block{
				"enable_nested_virtualization": f.EnableNestedVirtualization,
				"enable_uefi_networking":       f.EnableUefiNetworking,
				"performance_monitoring_unit":  f.PerformanceMonitoringUnit,
				"threads_per_core":             f.ThreadsPerCore,
				"turbo_mode":                   f.TurboMode,
				"visible_core_count":           f.VisibleCoreCount,
			}
		}, vm.AdvancedMachineFeatures),
		"confidential_instance_config": flatten(func(c *compute.ConfidentialInstanceConfig) block {
			return block{"confidential_instance_type": c.ConfidentialInstanceType, "enable_confidential_compute": c.EnableConfidentialCompute}
		}, vm.ConfidentialInstanceConfig),
		"shielded_instance_config": flatten(func(s *compute.ShieldedInstanceConfig) block {
			return block{"enable_secure_boot": s.EnableSecureBoot, "enable_vtpm": s.EnableVtpm, "enable_integrity_monitoring": s.EnableIntegrityMonitoring}
		}, vm.ShieldedInstanceConfig),
	}
	if prior.text("desired_status") != "" {
		b["desired_status"] = vm.Status // so that a plan sees drift
	}
	if imported := prior.text("name") == ""; !imported && len(prior.elements("scratch_disk")) == 0 {
		delete(b, "scratch_disk") // any that it has came with the machine type
	}
	if technology(b) == technology(prior) {
		b["confidential_instance_config"] = prior.elements("confidential_instance_config")
	}
	metadata := map[string]string{}
	for _, item := range cmp.Or(vm.Metadata, &compute.Metadata{}).Items {
		metadata[item.Key] = *cmp.Or(item.Value, new(string))
	}
	if b["metadata"] = metadata; prior.text("metadata_startup_script") != "" {
		b["metadata_startup_script"] = metadata[startupScript]
		delete(metadata, startupScript)
	}
	return b
}

// technology names the kind of Confidential VM, which has two spellings for SEV.
func technology(b block) string {
	if b = b.first("confidential_instance_config"); b.flag("enable_confidential_compute") {
		return cmp.Or(b.text("confidential_instance_type"), "SEV")
	}
	return b.text("confidential_instance_type")
}

// spelled keeps the aliases that the config has for scopes.
func spelled(scopes, configured []string) (list []string) {
	for _, scope := range scopes {
		if i := slices.IndexFunc(configured, func(s string) bool { return gce.Scope().Equal(scope, s) }); i >= 0 {
			scope = configured[i]
		}
		list = append(list, scope)
	}
	return list
}

// flattenGPUs lists the attached GPUs. A config may say that there are none with
// no block or with a count of 0, and may name the built-in ones or not; state
// keeps its way of saying so.
func flattenGPUs(vm *gce.Description, prior block) []any {
	reported := flatten(func(g *compute.AcceleratorConfig) block {
		return block{"type": path.Base(g.AcceleratorType), "count": g.AcceleratorCount}
	}, vm.GuestAccelerators...)
	if (len(reported) == 0 || vm.BuiltInGPUs) && prior.first("guest_accelerator").number("count") == 0 {
		return prior.elements("guest_accelerator")
	}
	return reported
}

func flattenScheduling(s *compute.Scheduling, vm *gce.Description) block {
	confidential := cmp.Or(vm.ConfidentialInstanceConfig, &compute.ConfidentialInstanceConfig{})
	cannotMigrate := s.Preemptible || len(vm.GuestAccelerators) > 0 || confidential.EnableConfidentialCompute || confidential.ConfidentialInstanceType != ""
	duration := func(d *compute.Duration) block { return block{"seconds": d.Seconds, "nanos": d.Nanos} }
	return block{
		"provisioning_model":          cmp.Or(s.ProvisioningModel, "STANDARD"),
		"preemptible":                 s.Preemptible,
		"on_host_maintenance":         s.OnHostMaintenance,
		"could_migrate":               s.OnHostMaintenance == "TERMINATE" && !cannotMigrate,
		"automatic_restart":           s.AutomaticRestart == nil || *s.AutomaticRestart,
		"instance_termination_action": s.InstanceTerminationAction,
		"availability_domain":         s.AvailabilityDomain,
		"min_node_cpus":               s.MinNodeCpus,
		"termination_time":            s.TerminationTime,
		"max_run_duration":            flatten(duration, s.MaxRunDuration),
		"local_ssd_recovery_timeout":  flatten(duration, s.LocalSsdRecoveryTimeout),
		"on_instance_stop_action": flatten(func(a *compute.SchedulingOnInstanceStopAction) block {
			return block{"discard_local_ssd": a.DiscardLocalSsd}
		}, s.OnInstanceStopAction),
		"node_affinities": flatten(func(a *compute.SchedulingNodeAffinity) block {
			values := schema.NewSet(schema.HashSchema(text()), nil) // the SDK takes no slice for a set in a set
			for _, v := range a.Values {
				values.Add(v)
			}
			return block{"key": a.Key, "operator": a.Operator, "values": values}
		}, s.NodeAffinities...),
	}
}

func disks(vm *gce.Description, boot bool, kind string) []*compute.AttachedDisk {
	return slices.DeleteFunc(slices.Clone(vm.Disks), func(d *compute.AttachedDisk) bool { return d.Boot != boot || d.Type != kind })
}

func flattenBootDisk(vm *gce.Description, image, family string) []any {
	params := flatten(func(d *compute.Disk) block {
		return block{
			"image": image, "image_family": family, "size": d.SizeGb, "type": path.Base(d.Type), "labels": d.Labels,
			"provisioned_iops": d.ProvisionedIops, "provisioned_throughput": d.ProvisionedThroughput, "resource_policies": d.ResourcePolicies,
		}
	}, vm.BootDisk)
	return flatten(func(d *compute.AttachedDisk) block {
		return block{"auto_delete": d.AutoDelete, "device_name": d.DeviceName, "source": d.Source, "initialize_params": params}
	}, disks(vm, true, "PERSISTENT")...)
}

// flattenAttachedDisks keeps the config's order, which means nothing to the API.
func flattenAttachedDisks(vm *gce.Description, prior block) []any {
	attached, known := disks(vm, false, "PERSISTENT"), prior.blocks("attached_disk")
	rank := func(d *compute.AttachedDisk) uint { // a stranger goes last
		return uint(slices.IndexFunc(known, func(b block) bool { return gce.SelfLink().Equal(d.Source, b.text("source")) }))
	}
	slices.SortStableFunc(attached, func(a, b *compute.AttachedDisk) int { return cmp.Compare(rank(a), rank(b)) })
	return flatten(func(d *compute.AttachedDisk) block {
		return block{"source": d.Source, "device_name": d.DeviceName, "mode": d.Mode}
	}, attached...)
}

func flattenInterface(nic *compute.NetworkInterface) block {
	_, subnetPath, _ := strings.Cut(nic.Subnetwork, "projects/")
	host, _, _ := strings.Cut(subnetPath, "/")
	return block{
		"name":                        nic.Name,
		"network":                     nic.Network,
		"subnetwork":                  nic.Subnetwork,
		"subnetwork_project":          host,
		"network_ip":                  nic.NetworkIP,
		"nic_type":                    nic.NicType,
		"stack_type":                  cmp.Or(nic.StackType, "IPV4_ONLY"),
		"ipv6_address":                nic.Ipv6Address,
		"internal_ipv6_prefix_length": nic.InternalIpv6PrefixLength,
		"access_config": flatten(func(a *compute.AccessConfig) block {
			return block{"nat_ip": a.NatIP, "network_tier": a.NetworkTier, "public_ptr_domain_name": a.PublicPtrDomainName}
		}, nic.AccessConfigs...),
		"ipv6_access_config": flatten(func(a *compute.AccessConfig) block {
			return block{
				"name": a.Name, "network_tier": a.NetworkTier, "public_ptr_domain_name": a.PublicPtrDomainName,
				"external_ipv6": a.ExternalIpv6, "external_ipv6_prefix_length": strconv.FormatInt(a.ExternalIpv6PrefixLength, 10),
			}
		}, nic.Ipv6AccessConfigs...),
		"alias_ip_range": flatten(func(a *compute.AliasIpRange) block {
			return block{"ip_cidr_range": a.IpCidrRange, "subnetwork_range_name": a.SubnetworkRangeName}
		}, nic.AliasIpRanges...),
	}
}

package gceinstance

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce"
)

func create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	m, config := meta.(Meta), pick(d, slices.Collect(maps.Keys(attributes()))...)
	ref := gce.Ref{
		Project: cmp.Or(config.text("project"), m.Project()),
		Zone:    path.Base(cmp.Or(config.text("zone"), m.Region()+"-b")),
		Name:    config.text("name"),
	}
	if ref.Project == "" || ref.Zone == "-b" {
		return diag.Errorf("set project and zone, or the provider's project and region")
	}
	if _, errs := isProjectID(ref.Project, "project"); errs != nil {
		return diag.FromErr(errs[0])
	}
	spec := expandInstance(config, ref)
	if s := spec.Scheduling; s != nil && !setsRestart(d) {
		s.AutomaticRestart = nil // true, unless the machine may be preempted
	}
	created, err := gce.NewInstance(api(m), ref).Create(ctx, spec)
	if created {
		d.SetId(ref.String())
	}
	if err != nil {
		return diag.Errorf("creating instance %s: %v", ref.Name, err)
	}
	return read(ctx, d, meta)
}

func expandInstance(b block, ref gce.Ref) *compute.Instance {
	return &compute.Instance{
		Status:             b.text("desired_status"),
		Hostname:           b.text("hostname"),
		Description:        b.text("description"),
		MachineType:        b.text("machine_type"),
		MinCpuPlatform:     b.text("min_cpu_platform"),
		CanIpForward:       b.flag("can_ip_forward"),
		DeletionProtection: b.flag("deletion_protection"),
		Labels:             b.entries("labels"),
		ResourcePolicies:   b.texts("resource_policies"),
		Tags:               &compute.Tags{Items: b.texts("tags")},
		DisplayDevice:      &compute.DisplayDevice{EnableDisplay: b.flag("enable_display")},
		Metadata:           expandMetadata(b),
		Disks:              expandDisks(b),
		Scheduling:         expandOne(b.blocks("scheduling"), expandScheduling),
		Params: expandOne(b.blocks("params"), func(b block) *compute.InstanceParams {
			return &compute.InstanceParams{ResourceManagerTags: b.entries("resource_manager_tags")}
		}),
		NetworkInterfaces: expand(b.blocks("network_interface"), func(b block) *compute.NetworkInterface {
			return expandInterface(b, ref.Zone)
		}),
		GuestAccelerators: expand(b.blocks("guest_accelerator"), func(b block) *compute.AcceleratorConfig {
			return &compute.AcceleratorConfig{AcceleratorType: b.text("type"), AcceleratorCount: b.number("count")}
		}),
		ServiceAccounts: expand(b.blocks("service_account"), func(b block) *compute.ServiceAccount {
			return &compute.ServiceAccount{Email: b.text("email"), Scopes: b.texts("scopes")}
		}),
		AdvancedMachineFeatures: expandOne(b.blocks("advanced_machine_features"), func(b block) *compute.AdvancedMachineFeatures {
			return &compute.AdvancedMachineFeatures{
				EnableNestedVirtualization: b.flag("enable_nested_virtualization"),
				EnableUefiNetworking:       b.flag("enable_uefi_networking"),
				PerformanceMonitoringUnit:  b.text("performance_monitoring_unit"),
				ThreadsPerCore:             b.number("threads_per_core"),
				TurboMode:                  b.text("turbo_mode"),
				VisibleCoreCount:           b.number("visible_core_count"),
			}
		}),
		ConfidentialInstanceConfig: expandOne(b.blocks("confidential_instance_config"), func(b block) *compute.ConfidentialInstanceConfig {
			return &compute.ConfidentialInstanceConfig{
				ConfidentialInstanceType:  b.text("confidential_instance_type"),
				EnableConfidentialCompute: b.flag("enable_confidential_compute"),
			}
		}),
		ShieldedInstanceConfig: expandOne(b.blocks("shielded_instance_config"), func(b block) *compute.ShieldedInstanceConfig {
			return &compute.ShieldedInstanceConfig{
				EnableSecureBoot:          b.flag("enable_secure_boot"),
				EnableVtpm:                b.flag("enable_vtpm"),
				EnableIntegrityMonitoring: b.flag("enable_integrity_monitoring"),
				ForceSendFields:           []string{"EnableVtpm", "EnableIntegrityMonitoring"},
			}
		}),
	}
}

func expandMetadata(b block) *compute.Metadata {
	entries, metadata := b.entries("metadata"), &compute.Metadata{}
	if script := b.text("metadata_startup_script"); script != "" {
		entries[startupScript] = script
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value := entries[key]
		metadata.Items = append(metadata.Items, &compute.MetadataItems{Key: key, Value: &value})
	}
	return metadata
}

func expandScheduling(b block) *compute.Scheduling {
	duration := func(b block) *compute.Duration {
		return &compute.Duration{Seconds: b.number("seconds"), Nanos: b.number("nanos")}
	}
	restart := b.flag("automatic_restart")
	return &compute.Scheduling{
		ProvisioningModel:         b.text("provisioning_model"),
		Preemptible:               b.flag("preemptible"),
		OnHostMaintenance:         b.text("on_host_maintenance"),
		AutomaticRestart:          &restart,
		InstanceTerminationAction: b.text("instance_termination_action"),
		AvailabilityDomain:        b.number("availability_domain"),
		MinNodeCpus:               b.number("min_node_cpus"),
		TerminationTime:           b.text("termination_time"),
		MaxRunDuration:            expandOne(b.blocks("max_run_duration"), duration),
		LocalSsdRecoveryTimeout:   expandOne(b.blocks("local_ssd_recovery_timeout"), duration),
		OnInstanceStopAction: expandOne(b.blocks("on_instance_stop_action"), func(b block) *compute.SchedulingOnInstanceStopAction {
			return &compute.SchedulingOnInstanceStopAction{DiscardLocalSsd: b.flag("discard_local_ssd")}
		}),
		NodeAffinities: expand(b.blocks("node_affinities"), func(b block) *compute.SchedulingNodeAffinity {
			return &compute.SchedulingNodeAffinity{Key: b.text("key"), Operator: b.text("operator"), Values: b.texts("values")}
		}),
	}
}

func expandDisks(b block) []*compute.AttachedDisk {
	return slices.Concat(
		expand(b.blocks("boot_disk"), func(b block) *compute.AttachedDisk {
			disk := &compute.AttachedDisk{Boot: true, AutoDelete: b.flag("auto_delete"), DeviceName: b.text("device_name"), Source: b.text("source")}
			if disk.Source == "" {
				disk.InitializeParams = expandOne(b.blocks("initialize_params"), func(b block) *compute.AttachedDiskInitializeParams {
					return &compute.AttachedDiskInitializeParams{
						SourceImage:           b.text("image"),
						DiskSizeGb:            b.number("size"),
						DiskType:              b.text("type"),
						Labels:                b.entries("labels"),
						ResourcePolicies:      b.texts("resource_policies"),
						ProvisionedIops:       b.number("provisioned_iops"),
						ProvisionedThroughput: b.number("provisioned_throughput"),
					}
				})
			}
			return disk
		}),
		expand(b.blocks("scratch_disk"), func(b block) *compute.AttachedDisk {
			return &compute.AttachedDisk{
				Type: "SCRATCH", AutoDelete: true, DeviceName: b.text("device_name"), Interface: b.text("interface"),
				InitializeParams: &compute.AttachedDiskInitializeParams{DiskType: "local-ssd", DiskSizeGb: b.number("size")},
			}
		}),
		expand(b.blocks("attached_disk"), func(b block) *compute.AttachedDisk {
			return &compute.AttachedDisk{Source: b.text("source"), DeviceName: b.text("device_name"), Mode: b.text("mode")}
		}),
	)
}

func expandInterface(b block, zone string) *compute.NetworkInterface {
	subnet := b.text("subnetwork")
	if host := b.text("subnetwork_project"); host != "" && subnet != "" && !strings.Contains(subnet, "/") {
		region := zone[:max(strings.LastIndexByte(zone, '-'), 0)]
		subnet = "projects/" + host + "/regions/" + region + "/subnetworks/" + subnet
	}
	access := func(b block) *compute.AccessConfig {
		ptr := b.text("public_ptr_domain_name")
		length, _ := strconv.ParseInt(b.text("external_ipv6_prefix_length"), 10, 64) // 0 if unset
		return &compute.AccessConfig{
			Name: b.text("name"), NatIP: b.text("nat_ip"), ExternalIpv6: b.text("external_ipv6"), NetworkTier: b.text("network_tier"),
			PublicPtrDomainName: ptr, SetPublicPtr: ptr != "", ExternalIpv6PrefixLength: length,
		}
	}
	return &compute.NetworkInterface{
		Network:                  b.text("network"),
		Subnetwork:               subnet,
		NetworkIP:                b.text("network_ip"),
		NicType:                  b.text("nic_type"),
		StackType:                b.text("stack_type"),
		Ipv6Address:              b.text("ipv6_address"),
		InternalIpv6PrefixLength: b.number("internal_ipv6_prefix_length"),
		AccessConfigs:            expand(b.blocks("access_config"), access),
		Ipv6AccessConfigs:        expand(b.blocks("ipv6_access_config"), access),
		AliasIpRanges: expand(b.blocks("alias_ip_range"), func(b block) *compute.AliasIpRange {
			return &compute.AliasIpRange{IpCidrRange: b.text("ip_cidr_range"), SubnetworkRangeName: b.text("subnetwork_range_name")}
		}),
	}
}

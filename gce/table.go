package gce

import (
	"maps"
	"slices"
	"strings"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

// Table returns the cost of changing each attribute of google_compute_instance,
// and the equivalences of their values. client finds the API in the provider's
// meta value: a plan asks it about a machine type, zone, GPUs or image that
// changes, and about nothing else.
//
// A stop needs allow_stopping_for_update, if the schema has that. A replacement
// is refused if the instance is protected from deletion, or if the new one could
// not have its machine type or hold its image.
func Table[M any](client func(meta M) API) strategy.Table {
	if client == nil {
		panic("gce: the client function is nil")
	}
	ask := asker[M](client)
	return strategy.Table{
		Noun:  "instance",
		Rules: slices.Concat(spellings(), instanceRules(), hardwareRules(ask), schedulingRules(), diskRules(ask), networkRules()),
		Power: strategy.PowerAttributes{Actual: "current_status", Desired: "desired_status", Values: maps.Clone(powers)},
		Ceilings: []strategy.Ceiling{
			strategy.AllowStop("allow_stopping_for_update"),
			strategy.Forbid(strategy.Stop, usesCustomerKeys,
				"it could not be started again without its customer-supplied encryption keys; stop it yourself first"),
			strategy.Forbid(strategy.Replace, isProtected,
				"it is protected from deletion; turn that off in an apply of its own first"),
			strategy.Forbid(strategy.Replace, strategy.Surely(ask.whether("the new instance cannot have its machine type", cannotBeCreated)),
				"the new one could not be created: its zone does not offer the machine type, or its boot disk is for another architecture"),
			strategy.Forbid(strategy.Replace, strategy.Surely(ask.whether("the new boot disk cannot hold its image", cannotHoldImage)),
				"the new one could not be created: its boot disk would be smaller than its image"),
		},
		OnStop: []strategy.StopEffect{
			{Recomputes: []string{"cpu_platform", nicField + "access_config.*.nat_ip"}},
			{When: isSuspended, Loses: "the memory that was saved"},
		},
	}.WherePresent()
}

var dnsName = diffsuppress.DNSName()

func spellings() []strategy.Rule {
	rules := []strategy.Rule{
		strategy.Same("zone", byName),
		strategy.Same("guest_accelerator.*.type", byName),
		strategy.Same(bootParams+"type", byName),
		strategy.Same("key_revocation_action_type", defaultsTo("key revocation action", "NONE")),
		strategy.Same("machine_type", machineType),
		strategy.Same("min_cpu_platform", minCPUPlatform),
		strategy.Same("desired_status", diffsuppress.CaseInsensitive()),
		strategy.Same("service_account.*.email", accountEmail),
		strategy.Same("service_account.*.scopes", scope),
		strategy.Same("scheduling.*.provisioning_model", defaultsTo("provisioning model", standard)),
		strategy.Same("scheduling.*.termination_time", diffsuppress.Time()),
		strategy.Same(bootParams+"image", image),
		strategy.Same(nicField+"alias_ip_range.*.ip_cidr_range", aliasRange),
		strategy.Same(nicField+"access_config.*.public_ptr_domain_name", dnsName),
		strategy.Same(nicField+"ipv6_access_config.*.public_ptr_domain_name", dnsName),
		strategy.Same(nicField+"ipv6_access_config.*.external_ipv6", diffsuppress.IP()),
		strategy.Same(nicField+"ipv6_address", diffsuppress.IP()),
		strategy.Key("attached_disk", "source"),
	}
	for _, path := range []string{
		"resource_policies", "instance_encryption_key.*.kms_key_self_link",
		"attached_disk.*.source", "attached_disk.*.kms_key_self_link",
		"boot_disk.*.source", "boot_disk.*.kms_key_self_link",
		bootParams + "snapshot", bootParams + "storage_pool", bootParams + "resource_policies", bootParams + "replica_zones",
		nicField + "network", nicField + "subnetwork", nicField + "network_attachment",
	} {
		rules = append(rules, strategy.Same(path, selfLink))
	}
	return rules
}

// each makes one rule for each of the attributes under a prefix.
func each(prefix, names string, rule func(strategy.Match) strategy.Rule) []strategy.Rule {
	var rules []strategy.Rule
	for name := range strings.FieldsSeq(names) {
		rules = append(rules, rule(strategy.On(prefix+name)))
	}
	return rules
}

func stop(reason string) func(strategy.Match) strategy.Rule {
	return func(m strategy.Match) strategy.Rule { return m.Stop(reason) }
}

func replace(reason string) func(strategy.Match) strategy.Rule {
	return func(m strategy.Match) strategy.Rule { return m.Replace(reason) }
}

var (
	live       = strategy.Match.Live
	none       = strategy.Match.None
	atCreation = replace("it is fixed when the instance is created")
)

func instanceRules() []strategy.Rule {
	return slices.Concat(
		each("", "allow_stopping_for_update deletion_policy metadata_startup_script", none),
		each("", "can_ip_forward deletion_protection description desired_status resource_policies", live),
		each("", "name project zone", replace("it is part of the instance's identity")),
		each("", "hostname key_revocation_action_type", atCreation),
		each("confidential_instance_config.*.", "confidential_instance_type enable_confidential_compute", none),
		each("confidential_instance_config.*.", "confidential_instance_type enable_confidential_compute", func(m strategy.Match) strategy.Rule {
			return atCreation(m.When(changesTechnology)).EvenIfUnknown()
		}),
		each("instance_encryption_key.*.", "kms_key_self_link kms_key_service_account", atCreation),
		each("network_performance_config.*.", "total_egress_bandwidth_tier", atCreation),
		each("params.*.", "resource_manager_tags", atCreation),
		each("reservation_affinity.*.", "type specific_reservation.*.key specific_reservation.*.values", atCreation),
		each("service_account.*.", "email scopes", stop("only a stopped instance can change its service account or scopes")),
		each("shielded_instance_config.*.", "enable_integrity_monitoring enable_secure_boot enable_vtpm", stop("only a stopped instance can change its Shielded VM options")),
		[]strategy.Rule{
			strategy.On("enable_display").Stop("only a stopped instance can gain or lose a display device"),
			strategy.On("labels").Live().Recomputes("label_fingerprint", "terraform_labels", "effective_labels"),
			strategy.On("labels." + strategy.MarkerKey).Unless(strategy.Unsets).Refuse("this label is reserved for marking an unfinished update"),
			strategy.On("metadata").Live().Recomputes("metadata_fingerprint"),
			strategy.On("metadata_startup_script").When(scriptDiffers).Replace("a new instance runs the new script; to keep this one, use the metadata key startup-script").EvenIfUnknown(),
			strategy.On("tags").Live().Recomputes("tags_fingerprint"),
		},
	)
}

const maintenancePath = "scheduling.*.on_host_maintenance"

func hardwareRules[M any](ask asker[M]) []strategy.Rule {
	const resizing = "only a stopped instance can change its machine type"
	machine, gpus := strategy.On("machine_type"), strategy.On("guest_accelerator")
	return slices.Concat(
		[]strategy.Rule{
			machine.Stop(resizing),
			machine.When(leavesPlatform).Stop("a CPU platform that is not configured is released with the old series").Recomputes("min_cpu_platform"),
			machine.When(ask.whether("the zone does not offer it", notOffered)).Refuse("the zone does not offer {new}"),
			machine.When(ask.whether("the architecture changes", changesArchitecture)).Refuse("the boot disk is for another architecture than {new}; change the image too"),
			strategy.On("min_cpu_platform").Stop("only a stopped instance can change its CPU platform"),
			gpus.When(ask.whether("attached GPUs change, and not only built-in ones", changesAttachedGPUs)).Stop("only a stopped instance can change its GPUs").Recomputes(maintenancePath),
			gpus.When(ask.whether("the machine type has other GPUs built in", contradictsBuiltInGPUs)).Refuse("the machine type has other GPUs built in"),
		},
		each("guest_accelerator.*.", "count type", none),
		each("advanced_machine_features.*.",
			"enable_nested_virtualization enable_uefi_networking performance_monitoring_unit threads_per_core turbo_mode visible_core_count",
			stop("only a stopped instance can change its advanced machine features")),
	)
}

func schedulingRules() []strategy.Rule {
	const block = "scheduling.*."
	return slices.Concat(
		each(block, "automatic_restart instance_termination_action on_host_maintenance", live),
		each(block, "preemptible provisioning_model", func(m strategy.Match) strategy.Rule {
			return m.Stop("only a stopped instance can change its provisioning model").Recomputes(maintenancePath)
		}),
		each(block, "availability_domain min_node_cpus node_affinities.*.key node_affinities.*.operator node_affinities.*.values",
			stop("only a stopped instance can change where it is placed")),
		each(block, "max_run_duration.*.nanos max_run_duration.*.seconds termination_time",
			stop("only a stopped instance can change how long it may run")),
		each(block, "local_ssd_recovery_timeout.*.nanos local_ssd_recovery_timeout.*.seconds on_instance_stop_action.*.discard_local_ssd",
			stop("only a stopped instance can change what becomes of its Local SSDs")),
	)
}

func diskRules[M any](ask asker[M]) []strategy.Rule {
	const (
		keys      = "disk_encryption_key_raw disk_encryption_key_rsa disk_encryption_service_account kms_key_self_link"
		sourceKey = "kms_key_self_link kms_key_service_account raw_key rsa_encrypted_key"
	)
	withTheDisk := replace("it is fixed when the boot disk is created")
	return slices.Concat(
		each("boot_disk.*.", "auto_delete", live),
		each("boot_disk.*.", "force_attach", none),
		each("boot_disk.*.", "device_name interface mode source", atCreation),
		each("boot_disk.*.", "guest_os_features "+keys, withTheDisk),
		each(bootParams, "image", none),
		each(bootParams, "labels provisioned_iops provisioned_throughput resource_policies size", live),
		each(bootParams, "architecture enable_confidential_compute replica_zones resource_manager_tags snapshot storage_pool type", withTheDisk),
		each(bootParams+"source_image_encryption_key.*.", sourceKey, withTheDisk),
		each(bootParams+"source_snapshot_encryption_key.*.", sourceKey, withTheDisk),
		[]strategy.Rule{
			strategy.On(bootParams + "image").When(ask.whether("the disk was made from something else", changesImage)).Replace("a boot disk cannot change its image").EvenIfUnknown(),
			strategy.On(bootParams + "size").When(strategy.Shrinks).Replace("a disk cannot shrink"),
		},
		each("attached_disk.*.", "device_name mode source", live),
		each("attached_disk.*.", "force_attach "+keys, none), // used only to attach the disk
		each("scratch_disk.*.", "device_name interface size", replace("Local SSDs are fixed when the instance is created")),
	)
}

func networkRules() []strategy.Rule {
	const moving = "only a stopped instance can move to another network or subnet"
	return slices.Concat(
		[]strategy.Rule{
			strategy.On("network_interface").When(strategy.Or(strategy.Added, strategy.Removed)).Replace("the number of interfaces is fixed when the instance is created").EvenIfUnknown(),
			strategy.On(nicField + "network_ip").Stop(moving),
			strategy.On(nicField + "network_ip").When(staysInSubnet).Replace("an internal address changes only with the subnet"),
			strategy.On(nicField + "access_config").When(hasSeveral).Refuse("an interface has one external IPv4 address at most"),
			strategy.On(nicField + "access_config.*.network_tier").Live().Recomputes(nicField + "access_config.*.nat_ip"),
			strategy.On(nicField+"stack_type").Live().Recomputes(nicField+"ipv6_access_type", nicField+"ipv6_address", nicField+"internal_ipv6_prefix_length"),
			strategy.On(nicField + "igmp_query").Refuse("the Compute Engine client that this provider is built on cannot send it"),
		},
		each(nicField, strings.Join(placeFields, " "), func(m strategy.Match) strategy.Rule {
			return m.Stop(moving).Recomputes(nicField+"network", nicField+"subnetwork", nicField+"subnetwork_project", nicField+"network_ip", nicField+"ipv6_address")
		}),
		each(nicField, "network_attachment nic_type queue_count vlan", atCreation),
		each(nicField, "internal_ipv6_prefix_length ipv6_address", live),
		each(nicField+"access_config.*.", "nat_ip public_ptr_domain_name", live),
		each(nicField+"alias_ip_range.*.", "ip_cidr_range subnetwork_range_name", live),
		each(nicField+"ipv6_access_config.*.", "external_ipv6 external_ipv6_prefix_length name network_tier public_ptr_domain_name", live),
	)
}

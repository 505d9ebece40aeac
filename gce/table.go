package gce

import (
	"maps"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// Table returns the cost of changing each attribute of google_compute_instance,
// and the equivalences of their values. client finds the API in the provider's
// meta value: a plan asks it only about what changes, and about what a replacement
// needs.
//
// A stop needs allow_stopping_for_update, if the schema has that. A replacement
// is refused if the instance is protected from deletion, or if the new one could
// not be created.
//
// An import loses nothing that the config leaves out, and removing a computed attribute
// from a config returns it to its default. See [strategy.Keep] and [strategy.RevertTo].
func Table[M any](client func(meta M) API) strategy.Table {
	if client == nil {
		panic("gce: the client function is nil")
	}
	handle := func(meta M, id string) (*Instance, error) { return open(client(meta), id) }
	b := &builder{ask: rules.NewAsker(handle)}
	b.Noun = "instance"
	b.Power = strategy.PowerAttributes{Actual: "current_status", Desired: "desired_status", Values: maps.Clone(powers)}
	b.spellings()
	b.instanceRules()
	b.hardwareRules()
	b.schedulingRules()
	b.diskRules()
	b.networkRules()
	b.ceilings()
	b.doomedRules()
	b.impossibleRules()
	b.importRules()
	b.Add(defaultRules(handle)...)
	b.OnStop = []strategy.StopEffect{
		{Recomputes: []string{"cpu_platform", nicField + "access_config.*.nat_ip"}},
		{When: isSuspended, Loses: "the memory that was saved"},
	}
	return b.WherePresent()
}

func (b *builder) importRules() {
	const scheduling = "scheduling.*."
	b.GuardAllBut("allow_stopping_for_update", "deletion_policy", "desired_status")
	b.Add(
		strategy.Keep("metadata_startup_script", "metadata"),
		// Compute Engine implies these for a machine that can be preempted.
		strategy.Keep(scheduling+"preemptible", "provisioning_model"),
		strategy.Keep(scheduling+"automatic_restart", "provisioning_model", "preemptible"),
		strategy.Keep(scheduling+"instance_termination_action", "provisioning_model"),
	)
}

func (b *builder) ceilings() {
	b.Ceilings = append(b.Ceilings, strategy.AllowStop("allow_stopping_for_update"))
	b.Forbid(strategy.Stop, usesCustomerKeys,
		"it could not be started again without its customer-supplied encryption keys; stop it yourself first")
	b.Forbid(strategy.Stop, b.check("its nat_ip is ephemeral", losesAddress),
		"that would release its nat_ip, which is ephemeral; reserve the address, or leave nat_ip out")
	b.Forbid(strategy.Replace, isProtected,
		"it is protected from deletion; turn that off in an apply of its own first")
}

func (b *builder) spellings() {
	b.Add(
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
		strategy.Same(nicField+"stack_type", defaultsTo("stack type", "IPV4_ONLY")),
		strategy.Same("attached_disk.*.mode", defaultsTo("disk mode", readWrite)),

		strategy.Key("attached_disk", "source"),
		strategy.Key("scratch_disk", "device_name"),
		strategy.Unordered("scratch_disk"),
		strategy.Key(nicField+"alias_ip_range", "ip_cidr_range"),
		strategy.Unordered(nicField+"alias_ip_range"),
	)
	for _, path := range []string{
		"resource_policies", "instance_encryption_key.*.kms_key_self_link",
		"attached_disk.*.source", "attached_disk.*.kms_key_self_link",
		"boot_disk.*.source", "boot_disk.*.kms_key_self_link",
		bootParams + "snapshot", bootParams + "storage_pool", bootParams + "resource_policies", bootParams + "replica_zones",
		nicField + "network", nicField + "subnetwork", nicField + "network_attachment",
	} {
		b.Add(strategy.Same(path, selfLink))
	}
}

func (b *builder) instanceRules() {
	b.Each(none, "allow_stopping_for_update", "deletion_policy", "metadata_startup_script")
	b.Each(live, "can_ip_forward", "deletion_protection", "description", "desired_status", "resource_policies")
	b.Each(rules.Replace("it is part of the instance's identity"), "name", "project", "zone")
	b.Each(atCreation, "hostname", "key_revocation_action_type")
	for _, field := range []string{"confidential_instance_type", "enable_confidential_compute"} {
		match := on("confidential_instance_config.*." + field)
		b.Add(match.None(), atCreation(match.When(changesTechnology)).EvenIfUnknown())
	}
	b.Under("instance_encryption_key.*.", atCreation, "kms_key_self_link", "kms_key_service_account")
	b.Under("network_performance_config.*.", atCreation, "total_egress_bandwidth_tier")
	b.Add(on(resourceTags).Live(), on(resourceTags).When(strategy.Unsets).Replace("the API ignores a request to remove the last of these tags"))
	b.Under("reservation_affinity.*.", atCreation, "type", "specific_reservation.*.key", "specific_reservation.*.values")
	b.Under("service_account.*.", rules.Stop("only a stopped instance can change its service account or scopes"), "email", "scopes")
	b.Under("shielded_instance_config.*.", rules.Stop("only a stopped instance can change its Shielded VM options"),
		"enable_integrity_monitoring", "enable_secure_boot", "enable_vtpm")
	b.Add(
		on("enable_display").Stop("only a stopped instance can gain or lose a display device"),
		on("labels").Live().Recomputes("label_fingerprint", "terraform_labels", "effective_labels"),
		on("labels."+strategy.MarkerKey).Unless(strategy.Unsets).Refuse("this label is reserved for marking an unfinished update"),
		on("metadata").Live().Recomputes("metadata_fingerprint"),
		on("metadata_startup_script").When(scriptDiffers).
			Replace("a new instance runs the new script; to keep this one, use the metadata key startup-script").EvenIfUnknown(),
		on("tags").Live().Recomputes("tags_fingerprint"),
	)
}

func (b *builder) hardwareRules() {
	machine, gpus := on("machine_type"), on("guest_accelerator")
	b.Add(
		machine.Stop("only a stopped instance can change its machine type"),
		machine.When(leavesPlatform).Stop("a CPU platform that is not configured is released with the old series").Recomputes("min_cpu_platform"),
		machine.When(hasLocalSSDs).Stop("Google does not support this with Local SSDs; if it is refused, the instance is started again as it was"),
		machine.When(b.ask("the zone does not offer it", notOffered)).Refuse("the zone does not offer {new}"),
		machine.When(b.ask("the architecture changes", changesArchitecture)).
			Refuse("the boot disk is for another architecture than {new}; change the image too"),
		on("min_cpu_platform").Stop("only a stopped instance can change its CPU platform"),
		gpus.When(b.ask("attached GPUs change, and not only built-in ones", changesAttachedGPUs)).
			Stop("only a stopped instance can change its GPUs").Recomputes(maintenancePath),
		gpus.When(b.ask("the machine type has other GPUs built in", contradictsBuiltInGPUs)).Refuse("the machine type has other GPUs built in"),
	)
	b.Under("guest_accelerator.*.", none, "count", "type")
	b.Under("advanced_machine_features.*.", rules.Stop("only a stopped instance can change its advanced machine features"),
		"enable_nested_virtualization", "enable_uefi_networking", "performance_monitoring_unit", "threads_per_core", "turbo_mode", "visible_core_count")
}

func (b *builder) schedulingRules() {
	const block = "scheduling.*."
	b.Under(block, live, "automatic_restart", "instance_termination_action", "on_host_maintenance")
	for _, field := range []string{"preemptible", "provisioning_model"} {
		b.Add(on(block + field).Stop("only a stopped instance can change its provisioning model").Recomputes(maintenancePath))
	}
	b.Under(block, rules.Stop("only a stopped instance can change where it is placed"),
		"availability_domain", "min_node_cpus", "node_affinities.*.key", "node_affinities.*.operator", "node_affinities.*.values")
	b.Under(block, rules.Stop("only a stopped instance can change how long it may run"),
		"max_run_duration.*.nanos", "max_run_duration.*.seconds", "termination_time")
	b.Under(block, rules.Stop("only a stopped instance can change what becomes of its Local SSDs"),
		"local_ssd_recovery_timeout.*.nanos", "local_ssd_recovery_timeout.*.seconds", "on_instance_stop_action.*.discard_local_ssd")
}

func (b *builder) diskRules() {
	keys := []string{"disk_encryption_key_raw", "disk_encryption_key_rsa", "disk_encryption_service_account", "kms_key_self_link"}
	sourceKey := []string{"kms_key_self_link", "kms_key_service_account", "raw_key", "rsa_encrypted_key"}
	withTheDisk := rules.Replace("it is fixed when the boot disk is created")

	const boot = "boot_disk.*."
	b.Under(boot, live, "auto_delete")
	b.Under(boot, none, "force_attach")
	b.Under(boot, atCreation, "device_name", "interface", "mode", "source")
	b.Under(boot, withTheDisk, append(keys, "guest_os_features")...)
	b.Under(bootParams, none, "image")
	b.Under(bootParams, live, "labels", "provisioned_iops", "provisioned_throughput", "resource_policies", "size")
	b.Under(bootParams, withTheDisk, "architecture", "enable_confidential_compute", "replica_zones", "resource_manager_tags", "snapshot", "storage_pool", "type")
	b.Under(bootParams+"source_image_encryption_key.*.", withTheDisk, sourceKey...)
	b.Under(bootParams+"source_snapshot_encryption_key.*.", withTheDisk, sourceKey...)
	otherImage := b.ask("the disk was made from something else", changesImage)
	b.Add(
		on(bootParams+"image").When(otherImage).Replace("a boot disk cannot change its image").EvenIfUnknown(),
		on(bootParams+"size").When(strategy.Shrinks).Replace("a disk cannot shrink"),
	)

	b.Under("attached_disk.*.", live, "device_name", "mode", "source")
	b.Under("attached_disk.*.", none, append(keys, "force_attach")...) // used only to attach the disk
	b.Under("scratch_disk.*.", rules.Replace("Local SSDs are fixed when the instance is created"), "device_name", "interface", "size")
}

func (b *builder) networkRules() {
	const moving = "only a stopped instance can move to another network or subnet"
	b.Add(
		on("network_interface").When(strategy.Or(strategy.Added, strategy.Removed)).
			Replace("the number of interfaces is fixed when the instance is created").EvenIfUnknown(),
		on(nicField+"network_ip").Stop(moving),
		on(nicField+"network_ip").When(staysInSubnet).Replace("an internal address changes only with the subnet"),
		on(nicField+"access_config").When(hasSeveral).Refuse("an interface has one external IPv4 address at most"),
		on(nicField+"access_config.*.network_tier").Live().Recomputes(nicField+"access_config.*.nat_ip"),
		on(nicField+"stack_type").Live().Recomputes(nicField+"ipv6_access_type", nicField+"ipv6_address", nicField+"internal_ipv6_prefix_length"),
		on(nicField+"igmp_query").Refuse("the Compute Engine client that this provider is built on cannot send it"),
	)
	for _, field := range placeFields {
		b.Add(on(nicField+field).Stop(moving).
			Recomputes(nicField+"network", nicField+"subnetwork", nicField+"subnetwork_project", nicField+"network_ip", nicField+"ipv6_address"))
	}
	b.Under(nicField, atCreation, "network_attachment", "nic_type", "queue_count", "vlan")
	b.Under(nicField, live, "internal_ipv6_prefix_length", "ipv6_address")
	for _, address := range []string{"access_config.*.nat_ip", "ipv6_access_config.*.external_ipv6"} {
		b.Add(on(nicField + address).Live().Recomputes(nicField + address))
	}
	b.Under(nicField+"access_config.*.", live, "public_ptr_domain_name")
	b.Under(nicField+"alias_ip_range.*.", live, "ip_cidr_range", "subnetwork_range_name")
	b.Under(nicField+"ipv6_access_config.*.", live, "external_ipv6_prefix_length", "name", "network_tier", "public_ptr_domain_name")
}

//go:build !race

package main

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

var kinds = []kind{ec2Kind, gceKind, launchKind}

var ec2Kind = kind{
	name: "inplace_ec2_instance", page: "ec2.md", region: "us-east-1",
	base: parse(`ami = "ami-0a"; instance_type = "m5.large"`),
	live: either(`monitoring = true`, `disable_api_termination = true`),
	resize: func(s settings) settings {
		family, _, _ := strings.Cut(s["instance_type"], ".")
		return settings{"instance_type": family + `.4xlarge"`}
	},
	replace: parse(`key_name = "other"`),
	unseen:  `force_destroy|max_action|replace_on_change|market_type|max_price|valid_until`,
	truth: func(c *cloud, id string) any {
		in, _ := c.aws.Instance(id)
		return in
	},
	samples: slices.Concat([]string{
		`ami = "ami-0b"`,
		`associate_public_ip_address = false`,
		`availability_zone = "us-east-1c"`,
		`capacity_reservation_specification.0.capacity_reservation_preference = "none"`,
		`capacity_reservation_specification.0.capacity_reservation_target.0.capacity_reservation_id = "cr-0a"`,
		`capacity_reservation_specification.0.capacity_reservation_target.0.capacity_reservation_resource_group_arn = "arn:aws:resource-groups:us-east-1:123456789012:group/g"`,
		`cpu_options.0.amd_sev_snp = "enabled"; instance_type = "m6a.large"`,
		`cpu_options.0.core_count = 2; instance_type = "m5.2xlarge"`,
		`cpu_options.0.threads_per_core = 1`,
		`credit_specification.0.cpu_credits = "standard"; instance_type = "t3.large"`,
		`disable_api_stop = true`,
		`disable_api_termination = true`,
		`ebs_block_device.0.device_name = "/dev/sdg"; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`,
		`ebs_block_device.0.snapshot_id = "snap-0a"; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`,
		`ebs_block_device.0.volume_size = 20; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.snapshot_id = "snap-0a"`,
		`ebs_optimized = true; instance_type = "m3.xlarge"`,
		`enable_primary_ipv6 = true; ipv6_address_count = 1`,
		`force_destroy = true`,
		`host_id = "h-0a"`,
		`host_resource_group_arn = "arn:aws:resource-groups:us-east-1:123456789012:group/hosts"`,
		`iam_instance_profile = "web"`,
		`instance_initiated_shutdown_behavior = "terminate"`,
		`instance_market_options.0.market_type = "spot"; instance_market_options.0.spot_options.0.max_price = "0.5"`,
		spotOption(`instance_interruption_behavior = "stop"`, `spot_instance_type = "persistent"`),
		spotOption(`max_price = "0.5"`),
		spotOption(`spot_instance_type = "persistent"`, `instance_interruption_behavior = "stop"`),
		spotOption(`valid_until = "2099-01-01T00:00:00Z"`, `spot_instance_type = "persistent"`, `instance_interruption_behavior = "stop"`),
		`instance_type = "m5.xlarge"`,
		`ipv6_address_count = 2`,
		`ipv6_addresses = ["2001:db8::7"]`,
		`key_name = "k"`,
		`maintenance_options.0.auto_recovery = "disabled"`,
		`max_action = "replace"`,
		`metadata_options.0.http_endpoint = "disabled"`,
		`metadata_options.0.http_protocol_ipv6 = "enabled"`,
		`metadata_options.0.http_put_response_hop_limit = 3`,
		`metadata_options.0.http_tokens = "required"`,
		`metadata_options.0.instance_metadata_tags = "enabled"`,
		`monitoring = true`,
		`placement_group = "g"`,
		`placement_group_id = "pg-0a"`,
		`placement_partition_number = 3; placement_group = "g"`,
		`private_dns_name_options.0.enable_resource_name_dns_a_record = true`,
		`private_dns_name_options.0.enable_resource_name_dns_aaaa_record = true; ipv6_address_count = 1`,
		`private_dns_name_options.0.hostname_type = "resource-name"`,
		`private_ip = "172.31.9.9"`,
		`root_block_device.0.volume_size = 20`,
		`secondary_private_ips = ["172.31.9.10"]`,
		`security_groups = ["web"]`,
		`source_dest_check = false`,
		`subnet_id = "subnet-0a"`,
		`tags = { a = "1" }`,
		`tenancy = "dedicated"`,
		`user_data = "#!/bin/sh"`,
		`user_data_base64 = "H4sIAAAAAAAA/w=="`,
		`user_data_replace_on_change = true`,
		`volume_tags = { a = "1" }`,
		`vpc_security_group_ids = ["sg-0a"]`,
	},
		volumeSamples("root_block_device.0.", ""),
		volumeSamples("ebs_block_device.0.", `; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`),
	),
}

// under puts prefix before each setting, and joins them.
func under(prefix string, settings ...string) string {
	return prefix + strings.Join(settings, "; "+prefix)
}

func spotOption(settings ...string) string {
	return under("instance_market_options.0.spot_options.0.", settings...) + `; instance_market_options.0.market_type = "spot"`
}

func volumeSamples(prefix, around string) []string {
	return []string{
		under(prefix, `delete_on_termination = false`) + around,
		under(prefix, `encrypted = true`) + around,
		under(prefix, `iops = 4000`, `volume_type = "gp3"`) + around,
		under(prefix, `kms_key_id = "1234abcd-12ab-34cd-56ef-1234567890ab"`, `encrypted = true`) + around,
		under(prefix, `tags = { a = "1" }`) + around,
		under(prefix, `throughput = 200`, `volume_type = "gp3"`) + around,
		under(prefix, `volume_type = "gp3"`) + around,
	}
}

const (
	bootParams = "boot_disk.0.initialize_params.0."
	firstNIC   = "network_interface.0."
	limitedRun = `; scheduling.0.instance_termination_action = "STOP"`
	dualStack  = `; network_interface.0.stack_type = "IPV4_IPV6"`
	external6  = dualStack + `; network_interface.0.ipv6_access_config.0.network_tier = "PREMIUM"`
)

var gceKind = kind{
	name: "inplace_gce_instance", page: "gce.md", region: "us-central1",
	base: parse(`name = "vm"; machine_type = "n2-standard-2"; allow_stopping_for_update = true; ` +
		bootParams + `image = "centos-cloud/centos-7"; ` + firstNIC + `network = "default"`),
	live: either(`description = "other"`, `can_ip_forward = true`),
	resize: func(s settings) settings {
		series, _, _ := strings.Cut(s["machine_type"], "-")
		return settings{"machine_type": series + `-standard-8"`}
	},
	replace: parse(`hostname = "other.example.com"`),
	unseen:  `allow_stopping|max_action|prefix_length|scratch_disk.0.size`,
	truth: func(c *cloud, id string) any {
		in := c.google.Instance(id)
		return struct {
			Instance *compute.Instance
			BootDisk *compute.Disk
			Tags     map[string]string
		}{in, c.google.Disk(in.Disks[0].Source[strings.Index(in.Disks[0].Source, "projects/"):]), c.google.ResourceManagerTags(id)}
	},
	samples: []string{
		`advanced_machine_features.0.enable_nested_virtualization = true`,
		`advanced_machine_features.0.enable_uefi_networking = true`,
		`advanced_machine_features.0.performance_monitoring_unit = "STANDARD"; machine_type = "c4-standard-2"`,
		`advanced_machine_features.0.threads_per_core = 1`,
		`advanced_machine_features.0.turbo_mode = "ALL_CORE_MAX"; machine_type = "c4-standard-2"`,
		`advanced_machine_features.0.visible_core_count = 1; machine_type = "n2-standard-4"`,
		`allow_stopping_for_update = true; allow_stopping_for_update = null`,
		`attached_disk.0.device_name = "data"; attached_disk.0.source = "NAME-a"`,
		`attached_disk.0.mode = "READ_ONLY"; attached_disk.0.source = "NAME-a"`,
		`attached_disk.0.source = "NAME-a"; attached_disk.0.source = "NAME-b"`,
		`boot_disk.0.auto_delete = false`,
		`boot_disk.0.device_name = "system"`,
		`boot_disk.0.source = "NAME-a"; boot_disk.0.auto_delete = false; ` + bootParams + `image = null`,
		bootParams + `image = "debian-cloud/debian-12"; ` + bootParams + `image = null; ` + bootParams + `size = 20`,
		bootParams + `labels = { a = "1" }`,
		bootParams + `provisioned_iops = 4000; machine_type = "n4-standard-2"`,
		bootParams + `provisioned_throughput = 200; machine_type = "n4-standard-2"`,
		bootParams + `resource_policies = ["snapshots"]`,
		bootParams + `size = 50`,
		bootParams + `type = "pd-ssd"`,
		`can_ip_forward = true`,
		`confidential_instance_config.0.confidential_instance_type = "SEV"; machine_type = "n2d-standard-2"; scheduling.0.on_host_maintenance = "TERMINATE"`,
		`confidential_instance_config.0.enable_confidential_compute = true; machine_type = "n2d-standard-2"; scheduling.0.on_host_maintenance = "TERMINATE"`,
		`deletion_protection = true`,
		`description = "d"`,
		`desired_status = "TERMINATED"`,
		`enable_display = true`,
		under("guest_accelerator.0.", `count = 2`, `count = 1`, `type = "nvidia-tesla-t4"`) + `; machine_type = "n1-standard-2"`,
		under("guest_accelerator.0.", `type = "nvidia-tesla-v100"`, `count = 1`, `type = "nvidia-tesla-t4"`) + `; machine_type = "n1-standard-2"`,
		`hostname = "a.example.com"`,
		`labels = { a = "1" }`,
		`machine_type = "n2-standard-4"`,
		`max_action = "replace"`,
		`metadata = { a = "1" }`,
		`metadata_startup_script = "true"`,
		`min_cpu_platform = "Intel Ice Lake"`,
		`name = "NAME-renamed"`,
		firstNIC + `access_config.0.nat_ip = "203.0.113.7"`,
		firstNIC + `access_config.0.network_tier = "STANDARD"`,
		firstNIC + `access_config.0.public_ptr_domain_name = "a.example.com."`,
		under(firstNIC+"alias_ip_range.0.", `ip_cidr_range = "10.8.0.0/24"`, `ip_cidr_range = "10.9.0.0/24"`),
		under(firstNIC+"alias_ip_range.0.", `subnetwork_range_name = "pods"`, `ip_cidr_range = "10.7.0.0/24"`),
		firstNIC + `internal_ipv6_prefix_length = 96; ` + firstNIC + `ipv6_address = "fd20::8:0:0"` + dualStack,
		firstNIC + `ipv6_access_config.0.external_ipv6 = "2600:1900::7:0:0"` + external6,
		firstNIC + `ipv6_access_config.0.external_ipv6_prefix_length = "96"` + external6,
		firstNIC + `ipv6_access_config.0.name = "six"` + external6,
		firstNIC + `ipv6_access_config.0.network_tier = "PREMIUM"` + external6,
		firstNIC + `ipv6_access_config.0.public_ptr_domain_name = "a.example.com."` + external6,
		firstNIC + `ipv6_address = "fd20::7:0:0"` + dualStack,
		firstNIC + `network = "other"; ` + firstNIC + `network = null; ` + firstNIC + `nic_type = "GVNIC"`,
		firstNIC + `network_ip = "10.192.0.200"`,
		firstNIC + `nic_type = "GVNIC"`,
		firstNIC + `stack_type = "IPV4_IPV6"`,
		firstNIC + `subnetwork = "second"`,
		firstNIC + `subnetwork_project = "host-project"; ` + firstNIC + `subnetwork = "shared"; ` + firstNIC + `network = null`,
		`params.0.resource_manager_tags = { "tagKeys/1" = "tagValues/1" }`,
		`project = "other-project"`,
		`resource_policies = ["schedule"]`,
		`scheduling.0.automatic_restart = false`,
		`scheduling.0.availability_domain = 2`,
		`scheduling.0.instance_termination_action = "DELETE"; scheduling.0.provisioning_model = "SPOT"`,
		under("scheduling.0.local_ssd_recovery_timeout.0.", `nanos = 5`, `seconds = 3600`),
		under("scheduling.0.local_ssd_recovery_timeout.0.", `seconds = 7200`, `seconds = 3600`),
		under("scheduling.0.max_run_duration.0.", `nanos = 5`, `seconds = 3600`) + limitedRun,
		under("scheduling.0.max_run_duration.0.", `seconds = 7200`, `seconds = 3600`) + limitedRun,
		`scheduling.0.min_node_cpus = 1; ` + affinity(),
		affinity(`key = "other"`),
		affinity(`operator = "NOT_IN"`),
		affinity(`values = ["other"]`),
		`scheduling.0.on_host_maintenance = "TERMINATE"`,
		`scheduling.0.on_instance_stop_action.0.discard_local_ssd = true; scheduling.0.max_run_duration.0.seconds = 3600` + limitedRun,
		`scheduling.0.preemptible = true`,
		`scheduling.0.provisioning_model = "SPOT"`,
		`scheduling.0.termination_time = "2099-01-01T00:00:00Z"` + limitedRun,
		`scratch_disk.0.device_name = "fast"; scratch_disk.0.interface = "NVME"`,
		`scratch_disk.0.interface = "SCSI"; scratch_disk.0.interface = "NVME"`,
		`scratch_disk.0.size = 375; scratch_disk.0.interface = "NVME"`,
		`service_account.0.email = "web@example-project.iam.gserviceaccount.com"; service_account.0.scopes = ["cloud-platform"]`,
		`service_account.0.scopes = ["trace"]; service_account.0.scopes = ["cloud-platform"]`,
		`shielded_instance_config.0.enable_integrity_monitoring = false`,
		`shielded_instance_config.0.enable_secure_boot = true`,
		`shielded_instance_config.0.enable_vtpm = false; shielded_instance_config.0.enable_integrity_monitoring = false`,
		`tags = ["a"]`,
		`zone = "us-central1-c"`,
	},
}

func affinity(first ...string) string {
	return under("scheduling.0.node_affinities.0.", append(first, `key = "group"`, `operator = "IN"`, `values = ["a"]`)...)
}

var launchKind = kind{
	name: "inplace_launch_configuration", page: "launchconfig.md", region: "us-east-1",
	base:    parse(`image_id = "ami-0a"; instance_type = "m5.large"`),
	live:    either(`max_action = "replace"`, `max_action = "REPLACE"`),
	replace: parse(`key_name = "other"`),
	unseen:  `max_action|name_prefix`,
	truth: func(c *cloud, id string) any {
		found, _ := c.aws.LaunchConfiguration(id)
		return found
	},
	samples: slices.Concat([]string{
		`associate_public_ip_address = false`,
		`ebs_block_device.0.device_name = "/dev/sdg"; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`,
		`ebs_block_device.0.no_device = true; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`,
		`ebs_block_device.0.snapshot_id = "snap-0a"; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`,
		`ebs_block_device.0.volume_size = 20; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.snapshot_id = "snap-0a"`,
		`ebs_optimized = true`,
		`enable_monitoring = false`,
		under("ephemeral_block_device.0.", `device_name = "/dev/sdc"`, `device_name = "/dev/sdb"`, `virtual_name = "ephemeral0"`),
		under("ephemeral_block_device.0.", `no_device = true`, `device_name = "/dev/sdb"`),
		under("ephemeral_block_device.0.", `virtual_name = "ephemeral0"`, `device_name = "/dev/sdb"`),
		`iam_instance_profile = "web"`,
		`image_id = "ami-0b"`,
		`instance_type = "m5.xlarge"`,
		`key_name = "k"`,
		`max_action = "replace"`,
		`metadata_options.0.http_endpoint = "disabled"`,
		`metadata_options.0.http_put_response_hop_limit = 3`,
		`metadata_options.0.http_tokens = "required"`,
		`name = "NAME"`,
		`name_prefix = "web-"`,
		`placement_tenancy = "dedicated"`,
		`root_block_device.0.volume_size = 20`,
		`security_groups = ["sg-0a"]`,
		`spot_price = "0.5"`,
		`user_data = "#!/bin/sh"`,
		`user_data_base64 = "H4sIAAAAAAAA/w=="`,
	},
		launchVolumeSamples("root_block_device.0.", ""),
		launchVolumeSamples("ebs_block_device.0.", `; ebs_block_device.0.device_name = "/dev/sdf"; ebs_block_device.0.volume_size = 10`),
	),
}

func launchVolumeSamples(prefix, around string) []string {
	return slices.DeleteFunc(volumeSamples(prefix, around), regexp.MustCompile(`^\S+\.(kms_key_id|tags) `).MatchString)
}

// either returns a change that makes the first of two settings that a config does not have.
func either(first, second string) func(settings) settings {
	return func(s settings) settings {
		for path := range parse(first) {
			if s[path] != "" {
				return parse(second)
			}
		}
		return parse(first)
	}
}

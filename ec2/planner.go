package ec2

import (
	"context"

	"github.com/inplace/inplace/internal/meta"
	"github.com/inplace/inplace/strategy"
)

// Planner returns [Table] with a step for each change that EC2 makes in place.
// A step whose attributes the schema lacks is dropped. Unlike the table alone, it
// adds and removes data volumes without replacing the instance.
func Planner[M any](client func(meta M) API) strategy.Planner[*Instance] {
	return strategy.Planner[*Instance]{
		Table: table(client, true),
		Steps: steps(),
		Open: func(_ context.Context, id string, untyped any) (*Instance, error) {
			m, err := meta.As[M](untyped)
			if err != nil {
				return nil, err
			}
			return &Instance{API: client(m), ID: id}, nil
		},
	}
}

func steps() []step {
	const (
		resize     = "set instance type"
		setTags    = "set tags"
		assignIPv6 = "assign IPv6 addresses"
	)
	var (
		downtime = []string{strategy.Downtime}
		resizing = []string{resize}
		tagging  = []string{setTags}

		cpus      = []string{"cpu_options.*.core_count", "cpu_options.*.threads_per_core"}
		devices   = []string{"ebs_block_device.*.device_name"}
		ipv6      = []string{"ipv6_address_count", "ipv6_addresses"}
		dnsRecord = []string{"private_dns_name_options.*.enable_resource_name_dns_a_record", "private_dns_name_options.*.enable_resource_name_dns_aaaa_record"}

		resizes       = func(cs strategy.Changes) bool { return cs.At("instance_type").Changed() }
		protects      = func(cs strategy.Changes) bool { return isOn(cs.At("disable_api_stop")) }
		becomesT3     = func(cs strategy.Changes) bool { return resizes(cs) && isT3(newText(cs.At("instance_type"))) }
		servesTags    = func(cs strategy.Changes) bool { return newText(cs.At(metadataTags)) == "enabled" }
		moreIPv4      = func(cs strategy.Changes) bool { return lengthens(cs.At("secondary_private_ips")) }
		specifiesMode = func(cs strategy.Changes) bool { return wantedCredits(cs) != "" }

		modeAtStart = func(cs strategy.Changes) bool { return specifiesMode(cs) && resizes(cs) && onHost(cs) }
		modeLater   = func(cs strategy.Changes) bool { return specifiesMode(cs) && !modeAtStart(cs) }
	)
	return []step{
		carry(stopProtection, step{Name: "lift stop protection", For: []string{"disable_api_stop"}, When: not(protects), Before: downtime}),
		carry(terminationProtection, step{Name: "set termination protection", For: []string{"disable_api_termination"}}),
		carry(shutdownBehavior, step{Name: "set shutdown behaviour", For: []string{"instance_initiated_shutdown_behavior"}}),
		carry(monitoring, step{Name: "set monitoring", For: []string{"monitoring"}}),
		carry(autoRecovery, step{Name: "set automatic recovery", For: []string{"maintenance_options"}}),
		carry(profile, step{Name: "set instance profile", For: []string{"iam_instance_profile"}}),

		// While the metadata service serves tags, it limits their keys.
		carry(metadata, step{Name: "set metadata options", For: []string{"metadata_options"}, When: not(servesTags), Before: tagging}),
		carry(instanceTags, step{Name: setTags, For: []string{"tags", "tags_all"}}),
		carry(metadata, step{Name: "set metadata options, with tags", For: []string{"metadata_options"}, When: servesTags, After: tagging}),
		carry(volumeTags, step{Name: "set volume tags", For: append(volumePaths("tags", "tags_all"), "volume_tags")}),
		carry(deleteOnTermination, step{Name: "set delete on termination", For: append(volumePaths("delete_on_termination"), devices...), When: setsDeletion}),

		carry(securityGroups, step{Name: "set security groups", For: []string{"vpc_security_group_ids", "security_groups"}}),
		carry(sourceDestCheck, step{Name: "set source/destination check", For: []string{"source_dest_check"}}),
		carry(dnsRecords, step{Name: "set private DNS records", For: dnsRecord}),
		publicAddressStep(),

		// The type limits the number of addresses: release before, assign after.
		carry(secondaryIPs, step{Name: "release private addresses", For: []string{"secondary_private_ips"}, When: not(moreIPv4), Before: resizing}),
		carry(ipv6Addresses, step{Name: "release IPv6 addresses", For: ipv6, When: not(moreIPv6), Before: resizing}),

		// So it does the number of volumes.
		carry(detachments, step{Name: "detach volumes", For: devices, When: removesVolumes, Before: resizing}),
		attachStep(devices, resizing),

		// A T3 can be on a dedicated host, but cannot move to or from one.
		carry(placement, step{Name: "set placement, before becoming a T3", For: placementPaths, When: becomesT3, Before: resizing}),
		carry(hardware, step{Name: resize, For: append([]string{"instance_type", "ebs_optimized"}, cpus...), When: resizes}),
		carry(placement, step{Name: "set placement", For: placementPaths, When: not(becomesT3), After: resizing}),
		carry(ebsOptimized, step{Name: "set EBS optimisation", For: []string{"ebs_optimized"}, When: not(resizes)}),
		carry(cpuOptions, step{Name: "set CPU options", For: cpus, When: not(resizes)}),
		carry(reservation, step{Name: "set capacity reservation", For: []string{"capacity_reservation_specification"}, After: resizing}),
		carry(userData, step{Name: "set user data", For: []string{"user_data", "user_data_base64"}}),
		carry(hostnameType, step{Name: "set hostname type", For: []string{"private_dns_name_options.*.hostname_type"}}),

		// A mode that was idle on the old type applies on the new one. On a
		// dedicated host, the wrong one fails the start.
		readLate(carry(credits, step{Name: "set CPU credits, before starting on a host", For: []string{"credit_specification", "instance_type"}, When: modeAtStart, After: resizing})),
		readLate(carry(credits, step{Name: "set CPU credits", For: []string{"credit_specification", "instance_type"}, When: modeLater, After: resizing, Needs: strategy.AnyPower})),
		carry(secondaryIPs, step{Name: "assign private addresses", For: []string{"secondary_private_ips"}, When: moreIPv4, After: resizing}),
		carry(ipv6Addresses, step{Name: assignIPv6, For: ipv6, When: moreIPv6, After: resizing}),
		carry(stopProtection, step{Name: "set stop protection", For: []string{"disable_api_stop"}, When: protects, After: downtime}),

		irreversible(carry(primaryIPv6, step{Name: "enable primary IPv6 address", For: []string{"enable_primary_ipv6"}, After: []string{"release IPv6 addresses", assignIPv6}})),
		volumeStep(resizing),
	}
}

func not(when func(strategy.Changes) bool) func(strategy.Changes) bool {
	return func(cs strategy.Changes) bool { return !when(cs) }
}

func irreversible(s step) step {
	s.Undo = nil
	return s
}

// readLate is for a setting that depends on earlier steps. It is read in its turn.
func readLate(s step) step {
	s.Check = nil
	return s
}

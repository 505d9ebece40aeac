package ec2instance

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
)

type object = map[string]any

func read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	in, err := instance(d, meta).Describe(ctx)
	if errors.Is(err, ec2.ErrNotFound) && !d.IsNewResource() {
		d.SetId("")
		return nil
	} else if err != nil {
		return diag.FromErr(err)
	}
	state := stateOf(in)
	followConfig(state, in, d)
	addVolumes(state, in, d)
	for name, value := range state {
		err = errors.Join(err, d.Set(name, value))
	}
	return diag.FromErr(err)
}

// stateOf returns the attributes that the cloud alone decides.
func stateOf(in *ec2.Description) object {
	tags, marker := ec2.SplitTags(in.Tags)
	place, cpu, metadata, dns := value(in.Placement), value(in.CpuOptions), value(in.MetadataOptions), value(in.PrivateDnsNameOptions)
	reservation := object{"capacity_reservation_preference": value(in.CapacityReservationSpecification).CapacityReservationPreference}
	if target := value(in.CapacityReservationSpecification).CapacityReservationTarget; target != nil {
		reservation["capacity_reservation_target"] = []any{object{
			"capacity_reservation_id":                 value(target.CapacityReservationId),
			"capacity_reservation_resource_group_arn": value(target.CapacityReservationResourceGroupArn),
		}}
	}
	if cpu.AmdSevSnp == "" {
		cpu.AmdSevSnp = types.AmdSevSnpSpecificationDisabled
	}
	return object{
		"instance_type":                        in.InstanceType,
		"instance_state":                       value(in.State).Name,
		"instance_lifecycle":                   in.InstanceLifecycle,
		"key_name":                             in.KeyName,
		"iam_instance_profile":                 in.Profile,
		"tags":                                 tags,
		"unfinished_update":                    marker,
		"availability_zone":                    place.AvailabilityZone,
		"tenancy":                              place.Tenancy,
		"host_id":                              place.HostId,
		"host_resource_group_arn":              place.HostResourceGroupArn,
		"placement_partition_number":           place.PartitionNumber,
		"capacity_reservation_specification":   []any{reservation},
		"subnet_id":                            in.SubnetId,
		"primary_network_interface_id":         in.Primary.NetworkInterfaceId,
		"source_dest_check":                    in.Primary.SourceDestCheck,
		"private_ip":                           in.PrivateIpAddress,
		"private_dns":                          in.PrivateDnsName,
		"public_ip":                            in.PublicIpAddress,
		"public_dns":                           in.PublicDnsName,
		"secondary_private_ips":                in.SecondaryIPs,
		"ipv6_addresses":                       in.IPv6Addresses,
		"ipv6_address_count":                   len(in.IPv6Addresses),
		"enable_primary_ipv6":                  in.PrimaryIPv6,
		"monitoring":                           in.Monitored,
		"disable_api_stop":                     in.StopProtection,
		"disable_api_termination":              in.TerminationProtection,
		"instance_initiated_shutdown_behavior": in.ShutdownBehavior,
		"maintenance_options":                  []any{object{"auto_recovery": value(in.MaintenanceOptions).AutoRecovery}},
		"cpu_options": []any{object{
			"core_count":       value(cpu.CoreCount),
			"threads_per_core": value(cpu.ThreadsPerCore),
			"amd_sev_snp":      cpu.AmdSevSnp,
		}},
		"metadata_options": []any{object{
			"http_endpoint":               metadata.HttpEndpoint,
			"http_protocol_ipv6":          metadata.HttpProtocolIpv6,
			"http_tokens":                 metadata.HttpTokens,
			"http_put_response_hop_limit": value(metadata.HttpPutResponseHopLimit),
			"instance_metadata_tags":      metadata.InstanceMetadataTags,
		}},
		"private_dns_name_options": []any{object{
			"hostname_type":                        dns.HostnameType,
			"enable_resource_name_dns_a_record":    value(dns.EnableResourceNameDnsARecord),
			"enable_resource_name_dns_aaaa_record": value(dns.EnableResourceNameDnsAAAARecord),
		}},
	}
}

// followConfig adds the attributes that can be spelled in two ways, spelled as
// before, and leaves alone those that EC2 cannot report just now.
func followConfig(state object, in *ec2.Description, d *schema.ResourceData) {
	if !strings.HasPrefix(d.Get("ami").(string), "resolve:ssm:") {
		state["ami"] = in.ImageId
	}
	if text, ok := ec2.UserDataText(in.UserData); ok && d.Get("user_data_base64") == "" {
		state["user_data"], state["user_data_base64"] = text, ""
	} else {
		state["user_data"], state["user_data_base64"] = "", base64.StdEncoding.EncodeToString(in.UserData)
	}
	if place := value(in.Placement); d.Get("placement_group_id") == "" {
		state["placement_group"] = place.GroupName
	} else {
		state["placement_group_id"] = place.GroupId
	}

	var ids, names []*string
	for _, g := range in.Primary.Groups {
		if ids = append(ids, g.GroupId); d.Get("security_groups").(*schema.Set).Contains(value(g.GroupId)) {
			g.GroupName = g.GroupId
		}
		names = append(names, g.GroupName)
	}
	state["vpc_security_group_ids"], state["security_groups"] = aws.ToStringSlice(ids), aws.ToStringSlice(names)

	if in.AssignsPublicIP != nil {
		state["associate_public_ip_address"] = *in.AssignsPublicIP
	}
	if in.CPUCredits != "" {
		state["credit_specification"] = []any{object{"cpu_credits": in.CPUCredits}}
	} else {
		state["credit_specification"] = d.Get("credit_specification")
	}
	if _, set := d.GetOkExists("ebs_optimized"); !set || !in.AlwaysEBSOptimized { //nolint:staticcheck // nothing else tells false from unset in Read
		state["ebs_optimized"] = value(in.EbsOptimized)
	}
	if r := in.SpotRequest; r != nil {
		options := object{"spot_instance_type": r.Type, "instance_interruption_behavior": r.InstanceInterruptionBehavior, "max_price": value(r.SpotPrice)}
		if r.ValidUntil != nil {
			options["valid_until"] = r.ValidUntil.Format(time.RFC3339Nano)
		}
		state["instance_market_options"] = []any{object{"market_type": "spot", "spot_options": []any{options}}}
	}
}

func value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

package ec2instance

import (
	"context"
	"encoding/base64"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/strategy"
)

func create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	i, err := ec2.Launch(ctx, meta.(Meta).EC2(), launchInput(config{d.GetRawConfig()}))
	if i != nil {
		d.SetId(i.ID)
	}
	if err == nil {
		err = finish(ctx, i, d)
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return read(ctx, d, meta)
}

func launchInput(c config) sdk.RunInstancesInput {
	in := sdk.RunInstancesInput{
		ImageId:                           c.text("ami"),
		InstanceType:                      enum[types.InstanceType](c, "instance_type"),
		KeyName:                           c.text("key_name"),
		UserData:                          c.text("user_data_base64"),
		EbsOptimized:                      c.flag("ebs_optimized"),
		DisableApiStop:                    c.flag("disable_api_stop"),
		DisableApiTermination:             c.flag("disable_api_termination"),
		InstanceInitiatedShutdownBehavior: enum[types.ShutdownBehavior](c, "instance_initiated_shutdown_behavior"),
		Monitoring:                        &types.RunInstancesMonitoringEnabled{Enabled: aws.Bool(aws.ToBool(c.flag("monitoring")))},
		IamInstanceProfile:                ifSet(types.IamInstanceProfileSpecification{Name: c.text("iam_instance_profile")}),
		CreditSpecification:               ifSet(types.CreditSpecificationRequest{CpuCredits: c.block("credit_specification").text("cpu_credits")}),
		MaintenanceOptions: ifSet(types.InstanceMaintenanceOptionsRequest{
			AutoRecovery: enum[types.InstanceAutoRecoveryState](c.block("maintenance_options"), "auto_recovery"),
		}),
		Placement: ifSet(types.Placement{
			AvailabilityZone:     c.text("availability_zone"),
			Tenancy:              enum[types.Tenancy](c, "tenancy"),
			HostId:               c.text("host_id"),
			HostResourceGroupArn: c.text("host_resource_group_arn"),
			GroupName:            c.text("placement_group"),
			GroupId:              c.text("placement_group_id"),
			PartitionNumber:      c.number("placement_partition_number"),
		}),
		NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{primaryInterface(c)},
	}
	if p := in.Placement; p != nil && p.HostResourceGroupArn != nil {
		p.HostId = nil // a generated config also has the host that EC2 chose from the group
	}
	if text := c.text("user_data"); text != nil {
		in.UserData = ifSet(base64.StdEncoding.EncodeToString(ec2.UserDataBytes(*text)))
	}
	for kind, name := range map[types.ResourceType]string{types.ResourceTypeInstance: "tags", types.ResourceTypeVolume: "volume_tags"} {
		if tags := c.tags(name); len(tags) > 0 {
			in.TagSpecifications = append(in.TagSpecifications, types.TagSpecification{ResourceType: kind, Tags: tags})
		}
	}
	for _, b := range blocksOf(c.Value) {
		in.BlockDeviceMappings = append(in.BlockDeviceMappings, mapping(config{b}))
	}
	addOptions(&in, c)
	return in
}

func addOptions(in *sdk.RunInstancesInput, c config) {
	o := c.block("cpu_options")
	in.CpuOptions = ifSet(types.CpuOptionsRequest{
		CoreCount:      o.number("core_count"),
		ThreadsPerCore: o.number("threads_per_core"),
		AmdSevSnp:      enum[types.AmdSevSnpSpecification](o, "amd_sev_snp"),
	})
	o = c.block("metadata_options")
	in.MetadataOptions = ifSet(types.InstanceMetadataOptionsRequest{
		HttpEndpoint:            enum[types.InstanceMetadataEndpointState](o, "http_endpoint"),
		HttpProtocolIpv6:        enum[types.InstanceMetadataProtocolState](o, "http_protocol_ipv6"),
		HttpTokens:              enum[types.HttpTokensState](o, "http_tokens"),
		InstanceMetadataTags:    enum[types.InstanceMetadataTagsState](o, "instance_metadata_tags"),
		HttpPutResponseHopLimit: o.number("http_put_response_hop_limit"),
	})
	o = c.block("private_dns_name_options")
	in.PrivateDnsNameOptions = ifSet(types.PrivateDnsNameOptionsRequest{
		HostnameType:                    enum[types.HostnameType](o, "hostname_type"),
		EnableResourceNameDnsARecord:    o.flag("enable_resource_name_dns_a_record"),
		EnableResourceNameDnsAAAARecord: o.flag("enable_resource_name_dns_aaaa_record"),
	})
	o = c.block("capacity_reservation_specification")
	in.CapacityReservationSpecification = ifSet(types.CapacityReservationSpecification{
		CapacityReservationPreference: enum[types.CapacityReservationPreference](o, "capacity_reservation_preference"),
		CapacityReservationTarget: ifSet(types.CapacityReservationTarget{
			CapacityReservationId:               o.block("capacity_reservation_target").text("capacity_reservation_id"),
			CapacityReservationResourceGroupArn: o.block("capacity_reservation_target").text("capacity_reservation_resource_group_arn"),
		}),
	})
	if market := c.block("instance_market_options"); !market.IsNull() {
		o = market.block("spot_options")
		until, _ := time.Parse(time.RFC3339, aws.ToString(o.text("valid_until"))) // validated, or unset
		in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot, SpotOptions: ifSet(types.SpotMarketOptions{
			SpotInstanceType:             enum[types.SpotInstanceType](o, "spot_instance_type"),
			InstanceInterruptionBehavior: enum[types.InstanceInterruptionBehavior](o, "instance_interruption_behavior"),
			MaxPrice:                     o.text("max_price"),
			ValidUntil:                   ifSet(until),
		})}
	}
}

func primaryInterface(c config) types.InstanceNetworkInterfaceSpecification {
	nic := types.InstanceNetworkInterfaceSpecification{
		DeviceIndex:              aws.Int32(0),
		DeleteOnTermination:      aws.Bool(true),
		SubnetId:                 c.text("subnet_id"),
		PrivateIpAddress:         c.text("private_ip"),
		AssociatePublicIpAddress: c.flag("associate_public_ip_address"),
		Ipv6AddressCount:         c.number("ipv6_address_count"),
		PrimaryIpv6:              c.flag("enable_primary_ipv6"),
		Groups:                   append(c.list("vpc_security_group_ids"), c.list("security_groups")...),
	}
	for _, ip := range c.list("secondary_private_ips") {
		nic.PrivateIpAddresses = append(nic.PrivateIpAddresses, types.PrivateIpAddressSpecification{PrivateIpAddress: &ip, Primary: aws.Bool(false)})
	}
	for _, ip := range c.list("ipv6_addresses") {
		nic.Ipv6Addresses = append(nic.Ipv6Addresses, types.InstanceIpv6Address{Ipv6Address: &ip})
		nic.Ipv6AddressCount = nil // EC2 takes only one of the two
	}
	return nic
}

// mapping leaves the root device without a name, for Launch to fill in.
func mapping(b config) types.BlockDeviceMapping {
	return types.BlockDeviceMapping{DeviceName: b.text("device_name"), Ebs: &types.EbsBlockDevice{
		VolumeSize:          b.number("volume_size"),
		VolumeType:          enum[types.VolumeType](b, "volume_type"),
		Iops:                b.number("iops"),
		Throughput:          b.number("throughput"),
		Encrypted:           b.flag("encrypted"),
		KmsKeyId:            b.text("kms_key_id"),
		SnapshotId:          b.text("snapshot_id"),
		DeleteOnTermination: aws.Bool(b.get("delete_on_termination").IsNull() || strategy.As[bool](b.get("delete_on_termination"))),
	}}
}

// finish sets what a launch cannot: the source check, and the tags of one volume.
func finish(ctx context.Context, i *ec2.Instance, d *schema.ResourceData) error {
	in, err := i.Describe(ctx)
	if err != nil {
		return err
	}
	for _, v := range blocksOf(d.GetRawConfig()) {
		b, device := config{v}, in.RootDeviceName
		if name := b.text("device_name"); name != nil {
			device = name
		}
		if tags := b.tags("tags"); len(tags) > 0 {
			id := aws.ToString(in.Volumes[aws.ToString(device)].VolumeId)
			if _, err := i.API.CreateTags(ctx, &sdk.CreateTagsInput{Resources: []string{id}, Tags: tags}); err != nil {
				return err
			}
		}
	}
	if d.Get("source_dest_check").(bool) {
		return nil
	}
	off := &sdk.ModifyInstanceAttributeInput{InstanceId: &i.ID, SourceDestCheck: &types.AttributeBooleanValue{Value: aws.Bool(false)}}
	if _, err := i.API.ModifyInstanceAttribute(ctx, off); err != nil {
		return err
	}
	return strategy.Wait(ctx, func(ctx context.Context) (bool, error) { // reads lag
		in, err := i.Describe(ctx)
		return err == nil && !value(in.Primary.SourceDestCheck), err
	})
}

package ec2

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/ebs"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// An answer says what a launch would give an attribute that the config leaves out. It
// reports false to leave the attribute as it is.
type answer[V any] func(context.Context, *Instance, strategy.Change) (V, bool, error)

// defaultRules returns each computed attribute to its default when it is removed from a
// config. None of them replaces the instance: what only a launch can set stays as it is.
func defaultRules[M any](open func(M, string) (*Instance, error)) []strategy.Rule {
	const (
		metadata    = "metadata_options.*."
		dns         = "private_dns_name_options.*."
		reservation = "capacity_reservation_specification.*."
		target      = reservation + "capacity_reservation_target.*."
	)
	all := []strategy.Rule{
		strategy.RevertTo("instance_initiated_shutdown_behavior", "stop"),
		strategy.RevertTo("maintenance_options.*.auto_recovery", "default"),
		strategy.RevertTo("secondary_private_ips", []string{}),
		strategy.RevertTo(metadata+"http_endpoint", "enabled"),
		strategy.RevertTo(metadata+"http_protocol_ipv6", "disabled"),
		strategy.RevertTo(metadata+"instance_metadata_tags", "disabled"),
		revert(open, metadata+"http_tokens", field(defaultMetadata, func(o metadataOptions) string { return o.tokens })),
		revert(open, metadata+"http_put_response_hop_limit", field(defaultMetadata, func(o metadataOptions) int32 { return o.hops })),
		revert(open, "credit_specification.*.cpu_credits", defaultCredits),

		revert(open, "vpc_security_group_ids", unlessSet(defaultGroup, "security_groups")),
		revert(open, "security_groups", unlessSet(always([]string{"default"}), "vpc_security_group_ids")),
		revert(open, "ipv6_address_count", unlessSet(withoutPrimaryIPv6(0), "ipv6_addresses")),
		revert(open, "ipv6_addresses", unlessSet(withoutPrimaryIPv6([]string{}), "ipv6_address_count")),
		revert(open, "associate_public_ip_address", field(ownSubnet, func(s types.Subnet) bool { return orZero(s.MapPublicIpOnLaunch) })),
		revert(open, dns+"enable_resource_name_dns_a_record", field(ownSubnet, func(s types.Subnet) bool {
			return orZero(orZero(s.PrivateDnsNameOptionsOnLaunch).EnableResourceNameDnsARecord)
		})),
		revert(open, dns+"enable_resource_name_dns_aaaa_record", field(ownSubnet, func(s types.Subnet) bool {
			return orZero(orZero(s.PrivateDnsNameOptionsOnLaunch).EnableResourceNameDnsAAAARecord)
		})),
		revert(open, dns+"hostname_type", byStop(field(ownSubnet, func(s types.Subnet) string {
			return cmp.Or(string(orZero(s.PrivateDnsNameOptionsOnLaunch).HostnameType), "ip-name")
		}))),

		revert(open, "ebs_optimized", byStop(always(false))),
		revert(open, "cpu_options.*.core_count", byStop(field(typeCPUs, func(c cpus) int32 { return c.cores }))),
		revert(open, "cpu_options.*.threads_per_core", byStop(field(typeCPUs, func(c cpus) int32 { return c.threads }))),
		revert(open, "tenancy", offHost(defaultTenancy)),
		revert(open, "host_id", offHost(always(""))),
		revert(open, "host_resource_group_arn", offHost(always(""))),
		revert(open, reservation+"capacity_reservation_preference", byStop(unlessSet(always("open"), "capacity_reservation_target"))),
		revert(open, target+"capacity_reservation_id", byStop(always(""))),
		revert(open, target+"capacity_reservation_resource_group_arn", byStop(always(""))),
	}
	unset := []string{
		"vpc_security_group_ids", "security_groups", "placement_partition_number",
		"cpu_options.*.core_count", "cpu_options.*.threads_per_core", metadata + "http_put_response_hop_limit",
	}
	for _, block := range []string{"root_block_device.*.", "ebs_block_device.*."} {
		all = append(all,
			strategy.RevertTo(block+"delete_on_termination", true),
			strategy.RevertTo(block+"tags", tagSet{}),
			revert(open, block+"volume_type", ofVolume(defaultVolumeType)),
			revert(open, block+"iops", ofVolume(ofGP3(ebs.BaseIOPS))),
			revert(open, block+"throughput", ofVolume(ofGP3(ebs.BaseThroughput))),
		)
		unset = append(unset, block+"volume_size", block+"iops", block+"throughput")
	}
	for _, path := range unset {
		all = append(all, strategy.ZeroIsUnset(path))
	}
	return all
}

// revert makes the rule for an answer. If EC2 will not give it, the attribute stays.
func revert[M, V any](open func(M, string) (*Instance, error), path string, ask answer[V]) strategy.Rule {
	return strategy.RevertToAnswer(path, func(ctx context.Context, meta M, c strategy.Change) (value V, ok bool, err error) {
		i, err := rules.Handle(open, meta, c)
		if err == nil {
			value, ok, err = ask(ctx, i, c)
		}
		if unanswered(err) {
			return value, false, nil
		}
		return value, ok, err
	})
}

func always[V any](value V) answer[V] {
	return func(context.Context, *Instance, strategy.Change) (V, bool, error) { return value, true, nil }
}

// field answers with a part of another answer.
func field[W, V any](whole answer[W], part func(W) V) answer[V] {
	return func(ctx context.Context, i *Instance, c strategy.Change) (V, bool, error) {
		w, ok, err := whole(ctx, i, c)
		return part(w), ok, err
	}
}

// unless gives no answer while a fact holds.
func unless[V any](holds fact, ask answer[V]) answer[V] {
	return func(ctx context.Context, i *Instance, c strategy.Change) (value V, ok bool, err error) {
		if held, err := holds(ctx, i, c); held || err != nil {
			return value, false, err
		}
		return ask(ctx, i, c)
	}
}

// unlessSet gives no answer while the config says the same through another attribute.
func unlessSet[V any](ask answer[V], others ...string) answer[V] {
	return unless(func(_ context.Context, _ *Instance, c strategy.Change) (bool, error) {
		return slices.ContainsFunc(others, func(path string) bool { return isSet(c.Sibling(path)) }), nil
	}, ask)
}

// byStop is for a change that needs a stop, and so would replace an instance that cannot.
func byStop[V any](ask answer[V]) answer[V] { return unless(cannotStop, ask) }

// ofVolume is for a change to a volume, which needs a stop on a few old types.
func ofVolume[V any](ask answer[V]) answer[V] {
	return unless(func(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
		if rigid, err := ofNewType(rigidVolumes)(ctx, i, c); !rigid {
			return false, err
		}
		return cannotStop(ctx, i, c)
	}, ask)
}

// offHost is for the attributes that place an instance on a dedicated host. It stays there
// while the config has one of them, and a T3 cannot leave.
func offHost(ask answer[string]) answer[string] {
	stays := ofInstance(func(in *types.Instance, c strategy.Change) bool {
		stuck := isT3(string(in.InstanceType)) && placeOf(in).tenancy == "host"
		return stuck || configured[string](c.At("tenancy")) == "host"
	})
	return byStop(unless(stays, unlessSet(ask, "host_id", "host_resource_group_arn")))
}

func withoutPrimaryIPv6[V any](value V) answer[V] {
	return unless(ofInstance(func(in *types.Instance, _ strategy.Change) bool { return hasPrimaryIPv6(in) }), always(value))
}

func ownSubnet(ctx context.Context, i *Instance, c strategy.Change) (types.Subnet, bool, error) {
	in, err := i.current(ctx)
	if err != nil {
		return types.Subnet{}, false, err
	}
	subnet, err := strategy.Once(c, "ec2.OwnSubnet", func() (types.Subnet, error) { return describeSubnet(ctx, i.API, orZero(in.SubnetId)) })
	return subnet, true, err
}

func defaultGroup(ctx context.Context, i *Instance, _ strategy.Change) ([]string, bool, error) {
	in, err := i.current(ctx)
	if err != nil {
		return nil, false, err
	}
	ids, err := groupIDs(ctx, i.API, []string{"default"}, func() (string, error) { return orZero(in.VpcId), nil })
	return ids, true, err
}

func defaultTenancy(ctx context.Context, i *Instance, _ strategy.Change) (string, bool, error) {
	in, err := i.current(ctx)
	if err != nil {
		return "", false, err
	}
	out, err := call(ctx, i.API.DescribeVpcs, &sdk.DescribeVpcsInput{VpcIds: []string{orZero(in.VpcId)}})
	return cmp.Or(string(first(orZero(out).Vpcs).InstanceTenancy), "default"), true, err
}

func typeCPUs(ctx context.Context, i *Instance, c strategy.Change) (cpus, bool, error) {
	t, err := i.newType(ctx, c)
	return defaultCPUs(t), takesCPUOptions(t), err
}

func defaultCredits(ctx context.Context, i *Instance, c strategy.Change) (string, bool, error) {
	t, err := i.newType(ctx, c)
	if !orZero(orZero(t).BurstablePerformanceSupported) {
		return "", false, err
	}
	if newText(c.At("tenancy")) == "host" {
		return "standard", true, nil
	}
	api, err := i.full()
	if err != nil {
		return "", false, err
	}
	family := familyOf(string(t.InstanceType))
	out, err := call(ctx, api.GetDefaultCreditSpecification, &sdk.GetDefaultCreditSpecificationInput{InstanceFamily: types.UnlimitedSupportedInstanceFamily(family)})
	mode := orZero(orZero(orZero(out).InstanceFamilyCreditSpecification).CpuCredits)
	return mode, mode != "", err
}

// ownImage describes the AMI that the instance runs. It reports false if that is gone.
func ownImage(ctx context.Context, i *Instance, c strategy.Change) (types.Image, bool, error) {
	in, err := i.current(ctx)
	if err != nil {
		return types.Image{}, false, err
	}
	image, err := strategy.Once(c, "ec2.OwnImage", func() (types.Image, error) { return describeImage(ctx, i.API, orZero(in.ImageId)) })
	return image, image.ImageId != nil, err
}

// defaultMetadata answers with the account's defaults, or else the AMI's.
func defaultMetadata(ctx context.Context, i *Instance, c strategy.Change) (o metadataOptions, ok bool, err error) {
	api, err := i.full()
	if err != nil {
		return o, false, err
	}
	out, err := strategy.Once(c, "ec2.MetadataDefaults", func() (*sdk.GetInstanceMetadataDefaultsOutput, error) {
		return call(ctx, api.GetInstanceMetadataDefaults, &sdk.GetInstanceMetadataDefaultsInput{})
	})
	if err != nil {
		return o, false, err
	}
	image, ok, err := ownImage(ctx, i, c)
	o = metadataOptions{tokens: "optional", hops: 1}
	if image.ImdsSupport == types.ImdsSupportValuesV20 {
		o = metadataOptions{tokens: "required", hops: 2}
	}
	account := orZero(out.AccountLevel)
	return metadataOptions{tokens: cmp.Or(string(account.HttpTokens), o.tokens), hops: cmp.Or(orZero(account.HttpPutResponseHopLimit), o.hops)}, ok, err
}

// defaultVolumeType answers with the type that the AMI gives the device, or else EC2's own.
func defaultVolumeType(ctx context.Context, i *Instance, c strategy.Change) (string, bool, error) {
	image, ok, err := ownImage(ctx, i, c)
	device := cmp.Or(oldText(c.Sibling("device_name")), orZero(image.RootDeviceName))
	return cmp.Or(string(orZero(ebs.InImage(&image, device)).VolumeType), "gp2"), ok, err
}

// ofGP3 is for a speed. Only gp3 has defaults for those.
func ofGP3(value int32) answer[int32] {
	return func(ctx context.Context, i *Instance, c strategy.Change) (int32, bool, error) {
		volumeType := c.Sibling("volume_type")
		kind := cmp.Or(configured[string](volumeType), oldText(volumeType))
		if !isSet(volumeType) && volumeType.WasConfigured() {
			reverted, ok, err := defaultVolumeType(ctx, i, c)
			if err != nil {
				return 0, false, err
			}
			if ok {
				kind = reverted
			}
		}
		return value, kind == "gp3", nil
	}
}

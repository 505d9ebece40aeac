package ec2

import (
	"cmp"
	"context"
	"errors"
	"slices"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/awscode"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// referenceRules refuses a replacement whose launch names something that does not exist.
// What the same apply creates has an unknown id, and passes. A name does not.
func (b *builder) referenceRules() {
	b.impossible(b.check("the subnet is gone", noSuchSubnet), "the subnet does not exist")
	b.impossible(b.check("the subnet is in another zone", subnetElsewhere), "the subnet is not in the availability zone")
	b.impossible(b.check("the new zone does not offer the type", notOfferedAtLaunch), "its zone does not offer the instance type")
	b.impossible(b.check("the private address is taken", addressIsTaken), "another interface has the private address; if this config frees it, apply that part first")
	b.impossible(b.check("the key pair is gone", noSuchKeyPair), "the key pair does not exist"+rules.CreateFirst)
	b.impossible(b.check("a security group is gone", noSuchSecurityGroup), "a security group does not exist"+rules.CreateFirst)
	b.impossible(b.check("the placement group is gone", noSuchPlacementGroup), "the placement group does not exist"+rules.CreateFirst)
	b.impossible(b.check("a snapshot is gone or too large", badSnapshot), "a volume's snapshot does not exist, or is larger than the volume")
	b.impossible(strategy.If("a primary IPv6 address is asked for with none", func(c strategy.Change) bool {
		none := c.At("ipv6_address_count").Config()
		return configured[bool](c.At("enable_primary_ipv6")) && !none.IsNull() && strategy.As[int](none) == 0 && rules.Length(c.At("ipv6_addresses").Config()) == 0
	}), "enable_primary_ipv6 needs an IPv6 address")
}

// launchSubnet returns the zero value if the config names no subnet, or one that is gone.
func (i *Instance) launchSubnet(ctx context.Context, c strategy.Change) (types.Subnet, error) {
	id := configured[string](c.At("subnet_id"))
	if id == "" {
		return types.Subnet{}, nil
	}
	return strategy.Once(c, "ec2.Subnet", func() (types.Subnet, error) {
		subnet, err := describeSubnet(ctx, i.API, id)
		if hasCode(err, "InvalidSubnetID.NotFound", "InvalidSubnetId.NotFound", "InvalidSubnetID.Malformed", "InvalidSubnetId.Malformed") {
			err = nil
		}
		return subnet, err
	})
}

func noSuchSubnet(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	subnet, err := i.launchSubnet(ctx, c)
	return configured[string](c.At("subnet_id")) != "" && subnet.SubnetId == nil, err
}

func subnetElsewhere(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	subnet, err := i.launchSubnet(ctx, c)
	zone, subnetZone := configured[string](c.At("availability_zone")), orZero(subnet.AvailabilityZone)
	return zone != "" && subnetZone != "" && zone != subnetZone, err
}

func notOfferedAtLaunch(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	subnet, err := i.launchSubnet(ctx, c)
	zone := cmp.Or(configured[string](c.At("availability_zone")), orZero(subnet.AvailabilityZone))
	if err != nil || zone == "" || subnet.OutpostArn != nil {
		return false, err
	}
	t, err := i.newType(ctx, c)
	if t == nil {
		return false, err
	}
	return i.zoneLacks(ctx, zone, t)
}

// addressIsTaken looks in the configured subnet, or else in the instance's own while the
// zone stays. Networks may overlap, so the address says nothing of the subnet.
func addressIsTaken(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	address := configured[string](c.At("private_ip"))
	if address == "" {
		return false, nil
	}
	in, err := i.current(ctx)
	if err != nil {
		return false, err
	}
	zone, ownZone := configured[string](c.At("availability_zone")), orZero(orZero(in.Placement).AvailabilityZone)
	subnet := configured[string](c.At("subnet_id"))
	if subnet == "" && cmp.Or(zone, ownZone) != ownZone {
		return false, nil
	}
	out, err := call(ctx, i.API.DescribeNetworkInterfaces, &sdk.DescribeNetworkInterfacesInput{
		Filters: []types.Filter{filter("subnet-id", cmp.Or(subnet, orZero(in.SubnetId))), filter("private-ip-address", address)},
	})
	return slices.ContainsFunc(orZero(out).NetworkInterfaces, func(n types.NetworkInterface) bool {
		return orZero(orZero(n.Attachment).InstanceId) != i.ID
	}), err
}

func noSuchKeyPair(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	name := configured[string](c.At("key_name"))
	api, err := i.full()
	if name == "" || err != nil {
		return false, err
	}
	err = send(ctx, api.DescribeKeyPairs, &sdk.DescribeKeyPairsInput{KeyNames: []string{name}})
	if hasCode(err, "InvalidKeyPair.NotFound") {
		return true, nil
	}
	return false, err
}

func noSuchSecurityGroup(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	var groups []string
	for _, path := range []string{"vpc_security_group_ids", "security_groups"} {
		groups = append(groups, strategy.Attr[[]string](path).Config(c)...)
	}
	if len(groups) == 0 || slices.Contains(groups, "") { // an unknown one reads as ""
		return false, nil
	}
	ids, err := groupIDs(ctx, i.API, groups, func() (string, error) { return vpcOf(ctx, i.API, configured[string](c.At("subnet_id"))) })
	if err == nil {
		err = send(ctx, i.API.DescribeSecurityGroups, &sdk.DescribeSecurityGroupsInput{GroupIds: ids})
	}
	if errors.Is(err, errNoGroup) || hasCode(err, awscode.NoSuchGroup...) {
		return true, nil
	}
	return false, err
}

func noSuchPlacementGroup(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	p := place{group: configured[string](c.At("placement_group")), groupID: configured[string](c.At("placement_group_id"))}
	if !p.grouped() {
		return false, nil
	}
	group, err := i.placementGroup(ctx, c, p)
	return group.GroupName == nil, err
}

func badSnapshot(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	for _, b := range rules.ConfiguredBlocks(c, "ebs_block_device") {
		id := configured[string](b.Get("snapshot_id"))
		if id == "" {
			continue
		}
		snapshot, err := i.snapshot(ctx, c, id)
		size := configured[int32](b.Get("volume_size"))
		if err != nil || snapshot.SnapshotId == nil || (size > 0 && size < orZero(snapshot.VolumeSize)) {
			return true, err
		}
	}
	return false, nil
}

package ec2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/strategy"
)

// primaryID returns the id of the primary interface, which never changes.
func (i *Instance) primaryID(ctx context.Context) (*string, error) {
	if i.last == nil {
		if _, err := i.refresh(ctx); err != nil {
			return nil, err
		}
	}
	return primary(i.last).NetworkInterfaceId, nil
}

// modifyPrimary changes the primary interface. The calls on the instance itself
// fail once it has a second one.
func (i *Instance) modifyPrimary(ctx context.Context, in sdk.ModifyNetworkInterfaceAttributeInput) (err error) {
	if in.NetworkInterfaceId, err = i.primaryID(ctx); err != nil {
		return err
	}
	return send(ctx, i.API.ModifyNetworkInterfaceAttribute, &in)
}

var sourceDestCheck = setting[bool]{
	Read: fromDescription(func(in *types.Instance) bool { return orZero(primary(in).SourceDestCheck) }),
	Want: planned("source_dest_check", false),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to bool) error {
		return i.modifyPrimary(ctx, sdk.ModifyNetworkInterfaceAttributeInput{SourceDestCheck: &types.AttributeBooleanValue{Value: &to}})
	},
}

var securityGroups = setting[[]string]{
	Read: fromDescription(func(in *types.Instance) (ids []string) {
		for _, g := range primary(in).Groups {
			ids = append(ids, orZero(g.GroupId))
		}
		slices.Sort(ids)
		return ids
	}),
	Want: func(ctx context.Context, i *Instance, cs strategy.Changes, _ []string) ([]string, error) {
		groups := strategy.Attr[[]string]("security_groups").New(cs)
		if ids := strategy.Attr[[]string]("vpc_security_group_ids"); ids.Changed(cs) && len(ids.New(cs)) > 0 {
			groups = ids.New(cs)
		}
		if len(groups) == 0 {
			return nil, errors.New(needsGroup)
		}
		return groupIDs(ctx, i.API, groups, func() (string, error) { return orZero(i.last.VpcId), nil })
	},
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to []string) error {
		return i.modifyPrimary(ctx, sdk.ModifyNetworkInterfaceAttributeInput{Groups: to})
	},
}

const needsGroup = "an instance needs at least one security group"

var errNoGroup = errors.New("no security group")

// vpcOf returns the VPC of a subnet, or for no subnet the default VPC.
func vpcOf(ctx context.Context, api API, subnetID string) (string, error) {
	if subnetID == "" {
		out, err := call(ctx, api.DescribeVpcs, &sdk.DescribeVpcsInput{Filters: []types.Filter{filter("is-default", "true")}})
		return orZero(first(orZero(out).Vpcs).VpcId), err
	}
	subnet, err := describeSubnet(ctx, api, subnetID)
	return orZero(subnet.VpcId), err
}

func describeSubnet(ctx context.Context, api API, id string) (types.Subnet, error) {
	out, err := call(ctx, api.DescribeSubnets, &sdk.DescribeSubnetsInput{SubnetIds: []string{id}})
	return first(orZero(out).Subnets), err
}

// groupIDs returns the sorted ids of groups that are given by id or by name. No
// name can start with "sg-".
func groupIDs(ctx context.Context, api API, groups []string, vpc func() (string, error)) ([]string, error) {
	ids := slices.Clone(groups)
	var vpcID string
	for n, name := range groups {
		if strings.HasPrefix(name, "sg-") {
			continue
		}
		if vpcID == "" {
			var err error
			if vpcID, err = vpc(); err != nil {
				return nil, err
			}
		}
		filters := []types.Filter{filter("vpc-id", vpcID), filter("group-name", name)}
		out, err := call(ctx, api.DescribeSecurityGroups, &sdk.DescribeSecurityGroupsInput{Filters: filters})
		if err != nil {
			return nil, err
		}
		ids[n] = orZero(first(out.SecurityGroups).GroupId)
		if ids[n] == "" {
			return nil, fmt.Errorf("%s has %w named %q", vpcID, errNoGroup, name)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// autoAssigned reports whether the instance has a public address that is not an
// Elastic IP.
func autoAssigned(in *types.Instance) bool {
	return orZero(orZero(primary(in).Association).IpOwnerId) == "amazon"
}

// assignsPublicIP reports whether EC2 gives the instance a public address, or nil
// if nothing shows it: while it is not running, has an Elastic IP, or has too
// many interfaces to be given one.
func assignsPublicIP(in *types.Instance) *bool {
	on := autoAssigned(in)
	hidden := stateOf(in) != types.InstanceStateNameRunning || primary(in).Association != nil || len(in.NetworkInterfaces) > 1
	if !on && hidden {
		return nil
	}
	return &on
}

// publicAddressStep is no setting, because its value cannot always be read.
func publicAddressStep() step {
	const path = "associate_public_ip_address"
	read := fromDescription(assignsPublicIP)
	set := func(ctx context.Context, i *Instance, cs strategy.Changes) error {
		on := isOn(cs.At(path))
		i.written = true
		if err := i.modifyPrimary(ctx, sdk.ModifyNetworkInterfaceAttributeInput{AssociatePublicIpAddress: &on}); err != nil {
			return err
		}
		return watch(ctx, lagLimit, func() (bool, error) {
			got, err := read(ctx, i, cs)
			return got == nil || *got == on, err
		})
	}
	return step{
		Name: "set public address", For: []string{path}, Optional: true, Do: set, Undo: strategy.Reverse(set),
		Settle: func(ctx context.Context, i *Instance, cs strategy.Changes) (strategy.Effect, error) {
			var got *bool
			want := isOn(cs.At(path))
			err := watch(ctx, lostReplyLag, func() (_ bool, err error) {
				got, err = read(ctx, i, cs)
				return got == nil || *got == want, err
			})
			switch {
			case got == nil:
				return strategy.PartEffect, err
			case *got == want:
				return strategy.FullEffect, err
			}
			return strategy.NoEffect, err
		},
	}
}

var hostnameType = setting[string]{
	Read: fromDescription(func(in *types.Instance) string { return string(orZero(in.PrivateDnsNameOptions).HostnameType) }),
	Want: planned("private_dns_name_options.hostname_type", "ip-name"),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to string) error {
		return send(ctx, i.API.ModifyPrivateDnsNameOptions, &sdk.ModifyPrivateDnsNameOptionsInput{InstanceId: &i.ID, PrivateDnsHostnameType: types.HostnameType(to)})
	},
}

type records struct{ a, aaaa bool }

var dnsRecords = setting[records]{
	Read: fromDescription(func(in *types.Instance) records {
		o := orZero(in.PrivateDnsNameOptions)
		return records{orZero(o.EnableResourceNameDnsARecord), orZero(o.EnableResourceNameDnsAAAARecord)}
	}),
	Want: fromChanges(func(cs strategy.Changes, now records) records {
		at := cs.At("private_dns_name_options").Get
		return records{changed(at("enable_resource_name_dns_a_record"), now.a), changed(at("enable_resource_name_dns_aaaa_record"), now.aaaa)}
	}),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to records) error {
		return send(ctx, i.API.ModifyPrivateDnsNameOptions, &sdk.ModifyPrivateDnsNameOptionsInput{
			InstanceId: &i.ID, EnableResourceNameDnsARecord: &to.a, EnableResourceNameDnsAAAARecord: &to.aaaa,
		})
	},
}

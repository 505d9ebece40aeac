package ec2

import (
	"cmp"
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/param"
	"github.com/inplace/inplace/strategy"
)

var placementPaths = []string{"tenancy", "host_id", "host_resource_group_arn", "placement_group", "placement_group_id", "placement_partition_number"}

// A place is where an instance runs. In one that is wanted, an empty host and a
// zero partition are left to EC2, and the group has only a name or only an id.
type place struct {
	tenancy, host, hostGroup string
	group, groupID           string
	partition                int32
}

func placeOf(in *types.Instance) place {
	p := orZero(in.Placement)
	return place{string(p.Tenancy), orZero(p.HostId), orZero(p.HostResourceGroupArn), orZero(p.GroupName), orZero(p.GroupId), orZero(p.PartitionNumber)}
}

// after returns the place that the changes lead to from p.
func (p place) after(at func(string) strategy.Change) place {
	if host, group := at("host_id"), at("host_resource_group_arn"); host.Changed() || group.Changed() {
		p.host, p.hostGroup = configured[string](host), configured[string](group)
		if p.host != "" || p.hostGroup != "" {
			p.tenancy = "host"
		} else if at("tenancy").Config().IsNull() {
			p.tenancy = "default" // only the host had asked for another
		}
	}
	p.tenancy = cmp.Or(changed(at("tenancy"), p.tenancy), "default")
	if p.tenancy != "host" {
		p.host, p.hostGroup = "", ""
	}
	partition := at("placement_partition_number")
	p.partition = changed(partition, p.partition)
	if name, id := at("placement_group"), at("placement_group_id"); name.Changed() || id.Changed() {
		next := p
		next.group, next.groupID = configured[string](name), configured[string](id)
		if !p.inGroupOf(next) {
			next.partition = configured[int32](partition)
			return next
		}
	}
	return p
}

func (p place) inGroupOf(q place) bool {
	if p.groupID != "" && q.groupID != "" {
		return p.groupID == q.groupID
	}
	return p.group == q.group && (p.group != "" || p.groupID == q.groupID)
}

func (p place) onHostOf(want place) bool {
	return p.tenancy == want.tenancy && cmp.Or(want.host, p.host) == p.host && cmp.Or(want.hostGroup, p.hostGroup) == p.hostGroup
}

func (p place) satisfies(want place) bool {
	return p.onHostOf(want) && p.inGroupOf(want) && cmp.Or(want.partition, p.partition) == p.partition
}

func (p place) grouped() bool { return p.group != "" || p.groupID != "" }

// onHost reports whether the instance will run on a dedicated host.
func onHost(cs strategy.Changes) bool {
	return newText(cs.At("tenancy")) == "host" || configured[string](cs.At("host_id"))+configured[string](cs.At("host_resource_group_arn")) != ""
}

var placement = setting[place]{
	Read:  fromDescription(placeOf),
	Want:  fromChanges(func(cs strategy.Changes, now place) place { return now.after(cs.At) }),
	Equal: place.satisfies,
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, from, to place) error {
		modify := func(in sdk.ModifyInstancePlacementInput) func() error {
			in.InstanceId = &i.ID
			return func() error { return send(ctx, i.API.ModifyInstancePlacement, &in) }
		}
		host := sdk.ModifyInstancePlacementInput{Tenancy: types.HostTenancy(to.tenancy), HostResourceGroupArn: param.NonZero(to.hostGroup)}
		if to.hostGroup == "" {
			host.HostId = param.NonZero(to.host)
		}
		group := sdk.ModifyInstancePlacementInput{GroupName: param.NonZero(to.group), PartitionNumber: param.NonZero(to.partition)}
		if to.group == "" {
			group.GroupId = &to.groupID
		}
		// Not every tenancy goes with every group, so it changes between groups.
		changesHost := !from.onHostOf(to)
		changesGroup := !from.inGroupOf(to)
		leavesGroup := changesGroup && from.grouped() && (changesHost || !to.grouped())
		joinsGroup := to.grouped() && (changesGroup || from.partition != to.partition)
		return inOrder(
			when(leavesGroup, modify(sdk.ModifyInstancePlacementInput{GroupName: new(string)})),
			when(changesHost, modify(host)),
			when(joinsGroup, modify(group)),
		)
	},
}

// A claim says which capacity reservation an instance runs in.
type claim struct{ preference, id, groupARN string }

var reservation = setting[claim]{
	Read: fromDescription(func(in *types.Instance) claim {
		spec := orZero(in.CapacityReservationSpecification)
		target := orZero(spec.CapacityReservationTarget)
		return claim{string(spec.CapacityReservationPreference), orZero(target.CapacityReservationId), orZero(target.CapacityReservationResourceGroupArn)}
	}),
	Want: fromChanges(func(cs strategy.Changes, _ claim) claim {
		spec := cs.At("capacity_reservation_specification")
		c := claim{
			configured[string](spec.Get("capacity_reservation_preference")),
			newText(spec.Get("capacity_reservation_target.capacity_reservation_id")),
			newText(spec.Get("capacity_reservation_target.capacity_reservation_resource_group_arn")),
		}
		return cmp.Or(c, claim{preference: "open"})
	}),
	Equal: func(got, want claim) bool {
		return got == claim{cmp.Or(want.preference, got.preference), want.id, want.groupARN}
	},
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to claim) error {
		return send(ctx, i.API.ModifyInstanceCapacityReservationAttributes, &sdk.ModifyInstanceCapacityReservationAttributesInput{
			InstanceId: &i.ID,
			CapacityReservationSpecification: &types.CapacityReservationSpecification{
				CapacityReservationPreference: types.CapacityReservationPreference(to.preference),
				CapacityReservationTarget: param.NonZero(types.CapacityReservationTarget{
					CapacityReservationId: param.NonZero(to.id), CapacityReservationResourceGroupArn: param.NonZero(to.groupARN),
				}),
			},
		})
	},
}

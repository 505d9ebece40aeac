package ec2

import (
	"context"
	"net/netip"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// addresses are those of one kind on the primary interface: the named ones, and
// as many more of EC2's choosing as make up count.
type addresses struct {
	named []string
	count int
}

func exactly(named []string) addresses {
	var a addresses
	for _, s := range named {
		if ip, err := netip.ParseAddr(s); err == nil {
			s = ip.String()
		}
		if !slices.Contains(a.named, s) {
			a.named = append(a.named, s)
		}
	}
	a.count = len(a.named)
	return a
}

func (a addresses) satisfy(want addresses) bool {
	return a.count == want.count && len(rules.Without(want.named, a.named)) == 0
}

func secondaryIPsOf(in *types.Instance) (ips []string) {
	for _, a := range primary(in).PrivateIpAddresses {
		if !orZero(a.Primary) {
			ips = append(ips, orZero(a.PrivateIpAddress))
		}
	}
	return ips
}

// ipv6Of lists the primary address first, if there is one.
func ipv6Of(in *types.Instance) (ips []string) {
	for _, a := range primary(in).Ipv6Addresses {
		if orZero(a.IsPrimaryIpv6) {
			ips = slices.Insert(ips, 0, orZero(a.Ipv6Address))
		} else {
			ips = append(ips, orZero(a.Ipv6Address))
		}
	}
	return ips
}

// primaryInterface reads the addresses that the interface has right now: EC2
// refuses to release one that it lacks.
func (i *Instance) primaryInterface(ctx context.Context) (types.NetworkInterface, error) {
	id, err := i.primaryID(ctx)
	if err != nil {
		return types.NetworkInterface{}, err
	}
	out, err := call(ctx, i.API.DescribeNetworkInterfaces, &sdk.DescribeNetworkInterfacesInput{NetworkInterfaceIds: []string{orZero(id)}})
	return first(orZero(out).NetworkInterfaces), err
}

var secondaryIPs = setting[addresses]{
	Read: fromDescription(func(in *types.Instance) addresses { return exactly(secondaryIPsOf(in)) }),
	Want: fromChanges(func(cs strategy.Changes, _ addresses) addresses {
		return exactly(strategy.As[[]string](cs.At("secondary_private_ips").New))
	}),
	Equal: addresses.satisfy,
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to addresses) error {
		nic, err := i.primaryInterface(ctx)
		if err != nil {
			return err
		}
		var held []string
		for _, a := range nic.PrivateIpAddresses {
			if !orZero(a.Primary) {
				held = append(held, orZero(a.PrivateIpAddress))
			}
		}
		extra, missing := rules.Without(held, to.named), rules.Without(to.named, held)
		return inOrder(
			when(len(extra) > 0, func() error {
				return send(ctx, i.API.UnassignPrivateIpAddresses, &sdk.UnassignPrivateIpAddressesInput{NetworkInterfaceId: nic.NetworkInterfaceId, PrivateIpAddresses: extra})
			}),
			when(len(missing) > 0, func() error {
				return send(ctx, i.API.AssignPrivateIpAddresses, &sdk.AssignPrivateIpAddressesInput{NetworkInterfaceId: nic.NetworkInterfaceId, PrivateIpAddresses: missing})
			}),
		)
	},
}

var ipv6Addresses = setting[addresses]{
	Read:  fromDescription(func(in *types.Instance) addresses { return exactly(ipv6Of(in)) }),
	Want:  fromChanges(func(cs strategy.Changes, now addresses) addresses { return wantedIPv6(cs.At, now.named) }),
	Equal: addresses.satisfy,
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to addresses) error {
		nic, err := i.primaryInterface(ctx)
		if err != nil {
			return err
		}
		var held []string
		for _, a := range nic.Ipv6Addresses {
			held = append(held, orZero(a.Ipv6Address))
		}
		extra, missing := rules.Without(held, to.named), rules.Without(to.named, held)
		unnamed := to.count - len(to.named)
		return inOrder(
			when(len(extra) > 0, func() error {
				return send(ctx, i.API.UnassignIpv6Addresses, &sdk.UnassignIpv6AddressesInput{NetworkInterfaceId: nic.NetworkInterfaceId, Ipv6Addresses: extra})
			}),
			when(len(missing) > 0, func() error {
				return send(ctx, i.API.AssignIpv6Addresses, &sdk.AssignIpv6AddressesInput{NetworkInterfaceId: nic.NetworkInterfaceId, Ipv6Addresses: missing})
			}),
			when(unnamed > 0, func() error {
				// Sent again after a lost reply, this would assign twice as many.
				once := func(o *sdk.Options) { o.Retryer = aws.NopRetryer{} }
				in := &sdk.AssignIpv6AddressesInput{NetworkInterfaceId: nic.NetworkInterfaceId, Ipv6AddressCount: aws.Int32(int32(unnamed))}
				return send(ctx, i.API.AssignIpv6Addresses, in, once)
			}),
		)
	},
}

// wantedIPv6 keeps the first of the addresses held when only their count changes.
func wantedIPv6(at func(string) strategy.Change, held []string) addresses {
	list, count := at("ipv6_addresses"), at("ipv6_address_count")
	if list.Changed() && (!count.Changed() || count.Config().IsNull() || rules.Length(list.New) > 0) {
		return exactly(strategy.As[[]string](list.New))
	}
	n := max(strategy.As[int](count.New), 0)
	return addresses{held[:min(n, len(held))], n}
}

func moreIPv6(cs strategy.Changes) bool {
	had := max(rules.Length(cs.At("ipv6_addresses").Old), strategy.As[int](cs.At("ipv6_address_count").Old))
	return wantedIPv6(cs.At, nil).count >= had
}

func hasPrimaryIPv6(in *types.Instance) bool {
	return slices.ContainsFunc(primary(in).Ipv6Addresses, func(a types.InstanceIpv6Address) bool { return orZero(a.IsPrimaryIpv6) })
}

var primaryIPv6 = setting[bool]{
	Read: fromDescription(hasPrimaryIPv6),
	Want: planned("enable_primary_ipv6", false),
	Write: func(ctx context.Context, i *Instance, _ strategy.Changes, _, to bool) error {
		return i.modifyPrimary(ctx, sdk.ModifyNetworkInterfaceAttributeInput{EnablePrimaryIpv6: &to})
	},
}

func lengthens(c strategy.Change) bool { return rules.Length(c.New) >= rules.Length(c.Old) }

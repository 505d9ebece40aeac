package ec2

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

// needs are what an instance asks of its type.
type needs struct {
	place
	noENA, sevSNP, enclave, hibernation bool
	interfaces                          int
	ipv4, ipv6                          int // on the primary interface
}

// A misfit is a way in which a type cannot meet the needs of an instance.
type misfit struct {
	when, reason string
	paths        []string // that change the need in place
	holds        func(needs, *types.InstanceTypeInfo) bool
}

var misfits = []misfit{
	{"the type needs ENA and the AMI lacks it", "the instance type needs the Elastic Network Adapter (ENA), which the AMI does not enable", nil,
		func(n needs, t *types.InstanceTypeInfo) bool {
			return n.noENA && needsENA(t)
		}},
	{"the type lacks a feature that is on", "the instance type lacks AMD SEV-SNP, Nitro Enclaves or hibernation, which the instance has on", nil,
		func(n needs, t *types.InstanceTypeInfo) bool {
			hasSEV := slices.Contains(orZero(t.ProcessorInfo).SupportedFeatures, types.SupportedAdditionalProcessorFeatureAmdSevSnp)
			lacksEnclaves := t.NitroEnclavesSupport == types.NitroEnclavesSupportUnsupported
			return (n.sevSNP && !hasSEV) || (n.enclave && lacksEnclaves) || (n.hibernation && isFalse(t.HibernationSupported))
		}},
	{"the type has too few interfaces or addresses", "the instance type does not allow this many network interfaces or addresses",
		[]string{"secondary_private_ips", "ipv6_address_count", "ipv6_addresses"},
		func(n needs, t *types.InstanceTypeInfo) bool {
			limits := orZero(t.NetworkInfo)
			exceeds := func(count int, most *int32) bool { return most != nil && count > int(*most) }
			return exceeds(n.interfaces, limits.MaximumNetworkInterfaces) ||
				exceeds(n.ipv4, limits.Ipv4AddressesPerInterface) || exceeds(n.ipv6, limits.Ipv6AddressesPerInterface)
		}},
	{"the type does not run on a dedicated host", "the instance type does not run on a dedicated host", []string{"tenancy", "host_id", "host_resource_group_arn"},
		func(n needs, t *types.InstanceTypeInfo) bool {
			return n.tenancy == "host" && isFalse(t.DedicatedHostsSupported)
		}},
}

func needsENA(t *types.InstanceTypeInfo) bool {
	return orZero(orZero(t).NetworkInfo).EnaSupport == types.EnaSupportRequired
}

func isFalse(p *bool) bool { return p != nil && !*p }

// fitRules refuses an update or a replacement after which the type would not suit the
// instance. EC2 itself finds some of these only at the start that follows.
func (b *builder) fitRules() {
	const instanceType = "instance_type"
	add := func(when, reason string, paths []string, holds func(context.Context, *Instance, strategy.Change, needs, *types.InstanceTypeInfo) (bool, error)) {
		of := func(needsOf func(context.Context, *Instance, strategy.Change) (needs, error)) strategy.Condition {
			return b.check(when, func(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
				t, err := i.newType(ctx, c)
				if t == nil {
					return false, err
				}
				n, err := needsOf(ctx, i, c)
				if err != nil {
					return false, err
				}
				return holds(ctx, i, c, n, t)
			})
		}
		b.Each(rules.RefuseWhen(of(needsAfterUpdate), reason), append([]string{instanceType}, paths...)...)
		b.ForbidDoomed(of(needsAtLaunch), cannotLaunch+reason)
	}
	for _, m := range misfits {
		add(m.when, m.reason, m.paths, func(_ context.Context, _ *Instance, _ strategy.Change, n needs, t *types.InstanceTypeInfo) (bool, error) {
			return m.holds(n, t), nil
		})
	}
	add("the placement group does not suit it", "the placement group's strategy does not take the instance type, or has no partitions",
		[]string{"placement_group", "placement_group_id", "placement_partition_number"}, groupMisfits)
	b.Add(on(instanceType).When(b.check("the number of network cards changes with the family", changesCards)).
		Refuse("EC2 does not resize to a type with another number of network cards; to replace the instance, taint it"))
}

func needsAfterUpdate(ctx context.Context, i *Instance, c strategy.Change) (needs, error) {
	in, err := i.current(ctx)
	if err != nil {
		return needs{}, err
	}
	own, err := i.typeInfo(ctx, string(in.InstanceType))
	if err != nil {
		return needs{}, err
	}
	n := needs{
		place:       placeOf(in).after(c.At),
		noENA:       !orZero(in.EnaSupport) && !needsENA(own),
		sevSNP:      orZero(in.CpuOptions).AmdSevSnp == types.AmdSevSnpSpecificationEnabled,
		enclave:     orZero(orZero(in.EnclaveOptions).Enabled),
		hibernation: orZero(orZero(in.HibernationOptions).Configured),
		interfaces:  len(in.NetworkInterfaces),
		ipv4:        1 + len(secondaryIPsOf(in)),
		ipv6:        len(ipv6Of(in)),
	}
	if secondary := c.At("secondary_private_ips"); secondary.Changed() {
		n.ipv4 = 1 + rules.Length(secondary.New)
	}
	if c.At("ipv6_addresses").Changed() || c.At("ipv6_address_count").Changed() {
		n.ipv6 = wantedIPv6(c.At, nil).count
	}
	return n, nil
}

func needsAtLaunch(ctx context.Context, i *Instance, c strategy.Change) (needs, error) {
	image, err := i.launchImage(ctx, c)
	if unanswered(err) {
		err = nil
	}
	return needs{
		place:       place{}.after(c.At),
		noENA:       image.ImageId != nil && !orZero(image.EnaSupport),
		sevSNP:      configured[string](c.At("cpu_options.amd_sev_snp")) == "enabled",
		enclave:     configured[bool](c.At("enclave_options.enabled")),
		hibernation: configured[bool](c.At("hibernation")),
		ipv4:        1 + rules.Length(c.At("secondary_private_ips").Config()),
		ipv6:        max(rules.Length(c.At("ipv6_addresses").Config()), int(configured[int32](c.At("ipv6_address_count")))),
	}, err
}

func groupMisfits(ctx context.Context, i *Instance, c strategy.Change, n needs, t *types.InstanceTypeInfo) (bool, error) {
	if !n.grouped() {
		return configured[int32](c.At("placement_partition_number")) != 0, nil
	}
	group, err := i.placementGroup(ctx, c, n.place)
	if group.Strategy == "" {
		return false, err
	}
	strategies := orZero(t.PlacementGroupInfo).SupportedStrategies
	takesType := len(strategies) == 0 || slices.Contains(strategies, types.PlacementGroupStrategy(group.Strategy))
	lacksPartition := n.partition != 0 && group.Strategy != types.PlacementStrategyPartition
	return !takesType || lacksPartition, nil
}

func changesCards(ctx context.Context, i *Instance, c strategy.Change) (bool, error) {
	if familyOf(oldText(c)) == familyOf(newText(c)) {
		return false, nil
	}
	var cards []int32
	for _, name := range []string{oldText(c), newText(c)} {
		t, err := i.typeInfo(ctx, name)
		if t == nil {
			return false, err
		}
		cards = append(cards, max(orZero(orZero(t.NetworkInfo).MaximumNetworkCards), 1))
	}
	return cards[0] != cards[1], nil
}

package gce

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/strategy"
)

const nicField = "network_interface.*."

func networkSteps() []step {
	return []step{
		carry(interfaces, step{Name: "update network interfaces", For: []string{
			nicField + "network", nicField + "subnetwork", nicField + "subnetwork_project", nicField + "network_ip",
			nicField + "stack_type", nicField + "alias_ip_range",
			nicField + "ipv6_address", nicField + "internal_ipv6_prefix_length", nicField + "ipv6_access_config",
		}}),
		carry(addresses, step{Name: "set external addresses", For: []string{nicField + "access_config"}}),
	}
}

// eachNIC gathers, by the interface's name, what f makes of each one that has a
// change to any of the fields.
func eachNIC[V any](v *view, fields []string, f func(strategy.Change, *compute.NetworkInterface) V) map[string]V {
	out := map[string]V{}
	for i, c := range v.changes.At("network_interface").Elements() {
		if i < len(v.now.NetworkInterfaces) && anyChanged(c, fields...) {
			nic := v.now.NetworkInterfaces[i]
			out[nic.Name] = f(c, nic)
		}
	}
	return out
}

var (
	placeFields = []string{"network", "subnetwork", "subnetwork_project"}
	ipv6Fields  = []string{"ipv6_address", "internal_ipv6_prefix_length", "ipv6_access_config"}
	patchFields = slices.Concat(placeFields, ipv6Fields, []string{"stack_type", "alias_ip_range"})
)

// A patch is the body of updateNetworkInterface. An empty string leaves the
// choice to the cloud.
type patch = compute.NetworkInterface

func patchOf(nic *compute.NetworkInterface) patch {
	return patch{
		Network: pathOf(nic.Network), Subnetwork: pathOf(nic.Subnetwork), NetworkIP: nic.NetworkIP,
		StackType: nic.StackType, AliasIpRanges: nic.AliasIpRanges,
		Ipv6Address: nic.Ipv6Address, InternalIpv6PrefixLength: nic.InternalIpv6PrefixLength, Ipv6AccessConfigs: nic.Ipv6AccessConfigs,
	}
}

func (v *view) wantedPatch(c strategy.Change, nic *compute.NetworkInterface) patch {
	p := patchOf(nic)
	moves := anyChanged(c, placeFields...)
	if moves {
		host := v.ref
		host.Project = cmp.Or(configured(c.Get("subnetwork_project")), host.Project)
		p.Network = v.ref.global("networks", configured(c.Get("network")))
		p.Subnetwork = host.regional("subnetworks", configured(c.Get("subnetwork")))
		p.NetworkIP = configured(c.Get("network_ip"))
	}
	assignOr(&p.StackType, c.Get("stack_type"), "IPV4_ONLY")
	if aliases := c.Get("alias_ip_range"); aliases.Changed() || moves {
		p.AliasIpRanges = nil
		for _, e := range aliases.Elements() {
			if cidr := e.Get("ip_cidr_range"); !e.New.IsNull() {
				alias := &compute.AliasIpRange{IpCidrRange: oldOf[string](cidr), SubnetworkRangeName: newOf[string](e.Get("subnetwork_range_name"))}
				if moves || e.Changed() { // a bare netmask is allocated anew
					alias.IpCidrRange = configured(cidr)
				}
				p.AliasIpRanges = append(p.AliasIpRanges, alias)
			}
		}
	}
	if moves || anyChanged(c, ipv6Fields...) || c.Get("stack_type").Changed() {
		p.Ipv6Address = configured(c.Get("ipv6_address"))
		p.InternalIpv6PrefixLength = strategy.As[int64](c.Get("internal_ipv6_prefix_length").Config())
	}
	if access := c.Get("ipv6_access_config"); access.Changed() {
		p.Ipv6AccessConfigs = nil
		if hasElements(access.New) {
			p.Ipv6AccessConfigs = []*compute.AccessConfig{ipv6Access(access, moves)}
		}
	}
	return p
}

func ipv6Access(c strategy.Change, moves bool) *compute.AccessConfig {
	a := &compute.AccessConfig{
		Type: "DIRECT_IPV6", Name: newOf[string](c.Get("name")), NetworkTier: newOf[string](c.Get("network_tier")),
		ExternalIpv6: configured(c.Get("external_ipv6")), PublicPtrDomainName: newOf[string](c.Get("public_ptr_domain_name")),
	}
	if !moves {
		a.ExternalIpv6 = newOf[string](c.Get("external_ipv6"))
	}
	if a.ExternalIpv6 == "" {
		a.ExternalIpv6 = released(c.Get("external_ipv6"))
	} else {
		// The API has one length, which is also what "" stands for.
		length, _ := strconv.ParseInt(newOf[string](c.Get("external_ipv6_prefix_length")), 10, 64)
		a.ExternalIpv6PrefixLength = cmp.Or(length, 96)
	}
	return a
}

// agrees reports whether have is what was wanted, if anything was.
func agrees[T comparable](have, want T) bool { return have == cmp.Or(want, have) }

// anyBut starts a wanted address that stands for every address but the one that follows.
const anyBut = "!"

// released returns the wanted address for one that the change lets go of, or else "".
func released(address strategy.Change) string {
	if !address.Changed() || oldOf[string](address) == "" {
		return ""
	}
	return anyBut + oldOf[string](address)
}

func addressAgrees(have, want string) bool {
	if other, ok := strings.CutPrefix(want, anyBut); ok {
		return have != other
	}
	return agrees(have, want)
}

// asRequest returns a wanted access config with the choice of a new address left to the cloud.
func asRequest(want *compute.AccessConfig) *compute.AccessConfig {
	body := *want
	for _, address := range []*string{&body.NatIP, &body.ExternalIpv6} {
		if strings.HasPrefix(*address, anyBut) {
			*address = ""
		}
	}
	return &body
}

func samePlace(have, want patch) bool {
	return agrees(have.Network, want.Network) && agrees(have.Subnetwork, want.Subnetwork)
}

func sameAlias(have, want *compute.AliasIpRange) bool {
	return aliasRange.Equal(have.IpCidrRange, want.IpCidrRange) && have.SubnetworkRangeName == want.SubnetworkRangeName
}

// sameAliases ignores order. A bare netmask gets only a range that no other asks for.
func sameAliases(have, want []*compute.AliasIpRange) bool {
	left := slices.Clone(have)
	for _, netmasks := range []bool{false, true} {
		for _, alias := range want {
			if strings.HasPrefix(alias.IpCidrRange, "/") != netmasks {
				continue
			}
			i := slices.IndexFunc(left, func(have *compute.AliasIpRange) bool { return sameAlias(have, alias) })
			if i < 0 {
				return false
			}
			left = slices.Delete(left, i, i+1)
		}
	}
	return len(left) == 0
}

func sameIPv6(have, want patch) bool {
	return agrees(have.Ipv6Address, want.Ipv6Address) && agrees(have.InternalIpv6PrefixLength, want.InternalIpv6PrefixLength) &&
		slices.EqualFunc(have.Ipv6AccessConfigs, want.Ipv6AccessConfigs, sameAccess)
}

func samePatch(have, want patch) bool {
	return samePlace(have, want) && agrees(have.NetworkIP, want.NetworkIP) && agrees(have.StackType, want.StackType) &&
		sameAliases(have.AliasIpRanges, want.AliasIpRanges) && sameIPv6(have, want)
}

var interfaces = setting[map[string]patch]{
	Read: reads(func(v *view) map[string]patch {
		return eachNIC(v, patchFields, func(_ strategy.Change, nic *compute.NetworkInterface) patch { return patchOf(nic) })
	}),
	Want:  wants(func(v *view) map[string]patch { return eachNIC(v, patchFields, v.wantedPatch) }),
	Equal: func(have, want map[string]patch) bool { return maps.EqualFunc(have, want, samePatch) },
	Write: writes(func(ctx context.Context, v *view, want map[string]patch) error {
		for _, nic := range v.now.NetworkInterfaces {
			if p, ok := want[nic.Name]; ok && !samePatch(patchOf(nic), p) {
				if err := v.patchInterface(ctx, nic, p); err != nil {
					return err
				}
			}
		}
		return nil
	}),
}

func (v *view) patchInterface(ctx context.Context, nic *compute.NetworkInterface, p patch) error {
	have := patchOf(nic)
	p.Fingerprint = nic.Fingerprint
	p.ForceSendFields = []string{"AliasIpRanges"}
	if sameIPv6(have, p) && samePlace(have, p) {
		p.Ipv6Address = ""
		p.InternalIpv6PrefixLength = 0
		p.Ipv6AccessConfigs = nil
	} else if len(have.Ipv6AccessConfigs) > 0 {
		p.ForceSendFields = append(p.ForceSendFields, "Ipv6AccessConfigs")
	}
	p.Ipv6AccessConfigs = slices.Clone(p.Ipv6AccessConfigs)
	for i, access := range p.Ipv6AccessConfigs {
		p.Ipv6AccessConfigs[i] = asRequest(access)
	}
	if !samePlace(have, p) {
		return v.write(ctx, withPart(v.api.UpdateNetworkInterface, nic.Name, &p))
	}
	p.Network, p.Subnetwork, p.NetworkIP = "", "", ""

	// One call cannot both add and remove alias ranges.
	kept := slices.DeleteFunc(slices.Clone(nic.AliasIpRanges), func(have *compute.AliasIpRange) bool {
		return !slices.ContainsFunc(p.AliasIpRanges, func(want *compute.AliasIpRange) bool { return sameJSON(have, want) })
	})
	if len(kept) < len(nic.AliasIpRanges) && len(kept) < len(p.AliasIpRanges) {
		fewer := &patch{AliasIpRanges: kept, Fingerprint: nic.Fingerprint, ForceSendFields: []string{"AliasIpRanges"}}
		if err := v.write(ctx, withPart(v.api.UpdateNetworkInterface, nic.Name, fewer)); err != nil {
			return err
		}
		now, err := v.get(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(now.NetworkInterfaces, func(n *compute.NetworkInterface) bool { return n.Name == nic.Name })
		if i < 0 {
			return fmt.Errorf("the instance no longer has the interface %s", nic.Name)
		}
		p.Fingerprint = now.NetworkInterfaces[i].Fingerprint
	}
	return v.write(ctx, withPart(v.api.UpdateNetworkInterface, nic.Name, &p))
}

// accessConfigs holds the external address of interfaces, by their names; nil is
// none.
type accessConfigs = map[string]*compute.AccessConfig

func accessOf(nic *compute.NetworkInterface) *compute.AccessConfig {
	if len(nic.AccessConfigs) == 0 {
		return nil
	}
	return nic.AccessConfigs[0]
}

func sameAddress(have, want *compute.AccessConfig) bool {
	if have == nil || want == nil {
		return have == want
	}
	return addressAgrees(have.NatIP, want.NatIP) && addressAgrees(have.ExternalIpv6, want.ExternalIpv6) &&
		agrees(have.ExternalIpv6PrefixLength, want.ExternalIpv6PrefixLength) &&
		agrees(have.NetworkTier, want.NetworkTier) && agrees(have.Name, want.Name)
}

func sameAccess(have, want *compute.AccessConfig) bool {
	return sameAddress(have, want) && dnsName.Equal(orZero(have).PublicPtrDomainName, orZero(want).PublicPtrDomainName)
}

var addresses = setting[accessConfigs]{
	Read: reads(func(v *view) accessConfigs {
		return eachNIC(v, []string{"access_config"}, func(_ strategy.Change, nic *compute.NetworkInterface) *compute.AccessConfig { return accessOf(nic) })
	}),
	Want: wants(func(v *view) accessConfigs {
		return eachNIC(v, []string{"access_config"}, func(c strategy.Change, _ *compute.NetworkInterface) *compute.AccessConfig {
			c = c.Get("access_config")
			if !hasElements(c.New) {
				return nil
			}
			ptr := newOf[string](c.Get("public_ptr_domain_name"))
			return &compute.AccessConfig{
				NatIP: cmp.Or(configured(c.Get("nat_ip")), released(c.Get("nat_ip"))), NetworkTier: newOf[string](c.Get("network_tier")),
				PublicPtrDomainName: ptr, SetPublicPtr: ptr != "",
			}
		})
	}),
	Equal: func(have, want accessConfigs) bool { return maps.EqualFunc(have, want, sameAccess) },
	Write: writes(func(ctx context.Context, v *view, want accessConfigs) error {
		for _, nic := range v.now.NetworkInterfaces {
			if access, ok := want[nic.Name]; ok && !sameAccess(accessOf(nic), access) {
				if err := v.putAccess(ctx, nic.Name, accessOf(nic), access); err != nil {
					return err
				}
			}
		}
		return nil
	}),
}

func (v *view) putAccess(ctx context.Context, nic string, have, want *compute.AccessConfig) error {
	if sameAddress(have, want) {
		body := *have
		body.PublicPtrDomainName, body.SetPublicPtr = want.PublicPtrDomainName, want.SetPublicPtr
		body.ForceSendFields = []string{"PublicPtrDomainName", "SetPublicPtr"}
		return v.write(ctx, withPart(v.api.UpdateAccessConfig, nic, &body))
	}
	if have != nil {
		if err := v.write(ctx, withPart(v.api.DeleteAccessConfig, nic, have.Name)); err != nil {
			return err
		}
	}
	if want == nil {
		return nil
	}
	// Only one that is being put back has a name. If its address was ephemeral,
	// that is gone, and another is the nearest thing. No error says so reliably,
	// and a reserved address must not be lost to a passing refusal: so ask twice.
	for range 2 {
		err := v.write(ctx, withPart(v.api.AddAccessConfig, nic, asRequest(want)))
		status := statusOf(err)
		restoring := want.Name != "" && want.NatIP != ""
		maybeGone := status == http.StatusBadRequest || status == http.StatusNotFound
		if !restoring || !maybeGone {
			return err
		}
	}
	fresh := *want
	fresh.NatIP = ""
	return v.write(ctx, withPart(v.api.AddAccessConfig, nic, &fresh))
}

package gcetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

func getNetwork(c *Cloud, r *request) (json.Marshaler, *failure) {
	link := base + ref{r.project, global, "networks", r.Name}.path()
	return &compute.Network{Kind: "compute#network", Name: r.Name, SelfLink: link, AutoCreateSubnetworks: true}, c.checkPresent(link)
}

func getSubnetwork(c *Cloud, r *request) (json.Marshaler, *failure) {
	subnet := ref{r.project, r.inRegion(), "subnetworks", r.Name}
	return &compute.Subnetwork{
		Kind:        "compute#subnetwork",
		Name:        r.Name,
		SelfLink:    base + subnet.path(),
		Region:      base + "projects/" + r.project + "/" + r.inRegion(),
		Network:     base + c.networkFor(subnet),
		IpCidrRange: "10.128.0.0/9",
	}, c.checkPresent(subnet.path())
}

// networkFor returns the network that a subnet was last used with, or else its namesake.
func (c *Cloud) networkFor(subnet ref) string {
	return cmp.Or(c.networkOf[subnet.path()], ref{subnet.project, global, "networks", subnet.name}.path())
}

// connect sets the network and subnet of nic, inferring either from the other.
func (c *Cloud) connect(p place, nic *compute.NetworkInterface, networkURL, subnetURL string) *failure {
	network, f := p.parseRef("resource.network", cmp.Or(networkURL, "global/networks/default"), global, "networks")
	if f != nil {
		return f
	}
	subnet := ref{network.project, p.inRegion(), "subnetworks", network.name}
	if subnetURL != "" {
		if subnet, f = p.parseRef("resource.subnetwork", subnetURL, p.inRegion(), "subnetworks"); f != nil {
			return f
		}
	}
	if networkURL != "" {
		c.networkOf[subnet.path()] = network.path()
	}
	nic.Network, nic.Subnetwork = base+c.networkFor(subnet), base+subnet.path()
	return nil
}

// putInterfaces gives a new instance its network interfaces.
func (c *Cloud) putInterfaces(p place, spec *compute.Instance, list []*compute.NetworkInterface) *failure {
	if len(list) == 0 || len(list) > 8 {
		return invalid("resource.networkInterfaces", "", "At least one network interface is required, and at most 8 are allowed.")
	}
	spec.NetworkInterfaces = copyEach(list)
	for i, nic := range spec.NetworkInterfaces {
		accessConfigs := copyEach(nic.AccessConfigs)
		nic.Kind, nic.Name, nic.Fingerprint = "compute#networkInterface", fmt.Sprint("nic", i), c.newFingerprint()
		nic.AccessConfigs = nil
		f := cmp.Or(
			oneOf("resource.nicType", nic.NicType, "GVNIC", "VIRTIO_NET", "IDPF", "IRDMA", "MRDMA", "UNSPECIFIED_NIC_TYPE"),
			c.connect(p, nic, nic.Network, nic.Subnetwork),
			c.putInternalIP(nic, nic.NetworkIP),
			c.putStack(nic, cmp.Or(nic.StackType, "IPV4_ONLY")),
			c.putAliases(nic, nic.AliasIpRanges),
		)
		for _, access := range accessConfigs {
			f = cmp.Or(f, c.addAccess(p, nic, access, running))
		}
		if f != nil {
			return f
		}
	}
	return nil
}

// anyInterface reports whether any instance has an interface that matches.
func (c *Cloud) anyInterface(match func(*compute.NetworkInterface) bool) bool {
	for _, vm := range c.instances {
		if slices.ContainsFunc(vm.spec.NetworkInterfaces, match) {
			return true
		}
	}
	return false
}

func isIPv4(s string) bool {
	addr, err := netip.ParseAddr(s)
	return err == nil && addr.Is4()
}

func (c *Cloud) putInternalIP(nic *compute.NetworkInterface, ip string) *failure {
	taken := func(other *compute.NetworkInterface) bool {
		return other.NetworkIP == ip && other.Subnetwork == nic.Subnetwork
	}
	switch {
	case ip == "":
		n := c.next()
		ip = netip.AddrFrom4([4]byte{10, 192 | byte(n>>16), byte(n >> 8), byte(n)}).String()
	case !isIPv4(ip):
		return invalid("resource.networkIP", ip, "Must be an IPv4 address.")
	case c.anyInterface(taken):
		return invalid("resource.networkIP", ip, "IP '"+ip+"' is already being used by another resource.")
	}
	nic.NetworkIP = ip
	return nil
}

// putStack sets the stack type, and the IPv6 addresses that go with it.
func (c *Cloud) putStack(nic *compute.NetworkInterface, stackType string) *failure {
	nic.StackType = stackType
	switch {
	case stackType == "IPV4_ONLY":
		nic.Ipv6AccessType, nic.Ipv6Address, nic.InternalIpv6PrefixLength, nic.Ipv6AccessConfigs = "", "", 0, nil
	case len(nic.Ipv6AccessConfigs) == 0:
		nic.Ipv6AccessType, nic.InternalIpv6PrefixLength = "INTERNAL", 96
		nic.Ipv6Address = cmp.Or(nic.Ipv6Address, fmt.Sprintf("fd20:0:0:0:0:%x:0:0", uint16(c.next())))
	default:
		nic.Ipv6AccessType, nic.Ipv6Address, nic.InternalIpv6PrefixLength = "EXTERNAL", "", 0
		nic.Ipv6AccessConfigs = copyEach(nic.Ipv6AccessConfigs)
		for _, access := range nic.Ipv6AccessConfigs {
			access.Kind, access.Type, access.ExternalIpv6PrefixLength = "compute#accessConfig", "DIRECT_IPV6", 96
			access.Name, access.NetworkTier = cmp.Or(access.Name, "external-ipv6"), cmp.Or(access.NetworkTier, "PREMIUM")
			access.ExternalIpv6 = cmp.Or(access.ExternalIpv6, fmt.Sprintf("2001:db8:0:0:0:%x:0:0", uint16(c.next())))
		}
	}
	return oneOf("resource.stackType", stackType, "IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY")
}

// putAliases sets the alias ranges. An address or a bare netmask reads back as a range.
func (c *Cloud) putAliases(nic *compute.NetworkInterface, list []*compute.AliasIpRange) *failure {
	nic.AliasIpRanges = copyEach(list)
	for _, alias := range nic.AliasIpRanges {
		text := alias.IpCidrRange
		if strings.HasPrefix(text, "/") {
			n := c.next()
			text = fmt.Sprintf("10.%d.%d.0%s", 128|byte(n>>8)&63, byte(n), text)
		} else if isIPv4(text) {
			text += "/32"
		}
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return invalid("resource.aliasIpRanges.ipCidrRange", alias.IpCidrRange, "Must be an IP address, a netmask or a CIDR range.")
		}
		alias.IpCidrRange = prefix.Masked().String()
	}
	return nil
}

// findInterface returns the interface that r names, as one about to change.
func (c *Cloud) findInterface(r *request, spec *compute.Instance) (nic *compute.NetworkInterface, oldFingerprint string, f *failure) {
	name := r.Params.Get("networkInterface")
	for _, nic := range spec.NetworkInterfaces {
		if nic.Name == name {
			oldFingerprint, nic.Fingerprint = nic.Fingerprint, c.newFingerprint()
			return nic, oldFingerprint, nil
		}
	}
	return nil, "", cmp.Or(r.need("networkInterface"), invalid("networkInterface", name, "No network interface found with that name."))
}

func updateNetworkInterface(c *Cloud, r *request, spec *compute.Instance) *failure {
	var in compute.NetworkInterface
	var sent struct{ AliasIPRanges, IPv6AccessConfigs json.RawMessage }
	nic, present, f := c.findInterface(r, spec)
	if f = cmp.Or(f, decode(r, &in), decode(r, &sent)); f != nil {
		return f
	}
	if in.Fingerprint == "" {
		return required("resource.fingerprint")
	}
	if f := checkFingerprint("network interface", in.Fingerprint, present); f != nil {
		return f
	}
	was := *nic
	if in.Network != "" || in.Subnetwork != "" {
		if f := c.connect(r.place, nic, in.Network, in.Subnetwork); f != nil {
			return f
		}
	}
	if sent.AliasIPRanges != nil {
		if f := c.putAliases(nic, in.AliasIpRanges); f != nil {
			return f
		}
	}
	if sent.IPv6AccessConfigs != nil {
		nic.Ipv6AccessConfigs = in.Ipv6AccessConfigs
	}
	nic.Ipv6Address = cmp.Or(in.Ipv6Address, nic.Ipv6Address)

	switch moved := nic.Network != was.Network || nic.Subnetwork != was.Subnetwork; {
	case in.NicType != "" && in.NicType != nic.NicType, in.QueueCount != 0 && in.QueueCount != nic.QueueCount:
		return badRequest("The type and queue count of a network interface cannot be changed.")
	case len(in.AccessConfigs) > 0 && !slices.EqualFunc(in.AccessConfigs, nic.AccessConfigs, same):
		return invalid("resource.accessConfigs", "", "Updating this field is not supported.")
	case moved && !stopped(spec.Status):
		return badRequest("The network or subnetwork of an interface can be changed only while the instance is stopped.")
	case moved:
		f = c.putInternalIP(nic, in.NetworkIP)
	case in.NetworkIP != "" && in.NetworkIP != nic.NetworkIP:
		return invalid("resource.networkIP", in.NetworkIP, "The internal IP address can be changed only together with the network or subnetwork.")
	case lacksAny(was.AliasIpRanges, nic.AliasIpRanges) && lacksAny(nic.AliasIpRanges, was.AliasIpRanges):
		return invalid("resource.aliasIpRanges", "", "Cannot simultaneously add and remove alias IP ranges.")
	}
	return cmp.Or(f, c.putStack(nic, cmp.Or(in.StackType, nic.StackType)))
}

// lacksAny reports whether any of the wanted ranges is not in have.
func lacksAny(have, wanted []*compute.AliasIpRange) bool {
	return slices.ContainsFunc(wanted, func(w *compute.AliasIpRange) bool {
		return !slices.ContainsFunc(have, func(h *compute.AliasIpRange) bool {
			return h.IpCidrRange == w.IpCidrRange && h.SubnetworkRangeName == w.SubnetworkRangeName
		})
	})
}

package ec2test

import (
	"fmt"
	"net/netip"
	"slices"
)

// maxAddresses is the most of one kind that an interface holds on any type.
const maxAddresses = 50

type addressKind bool

const (
	ipv4 addressKind = false
	ipv6 addressKind = true
)

func (k addressKind) parse(s string) string {
	a, err := netip.ParseAddr(s)
	if err != nil || a.Is6() != (k == ipv6) || a.Zone() != "" {
		refuse("InvalidParameterValue", "Value (%s) is not a valid address of this kind.", s)
	}
	return a.String()
}

func (n *nic) holds(ip string) bool {
	return n.PrivateIP == ip || slices.Contains(n.SecondaryIPs, ip) || slices.Contains(n.IPv6Addresses, ip)
}

// claim returns free addresses for n: those named, or else count new ones.
func (c *Cloud) claim(n *nic, kind addressKind, named []string, count int) []string {
	if len(named) > 0 && count > 0 {
		refuse("InvalidParameterCombination", "Specify either addresses or a count of addresses, not both.")
	}
	var claimed []string
	inUse := func(ip string) bool {
		for _, other := range c.nics {
			if other.SubnetID == n.SubnetID && other.holds(ip) {
				return true
			}
		}
		return n.holds(ip) || slices.Contains(claimed, ip)
	}
	for _, s := range named {
		ip := kind.parse(s)
		if inUse(ip) {
			refuse("InvalidIPAddress.InUse", "Address %s is in use.", ip)
		}
		claimed = append(claimed, ip)
	}
	for len(claimed) < count {
		c.serial++
		ip := fmt.Sprintf("172.31.%d.%d", c.serial/250%256, c.serial%250+4)
		if kind == ipv6 {
			ip = fmt.Sprintf("2001:db8:ec2::%x", c.serial%0xffff+1)
		}
		if !inUse(ip) {
			claimed = append(claimed, ip)
		}
	}
	return claimed
}

// checkFits refuses more addresses than an interface can have on a type.
func (n *nic) checkFits(t *instanceType, moreIPv4, moreIPv6 int) {
	if max(1+len(n.SecondaryIPs)+moreIPv4, len(n.IPv6Addresses)+moreIPv6) > t.addresses {
		refuse("PrivateIpAddressLimitExceeded", "Number of addresses will exceed the limit of %d for %s.", t.addresses, t.name)
	}
}

func (n *nic) setPrimaryIPv6(on bool) {
	if n.PrimaryIPv6 && !on {
		refuse("InvalidParameterValue", "A primary IPv6 address cannot be disabled once it is enabled.")
	}
	if on && len(n.IPv6Addresses) == 0 {
		refuse("InvalidParameterValue", "A primary IPv6 address requires an IPv6 address on the network interface.")
	}
	n.PrimaryIPv6 = on
}

// assign claims the addresses that an Assign call names or counts.
func (c *Cloud) assign(q request, kind addressKind, listParam, countParam string) (*nic, []string) {
	n := c.nic(q.required("NetworkInterfaceId"))
	added := c.claim(n, kind, q.list(listParam), q.integer(countParam, 0, 1, maxAddresses))
	if len(added) == 0 {
		q.missing(listParam + " or " + countParam)
	}
	if n.instance != nil {
		n.checkFits(n.instance.kind, choose(kind == ipv4, len(added), 0), choose(kind == ipv6, len(added), 0))
	}
	return n, added
}

// without returns held less the named addresses, which it must all have.
func without(held []string, kind addressKind, named []string) []string {
	named = lookup(named, kind.parse)
	for _, ip := range named {
		if !slices.Contains(held, ip) {
			refuse("InvalidParameterValue", "Some of the specified addresses are not assigned to the interface: %s", ip)
		}
	}
	return slices.DeleteFunc(slices.Clone(held), func(ip string) bool { return slices.Contains(named, ip) })
}

func (c *Cloud) assignIPv6(q request) markup {
	n, added := c.assign(q, ipv6, "Ipv6Addresses", "Ipv6AddressCount")
	n.IPv6Addresses = append(n.IPv6Addresses, added...)
	return text("networkInterfaceId", n.ID) + items("assignedIpv6Addresses", added, escape)
}

func (c *Cloud) unassignIPv6(q request) markup {
	n, named := c.nic(q.required("NetworkInterfaceId")), q.requiredList("Ipv6Addresses")
	left := without(n.IPv6Addresses, ipv6, named)
	if n.PrimaryIPv6 && first(left) != n.IPv6Addresses[0] {
		refuse("InvalidParameterValue", "The primary IPv6 address %s cannot be unassigned.", n.IPv6Addresses[0])
	}
	n.IPv6Addresses = left
	return text("networkInterfaceId", n.ID) + items("unassignedIpv6Addresses", named, escape)
}

func (c *Cloud) assignPrivateIPs(q request) markup {
	n, added := c.assign(q, ipv4, "PrivateIpAddress", "SecondaryPrivateIpAddressCount")
	n.SecondaryIPs = append(n.SecondaryIPs, added...)
	return text("networkInterfaceId", n.ID) +
		items("assignedPrivateIpAddressesSet", added, func(ip string) markup { return text("privateIpAddress", ip) })
}

func (c *Cloud) unassignPrivateIPs(q request) markup {
	n := c.nic(q.required("NetworkInterfaceId"))
	n.SecondaryIPs = without(n.SecondaryIPs, ipv4, q.requiredList("PrivateIpAddress"))
	return returnTrue
}

// newPublicIP returns an address from the range reserved for benchmarks.
func (c *Cloud) newPublicIP() string {
	c.serial++
	return fmt.Sprintf("198.18.%d.%d", c.serial/250%256, c.serial%250+1)
}

// refreshPublicIP lends an address, or takes it back, as things now stand.
func (c *Cloud) refreshPublicIP(n *nic) {
	i := n.instance
	switch {
	case n.ElasticIP:
	case i == nil || !n.AssociatePublicIP || n.DeviceIndex != 0 || i.State == stopped:
		n.PublicIP = ""
	case n.PublicIP == "" && (i.State == pending || i.State == running) && len(i.nics) == 1:
		// EC2 lends no new address to an instance with several interfaces.
		n.PublicIP = c.newPublicIP()
	}
}

package gcetest

import (
	"net/netip"

	"google.golang.org/api/compute/v1"
)

// ephemeralPool is set aside for tests by RFC 2544.
var ephemeralPool = netip.MustParsePrefix("198.18.0.0/15")

func isEphemeral(ip string) bool {
	addr, err := netip.ParseAddr(ip)
	return err == nil && ephemeralPool.Contains(addr)
}

// leaseAddress gives a running machine an ephemeral address if it has none, and
// takes it from any other.
func (c *Cloud) leaseAddress(access *compute.AccessConfig, status string) {
	if status == running && access.NatIP == "" {
		n := c.next()
		access.NatIP = netip.AddrFrom4([4]byte{198, 18 | byte(n>>16)&1, byte(n >> 8), byte(n)}).String()
	} else if status != running && isEphemeral(access.NatIP) {
		access.NatIP = ""
	}
}

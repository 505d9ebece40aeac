package diffsuppress

import (
	"net/netip"
	"strings"
)

// IP compares IPv4 and IPv6 addresses: "2001:DB8:0:0:0:0:0:1" equals
// "2001:db8::1". An IPv4 address differs from its IPv6-mapped form, and a zone
// counts. IPv4 with leading zeros, which some systems read as octal, equals
// only itself.
func IP() Equivalence {
	return parsed("IP address", func(s string) (netip.Addr, bool) {
		addr, err := netip.ParseAddr(trim(s))
		return addr, err == nil
	})
}

// CIDR compares an address, as [IP] does, and a prefix length. Host bits count:
// "10.0.0.1/24" differs from "10.0.0.0/24". An address without a length is not
// a CIDR block; see [IPOrCIDR].
func CIDR() Equivalence {
	return parsed("CIDR block", func(s string) (netip.Prefix, bool) {
		prefix, err := netip.ParsePrefix(trim(s))
		return prefix, err == nil
	})
}

// IPOrCIDR is [CIDR] that takes an address alone for the block of just that
// address: "10.0.0.1" equals "10.0.0.1/32", and "2001:db8::1" equals
// "2001:db8::1/128". An address with a zone equals only itself.
func IPOrCIDR() Equivalence {
	return parsed("IP address or CIDR block", func(s string) (netip.Prefix, bool) {
		s = trim(s)
		if strings.Contains(s, "/") {
			prefix, err := netip.ParsePrefix(s)
			return prefix, err == nil
		}
		addr, err := netip.ParseAddr(s)
		return netip.PrefixFrom(addr, addr.BitLen()), err == nil && addr.Zone() == ""
	})
}

// DNSName ignores the case of ASCII letters and one trailing dot. A name with
// an empty label or a backslash escape equals only itself.
func DNSName() Equivalence {
	e := Canonical("DNS name", func(s string) (string, bool) {
		name, ok := dnsName(s)
		form := []byte(name)
		for i, c := range form {
			form[i] = lowerASCII(c)
		}
		return string(form), ok
	})
	e.same = func(old, new string) bool {
		a, okA := dnsName(old)
		b, okB := dnsName(new)
		if !okA || !okB || len(a) != len(b) {
			return false
		}
		for i := range len(a) {
			if lowerASCII(a[i]) != lowerASCII(b[i]) {
				return false
			}
		}
		return true
	}
	return e
}

// DNSNameIn is [DNSName] for names that may be relative to the zone in a sibling
// attribute: under DNSNameIn("zone"), with zone "example.com", "www" matches
// "www.example.com." and "@" matches the zone. See [Siblings] for how the
// attribute is found. While it is unset, names are compared as by DNSName.
//
// A name that ends in a dot or in the zone is taken as complete. So a change from
// "www" to "www.example.com" is hidden, even if the API would add the zone again.
func DNSNameIn(zoneAttribute string) Relation {
	must(zoneAttribute != "", "DNSNameIn: the attribute name is empty")
	names := DNSName()
	return OneWayWithSiblings("DNS name, relative to "+zoneAttribute, func(old, new string, sibling Siblings) bool {
		zone, ok := names.canonical(sibling(zoneAttribute))
		if !ok {
			return names.Equal(old, new)
		}
		complete := func(s string) (string, bool) {
			name, ok := names.canonical(s)
			switch {
			case strings.HasSuffix(trim(s), "."), name == zone, strings.HasSuffix(name, "."+zone):
				return name, ok
			case name == "@":
				return zone, ok
			}
			return name + "." + zone, ok
		}
		a, okA := complete(old)
		b, okB := complete(new)
		return okA && okB && a == b
	})
}

func dnsName(s string) (string, bool) {
	s = trim(s)
	ok := s != "" && s[0] != '.' && !strings.Contains(s, "..") && !strings.Contains(s, `\`)
	return strings.TrimSuffix(s, "."), ok
}

func lowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

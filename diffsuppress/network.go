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
// a CIDR block.
func CIDR() Equivalence {
	return parsed("CIDR block", func(s string) (netip.Prefix, bool) {
		prefix, err := netip.ParsePrefix(trim(s))
		return prefix, err == nil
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

package diffsuppress_test

import (
	"context"
	"crypto/sha1"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
)

func ExampleCanonical() {
	region := diffsuppress.Canonical("region, in any spelling", func(s string) (string, bool) {
		s = strings.ReplaceAll(strings.ToLower(s), "_", "-")
		return s, s != ""
	})
	fmt.Println(region.Equal("eu-west-1", "EU_WEST_1"))
	fmt.Println(region)
	// Output:
	// true
	// region, in any spelling
}

func ExampleOneWay() {
	channel := diffsuppress.OneWay("release channel", func(old, new string) bool {
		return new == "stable" && strings.HasSuffix(old, "-stable")
	})
	fmt.Println(channel.Equal("1.4-stable", "stable"))
	fmt.Println(channel.Equal("stable", "1.4-stable"))
	// Output:
	// true
	// false
}

func ExampleOneWayWithSiblings() {
	host := diffsuppress.OneWayWithSiblings("host in the zone", func(old, new string, sibling diffsuppress.Siblings) bool {
		return old == new+"."+sibling("zone")
	})
	// In a plan, host.Suppress reads the resource's own zone.
	zone := func(string) string { return "example.com" }
	fmt.Println(host.EqualWithSiblings("www.example.com", "www", zone))
	fmt.Println(host.EqualWithSiblings("www.example.org", "www", zone))
	// Output:
	// true
	// false
}

func ExampleEquivalence_Hash() {
	hosts := schema.NewSet(diffsuppress.DNSName().Hash, []any{"example.com", "Example.COM.", "example.org"})
	fmt.Println(hosts.Len())
	// Output:
	// 2
}

func ExampleEquivalence_Difference() {
	state := `{"Statement": [{"Effect": "Allow", "Action": ["s3:Get*"]}]}`
	config := `{"Statement": {"Action": "s3:*", "Effect": "Allow"}}`
	if difference, ok := diffsuppress.IAMPolicy().Difference(state, config); ok {
		fmt.Println(difference)
	}
	// Output:
	// /Statement/0/Action: "s3:Get*" != "s3:*"
}

func ExampleEquivalence_LogDifference() {
	_ = &schema.Resource{
		CustomizeDiff: func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
			old, new := d.GetChange("policy")
			diffsuppress.IAMPolicy().LogDifference(ctx, "policy", old.(string), new.(string))
			return nil
		},
	}
}

func ExampleJSON() {
	e := diffsuppress.JSON()
	fmt.Println(e.Equal(`{"a":1,"b":[2]}`, `{ "b": [2.0], "a": 1 }`))
	fmt.Println(e.Equal(`9007199254740993`, `9007199254740992`))
	// Output:
	// true
	// false
}

func ExampleIgnorePaths() {
	e := diffsuppress.JSON(diffsuppress.IgnorePaths("/panels/*/id"))
	fmt.Println(e.Equal(`{"panels":[{"id":7,"title":"CPU"}]}`, `{"panels":[{"title":"CPU"}]}`))
	fmt.Println(e.Equal(`{"panels":[{"id":7,"title":"CPU"}]}`, `{"panels":[{"title":"RAM"}]}`))
	// Output:
	// true
	// false
}

func ExampleUnorderedArrays() {
	e := diffsuppress.JSON(diffsuppress.UnorderedArrays("/zones"))
	fmt.Println(e.Equal(`{"zones":["a","b"]}`, `{"zones":["b","a"]}`))
	fmt.Println(e.Equal(`{"args":["a","b"]}`, `{"args":["b","a"]}`))
	// Output:
	// true
	// false
}

func ExampleDefaultAt() {
	e := diffsuppress.YAML(diffsuppress.DefaultAt("/protocol", "TCP"))
	fmt.Println(e.Equal("port: 80\nprotocol: TCP", "port: 80"))
	fmt.Println(e.Equal("port: 80\nprotocol: UDP", "port: 80"))
	// Output:
	// true
	// false
}

func ExampleServerAdded() {
	r := diffsuppress.ServerAdded(diffsuppress.JSON(), "/etag")
	fmt.Println(r.Equal(`{"etag":"x1","size":2}`, `{"size":2}`))
	fmt.Println(r.Equal(`{"etag":"x1","size":2}`, `{}`))
	// Output:
	// true
	// false
}

func ExampleYAML() {
	e := diffsuppress.YAML()
	fmt.Println(e.Equal("a: &x [1]\nb: *x", "{b: [1], a: [1]}"))
	fmt.Println(e.Equal("a: !Ref x", "a: x"))
	// Output:
	// true
	// false
}

func ExampleXML() {
	e := diffsuppress.XML()
	fmt.Println(e.Equal(`<a xmlns="urn:n"><b/></a>`, "<n:a xmlns:n='urn:n'>\n  <n:b/>\n</n:a>"))
	fmt.Println(e.Equal("<a>x</a>", "<a> x </a>"))
	// Output:
	// true
	// false
}

func ExampleIAMPolicy() {
	fmt.Println(diffsuppress.IAMPolicy().Equal(
		`{"Statement": [{"Action": ["s3:*"], "Principal": {"AWS": "arn:aws:iam::123456789012:root"}}]}`,
		`{"Statement": {"Principal": {"AWS": ["123456789012"]}, "Action": "s3:*"}}`,
	))
	// Output:
	// true
}

func ExampleCaseInsensitive() {
	e := diffsuppress.CaseInsensitive()
	fmt.Println(e.Equal("Premium", "PREMIUM"))
	fmt.Println(e.Equal("Premium", "Premium "))
	// Output:
	// true
	// false
}

func ExampleIgnoreCaseAnd() {
	e := diffsuppress.IgnoreCaseAnd(" ")
	fmt.Println(e.Equal("eastus", "East US"))
	fmt.Println(e.Equal("eastus", "East US 2"))
	// Output:
	// true
	// false
}

func ExampleWhitespace() {
	e := diffsuppress.Whitespace()
	fmt.Println(e.Equal("a\nb", "a\r\nb\r\n"))
	fmt.Println(e.Equal("a\nb", "a\n  b"))
	// Output:
	// true
	// false
}

func ExampleCollapseWhitespace() {
	e := diffsuppress.CollapseWhitespace()
	fmt.Println(e.Equal("SELECT 1", "SELECT\n  1\n"))
	fmt.Println(e.Equal("SELECT 1", "SELECT1"))
	// Output:
	// true
	// false
}

func ExampleAliases() {
	e := diffsuppress.Aliases(map[string]string{"6": "tcp", "17": "udp"})
	fmt.Println(e.Equal("tcp", "6"))
	fmt.Println(e.Equal("tcp", "17"))
	// Output:
	// true
	// false
}

func ExampleOptionalPrefix() {
	e := diffsuppress.OptionalPrefix("v")
	fmt.Println(e.Equal("v1.2", "1.2"))
	fmt.Println(e.Equal("v1.2", "1.3"))
	// Output:
	// true
	// false
}

func ExampleOptionalSuffix() {
	e := diffsuppress.OptionalSuffix("/")
	fmt.Println(e.Equal("logs/", "logs"))
	fmt.Println(e.Equal("/", ""))
	// Output:
	// true
	// false
}

func ExampleDelimited() {
	e := diffsuppress.Delimited(",", diffsuppress.CaseInsensitive())
	fmt.Println(e.Equal("GET,PUT", "put, get"))
	fmt.Println(e.Equal("GET,PUT", "GET"))
	// Output:
	// true
	// false
}

func ExampleNumber() {
	e := diffsuppress.Number()
	fmt.Println(e.Equal("1.5", "15e-1"))
	fmt.Println(e.Equal("0.1", "0.10000000000000000001"))
	// Output:
	// true
	// false
}

func ExampleQuantity() {
	e := diffsuppress.Quantity()
	fmt.Println(e.Equal("1Gi", "1024Mi"))
	fmt.Println(e.Equal("1Gi", "1G"))
	// Output:
	// true
	// false
}

func ExamplePortRange() {
	e := diffsuppress.PortRange()
	fmt.Println(e.Equal("80-80", "80"))
	fmt.Println(e.Equal("80-81", "80"))
	// Output:
	// true
	// false
}

func ExampleIP() {
	e := diffsuppress.IP()
	fmt.Println(e.Equal("2001:db8::1", "2001:DB8:0:0:0:0:0:1"))
	fmt.Println(e.Equal("10.0.0.1", "::ffff:10.0.0.1"))
	// Output:
	// true
	// false
}

func ExampleCIDR() {
	e := diffsuppress.CIDR()
	fmt.Println(e.Equal("2001:db8::/32", "2001:DB8:0::/32"))
	fmt.Println(e.Equal("10.0.0.0/24", "10.0.0.1/24"))
	// Output:
	// true
	// false
}

func ExampleDNSName() {
	e := diffsuppress.DNSName()
	fmt.Println(e.Equal("example.com.", "Example.com"))
	fmt.Println(e.Equal("example.com.", "www.example.com"))
	// Output:
	// true
	// false
}

func ExampleDuration() {
	e := diffsuppress.Duration()
	fmt.Println(e.Equal("PT1H30M", "90m"))
	fmt.Println(e.Equal("P1M", "P30D"))
	// Output:
	// true
	// false
}

func ExampleTime() {
	e := diffsuppress.Time()
	fmt.Println(e.Equal("2024-05-01T12:00:00Z", "2024-05-01T14:00:00+02:00"))
	fmt.Println(e.Equal("2024-05-01T12:00:00Z", "2024-05-01T12:00:00.5Z"))
	// Output:
	// true
	// false
}

func ExampleTimeOfDay() {
	e := diffsuppress.TimeOfDay()
	fmt.Println(e.Equal("03:00:00", "3:00"))
	fmt.Println(e.Equal("03:00:00", "3:00 PM"))
	// Output:
	// true
	// false
}

func ExampleBase64() {
	e := diffsuppress.Base64()
	fmt.Println(e.Equal("aGVsbG8=", "aGVs\nbG8=\n"))
	fmt.Println(e.Equal("aGVsbG8=", "aGVsbG8K"))
	// Output:
	// true
	// false
}

func ExamplePEM() {
	fmt.Println(diffsuppress.PEM().Equal(
		"-----BEGIN CERTIFICATE-----\naGVsbG8=\n-----END CERTIFICATE-----",
		"-----BEGIN CERTIFICATE-----\r\naGVs\r\nbG8=\r\n-----END CERTIFICATE-----\r\n",
	))
	// Output:
	// true
}

func ExampleSSHPublicKey() {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"
	fmt.Println(diffsuppress.SSHPublicKey().Equal(key, key+" deploy@example.com\n"))
	fmt.Println(diffsuppress.SSHPublicKey().Equal(key, "no-pty "+key))
	// Output:
	// true
	// false
}

func ExampleVersion() {
	r := diffsuppress.Version()
	fmt.Println(r.Equal("1.2.7", "1.2"))
	fmt.Println(r.Equal("1.20.0", "1.2"))
	// Output:
	// true
	// false
}

func ExampleHashed() {
	r := diffsuppress.Hashed(sha1.New)
	fmt.Println(r.Equal("a9993e364706816aba3e25717850c26c9cd0d89d", "abc"))
	fmt.Println(r.Equal("a9993e364706816aba3e25717850c26c9cd0d89d", "abd"))
	// Output:
	// true
	// false
}

func ExampleRelation_Reverse() {
	r := diffsuppress.Reference().Reverse()
	fmt.Println(r.Equal("t", "projects/p/topics/t"))
	fmt.Println(r.Equal("u", "projects/p/topics/t"))
	// Output:
	// true
	// false
}

func ExampleIgnoreSegment() {
	r := diffsuppress.Reference(diffsuppress.IgnoreSegment("cryptoKeyVersions"))
	fmt.Println(r.Equal("cryptoKeys/k/cryptoKeyVersions/3", "cryptoKeys/k"))
	fmt.Println(r.Equal("cryptoKeys/k/cryptoKeyVersions/3", "cryptoKeys/j"))
	// Output:
	// true
	// false
}

func ExampleNumberForName() {
	r := diffsuppress.Reference(diffsuppress.NumberForName("projects"))
	fmt.Println(r.Equal("projects/1234/topics/t", "projects/shop/topics/t"))
	fmt.Println(r.Equal("projects/1234/topics/t", "projects/9999/topics/t"))
	// Output:
	// true
	// false
}

func ExampleIgnoreCase() {
	r := diffsuppress.Reference(diffsuppress.IgnoreCase())
	fmt.Println(r.Equal("/resourcegroups/shop/vaults/v", "/resourceGroups/Shop/vaults/v"))
	fmt.Println(r.Equal("/resourcegroups/shop/vaults/v", "/resourceGroups/Test/vaults/v"))
	// Output:
	// true
	// false
}

func ExampleNormalize() {
	r := diffsuppress.Reference(diffsuppress.Normalize(func(s string) (string, bool) {
		return strings.Replace(s, "/beta/", "/v1/", 1), true
	}))
	fmt.Println(r.Equal("https://api.example.com/v1/disks/d", "https://api.example.com/beta/disks/d"))
	// Output:
	// true
}

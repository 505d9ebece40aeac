package diffsuppress_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"golang.org/x/crypto/ssh"

	ds "github.com/inplace/inplace/diffsuppress"
)

const unknownPlaceholder = "74D93920-ED26-11E3-AC10-0800200C9A66"

// sshKey returns the base64 part of the nth public key.
func sshKey(n byte) string {
	key, err := ssh.NewPublicKey(ed25519.PublicKey(bytes.Repeat([]byte{n}, ed25519.PublicKeySize)))
	if err != nil {
		panic(err)
	}
	return base64.StdEncoding.EncodeToString(key.Marshal())
}

// pemBlock returns the nth certificate-shaped block.
func pemBlock(n byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bytes.Repeat([]byte{n}, 90)}))
}

// meanings gives, for each equivalence, the spellings of one meaning after
// another. Each equals those under its own reason and no others. What is listed
// under alone equals only itself.
var meanings = []struct {
	e       ds.Equivalence
	classes map[string][]string
	alone   []string
}{
	{ds.Equivalence{}, nil, []string{"a", "A", "a ", ""}},
	{ds.CaseInsensitive(), map[string][]string{
		"ASCII":                         {"Standard_LRS", "standard_lrs", "STANDARD_LRS"},
		"three sigmas":                  {"Σ", "σ", "ς"},
		"a placeholder in another case": {strings.ToLower(unknownPlaceholder)},
	}, []string{"", " ", "\xff", "\xfe", "\uFFFD", "standard_lrs ", unknownPlaceholder}},
	{ds.IgnoreCaseAnd(" -"), map[string][]string{"a region": {"East US", "eastus", "east-us"}}, []string{"eastus2", "east_us", "", "-"}},
	{ds.Whitespace(), map[string][]string{
		"heredocs and Windows files": {"a\n b", "a\n b\n", "\uFEFFa\r\n b\r\n", "  a\n b"},
		"nothing":                    {"", "\n"},
	}, []string{"a\nb", "a b", "a  b", "ab"}},
	{ds.CollapseWhitespace(), map[string][]string{"runs": {"a b", " a\r\n\tb\n"}}, []string{"ab", "a B"}},
	{ds.Aliases(map[string]string{"6": "tcp", "TCP": "tcp", "17": "udp"}), map[string][]string{
		"tcp": {"6", "tcp", "TCP"}, "udp": {"17", "udp"},
	}, []string{"UDP", ""}},
	{ds.OptionalPrefix("v"), map[string][]string{"once": {"v1", "1"}}, []string{"vv1", "v", "", "1v"}},
	{ds.OptionalSuffix("/"), map[string][]string{"once": {"a/", "a"}}, []string{"a//", "/", "", "/a"}},
	{ds.Delimited(",", ds.PortRange()), map[string][]string{
		"order and spacing": {"80,443", "443-443, 80\n"},
	}, []string{"80,80,443", "80,443,", "80443", "80-443", ""}},
	{ds.Number(), map[string][]string{
		"one and a half": {"1.5", "+1.50", "15e-1", "01.5", "1.5\n"},
		"zero":           {"0", "-0.0", "0e5"},
		"a huge number":  {"1e999999999", "10E999999998"},
	}, []string{"9007199254740993", "9007199254740992", "-1.5", "", "NaN", "nan", "0x0", "1,5", "1e9999999999"}},
	{ds.Quantity(), map[string][]string{
		"binary":          {"1Gi", "1024Mi", "1073741824", "0.0009765625Ti"},
		"decimal":         {"1G", "1000M", "1e9", "1E9"},
		"milli":           {"500m", "0.5", ".5", "500000u"},
		"exa":             {"1E", "1000P"},
		"zero":            {"0", "0Gi", "-0m"},
		"negative binary": {"-1Ki", "-1024"},
	}, []string{"500M", "1k", "1K", "1gi", "1GB", "1 Gi", "Gi", "", "1e3k", strings.Repeat("1", 1001) + "Ki"}},
	{ds.PortRange(), map[string][]string{
		"one port": {"80", "80-80", " 80 - 80 "}, "a range": {"80-90", "80 - 90"},
	}, []string{"90-80", "90 - 80", "80-", "-80", "65536", "65536-65536", "*", "0-65535", "", "0", "-1"}},
	{ds.IP(), map[string][]string{
		"IPv6":        {"2001:db8::1", "2001:DB8:0:0:0:0:0:1", "2001:0db8::0001\n"},
		"IPv6-mapped": {"::ffff:10.0.0.1", "::ffff:a00:1"},
	}, []string{"10.0.0.1", "010.0.0.1", "10.0.0.1/32", "fe80::1", "fe80::1%eth0", "not an address", "nor this", "::g", "::h", ""}},
	{ds.CIDR(), map[string][]string{"IPv6": {"2001:db8::/32", "2001:DB8:0::/32"}},
		[]string{"10.0.0.0/24", "10.0.0.1/24", "10.0.0.0/25", "10.0.0.1/32", "10.0.0.1", "x/1", "y/1", ""}},
	{ds.DNSName(), map[string][]string{
		"case and the root": {"www.example.com", "WWW.Example.COM.", "www.example.com.\n"},
		"a wildcard":        {"*.k", "*.K."},
	}, []string{"www.example.com..", "www.example.org", ".", "", `a\.`, `a\`, "*.\u212a"}},
	{ds.Duration(), map[string][]string{
		"ninety minutes":  {"90m", "1h30m", "1h 30m", "1.5h", "5400s", "5400.000s", "PT1H30M", "pt90m", "+P0Y0M0DT1.5H"},
		"a week":          {"168h", "7d", "1w", "P1W", "P6DT24H"},
		"zero":            {"0", "0s", "-0h", "PT0S", "P0D"},
		"negative":        {"-90m", "-PT1H30M"},
		"a minute":        {"1m", "PT1M"},
		"a microsecond":   {"1us", "1µs", "1000ns", ".001ms"},
		"past 292 years":  {"315576000000s", "87660000h"},
		"2^64 ns and one": {"18446744073.709551617s", "18446744073709551615ns2ns"},
	}, []string{"P1M", "P30D", "P1Y", "P12M", "P365D", "1M", "5400", "1ns", "1.5ns", "0.1ns", "1s", "1.0000000001s", "", "P", "PT", "P1DT", "PT1S1M", "h", "1..5h", "-"}},
	{ds.Time(), map[string][]string{
		"an instant":    {"2024-05-01T12:00:00Z", "2024-05-01t12:00z", "2024-05-01 17:30:00.000+05:30", "2024-04-30T23:00:00-1300", "2024-05-01T14:00:00+02"},
		"half a second": {"2024-05-01T12:00:00.5Z", "2024-05-01T12:00:00.500Z"},
		"no offset":     {"2024-05-01T12:00:00", "2024-05-01 12:00"},
	}, []string{
		"2024-05-01T12:00:00.0000000001Z", "2024-05-01T12:00:00.05Z", "2024-05-01", "2024-05-01T00:00:00Z", "2024-04-31T12:00:00Z",
		"2024-05-01T11:59:60Z", "2024-04-30T24:00:00Z", "2024-05-01T12:00:00.Z", "2024-05-01T12:00:00+", "2024-05-01T12", "",
	}},
	{ds.TimeOfDay(), map[string][]string{
		"morning":   {"3:00", "03:00", "03:00:00.000", "3:00 AM"},
		"afternoon": {"15:00", "3:00pm"},
		"midnight":  {"00:00", "12:00 am"},
		"noon":      {"12:00", "12:00 PM"},
		"in UTC":    {"23:00Z", "01:00+02:00"},
	}, []string{"23:00", "24:00", "3:0", "300", "03:00:01", "15:00 PM", "0:00 AM", "3:00 XM", "2:60", ""}},
	{ds.Base64(), map[string][]string{
		"wrapping, padding and alphabet": {"+/+/YQ==", "+/+/\r\n  YQ==\r\n", "+/+/YQ", "-_-_YQ=="},
	}, []string{"+/+/yQ==", "+/+/YR==", "+/-_YQ==", "+/+/YQ=", "!", "?"}},
	{ds.PEM(), map[string][]string{
		"one block": {
			pemBlock(0), "\uFEFF" + strings.ReplaceAll(pemBlock(0), "\n", "\r\n    "),
			strings.Replace(pemBlock(0), "A\nA", "AA", 1), strings.TrimSpace(pemBlock(0)),
		},
		"a chain": {pemBlock(0) + pemBlock(1), pemBlock(0) + "\n" + pemBlock(1)},
	}, []string{
		pemBlock(1), pemBlock(1) + pemBlock(0), strings.ReplaceAll(pemBlock(0), "CERTIFICATE", "PUBLIC KEY"),
		pemBlock(0) + "text", pemBlock(0) + pemBlock(1)[:60], pemBlock(1)[:60] + "\n" + pemBlock(0),
		strings.Replace(pemBlock(1), "AQ", "!", 1) + pemBlock(0), strings.Replace(pemBlock(0), "\n", "\nProc-Type: 4\n\n", 1), "", "\n",
	}},
	{ds.SSHPublicKey(), map[string][]string{
		"comments and wrapping": {
			"ssh-ed25519 " + sshKey(1), "# keys\r\nssh-ed25519  " + sshKey(1) + " me@host\r\n",
			"ssh-ed25519 " + sshKey(1)[:30] + "\n" + sshKey(1)[30:],
		},
		"options": {`command="a b" ssh-ed25519 ` + sshKey(1), `command="a b" ssh-ed25519 ` + sshKey(1) + " me"},
	}, []string{
		"ssh-ed25519 " + sshKey(2), `command="a  b" ssh-ed25519 ` + sshKey(1), "me:ssh-ed25519 " + sshKey(1),
		"ssh-ed25519 " + sshKey(1) + "\nssh-ed25519 " + sshKey(2), "ssh-ed25519 " + sshKey(1) + "\nbroken",
		"broken\nssh-ed25519 " + sshKey(1), strings.Repeat("x\n", 200), "", "# none",
	}},
}

func TestMeanings(t *testing.T) {
	for _, m := range meanings {
		reasons := map[string]string{}
		for reason, spellings := range m.classes {
			for _, s := range spellings {
				reasons[s] = reason
			}
		}
		for _, s := range m.alone {
			reasons[s] = "only " + s
		}
		for a, reasonA := range reasons {
			for b, reasonB := range reasons {
				if want := reasonA == reasonB; m.e.Equal(a, b) != want {
					t.Errorf("%s: want %v for %q (%.30s) and %q (%.30s)", m.e, want, a, reasonA, b, reasonB)
				}
				consistent(t, m.e, a, b)
			}
		}
	}
}

// consistent checks that every way of asking gives one answer.
func consistent(t *testing.T, e ds.Equivalence, a, b string) {
	t.Helper()
	equal := e.Equal(a, b)
	_, differs := e.Difference(a, b)
	if e.Equal(b, a) != equal || (e.Hash(a) == e.Hash(b)) != equal || differs == equal || e.Suppress("k", a, b, nil) != (equal && a != b) {
		t.Errorf("%s: Equal(%q, %q) is %v, but its reverse, Hash, Difference or Suppress disagrees", e, a, b, equal)
	}
}

func TestNoAllocation(t *testing.T) {
	for _, c := range []struct {
		e        ds.Equivalence
		old, new string
	}{
		{ds.CaseInsensitive(), "Standard_LRS", "standard_lrs"},
		{ds.IP(), "2001:DB8:0:0:0:0:0:1", "2001:db8::1"},
		{ds.CIDR(), "2001:DB8:0::/48", "2001:db8::/48"},
		{ds.Duration(), "PT1.5H", "1h29m60s"},
		{ds.Time(), "2024-05-01T12:00:00Z", "2024-05-01T17:30:00.000+05:30"},
		{ds.DNSName(), "www.example.com.", "WWW.Example.com"},
		{ds.Canonical("identical text", func(string) (string, bool) { panic("parsed") }), "x", "x"},
	} {
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			if !c.e.Equal(c.old, c.new) || c.e.Suppress("k", c.old, c.new, nil) != (c.old != c.new) {
				t.Errorf("%s: wrong answer", c.e)
			}
		}), c.e.String())
	}
}

func TestDifferenceNamesTheCause(t *testing.T) {
	for want, new := range map[string]string{
		`"::1" != "::2"`: "::2",
		`"::1" != "::g" (unreadable as IP address)`: "::g",
		`"::1" != (unknown)`:                        unknownPlaceholder,
		`"::1" != (longer than 33554432 bytes)`:     strings.Repeat("1", 32<<20+1),
	} {
		d, _ := ds.IP().Difference("::1", new)
		assert.Equal(t, want, d.String())
	}
}

func TestLogHasPathsOnly(t *testing.T) {
	var log bytes.Buffer
	ctx := tflogtest.RootLogger(t.Context(), &log)
	ds.JSON().LogDifference(ctx, "settings", `{"a":1}`, `{"a": 1}`)
	assert.Empty(t, log.String(), "equal values")
	ds.JSON().LogDifference(ctx, "settings", `{"password":"hunter2"}`, `{"password":"hunter3"}`)
	ds.JSON().LogDifference(ctx, "settings", `hunter2`, `{}`)
	assert.Contains(t, log.String(), `"path":"/password"`)
	assert.NotContains(t, log.String(), "hunter")
}

func TestMistakesFailAtConstruction(t *testing.T) {
	block := &schema.Resource{Schema: map[string]*schema.Schema{"port": {Type: schema.TypeInt, Optional: true}}}
	for want, construct := range map[string]func(){
		`Canonical("x"): the function is nil`:  func() { ds.Canonical("x", nil) },
		`OneWay("x"): the function is nil`:     func() { ds.OneWay("x", nil) },
		"All: give at least one":               func() { ds.All() },
		"Any: suppressor 2 is nil":             func() { ds.Any(ds.IP().Suppress, nil) },
		`SiblingIs("type"): give at least one`: func() { ds.SiblingIs("type") },
		`path "etag" must start with "/"`:      func() { ds.JSON(ds.IgnorePaths("etag")) },
		`"**" can only end a path`:             func() { ds.YAML(ds.UnorderedArrays("/**/a")) },
		`the default for "/a/*/b"`:             func() { ds.JSON(ds.DefaultAt("/a/*/b", "tcp")) },
		"IP address is not a kind of document": func() { ds.ServerAdded(ds.IP()) },
		"which is itself an alias":             func() { ds.Aliases(map[string]string{"a": "b", "b": "c"}) },
		`ServerKeys("a*b")`:                    func() { ds.ServerKeys("a*b") },
		`IgnoreSegment("a/b")`:                 func() { ds.IgnoreSegment("a/b") },
		"at least three characters":            func() { ds.Masked("*") },
		`attribute "prot"; it has port`:        func() { ds.MissingBlock(block, map[string]string{"prot": "1"}) },
	} {
		func() {
			defer func() { assert.Contains(t, recover(), want) }()
			construct()
		}()
	}
}

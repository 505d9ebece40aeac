package diffsuppress_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	ds "github.com/inplace/inplace/diffsuppress"
)

type random struct{ *rand.Rand }

func (r random) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r random) anyCase(s string) string {
	return strings.Map(func(c rune) rune { return []rune(r.pick(strings.ToUpper(string(c)), string(c)))[0] }, s)
}

func (r random) wrap(s string) string {
	at := r.IntN(len(s))
	return s[:at] + r.pick("", "\n", "\r\n  ") + s[at:]
}

func (r random) ip(n int) string {
	addr := netip.AddrFrom16([16]byte{0: 0x20, 5: byte(n % 3), 15: byte(n)})
	return r.anyCase(r.pick(addr.String(), addr.StringExpanded()))
}

// TestRandomSpellings spells numbered meanings at random. Two spellings must be
// equal exactly when their numbers are. Documents have the same test beside
// their parsers.
func TestRandomSpellings(t *testing.T) {
	r := random{rand.New(rand.NewPCG(1, 2))}
	f := fmt.Sprintf
	for _, c := range []struct {
		e     ds.Equivalence
		spell func(n int) string
	}{
		{ds.CaseInsensitive(), func(n int) string { return r.anyCase(f("größe-%x", n)) }},
		{ds.IgnoreCaseAnd(" -"), func(n int) string { return r.anyCase(f("east%s%x", r.pick("", " ", "-"), n)) }},
		{ds.Whitespace(), func(n int) string {
			return r.pick("", "\uFEFF", " ") + f("a%s%*d", r.pick("\n", "\r\n"), n%7, n) + r.pick("", "\n")
		}},
		{ds.CollapseWhitespace(), func(n int) string { return f("%d%s%d", n/10, r.pick(" ", "\t ", "\r\n"), n%10) }},
		{ds.Aliases(map[string]string{"zero": "0", "nil": "0"}), func(n int) string {
			return map[bool]string{true: r.pick("zero", "nil", "0"), false: strconv.Itoa(n)}[n == 0]
		}},
		{ds.OptionalPrefix("v"), func(n int) string { return f(r.pick("v%d", "%d"), n) }},
		{ds.OptionalSuffix("/"), func(n int) string { return f(r.pick("%d/", "%d"), n) }},
		{ds.Delimited(",", ds.CaseInsensitive()), func(n int) string { return r.anyCase(f(r.pick("a%d,b%d", "b%[2]d, a%[1]d"), n/10, n%10)) }},
		{ds.Number(), func(n int) string {
			return f(r.pick("9007199254740%d.5", "+09007199254740%d.50", "9007199254740%d5e-1"), n)
		}},
		{ds.Quantity(), func(n int) string {
			return r.pick(f("%dMi", n), f("%dKi", n<<10), f("%d000m", n<<20), f("%de0", n<<20))
		}},
		{ds.PortRange(), func(n int) string { return f(r.pick("%d-%d", "%d - %d"), n/10, n/10+n%10) }},
		{ds.IP(), r.ip},
		{ds.CIDR(), func(n int) string { return f("%s/%d", r.ip(n/2), 64+n%2) }},
		{ds.DNSName(), func(n int) string { return r.anyCase(f("host%x.example.com", n)) + r.pick("", ".") }},
		{ds.Duration(), func(n int) string {
			d := time.Duration(n) * 1234567 * time.Millisecond
			return r.pick(d.String(), f("%dms", d.Milliseconds()), f("%.3fs", d.Seconds()),
				f("P%dDT%dM%.3fS", d/(24*time.Hour), d%(24*time.Hour)/time.Minute, (d%time.Minute).Seconds()))
		}},
		{ds.Time(), func(n int) string {
			instant := time.Unix(int64(n/2)*1e7, int64(n%2)).In(time.FixedZone("", (r.IntN(96)-48)*900))
			return instant.Format(r.pick(time.RFC3339Nano, "2006-01-02 15:04:05.000000000Z0700"))
		}},
		{ds.TimeOfDay(), func(n int) string {
			return time.Unix(int64(n)*7*60, 0).UTC().Format(r.pick("15:04", "15:04:05", "15:04:05.000", time.Kitchen))
		}},
		{ds.Base64(), func(n int) string {
			encodings := []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding}
			return r.wrap(encodings[r.IntN(3)].EncodeToString([]byte{0xfb, 0xff, 0xfe, byte(n)}))
		}},
		{ds.PEM(), func(n int) string {
			return strings.ReplaceAll(pemBlock(byte(n/2))+pemBlock(byte(n%2)), "\n", r.pick("\n", "\r\n", "\n\t"))
		}},
		{ds.SSHPublicKey(), func(n int) string {
			return []string{"", "no-pty "}[n%2] + "ssh-ed25519 " + sshKey(byte(n / 2))[:1] + r.wrap(sshKey(byte(n / 2))[1:]) + r.pick("", "\n", " me@host")
		}},
	} {
		for range 200 {
			n := r.IntN(200)
			m := []int{n, n + 1, r.IntN(200)}[r.IntN(3)]
			a, b := c.spell(n), c.spell(m)
			if c.e.Equal(a, b) != (n == m) {
				t.Fatalf("%s: want %v for %q and %q", c.e, n == m, a, b)
			}
			// The laws hold for damaged spellings too.
			at := r.IntN(len(b))
			laws(t, c.e, a, b, b[:at]+r.pick("", "0", " ", ".", "\xff")+b[at+r.IntN(2):])
		}
	}
}

func laws(t *testing.T, e ds.Equivalence, a, b, c string) {
	t.Helper()
	consistent(t, e, a, b)
	consistent(t, e, b, c)
	if !e.Equal(c, strings.Clone(c)) || e.Equal(a, b) && e.Equal(b, c) != e.Equal(a, c) {
		t.Errorf("%s is not reflexive and transitive on %q, %q and %q", e, a, b, c)
	}
}

// FuzzScalars feeds every equivalence that is not a document.
func FuzzScalars(f *testing.F) {
	for _, m := range meanings {
		for _, spellings := range m.classes {
			f.Add(spellings[0], spellings[len(spellings)/2], spellings[len(spellings)-1])
		}
	}
	f.Fuzz(func(t *testing.T, a, b, c string) {
		for _, m := range meanings {
			laws(t, m.e, a, b, c)
		}
	})
}

// FuzzDuration checks against the standard library, on whole numbers of units,
// where that does not round.
func FuzzDuration(f *testing.F) {
	f.Add("1h30m")
	f.Add("-5us1ns")
	f.Fuzz(func(t *testing.T, s string) {
		d, err := time.ParseDuration(s)
		if err == nil && !strings.Contains(s, ".") && (!ds.Duration().Equal(s, d.String()) || ds.Duration().Equal(s, (d^1).String())) {
			t.Errorf("%q is not read as %v", s, d)
		}
	})
}

// FuzzTime checks against the standard library, where that drops no digits.
func FuzzTime(f *testing.F) {
	f.Add("2024-02-29T23:59:59.25-07:30")
	f.Fuzz(func(t *testing.T, s string) {
		instant, err := time.Parse(time.RFC3339, s)
		utc := instant.UTC()
		if _, offset := instant.Zone(); err != nil || instant.Format(time.RFC3339Nano) != s || max(offset, -offset) >= 24*3600 || utc.Year() < 0 || utc.Year() > 9999 {
			return
		}
		if !ds.Time().Equal(s, utc.Format(time.RFC3339Nano)) || ds.Time().Equal(s, utc.Add(1).Format(time.RFC3339Nano)) {
			t.Errorf("%q is not read as %v", s, utc)
		}
	})
}

// FuzzReference checks that, with no options, state always ends in the configured text.
func FuzzReference(f *testing.F) {
	for _, r := range referenceRows {
		f.Add(r.old, r.new)
	}
	plain, lossy := ds.Reference(), ds.Reference(ds.IgnoreCase(), ds.IgnoreSegment("versions"), ds.NumberForName("projects"))
	f.Fuzz(func(t *testing.T, old, new string) {
		lossy.Equal(old, new)
		if plain.Equal(old, new) && !strings.HasSuffix(old, strings.TrimPrefix(new, "/")) {
			t.Errorf("%q matches %q", new, old)
		}
	})
}

// TestRandomLists checks whole lists, through the plan engine, against sorting.
func TestRandomLists(t *testing.T) {
	r := random{rand.New(rand.NewPCG(3, 4))}
	for _, c := range []ds.Comparer{ds.CaseInsensitive(), ds.OneWay("case", strings.EqualFold)} {
		lists := driver(t, attributes{"list": strs(list, ds.Unordered(c)), "set": strs(set, ds.Unordered(c))})
		for range 150 {
			kind := r.pick("list", "set")
			draw := func() (string, []string) {
				var spelled, plain []string
				for range r.IntN(4) {
					plain = append(plain, r.pick("a", "b"))
					spelled = append(spelled, `"`+r.anyCase(plain[len(plain)-1])+`"`)
				}
				if slices.Sort(plain); kind == "set" {
					plain = slices.Compact(plain)
				}
				return kind + " = [" + strings.Join(spelled, ",") + "]", plain
			}
			state, old := draw()
			config, new := draw()
			if _, oneWay := c.(ds.Relation); oneWay && strings.Count(state+config, `"`) > 2*(len(old)+len(new)) {
				continue // under a relation, two values are never one element
			}
			expect(t, lists, planRow{"random", state, config, !slices.Equal(old, new)})
		}
	}
}

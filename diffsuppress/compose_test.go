package diffsuppress_test

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	ds "github.com/inplace/inplace/diffsuppress"
)

func inBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func TestCombinedAndWiderHelpers(t *testing.T) {
	const same, differ = true, false
	statement := ds.Whitespace().Then(ds.OptionalSuffix(";")).Then(ds.CollapseWhitespace())
	encoded := ds.Base64().Then(ds.JSON())
	host := ds.CaseInsensitive().Then(ds.OptionalPrefix("https://"))
	seconds := ds.DurationIn(time.Second)
	for _, c := range []struct {
		reason   string
		e        ds.Equivalence
		old, new string
		want     bool
	}{
		{"every stage applies", statement, "SELECT 1", "  SELECT  1 ;\r\n", same},
		{"a change survives them", statement, "SELECT 1", "SELECT 2;", differ},
		{"what a stage cannot read is not handed on", statement, ";", ";;", differ},
		{"but the stages before it still apply", statement, ";", " ; ", same},
		{"an encoded document", encoded, inBase64(`{"a":1}`), inBase64(`{ "a": 1.0 }`), same},
		{"one that is not encoded", encoded, inBase64(`{"a":1}`), `{"a":1}`, differ},
		{"two that are not", encoded, `{"a":1}`, `{"a": 1}`, differ},
		{"two broken documents", encoded, inBase64(`{`), inBase64(`{ `), differ},
		{"letter case is handed on as lower", host, "HTTPS://Example.com", "example.COM", same},
		{"a letter with no lower case of its own", host, "İ", "i", differ},
		{"exact text is no stage", ds.Equivalence{}.Then(ds.IP()).Then(ds.Equivalence{}), "::A", "::a", same},
		{"an alias of a duration", ds.Aliases(map[string]string{"daily": "1d"}).Then(seconds), "daily", "86400", same},

		{"a bare number", seconds, "86400", "24h", same},
		{"a fraction, a sign and white space", seconds, " -1.5\n", "-1500ms", same},
		{"another unit", ds.DurationIn(time.Minute), "90", "PT1H30M", same},
		{"a bare number has one unit", seconds, "24", "24h", differ},
		{"a number after a unit is not bare", seconds, "1m30", "90", differ},
		{"no text is not zero", seconds, "", "0", differ},
		{"nor is a point", seconds, ".", "0", differ},

		{"one IPv4 address", ds.IPOrCIDR(), "10.0.0.1", "10.0.0.1/32", same},
		{"one IPv6 address", ds.IPOrCIDR(), "2001:DB8::1\n", "2001:db8:0::1/128", same},
		{"32 bits of IPv6 are a network", ds.IPOrCIDR(), "2001:db8::", "2001:db8::/32", differ},
		{"host bits count", ds.IPOrCIDR(), "10.0.0.1/24", "10.0.0.0/24", differ},
		{"a zone is not dropped", ds.IPOrCIDR(), "fe80::1%eth0", "fe80::1/128", differ},
		{"a mapped address", ds.IPOrCIDR(), "::ffff:10.0.0.1", "10.0.0.1/32", differ},
	} {
		assert.Equal(t, c.want, c.e.Equal(c.old, c.new), c.reason)
		consistent(t, c.e, c.old, c.new)
	}

	difference, _ := encoded.Difference("{}", inBase64("{}"))
	assert.Equal(t, `"{}" (unreadable as base64)`, difference.Old)
}

func TestCombiningMistakesPanic(t *testing.T) {
	for _, last := range []ds.Equivalence{
		ds.JSON(), ds.Duration(), ds.PEM(), ds.SSHPublicKey(), ds.Delimited(",", ds.IP()), ds.Base64().Then(ds.YAML()),
	} {
		assert.Panics(t, func() { last.Then(ds.Whitespace()) }, "%s hands on no text", last)
	}
	assert.Panics(t, func() { ds.JSON(ds.CompareAt("for", ds.Duration())) })
	assert.Panics(t, func() { ds.DurationIn(0) })
	assert.Panics(t, func() { ds.DNSNameIn("") })
}

// TestCombinedHelpersKeepTheLaws draws chains and options at random, and tries each
// on every pair and triple of values that are few enough to be equal often.
func TestCombinedHelpersKeepTheLaws(t *testing.T) {
	r := random{rand.New(rand.NewPCG(5, 6))}
	stages := []ds.Equivalence{
		{}, ds.Whitespace(), ds.CollapseWhitespace(), ds.CaseInsensitive(), ds.IgnoreCaseAnd(";"), ds.DNSName(), ds.Base64(),
		ds.OptionalPrefix("1"), ds.OptionalSuffix(";"), ds.Aliases(map[string]string{"a": "1"}),
	}
	lasts := append([]ds.Equivalence{ds.JSON(), ds.Number(), ds.DurationIn(time.Second)}, stages...)
	chain := func() ds.Equivalence {
		var e ds.Equivalence
		for range r.IntN(3) {
			e = e.Then(stages[r.IntN(len(stages))])
		}
		return e.Then(lasts[r.IntN(len(lasts))])
	}
	word := func() string {
		return r.pick("", "", " ", "1") + r.pick("", "a", "A", "1", "1.0", "1s", "MQ", "MQ==") + r.pick("", "", ";", " ")
	}
	var document func(depth int) string
	document = func(depth int) string {
		switch shape := r.IntN(5); {
		case depth == 0 || shape == 0:
			return r.pick("null", "1", "1.0", `"1"`, "true", `"true"`, "[]", "{}", fmt.Sprintf("%q", word()))
		case shape == 1:
			return "[" + document(depth-1) + ", " + document(0) + "]"
		}
		return `{"a": ` + document(depth-1) + r.pick("", "", `, "b": null`, `, "b": []`) + "}"
	}
	respelled := 0
	try := func(e ds.Equivalence, draw func() string) {
		values := make([]string, 12)
		for i := range values {
			values[i] = draw()
		}
		// Reflexive, symmetric and transitive is the same as this: two values are
		// equal exactly when the first value that each equals is the same.
		class := make([]int, len(values))
		for i, a := range values {
			for !e.Equal(a, values[class[i]]) {
				class[i]++
			}
		}
		for i, a := range values {
			for j, b := range values {
				consistent(t, e, a, b)
				assert.Equal(t, class[i] == class[j], e.Equal(a, b), "%s on %q and %q", e, a, b)
				if class[i] == class[j] && a != b {
					respelled++
				}
			}
		}
	}
	for range 100 {
		try(chain(), word)

		path := func() string { return r.pick("/**", "/a", "/a/*", "/*/a") }
		options := []ds.DocumentOption{
			ds.CompareAt(path(), chain()), ds.CompareAt(path(), chain()), ds.IgnoreQuotes(path()), ds.NullIsMissing(path()),
			ds.EmptyIsMissing(path()), ds.UnorderedArrays(path()), ds.DefaultAt("/a", "1"),
		}
		r.Shuffle(len(options), func(i, j int) { options[i], options[j] = options[j], options[i] })
		format := []func(...ds.DocumentOption) ds.Equivalence{ds.JSON, ds.YAML}[r.IntN(2)]
		try(format(options[:1+r.IntN(len(options))]...), func() string { return document(1 + r.IntN(2)) })
	}
	assert.Greater(t, respelled, 300, "too few values were equal to test anything")
}

func TestDNSNameIn(t *testing.T) {
	name := ds.DNSNameIn("zone")
	r := driver(t, attributes{"zone": str(nil), "name": str(name.Suppress), "names": strs(set, ds.Unordered(name))})
	for _, row := range []planRow{
		{"a relative name", `name = "www.example.com."`, `name = "WWW"`, hidden},
		{"in state", `name = "www"`, `name = "www.example.com"`, hidden},
		{"of several labels", `name = "a.b.example.com"`, `name = "a.b"`, hidden},
		{"the zone itself", `name = "example.com."`, `name = "@"`, hidden},
		{"a set of names", `names = ["a.example.com.", "example.com."]`, `names = ["@", "a"]`, hidden},
		{"another name", `name = "www.example.com."`, `name = "web"`, shows},
		{"another zone", `name = "www.example.org."`, `name = "www"`, shows},
		{"a final dot makes a name complete", `name = "www.example.com."`, `name = "www."`, shows},
		{"the zone starts at a label", `name = "myexample.com."`, `name = "myexample.com"`, shows},
		{"no name is not the zone", `name = "example.com."`, ``, shows},
	} {
		row.state += `; zone = "Example.com."`
		row.config += `; zone = "Example.com."`
		expect(t, r, row)
	}
	expect(t, r,
		planRow{"with no zone, a final dot", `name = "www."`, `name = "www"`, hidden},
		planRow{"with no zone, nothing is relative", `name = "www.example.com."`, `name = "www"`, shows},
	)
	assert.Contains(t, plan(t, r, `zone = "a"; name = "www.a."`, `zone = unknown; name = "www"`).Changed, "name")
}

func TestUnsetIsInASetOfBlocks(t *testing.T) {
	inner := block(attributes{"id": str(nil), "tier": str(ds.UnsetIs("GENERAL"))})
	rule := block(attributes{
		"name": str(nil), "tier": str(ds.UnsetIs("GENERAL")), "ttl": optional(schema.TypeInt, ds.UnsetIs("30")),
		"port": {Type: schema.TypeInt, Optional: true, Default: 80},
		"list": blocks(list, inner, nil), "set": blocks(set, inner, nil),
	})
	r := driver(t, attributes{"rule": blocks(set, rule, nil)})
	named := func(name, rest string) string {
		return fmt.Sprintf("rule {; name = %q; port = 80; %s; };", name, rest)
	}
	const general = `tier = "GENERAL"`
	expect(t, r,
		planRow{"the default spelled out", named("a", `tier = ""`), named("a", general), hidden},
		planRow{"beside a Default", named("a", ``), `rule {; name = "a"; tier = "GENERAL"; }`, hidden},
		planRow{"two defaults", named("a", ``), named("a", general+"; ttl = 30"), hidden},
		planRow{"in two blocks", named("a", ``) + named("b", ``), named("a", general) + named("b", general), hidden},
		planRow{"in a list inside", named("a", `list { id = "x" }`), named("a", `list {; id = "x"; `+general+`; }`), hidden},
		planRow{"in a set inside", named("a", `set { id = "x" }`), named("a", `set {; id = "x"; `+general+`; }`), hidden},
		planRow{"another value", named("a", ``), named("a", `tier = "PREMIUM"`), shows},
		planRow{"0 in state is not unset", named("a", `ttl = 0`), named("a", `ttl = 30`), shows},
		planRow{"a change beside the default", named("a", ``), named("a", general+"; ttl = 60"), shows},
		planRow{"an unknown beside it", named("a", ``), named("a", general+"; ttl = unknown"), shows},
		planRow{"a removed block", named("a", ``) + named("b", general), named("a", general), shows},
	)
	for reason, c := range map[string][2]string{
		"the first block":           {``, named("a", general)},
		"a new block":               {named("b", ``), named("a", general) + named("b", ``)},
		"a renamed block":           {named("b", ``), named("a", general)},
		"a return to the default":   {named("a", `tier = "PREMIUM"`), named("a", general)},
		"a block like one it joins": {named("a", ``), named("a", ``) + named("a", general+"; ttl = 60")},
	} {
		var tiers []string
		for _, rule := range plan(t, r, c[0], c[1]).Get("rule").AsValueSlice() {
			if tier := rule.GetAttr("tier"); !tier.IsNull() {
				tiers = append(tiers, tier.AsString())
			}
		}
		assert.Equal(t, "GENERAL", strings.Join(tiers, ""), "%s keeps its value", reason)
	}
}

// The catalogue's statements about what helpers hide, and where IAMPolicy is strict.
func TestWhatTheCatalogueWarnsOf(t *testing.T) {
	const digest = "a9993e364706816aba3e25717850c26c9cd0d89d"
	for _, c := range []struct {
		reason        string
		c             ds.Comparer
		state, config string
		shows         bool
	}{
		{"a script's line endings", ds.Whitespace(), "#!/bin/sh\nls", "\uFEFF#!/bin/sh\r\nls", hidden},
		{"the end of a comment", ds.CollapseWhitespace(), "a -- b\nc", "a -- b c", hidden},
		{"a key that the user adds", ds.ServerAdded(ds.JSON()).Reverse(), `{}`, `{"a":1}`, hidden},
		{"an added prefix", ds.Reference().Reverse(), "t", "projects/other/topics/t", hidden},
		{"another offset", ds.Time(), "2024-05-01T12:00:00Z", "2024-05-01T14:00:00+02:00", hidden},
		{"no principals", ds.IAMPolicy(), `{"Statement":{"Principal":{"AWS":[]}}}`, `{"Statement":{"Principal":{}}}`, shows},
		{"no policy", ds.IAMPolicy(), ``, `{}`, shows},
		{"a lower-case effect", ds.IAMPolicy(), `{"Statement":{"Effect":"Allow"}}`, `{"Statement":{"Effect":"allow"}}`, shows},
		{"text in state, the wrong way round", ds.Hashed(sha1.New), "abc", digest, shows},
		{"text in state, reversed", ds.Hashed(sha1.New).Reverse(), "abc", digest, hidden},
	} {
		assert.Equal(t, c.shows, !c.c.Equal(c.state, c.config), c.reason)
	}
}

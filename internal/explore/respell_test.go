package explore

import (
	"slices"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tfdir"
)

// only returns a subject with one string attribute, and that attribute.
func only(name string) (*subject, *attribute) {
	s := &subject{resource: &resource{Resource: &tfdir.Resource{Type: "cloud_thing"}}}
	s.root, s.attributes = attributesOf(&engine.Block{Type: cty.Object(map[string]cty.Type{name: cty.String}), Fields: []*engine.Field{{Name: name, Type: cty.String}}})
	s.base = s.root.blank()
	return s, s.attributes[0]
}

// A respelling that no helper fits would be a finding with no fix, or no respelling at all.
func TestEachRespellingHasItsHelper(t *testing.T) {
	for _, c := range []struct{ name, text, respelled, helper string }{
		{"tier", "Basic", "basic", "CaseInsensitive()"},
		{"policy", `{"b":1,"a":[]}`, "{\n  \"b\": 1,\n  \"a\": []\n}\n", "JSON()"},
		{"expires", "2030-01-02T03:04:05Z", "2030-01-02T05:04:05+02:00", "Time()"},
		{"ttl", "1h", "3600s", "Duration()"},
		{"memory", "2Gi", "2048Mi", "Quantity()"},
		{"memory", "2M", "2000k", "Quantity()"},
		{"price", "0.5", "0.50", "Number()"},
		{"range", "2001:db8::/56", "2001:DB8::/56", "CIDR()"},
		{"address", "2001:db8::1", "2001:0db8:0000:0000:0000:0000:0000:0001", "IP()"},
		{"url", "https://example.com/", "https://example.com", `OptionalSuffix("/")`},
		{"path", "/a", "/a/", `OptionalSuffix("/")`},
		{"target", "a.example.com.", "a.example.com", "DNSName()"},
		{"methods", "GET,PUT", "PUT,GET", `Delimited(",", diffsuppress.Equivalence{})`},
		{"script", "a\nb", "a\nb\n", "Whitespace()"},
	} {
		s, a := only(c.name)
		texts := s.respelled(a, c.text)
		assert.Contains(t, texts, c.respelled)
		for _, text := range texts {
			wanted := cty.StringVal(text)
			m := firstMatch(difference{a, wanted, wanted, cty.StringVal(c.text)})
			assert.NotEmpty(t, m.code, "%q for %q", text, c.text)
			if text == c.respelled {
				assert.Equal(t, "diffsuppress."+c.helper, m.code)
			}
		}
	}
}

func TestNothingIsRespelledIntoSomethingElse(t *testing.T) {
	for name, text := range map[string]string{"namespace": "team", "api_token": "abc", "path": "/a/", "vpc_id": "vpc-0a1b2c3d4e", "url": "https://10.0.0.1/a/"} {
		s, a := only(name)
		assert.Empty(t, s.respelled(a, text), name)
	}
	s, a := only("key_prefix")
	assert.True(t, slices.Equal([]string{"Logs/"}, s.respelled(a, "Logs")))
}

func TestOnlyAHelperThatFitsIsOffered(t *testing.T) {
	_, a := only("target")
	dotted, bare, capital := cty.StringVal("a.example.com."), cty.StringVal("a.example.com"), cty.StringVal("A.example.com")
	d := difference{a, dotted, dotted, bare}
	keepsCase := []readBack{{bare, bare}, {capital, capital}}
	safe := slices.DeleteFunc(matches(d), func(m match) bool { return m.hides(keepsCase) })
	assert.Equal(t, `diffsuppress.OptionalSuffix(".")`, append(safe, match{})[0].code)

	a.Type = cty.DynamicPseudoType
	assert.Empty(t, matches(d), "a table has no rule of spelling for a dynamic attribute")
}

package document_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	ds "github.com/inplace/inplace/diffsuppress"
)

var jsonAndYAML = []func(...ds.DocumentOption) ds.Equivalence{ds.JSON, ds.YAML}

func TestCompareAt(t *testing.T) {
	for _, format := range jsonAndYAML {
		e := format(
			ds.CompareAt("/text/**", ds.Whitespace()), ds.CompareAt("/text/exact", ds.Equivalence{}),
			ds.CompareAt("/for", ds.Duration()), ds.DefaultAt("/for", `"1m"`),
			ds.CompareAt("/hosts/*", ds.DNSName()), ds.UnorderedArrays("/hosts"),
			ds.CompareAt("/inner", ds.JSON()),
			ds.CompareAt("/ttl", ds.DurationIn(time.Second)), ds.IgnoreQuotes("/ttl"),
			ds.CompareAt("/n", ds.Number()),
		)
		check(t, e, []row{
			{"at the path", `{"for":"5m0s"}`, `{"for":"5m"}`, same},
			{"below it", `{"text":{"a":["hi"]}}`, `{"text":{"a":["hi\n"]}}`, same},
			{"in an unordered array", `{"hosts":["a.","b"]}`, `{"hosts":["B","A"]}`, same},
			{"a default respelled", `{"for":"60s"}`, `{}`, same},
			{"a document in a string", `{"inner":"[1]"}`, `{"inner":"[ 1.0 ]"}`, same},
			{"a number, where quotes are ignored", `{"ttl":86400}`, `{"ttl":"24h"}`, same},
			{"a number, where they are not", `{"n":1}`, `{"n":"1"}`, differ},
			{"a change at the path", `{"for":"5m"}`, `{"for":"6m"}`, differ},
			{"another path", `{"x":"5m0s"}`, `{"x":"5m"}`, differ},
			{"keys are not values", `{"text":{"a":1}}`, `{"text":{"a ":1}}`, differ},
			{"the last option decides", `{"text":{"exact":"a"}}`, `{"text":{"exact":"a "}}`, differ},
			{"unreadable values", `{"for":"soon"}`, `{"for":"later"}`, differ},
			{"the same unreadable value", `{"for":"soon"}`, `{ "for": "soon" }`, same},
			{"a container is not a value", `{"for":["5m0s"]}`, `{"for":["5m"]}`, differ},
		})
		d, _ := e.Difference(`{"for":"5m0s","hosts":["A.","b"]}`, `{"for":"5m","hosts":["c","a"]}`)
		assert.Equal(t, `"b" != "c"`, d.Old+" != "+d.New)
	}
	check(t, ds.YAML(ds.CompareAt("/*", ds.Time())), []row{
		{"an unquoted timestamp", "t: 2024-05-01T12:00:00Z", "t: 2024-05-01T14:00:00+02:00", same},
		{"a tagged value is left alone", "t: !x 2024-05-01T12:00:00Z", "t: !x 2024-05-01T14:00:00+02:00", differ},
	})
}

func TestIgnoreQuotes(t *testing.T) {
	for _, format := range jsonAndYAML {
		check(t, format(ds.IgnoreQuotes()), []row{
			{"at any depth", `{"a":[{"n":"2","b":"true"}]}`, `{"a":[{"n":2,"b":true}]}`, same},
			{"a number as it is spelled", `["1.10","-1"]`, `[1.10,-1]`, same},
			{"versions stay distinct", `["1.10"]`, `[1.1]`, differ},
			{"quoted ones too", `["1.10"]`, `["1.1"]`, differ},
			{"leading zeros", `["02"]`, `[2]`, differ},
			{"integers past 2^53", `["9007199254740993"]`, `[9007199254740992]`, differ},
			{"null", `["null"]`, `[null]`, differ},
			{"a boolean is not a number", `["1"]`, `[true]`, differ},
		})
		check(t, format(ds.IgnoreQuotes("/a"), ds.CompareAt("/a", ds.Number())), []row{
			{"by value", `{"a":"1.50"}`, `{"a":1.5}`, same},
			{"elsewhere quotes count", `{"b":"1"}`, `{"b":1}`, differ},
		})
	}
	check(t, ds.JSON(ds.IgnoreQuotes()), []row{{"a malformed number", `["01"]`, `[01]`, differ}})
	check(t, ds.YAML(ds.IgnoreQuotes()), []row{{"010 may be 8", `["010"]`, `[010]`, differ}})
}

func TestNullAndEmptyAreMissing(t *testing.T) {
	for _, format := range jsonAndYAML {
		check(t, format(ds.NullIsMissing()), []row{
			{"at any depth", `{"t":[{"q":"x"}]}`, `{"t":[{"q":"x","id":null}],"u":null}`, same},
			{"an element keeps its place", `[null,1]`, `[1]`, differ},
			{"empty is not null", `{"a":[]}`, `{}`, differ},
			{"nor is the word", `{"a":"null"}`, `{}`, differ},
			{"a duplicate is not excused", `{"a":null,"a":1}`, `{"a":1}`, differ},
		})
		check(t, format(ds.EmptyIsMissing(), ds.DefaultAt("/ports", "[80]")), []row{
			{"at any depth", `{"t":[{"q":"x"}]}`, `{"t":[{"q":"x","a":null,"b":[],"c":{}}]}`, same},
			{"what holds only empty keys", `{"a":{"b":{"c":[]}}}`, `{}`, same},
			{"an array of an empty element", `{"a":[{}]}`, `{}`, differ},
			{"an empty string", `{"a":""}`, `{}`, differ},
			{"zero", `{"a":0}`, `{}`, differ},
			{"false", `{"a":false}`, `{}`, differ},
			{"empty is not another default", `{"ports":[]}`, `{"ports":[80]}`, differ},
		})
		check(t, format(ds.EmptyIsMissing("/a")), []row{{"another path", `{"b":[]}`, `{}`, differ}})
	}
}

func TestServerAddedComparesAKeyThatIsSetToItsDefault(t *testing.T) {
	for _, format := range jsonAndYAML {
		added := ds.ServerAdded(format(ds.DefaultAt("/proto", `"tcp"`), ds.EmptyIsMissing(), ds.UnorderedArrays()))
		for _, r := range []row{
			{"a return to the default", `{"proto":"udp"}`, `{"proto":"tcp"}`, differ},
			{"a list that is emptied", `{"a":[1]}`, `{"a":[]}`, differ},
			{"further down", `{"a":{"b":[1]}}`, `{"a":{"b":null}}`, differ},
			{"in an unordered array", `[{"k":1,"a":[1]}]`, `[{"k":1,"a":[]}]`, differ},
			{"a default that state lacks", `{"id":1}`, `{"proto":"tcp","a":{"b":[]}}`, same},
			{"keys added to an empty object", `{"a":{"id":1}}`, `{"a":{}}`, same},
		} {
			assert.Equal(t, r.want, added.Equal(r.old, r.new), r.reason)
		}
	}
}

// Trying these pair by pair would pass the limit on trials.
func TestServerAddedToEveryElement(t *testing.T) {
	added := ds.ServerAdded(ds.JSON(ds.UnorderedArrays()))
	r := rand.New(rand.NewPCG(1, 2))
	for name, members := range map[string]func(i int) string{
		"a name":                  func(i int) string { return fmt.Sprintf(`"kind":"x","name":"n%d"`, i) },
		"a name in an array":      func(i int) string { return fmt.Sprintf(`"a":[{"name":%d}]`, i) },
		"a key of its own":        func(i int) string { return fmt.Sprintf(`"k%d":{}`, i) },
		"only several keys do":    func(i int) string { return fmt.Sprintf(`"a":%d,"b":%d,"c":%d`, i%17, i/17%17, i/289) },
		"nothing tells one apart": func(int) string { return `"a":1` },
	} {
		var state, config []string
		for i, j := range r.Perm(5000) {
			state = append(state, fmt.Sprintf(`{%s,"id":%d}`, members(i), i))
			config = append(config, "{"+members(j)+"}")
		}
		array := func(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }
		assert.True(t, added.Equal(array(state), array(config)), name)
		config[2500] = `{"id":-1}`
		assert.False(t, added.Equal(array(state), array(config)), name)
	}
}

package document_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/inplace/inplace/diffsuppress"
)

type random struct{ *rand.Rand }

func (r random) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r random) shuffle(parts []string) []string {
	r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return parts
}

// value returns a random tree over few leaves, so that near misses are common.
func (r random) value(depth int) any {
	switch kind := r.IntN(8); {
	case depth == 0 || kind < 2:
		return []any{nil, true, false, 0, 1, -20, 9007199254740992, 9007199254740993, "", "1", "a", "é\n\"", "a string of some length"}[r.IntN(13)]
	case kind < 4:
		list := make([]any, r.IntN(4))
		for i := range list {
			list[i] = r.value(depth - 1)
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(5) {
		object[r.pick("a", "A", "b", "key", "another_key", "a_key_longer_than_sixteen_bytes")] = r.value(depth - 1)
	}
	if r.IntN(150) == 0 { // wide enough for the radix sort
		for i := range 300 {
			object["k"+strconv.Itoa(i)] = i
		}
	}
	return object
}

// mutate returns a copy of v with one part drawn again.
func (r random) mutate(v any) any {
	switch v := v.(type) {
	case []any:
		if v = slices.Clone(v); len(v) > 0 && r.IntN(5) > 0 {
			i := r.IntN(len(v))
			v[i] = r.mutate(v[i])
			return v
		}
	case map[string]any:
		if v = maps.Clone(v); len(v) > 0 && r.IntN(5) > 0 {
			key := r.pick(slices.Sorted(maps.Keys(v))...)
			v[key] = r.mutate(v[key])
			return v
		}
	}
	return r.value(1)
}

func (r random) json(v any) string {
	space := r.pick("", "", " ", "\r\n\t")
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			parts = append(parts, r.json(element))
		}
		return "[" + space + strings.Join(parts, ","+space) + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, r.json(key)+space+":"+r.json(v[key]))
		}
		return "{" + strings.Join(r.shuffle(parts), ",") + space + "}"
	case int:
		return strconv.Itoa(v) + r.pick("", "", "", "", ".0", "e0", ".00E+0")
	}
	text, _ := json.Marshal(v)
	if _, ok := v.(string); ok {
		return strings.ReplaceAll(string(text), "a", r.pick("a", "a", "a", `\u0061`))
	}
	return string(text)
}

// yaml spells v to follow "key:" or "-", in block style unless indent is empty.
func (r random) yaml(v any, indent string) string {
	if r.IntN(3) == 0 {
		indent = ""
	}
	deeper := indent
	if indent != "" {
		deeper += "  "
	}
	var parts []string
	open, end, bullet := "{", "}", ""
	switch v := v.(type) {
	case []any:
		open, end, bullet = "[", "]", "- "
		for _, element := range v {
			parts = append(parts, r.yaml(element, deeper))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, r.yaml(key, "")+": "+r.yaml(v[key], deeper))
		}
		r.shuffle(parts)
	case nil:
		return r.pick("~", "null", "NULL")
	case bool:
		return r.pick(strconv.FormatBool(v), strings.ToUpper(strconv.FormatBool(v)))
	case int:
		return r.pick("", "!!int ", "&anchor ") + strconv.Itoa(v)
	case string:
		if len(v) > 0 && v[0] >= 'A' && v[0] <= 'z' {
			return r.pick(v, "'"+v+"'", "!!str "+v)
		}
		return strconv.Quote(v)
	}
	if indent == "" || parts == nil {
		return open + strings.Join(parts, ", ") + end
	}
	return r.pick("", "# comment") + indent + bullet + strings.Join(parts, indent+bullet)
}

// xml spells v as an element named for its type, with a map's key as an attribute.
func (r random) xml(v any, key string) string {
	name := r.pick("", "p:", "q:") + map[bool]string{true: "list", false: "other"}[isList(v)]
	attributes := r.shuffle([]string{` xmlns="n"`, ` xmlns:p="n"`, "\n xmlns:q='n'", ` key="` + key + `"`, fmt.Sprintf(` type='%x'`, fmt.Sprintf("%T", v))})
	var parts []string
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			parts = append(parts, r.pick("", "\n  ", "\r\n\t")+r.xml(element, ""))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, r.xml(v[key], key)+r.pick("", "\n"))
		}
	default:
		text := strings.Trim(fmt.Sprint(v), "<>")
		parts = append(parts, r.pick(text, "<![CDATA["+text+"]]>", strings.ReplaceAll(text, "a", "&#97;")))
	}
	return "<" + name + strings.Join(attributes, "") + ">" + strings.Join(parts, "") + "</" + name + ">"
}

func isList(v any) bool {
	_, ok := v.([]any)
	return ok
}

// policy spells the policy that meaning draws, in a way that r draws.
func (r random) policy(meaning random) string {
	many := func(spell func() string) string {
		var parts []string
		for range 1 + meaning.IntN(2) {
			parts = append(parts, spell())
		}
		if len(parts) == 1 && r.IntN(2) == 0 {
			return parts[0]
		}
		return "[" + strings.Join(r.shuffle(parts), ",") + "]"
	}
	return `{"Statement":` + many(func() string {
		return "{" + strings.Join(r.shuffle([]string{
			`"Effect":` + meaning.pick(`"Allow"`, `"Deny"`),
			`"Action":` + many(func() string { return `"` + r.pick("s3", "S3") + meaning.pick(`:Get*"`, `:*"`) }),
			`"Resource":` + many(func() string { return meaning.pick(`"a"`, `"A"`) }),
			`"Principal":{"AWS":` + many(func() string {
				return fmt.Sprintf(r.pick(`"%s"`, `"arn:aws:iam::%s:root"`), meaning.pick("123456789012", "123456789013"))
			}) + "}",
			`"Condition":{"Bool":{"k":` + many(func() string { return fmt.Sprintf(r.pick(`%s`, `"%s"`), meaning.pick("true", "1", "1.0")) }) + "}}",
		}), ",") + "}"
	}) + "}"
}

// TestRandomDocuments spells a value and a near miss of it twice each. Two
// spellings must be equal exactly when the reference says their values are,
// which also makes the comparison reflexive, symmetric and transitive.
func TestRandomDocuments(t *testing.T) {
	for _, c := range []struct {
		e     diffsuppress.Equivalence
		spell func(random, any) string
	}{
		{diffsuppress.JSON(), random.json},
		{diffsuppress.YAML(), func(r random, v any) string { return r.pick("", "---\n") + r.yaml(v, r.pick("\n", "\r\n")) }},
		{diffsuppress.XML(), func(r random, v any) string { return r.xml(v, "") }},
	} {
		r := random{rand.New(rand.NewPCG(1, 2))}
		for range 80 {
			v := r.value(3)
			values := []any{v, v, r.mutate(v), r.mutate(v)}
			for i, a := range values {
				for _, b := range values[:i] {
					x, y := c.spell(r, a), c.spell(r, b)
					if want := sameValue(a, b); c.e.Equal(x, y) != want {
						t.Fatalf("%s: want %v for\n%s\n%s", c.e, want, x, y)
					}
					if i == 1 || r.IntN(4) == 0 {
						consistent(t, c.e, x, y)
					}
				}
			}
		}
	}
}

// A flipped source draws what its Source does, but for one draw.
type flipped struct {
	rand.Source
	countdown int
}

func (f *flipped) Uint64() uint64 {
	if f.countdown--; f.countdown == 0 {
		return ^f.Source.Uint64()
	}
	return f.Source.Uint64()
}

func TestRandomPolicies(t *testing.T) {
	e, r := diffsuppress.IAMPolicy(), random{rand.New(rand.NewPCG(3, 4))}
	answers := map[bool]int{}
	for seed := range uint64(300) {
		spell := func(flip int) string { return r.policy(random{rand.New(&flipped{rand.NewPCG(seed, 0), flip})}) }
		a, respelled, changed := spell(0), spell(0), spell(1+r.IntN(12))
		want := referencePolicy(a, changed)
		if answers[want]++; !e.Equal(a, respelled) || e.Equal(a, changed) != want || e.Equal(respelled, changed) != want {
			t.Fatalf("want the second equal to the first, and %v for the third:\n%s\n%s\n%s", want, a, respelled, changed)
		}
		consistent(t, e, a, respelled)
		consistent(t, e, a, changed)
	}
	if answers[false] < 100 {
		t.Errorf("only %d policies changed", answers[false])
	}
}

func fuzz(f *testing.F, e diffsuppress.Equivalence, rows []row, more func(t *testing.T, a, b string)) {
	for _, r := range rows {
		f.Add(r.old, r.new)
	}
	added := diffsuppress.ServerAdded(e)
	f.Fuzz(func(t *testing.T, a, b string) {
		consistent(t, e, a, b)
		consistent(t, e, a, a+" ")
		if covers := added.Equal(a, b); e.Equal(a, b) && !covers {
			t.Errorf("allowing added keys parts %q from %q", a, b)
		}
		if more != nil {
			more(t, a, b)
		}
	})
}

func FuzzJSON(f *testing.F) {
	// The reference has no limits, expands exponents, and repairs broken characters.
	beyond := regexp.MustCompile(`[eE][-+]?[0-9]{4}|\\u[dD][89a-fA-F]`)
	e := diffsuppress.JSON()
	fuzz(f, e, jsonRows, func(t *testing.T, a, b string) {
		if beyond.MatchString(a+b) || !utf8.ValidString(a+" "+b) || len(a) > 500 {
			return
		}
		for _, b := range []string{b, a + " "} {
			if want := referenceJSON(a, b); e.Equal(a, b) != want {
				t.Errorf("want %v for %q and %q", want, a, b)
			}
		}
	})
}

func FuzzJSONOptions(f *testing.F) {
	fuzz(f, diffsuppress.JSON(diffsuppress.UnorderedArrays(), diffsuppress.IgnorePaths("/b"), diffsuppress.DefaultAt("/a", "1")), jsonRows, nil)
}
func FuzzYAML(f *testing.F)      { fuzz(f, diffsuppress.YAML(), yamlRows, nil) }
func FuzzXML(f *testing.F)       { fuzz(f, diffsuppress.XML(), xmlRows, nil) }
func FuzzIAMPolicy(f *testing.F) { fuzz(f, diffsuppress.IAMPolicy(), policyRows, nil) }

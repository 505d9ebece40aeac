package strategytest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// formats has, for each common format, two values with different meanings and
// then other spellings of the first.
var formats = [][]string{
	{"alpha", "bravo", "ALPHA", " alpha\n", "projects/p/global/things/alpha"},
	{`{"a":1,"b":2}`, `{"a":3}`, `{ "b": 2, "a": 1 }`},
	{"10", "20", "10.0", "010"},
	{"true", "false"},
	{`["a"]`, `["b"]`},
	{"2030-01-02", "2031-06-07"},
	{"-----BEGIN A-----\nYQ==\n-----END A-----\n", "-----BEGIN A-----\nYg==\n-----END A-----\n"},
	{"10.0.0.1", "10.1.0.2"},
	{"10.0.0.0/24", "10.1.0.0/16", "10.0.0.1/24"},
	{"2001:db8::1", "2001:db8::2", "2001:0DB8:0::1"},
	{"2001:db8::/64", "2001:db9::/48", "2001:0DB8:0::/64"},
	{"a.example.com", "b.example.org", "a.example.com."},
	{"a.example.com.", "b.example.org."},
	{"v1", "v2"},
	{"https://example.com/a", "https://example.org/b", "https://example.com/a/"},
	{"a@example.com", "b@example.org"},
	{"1h", "5m", "60m"},
	{"2030-01-02T03:04:05Z", "2031-06-07T08:09:10Z", "2030-01-02T04:04:05+01:00"},
	{"03:00", "17:30", "3:00"},
	{"1Gi", "5Mi", "1024Mi"},
	{"1.2.3", "4.5.6", "v1.2.3"},
	{"YWxwaGE=", "YnJhdm8=", "YWxw\naGE="},
	{"a: 1\nb: 2\n", "a: 3\n", "b: 2\na: 1\n"},
	{"<a><b/></a>", "<c/>", "<a>\n  <b></b>\n</a>"},
	{"0a1b2c3d-0000-4000-8000-000000000001", "9f8e7d6c-0000-4000-8000-000000000002"},
	{"02:00:00:00:00:0a", "02:00:00:00:00:0b"},
	{"arn:aws:iam::111111111111:role/alpha", "arn:aws:iam::222222222222:role/bravo"},
	{
		`{"Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`,
		`{"Statement":[{"Effect":"Deny","Action":"s3:PutObject","Resource":"*"}]}`,
		`{"Statement":[{"Effect":"Allow","Action":["s3:GetObject"],"Resource":"*"}]}`,
	},
}

// A pair is an attribute's value before and after a change.
type pair struct{ before, after cty.Value }

// samples are values to try for an attribute that is no block.
type samples struct {
	// values has at least two, with different meanings.
	values []cty.Value
	// respellings may each mean one thing.
	respellings []pair
	// guessed says that the validator accepted fewer than two values.
	guessed bool
}

// changes takes the values two by two, and the first two both ways.
func (s samples) changes() []pair {
	var out []pair
	for i := 1; i < len(s.values); i += 2 {
		out = append(out, pair{s.values[i-1], s.values[i]})
	}
	if last := len(s.values) - 1; last > 0 {
		out = slices.Insert(out, 1, pair{s.values[1], s.values[0]})
		out = append(out, pair{s.values[last], s.values[0]})
	}
	return out
}

// words finds the values that a validator's complaint or a description may be
// offering.
var words = regexp.MustCompile(`"([^"]+)"|([\w.:/+-]*\w)`)

func (s *subject) samples(a *schema.Schema) samples {
	if known, ok := s.values[a]; ok {
		return known
	}
	texts := []string{"1", "2", "100", "0"}
	switch valueType(a) {
	case schema.TypeBool:
		texts = []string{"true", "false"}
	case schema.TypeString:
		texts = nil
		for _, format := range formats {
			texts = append(texts, format[:2]...)
		}
	}
	rejected := func(text string) bool { _, complaint := valueFor(a, text); return complaint != "" }
	valid := slices.DeleteFunc(slices.Clone(texts), rejected)
	if len(valid) < 2 {
		_, complaint := valueFor(a, "-987654321")
		if a.Default != nil {
			complaint += fmt.Sprintln(a.Default)
		}
		for _, m := range words.FindAllStringSubmatch(complaint+a.Description, -1) {
			word := m[1] + m[2]
			if !rejected(word) && !slices.ContainsFunc(valid, func(v string) bool { return strings.EqualFold(v, word) }) {
				valid = append(valid, word)
			}
		}
	}
	out := samples{guessed: len(valid) < 2}
	if out.guessed {
		valid = append(valid, slices.DeleteFunc(texts, func(t string) bool { return slices.Contains(valid, t) })...)
	}
	for _, text := range valid {
		v, _ := valueFor(a, text)
		out.values = append(out.values, v)
	}
	if valueType(a) == schema.TypeString {
		cased := valid[max(0, slices.IndexFunc(valid, func(v string) bool { return strings.ToUpper(v) != strings.ToLower(v) }))]
		for _, spellings := range append(slices.Clip(formats), []string{cased, "", strings.ToUpper(cased), strings.ToLower(cased)}) {
			for _, other := range spellings[2:] {
				// The server's spelling need not pass the validator.
				if config, complaint := valueFor(a, spellings[0]); complaint == "" && other != spellings[0] {
					state, _ := valueFor(a, other)
					out.respellings = append(out.respellings, pair{state, config})
				}
			}
		}
	}
	s.values[a] = out
	return out
}

// valueType returns the type of an attribute's single values.
func valueType(a *schema.Schema) schema.ValueType {
	if a = scalar(a); !isCollection(a) {
		return a.Type
	}
	if t, ok := a.Elem.(schema.ValueType); ok {
		return t
	}
	return schema.TypeString
}

// valueFor makes a value for an attribute from the text of a single value. The
// complaint is empty if the attribute's own functions accept it.
func valueFor(a *schema.Schema, text string) (v cty.Value, complaint string) {
	v, _, complaint = convert(a, text)
	return v, complaint
}

// convert also returns the value as the SDK hands it to a validator.
func convert(a *schema.Schema, text string) (v cty.Value, native any, complaint string) {
	var err error
	switch a.Type {
	case schema.TypeBool:
		var b bool
		b, err = strconv.ParseBool(text)
		v, native = cty.BoolVal(b), b
	case schema.TypeInt:
		var n int
		n, err = strconv.Atoi(text)
		v, native = cty.NumberIntVal(int64(n)), n
	case schema.TypeFloat:
		if v, err = cty.ParseNumberVal(text); err == nil {
			native, _ = v.AsBigFloat().Float64()
		}
	case schema.TypeString:
		v, native = cty.StringVal(text), text
	default:
		elem, ok := a.Elem.(*schema.Schema)
		if !ok {
			elem = &schema.Schema{Type: valueType(a)}
		}
		v, native, complaint = convert(elem, text)
		if a.Type != schema.TypeMap {
			return cty.TupleVal([]cty.Value{v}), []any{native}, complaint
		}
		v, native = cty.ObjectVal(map[string]cty.Value{"key": v}), map[string]any{"key": native}
	}
	if err != nil {
		return v, native, err.Error()
	}
	return v, native, complaint + validate(a, native)
}

func validate(a *schema.Schema, v any) (complaint string) {
	if err := attempt(func() {
		if a.ValidateFunc != nil {
			_, errs := a.ValidateFunc(v, "_")
			for _, err := range errs {
				complaint += fmt.Sprintln(err)
			}
		}
		if a.ValidateDiagFunc != nil {
			for _, d := range a.ValidateDiagFunc(v, cty.GetAttrPath("_")) {
				if d.Severity == diag.Error {
					complaint += fmt.Sprintln(d.Summary, d.Detail)
				}
			}
		}
		if a.StateFunc != nil && !isCollection(a) && complaint == "" {
			a.StateFunc(v)
		}
	}); err != nil {
		return "panic"
	}
	return complaint
}

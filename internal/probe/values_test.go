package probe

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
)

func attributeOf(typ cty.Type) *attribute {
	return &attribute{Field: &engine.Field{Name: "x", Type: typ}}
}

func TestAnErrorGivesTheNextValue(t *testing.T) {
	for message, want := range map[string]string{
		`expected x to be one of ["a b" "c"], got alpha`:                                  "a b",
		`expected x to be one of [fast slow], got alpha`:                                  "fast",
		`Attribute x value must be one of: ["\"on\"" "\"off\""], got: "alpha"`:            "on",
		`Path: rule[Value({"x":"alpha"})].x Given Value: alpha Valid Values: [EQUALS IN]`: "EQUALS",
		"valid values are `p` and `q`.":                                                   "p",
		`"x" must begin with "sg-"`:                                                       "sg-0123456789abcdef0",
		`"x" must end with ".fifo"`:                                                       "alpha.fifo",
		`expected length of x to be in the range (7 - 9), got alpha`:                      "aaaaaaa",
		`"x" ("alpha") is not a valid CIDR block`:                                         "10.0.0.0/24",
	} {
		a := attributeOf(cty.String)
		a.learn(message, "alpha")
		assert.Equal(t, want, a.candidates()[0], message)
	}
	a := attributeOf(cty.Number)
	a.learn("expected disk.0.x to be in the range (40 - 90), got 1", "1")
	assert.Equal(t, []string{"40", "90", "41", "91"}, a.values.hints)
}

func TestAnErrorThatQuotesItsValueGivesNoEndlessHints(t *testing.T) {
	a := attributeOf(cty.String)
	for i := 0; i < len(a.candidates()); i++ {
		require.Less(t, i, 2*len(formats))
		text := a.candidates()[i]
		a.learn(strconv.Quote(text)+" is wrong", text)
	}
}

func TestAPatternGivesTwoMatches(t *testing.T) {
	for _, pattern := range []string{`^[a-z]([-a-z0-9]*[a-z0-9])?$`, `^(vpc|subnet)-[0-9a-f]{17}$`, `^projects/.+/keys/\d+$`, `^[A-Z]{2}\.[_+]\w+$`} {
		for _, message := range []string{
			`"x" ("alpha") doesn't match regexp ` + strconv.Quote(pattern),
			"must match the pattern '" + pattern + "'",
			"it must be like " + pattern + ", as documented",
		} {
			texts := matching(message)
			require.Len(t, texts, 2, message)
			assert.NotEqual(t, texts[0], texts[1], message)
			for _, text := range texts {
				assert.Regexp(t, regexp.MustCompile(pattern), text, message)
			}
		}
	}
	assert.Less(t, len(matching(`^((a{30}){30})+(b{1000})+$`)[0]), 2*longest)
}

package probe

import (
	"strconv"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guess"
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
		require.Less(t, i, 2*len(guess.Every()))
		text := a.candidates()[i]
		a.learn(strconv.Quote(text)+" is wrong", text)
	}
}

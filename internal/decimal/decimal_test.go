package decimal

import (
	"math/big"
	"regexp"
	"testing"
)

// FuzzParse checks the grammar against a pattern, and values against big.Rat.
func FuzzParse(f *testing.F) {
	seeds := []string{
		"0", "-0.0", "+1.50", "15e-1", ".5", "5.", "100", "1E2", "0.001", "-7e40", "7e-40", "012",
		"9007199254740993", "9007199254740992", "", ".", "1e", "1x2", "0x10", "1_0", "--1", "1e9999999999",
	}
	for _, a := range seeds {
		for _, b := range seeds {
			f.Add(a, b)
		}
	}
	grammar := regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)
	hugeExponent := regexp.MustCompile(`[eE][-+]?[0-9]{4}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		x, okA := Parse(a)
		y, okB := Parse(b)
		if hugeExponent.MatchString(a) || hugeExponent.MatchString(b) {
			return // too large for the reference
		}
		if okA != grammar.MatchString(a) {
			t.Fatalf("Parse(%q) reports %v", a, okA)
		}
		if !okA || !okB {
			return
		}
		rat := func(s string) *big.Rat {
			r, _ := new(big.Rat).SetString(s)
			return r
		}
		if rat(x.String()).Cmp(rat(a)) != 0 {
			t.Errorf("%q is spelled %q", a, x)
		}
		if want := rat(a).Cmp(rat(b)) == 0; (x == y) != want {
			t.Errorf("%q == %q is %v, want %v", a, b, !want, want)
		}
	})
}

package tree

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/decimal"
)

// longestNumber bounds both the digits and the exponent of a number in a string.
// Reading a longer one would take more than linear time.
const longestNumber = 150

// Number returns v as a number, if it is one or is a string that spells one in
// decimal. Space around it does not count.
func Number(v cty.Value) (cty.Value, bool) {
	if !Present(v) || v.Type() != cty.String {
		return v, Present(v) && v.Type() == cty.Number
	}
	n, ok := decimal.Parse(strings.TrimSpace(v.AsString()))
	tooLong := len(n.Digits) > longestNumber || max(n.Exp, -n.Exp) > longestNumber
	if !ok || tooLong {
		return v, false
	}
	number, err := cty.ParseNumberVal(n.String())
	return number, err == nil
}

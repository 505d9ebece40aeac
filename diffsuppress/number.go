package diffsuppress

import (
	"strings"

	"github.com/inplace/inplace/internal/decimal"
)

// Number treats two decimal numbers as equal if they have exactly the same
// value, however many digits they have: "1.50", "+1.5" and "15e-1". Leading
// zeros do not make a number octal.
func Number() Equivalence {
	return parsed("decimal number", func(s string) (decimal.Number, bool) {
		return decimal.Parse(strings.TrimSpace(s))
	})
}

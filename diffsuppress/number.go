package diffsuppress

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/inplace/inplace/internal/decimal"
)

// Number treats two decimal numbers as equal if they have exactly the same
// value, however many digits they have: "1.50", "+1.5" and "15e-1". Leading
// zeros do not make a number octal.
func Number() Equivalence {
	return parsed("decimal number", func(s string) (decimal.Number, bool) { return decimal.Parse(trim(s)) })
}

// Quantity compares Kubernetes quantities exactly: "1Gi" equals "1024Mi", and
// "500m" equals "0.5". Letter case matters, as "m" is milli and "M" mega.
func Quantity() Equivalence { return parsed("Kubernetes quantity", parseQuantity) }

// maxQuantity bounds a quantity's length, since big arithmetic is not linear.
const maxQuantity = 1000

// quantitySuffixes gives each suffix as powers of ten and of two.
var quantitySuffixes = map[string]struct{ ten, two int }{
	"n": {-9, 0}, "u": {-6, 0}, "m": {-3, 0},
	"k": {3, 0}, "M": {6, 0}, "G": {9, 0}, "T": {12, 0}, "P": {15, 0}, "E": {18, 0},
	"Ki": {0, 10}, "Mi": {0, 20}, "Gi": {0, 30}, "Ti": {0, 40}, "Pi": {0, 50}, "Ei": {0, 60},
}

func parseQuantity(s string) (decimal.Number, bool) {
	s = trim(s)
	suffix := strings.TrimLeft(s, "+-.0123456789")
	scale, ok := quantitySuffixes[suffix]
	if !ok {
		return decimal.Parse(s)
	}
	n, ok := decimal.Parse(strings.TrimSuffix(s, suffix))
	if !ok || n.Digits == "" || len(n.Digits) > maxQuantity {
		return n, ok && n.Digits == ""
	}
	digits, _ := new(big.Int).SetString(n.Digits, 10)
	scaled, _ := decimal.Parse(digits.Lsh(digits, uint(scale.two)).String())
	scaled.Negative = n.Negative
	scaled.Exp += n.Exp + int64(scale.ten)
	return scaled, true
}

// PortRange compares a port or an inclusive range of ports: "80" equals "80-80"
// and "80 - 80". For a list of them see [Delimited].
func PortRange() Equivalence {
	return parsed("port or range of ports", func(s string) ([2]uint64, bool) {
		first, last, isRange := strings.Cut(trim(s), "-")
		if !isRange {
			last = first
		}
		from, errFrom := strconv.ParseUint(strings.TrimSpace(first), 10, 16)
		to, errTo := strconv.ParseUint(strings.TrimSpace(last), 10, 16)
		return [2]uint64{from, to}, errFrom == nil && errTo == nil && from <= to
	})
}

// Version matches a configured version with any in state that adds further
// components: "1.2" matches "1.2.7" but not "1.20". It is one-way: "1.2.7" in
// the configuration does not match "1.2" in state.
func Version() Relation {
	return OneWay("version, or a more precise one", func(old, new string) bool {
		rest, ok := strings.CutPrefix(old, new+".")
		return ok && new != "" && rest != ""
	})
}

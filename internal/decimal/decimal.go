// Package decimal compares decimal numbers exactly, in time linear in their
// spelling: "1e999999999" is never expanded.
package decimal

import (
	"strconv"
	"strings"
)

// A Number is ±Digits × 10^Exp. Digits has no leading or trailing zero, so
// equal numbers are ==. The zero Number is zero.
type Number struct {
	Negative bool
	Digits   string
	Exp      int64
}

// Parse reads an optional sign, digits with an optional point, and an optional
// exponent that fits in 32 bits.
func Parse(s string) (Number, bool) {
	var n Number
	if s != "" && (s[0] == '-' || s[0] == '+') {
		n.Negative, s = s[0] == '-', s[1:]
	}
	whole, s := CutDigits(s)
	var fraction string
	if s != "" && s[0] == '.' {
		fraction, s = CutDigits(s[1:])
	}
	if whole == "" && fraction == "" {
		return Number{}, false
	}
	if s != "" {
		exp, err := strconv.ParseInt(s[1:], 10, 32)
		if err != nil || s[0] != 'e' && s[0] != 'E' {
			return Number{}, false
		}
		n.Exp = exp
	}
	fraction = strings.TrimRight(fraction, "0")
	digits := strings.TrimLeft(strings.TrimLeft(whole, "0")+fraction, "0")
	if digits == "" {
		return Number{}, true
	}
	n.Digits = strings.TrimRight(digits, "0")
	n.Exp += int64(len(digits) - len(n.Digits) - len(fraction))
	return n, true
}

// CutDigits splits s after its leading ASCII digits.
func CutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && '0' <= s[i] && s[i] <= '9' {
		i++
	}
	return s[:i], s[i:]
}

// MaxPlain is the most zeros that String writes to avoid an exponent.
const MaxPlain = 32

// String returns the canonical spelling: the shortest one without an exponent,
// such as "-1.5", or else one like "15e99".
func (n Number) String() string {
	var s string
	switch point := int64(len(n.Digits)) + n.Exp; {
	case n.Digits == "":
		return "0"
	case n.Exp > MaxPlain || point < -MaxPlain:
		s = n.Digits + "e" + strconv.FormatInt(n.Exp, 10)
	case n.Exp >= 0:
		s = n.Digits + strings.Repeat("0", int(n.Exp))
	case point > 0:
		s = n.Digits[:point] + "." + n.Digits[point:]
	default:
		s = "0." + strings.Repeat("0", int(-point)) + n.Digits
	}
	if n.Negative {
		return "-" + s
	}
	return s
}

package diffsuppress

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// CaseInsensitive ignores letter case, by Unicode simple case folding.
func CaseInsensitive() Equivalence {
	e := Canonical("text in any letter case", func(s string) (string, bool) {
		return strings.Map(fold, s), utf8.ValidString(s)
	})
	e.same = func(old, new string) bool {
		// EqualFold takes every invalid byte for the same character.
		return strings.EqualFold(old, new) && utf8.ValidString(old) && utf8.ValidString(new)
	}
	return e
}

// fold returns the least of the runes that differ from r only in case.
func fold(r rune) rune {
	least := r
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		least = min(least, c)
	}
	return least
}

package diffsuppress

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CaseInsensitive ignores letter case, by Unicode simple case folding.
func CaseInsensitive() Equivalence {
	e := Canonical("text in any letter case", func(s string) (string, bool) {
		return strings.Map(fold, s), utf8.ValidString(s)
	})
	e.same = equalFold
	return inLowerCase(e)
}

// IgnoreCaseAnd ignores letter case and every character in separators: under
// IgnoreCaseAnd(" "), "East US" equals "eastus".
func IgnoreCaseAnd(separators string) Equivalence {
	must(separators != "", "IgnoreCaseAnd: give at least one separator, or use CaseInsensitive")
	folded := strings.Map(fold, separators)
	e := Canonical(fmt.Sprintf("text in any letter case, ignoring any of %q", separators), func(s string) (string, bool) {
		form := strings.Map(func(r rune) rune {
			if r = fold(r); strings.ContainsRune(folded, r) {
				return -1
			}
			return r
		}, s)
		return form, form != "" && utf8.ValidString(s)
	})
	return inLowerCase(e)
}

// inLowerCase makes e, whose canonical form is folded, hand on lower case.
func inLowerCase(e Equivalence) Equivalence {
	lower := func(r rune) rune {
		if l := unicode.ToLower(r); fold(l) == r {
			return l
		}
		return r // such as İ, which is no case of i
	}
	e.rewrite = func(s string) (string, bool) {
		form, ok := e.canonical(s)
		return strings.Map(lower, form), ok
	}
	return e
}

// Whitespace ignores white space at the start and end of a text, a byte-order
// mark, and the difference between CRLF and LF. Indentation and spacing within
// the text count; see [CollapseWhitespace]. It does not suit a script, which
// CRLF or a byte-order mark can break.
func Whitespace() Equivalence {
	return Canonical("text, ignoring surrounding white space and line endings", func(s string) (string, bool) {
		return strings.ReplaceAll(trim(s), "\r\n", "\n"), true
	})
}

// CollapseWhitespace is [Whitespace] that also treats every run of white space
// as one space, even between quotes. "a b" still differs from "ab". The line
// break that ends a comment is white space too.
func CollapseWhitespace() Equivalence {
	return Canonical("text, ignoring the amount of white space", func(s string) (string, bool) {
		return strings.Join(strings.Fields(trim(s)), " "), true
	})
}

// Aliases treats each key of the map as another name for its value:
// {"6": "tcp", "all": "-1"}. Other text equals only itself.
func Aliases(names map[string]string) Equivalence {
	names = maps.Clone(names)
	for alias, name := range names {
		next, chained := names[name]
		must(!chained || next == name, "Aliases: %q stands for %q, which is itself an alias of %q", alias, name, next)
	}
	return Canonical("a name or its aliases", func(s string) (string, bool) {
		if name, ok := names[s]; ok {
			return name, true
		}
		return s, true
	})
}

// OptionalPrefix ignores one leading prefix. The prefix alone is not empty text.
func OptionalPrefix(prefix string) Equivalence {
	must(prefix != "", "OptionalPrefix: the prefix is empty")
	return Canonical(fmt.Sprintf("text with or without the prefix %q", prefix), func(s string) (string, bool) {
		s = strings.TrimPrefix(s, prefix)
		return s, s != ""
	})
}

// OptionalSuffix ignores one trailing suffix. The suffix alone is not empty text.
func OptionalSuffix(suffix string) Equivalence {
	must(suffix != "", "OptionalSuffix: the suffix is empty")
	return Canonical(fmt.Sprintf("text with or without the suffix %q", suffix), func(s string) (string, bool) {
		s = strings.TrimSuffix(s, suffix)
		return s, s != ""
	})
}

// Delimited treats a string as items between separators, in any order, each
// compared by item; pass the zero [Equivalence] for exact text. White space
// around an item is ignored. Repeated and empty items count, and quotes have no
// special meaning.
func Delimited(separator string, item Equivalence) Equivalence {
	must(separator != "", "Delimited: the separator is empty")
	return encoded(fmt.Sprintf("items separated by %q, in any order, each %s", separator, item), func(s string) (string, bool) {
		items := strings.Split(trim(s), separator)
		for i := range items {
			items[i] = item.class(strings.TrimSpace(items[i]))
		}
		slices.Sort(items)
		return join(items), true
	})
}

const byteOrderMark = "\uFEFF"

// trim removes what file() and heredocs leave around a value.
func trim(s string) string { return strings.TrimSpace(strings.TrimPrefix(s, byteOrderMark)) }

// equalFold is strings.EqualFold, which alone takes all invalid bytes for one character.
func equalFold(a, b string) bool {
	return strings.EqualFold(a, b) && utf8.ValidString(a) && utf8.ValidString(b)
}

// fold returns the least of the runes that differ from r only in case.
func fold(r rune) rune {
	least := r
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		least = min(least, c)
	}
	return least
}

package guess

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
)

// patternIn finds a regular expression in an error: one in quotes after a word that
// announces it, or one that has an anchor.
var patternIn = regexp.MustCompile(`(?i)(?:regexp?|regular expression|pattern|match)[^"'^\n]{0,24}(?:("(?:[^"\\]|\\.)+")|'(\S+)')|(\^\S*[^\s,.'"` + "`" + `])|matching (\S*\[\S*[^\s).])`)

// matching returns two strings for each regular expression that an error quotes.
func matching(message string) []string {
	var texts []string
	for _, m := range patternIn.FindAllStringSubmatch(message, -1) {
		pattern, _ := strconv.Unquote(m[1]) // empty unless it was in double quotes
		parsed, err := syntax.Parse(pattern+m[2]+m[3]+m[4], syntax.Perl)
		if err != nil {
			continue
		}
		for variant := range 2 {
			var text strings.Builder
			writeMatch(&text, parsed, variant)
			texts = append(texts, text.String())
		}
	}
	return texts
}

// writeMatch writes a string that re matches. The variant chooses among characters and
// alternatives.
func writeMatch(text *strings.Builder, re *syntax.Regexp, variant int) {
	const usualRepeats = 8 // other validators often ask for a length too
	repeats := 1
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		text.WriteRune(pickFrom(re.Rune, variant))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteRune('a' + rune(variant))
	case syntax.OpAlternate:
		writeMatch(text, re.Sub[variant%len(re.Sub)], variant)
		return
	case syntax.OpPlus, syntax.OpStar:
		if len(re.Sub[0].Sub) == 0 {
			repeats = usualRepeats
		}
	case syntax.OpRepeat:
		repeats = max(re.Min, min(re.Max, usualRepeats))
	}
	for range repeats {
		for _, part := range re.Sub {
			if text.Len() < Longest {
				writeMatch(text, part, variant)
			}
		}
	}
}

// pickFrom returns a plain character of a class, which is given as pairs of bounds.
func pickFrom(class []rune, variant int) rune {
	var members []rune
	for _, r := range "ab12AB" {
		for i := 0; i < len(class); i += 2 {
			if class[i] <= r && r <= class[i+1] {
				members = append(members, r)
			}
		}
	}
	switch {
	case len(members) > 0:
		return members[variant%len(members)]
	case len(class) > 0:
		return class[len(class)-1]
	}
	return unicode.ReplacementChar
}

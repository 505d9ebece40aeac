// Package guess finds values that an attribute may take: in its description, in a
// validator's error, and among common formats.
package guess

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// These two find what a text offers: "one of [a b]", "Possible values: `a`, `b`".
	bracketedList = regexp.MustCompile(`(?is)(?:one of|values?(?: are)?):? *(?:\[\]\w+)?[\[{(](.*)[\]})]`)
	openList      = regexp.MustCompile(`(?is)(?:one of|(?:valid|possible|allowed|supported|accepted) (?:values|options)(?: are| include)?)[: ](.*?)(?:\.\s|\.$|$)`)
	quoted        = regexp.MustCompile("\"([^\"\n]*)\"|`([^`\n]*)`|'([^'\\s]+)'")
	word          = regexp.MustCompile(`[\w*][\w.:/+*-]*`)
	number        = regexp.MustCompile(`(?:^|[^\w.])(-?\d{1,12}(?:\.\d+)?)`)
	aboutLength   = regexp.MustCompile(`(?i)length|characters|shorter|longer`)
	aboutPrefix   = regexp.MustCompile(`(?i)(?:begin|start)(?:s|ning|ing)? with|prefix`)
	aboutSuffix   = regexp.MustCompile(`(?i)end(?:s|ing)? (?:with|in)|suffix`)
	leastElements = regexp.MustCompile(`(?i)(\d+) item minimum|at least (\d+) elements`)
)

// Longest bounds the length of a guess, and mostElements that of a collection. An error may
// quote the value that it refuses, so guesses could otherwise grow with each round.
const (
	Longest      = 1024
	mostElements = 10
)

// Strings returns strings that may be what an error asks for in the place of text.
func Strings(message, text string) []string {
	hints := matching(message)
	quotes := slices.DeleteFunc(Quoted(message), func(quote string) bool { return strings.Contains(text, quote) || strings.Contains(quote, ".0.") })
	for _, quote := range quotes {
		if aboutPrefix.MatchString(message) {
			hints = append(hints, quote+"0123456789abcdef0", quote+"0123456789abcdef1")
		}
		if aboutSuffix.MatchString(message) {
			hints = append(hints, "alpha"+quote, "bravo"+quote)
		}
	}
	if aboutLength.MatchString(message) {
		for _, n := range Numbers(message, strconv.Itoa(len(text))) {
			if length, err := strconv.Atoi(n); err == nil && 0 < length && length <= Longest {
				hints = append(hints, strings.Repeat("a", length), strings.Repeat("b", length))
			}
		}
	}
	return slices.Concat(hints, ForWords(message), quotes)
}

// Listed returns the values that a text lists as the possible ones.
func Listed(text string) []string {
	list := bracketedList.FindStringSubmatch(text)
	if list == nil {
		list = openList.FindStringSubmatch(text)
	}
	if list == nil {
		return nil
	}
	if quotes := Quoted(strings.ReplaceAll(list[1], `\"`, "")); len(quotes) > 0 {
		return quotes
	}
	return slices.DeleteFunc(word.FindAllString(list[1], -1), func(w string) bool { return w == "or" || w == "and" })
}

// Quoted returns what a text has in quotes of any kind.
func Quoted(text string) []string {
	var quotes []string
	for _, m := range quoted.FindAllStringSubmatch(text, -1) {
		if quote := m[1] + m[2] + m[3]; quote != "" {
			quotes = append(quotes, strings.Trim(quote, `"`))
		}
	}
	return quotes
}

// Numbers returns the numbers in a text, and then the next one above each, since a
// number there is often a bound. It leaves out the one that was given.
func Numbers(text, given string) []string {
	var numbers, above []string
	for _, m := range number.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseFloat(m[1], 64) // the pattern has checked it
		written := strconv.FormatFloat(n, 'f', -1, 64)
		if written == given {
			continue
		}
		if n != 0 {
			numbers = append(numbers, written)
		}
		above = append(above, strconv.FormatFloat(n+1, 'f', -1, 64))
	}
	return append(numbers, above...)
}

// Length returns how many elements an error asks for, or 0.
func Length(message string) int {
	m := leastElements.FindStringSubmatch(message)
	if m == nil {
		return 0
	}
	length, _ := strconv.Atoi(m[1] + m[2]) // too many is none
	return min(length, mostElements)
}

// IsClosed reports whether an error lists all the values that there are.
func IsClosed(message string) bool { return bracketedList.MatchString(message) }

// Words returns the words of a text that could be values.
func Words(text string) []string { return word.FindAllString(text, -1) }

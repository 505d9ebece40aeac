package probe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
)

// candidates returns the texts to try for a, the likeliest first.
func (a *attribute) candidates() []string {
	v := &a.values
	var guesses []string
	switch typ := scalarType(a.Type); {
	case typ == cty.Bool:
		guesses = []string{"true", "false"}
	case v.closed:
	case typ == cty.Number:
		guesses = slices.Concat([]string{"1", "2"}, numbersIn(a.Description, ""), []string{"10", "20", "100", "300", "3600", "0.5", "0"})
	case typ == cty.String, typ == cty.DynamicPseudoType:
		every := firsts(func(format) bool { return true })
		guesses = slices.Concat(listedIn(a.Description), forName(a.Name), every[:1], quotedIn(a.Description), every)
	}
	var texts []string
	for _, text := range slices.Concat(v.accepted, v.hints, guesses) {
		if text != "" && !slices.Contains(v.rejected, text) && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// lengthened adds elements to text until a has as many as it must.
func (a *attribute) lengthened(text string) string {
	elements := []string{text}
	for i := 1; i < a.values.length; i++ {
		elements = append(elements, text+strconv.Itoa(i))
	}
	return strings.Join(elements, separator)
}

// firstElement undoes lengthened.
func firstElement(text string) string {
	first, _, _ := strings.Cut(text, separator)
	return first
}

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

// These bound a hint. An error may quote the value that it refuses, so hints could
// otherwise grow with each round.
const (
	longest      = 1024
	mostElements = 10
)

// learn takes hints from an error about the text that a had.
func (a *attribute) learn(message, text string) {
	v := &a.values
	message = withPlainPaths(message)
	var hints []string
	switch listed := listedIn(message); {
	case scalarType(a.Type) == cty.Bool:
	case scalarType(a.Type) == cty.Number:
		hints = numbersIn(message, text)
	case len(listed) > 0:
		hints = listed
		v.closed = bracketedList.MatchString(message)
	default:
		hints = stringsFor(strings.NewReplacer(a.Name, "", strconv.Quote(text), "").Replace(message), text)
	}
	for _, hint := range hints {
		if len(hint) <= longest && !slices.Contains(v.hints, hint) {
			v.hints = append(v.hints, hint)
		}
	}
}

// stringsFor returns strings that may be what an error asks for in the place of text.
func stringsFor(message, text string) []string {
	hints := matching(message)
	quotes := slices.DeleteFunc(quotedIn(message), func(quote string) bool { return strings.Contains(text, quote) || strings.Contains(quote, ".0.") })
	for _, quote := range quotes {
		if aboutPrefix.MatchString(message) {
			hints = append(hints, quote+"0123456789abcdef0", quote+"0123456789abcdef1")
		}
		if aboutSuffix.MatchString(message) {
			hints = append(hints, "alpha"+quote, "bravo"+quote)
		}
	}
	if aboutLength.MatchString(message) {
		for _, n := range numbersIn(message, strconv.Itoa(len(text))) {
			if length, err := strconv.Atoi(n); err == nil && 0 < length && length <= longest {
				hints = append(hints, strings.Repeat("a", length), strings.Repeat("b", length))
			}
		}
	}
	return slices.Concat(hints, forWords(message), quotes)
}

// listedIn returns the values that a text lists as the possible ones.
func listedIn(text string) []string {
	list := bracketedList.FindStringSubmatch(text)
	if list == nil {
		list = openList.FindStringSubmatch(text)
	}
	if list == nil {
		return nil
	}
	if quotes := quotedIn(strings.ReplaceAll(list[1], `\"`, "")); len(quotes) > 0 {
		return quotes
	}
	return slices.DeleteFunc(word.FindAllString(list[1], -1), func(w string) bool { return w == "or" || w == "and" })
}

func quotedIn(text string) []string {
	var quotes []string
	for _, m := range quoted.FindAllStringSubmatch(text, -1) {
		if quote := m[1] + m[2] + m[3]; quote != "" {
			quotes = append(quotes, strings.Trim(quote, `"`))
		}
	}
	return quotes
}

// numbersIn returns the numbers in a text, and then the next one above each, since a
// number there is often a bound. It leaves out the one that was given.
func numbersIn(text, given string) []string {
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

// lengthIn returns how many elements an error asks for, or 0.
func lengthIn(message string) int {
	m := leastElements.FindStringSubmatch(message)
	if m == nil {
		return 0
	}
	length, _ := strconv.Atoi(m[1] + m[2]) // too many is none
	return min(length, mostElements)
}

// fits reports whether text can be a value of a's type.
func (a *attribute) fits(text string) bool {
	_, err := convert.Convert(cty.StringVal(text), scalarType(a.Type))
	return err == nil
}

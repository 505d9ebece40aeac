package probe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"

	"github.com/inplace/inplace/internal/guess"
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
		guesses = slices.Concat([]string{"1", "2"}, guess.Numbers(a.Description, ""), []string{"10", "20", "100", "300", "3600", "0.5", "0"})
	case typ == cty.String, typ == cty.DynamicPseudoType:
		guesses = slices.Concat(guess.Listed(a.Description), guess.ForName(a.Name), []string{guess.Word}, guess.Quoted(a.Description), guess.Every())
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

// learn takes hints from an error about the text that a had.
func (a *attribute) learn(message, text string) {
	v := &a.values
	message = withPlainPaths(message)
	var hints []string
	switch listed := guess.Listed(message); {
	case scalarType(a.Type) == cty.Bool:
	case scalarType(a.Type) == cty.Number:
		hints = guess.Numbers(message, text)
	case len(listed) > 0:
		hints = listed
		v.closed = guess.IsClosed(message)
	default:
		hints = guess.Strings(strings.NewReplacer(a.Name, "", strconv.Quote(text), "").Replace(message), text)
	}
	for _, hint := range hints {
		if len(hint) <= guess.Longest && !slices.Contains(v.hints, hint) {
			v.hints = append(v.hints, hint)
		}
	}
}

// fits reports whether text can be a value of a's type.
func (a *attribute) fits(text string) bool {
	_, err := convert.Convert(cty.StringVal(text), scalarType(a.Type))
	return err == nil
}

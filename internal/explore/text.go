package explore

import (
	"regexp"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/tree"
)

// textOf returns a string, number or bool as text, and "" for anything else.
func textOf(v cty.Value) string {
	if !v.Type().IsPrimitiveType() {
		return ""
	}
	return tree.Text(v)
}

// firstText returns a single value as text, or the first element of a collection.
func firstText(v cty.Value) string {
	if tree.Present(v) && v.Type().IsCollectionType() && v.LengthInt() > 0 {
		v = v.AsValueSlice()[0]
	}
	return textOf(v)
}

// textsOf returns a single value as text, or each element of a collection.
func textsOf(v cty.Value) (texts []string) {
	if !tree.Present(v) {
		return nil
	}
	if !v.CanIterateElements() {
		return []string{textOf(v)}
	}
	for _, element := range v.AsValueSlice() {
		texts = append(texts, textOf(element))
	}
	return texts
}

func endsIn(words string) *regexp.Regexp { return regexp.MustCompile(`(^|_)(` + words + `)(s|es)?$`) }

// prose matches the attributes that hold text which people write freely.
var prose = endsIn(`description|comment|message|note|title|summary|body|script|content|text|query|definition|data`)

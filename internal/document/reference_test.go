package document_test

// Slow, obvious definitions of each comparison, on Go values that other parsers
// produced or that a generator started from.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// decodeJSON reads strict JSON without duplicate keys, keeping numbers as text.
func decodeJSON(text string) (v any, ok bool) {
	text = strings.TrimPrefix(text, "\uFEFF")
	if !json.Valid([]byte(text)) {
		return nil, false
	}
	d := json.NewDecoder(strings.NewReader(text))
	d.UseNumber()
	ok = true
	var read func() any
	read = func() any {
		token, _ := d.Token()
		switch token {
		case json.Delim('['):
			list := []any{}
			for d.More() {
				list = append(list, read())
			}
			token = list
		case json.Delim('{'):
			object := map[string]any{}
			for d.More() {
				key := read().(string)
				_, repeated := object[key]
				object[key] = read()
				ok = ok && !repeated
			}
			token = object
		default:
			return token
		}
		_, _ = d.Token()
		return token
	}
	v = read()
	_, err := d.Token()
	return v, ok && errors.Is(err, io.EOF)
}

// A set is a list in which order and repeats do not count.
type set []any

func sameValue(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b))
		return ok && x.Cmp(y) == 0
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameValue)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameValue)
	case set:
		b, ok := b.(set)
		return ok && subset(a, b) && subset(b, a)
	}
	return a == b
}

func subset(a, b set) bool {
	for _, x := range a {
		if !slices.ContainsFunc(b, func(y any) bool { return sameValue(x, y) }) {
			return false
		}
	}
	return true
}

func referenceJSON(a, b string) bool {
	x, okA := decodeJSON(a)
	y, okB := decodeJSON(b)
	return a == b || okA && okB && sameValue(x, y)
}

var rootARN = regexp.MustCompile(`^arn:aws:iam::([0-9]{12}):root$`)

// referencePolicy handles well-formed policies only.
func referencePolicy(a, b string) bool {
	many := func(v any, each func(any) any) (out set) {
		list, ok := v.([]any)
		if !ok {
			list = []any{v}
		}
		for _, v := range list {
			out = append(out, each(v))
		}
		return out
	}
	statement := func(v any) any {
		s := v.(map[string]any)
		s["Action"] = many(s["Action"], func(v any) any { return strings.ToLower(v.(string)) })
		s["Resource"] = many(s["Resource"], func(v any) any { return v })
		principal := s["Principal"].(map[string]any)
		principal["AWS"] = many(principal["AWS"], func(v any) any { return rootARN.ReplaceAllString(v.(string), "$1") })
		for _, operator := range s["Condition"].(map[string]any) {
			for key, v := range operator.(map[string]any) {
				operator.(map[string]any)[key] = many(v, func(v any) any { return fmt.Sprint(v) })
			}
		}
		return s
	}
	read := func(text string) any {
		v, _ := decodeJSON(text)
		policy := v.(map[string]any)
		policy["Statement"] = many(policy["Statement"], statement)
		return policy
	}
	return sameValue(read(a), read(b))
}

package document

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/valyala/fastjson"

	"github.com/inplace/inplace/internal/decimal"
)

// JSON returns the format of JSON texts under the given rules.
func JSON(rules []Rule) (*Format, error) { return newFormat(encodeJSON, rules) }

func newFormat(encode func(*writer, string, *scope), rules []Rule) (*Format, error) {
	root, err := compile(rules, encode)
	return &Format{encode, root}, err
}

func encodeJSON(w *writer, text string, at *scope) {
	w.parseJSON(text, func(v *fastjson.Value) { w.json(v, at) })
}

var (
	parsers      fastjson.ParserPool
	errSurrogate = errors.New("an escape is half of a surrogate pair")
	errExponent  = errors.New("an exponent does not fit in 32 bits")
)

// parseJSON calls use with the value of text, if that is strict JSON.
func (w *writer) parseJSON(text string, use func(*fastjson.Value)) {
	if tooMany(text, ",", "[", "{") {
		w.fail(errValues)
		return
	}
	p := parsers.Get()
	defer parsers.Put(p)
	// Parse is lenient and Validate has no limit of depth, so they go in this order.
	v, err := p.Parse(text)
	if err == nil {
		err = fastjson.Validate(text)
	}
	switch {
	case err != nil:
		w.fail(err)
	case hasLoneSurrogate(text):
		w.fail(errSurrogate)
	default:
		use(v)
	}
}

// hasLoneSurrogate reports whether valid JSON has an escape that stands for no
// character. Parsers turn different ones into the same text.
func hasLoneSurrogate(s string) bool {
	unit := func(s string) rune {
		if !strings.HasPrefix(s, `\u`) {
			return 0
		}
		n, _ := strconv.ParseUint(s[2:6], 16, 16)
		return rune(n)
	}
	for i := strings.IndexByte(s, '\\'); i >= 0; i = strings.IndexByte(s, '\\') {
		if r := unit(s[i:]); utf16.IsSurrogate(r) {
			if i += len(`\ud800`); utf16.DecodeRune(r, unit(s[i:])) == unicode.ReplacementChar {
				return true
			}
		}
		s = s[i+2:]
	}
	return false
}

func (w *writer) json(v *fastjson.Value, at *scope) {
	switch v.Type() {
	case fastjson.TypeString:
		writeScalar(w, kindString, stringBytes(v))
	case fastjson.TypeObject:
		w.jsonObject(v, func(key []byte, v *fastjson.Value) bool {
			writeScalar(w, kindString, key)
			start, at := len(w.buf), at.member(key)
			w.json(v, at)
			return at == nil || !w.omits(start, at)
		})
	case fastjson.TypeArray:
		if w.descend() {
			m := w.open(at.listKind())
			for i, v := range v.GetArray() {
				start, element := len(w.buf), at.element(i)
				w.json(v, element)
				w.endElement(start, at, element)
			}
			w.close(m)
		}
		w.depth--
	default:
		start := w.open(kindLiteral).start
		w.buf = v.MarshalTo(w.buf)
		if text := w.buf[start+headerSize:]; v.Type() == fastjson.TypeNumber && !isCanonicalNumber(text) {
			n, ok := decimal.Parse(string(text))
			if !ok {
				w.fail(errExponent)
			}
			w.buf = append(w.buf[:start+headerSize], n.String()...)
		}
		w.seal(start)
	}
}

// jsonObject has member write each key and value, and say whether they count.
// Anything but an object is written as plain JSON.
func (w *writer) jsonObject(v *fastjson.Value, member func(key []byte, v *fastjson.Value) bool) {
	if v.Type() != fastjson.TypeObject {
		w.json(v, nil)
		return
	}
	if w.descend() {
		m := w.open(kindMap)
		v.GetObject().Visit(func(key []byte, v *fastjson.Value) {
			start := len(w.buf)
			w.add(start, !member(key, v))
		})
		w.close(m)
	}
	w.depth--
}

func stringBytes(v *fastjson.Value) []byte {
	text, _ := v.StringBytes()
	return text
}

// isCanonicalNumber reports whether a JSON number is surely spelled as
// decimal.Number.String would spell it.
func isCanonicalNumber(text []byte) bool {
	for _, c := range text {
		if c > '9' { // an exponent
			return false
		}
	}
	return len(text) <= decimal.MaxPlain &&
		(text[len(text)-1] != '0' || bytes.IndexByte(text, '.') < 0 && string(text) != "-0")
}

package document

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/valyala/fastjson"

	"github.com/inplace/inplace/internal/decimal"
)

// JSON returns the format of JSON texts under the given rules.
func JSON(rules []Rule) (*Format, error) { return jsonFormat((*writer).json).withRules(rules) }

func jsonFormat(walk func(*writer, *fastjson.Value, *scope)) *Format {
	return &Format{walk: walk, encode: func(w *writer, text string, at *scope) {
		w.parseJSON(withoutMark(text), func(v *fastjson.Value) { walk(w, v, at) })
	}}
}

var (
	parsers      fastjson.ParserPool
	errSurrogate = errors.New("an escape is half of a surrogate pair")
	errControl   = errors.New("a string holds a control character")
	errNumber    = errors.New("a number is malformed, or its exponent does not fit in 32 bits")
)

// parseJSON calls use with the value of text, if that is strict JSON.
func (w *writer) parseJSON(text string, use func(*fastjson.Value)) {
	if tooMany(text, ",", "[", "{") {
		w.fail(errValues)
		return
	}
	p := parsers.Get()
	defer parsers.Put(p)
	v, err := p.Parse(text)
	if w.fail(err); err != nil {
		return
	}
	// Parse is strict about all but strings and numbers. Writing looks at each of
	// those anyway, which spares most texts a second pass.
	w.suspect = strings.Contains(text, `\`)
	if use(v); w.suspect {
		if w.fail(fastjson.Validate(text)); w.err == nil {
			w.fail(checkEscapes(text))
		}
	}
}

// checkEscapes finds what Validate lets through in strings that have escapes: a
// control character before one, and half a surrogate pair, of which different
// ones would decode to the same text.
func checkEscapes(s string) error {
	unit := func(s string) rune {
		if !strings.HasPrefix(s, `\u`) {
			return 0
		}
		n, _ := strconv.ParseUint(s[2:6], 16, 16)
		return rune(n)
	}
	for i := strings.IndexByte(s, '\\'); i >= 0; i = strings.IndexByte(s, '\\') {
		for j := i - 1; j >= 0 && s[j] != '"'; j-- {
			if s[j] < ' ' {
				return errControl
			}
		}
		if r := unit(s[i:]); utf16.IsSurrogate(r) {
			if i += len(`\ud800`); utf16.DecodeRune(r, unit(s[i:])) == unicode.ReplacementChar {
				return errSurrogate
			}
		}
		s = s[i+2:]
	}
	return nil
}

func (w *writer) json(v *fastjson.Value, at *scope) {
	switch v.Type() {
	case fastjson.TypeString:
		start := len(w.buf)
		writeScalar(w, kindString, w.stringBytes(v))
		w.endScalar(start, at)
	case fastjson.TypeObject:
		w.jsonObject(v, func(key []byte, v *fastjson.Value) bool {
			writeScalar(w, kindString, key)
			start, at := len(w.buf), at.member(key)
			w.json(v, at)
			return at == nil || !w.endMember(start, at)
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
		quote := at.ignoresQuotes() && v.Type() != fastjson.TypeNull
		k := kindLiteral
		if quote {
			k = kindString
		}
		start := w.open(k).start
		w.buf = v.MarshalTo(w.buf)
		if text := w.buf[start+headerSize:]; v.Type() == fastjson.TypeNumber && !isCanonicalNumber(text) {
			w.suspect = true
			n, ok := decimal.Parse(string(text))
			if !ok {
				w.fail(errNumber)
			}
			if !quote {
				w.buf = append(w.buf[:start+headerSize], n.String()...)
			}
		}
		w.seal(start)
		w.endScalar(start, at)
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
			w.suspect = w.suspect || hasControl(key)
			w.add(start, !member(key, v))
		})
		w.close(m)
	}
	w.depth--
}

func (w *writer) stringBytes(v *fastjson.Value) []byte {
	text, _ := v.StringBytes()
	w.suspect = w.suspect || hasControl(text)
	return text
}

// hasControl reports whether text has a byte below a space, eight at a time.
func hasControl(text []byte) bool {
	if len(text) < 8 {
		for _, c := range text {
			if c < ' ' {
				return true
			}
		}
		return false
	}
	const ones = 0x0101010101010101
	var borrows uint64
	for i := 0; i < len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[min(i, len(text)-8):])
		borrows |= (word - ' '*ones) &^ word
	}
	return borrows&(0x80*ones) != 0
}

// isCanonicalNumber reports whether text is surely a JSON number spelled as
// decimal.Number.String would spell it.
func isCanonicalNumber(text []byte) bool {
	digits := bytes.TrimPrefix(text, []byte("-"))
	n, point := len(digits), len(digits)
	for i, c := range digits {
		if c == '.' && point == n {
			point = i
		} else if c < '0' || c > '9' {
			return false
		}
	}
	if point == 0 || n > decimal.MaxPlain || digits[0] == '0' && point > 1 {
		return false
	}
	return point == n && string(text) != "-0" || point < n-1 && digits[n-1] != '0'
}

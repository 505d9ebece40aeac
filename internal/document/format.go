package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/valyala/fastjson"
)

// A Format reads one kind of document.
type Format struct {
	encode func(w *writer, text string, at *scope)
	// walk is the part of encode that follows parsing, if the text is JSON.
	walk  func(w *writer, v *fastjson.Value, at *scope)
	rules *scope
}

// read encodes text into a pooled writer.
func (f *Format) read(text string, verbatim bool) *writer {
	w := newWriter(verbatim)
	f.encode(w, withoutMark(text), f.rules)
	return w
}

func withoutMark(text string) string { return strings.TrimPrefix(text, "\uFEFF") }

func (f *Format) withRules(rules []Rule) (_ *Format, err error) {
	f.rules, err = compile(rules, f.encode)
	return f, err
}

// Canonical returns the canonical form of text.
func (f *Format) Canonical(text string) (string, bool) {
	w := f.read(text, false)
	defer writers.Put(w)
	return string(w.buf), w.err == nil
}

// Equal reports whether both texts parse and have one canonical form.
func (f *Format) Equal(old, new string) bool {
	if f.walk != nil {
		return f.equalJSON(old, new)
	}
	return f.both(old, new, func(a, b value) bool { return bytes.Equal(a, b) })
}

func (f *Format) both(old, new string, test func(a, b value) bool) bool {
	a := f.read(old, false)
	defer writers.Put(a)
	if a.err != nil {
		return false
	}
	b := f.read(new, false)
	defer writers.Put(b)
	return b.err == nil && test(a.buf, b.buf)
}

// tooMany reports whether text has more than MaxValues of the given marks.
func tooMany(text string, marks ...string) bool {
	if len(text) <= MaxValues {
		return false
	}
	n := 0
	for _, mark := range marks {
		n += strings.Count(text, mark)
	}
	return n > MaxValues
}

// equalJSON is Equal for the formats that are JSON. Most documents that come
// back from an API differ only in spacing and key order, which can be seen
// without writing either canonical form.
func (f *Format) equalJSON(old, new string) bool {
	a, b := newWriter(false), newWriter(false)
	defer writers.Put(a)
	defer writers.Put(b)
	a.parseJSON(withoutMark(old), func(x *fastjson.Value) {
		b.parseJSON(withoutMark(new), func(y *fastjson.Value) {
			if a.alike(x, y, 0) {
				b.suspect = b.suspect || a.suspect
				return
			}
			// A form is a little longer than compact text; growing it by steps would copy it five times.
			a.buf, b.buf = slices.Grow(a.buf, len(old)+len(old)/4), slices.Grow(b.buf, len(new)+len(new)/4)
			f.walk(a, x, f.rules)
			f.walk(b, y, f.rules)
		})
	})
	return a.err == nil && b.err == nil && bytes.Equal(a.buf, b.buf)
}

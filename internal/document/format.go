package document

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/valyala/fastjson"
)

// A Format reads one kind of document.
type Format struct {
	encode func(w *writer, text string, at *scope)
	// walk is the part of encode that follows parsing, if the text is JSON.
	walk  func(w *writer, v *fastjson.Value, at *scope)
	rules *scope
}

var writers = sync.Pool{New: func() any { return new(writer) }}

// newWriter returns a pooled writer, which the caller must give back.
func newWriter(verbatim bool) *writer {
	w := writers.Get().(*writer)
	w.buf, w.items, w.err, w.verbatim, w.depth = w.buf[:0], w.items[:0], nil, verbatim, 0
	w.keepOmitted = false
	return w
}

// read encodes text into a pooled writer.
func (f *Format) read(text string, verbatim bool) *writer {
	w := newWriter(verbatim)
	f.encode(w, text, f.rules)
	return w
}

func withoutMark(text string) string { return strings.TrimPrefix(text, "\uFEFF") }

func (f *Format) withRules(rules []Rule) (_ *Format, err error) {
	if slices.ContainsFunc(rules, func(r Rule) bool { return r.Effect == Compare }) {
		f.walk = nil // its shortcut would not notice that classes expand too far
	}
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
	a := f.read(old, false)
	defer writers.Put(a)
	if a.err != nil {
		return false
	}
	b := f.read(new, false)
	defer writers.Put(b)
	return b.err == nil && bytes.Equal(a.buf, b.buf)
}

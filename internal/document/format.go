package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// Limits past which a document is refused.
const (
	MaxDepth   = 256       // levels of nesting
	MaxValues  = 2_000_000 // values in a JSON or YAML text, estimated from its punctuation
	MaxAliased = 1_000_000 // values that YAML aliases expand to
	maxForm    = 128 << 20 // bytes that aliases and namespaces expand to
)

var (
	errDepth     = fmt.Errorf("nested more than %d deep", MaxDepth)
	errValues    = fmt.Errorf("more than %d values", MaxValues)
	errExpansion = errors.New("expands too far")
	errDuplicate = errors.New("duplicate key")
)

// A Format reads one kind of document.
type Format struct {
	encode func(w *writer, text string, at *scope)
	rules  *scope
}

var writers = sync.Pool{New: func() any { return new(writer) }}

// read encodes text into a pooled writer, which the caller must give back.
func (f *Format) read(text string, verbatim bool) *writer {
	w := writers.Get().(*writer)
	w.reset(verbatim)
	f.encode(w, strings.TrimPrefix(text, "\uFEFF"), f.rules)
	return w
}

// Canonical returns the canonical form of text.
func (f *Format) Canonical(text string) (string, bool) {
	w := f.read(text, false)
	defer writers.Put(w)
	return string(w.buf), w.err == nil
}

// Equal reports whether both texts parse and have one canonical form.
func (f *Format) Equal(old, new string) bool {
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

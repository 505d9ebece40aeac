package document

// This file applies the rules of a scope to a value that has just been written.

import (
	"bytes"
	"slices"
)

// endScalar replaces the scalar written since start with its class, if it has one.
func (w *writer) endScalar(start int, at *scope) {
	if at != nil && at.class != nil && w.err == nil {
		w.classify(start, at.class)
	}
}

func (w *writer) classify(start int, class func(string) string) {
	v := value(w.buf[start:])
	if !v.scalar() || v.null() {
		return
	}
	k := v.kind()
	text := string(v.payload())
	w.buf = w.buf[:start]
	if w.verbatim {
		m := w.open(kindCompared)
		writeScalar(w, k, class(text))
		writeScalar(w, k, text)
		w.close(m)
		return
	}
	writeScalar(w, k, class(text))
	if len(w.buf) > maxForm {
		w.fail(errExpansion)
	}
}

// endElement records the element written since start. An ignored one keeps its place.
func (w *writer) endElement(start int, list, at *scope) {
	if at != nil && at.ignore {
		w.buf = w.buf[:start]
		writeScalar(w, kindLiteral, "(ignored)")
	}
	if list.listKind() == kindBag {
		w.add(start, false)
	}
}

// endMember reports whether to drop the key whose value was written since start.
func (w *writer) endMember(start int, at *scope) bool {
	if at.ignore {
		return true
	}
	if w.err != nil || !w.asIfMissing(w.buf[start:], at) {
		return false
	}
	if !w.keepOmitted {
		return true
	}
	w.buf = slices.Insert(w.buf, start, byte(kindOptional), 0, 0, 0, 0)
	w.seal(start)
	return false
}

// asIfMissing reports whether a key with the value v equals a missing one.
func (w *writer) asIfMissing(v value, at *scope) bool {
	if at.null && v.null() {
		return true
	}
	// Where a missing key means a default, an empty value is something else.
	if len(at.defaults) == 0 {
		return at.empty && v.empty()
	}
	if w.verbatim || w.keepOmitted {
		v = v.sorted()
	}
	return slices.ContainsFunc(at.defaults, func(d value) bool { return bytes.Equal(d, v) })
}

package document

import (
	"bytes"
	"slices"

	"github.com/valyala/fastjson"
)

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

// alike reports whether x and y are surely equal under any rules: the same but
// for key order, with no keys that any format takes for duplicates. It gives up
// on objects that are too wide to search, and on deep nesting.
func (w *writer) alike(x, y *fastjson.Value, depth int) bool {
	const maxWidth, maxDepth = 64, 64
	t := x.Type()
	if t != y.Type() || depth > maxDepth {
		return false
	}
	switch t {
	case fastjson.TypeString:
		text, _ := y.StringBytes()
		return bytes.Equal(w.stringBytes(x), text)
	case fastjson.TypeNumber:
		w.scratch = x.MarshalTo(w.scratch[:0])
		n := len(w.scratch)
		w.scratch = y.MarshalTo(w.scratch)
		return bytes.Equal(w.scratch[:n], w.scratch[n:]) && isCanonicalNumber(w.scratch[:n])
	case fastjson.TypeArray:
		xs, _ := x.Array()
		ys, _ := y.Array()
		ok := len(xs) == len(ys)
		for i := 0; ok && i < len(xs); i++ {
			ok = w.alike(xs[i], ys[i], depth+1)
		}
		return ok
	case fastjson.TypeObject:
		xs, _ := x.Object()
		ys, _ := y.Object()
		if xs.Len() != ys.Len() || xs.Len() > maxWidth {
			return false
		}
		base, ok := len(w.members), true
		ys.Visit(func(key []byte, v *fastjson.Value) { w.members = append(w.members, jsonMember{key, v}) })
		members := w.members[base:]
		var used uint64
		xs.Visit(func(key []byte, v *fastjson.Value) {
			if !ok {
				return
			}
			w.suspect = w.suspect || hasControl(key)
			// A duplicate, in any letter case, finds a member that is used already.
			i := 0
			for i < len(members) && !resembles(members[i].key, key) {
				i++
			}
			ok = i < len(members) && used>>i&1 == 0 && bytes.Equal(members[i].key, key) &&
				w.alike(v, members[i].value, depth+1)
			used |= 1 << i
		})
		w.members = w.members[:base]
		return ok
	}
	return true // null, true or false
}

// resembles is true, at least, of keys that differ only in ASCII letter case.
func resembles(a, b []byte) bool {
	if len(a) != len(b) {
		return false
	}
	for i := len(a) - 1; i >= 0; i-- { // keys tend to share their beginnings
		if a[i]|0x20 != b[i]|0x20 {
			return false
		}
	}
	return true
}

package document

import (
	"encoding/binary"
	"slices"

	"github.com/valyala/fastjson"
)

// A writer builds a value. After an error its output is meaningless.
type writer struct {
	buf []byte
	err error
	// verbatim keeps the order of bags and sets and the case of names, so that a
	// difference can be reported as the user wrote it.
	verbatim bool
	// keepOmitted keeps a key that rules make equal to a missing one, as kindOptional.
	keepOmitted bool
	depth       int
	items       []item // of every open container, innermost last

	// suspect is set by anything in a JSON text that might not be strict JSON.
	suspect bool

	order, spare []uint64
	scratch      []byte
	members      []jsonMember
}

// A jsonMember is a key and its value in a parsed JSON object.
type jsonMember struct {
	key   []byte
	value *fastjson.Value
}

// An item is an element, or a key with its value, that close may move or drop.
type item struct {
	start, end uint32
	dropped    bool
}

// A mark is where an open container starts, in buf and in items.
type mark struct{ start, items int }

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// descend enters a level of nesting, if it may. The caller decrements depth.
func (w *writer) descend() bool {
	if w.depth++; w.depth > MaxDepth {
		w.fail(errDepth)
	}
	if len(w.buf) > maxForm {
		w.fail(errExpansion)
	}
	return w.err == nil
}

func writeScalar[T string | []byte](w *writer, k kind, text T) {
	n := len(text)
	w.buf = append(append(w.buf, byte(k), byte(n), byte(n>>8), byte(n>>16), byte(n>>24)), text...)
}

func (w *writer) name(text []byte) {
	writeScalar(w, kindName, text)
	if w.verbatim {
		return
	}
	text = w.buf[len(w.buf)-len(text):]
	for i, c := range text {
		if c == '/' {
			break
		}
		if c-'A' <= 'Z'-'A' {
			text[i] = c + 'a' - 'A'
		}
	}
}

func (w *writer) open(k kind) mark {
	m := mark{len(w.buf), len(w.items)}
	w.buf = append(w.buf, byte(k), 0, 0, 0, 0)
	return m
}

// add records what was written since start as an item of the innermost
// container. A container that keeps everything in order need record none.
func (w *writer) add(start int, dropped bool) {
	w.items = append(w.items, item{uint32(start), uint32(len(w.buf)), dropped})
}

func (w *writer) close(m mark) {
	if items := w.items[m.items:]; w.err == nil && (len(items) > 1 || len(items) == 1 && items[0].dropped) {
		w.arrange(kind(w.buf[m.start]), m.start+headerSize, items)
	}
	w.items = w.items[:m.items]
	w.seal(m.start)
}

// seal sets the length of the value at start, which ends with buf.
func (w *writer) seal(start int) {
	binary.LittleEndian.PutUint32(w.buf[start+1:], uint32(len(w.buf)-start-headerSize))
}

// sorted returns the canonical form of a value that was written verbatim or with keepOmitted.
func (v value) sorted() value {
	var w writer
	w.copy(v)
	return w.buf
}

// copy writes v again.
func (w *writer) copy(v value) {
	switch {
	case v.kind() == kindName:
		w.name(v.payload())
		return
	case v.kind() == kindCompared:
		w.copy(first(v.payload()))
		return
	case v.scalar():
		w.buf = append(w.buf, v...)
		return
	}
	m, per := w.open(v.kind()), 1
	if v.kind() == kindMap {
		per = 2
	}
	for group := range slices.Chunk(v.items(), per) {
		if group[per-1].kind() == kindOptional {
			continue
		}
		start := len(w.buf)
		for _, item := range group {
			w.copy(item)
		}
		w.add(start, false)
	}
	w.close(m)
}

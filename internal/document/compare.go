package document

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Difference is a place in a document, and what each side has there.
type Difference struct{ Path, Old, New string }

const missing = "(missing)"

// Difference returns the first difference between texts that are not Equal.
func (f *Format) Difference(old, new string) Difference {
	if errOld, errNew := f.check(old), f.check(new); errOld != nil || errNew != nil {
		return Difference{Old: outcome(errOld), New: outcome(errNew)}
	}
	a, b := f.read(old, true), f.read(new, true)
	defer writers.Put(a)
	defer writers.Put(b)
	return difference("", a.buf, b.buf)
}

func (f *Format) check(text string) error {
	w := f.read(text, false)
	defer writers.Put(w)
	return w.err
}

func outcome(err error) string {
	if err != nil {
		return "(unreadable: " + Shorten(err.Error()) + ")"
	}
	return "(a valid document)"
}

func same(a, b value) bool { return bytes.Equal(a, b) || bytes.Equal(a.sorted(), b.sorted()) }

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// difference descends into values that are not the same. Either may be nil.
func difference(path string, a, b value) Difference {
	here := Difference{path, describe(a), describe(b)}
	if a == nil || b == nil || a.kind() != b.kind() || a.scalar() {
		return here
	}
	old, new := a.items(), b.items()
	switch a.kind() {
	case kindTagged, kindElement:
		if !same(old[0], new[0]) {
			return here
		}
		if a.kind() == kindElement {
			path += "/" + escapePointer.Replace(old[0].segment())
		}
		if !same(old[1], new[1]) {
			return difference(path, old[1], new[1])
		}
		return difference(path, old[2], new[2])
	case kindCompared:
		return here
	case kindMap:
		return mapDifference(path, old, new)
	case kindBag, kindSet:
		i, j := unmatched(old, new, a.kind()), unmatched(new, old, a.kind())
		x, y := itemAt(old, i), itemAt(new, j)
		if x != nil && y != nil && !x.scalar() {
			path += "/" + strconv.Itoa(j)
		}
		return difference(path, x, y)
	}
	i := 0
	for i < min(len(old), len(new)) && same(old[i], new[i]) {
		i++
	}
	if a.kind() != kindStream || max(len(old), len(new)) > 1 {
		path += "/" + strconv.Itoa(i)
	}
	return difference(path, itemAt(old, i), itemAt(new, i))
}

// mapDifference descends into the differing key that is first in the alphabet.
func mapDifference(path string, old, new []value) Difference {
	type member struct {
		name  string
		sides [2]value
	}
	members := map[string]member{}
	for side, items := range [][]value{old, new} {
		for pair := range slices.Chunk(items, 2) {
			name := pair[0].segment()
			id := strings.ToLower(name) + "\x00" + string(pair[0].sorted())
			m := members[id]
			m.name, m.sides[side] = name, pair[1]
			members[id] = m
		}
	}
	for _, id := range slices.Sorted(maps.Keys(members)) {
		if m := members[id]; m.sides[0] == nil || m.sides[1] == nil || !same(m.sides[0], m.sides[1]) {
			return difference(path+"/"+escapePointer.Replace(m.name), m.sides[0], m.sides[1])
		}
	}
	return Difference{path, "{…}", "{…}"}
}

// unmatched returns the index of the first item that others has no match for.
func unmatched(items, others []value, k kind) int {
	left := map[string]int{}
	for _, v := range others {
		left[string(v.sorted())]++
	}
	for i, v := range items {
		form := string(v.sorted())
		if left[form] == 0 {
			return i
		}
		if k == kindBag {
			left[form]--
		}
	}
	return len(items)
}

func itemAt(items []value, i int) value {
	if i < len(items) {
		return items[i]
	}
	return nil
}

func describe(v value) string {
	if v == nil {
		return missing
	}
	if v.kind() == kindSet && len(v.items()) == 1 {
		return v.items()[0].String()
	}
	return v.String()
}

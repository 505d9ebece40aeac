package document

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// A value is a kind, a 32-bit length, and that many bytes: text for a scalar,
// further values for the rest.
type value []byte

const headerSize = 5

type kind byte

const (
	kindLiteral kind = iota // a number, boolean or null
	kindString
	kindName    // a string whose letter case, up to any slash, does not count
	kindList    // values in order
	kindBag     // values in no order
	kindSet     // values in no order, repeats not counting
	kindMap     // keys and values, alternating
	kindStream  // whole documents, in order
	kindTagged  // a label and a value
	kindElement // an XML name, a map of attributes, a list of children
)

func (v value) kind() kind      { return kind(v[0]) }
func (v value) scalar() bool    { return v.kind() <= kindName }
func (v value) payload() []byte { return v[headerSize:] }

// first returns the value that b starts with.
func first(b []byte) value { return b[:headerSize+binary.LittleEndian.Uint32(b[1:])] }

// items returns the values inside v.
func (v value) items() []value {
	var items []value
	for rest := v.payload(); len(rest) > 0; {
		item := first(rest)
		items, rest = append(items, item), rest[len(item):]
	}
	return items
}

// segment returns the name that a path has for the key v.
func (v value) segment() string {
	if v.scalar() {
		return string(v.payload())
	}
	return v.String()
}

// String describes v in a few words.
func (v value) String() string {
	switch v.kind() {
	case kindLiteral:
		return Shorten(string(v.payload()))
	case kindString, kindName:
		return strconv.Quote(Shorten(string(v.payload())))
	case kindTagged:
		return v.items()[0].segment() + " " + v.items()[1].String()
	case kindElement:
		return "<" + v.items()[0].segment() + ">"
	case kindMap:
		return "{…}"
	}
	return "[…]"
}

// Shorten cuts s to a length fit for a message.
func Shorten(s string) string {
	const limit = 120
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

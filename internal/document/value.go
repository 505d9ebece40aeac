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
	// A scalar's class under a Compare rule, and the scalar. Only a verbatim writer keeps both.
	kindCompared
	// The value of a key that could as well be missing. Only a writer with keepOmitted has it.
	kindOptional
)

func (v value) kind() kind      { return kind(v[0]) }
func (v value) scalar() bool    { return v.kind() <= kindName }
func (v value) payload() []byte { return v[headerSize:] }

// first returns the value that b starts with.
func first(b []byte) value { return b[:headerSize+binary.LittleEndian.Uint32(b[1:])] }

// cutMember splits the payload of a map after its first key and value, if it has any.
func cutMember(b []byte) (key, member value, rest []byte) {
	if len(b) == 0 {
		return nil, nil, nil
	}
	key = first(b)
	member = first(b[len(key):])
	return key, member, b[len(key)+len(member):]
}

// items returns the values inside v.
func (v value) items() []value {
	n := 0
	for rest := v.payload(); len(rest) > 0; rest = rest[len(first(rest)):] {
		n++
	}
	items := make([]value, 0, n)
	for rest := v.payload(); len(rest) > 0; {
		item := first(rest)
		items, rest = append(items, item), rest[len(item):]
	}
	return items
}

func (v value) null() bool { return v.kind() == kindLiteral && string(v.payload()) == "null" }

// empty reports whether v is an array or a map with nothing in it that counts.
func (v value) empty() bool {
	if v.kind() != kindMap {
		return (v.kind() == kindList || v.kind() == kindBag) && len(v.payload()) == 0
	}
	for rest := v.payload(); len(rest) > 0; {
		var member value
		_, member, rest = cutMember(rest)
		if member.kind() != kindOptional {
			return false
		}
	}
	return true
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
	case kindCompared:
		return v.items()[1].String()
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

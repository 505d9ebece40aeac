package gcetest

import (
	"encoding/json"
	"hash/fnv"
)

// encode marshals one of the API's structs, which cannot fail.
func encode(v json.Marshaler) []byte {
	data, err := v.MarshalJSON()
	if err != nil {
		panic(err)
	}
	return data
}

// decodeOwn reads back what encode wrote.
func decodeOwn[T any](data []byte) *T {
	v := new(T)
	if err := json.Unmarshal(data, v); err != nil {
		panic(err)
	}
	return v
}

// copyOf returns a shallow copy of *p, or a zero value if p is nil.
func copyOf[T any](p *T) *T {
	v := new(T)
	if p != nil {
		*v = *p
	}
	return v
}

// copyEach returns shallow copies of a list's elements. Like the API, it skips
// nulls: the Google provider sends them.
func copyEach[T any](list []*T) []*T {
	var copies []*T
	for _, p := range list {
		if p != nil {
			copies = append(copies, copyOf(p))
		}
	}
	return copies
}

// same reports whether a and b look alike on the wire. Nil is like empty.
func same[T json.Marshaler](a, b *T) bool {
	return a == b || string(encode(*copyOf(a))) == string(encode(*copyOf(b)))
}

// hash sums up contents. Labels, metadata and tags have it as their fingerprint,
// so the same contents bring the same fingerprint back.
func hash(parts ...string) uint64 {
	h := fnv.New64a()
	for _, part := range parts {
		h.Write(append([]byte(part), 0))
	}
	return h.Sum64()
}

package tree

import (
	"hash/maphash"

	"github.com/hashicorp/go-cty/cty"
)

// A likeness is how alike two values must be to share a fingerprint.
type likeness int

const (
	sameSpelling likeness = iota
	sameMeaning
)

var seed = maphash.MakeSeed()

// fingerprint hashes a value of n, so that pairing need not try every pair of
// elements. What could differ between two values that are alike adds nothing.
func (n *Node) fingerprint(v cty.Value, alike likeness) uint64 {
	if n.ReadOnly || !v.IsKnown() {
		return 0
	}
	if alike == sameMeaning && n.Respellable() {
		return n.fingerprintMeaning(v)
	}
	var sum uint64
	switch {
	case Zero(v):
	case n.Kind == Object:
		for _, field := range n.Fields {
			sum = maphash.Comparable(seed, [2]uint64{sum, field.fingerprint(field.In(v), alike)})
		}
	case n.Elem != nil:
		for _, element := range Values(v) { // in any order
			sum += 1 + n.Elem.fingerprint(element, alike)
		}
	case n.Type == cty.Number:
		number, _ := v.AsBigFloat().Float64()
		return maphash.Comparable(seed, number)
	case n.Type.IsPrimitiveType():
		return maphash.String(seed, Text(v))
	}
	return sum
}

// fingerprintMeaning hashes a value that has several spellings.
func (n *Node) fingerprintMeaning(v cty.Value) uint64 {
	switch {
	case n.Computed:
	case n.HasSame():
		if hash, ok := n.Same.Hash(Text(v)); ok {
			return maphash.Comparable(seed, hash)
		}
	case n.Hash != nil && !n.HasSuppressor:
		return maphash.Comparable(seed, n.Hash(v))
	}
	return 0
}

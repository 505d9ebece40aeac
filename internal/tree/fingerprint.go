package tree

import (
	"hash/maphash"
	"slices"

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
		for i, field := range n.Fields {
			if part := field.fingerprint(field.In(v), alike); part != 0 {
				sum += maphash.Comparable(seed, [2]uint64{uint64(i), part})
			}
		}
	case n.Elem != nil:
		// Order does not count. Nor does repetition or a zero: a host may store neither.
		var parts []uint64
		for _, element := range Values(v) {
			parts = append(parts, n.Elem.fingerprint(element, alike))
		}
		slices.Sort(parts)
		for _, part := range slices.Compact(parts) {
			sum += part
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
	case n.OwnHash != nil && !n.HasSame():
		if hash, ok := n.OwnHash(Text(v)); ok {
			return maphash.Comparable(seed, hash)
		}
	case n.SameByType:
	case n.HasSame():
		if hash, ok := n.Same.Hash(Text(v)); ok {
			return maphash.Comparable(seed, hash)
		}
	case n.Hash != nil && !n.HasSuppressor:
		return maphash.Comparable(seed, n.Hash(v))
	}
	return 0
}

// withoutTwins keeps one of the values of n that differ only in null and zero, or in
// blank blocks.
func (n *Node) withoutTwins(values []cty.Value) []cty.Value {
	seen := map[uint64][]cty.Value{}
	return slices.DeleteFunc(values, func(v cty.Value) bool {
		sum := n.fingerprint(v, sameSpelling)
		isTwin := func(other cty.Value) bool {
			return v.IsWhollyKnown() && SameButForZero(n.withoutBlanks(v), n.withoutBlanks(other))
		}
		if slices.ContainsFunc(seen[sum], isTwin) {
			return true
		}
		seen[sum] = append(seen[sum], v)
		return false
	})
}

// withoutBlanks returns v, a value of n, less the blank blocks of its sets.
func (n *Node) withoutBlanks(v cty.Value) cty.Value {
	holdsSetOfBlocks := n.Has(func(part *Node) bool { return part.IsSet() && part.HoldsBlocks() })
	if !Present(v) || !holdsSetOfBlocks || n.Kind == Map {
		return v
	}
	if n.Kind == Object {
		fields := v.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = field.withoutBlanks(field.In(v))
		}
		return cty.ObjectVal(fields)
	}
	var elements []cty.Value
	for _, element := range Values(v) {
		if !n.IsSet() || !n.Elem.blank(element) {
			elements = append(elements, n.Elem.withoutBlanks(element))
		}
	}
	return n.Collect(elements)
}

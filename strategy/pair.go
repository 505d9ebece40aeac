package strategy

import (
	"hash/maphash"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// elements pairs each old element of a collection with the new one that it
// became.
func (p *place) elements() []*place {
	n := p.node
	if p.paired || n.elem == nil {
		return p.elems
	}
	p.paired = true
	switch {
	case n.kind == mapKind:
		p.pairEntries()
	case !p.new.IsKnown():
		for i, old := range valuesOf(p.old) {
			p.elems = append(p.elems, p.element(i, old, cty.UnknownVal(n.elem.ty)))
		}
	case n.key != nil, p.byValue, n.isSet() && (!n.single || !n.holdsBlocks() || n.elem.has((*node).isFlagged)):
		p.pairUnordered()
	default:
		olds, news := valuesOf(p.old), valuesOf(p.new)
		for i := range max(len(olds), len(news)) {
			p.elems = append(p.elems, p.element(i, n.nth(olds, i), n.nth(news, i)))
		}
	}
	if !p.new.IsKnown() && (!n.single || len(p.elems) == 0) {
		more := p.element(len(p.elems), cty.NullVal(n.elem.ty), cty.UnknownVal(n.elem.ty))
		more.phantom = true
		p.elems = append(p.elems, more)
	}
	return p.elems
}

func (n *node) nth(elems []cty.Value, i int) cty.Value {
	if 0 <= i && i < len(elems) {
		return elems[i]
	}
	return cty.NullVal(n.elem.ty)
}

func (p *place) element(i int, old, new cty.Value) *place {
	e := p.below(p.node.elem, old, new)
	e.index, e.key = i, strconv.Itoa(i)
	if key := p.node.key; key != nil {
		if v := attribute(new, key); present(v) {
			e.key = text(v)
		} else {
			e.key = text(attribute(old, key))
		}
	}
	return e
}

func (p *place) pairEntries() {
	olds, news := entriesOf(p.old), entriesOf(p.new)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		e := p.below(p.node.elem, cty.NullVal(p.node.elem.ty), cty.NullVal(p.node.elem.ty))
		e.key = key
		if v, ok := olds[key]; ok {
			e.old = v
		}
		if v, ok := news[key]; ok {
			e.new = v
		} else if !p.new.IsKnown() {
			e.new = cty.UnknownVal(p.node.elem.ty)
		}
		p.elems = append(p.elems, e)
	}
}

// identity returns what tells the element from the others: its key, or all of it.
func (p *place) identity() *place {
	if key := p.parent.node.key; key != nil {
		return p.field(key)
	}
	return p
}

// pairEquals returns, for each new element, its pair with an old one of the same
// identity or nil, and which old ones it took. Fingerprints keep that linear:
// first of everything, then of only the parts that have one spelling.
func (p *place) pairEquals(olds, news []cty.Value) (pairs []*place, taken []bool) {
	n := p.node
	pairs, taken = make([]*place, len(news)), make([]bool, len(olds))
	pass := func(by *node, loose bool) {
		mark := func(v cty.Value) uint64 {
			if by == n.key {
				v = attribute(v, by)
			}
			return by.fingerprint(v, loose)
		}
		buckets := map[uint64][]int{}
		for i, old := range olds {
			if !taken[i] {
				m := mark(old)
				buckets[m] = append(buckets[m], i)
			}
		}
		for j, new := range news {
			if pairs[j] != nil || len(buckets) == 0 {
				continue
			}
			m := mark(new)
			for at, i := range buckets[m] {
				e := p.element(j, olds[i], new)
				if by == n.elem && !e.differs() || by == n.key && !e.identity().differs() {
					pairs[j], taken[i] = e, true
					copy(buckets[m][1:], buckets[m][:at])
					buckets[m] = buckets[m][1:]
					break
				}
			}
		}
	}
	if n.key == nil || n.repeatsKey(olds) || n.repeatsKey(news) {
		pass(n.elem, false)
		pass(n.elem, true)
	}
	if n.key != nil {
		pass(n.key, false)
		pass(n.key, true)
	}
	return pairs, taken
}

func (n *node) repeatsKey(elems []cty.Value) bool {
	seen := make(map[uint64]bool, len(elems))
	for _, e := range elems {
		seen[n.key.fingerprint(attribute(e, n.key), false)] = true
	}
	return len(seen) < len(elems)
}

// pairUnordered pairs elements by identity, and guesses where that is unknown.
func (p *place) pairUnordered() {
	n, null := p.node, cty.NullVal(p.node.elem.ty)
	olds, news := valuesOf(p.old), valuesOf(p.new)
	pairs, taken := p.pairEquals(olds, news)

	var left []int
	for i := range olds {
		if !taken[i] {
			left = append(left, i)
		}
	}
	doubted := map[int]bool{} // an unknown value may turn out to match these
	for j, new := range news {
		if pairs[j] != nil {
			continue
		}
		pairs[j] = p.element(j, null, new)
		switch {
		case len(left) == 0 || !pairs[j].identity().unknown():
		case n.key != nil:
			pairs[j], left = p.element(j, olds[left[0]], new), left[1:]
			pairs[j].guess = true
			for _, i := range left {
				doubted[i] = true
			}
		default:
			guess := p.guess
			for _, i := range left {
				if (!guess || !doubted[i]) && p.element(j, olds[i], new).mayBeSame() {
					guess, doubted[i] = true, true
				}
			}
			pairs[j] = p.element(j, null, new)
			pairs[j].guess = guess
		}
	}
	for _, i := range left {
		e := p.element(i, olds[i], null)
		e.guess = e.guess || doubted[i]
		pairs = append(pairs, e)
	}
	p.elems = pairs
}

// mayBeSame reports whether all that differs hangs on unknown values.
func (p *place) mayBeSame() bool {
	return !p.differs() || !p.new.IsKnown() || p.guess ||
		len(p.changes) > 0 && !slices.ContainsFunc(p.changes, func(c *place) bool { return !c.mayBeSame() })
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint returns a hash that values with the same meaning share. Unless
// loose is set, they must also be spelled alike.
func (n *node) fingerprint(v cty.Value, loose bool) (sum uint64) {
	hasher, hashes := n.same.(interface{ Hash(any) int })
	switch {
	case n.readOnly || !v.IsKnown() || loose && n.computed:
	case loose && hashes:
		return maphash.Comparable(fingerprintSeed, hasher.Hash(text(v)))
	case loose && n.setHash() != nil && n.same == nil && (n.sdk == nil || n.sdk.DiffSuppressFunc == nil):
		return maphash.Comparable(fingerprintSeed, n.setHash()(n.toSDK(v)))
	case loose && n.respellable() || zero(v):
	case n.kind == objectKind:
		for _, f := range n.fields {
			sum = maphash.Comparable(fingerprintSeed, [2]uint64{sum, f.fingerprint(attribute(v, f), loose)})
		}
	case n.elem != nil:
		for _, e := range valuesOf(v) { // in any order
			sum += 1 + n.elem.fingerprint(e, loose)
		}
	case n.ty == cty.Number:
		f, _ := v.AsBigFloat().Float64()
		return maphash.Comparable(fingerprintSeed, f)
	case n.ty.IsPrimitiveType():
		return maphash.String(fingerprintSeed, text(v))
	}
	return sum
}

// setHash returns the author's hash function of the set of scalars that n is an
// element of, or nil.
func (n *node) setHash() schema.SchemaSetFunc {
	if set := n.parent; n.kind == scalarKind && set.isSet() && set.sdk != nil {
		return set.sdk.Set
	}
	return nil
}

// respellable reports whether different values of n can count as the same.
func (n *node) respellable() bool {
	return n.computed || n.same != nil || n.sdk != nil && n.sdk.DiffSuppressFunc != nil || n.setHash() != nil
}

package strategy

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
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

// pairUnordered pairs elements whose keys are the same or, without a key, that
// are the same throughout. Fingerprints keep that linear: first of everything,
// then of only the parts that have one spelling.
func (p *place) pairUnordered() {
	n, null := p.node, cty.NullVal(p.node.elem.ty)
	olds, news := valuesOf(p.old), valuesOf(p.new)
	pairs, taken := make([]*place, len(news)), make([]bool, len(olds))
	identity := func(e *place) *place {
		if n.key != nil {
			return e.field(n.key)
		}
		return e
	}
	mark := func(v cty.Value, loose bool) string {
		var b strings.Builder
		if n.key != nil {
			n.key.fingerprint(&b, attribute(v, n.key), loose)
		} else {
			n.elem.fingerprint(&b, v, loose)
		}
		return b.String()
	}
	for _, loose := range []bool{false, true} {
		buckets := map[string][]int{}
		for i, old := range olds {
			if !taken[i] {
				m := mark(old, loose)
				buckets[m] = append(buckets[m], i)
			}
		}
		for j, new := range news {
			if pairs[j] != nil {
				continue
			}
			for _, i := range buckets[mark(new, loose)] {
				if e := p.element(j, olds[i], new); !taken[i] && !identity(e).differs() {
					pairs[j], taken[i] = e, true
					break
				}
			}
		}
	}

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
		case len(left) == 0 || !identity(pairs[j]).unknown():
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

// fingerprint writes text that values with the same meaning share. Unless loose
// is set, they must also be spelled alike.
func (n *node) fingerprint(b *strings.Builder, v cty.Value, loose bool) {
	defer b.WriteByte(0)
	hasher, hashes := n.same.(interface{ Hash(any) int })
	switch {
	case loose && hashes && !n.computed && v.IsKnown():
		b.WriteString(strconv.Itoa(hasher.Hash(text(v))))
	case n.readOnly || loose && n.respellable() || !v.IsKnown() || zero(v):
	case n.kind == objectKind:
		for _, f := range n.fields {
			f.fingerprint(b, attribute(v, f), loose)
		}
	case n.elem != nil:
		b.WriteString(strconv.Itoa(v.LengthInt()))
	case n.ty == cty.Number:
		b.WriteString(v.AsBigFloat().Text('g', 12))
	case n.ty.IsPrimitiveType():
		b.WriteString(text(v))
	}
}

// respellable reports whether different values of n can count as the same.
func (n *node) respellable() bool {
	return n.computed || n.same != nil || n.sdk != nil && n.sdk.DiffSuppressFunc != nil ||
		n.kind == scalarKind && n.parent.sdk != nil && n.parent.sdk.Set != nil
}

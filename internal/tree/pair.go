package tree

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
)

// Elements pairs each old element of a collection with the new one that it
// became. One that is added has a null Old, and one that is removed a null New.
func (d *Diff) Elements() []*Diff {
	if d.Node.Elem == nil {
		return nil
	}
	return d.elements.get(d.pair)
}

// IgnoringOrder returns the diff of a list with its elements paired as a set's.
func (d *Diff) IgnoringOrder() *Diff {
	return &Diff{Node: d.Node, Parent: d.Parent, Old: d.Old, New: d.New, comparison: d.comparison, byValue: true}
}

func (d *Diff) pair() []*Diff {
	n := d.Node
	var pairs []*Diff
	switch {
	case n.Kind == Map:
		pairs = d.pairByMapKey()
	case !d.New.IsKnown():
		for i, old := range Values(d.Old) {
			pairs = append(pairs, d.element(i, old, n.Elem.Unknown()))
		}
	case d.pairsByIdentity():
		pairs = d.pairByIdentity()
	default:
		olds, news := d.stored(d.Old), d.stored(d.New)
		for i := range max(len(olds), len(news)) {
			pairs = append(pairs, d.element(i, n.Nth(olds, i), n.Nth(news, i)))
		}
	}
	full := n.IsSingle() && len(pairs) > 0
	if !d.New.IsKnown() && !full {
		more := d.element(len(pairs), n.Elem.Null(), n.Elem.Unknown())
		more.phantom = true
		pairs = append(pairs, more)
	}
	return pairs
}

// stored returns the elements of v that state can hold. One that it cannot would be
// added again by every plan. A blank block counts only when it is removed.
func (d *Diff) stored(v cty.Value) []cty.Value {
	n, host := d.Node, d.comparison.host
	elements := Values(v)
	if !n.IsSet() || !n.HoldsBlocks() {
		return elements
	}
	mayDrop := host.DropsBlankBlocks && slices.ContainsFunc(elements, n.Elem.blank)
	if mayDrop && slices.ContainsFunc(Values(d.New), n.Elem.blank) {
		elements = slices.DeleteFunc(elements, n.Elem.blank)
	}
	if host.NullIsZero {
		elements = n.Elem.withoutTwins(elements)
	}
	return elements
}

// HasBlankBlock reports whether a set at or below d is planned or configured with a
// block that its pairing leaves out, because state may not keep it.
func (d *Diff) HasBlankBlock() bool {
	has := func(v cty.Value) bool { return !d.Node.withoutBlanks(v).RawEquals(v) }
	return d.comparison.host.DropsBlankBlocks && (has(d.New) || has(d.Config()))
}

// pairsByIdentity reports whether position says nothing about the elements. The
// only block of a set is paired with its successor, unless the host's flags would
// take the edit for a removal.
func (d *Diff) pairsByIdentity() bool {
	n := d.Node
	if !n.IsSet() || n.Key != nil {
		return n.PairedByRule() || d.byValue
	}
	oneBlock := n.IsSingle() && n.HoldsBlocks()
	return !oneBlock || n.Elem.Has((*Node).Flagged)
}

func (d *Diff) element(index int, old, new cty.Value) *Diff {
	element := d.below(d.Node.Elem, old, new)
	element.index = index
	element.oldIndex = index
	switch key := d.Node.Key; {
	case key == nil:
		element.Key = strconv.Itoa(index)
	case Present(key.In(new)):
		element.Key = Text(key.In(new))
	default:
		element.Key = Text(key.In(old))
	}
	return element
}

// pairByMapKey returns the entries of a map, sorted by key.
func (d *Diff) pairByMapKey() []*Diff {
	n := d.Node.Elem
	olds, news := Entries(d.Old), Entries(d.New)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))
	slices.Sort(keys)
	var pairs []*Diff
	for _, key := range slices.Compact(keys) {
		entry := d.below(n, n.Null(), n.Null())
		entry.Key = key
		if old, ok := olds[key]; ok {
			entry.Old = old
		}
		if new, ok := news[key]; ok {
			entry.New = new
		} else if !d.New.IsKnown() {
			entry.New = n.Unknown()
		}
		pairs = append(pairs, entry)
	}
	return pairs
}

// A pairing is the work of matching elements that have no fixed position.
type pairing struct {
	collection *Diff
	olds, news []cty.Value
	pairs      []*Diff // for each new element; nil until it is paired
	taken      []bool  // for each old element
	// skipsComputed pairs blocks whatever their computed fields hold.
	skipsComputed bool
}

// pairByIdentity pairs elements that are equal or share a key, and guesses where
// an unknown value hides that.
func (d *Diff) pairByIdentity() []*Diff {
	p := d.pairEquals(d.stored(d.Old), d.stored(d.New))
	if n := d.Node; n.IsSet() && n.Elem.HasSame() {
		return withoutSynonyms(n.Elem.Same, p.finish())
	}
	return p.finish()
}

// Partners pairs other elements as those of d are paired. It returns for each of news
// the index of its partner in olds, or -1. Of several that fit, the first is taken.
func (d *Diff) Partners(olds, news []cty.Value) []int {
	partners := make([]int, len(news))
	for j, pair := range d.pairEquals(olds, news).pairs {
		partners[j] = -1
		if pair != nil {
			partners[j] = pair.oldIndex
		}
	}
	return partners
}

// Element returns the diff of the element at index, given its two values.
func (d *Diff) Element(index int, old, new cty.Value) *Diff { return d.element(index, old, new) }

// pairEquals pairs the elements that are equal or share a key.
func (d *Diff) pairEquals(olds, news []cty.Value) *pairing {
	p := &pairing{collection: d, olds: olds, news: news}
	p.pairs = make([]*Diff, len(p.news))
	p.taken = make([]bool, len(p.olds))
	n := d.Node
	if n.Key == nil || n.repeatsKey(p.olds) || n.repeatsKey(p.news) {
		p.match(n.Elem, sameSpelling)
		p.match(n.Elem, sameMeaning)
	}
	if n.Key != nil {
		p.match(n.Key, sameSpelling)
		p.match(n.Key, sameMeaning)
	}
	if d.comparison.reply && n.Key == nil && n.HoldsBlocks() {
		p.skipsComputed = true // the cloud may have changed one
		p.match(n.Elem, sameMeaning)
	}
	return p
}

// withoutSynonyms drops the strings that a set gains or loses while it keeps another
// spelling of them. Only under an equivalence, which has a hash, are those one element.
func withoutSynonyms(same Comparer, pairs []*Diff) []*Diff {
	if !slices.ContainsFunc(pairs, (*Diff).cameOrWent) {
		return pairs
	}
	kept := map[int]string{}
	for _, pair := range pairs {
		if !Present(pair.Old) || !Present(pair.New) {
			continue
		}
		hash, ok := same.Hash(Text(pair.New))
		if !ok {
			return pairs
		}
		kept[hash] = Text(pair.New)
	}
	return slices.DeleteFunc(pairs, func(pair *Diff) bool {
		if !pair.cameOrWent() {
			return false
		}
		text := cmp.Or(Text(pair.Old), Text(pair.New))
		hash, _ := same.Hash(text)
		synonym, found := kept[hash]
		return found && same.Equal(synonym, text)
	})
}

func (n *Node) repeatsKey(elements []cty.Value) bool {
	seen := make(map[uint64]bool, len(elements))
	for _, element := range elements {
		seen[n.Key.fingerprint(n.Key.In(element), sameSpelling)] = true
	}
	return len(seen) < len(elements)
}

// match pairs the elements that do not differ in by, which is the whole element
// or its key. It tries only those that share a fingerprint.
func (p *pairing) match(by *Node, alike likeness) {
	fingerprint := func(element cty.Value) uint64 {
		if by.IsElement() {
			return by.fingerprint(element, alike)
		}
		return by.fingerprint(by.In(element), alike)
	}
	candidates := map[uint64][]int{}
	for i, old := range p.olds {
		if !p.taken[i] {
			sum := fingerprint(old)
			candidates[sum] = append(candidates[sum], i)
		}
	}
	misses := 0
	for j, new := range p.news {
		if p.pairs[j] != nil || len(candidates) == 0 {
			continue
		}
		sum := fingerprint(new)
		bucket := candidates[sum]
		tried := bucket
		if misses >= mostMisses {
			tried = bucket[:min(len(bucket), fewCandidates)]
		}
		at := slices.IndexFunc(tried, func(i int) bool { return p.tryPair(i, j, by) })
		if at < 0 && misses < mostMisses && by.Has((*Node).IsOneWay) {
			at = p.trade(j, tried, by)
			misses += j
		}
		if at < 0 {
			misses += len(tried)
			continue
		}
		// Take it out by moving the few before it, not the many after it.
		copy(bucket[1:], bucket[:at])
		candidates[sum] = bucket[1:]
	}
}

// An author's suppressor has no hash, so each new element must be tried against
// every old one. Once mostMisses tries have gone into elements that really are new,
// the collection is known to have changed, and each further element is tried against
// only fewCandidates.
const (
	mostMisses    = 10_000
	fewCandidates = 4
)

// trade gives a new element the partner of an earlier one, if that can have one of the
// free elements instead: "/32" fits any address, and "10.0.0.9" only one. It returns
// the position in free of the element that is now taken, or -1.
func (p *pairing) trade(new int, free []int, by *Node) int {
	for earlier, pair := range p.pairs[:new] {
		if pair == nil || len(free) == 0 || !p.tryPair(pair.oldIndex, new, by) {
			continue
		}
		if at := slices.IndexFunc(free, func(i int) bool { return p.tryPair(i, earlier, by) }); at >= 0 {
			return at
		}
		p.pairs[new] = nil
	}
	return -1
}

// tryPair pairs an old element with a new one, unless they differ in by.
func (p *pairing) tryPair(old, new int, by *Node) bool {
	element := p.collection.element(new, p.olds[old], p.news[new])
	element.oldIndex = old
	element.skipsComputed = element.skipsComputed || p.skipsComputed
	if element.part(by).Differs() {
		return false
	}
	p.pairs[new] = element
	p.taken[old] = true
	return true
}

// part returns the element itself, or the field n of it.
func (d *Diff) part(n *Node) *Diff {
	if n == nil || n == d.Node {
		return d
	}
	return d.Field(n)
}

// finish makes the new elements that are left additions, and the old ones
// removals. Those that an unknown value may yet pair up are marked as guessed.
func (p *pairing) finish() []*Diff {
	d, key := p.collection, p.collection.Node.Key
	null := d.Node.Elem.Null()
	var left []int
	for i, taken := range p.taken {
		if !taken {
			left = append(left, i)
		}
	}
	doubted := map[int]bool{} // old elements that an unknown value may turn out to match
	for j, new := range p.news {
		if p.pairs[j] != nil {
			continue
		}
		p.pairs[j] = d.element(j, null, new)
		if len(left) == 0 || !p.pairs[j].part(key).Unknown() {
			continue
		}
		if key != nil {
			p.pairs[j] = d.element(j, p.olds[left[0]], new)
			p.pairs[j].oldIndex = left[0]
			p.pairs[j].Guessed = true
			left = left[1:]
			for _, i := range left {
				doubted[i] = true
			}
			continue
		}
		guessed := d.Guessed
		for _, i := range left {
			nothingToLearn := guessed && doubted[i]
			if !nothingToLearn && d.element(j, p.olds[i], new).mayBeSame() {
				guessed = true
				doubted[i] = true
			}
		}
		p.pairs[j] = d.element(j, null, new) // anew, so that its fields are guessed too
		p.pairs[j].Guessed = guessed
	}
	for _, i := range left {
		removed := d.element(i, p.olds[i], null)
		removed.Guessed = removed.Guessed || doubted[i]
		p.pairs = append(p.pairs, removed)
	}
	return p.pairs
}

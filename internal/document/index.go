package document

import "hash/maphash"

// An index finds the elements of an array that may be a wanted one with keys
// added. Such an element has every leaf of the wanted one, where a leaf is a
// scalar or the presence of a container, together with the path to it.
type index struct {
	elements []value
	taken    []bool
	all      group
	trials   *int
}

// A group is the elements that have certain leaves.
type group struct {
	members []int32
	// byLeaf divides the members by one further leaf. It is built on first use,
	// when there were size of them.
	byLeaf map[uint64]*group
	size   int
}

// fewEnough is the size of a group whose members are cheaper to try than to divide.
const fewEnough = 4

func newIndex(elements []value, trials *int) *index {
	x := &index{elements: elements, taken: make([]bool, len(elements)), trials: trials}
	for i := range elements {
		x.all.members = append(x.all.members, int32(i))
	}
	return x
}

// take removes the first element that has the leaves of want and that accept
// agrees to. It reports whether there was one.
func (x *index) take(want value, accept func(value) bool) bool {
	g := x.narrow(want)
	for len(g.members) > 0 && x.taken[g.members[0]] {
		g.members = g.members[1:]
	}
	for _, i := range g.members {
		*x.trials++
		if *x.trials > MaxTrials {
			return false
		}
		if !x.taken[i] && accept(x.elements[i]) {
			x.taken[i] = true
			return true
		}
	}
	return false
}

// narrow returns a small group in which every match for want is.
func (x *index) narrow(want value) *group {
	g := &x.all
	for len(g.members) > fewEnough && *x.trials <= MaxTrials {
		if g.byLeaf == nil {
			x.divide(g)
		}
		smallest, size := g, g.size
		visitLeaves(want, 0, func(leaf uint64) {
			part := g.byLeaf[leaf]
			if part == nil {
				part = &group{}
			}
			if len(part.members) < size {
				smallest, size = part, len(part.members)
			}
		})
		if smallest == g {
			break
		}
		g = smallest
	}
	return g
}

func (x *index) divide(g *group) {
	g.size = len(g.members)
	g.byLeaf = make(map[uint64]*group, g.size)
	if g != &x.all {
		*x.trials += g.size
	}
	for _, i := range g.members {
		visitLeaves(x.elements[i], 0, func(leaf uint64) {
			part := g.byLeaf[leaf]
			if part == nil {
				part = &group{}
				g.byLeaf[leaf] = part
			}
			if len(part.members) == 0 || part.members[len(part.members)-1] != i {
				part.members = append(part.members, i)
			}
		})
	}
}

var leafSeed = maphash.MakeSeed()

// visitLeaves visits a hash of each leaf of v. A collision costs a trial and nothing else.
func visitLeaves(v value, path uint64, visit func(uint64)) {
	extend := func(step []byte) uint64 {
		return maphash.Comparable(leafSeed, [2]uint64{path, maphash.Bytes(leafSeed, step)})
	}
	switch {
	case v.kind() == kindOptional: // a match need not have it
	case v.scalar():
		visit(extend(v))
	case v.kind() == kindMap:
		visit(path)
		for rest := v.payload(); len(rest) > 0; {
			var key, member value
			key, member, rest = cutMember(rest)
			visitLeaves(member, extend(key), visit)
		}
	default:
		visit(path)
		for rest := v.payload(); len(rest) > 0; {
			item := first(rest)
			rest = rest[len(item):]
			if v.kind() == kindList {
				path++ // here the position is part of the path
			}
			visitLeaves(item, path, visit)
		}
	}
}

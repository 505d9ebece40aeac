package document

import (
	"bytes"
	"slices"
)

// MaxTrials bounds the pairs of unordered elements that one comparison tries.
const MaxTrials = 1_000_000

// AllowAdded returns a test of whether old is new with keys added at the paths.
func (f *Format) AllowAdded(paths []string) (func(old, new string) bool, error) {
	var rules []Rule
	for _, path := range paths {
		rules = append(rules, Rule{Effect: Added, Path: path})
	}
	root, err := compile(rules, nil)
	return func(old, new string) bool {
		return f.both(old, new, func(a, b value) bool { return (&coverage{}).covers(a, b, root) })
	}, err
}

type coverage struct{ trials int }

func (c *coverage) covers(a, b value, at *scope) bool {
	if equal := bytes.Equal(a, b); equal || at == nil || a.kind() != b.kind() || a.scalar() {
		return equal
	}
	old, new := a.items(), b.items()
	if a.kind() == kindMap {
		// Both have their keys in the same order.
		for pair := range slices.Chunk(old, 2) {
			member := at.member([]byte(pair[0].segment()))
			if len(new) > 0 && bytes.Equal(pair[0], new[0]) {
				if !c.covers(pair[1], new[1], member) {
					return false
				}
				new = new[2:]
			} else if member == nil || !member.added {
				return false
			}
		}
		return len(new) == 0
	}
	if len(old) != len(new) {
		return false
	}
	if a.kind() == kindBag || a.kind() == kindSet {
		return c.coversInAnyOrder(old, new, at.other)
	}
	for i := range old {
		element := at // a stream or a tag is no step in a path
		if a.kind() == kindList {
			element = at.element(i)
		}
		if !c.covers(old[i], new[i], element) {
			return false
		}
	}
	return true
}

// without returns the items that are left when each of others takes one like it.
func without(items, others []value) []value {
	count := make(map[string]int, len(others))
	for _, v := range others {
		count[string(v)]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(v value) bool {
		count[string(v)]--
		return count[string(v)] >= 0
	})
}

// coversInAnyOrder is greedy, so it may miss a pairing but never invents one.
func (c *coverage) coversInAnyOrder(old, new []value, at *scope) bool {
	old, new = without(old, new), without(new, old)
	// The larger element says more, so it chooses first.
	slices.SortStableFunc(new, func(a, b value) int { return len(b) - len(a) })
	for _, want := range new {
		i := slices.IndexFunc(old, func(have value) bool {
			c.trials++
			return c.trials <= MaxTrials && c.covers(have, want, at)
		})
		if i < 0 {
			return false
		}
		copy(old[1:], old[:i])
		old = old[1:]
	}
	return true
}

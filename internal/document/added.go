package document

import (
	"bytes"
	"cmp"
	"slices"
)

// AllowAdded returns a test of whether old is new with keys added at the paths.
func (f *Format) AllowAdded(paths []string) (func(old, new string) bool, error) {
	var rules []Rule
	for _, path := range paths {
		rules = append(rules, Rule{Effect: Added, Path: path})
	}
	root, err := compile(rules, nil)
	return func(old, new string) bool {
		a := f.read(old, false)
		defer writers.Put(a)
		if a.err != nil {
			return false
		}
		// A key that new sets to its default is still set: old may not have another value there.
		b := newWriter(false)
		defer writers.Put(b)
		b.keepOmitted = true
		f.encode(b, new, f.rules)
		if b.err != nil {
			return false
		}
		return (&coverage{}).covers(a.buf, b.buf, root) || bytes.Equal(a.buf, value(b.buf).sorted())
	}, err
}

type coverage struct{ trials int }

func (c *coverage) covers(a, b value, at *scope) bool {
	if b.kind() == kindOptional {
		b = b.payload()
	}
	if bytes.Equal(a, b) {
		return true
	}
	if a.kind() != b.kind() || a.scalar() {
		return false
	}
	if at == nil {
		return bytes.Equal(a, b.sorted())
	}
	if a.kind() == kindMap {
		return c.coversMembers(a.payload(), b.payload(), at)
	}
	old, new := a.items(), b.items()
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

// coversMembers compares the payloads of two maps, whose keys are in the same order.
func (c *coverage) coversMembers(old, new []byte, at *scope) bool {
	for len(old) > 0 || len(new) > 0 {
		oldKey, have, restOfOld := cutMember(old)
		newKey, want, restOfNew := cutMember(new)
		order := compareKeys(oldKey, newKey)
		switch {
		case order < 0:
			if member := at.below(oldKey); member == nil || !member.added {
				return false
			}
			old = restOfOld
		case order > 0:
			if want.kind() != kindOptional {
				return false
			}
			new = restOfNew
		default:
			if !c.covers(have, want, at.below(oldKey)) {
				return false
			}
			old = restOfOld
			new = restOfNew
		}
	}
	return true
}

// compareKeys orders keys, or unordered elements, as arrange does. Nil comes last.
func compareKeys(a, b value) int {
	switch {
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return cmp.Or(cmp.Compare(digest(a), digest(b)), bytes.Compare(a, b))
}

// withoutCommon removes the items that old and new share. Both are in canonical order.
func withoutCommon(old, new []value) (onlyOld, onlyNew []value) {
	onlyOld, onlyNew = old[:0], new[:0]
	for len(old) > 0 && len(new) > 0 {
		order := compareKeys(old[0], new[0])
		if order < 0 {
			onlyOld = append(onlyOld, old[0])
		}
		if order > 0 {
			onlyNew = append(onlyNew, new[0])
		}
		if order <= 0 {
			old = old[1:]
		}
		if order >= 0 {
			new = new[1:]
		}
	}
	return append(onlyOld, old...), append(onlyNew, new...)
}

// coversInAnyOrder is greedy, so it may miss a pairing but never invents one.
func (c *coverage) coversInAnyOrder(old, new []value, at *scope) bool {
	old, new = withoutCommon(old, new)
	// The larger element says more, so it chooses first.
	slices.SortStableFunc(new, func(a, b value) int { return len(b) - len(a) })
	index := newIndex(old, &c.trials)
	for _, want := range new {
		if !index.take(want, func(have value) bool { return c.covers(have, want, at) }) {
			return false
		}
	}
	return true
}

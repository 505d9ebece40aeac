package strategy

import (
	"slices"
	"strings"
)

// forceNew makes the SDK report a replacement.
//
// ForceNew works only on a key that the SDK sees as changed: the leaf for an
// edit, the collection for a map, a count or a set of scalars. It takes a change
// from zero to unknown for none at all; the id then carries the replacement.
func (s *settler) forceNew(dec *Decision) error {
	keys := map[*node][]string{}
	slices.Sort(s.keys)
	for _, key := range s.keys {
		n := s.root.nodeAt(key)
		if n == nil {
			continue
		}
		parts := strings.Split(key, ".")
		for n.name == "*" {
			n = n.parent
		}
		keys[n] = append(keys[n], strings.Join(parts[:strings.Count(n.path, ".")+1], "."))
	}

	forced, tried := false, map[*node]bool{}
	for _, u := range dec.units {
		if u.action != Replace {
			continue
		}
		for n := u.node; n.parent != nil && !tried[n]; n = n.parent {
			tried[n] = true
			candidates := slices.Compact(keys[n])
			if n.parent == s.root && !s.has(n.name) && !n.holdsBlocks() {
				candidates = []string{n.name} // an earlier CustomizeDiff set it
			}
			if slices.ContainsFunc(candidates, func(key string) bool { return s.diff.ForceNew(key) == nil }) {
				forced = true
				break
			}
		}
	}
	if forced || len(dec.root.scope.forced) > 0 {
		return nil
	}
	// Without an id in the schema every attribute has a flag, which has replaced.
	_ = s.diff.SetNewComputed("id")
	return nil
}

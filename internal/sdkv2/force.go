package sdkv2

import (
	"maps"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// forceNew makes the SDK report the replacement that the rules ask for.
//
// ForceNew makes the SDK diff the attribute again, from a view that has lost
// unknown values and muddles nested sets. It may then report nothing, and no error
// either. Where that can happen, an unknown id carries the replacement.
func (f *forecast) forceNew(decision *decide.Decision) error {
	byRule := slices.ContainsFunc(decision.Values, func(v decide.ChangedValue) bool { return v.Action == decide.Replace })
	if sure := f.flagChanges(decision); sure || !byRule {
		return nil
	}
	return f.diff.SetNewComputed("id")
}

// flagChanges calls ForceNew for each change that replaces, and reports whether one
// of the calls is sure to work.
func (f *forecast) flagChanges(decision *decide.Decision) (sure bool) {
	keys := f.forceableKeys()
	tried := map[*tree.Node]bool{}
	readable := map[*tree.Node]bool{}
	for _, value := range decision.Values {
		top := value.Node.Top()
		if value.Action != decide.Replace || tried[value.Node] {
			continue
		}
		if _, known := readable[top]; !known {
			readable[top] = f.readable(top)
		}
		if !readable[top] {
			continue
		}
		flagged := f.flagNearest(value.Node, keys, tried)
		plainScalar := value.Node.Kind == tree.Scalar && !value.Node.Inside((*tree.Node).Unordered)
		known := tree.Present(value.New) && decision.Resource.Field(top).New.IsWhollyKnown()
		if flagged == value.Node && plainScalar && known {
			sure = true
		}
	}
	return sure
}

// flagNearest calls ForceNew for n, or else for what encloses it. It returns the
// node that took the flag, or nil.
func (f *forecast) flagNearest(n *tree.Node, keys map[*tree.Node][]string, tried map[*tree.Node]bool) *tree.Node {
	for ; !n.IsRoot() && !tried[n]; n = n.Parent {
		tried[n] = true
		candidates := slices.Compact(keys[n])
		if n == n.Top() && !f.prefixes[n.Name] && !n.HoldsBlocks() {
			candidates = []string{n.Name} // an earlier CustomizeDiff set it
		}
		if slices.ContainsFunc(candidates, func(key string) bool { return f.diff.ForceNew(key) == nil }) {
			return n
		}
	}
	return nil
}

// forceableKeys returns the keys that ForceNew accepts for each attribute. A key
// must be one that the SDK sees as changed: the leaf for an edit, and the
// collection for a map, a count or scalars.
func (f *forecast) forceableKeys() map[*tree.Node][]string {
	keys := map[*tree.Node][]string{}
	for _, key := range slices.Sorted(maps.Keys(f.keys)) {
		n := nodeAt(f.Root, key)
		if n == nil {
			continue
		}
		n = n.Attribute()
		depth := strings.Count(n.Path, ".") + 1
		keys[n] = append(keys[n], strings.Join(strings.Split(key, ".")[:depth], "."))
	}
	return keys
}

// readable reports whether the SDK can read a top-level attribute back from its
// diff. It panics on some sets that lose a block.
func (f *forecast) readable(top *tree.Node) bool {
	if !top.Has((*tree.Node).IsSet) {
		return true
	}
	_, err := guard.Value(func() any { return f.diff.Get(top.Name) })
	return err == nil
}

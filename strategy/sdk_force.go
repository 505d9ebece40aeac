package strategy

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/verdict"
)

// forceNew makes the SDK report a replacement.
//
// ForceNew makes the SDK diff the attribute again, from a view that has lost
// unknown values and muddles nested sets. It may then report nothing, and no
// error either. Where that can happen an unknown id carries the replacement,
// and [Wrap] moves it back to the attributes that cause it.
func (s *settler) forceNew(dec *Decision, v *verdict.Verdict) error {
	if s.flagChanges(dec) || !slices.ContainsFunc(dec.units, func(u unit) bool { return u.action == Replace }) {
		return nil
	}
	if err := s.diff.SetNewComputed("id"); err != nil {
		return err
	}

	old := dec.root.old
	for _, r := range dec.Reasons {
		if name := r.at.node.top().name; r.Action == Replace && !r.Undecided && !slices.Contains(v.Replace, name) {
			v.Replace = append(v.Replace, name)
		}
	}
	v.Type = old.Type()
	v.Amend = func(planned cty.Value) cty.Value {
		values := planned.AsValueMap()
		for _, name := range v.Replace {
			if same := values[name].Equals(old.GetAttr(name)); !same.IsKnown() || same.False() {
				values["id"] = old.GetAttr("id")
			}
		}
		return cty.ObjectVal(values)
	}
	return nil
}

// flagChanges calls ForceNew for each change that replaces, and reports whether
// one of the calls is sure to work. The key must be one that the SDK sees as
// changed: the leaf for an edit, the collection for a map, a count or scalars.
func (s *settler) flagChanges(dec *Decision) (sure bool) {
	keys := map[*node][]string{}
	slices.Sort(s.keys)
	for _, key := range s.keys {
		n := s.root.nodeAt(key)
		if n == nil {
			continue
		}
		for n.name == "*" {
			n = n.parent
		}
		parts := strings.Split(key, ".")
		keys[n] = append(keys[n], strings.Join(parts[:strings.Count(n.path, ".")+1], "."))
	}

	tried := map[*node]bool{}
	for _, u := range dec.units {
		top := u.node.top()
		if u.action != Replace || tried[u.node] || !s.readable(top) {
			continue
		}
		for n := u.node; n.parent != nil && !tried[n]; n = n.parent {
			tried[n] = true
			candidates := slices.Compact(keys[n])
			if n == top && !s.has(n.name) && !n.holdsBlocks() {
				candidates = []string{n.name} // an earlier CustomizeDiff set it
			}
			if slices.ContainsFunc(candidates, func(key string) bool { return s.diff.ForceNew(key) == nil }) {
				sure = sure || n == u.node && n.kind == scalarKind && n.enclosing((*node).unordered) == nil &&
					present(u.new) && dec.root.field(top).new.IsWhollyKnown()
				break
			}
		}
	}
	return sure
}

// readable reports whether the SDK can read the attribute back from its diff. It
// panics on some sets that lose a block.
func (s *settler) readable(top *node) bool {
	ok, known := s.read[top]
	if !known {
		ok = !top.has((*node).isSet) || guard(func() error {
			s.diff.Get(top.name)
			return nil
		}) == nil
		s.read[top] = ok
	}
	return ok
}

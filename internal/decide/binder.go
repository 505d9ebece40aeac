package decide

import (
	"slices"

	"github.com/inplace/inplace/internal/tree"
)

// A binder fills in a table from a spec.
type binder struct {
	*Table
	*Mistakes
	spec Spec
}

func (b *binder) resolve(what string, imported bool, paths ...string) []tree.Pattern {
	return b.Resolve(b.Root, what, imported, paths...)
}

func (b *binder) addRule(rule *boundRule) {
	n := rule.pattern.Node
	n.Watched = true
	b.rules = append(b.rules, rule)
	b.rulesOn[n] = append(b.rulesOn[n], rule)
}

// topLevel finds the attribute that a setting names, if it names one.
func (b *binder) topLevel(what, name string, sort Sort, imported bool) *tree.Node {
	if name == "" {
		return nil
	}
	found := b.resolve(what, imported, name)
	if len(found) == 0 {
		return nil
	}
	n := found[0].Node
	if n.Parent != b.Root {
		b.Addf("%s: %s must be a top-level attribute", what, name)
	}
	b.Report(what, sort.Check(n), false)
	return n
}

// recomputed finds the attributes that a Recomputes names.
func (b *binder) recomputed(what string, imported bool, paths []string) []tree.Pattern {
	return slices.DeleteFunc(b.resolve(what, imported, paths...), func(pattern tree.Pattern) bool {
		n := pattern.Node
		computed := n.Computed || n.ReadOnly
		if !computed && !imported {
			b.Addf("%s: cannot recompute %s, which is not computed", what, pattern)
		}
		if n.ForceNew && n.ReadOnly {
			b.Addf("%s: recomputing %s would replace the resource; drop its flag", what, pattern)
		}
		return !computed
	})
}

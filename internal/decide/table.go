package decide

import (
	"slices"

	"github.com/inplace/inplace/internal/tree"
)

// A Table is a [Spec] that was checked against a schema. It is safe for
// concurrent use.
type Table struct {
	tree.Schema
	Noun     string
	Describe bool
	States   States
	// Actual and Desired hold the power state, and Recovery the marker. Each may
	// be nil.
	Actual, Desired, Recovery *tree.Node

	// Remembers says that some rule needs a record of the applied config.
	Remembers bool

	// Doubts are what looks like a mistake, although the table works with it.
	Doubts []string

	defaultAction Action
	imported      bool
	powerValues   map[string]Power
	rules         []*boundRule
	rulesOn       map[*tree.Node][]*boundRule
	overridden    map[*tree.Node]bool // rules on what encloses these do not reach them
	reverts       map[*tree.Node]Revert
	notices       []*boundRule
	limits        []Limit
	effects       []boundEffect
	observing     *Table // the same, for a host that runs its own flags
}

// A boundRule is a rule whose paths were found in the schema.
type boundRule struct {
	Rule
	pattern    tree.Pattern
	recomputed []tree.Pattern
	flag       bool // it stands for a ForceNew flag
}

type boundEffect struct {
	StopEffect
	consent    *tree.Node
	recomputed []tree.Pattern
}

// always reports whether the rule matches every change of its node.
func (r *boundRule) always() bool { return !r.When.IsSet() && len(r.pattern.Only) == 0 }

// impliedRule returns a rule that nobody wrote: a flag's, or the default's.
func impliedRule(n *tree.Node, a Action) *boundRule {
	rule := Rule{Path: n.Path, Action: a}
	switch a {
	case Stop:
		rule.Reason = "it cannot be changed without downtime"
	case Replace:
		rule.Reason = "it cannot be changed in place"
	case Refuse:
		rule.Reason = "it cannot be changed"
	}
	return &boundRule{Rule: rule, pattern: tree.Pattern{Node: n}}
}

// reaching returns the rules that can match a change of n: its own, and those on
// what encloses it.
func (t *Table) reaching(n *tree.Node) []*boundRule {
	var rules []*boundRule
	for ; n != nil; n = n.Parent {
		rules = append(rules, t.rulesOn[n]...)
		if t.overridden[n] {
			break
		}
	}
	return rules
}

// alwaysMatched reports whether some rule matches every change of n.
func (t *Table) alwaysMatched(n *tree.Node) bool {
	return slices.ContainsFunc(t.reaching(n), (*boundRule).always)
}

// baseAction returns what a change of n costs when no condition holds.
func (t *Table) baseAction(n *tree.Node) Action {
	if !t.alwaysMatched(n) {
		return t.defaultAction
	}
	action := None
	for _, rule := range t.reaching(n) {
		if rule.always() {
			action = max(action, rule.Action)
		}
	}
	return action
}

// neverInPlace reports whether a rule replaces or refuses every change of n.
func (t *Table) neverInPlace(n *tree.Node) bool {
	return t.alwaysMatched(n) && t.baseAction(n) >= Replace
}

// Can reports whether some change of the leaf n has action a.
func (t *Table) Can(n *tree.Node, a Action) bool {
	base := t.baseAction(n)
	if a < base && t.alwaysMatched(n) {
		return false
	}
	return a == base || slices.ContainsFunc(t.reaching(n), func(rule *boundRule) bool { return rule.Action == a })
}

// RuleCan is Can for an author's own rules alone, with no flag and no default.
func (t *Table) RuleCan(n *tree.Node, a Action) bool {
	own := func(rule *boundRule) bool { return !rule.flag && rule.Action == a }
	return t.Can(n, a) && slices.ContainsFunc(t.reaching(n), own)
}

// SpeaksOf reports whether the table has anything of its own to say about a change
// at or below n. Where it has not, the host's plan stands as it is.
func (t *Table) SpeaksOf(n *tree.Node) bool {
	own := func(rule *boundRule) bool { return !rule.flag || TakesOverFlag(rule.pattern.Node) }
	return t.defaultAction > Live || n.Has(func(part *tree.Node) bool { return slices.ContainsFunc(t.reaching(part), own) })
}

// MayReplace reports whether the table can replace the resource for a change at or
// below n, where the host would not.
func (t *Table) MayReplace(n *tree.Node) bool {
	return slices.ContainsFunc(t.Leaves(n), func(leaf *tree.Node) bool { return t.observing.Can(leaf, Replace) })
}

// TakesOverFlag reports whether a rule such as Key or Same changes what counts as a
// change of n, so that the host cannot be left to run its flag.
func TakesOverFlag(n *tree.Node) bool {
	comparedOtherwise := func(outer *tree.Node) bool {
		return outer.Key != nil || outer.Lenient() || (outer.IsSet() && outer.Has((*tree.Node).Lenient))
	}
	planned := func(part *tree.Node) bool { return part.Lenient() || part.Reverts }
	return n.Flagged() && (n.Has(planned) || n.Inside(comparedOtherwise))
}

// InPlaceElements says where the leaf n can change in place. Each entry is a
// [tree.Pattern]'s Only: a nil one stands for every element.
func (t *Table) InPlaceElements(n *tree.Node) []map[*tree.Node]string {
	if t.baseAction(n).InPlace() {
		return []map[*tree.Node]string{nil}
	}
	var elements []map[*tree.Node]string
	for _, rule := range t.reaching(n) {
		if rule.Action.InPlace() {
			elements = append(elements, rule.pattern.Only)
		}
	}
	return elements
}

// Leaves returns the leaves at or below n that can change: the configurable ones,
// and the read-only ones that a rule is for.
func (t *Table) Leaves(n *tree.Node) []*tree.Node {
	onReadOnly := func(rule *boundRule) bool { return rule.pattern.Node.ReadOnly }
	var leaves []*tree.Node
	n.Walk(func(leaf *tree.Node) {
		if !leaf.IsLeaf() {
			return
		}
		if !leaf.ReadOnly || slices.ContainsFunc(t.reaching(leaf), onReadOnly) {
			leaves = append(leaves, leaf)
		}
	})
	return leaves
}

// MayRecompute reports whether the table itself can plan n as unknown.
func (t *Table) MayRecompute(n *tree.Node) bool {
	isNode := func(pattern tree.Pattern) bool { return pattern.Node == n }
	byRule := func(rule *boundRule) bool { return slices.ContainsFunc(rule.recomputed, isNode) }
	byStop := func(effect boundEffect) bool { return slices.ContainsFunc(effect.recomputed, isNode) }
	return n == t.Actual || n == t.Recovery || slices.ContainsFunc(t.rules, byRule) || slices.ContainsFunc(t.effects, byStop)
}

// HasStopEffects reports whether a stop can cost more than uptime.
func (t *Table) HasStopEffects() bool { return len(t.effects) > 0 }

// change returns the change of the whole resource.
func (t *Table) change(in tree.Input, scope *Scope) Change {
	return Change{t.Compare(in), scope, t.imported}
}

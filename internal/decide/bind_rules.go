package decide

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/tree"
)

func (b *binder) bindRules() {
	if !b.defaultAction.valid() {
		b.Addf("Default: %v is not an action", b.defaultAction)
	}
	var costs, leftOut []*boundRule
	holders := map[slot]Rule{}
	for _, rule := range b.spec.Rules {
		if b.keepsImplicitID(rule) {
			continue
		}
		what := "rule on " + rule.Path
		rule = b.withCountOfMap(b.withPlaceholders(what, rule))
		if rule.Warns && rule.Action != Live {
			b.Addf("%s: Warn needs a Live rule; a costlier one shows its own reason", what)
		}
		pricing := rule.Depth != "" || rule.Recomputes != nil || rule.EvenIfUnknown
		for _, pattern := range b.patternsOf(what, rule) {
			switch {
			case rule.Kind == CostRule:
				b.checkCostRule(what, rule, pattern.Node)
				costs = append(costs, &boundRule{Rule: rule, pattern: pattern, recomputed: b.recomputed(what, rule.Imported, rule.Recomputes)})
			case rule.Kind == NoticeRule:
				b.bindNotice(what, rule, pattern)
			case len(pattern.Only) > 0:
				b.Addf("%s: %s for every element; use *", what, rule.Kind.holds())
			case rule.Kind == AwaitRule:
				b.bindAwait(what, rule, pattern.Node)
			case pricing:
				b.Addf("%s: To, Recomputes and EvenIfUnknown need a rule made with On", what)
			case rule.Kind == KeyRule:
				b.bindKey(what, rule, pattern.Node, holders)
			case rule.Kind == SameRule:
				b.bindSame(what, rule, pattern.Node, holders)
			case rule.Kind.isAboutLeavingOut():
				leftOut = append(leftOut, &boundRule{Rule: rule, pattern: pattern})
			default:
				b.bindTrait(what, rule, pattern.Node)
			}
		}
	}
	for _, rule := range leftOut { // once it is known which blocks have a key
		b.bindLeftOut("rule on "+rule.Path, rule.Rule, rule.pattern.Node, holders)
	}
	b.checkStable()
	for _, rule := range b.applyOverrides(costs) {
		b.addRule(rule)
		b.checkReachable(rule)
	}
}

var placeholder = regexp.MustCompile(`\{\s*[A-Za-z_]+\s*\}`)

// withPlaceholders reads "{New}" or "{ old }" in a reason as it was meant, and casts
// doubt on any other word in braces.
func (b *binder) withPlaceholders(what string, rule Rule) Rule {
	if !strings.Contains(rule.Reason, "{") {
		return rule
	}
	quotable := false
	if found, err := b.Root.Resolve(rule.Path, rule.Imported); err == nil {
		quotable = found.Node.Kind == tree.Scalar && !found.Node.Sensitive
	}
	rule.Reason = placeholder.ReplaceAllStringFunc(rule.Reason, func(written string) string {
		meant := strings.ToLower(strings.Join(strings.Fields(written), ""))
		known := meant == "{old}" || meant == "{new}"
		if known && (quotable || written == meant) {
			return meant
		}
		b.Doubts = append(b.Doubts, fmt.Sprintf("%s: its reason has %s, which is shown as it is; only {old} and {new} stand for values", what, written))
		return written
	})
	return rule
}

// withCountOfMap reads a path such as "tags.%" as SDK v2 does: the number of entries.
func (b *binder) withCountOfMap(rule Rule) Rule {
	path, counts := strings.CutSuffix(rule.Path, ".%")
	if !counts || rule.Kind != CostRule || rule.When.IsSet() {
		return rule
	}
	if found, err := b.Root.Resolve(path, rule.Imported); err == nil && found.Node.Kind == tree.Map {
		rule.Path = path
		rule.When = countChanges
		rule.When.Text = "the number of entries changes"
	}
	return rule
}

// applyOverrides drops the rules that an override takes the place of.
func (b *binder) applyOverrides(rules []*boundRule) []*boundRule {
	var overrides []tree.Pattern
	for _, rule := range rules {
		if !rule.Override {
			continue
		}
		overrides = append(overrides, rule.pattern)
		if len(rule.pattern.Only) == 0 {
			b.overridden[rule.pattern.Node] = true
		}
	}
	return slices.DeleteFunc(rules, func(rule *boundRule) bool {
		return !rule.Override && slices.ContainsFunc(overrides, func(override tree.Pattern) bool {
			sameElements := len(override.Only) == 0 || maps.Equal(override.Only, rule.pattern.Only)
			return sameElements && rule.pattern.Node.Within(override.Node)
		})
	})
}

// checkReachable reports a rule that could never match.
func (b *binder) checkReachable(rule *boundRule) {
	if set := hidingSet(rule.pattern.Node); set != nil && rule.Action != None {
		b.Addf("rule on %s: the Set function of %s ignores it, so the SDK would plan no change; hash it too, or drop the function", rule.Path, set.Path)
	}
	for element := range rule.pattern.Only {
		if element.Parent.Key != nil {
			b.Addf("rule on %s: %s has a key, so its blocks have no index; use *", rule.Path, element.Parent.Path)
		} else if element.Parent.AnyOrder {
			b.Addf("rule on %s: %s is unordered, so its elements have no index; use *", rule.Path, element.Parent.Path)
		}
	}
}

// hidingSet returns the set whose own hash leaves n out, or nil. The host compares
// a set's blocks only if their hashes differ.
func hidingSet(n *tree.Node) *tree.Node {
	for ; n != n.Top(); n = n.Parent {
		set := n.Parent.Parent
		if set.HashIgnores != nil && !n.ReadOnly && set.HashIgnores(n) {
			return set
		}
	}
	return nil
}

// A slot is where a node keeps its one Key, its one Same or its one RevertTo.
type slot struct {
	node *tree.Node
	kind RuleKind
}

// A precedence says which of two rules for one slot holds.
type precedence int

const (
	importedRule precedence = iota
	authorsRule
	overridingRule
)

func (r Rule) precedence() precedence {
	switch {
	case r.Override:
		return overridingRule
	case r.Imported:
		return importedRule
	}
	return authorsRule
}

// claim reports whether rule now holds its slot of n.
func (b *binder) claim(what string, rule Rule, n *tree.Node, holders map[slot]Rule) bool {
	at := slot{n, rule.Kind}
	rival, taken := holders[at]
	if taken && rival.precedence() > rule.precedence() {
		return false
	}
	bothAuthors := taken && rival.precedence() == authorsRule && rule.precedence() == authorsRule
	repeated := rule.Kind == KeyRule && rule.Key == rival.Key
	if bothAuthors && !repeated {
		b.Addf("%s: it has %s already; drop one, or use Override", what, rule.Kind.rivals())
	}
	holders[at] = rule
	return true
}

func (b *binder) bindKey(what string, rule Rule, n *tree.Node, holders map[slot]Rule) {
	if !n.HoldsBlocks() || n.Kind == tree.Map {
		b.Addf("%s: a key needs a list or set of blocks", what)
		return
	}
	for _, pattern := range b.Resolve(n.Elem, what, rule.Imported, rule.Key) {
		key := pattern.Node
		configurable := !key.ReadOnly || n.ReadOnly
		if key.Parent != n.Elem || !configurable {
			b.Addf("%s: the key %s must be a configurable field of the block itself", what, rule.Key)
		} else if b.claim(what, rule, n, holders) {
			b.Report(what, AScalar.Check(key), false)
			n.Key = key
		}
	}
}

func (b *binder) bindSame(what string, rule Rule, n *tree.Node, holders map[slot]Rule) {
	if n.Elem != nil {
		n = n.Elem
	}
	b.Report(what, AString.Check(n), false)
	if rule.Same == nil {
		b.Addf("%s: Same needs a comparer", what)
	} else if b.claim(what, rule, n, holders) {
		n.Same = rule.Same
	}
}

func (b *binder) checkCostRule(what string, rule Rule, n *tree.Node) {
	b.Report(what, rule.When.Suits(n), rule.Imported)
	if strings.HasSuffix(rule.Path, ".%") {
		b.Doubts = append(b.Doubts, what+`: with a condition, % is a key like any other; write "*" for every entry`)
	}
	shown := rule.Action >= Stop || rule.Warns
	if shown && strings.TrimSpace(rule.Reason) == "" {
		b.Addf("%s: give the user a reason", what)
	}
	quotes := strings.Contains(rule.Reason, "{old}") || strings.Contains(rule.Reason, "{new}")
	quotable := n.Kind == tree.Scalar && !n.Sensitive
	if quotes && !quotable && !rule.Imported {
		b.Addf("%s: a reason can quote only a string, number or bool that is not sensitive", what)
	}
	deepStop := rule.Action == Stop && b.States.Down(rule.Depth)
	if rule.Depth != "" && !deepStop {
		b.Addf("%s: To(%q) needs a Stop rule and a state listed in DeeperStops", what, rule.Depth)
	}
	if n.WriteOnly && rule.Action >= Stop && !rule.Imported {
		b.Addf("%s: a write-only attribute never changes; put the rule on the attribute that versions it", what)
	}
	if rule.EvenIfUnknown && rule.Action != Replace {
		b.Addf("%s: EvenIfUnknown needs a Replace rule", what)
	}
}

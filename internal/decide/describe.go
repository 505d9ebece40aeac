package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/tree"
)

var (
	withoutValues = strings.NewReplacer("{old}", "the old value", "{new}", "the new value").Replace
	markdownCell  = strings.NewReplacer("|", `\|`, "\n", " ", "<", `\<`).Replace
)

// Markdown renders the rules as a table, followed by what is no change, what
// an update keeps, and what a stop loses.
func (t *Table) Markdown() string {
	rules := slices.Clone(t.rules)
	slices.SortStableFunc(rules, func(a, b *boundRule) int {
		return cmp.Or(cmp.Compare(a.pattern.String(), b.pattern.String()), cmp.Compare(a.Action, b.Action))
	})
	var out strings.Builder
	out.WriteString("| attribute | when | action | why |\n|---|---|---|---|\n")
	for _, rule := range rules {
		action := rule.Action.String()
		if rule.Depth != "" {
			action += " (" + string(rule.Depth) + ")"
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n",
			markdownCell(rule.pattern.String()), markdownCell(rule.When.Text), action, markdownCell(withoutValues(rule.Reason)))
	}
	if t.defaultAction != None {
		fmt.Fprintf(&out, "| any other | | %v | |\n", t.defaultAction)
	}
	t.Root.Walk(func(n *tree.Node) {
		for _, sentence := range t.traits(n, "`"+n.Path+"`") {
			out.WriteString("\n" + sentence + "\n")
		}
	})
	var kept []string
	t.Root.Walk(func(n *tree.Node) {
		if n.Keeps && !n.Parent.Keeps {
			kept = append(kept, "`"+n.Path+"`")
		}
	})
	if len(kept) > 0 {
		out.WriteString("\nAfter an import, what the config leaves out of these stays as it is: " + strings.Join(kept, ", ") + ".\n")
	}
	for _, effect := range t.effects {
		if effect.Loses == "" {
			continue
		}
		out.WriteString("\nA stop loses " + effect.Loses + whenClause(effect.When) + ".")
		if effect.consent != nil {
			fmt.Fprintf(&out, " It is refused unless `%s` is true.", effect.consent.Path)
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Description returns sentences on what changing the attribute at path costs, on what is
// no change of it, and on whether an update keeps it.
func (t *Table) Description(path string) string {
	found, err := t.Root.Resolve(path, false)
	if err != nil {
		return ""
	}
	return strings.Join(append(t.costs(found.Node), t.traits(found.Node, "this")...), " ")
}

// traits returns sentences on the rules for an attribute that are about its values.
func (t *Table) traits(n *tree.Node, subject string) []string {
	if n.IsElement() {
		return nil
	}
	var sentences []string
	if n.Has(func(part *tree.Node) bool { return part.SameByType && part.Attribute() == n }) {
		sentences = append(sentences, "Another spelling of "+subject+" is no change.")
	}
	if n.Has(func(part *tree.Node) bool { return part.AnyOrder && part.Attribute() == n }) {
		sentences = append(sentences, "Reordering "+subject+" is no change.")
	}
	if n.EmptyIsNull && !n.Computed && !n.HasDefault {
		sentences = append(sentences, "Leaving "+subject+" out is the same as setting it to `"+emptyText(n)+"`.")
	}
	if n.ZeroIsUnset {
		sentences = append(sentences, "Setting "+subject+" to `"+emptyText(n)+"` is the same as leaving it out.")
	}
	if n.Reverts {
		sentences = append(sentences, "Removing "+subject+" from an applied config returns it to its default.")
	}
	if n.Stable && !n.Inside(func(outer *tree.Node) bool { return outer.Stable && outer.ReadOnly }) {
		keeps := "An update does not recompute " + subject + "."
		if t.MayRecompute(n) {
			keeps = "Only some updates recompute " + subject + "."
		}
		sentences = append(sentences, keeps)
	}
	return sentences
}

// emptyText spells the empty value of n as a config does.
func emptyText(n *tree.Node) string {
	switch {
	case n.Kind == tree.Map:
		return "{}"
	case n.Elem != nil:
		return "[]"
	}
	text := tree.Text(n.Zero())
	return cmp.Or(text, `""`)
}

// costs returns sentences on the changes of an attribute that cost more than Live.
func (t *Table) costs(attribute *tree.Node) []string {
	if attribute.ReadOnly {
		return nil
	}
	value := cmp.Or(attribute.Elem, attribute)
	verbs := map[Action]string{Stop: "stops the " + t.Noun, Replace: "replaces the " + t.Noun, Refuse: "is refused"}
	var sentences []string
	base := None
	if value.IsLeaf() || t.alwaysMatched(value) {
		base = t.baseAction(value)
	}
	if base >= Stop {
		sentences = append(sentences, "Changing this "+verbs[base]+".")
	}
	for _, rule := range t.reaching(value) {
		own := rule.pattern.Node == value || rule.pattern.Node == attribute
		costsMore := rule.Action >= Stop && rule.Action > base
		if !own || rule.always() || !costsMore {
			continue
		}
		subject := "this"
		if len(rule.pattern.Only) > 0 {
			subject = "`" + rule.pattern.String() + "`"
		}
		sentences = append(sentences, "Changing "+subject+" "+verbs[rule.Action]+whenClause(rule.When)+".")
	}
	return sentences
}

func whenClause(c Condition) string {
	if c.Text == "" {
		return ""
	}
	return " when " + c.Text
}

package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var (
	withoutValues = strings.NewReplacer("{old}", "the old value", "{new}", "the new value").Replace
	markdownCell  = strings.NewReplacer("|", `\|`, "\n", " ", "<", `\<`).Replace
)

// Markdown renders the rules as a table, followed by what a stop loses.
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

// Description returns sentences on what changing the attribute at path costs.
func (t *Table) Description(path string) string {
	found, err := t.Root.Resolve(path, false)
	if err != nil || found.Node.ReadOnly {
		return ""
	}
	attribute := found.Node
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
	return strings.Join(sentences, " ")
}

func whenClause(c Condition) string {
	if c.Text == "" {
		return ""
	}
	return " when " + c.Text
}

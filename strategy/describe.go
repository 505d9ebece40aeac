package strategy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var plainValues = strings.NewReplacer("{old}", "the old value", "{new}", "the new value")

// Markdown renders the rules as a table for the provider's docs, followed by
// what a stop loses.
func (d *Decider) Markdown() string {
	rules := slices.Clone(d.rules)
	slices.SortStableFunc(rules, func(a, b *boundRule) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.action, b.action))
	})
	cell := strings.NewReplacer("|", `\|`, "\n", " ", "<", `\<`).Replace
	var b strings.Builder
	b.WriteString("| attribute | when | action | why |\n|---|---|---|---|\n")
	for _, r := range rules {
		action := r.action.String()
		if r.depth != "" {
			action += " (" + string(r.depth) + ")"
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", cell(r.String()), cell(r.when.text), action, cell(plainValues.Replace(r.reason)))
	}
	if d.table.Default != None {
		fmt.Fprintf(&b, "| any other | | %v | |\n", d.table.Default)
	}
	for _, e := range d.effects {
		if e.Loses == "" {
			continue
		}
		b.WriteString("\nA stop loses " + e.Loses + when(e.When.text) + ".")
		if e.consent != nil {
			fmt.Fprintf(&b, " It is refused unless `%s` is true.", e.consent.path)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// Description returns sentences on what changing the attribute at path costs,
// such as "Changing this stops the instance." It is empty for an attribute that
// always changes live, and for a path that does not exist.
func (d *Decider) Description(path string) string {
	pt, err := d.root.resolve(path, false)
	if err != nil || pt.node.readOnly {
		return ""
	}
	n := pt.node
	if n.elem != nil {
		n = n.elem
	}
	verbs := map[Action]string{Stop: "stops the " + d.table.Noun, Replace: "replaces the " + d.table.Noun, Refuse: "is refused"}
	var sentences []string
	floor := None
	if n.isLeaf() || slices.ContainsFunc(n.reaching(), (*boundRule).always) {
		if floor, _ = d.floor(n); floor >= Stop {
			sentences = append(sentences, "Changing this "+verbs[floor]+".")
		}
	}
	for _, r := range n.reaching() {
		own := r.node == n || r.node == pt.node
		if !own || r.always() || r.action < Stop || r.action <= floor {
			continue
		}
		subject := "this"
		if len(r.only) > 0 {
			subject = "`" + r.String() + "`"
		}
		sentences = append(sentences, "Changing "+subject+" "+verbs[r.action]+when(r.when.text)+".")
	}
	return strings.Join(sentences, " ")
}

func when(condition string) string {
	if condition == "" {
		return ""
	}
	return " when " + condition
}

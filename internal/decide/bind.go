package decide

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/tree"
)

// Bind checks a spec against a schema, which it writes the spec's keys, names and
// comparers into. The table is fit for use only if there are no mistakes.
func Bind(spec Spec, schema tree.Schema, marks Marks) (*Table, *Mistakes) {
	table := &Table{
		Schema:        schema,
		Noun:          cmp.Or(spec.Noun, "resource"),
		Describe:      spec.Describe,
		defaultAction: spec.Default,
		imported:      spec.imported(),
		powerValues:   spec.Power.Values,
		rulesOn:       map[*tree.Node][]*boundRule{},
		reverts:       map[*tree.Node]Revert{},
		overridden:    map[*tree.Node]bool{},
	}
	b := &binder{Table: table, Mistakes: new(Mistakes), spec: spec}
	b.bindMarks(marks)
	b.bindNames()
	b.bindPower()
	b.bindRules()
	b.bindFlags()
	b.checkCoverage()
	b.bindLimits()
	table.leaveFlagsToHost(Live, Condition{})
	return table, b.Mistakes
}

func (b *binder) bindMarks(marks Marks) {
	for _, pattern := range b.resolve("ReadOnly", false, marks.ReadOnly...) {
		pattern.Node.Walk(func(n *tree.Node) { n.ReadOnly = true })
	}
	for _, pattern := range b.resolve("Sensitive", false, marks.Sensitive...) {
		pattern.Node.Walk(func(n *tree.Node) { n.Sensitive = true })
	}
	for _, pattern := range b.resolve("Computed", false, marks.Computed...) {
		pattern.Node.Computed = true
	}
	for _, pattern := range b.resolve("ForceNew", false, marks.ForceNew...) {
		pattern.Node.ForceNew = true
	}
}

func (b *binder) bindNames() {
	// In sorted order a block is renamed before its fields.
	for _, path := range slices.Sorted(maps.Keys(b.spec.Names)) {
		b.bindName(path, b.spec.Names[path])
	}
}

// bindName makes the last part of path an alias of the schema's own name.
func (b *binder) bindName(path, own string) {
	what := `Names["` + path + `"]`
	mentions := b.spec.mentions()
	atOrBelow := func(mention string) bool { return mention == path || strings.HasPrefix(mention, path+".") }
	if !slices.ContainsFunc(mentions, atOrBelow) {
		b.Addf("%s: the table says nothing about %s%s", what, path, tree.Suggest(path, mentions))
	}
	block, alias := b.Root, path
	if dot := strings.LastIndex(path, "."); dot >= 0 {
		found := b.resolve(what, false, path[:dot])
		if len(found) == 0 {
			return
		}
		block, alias = found[0].Node, path[dot+1:]
	}
	if own != "" && block.Field(own) == nil {
		b.Report(what, &tree.MissingError{Below: block, Path: own}, false)
		return
	}
	if block.Aliases == nil {
		block.Aliases = map[string]*tree.Node{}
	}
	block.Aliases[alias] = block.Field(own)
}

var powerName = regexp.MustCompile(`^[a-z0-9_]{1,40}$`)

func (b *binder) bindPower() {
	b.States = States{Running, Suspended, Stopped}
	for _, p := range b.spec.DeeperStops {
		taken := b.States.Steady(p) || p == Changing || p == AnyPower
		if taken || !powerName.MatchString(string(p)) {
			b.Addf("DeeperStops: %q must be a new name of lower-case letters, digits and underscores", p)
		}
		b.States = append(b.States, p)
	}
	power := b.spec.Power
	for _, value := range slices.Sorted(maps.Keys(power.Values)) {
		if p := power.Values[value]; !b.States.Steady(p) && p != Changing {
			b.Addf("Power.Values[%q]: %q is not a power state", value, p)
		}
	}
	b.Actual = b.topLevel("Power.Actual", power.Actual, AString, power.Imported)
	b.Desired = b.topLevel("Power.Desired", power.Desired, AString, power.Imported)
	b.Recovery = b.topLevel("Recovery", b.spec.Recovery, AString, false)
	if b.Recovery != nil && !b.Recovery.ReadOnly {
		b.Addf("Recovery: %s must be computed and not configurable", b.spec.Recovery)
	}
	for _, effect := range b.spec.OnStop {
		b.Report("OnStop", effect.When.Suits(b.Root), effect.Imported)
		b.effects = append(b.effects, boundEffect{
			StopEffect: effect,
			consent:    b.topLevel("OnStop", effect.Consent, ABool, effect.Imported),
			recomputed: b.recomputed("OnStop", effect.Imported, effect.Recomputes),
		})
	}
}

// checkCoverage reports each configurable attribute that a change of could find
// no rule for.
func (b *binder) checkCoverage() {
	if b.defaultAction != None {
		return
	}
	for _, leaf := range b.Leaves(b.Root) {
		switch path := leaf.Attribute().Path; {
		case leaf.ReadOnly || b.alwaysMatched(leaf):
		case len(b.reaching(leaf)) > 0:
			b.Addf("%s: no rule applies when its conditions do not hold; add one without a condition, or set Default", path)
		default:
			b.Addf("%s: no rule says what a change costs; add one, or set Default", path)
		}
	}
}

func (b *binder) bindLimits() {
	for _, limit := range b.spec.Limits {
		if limit.Action != Stop && limit.Action != Replace {
			b.Addf("ceiling: only Stop and Replace can be forbidden, not %v", limit.Action)
		}
		b.Report("ceiling", limit.When.Suits(b.Root), limit.Imported)
		if limit.Attribute != "" {
			pattern, err := b.Root.Resolve(limit.Attribute, limit.Imported)
			if err != nil {
				continue // the condition has reported it, unless the ceiling is imported
			}
			limit.Advice = strings.ReplaceAll(limit.Advice, "{name}", pattern.String())
		}
		b.limits = append(b.limits, limit)
	}
}

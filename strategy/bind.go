package strategy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Decider is a [Table] checked against a schema. It is safe for concurrent
// use.
type Decider struct {
	table  Table
	root   *node
	sdk    bool
	depths depths
	rules  []*boundRule

	limits                    []limit
	effects                   []boundEffect
	actual, desired, recovery *node

	// outline lists the steps for the plan's warning. A planner sets it.
	outline func(*Decision) ([]string, error)
}

type boundRule struct {
	Rule
	pattern
	recomputed []pattern
}

type boundEffect struct {
	StopEffect
	consent    *node
	recomputed []pattern
}

// A binder gathers an author's mistakes, to report them all at once.
type binder struct {
	*Decider
	errs []error
}

func (b *binder) failf(format string, args ...any) {
	b.errs = append(b.errs, fmt.Errorf(format, args...))
}

// report records err, unless it says only that an optional part has nothing to
// apply to.
func (b *binder) report(what string, err error, optional bool) {
	if all, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range all.Unwrap() {
			b.report(what, err, optional)
		}
	} else if err != nil && (!optional || !errors.As(err, new(*missingError))) {
		b.failf("%s: %w", what, err)
	}
}

// Bind checks t against a shape and reports every mistake at once: a path that
// does not exist, a condition of the wrong type, a configurable attribute with
// no rule and no default, a ForceNew flag that contradicts a rule.
//
// For an SDK v2 resource, [Table.Attach] does this and the rest.
func (t Table) Bind(s Shape) (*Decider, error) {
	b, err := t.bind(s)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(b.errs...); err != nil {
		return nil, err
	}
	return b.Decider, nil
}

// bind returns an error only if the shape is unusable.
func (t Table) bind(s Shape) (*binder, error) {
	if s.err != nil {
		return nil, s.err
	}
	if !s.Type.IsObjectType() {
		return nil, errors.New("the shape's Type must be an object")
	}
	t.Noun = cmp.Or(t.Noun, "resource")
	b := &binder{Decider: &Decider{table: t, root: newNode(nil, "", s.Type), sdk: s.sdk != nil}}
	b.bindShape(s)
	b.bindNames()
	b.bindPower()
	b.bindRules()
	b.bindFlags()
	b.checkCoverage()
	b.bindLimits()
	return b, nil
}

func (b *binder) bindShape(s Shape) {
	if b.sdk {
		b.root.adopt(s.sdk)
	}
	for _, pt := range b.patterns("ReadOnly", s.ReadOnly, false) {
		pt.node.walk(func(n *node) { n.readOnly = true })
	}
	for _, pt := range b.patterns("Sensitive", s.Sensitive, false) {
		pt.node.walk(func(n *node) { n.sensitive = true })
	}
	for _, pt := range b.patterns("Computed", s.Computed, false) {
		pt.node.computed = true
	}
	for _, pt := range b.patterns("ForceNew", s.ForceNew, false) {
		pt.node.flagged = true
	}
}

func (b *binder) patterns(what string, paths []string, optional bool) []pattern {
	var out []pattern
	for _, path := range paths {
		pt, err := b.root.resolve(path, optional)
		if b.report(what, err, optional); err == nil {
			out = append(out, pt)
		}
	}
	return out
}

// topLevel finds the attribute that a setting names, if it names one.
func (b *binder) topLevel(what, name string, w want, optional bool) *node {
	if name == "" {
		return nil
	}
	found := b.patterns(what, []string{name}, optional)
	if len(found) == 0 {
		return nil
	}
	n := found[0].node
	if n.parent != b.root {
		b.failf("%s: %s must be a top-level attribute", what, name)
	}
	b.report(what, w.check(n), false)
	return n
}

func (b *binder) bindNames() {
	// In sorted order a block is renamed before its fields.
	for _, path := range slices.Sorted(maps.Keys(b.table.Names)) {
		what, own := fmt.Sprintf("Names[%q]", path), b.table.Names[path]
		if !slices.ContainsFunc(b.table.mentions(), func(p string) bool { return p == path || strings.HasPrefix(p, path+".") }) {
			b.failf("%s: the table says nothing about %s%s", what, path, nearest(path, b.table.mentions()))
		}
		block, alias := b.root, path
		if i := strings.LastIndex(path, "."); i >= 0 {
			pt, err := b.root.resolve(path[:i], false)
			if b.report(what, err, false); err != nil {
				continue
			}
			block, alias = pt.node, path[i+1:]
		}
		if own != "" && block.byName[own] == nil {
			b.report(what, block.missing(own), false)
			continue
		}
		if block.aliases == nil {
			block.aliases = map[string]*node{}
		}
		block.aliases[alias] = block.byName[own]
	}
}

// mentions lists the paths that t names.
func (t Table) mentions() []string {
	paths := []string{t.Power.Actual, t.Power.Desired}
	for _, r := range t.Rules {
		paths = append(append(paths, r.path, r.path+".*."+r.key), r.recomputes...)
	}
	for _, e := range t.OnStop {
		paths = append(append(paths, e.Consent), e.Recomputes...)
	}
	for _, c := range t.Ceilings {
		for _, l := range c.limits {
			paths = append(paths, l.needs)
		}
	}
	return paths
}

var powerName = regexp.MustCompile(`^[a-z0-9_]{1,40}$`)

func (b *binder) bindPower() {
	t := b.table
	b.depths = depths{Running, Suspended, Stopped}
	for _, p := range t.DeeperStops {
		if !powerName.MatchString(string(p)) || b.depths.of(p) >= 0 || p == Changing || p == AnyPower {
			b.failf("DeeperStops: %q must be a new name of lower-case letters, digits and underscores", p)
		}
		b.depths = append(b.depths, p)
	}
	for _, value := range slices.Sorted(maps.Keys(t.Power.Values)) {
		if p := t.Power.Values[value]; b.depths.of(p) < 0 && p != Changing {
			b.failf("Power.Values[%q]: %q is not a power state", value, p)
		}
	}
	b.actual = b.topLevel("Power.Actual", t.Power.Actual, aString, t.Power.optional)
	b.desired = b.topLevel("Power.Desired", t.Power.Desired, aString, t.Power.optional)
	b.recovery = b.topLevel("Recovery", t.Recovery, aString, false)
	if b.recovery != nil && !b.recovery.readOnly {
		b.failf("Recovery: %s must be computed and not configurable", t.Recovery)
	}
	for _, e := range t.OnStop {
		b.report("OnStop", e.When.suits(b.root), e.optional)
		b.effects = append(b.effects, boundEffect{
			StopEffect: e,
			consent:    b.topLevel("OnStop", e.Consent, aBool, e.optional),
			recomputed: b.recomputed("OnStop", e.Recomputes, e.optional),
		})
	}
}

func (b *binder) recomputed(what string, paths []string, optional bool) []pattern {
	return slices.DeleteFunc(b.patterns(what, paths, optional), func(pt pattern) bool {
		computed := pt.node.computed || pt.node.readOnly
		if !computed && !optional {
			b.failf("%s: cannot recompute %s, which is not computed", what, pt)
		}
		if pt.node.flagged && pt.node.readOnly {
			b.failf("%s: recomputing %s would replace the resource; drop its flag", what, pt)
		}
		return !computed
	})
}

func (b *binder) bindLimits() {
	for _, c := range b.table.Ceilings {
		for _, l := range c.limits {
			if l.action != Stop && l.action != Replace {
				b.failf("ceiling: only Stop and Replace can be forbidden, not %v", l.action)
			}
			b.report("ceiling", l.when.suits(b.root), c.optional)
			if l.needs != "" {
				pt, err := b.root.resolve(l.needs, c.optional)
				if err != nil {
					continue
				}
				l.advice = strings.ReplaceAll(l.advice, "{name}", pt.String())
			}
			b.limits = append(b.limits, l)
		}
	}
}

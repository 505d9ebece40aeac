package strategy_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// TestTableReplacesExactlyWhenItSays plans random changes to random schemas, and
// compares what Terraform would do with an oracle that uses no cty, no SDK and
// nothing of the table's.
func TestTableReplacesExactlyWhenItSays(t *testing.T) {
	const schemas, changes = 120, 10
	seen := map[strategy.Action]int{}
	for seed := range uint64(schemas) {
		g := propGen{rand.New(rand.NewPCG(seed, 1))}
		root := &propAttr{fields: g.fields("", 0, false)}
		table, r := root.build()
		rig := newTableRig(t, table, r, nil)
		bare, err := engine.ForResource(t.Context(), r, nil, nil)
		require.NoError(t, err)
		if seed%2 == 0 {
			rig.Resource = bare // a table must not need the wrapper
		}
		for range changes {
			config := g.object(root)
			state := g.stored(root, config)
			config = g.edit(root, config, true)
			want := root.objectCost(state, config)
			got := rig.plan(t, root.body(state), root.body(config))
			if got.err != nil || got.cost != want || (got.Action == engine.Replace) != (want == strategy.Replace) {
				t.Errorf("seed %d: want %v; the table says %v, Terraform plans %q, error %v\n%s\nstate:\n%s\nconfig:\n%s",
					seed, want, got.cost, got.Action, got.err, root.describe(), root.body(state), root.body(config))
				break
			}
			seen[want]++
		}
	}
	t.Log(seen)
	for a := strategy.None; a <= strategy.Replace; a++ {
		require.Greater(t, seen[a], schemas*changes/20, "too few plans cost %v", a)
	}
}

// A propAttr is a random attribute with its rules.
type propAttr struct {
	name, path string
	kind       schema.ValueType
	fields     []*propAttr // of blocks; the first is the key if keyed
	keyed      bool
	single     bool
	trait      string // default, statefunc, suppressed, same, computed or flagged
	earlier    string // what an earlier CustomizeDiff does: set, clear or force
	base       strategy.Action
	when       string // the condition of a further Replace rule
	eager      bool   // that rule is EvenIfUnknown
}

// A propValue is null unless a field says otherwise.
type propValue struct {
	set, unknown bool
	text         string
	elems        []propValue
	parts        map[string]propValue // a block's fields or a map's entries
}

var (
	propTexts = map[schema.ValueType][]string{ // the first is zero, the last the default
		schema.TypeString: {"", "a", "A", "B", "b"}, schema.TypeInt: {"0", "1", "3", "2"}, schema.TypeBool: {"false", "true"},
	}
	propConditions = map[string]strategy.Condition{
		"unsets": strategy.Unsets, "was set": strategy.WasSet, "shrinks": strategy.Shrinks, "turns off": strategy.TurnsOff,
		"loses": strategy.LosesElement, "key": strategy.KeyChanges("a"), "added": strategy.Added, "removed": strategy.Removed,
	}
)

func (a *propAttr) scalar() bool { return propTexts[a.kind] != nil }
func (a *propAttr) zero() string { return propTexts[a.kind][0] }
func (a *propAttr) last() string { return propTexts[a.kind][len(propTexts[a.kind])-1] }

type propGen struct{ *rand.Rand }

func (g propGen) oneIn(n int) bool { return g.IntN(n) == 0 }

func propPick[T any](g propGen, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g propGen) fields(prefix string, depth int, anonymous bool) []*propAttr {
	var out []*propAttr
	for i := range 1 + g.IntN(3) {
		a := &propAttr{name: fmt.Sprint("f", i), base: propPick(g, strategy.Live, strategy.Live, strategy.Stop, strategy.Replace)}
		a.path, a.eager = prefix+a.name, g.oneIn(3)
		a.kind = propPick(g, schema.TypeString, schema.TypeString, schema.TypeInt, schema.TypeBool, schema.TypeMap, schema.TypeList, schema.TypeSet)
		switch {
		case depth < 2 && !anonymous && g.oneIn(2+depth):
			a.kind, a.when = propPick(g, schema.TypeList, schema.TypeSet), propPick(g, "", "", "added", "removed")
			a.keyed, a.eager = g.oneIn(2), false
			a.single, a.trait = !a.keyed && g.oneIn(3), propPick(g, "", "", "computed")
			if a.keyed {
				a.fields = []*propAttr{{name: "key", path: a.path + ".*.key", kind: schema.TypeString, base: propPick(g, strategy.Live, strategy.Stop, strategy.Replace)}}
			}
			a.fields = append(a.fields, g.fields(a.path+".*.", depth+1, a.anonymous())...)
		case a.kind == schema.TypeString:
			a.trait, a.when = propPick(g, "", "default", "statefunc", "suppressed", "same", "computed"), propPick(g, "", "unsets", "was set")
		case a.kind == schema.TypeInt:
			a.trait, a.when = propPick(g, "", "default", "computed"), propPick(g, "", "shrinks")
		case a.kind == schema.TypeBool:
			a.trait, a.when = propPick(g, "", "default", "computed"), propPick(g, "", "turns off")
		case a.kind == schema.TypeMap:
			a.when = propPick(g, "", "loses", "key")
		default:
			a.when = propPick(g, "", "loses")
		}
		switch {
		case anonymous && a.trait == "computed":
			a.trait = "" // which block it belongs to would be a matter of choice
		case depth > 0 || !a.scalar():
		case a.trait == "computed":
			a.earlier = propPick(g, "", "set", "clear", "force")
		case a.trait == "" && g.oneIn(3):
			a.trait, a.base, a.when = "flagged", strategy.Replace, ""
		}
		out = append(out, a)
	}
	return out
}

// anonymous reports whether the blocks have neither a position nor a key.
func (a *propAttr) anonymous() bool { return a.kind == schema.TypeSet && !a.keyed && !a.single }

func (a *propAttr) build() (strategy.Table, *schema.Resource) {
	var table strategy.Table
	r := tableResource(a.schema(&table))
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) (err error) {
		for _, f := range a.fields {
			switch {
			case err != nil || d.Id() == "":
			case f.earlier == "set":
				err = d.SetNew(f.name, f.goValue(f.last()))
			case f.earlier == "clear":
				err = d.Clear(f.name)
			case f.earlier == "force" && d.NewValueKnown(f.name) && d.HasChange(f.name) && d.Get(f.name) != "":
				err = d.ForceNew(f.name)
			}
		}
		return err
	}
	return table, r
}

func (a *propAttr) goValue(text string) any {
	n, _ := strconv.Atoi(text)
	return map[schema.ValueType]any{schema.TypeString: text, schema.TypeInt: n, schema.TypeBool: text == "true"}[a.kind]
}

func (a *propAttr) schema(table *strategy.Table) tableFields {
	out := tableFields{}
	add := func(r strategy.Rule) { table.Rules = append(table.Rules, r) }
	for _, f := range a.fields {
		s, on := tableAttr(f.kind), strategy.On(f.path)
		switch {
		case f.fields != nil:
			s = tableBlocks(f.kind, f.schema(table))
		case !f.scalar():
			s = tableStrings(f.kind)
		}
		out[f.name] = s
		if f.single {
			s.MaxItems = 1
		}
		if f.keyed {
			add(strategy.Key(f.path, "key"))
		}
		switch f.trait {
		case "default":
			s.Default = f.goValue(f.last())
		case "statefunc":
			s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		case "suppressed":
			s.DiffSuppressFunc = func(_, old, new string, _ *schema.ResourceData) bool {
				return old != new && strings.EqualFold(old, new)
			}
		case "same":
			add(strategy.Same(f.path, diffsuppress.CaseInsensitive()))
		case "computed":
			s.Computed = true
		case "flagged":
			s.ForceNew = true
			continue
		}
		if f.fields == nil {
			add(map[strategy.Action]strategy.Rule{strategy.Live: on.Live(), strategy.Stop: on.Stop("s"), strategy.Replace: on.Replace("r")}[f.base])
		}
		if rule := on.When(propConditions[f.when]).Replace("c"); f.when != "" && f.eager {
			add(rule.EvenIfUnknown())
		} else if f.when != "" {
			add(rule)
		}
	}
	return out
}

func (g propGen) object(a *propAttr) propValue {
	v := propValue{set: true, parts: map[string]propValue{}}
	for _, f := range a.fields {
		v.parts[f.name] = g.value(f)
	}
	return v
}

func (g propGen) value(a *propAttr) propValue {
	if g.oneIn(4) {
		return propValue{}
	}
	if a.scalar() {
		return propValue{set: true, text: propPick(g, propTexts[a.kind]...)}
	}
	v := propValue{set: true, parts: map[string]propValue{}}
	for _, i := range g.Perm(3)[:g.IntN(4)] {
		name := propValue{set: true, text: "abc"[i : i+1]}
		switch {
		case a.kind == schema.TypeMap:
			v.parts[name.text] = propValue{set: true, text: propPick(g, "x", "y")}
		case a.fields == nil:
			v.elems = append(v.elems, name)
		default:
			block := g.object(a)
			block.parts["key"] = name
			v.elems = append(v.elems, block)
		}
	}
	return a.tidy(v)
}

// tidy drops the blocks that a config cannot have, or that a set would merge or lose.
func (a *propAttr) tidy(v propValue) propValue {
	all := v.elems
	v.elems = nil
	for _, e := range all {
		holdsSomething := func(f *propAttr) bool {
			part := e.parts[f.name]
			return f.scalar() || part.unknown || len(part.elems)+len(part.parts) > 0
		}
		if a.kind == schema.TypeSet && a.fields != nil && !slices.ContainsFunc(a.fields, holdsSomething) {
			continue
		}
		if !slices.ContainsFunc(v.elems, func(kept propValue) bool {
			return a.single || a.keyed && kept.parts["key"].text == e.parts["key"].text ||
				a.fields != nil && a.anonymous() && a.objectCost(a.settled(kept), e) == strategy.None
		}) {
			v.elems = append(v.elems, e)
		}
	}
	return v
}

// settled applies defaults and state functions to the fields of a block.
func (a *propAttr) settled(v propValue) propValue {
	v.parts = maps.Clone(v.parts)
	for _, f := range a.fields {
		v.parts[f.name] = f.effective(propValue{}, v.parts[f.name])
	}
	return v
}

// stored returns the state that applying a block's config leaves.
func (g propGen) stored(a *propAttr, config propValue) propValue {
	v := a.settled(config)
	for _, f := range a.fields {
		part := v.parts[f.name]
		switch {
		case f.fields != nil:
			if f.trait == "computed" && len(part.elems) == 0 {
				part = g.value(f)
			}
			part.elems = slices.Clone(part.elems)
			for i, e := range part.elems {
				part.elems[i] = g.stored(f, e)
			}
		case f.trait == "computed" && !part.set:
			part = propValue{set: true, text: propPick(g, propTexts[f.kind]...)}
		case part.set || a.path == "" && g.oneIn(2):
		case f.scalar():
			part = propValue{set: true, text: f.zero()}
		default:
			part.set = true
		}
		v.parts[f.name] = part
	}
	return v
}

// edit changes a field or two of a block.
func (g propGen) edit(a *propAttr, v propValue, unknowns bool) propValue {
	v.parts = maps.Clone(v.parts)
	for range 1 + g.IntN(2) {
		f := propPick(g, a.fields...)
		part := v.parts[f.name]
		part.elems = slices.Clone(part.elems)
		switch {
		case f.name == "key":
		case unknowns && g.oneIn(6):
			part = propValue{set: true, unknown: true}
		case len(part.elems) == 0 || g.oneIn(5):
			part = g.value(f)
		case g.oneIn(5):
			slices.Reverse(part.elems)
		case g.oneIn(5):
			part.elems = part.elems[1:]
		case f.fields != nil:
			i := g.IntN(len(part.elems))
			part.elems[i] = g.edit(f, part.elems[i], unknowns && !f.anonymous())
		default:
			part.elems[g.IntN(len(part.elems))] = propValue{set: true, unknown: unknowns && g.oneIn(2), text: "z"}
		}
		v.parts[f.name] = f.tidy(part)
	}
	return v
}

func (a *propAttr) body(v propValue) string {
	var b strings.Builder
	for _, f := range a.fields {
		part := v.parts[f.name]
		var items []string
		for _, e := range part.elems {
			if f.fields != nil {
				fmt.Fprintf(&b, "%s {\n%s}\n", f.name, f.body(e))
			}
			items = append(items, e.String())
		}
		switch {
		case part.unknown || part.set && f.scalar():
			fmt.Fprintf(&b, "%s = %s\n", f.name, part)
		case !part.set || f.fields != nil:
		case f.kind == schema.TypeMap:
			for _, key := range slices.Sorted(maps.Keys(part.parts)) {
				items = append(items, key+" = "+part.parts[key].String())
			}
			fmt.Fprintf(&b, "%s = {%s}\n", f.name, strings.Join(items, ", "))
		default:
			fmt.Fprintf(&b, "%s = [%s]\n", f.name, strings.Join(items, ", "))
		}
	}
	return b.String()
}

func (v propValue) String() string {
	if v.unknown {
		return "unknown"
	}
	return strconv.Quote(v.text)
}

func (a *propAttr) describe() string {
	var b strings.Builder
	for _, f := range a.fields {
		fmt.Fprintf(&b, "%s %v keyed=%v single=%v %s %s base=%v when=%q eager=%v\n%s", f.path, f.kind, f.keyed, f.single, f.trait, f.earlier, f.base, f.when, f.eager, f.describe())
	}
	return b.String()
}

package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

type kind string

const (
	text, number, flag           kind = "string", "number", "bool"
	textList, textSet, textMap   kind = "list", "set", "map"
	blockList, blockSet, oneItem kind = "list of blocks", "set of blocks", "single block"
)

// A trait is a flag or a hook. Each host spells it in its own way.
type trait string

const (
	forceNew     trait = "ForceNew"
	computed     trait = "Optional+Computed"
	readOnly     trait = "Computed"
	withDefault  trait = "Default"
	writeOnly    trait = "WriteOnly"
	lowerCased   trait = "StateFunc"         // SDK v2 only
	suppressed   trait = "suppressor"        // of letter case
	replacesIf   trait = "replaces if"       // on a new value that sorts before the old one
	recomputedIf trait = "unknown on demand" // when the attribute named trigger is "b"
	keepsState   trait = "keeps state"       // Clear, or UseStateForUnknown
	setByHook    trait = "set by a hook"
)

// An attribute is part of a random schema.
type attribute struct {
	name   string
	kind   kind
	traits []trait
	fields []attribute
}

func (a attribute) is(t trait) bool { return slices.Contains(a.traits, t) }
func (a attribute) blocks() bool {
	return a.kind == blockList || a.kind == blockSet || a.kind == oneItem
}
func (a attribute) scalar() bool { return a.kind == text || a.kind == number || a.kind == flag }

// A value is null unless a field says otherwise.
type value struct {
	unknown bool
	literal string           // of a scalar, as HCL
	items   []value          // of a collection; not nil if it is empty
	fields  map[string]value // of a block
}

func (v value) null() bool { return !v.unknown && v.literal == "" && v.items == nil && v.fields == nil }

// literals has the zero value first and the default last.
var literals = map[kind][]string{text: {`""`, `"a"`, `"A"`, `"b"`, `"c"`}, number: {"0", "1", "3", "2"}, flag: {"false", "true"}}

func defaultOf(k kind) string { return literals[k][len(literals[k])-1] }

// A change is one case: a resource that is created from before, and planned for after.
type change struct {
	attributes    []attribute
	before, after value
}

type generator struct{ *rand.Rand }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) attributes(depth int, inSet bool) []attribute {
	var all []attribute
	for i := range 1 + g.IntN(3) {
		a := attribute{name: fmt.Sprintf("%c%d", 'a'+depth, i), kind: pick(g, text, text, text, number, flag, textList, textSet, textMap)}
		if depth < 2 && g.oneIn(3) {
			a.kind = pick(g, blockList, blockList, blockSet, blockSet, oneItem)
			a.fields = g.attributes(depth+1, inSet || a.kind == blockSet)
		}
		a.traits = g.traits(a, depth, inSet)
		all = append(all, a)
	}
	if depth == 0 {
		all = append(all, attribute{name: "trigger", kind: text})
	}
	return all
}

func (g generator) traits(a attribute, depth int, inSet bool) []trait {
	var traits []trait
	maybe := func(oneIn int, t trait) {
		if g.oneIn(oneIn) {
			traits = append(traits, t)
		}
	}
	switch origin := g.IntN(12); {
	case origin < 3:
		traits = append(traits, computed)
		maybe(3, pick(g, recomputedIf, keepsState, keepsState, setByHook))
	case origin == 3 && a.scalar():
		traits = append(traits, readOnly)
		maybe(2, pick(g, recomputedIf, keepsState))
		maybe(6, forceNew)
		return traits
	case origin < 6 && a.scalar():
		traits = append(traits, withDefault)
	case origin == 6 && a.kind == text && !inSet && depth == 0:
		return []trait{writeOnly}
	}
	maybe(3, forceNew)
	maybe(8, replacesIf)
	if a.kind == text {
		maybe(3, pick(g, lowerCased, suppressed))
	}
	return traits
}

func (g generator) object(attributes []attribute, unknowns bool) value {
	v := value{fields: map[string]value{}}
	for _, a := range attributes {
		v.fields[a.name] = g.value(a, unknowns)
	}
	return v
}

func (g generator) value(a attribute, unknowns bool) value {
	switch {
	case a.is(readOnly) || g.oneIn(4):
		return value{}
	case unknowns && g.oneIn(6):
		return value{unknown: true}
	case a.scalar():
		return value{literal: pick(g, literals[a.kind]...)}
	}
	v := value{items: []value{}}
	for range g.IntN(3) {
		v.items = append(v.items, g.item(a, unknowns))
	}
	if a.kind == oneItem {
		v.items = v.items[:min(len(v.items), 1)]
	}
	return v
}

func (g generator) item(a attribute, unknowns bool) value {
	switch {
	case a.blocks():
		return g.object(a.fields, unknowns)
	case unknowns && g.oneIn(8):
		return value{unknown: true}
	}
	return value{literal: pick(g, literals[text][1:]...)}
}

// edit returns an object with about a third of its attributes changed.
func (g generator) edit(attributes []attribute, object value) value {
	edited := value{fields: maps.Clone(object.fields)}
	for _, a := range attributes {
		v := object.fields[a.name]
		items := slices.Clone(v.items)
		switch choice := g.IntN(12); {
		case choice < 2 && a.blocks() && len(items) > 0:
			i := g.IntN(len(items))
			items[i] = g.edit(a.fields, items[i])
			v.items = items
		case choice == 2 && len(items) > 0:
			v.items = items[1:]
		case choice == 3 && items != nil && a.kind != oneItem:
			v.items = append(items, g.item(a, true))
		case choice < 5:
			v = g.value(a, true)
		}
		edited.fields[a.name] = v
	}
	return edited
}

func hcl(attributes []attribute, object value) string {
	var out strings.Builder
	for _, a := range attributes {
		switch v := object.fields[a.name]; {
		case v.null():
		case v.unknown || !a.blocks():
			fmt.Fprintf(&out, "%s = %s\n", a.name, expression(a.kind, v))
		default:
			for _, item := range v.items {
				fmt.Fprintf(&out, "%s {\n%s}\n", a.name, hcl(a.fields, item))
			}
		}
	}
	return out.String()
}

func expression(k kind, v value) string {
	if v.unknown {
		return "unknown"
	}
	if v.items == nil {
		return v.literal
	}
	var items []string
	for i, item := range v.items {
		items = append(items, expression(text, item))
		if k == textMap {
			items[i] = fmt.Sprintf("k%d = %s", i, items[i])
		}
	}
	if k == textMap {
		return "{" + strings.Join(items, ", ") + "}"
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (c change) String() string {
	return fmt.Sprintf("schema: %v\nbefore:\n%safter:\n%s", c.attributes, hcl(c.attributes, c.before), hcl(c.attributes, c.after))
}

// smaller returns each schema that lacks one attribute or one trait.
func smaller(attributes []attribute) [][]attribute {
	var all [][]attribute
	with := func(i int, a attribute) { all = append(all, slices.Replace(slices.Clone(attributes), i, i+1, a)) }
	for i, a := range attributes {
		if len(attributes) > 1 && a.name != "trigger" {
			all = append(all, slices.Delete(slices.Clone(attributes), i, i+1))
		}
		for _, fields := range smaller(a.fields) {
			with(i, attribute{a.name, a.kind, a.traits, fields})
		}
		// The first trait may be what allows the others.
		if last := len(a.traits) - 1; last >= 0 {
			with(i, attribute{a.name, a.kind, a.traits[:last], a.fields})
		}
	}
	return all
}

// shrink takes away all that it can while the change still fails.
func shrink(c change, fails func(change) bool) change {
	for _, attributes := range smaller(c.attributes) {
		if less := (change{attributes, c.before, c.after}); fails(less) {
			return shrink(less, fails)
		}
	}
	return c
}

package framework

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
)

// The framework has a struct type for each kind of attribute and block, and no
// public interface for what they share. Their fields have the same names, so
// this file reaches them by reflection.

// timeouts is where terraform-plugin-framework-timeouts keeps its settings.
const timeouts = "timeouts"

// A layout is what a table needs to know of a schema.
type layout struct {
	strategy.Shape
	// atoms are the attributes with no nested ones. Terraform wants each planned
	// wholly as configured, or wholly as it was.
	atoms map[string]bool
	// withDefault are the attributes whose value the framework fills in.
	withDefault map[string]schema.Attribute
	// claimedFlags have a modifier that only says it always replaces.
	claimedFlags []string
	// equivalents has the Equivalent modifiers of each attribute.
	equivalents map[string][]equivalent
	// usesState has the attributes with the framework's UseStateForUnknown.
	usesState map[string]bool
	// optional are the attributes that are null when the config leaves them out.
	optional []string
	// required are the attributes that the config cannot leave out.
	required []string
	// writeOnly are the attributes that state never holds.
	writeOnly []string
}

func layoutOf(ctx context.Context, s schema.Schema) layout {
	l := layout{
		Shape:       strategy.Shape{Type: tfcty.Type(s.Type().TerraformType(ctx))},
		atoms:       map[string]bool{},
		withDefault: map[string]schema.Attribute{},
		equivalents: map[string][]equivalent{},
		usesState:   map[string]bool{},
	}
	rewrite(reflect.ValueOf(s), "", func(path string, part reflect.Value) {
		if attribute, ok := part.Interface().(schema.Attribute); ok {
			l.note(path, attribute)
		}
		if value := part.FieldByName("Default"); value.IsValid() && !value.IsNil() {
			l.withDefault[path] = part.Interface().(schema.Attribute)
		}
		for _, m := range modifiersOf(part) {
			if e, ok := m.(equivalent); ok {
				l.equivalents[path] = append(l.equivalents[path], e)
			}
			l.usesState[path] = l.usesState[path] || isUseState(m)
			if isFlag(m) {
				l.ForceNew = append(l.ForceNew, path)
			} else if claimsToReplace(ctx, m) {
				l.claimedFlags = append(l.claimedFlags, path)
			}
		}
	})
	if l.Type.HasAttribute(timeouts) {
		l.ReadOnly = append(l.ReadOnly, timeouts) // it needs no rule
	}
	return l
}

func (l *layout) note(path string, a schema.Attribute) {
	_, nested := a.(schema.NestedAttribute)
	l.atoms[path] = !nested
	switch {
	case a.IsWriteOnly(), a.IsComputed() && !a.IsOptional():
		l.ReadOnly = append(l.ReadOnly, path)
	case a.IsComputed():
		l.Computed = append(l.Computed, path)
	case a.IsOptional():
		l.optional = append(l.optional, path)
	default:
		l.required = append(l.required, path)
	}
	if a.IsSensitive() || a.IsWriteOnly() {
		l.Sensitive = append(l.Sensitive, path)
	}
	if a.IsWriteOnly() {
		l.writeOnly = append(l.writeOnly, path)
	}
}

// isAttribute reports whether n is an attribute of the schema: not a block, and not a
// part of an atom.
func (l layout) isAttribute(n *tree.Node) bool {
	_, ok := l.atoms[n.Path]
	return ok
}

// describe tells the tree of a resource with type t what a Shape cannot say.
func (l layout) describe(ctx context.Context, s *tree.Schema, t attr.Type) {
	s.Host.NullIsNotEmpty = true
	s.Host.PlansAsConfigured = true
	walkTypes(s.Root, t, func(n *tree.Node, t attr.Type) { noteSemanticEquality(ctx, n, t) })
	s.Root.Walk(func(n *tree.Node) {
		outer := cmp.Or(n.Parent, n)
		n.IsBlock = !l.isAttribute(n)
		n.Required = slices.Contains(l.required, n.Path)
		n.HasDefault = outer.HasDefault || l.withDefault[n.Path] != nil
		n.NeverComputed = outer.NeverComputed || n.Path == timeouts || slices.Contains(l.writeOnly, n.Path)
		for _, e := range l.equivalents[n.Path] {
			e.addTo(n)
		}
	})
}

func modifiersOf(part reflect.Value) []modifier {
	list := part.FieldByName("PlanModifiers")
	if !list.IsValid() {
		return nil
	}
	modifiers := make([]modifier, list.Len())
	for i := range modifiers {
		modifiers[i] = list.Index(i).Interface().(modifier)
	}
	return modifiers
}

// observed returns s with an observer around each plan modifier. probe says to find
// out why a value is unknown.
func observed(s schema.Schema, table *decide.Table, probe bool) schema.Schema {
	return rewrite(reflect.ValueOf(s), "", func(path string, part reflect.Value) {
		modifiers := modifiersOf(part)
		if len(modifiers) == 0 {
			return
		}
		// A flag is cancelled for a value that the framework made unknown. Beside an
		// author's modifier, that one may have meant it to be.
		found, _ := table.Root.Resolve(path, false)
		computed := found.Node != nil && found.Node.Has(func(n *tree.Node) bool { return n.Computed })
		mayBeMeant := computed && !probe && slices.ContainsFunc(modifiers, func(m modifier) bool { return !isStock(m) })
		list := part.FieldByName("PlanModifiers")
		list.Set(reflect.MakeSlice(list.Type(), len(modifiers), len(modifiers)))
		for i, m := range modifiers {
			o := observer{modifier: m, cause: decide.ByModifier, probes: probe && !isStock(m)}
			if isFlag(m) && !mayBeMeant && found.Node != nil && found.Node.Flagged() {
				o.cause = decide.ByFlag
			}
			list.Index(i).Set(reflect.ValueOf(o))
		}
	}).Interface().(schema.Schema)
}

// described returns s with what a change costs added to each description.
func described(s schema.Schema, table *decide.Table) schema.Schema {
	return rewrite(reflect.ValueOf(s), "", func(path string, part reflect.Value) {
		plain, markdown := part.FieldByName("Description"), part.FieldByName("MarkdownDescription")
		if !plain.IsValid() {
			return
		}
		add := func(text reflect.Value) {
			text.SetString(strings.TrimSpace(text.String() + " " + table.Description(path)))
		}
		add(plain)
		if markdown.String() != "" { // once set, it is shown in place of the plain one
			add(markdown)
		}
	}).Interface().(schema.Schema)
}

// rewrite copies a schema, attribute, block or nested object, and lets visit edit
// the copy of each part below the top.
func rewrite(original reflect.Value, path string, visit func(path string, part reflect.Value)) reflect.Value {
	original = reflect.Indirect(original)
	part := reflect.New(original.Type()).Elem()
	part.Set(original)
	prefix := ""
	if path != "" {
		visit(path, part)
		prefix = path + "."
	}
	if object := part.FieldByName("NestedObject"); object.IsValid() {
		object.Set(rewrite(object, prefix+"*", visit))
	}
	if below := part.FieldByName("Attributes"); below.IsValid() {
		below.Set(reflect.ValueOf(rewriteAll(below.Interface().(map[string]schema.Attribute), prefix, visit)))
	}
	if below := part.FieldByName("Blocks"); below.IsValid() {
		below.Set(reflect.ValueOf(rewriteAll(below.Interface().(map[string]schema.Block), prefix, visit)))
	}
	return part
}

func rewriteAll[P any](parts map[string]P, prefix string, visit func(string, reflect.Value)) map[string]P {
	parts = maps.Clone(parts)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		parts[name] = rewrite(reflect.ValueOf(parts[name]), prefix+name, visit).Interface().(P)
	}
	return parts
}

package framework

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// A respelling is the work of planning the value in state wherever the config or a
// default only respells it, as far as Terraform accepts that.
type respelling struct {
	layout layout
	table  *decide.Table
	tree.Input
}

// plan returns the new value with the old spellings in it.
func (r respelling) plan(ctx context.Context, seen []observation) cty.Value {
	whole := r.table.Compare(r.Input)
	meant := madeUnknown(seen)
	paths := slices.DeleteFunc(whole.Respelled(), func(path cty.Path) bool {
		return slices.ContainsFunc(meant, func(unknown cty.Path) bool { return unknown.HasPrefix(path) })
	})
	byModifier := slices.ContainsFunc(seen, func(o observation) bool { return o.Respelled })
	respelledInside, changedInside := r.leftOut(ctx, whole)
	if !byModifier && !respelledInside && (len(paths) == 0 || fits(r.New, r.Old, unknown)) {
		return r.New
	}
	respelled := takeFrom(r.Old, r.New, paths)
	nothingElse := !changedInside && r.Config.IsWhollyKnown() && fits(respelled, r.Old, unknown)
	if nothingElse && r.accepts(r.table.Root, r.Old, r.Config) {
		// The framework made the computed attributes unknown for nothing, but for those
		// that a modifier wants so.
		return takeFrom(r.New, r.Old, meant)
	}
	kept := map[*tree.Diff]cty.Value{}
	var atoms []cty.Path
	for _, path := range paths {
		atom := r.layout.atom(path)
		at := whole.AtLocation(atom)
		if _, tried := kept[at]; tried {
			continue
		}
		kept[at] = at.AsBefore(ctyedit.Get(r.New, atom))
		if r.canKeep(at.Node, atom, kept[at], respelled) {
			atoms = append(atoms, atom)
		}
	}
	return ctyedit.At(r.New, atoms, func(atom cty.Path, _ cty.Value) cty.Value { return kept[whole.AtLocation(atom)] })
}

// takeFrom returns v with the value that source has at each of paths.
func takeFrom(source, v cty.Value, paths []cty.Path) cty.Value {
	return ctyedit.At(v, paths, func(path cty.Path, _ cty.Value) cty.Value { return ctyedit.Get(source, path) })
}

// canKeep is for a plan in which something really changes. It reports whether n, which
// lies at path, can be planned as kept. Respelled has the old spelling everywhere.
func (r respelling) canKeep(n *tree.Node, path cty.Path, kept, respelled cty.Value) bool {
	// Whether such a field is configured is looked up by position.
	goesByPosition := func(part *tree.Node) bool { return part.Computed && r.table.MayRecompute(part) }
	if n.AnyOrder && (n.Elem.Has(goesByPosition) || n.HoldsWriteOnly()) {
		return false
	}
	onlyRespelled := ctyedit.Get(r.Old, path).RawEquals(ctyedit.Get(respelled, path))
	return onlyRespelled && r.accepts(n, kept, ctyedit.Get(r.Config, path))
}

// accepts reports whether Terraform lets n be planned as kept: the old value, in which
// computed parts may be unknown. It checks each attribute against the config at the
// same position, and does not look into a set of blocks.
func (r respelling) accepts(n *tree.Node, kept, config cty.Value) bool {
	switch {
	case n.ReadOnly:
		return true
	case r.layout.isAttribute(n) && config.IsNull():
		return kept.IsNull() || n.Computed || r.layout.getsNullDefault(n)
	case r.layout.isAttribute(n) && kept.IsWhollyKnown():
		return !kept.IsNull()
	case !kept.IsKnown():
		return false
	case n.Kind == tree.Object:
		refused := func(field *tree.Node) bool { return !r.accepts(field, field.In(kept), field.In(config)) }
		return kept.IsNull() == config.IsNull() && !slices.ContainsFunc(n.Fields, refused)
	}
	accepted := func(kept, config cty.Value) bool { return r.accepts(n.Elem, kept, config) }
	switch {
	case n.Kind == tree.List:
		return slices.EqualFunc(tree.Values(kept), tree.Values(config), accepted)
	case n.Kind == tree.Map:
		return maps.EqualFunc(tree.Entries(kept), tree.Entries(config), accepted)
	case r.layout.isAttribute(n):
		return len(tree.Values(kept)) == len(tree.Values(config))
	}
	return true
}

// atom cuts path off at the attribute that it leads into, if it leads into one.
func (l layout) atom(path cty.Path) cty.Path {
	var parts []string
	for i, step := range path {
		part := "*"
		if attribute, ok := step.(cty.GetAttrStep); ok {
			part = attribute.Name
		}
		parts = append(parts, part)
		if l.atoms[strings.Join(parts, ".")] {
			return path[:i+1]
		}
	}
	return path
}

package framework

import (
	"context"
	"reflect"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/tfcty"
	"github.com/inplace/inplace/internal/tree"
)

// leftOut looks at the computed nested attributes that the config leaves out. The host
// starts an update if one holds a field otherwise than leaving that field out would.
// It then makes the whole attribute unknown, so the plan does not show the cause.
func (r respelling) leftOut(ctx context.Context, whole *tree.Diff) (respelled, changed bool) {
	var paths, unknowns []cty.Path
	r.table.Root.Walk(func(n *tree.Node) {
		nested := r.layout.isAttribute(n) && !r.layout.atoms[n.Path]
		if !nested || !n.Computed || n.HasDefault {
			return
		}
		whole.Each(tree.Pattern{Node: n}, func(at *tree.Diff) {
			path, exact := at.Location()
			if !exact || !at.Config().IsNull() {
				return
			}
			paths = append(paths, path)
			if !ctyedit.Get(r.New, path).IsKnown() {
				unknowns = append(unknowns, path)
			}
		})
	})
	if len(paths) == 0 {
		return false, false
	}
	compare := func(paths []cty.Path) *tree.Diff {
		implied := ctyedit.At(r.Old, paths, func(path cty.Path, old cty.Value) cty.Value {
			return r.layout.withFieldsLeftOut(ctx, nodeAt(r.table.Root, path), path, old)
		})
		return r.table.Compare(tree.Input{Old: r.Old, New: implied, Suppressed: r.Suppressed})
	}
	return len(compare(paths).Respellings()) > 0, compare(unknowns).Differs()
}

// nodeAt returns the node at path below n.
func nodeAt(n *tree.Node, path cty.Path) *tree.Node {
	for _, step := range path {
		if attribute, ok := step.(cty.GetAttrStep); ok {
			n = n.Field(attribute.Name)
		} else {
			n = n.Elem
		}
	}
	return n
}

// withFieldsLeftOut returns old, the value of n at path, as it is planned when the config
// sets none of its fields. It does not look into a set.
func (l layout) withFieldsLeftOut(ctx context.Context, n *tree.Node, path cty.Path, old cty.Value) cty.Value {
	switch {
	case !tree.Present(old), l.atoms[n.Path], n.IsSet():
		return old
	case n.Kind == tree.Map:
		entries := tree.Entries(old)
		for key, entry := range entries {
			entries[key] = l.withFieldsLeftOut(ctx, n.Elem, path.IndexString(key), entry)
		}
		return n.CollectMap(entries)
	case n.Kind == tree.List:
		elements := tree.Values(old)
		for i, element := range elements {
			elements[i] = l.withFieldsLeftOut(ctx, n.Elem, path.IndexInt(i), element)
		}
		return n.Collect(elements)
	}
	fields := old.AsValueMap()
	for _, field := range n.Fields {
		at := path.GetAttr(field.Name)
		switch attribute := l.withDefault[field.Path]; {
		case field.ReadOnly, field.Type.HasDynamicTypes():
		case attribute != nil:
			fields[field.Name] = defaultOf(ctx, attribute, field, at)
		case field.Computed:
			fields[field.Name] = l.withFieldsLeftOut(ctx, field, at, field.In(old))
		default:
			fields[field.Name] = field.Null()
		}
	}
	return cty.ObjectVal(fields)
}

// defaultOf returns the default of an attribute, or unknown if it cannot be had. An
// attribute of each kind has a method such as BoolDefaultValue, whose result has
// DefaultBool.
func defaultOf(ctx context.Context, attribute schema.Attribute, n *tree.Node, path cty.Path) cty.Value {
	owner := reflect.ValueOf(attribute)
	for i := range owner.NumMethod() {
		kind, found := strings.CutSuffix(owner.Type().Method(i).Name, "DefaultValue")
		if !found {
			continue
		}
		ask := owner.Method(i).Call(nil)[0].MethodByName("Default" + kind)
		req := reflect.New(ask.Type().In(1)).Elem()
		req.FieldByName("Path").Set(reflect.ValueOf(frameworkPath(path)))
		resp := reflect.New(ask.Type().In(2).Elem())
		ask.Call([]reflect.Value{reflect.ValueOf(ctx), req, resp})
		raw, err := field[attr.Value](resp.Elem(), "PlanValue").ToTerraformValue(ctx)
		if err != nil {
			break
		}
		if v, err := tfcty.Value(raw); err == nil && v.Type().Equals(n.Type) {
			return v
		}
	}
	return n.Unknown()
}

package framework

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tfcty"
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
}

func layoutOf(ctx context.Context, s schema.Schema) (layout, error) {
	l := layout{strategy.Shape{Type: tfcty.Type(s.Type().TerraformType(ctx))}, map[string]bool{}}
	var errs []error
	rewrite(reflect.ValueOf(s), "", func(path string, part reflect.Value) {
		if a, ok := part.Interface().(schema.Attribute); ok {
			l.note(path, a)
		}
		modifiers := part.FieldByName("PlanModifiers")
		for i := 0; modifiers.IsValid() && i < modifiers.Len(); i++ {
			m := modifiers.Index(i).Interface().(describer)
			switch {
			case alwaysReplaces(ctx, m):
				l.ForceNew = append(l.ForceNew, path)
			case reflect.TypeOf(m).Name() == reflect.TypeOf(requiresReplace).Name():
				errs = append(errs, fmt.Errorf("%s: a table cannot see what RequiresReplaceIf decides; make it a rule with a condition", path))
			}
		}
	})
	if l.Type.HasAttribute(timeouts) {
		l.ReadOnly = append(l.ReadOnly, timeouts) // it needs no rule
	}
	return l, errors.Join(errs...)
}

type describer interface{ Description(context.Context) string }

var requiresReplace = stringplanmodifier.RequiresReplace()

func alwaysReplaces(ctx context.Context, m describer) bool {
	return m.Description(ctx) == requiresReplace.Description(ctx)
}

// unflagged returns s without the RequiresReplace modifiers that have become
// rules. The framework would also obey them for a block that only moved, and for
// a value that it made unknown itself.
func (l layout) unflagged(ctx context.Context, s schema.Schema) schema.Schema {
	return rewrite(reflect.ValueOf(s), "", func(path string, part reflect.Value) {
		modifiers := part.FieldByName("PlanModifiers")
		if !slices.Contains(l.ForceNew, path) || l.readOnly(path) {
			return
		}
		kept := reflect.Zero(modifiers.Type())
		for _, m := range modifiers.Seq2() {
			if !alwaysReplaces(ctx, m.Interface().(describer)) {
				kept = reflect.Append(kept, m)
			}
		}
		modifiers.Set(kept)
	}).Interface().(schema.Schema)
}

// readOnly reports whether the table leaves the attribute at path alone.
func (l layout) readOnly(path string) bool {
	return slices.ContainsFunc(l.ReadOnly, func(p string) bool { return p == path || strings.HasPrefix(path, p+".") })
}

func (l *layout) note(path string, a schema.Attribute) {
	_, nested := a.(schema.NestedAttribute)
	l.atoms[path] = !nested
	switch {
	case a.IsWriteOnly(), a.IsComputed() && !a.IsOptional():
		l.ReadOnly = append(l.ReadOnly, path)
	case a.IsComputed():
		l.Computed = append(l.Computed, path)
	}
	if a.IsSensitive() || a.IsWriteOnly() {
		l.Sensitive = append(l.Sensitive, path)
	}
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

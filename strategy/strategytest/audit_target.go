package strategytest

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A target is a configurable attribute or block, with the blocks that hold it,
// outermost first.
type target []namedSchema

type namedSchema struct {
	name string
	*schema.Schema
}

func (t target) leaf() *schema.Schema { return t[len(t)-1].Schema }

func (t target) String() string {
	names := make([]string, len(t))
	for i, step := range t {
		names[i] = step.name
	}
	return strings.Join(names, ".")
}

// has reports whether f holds for the attribute, its elements or a block
// around it.
func (t target) has(f func(*schema.Schema) bool) bool {
	return f(scalar(t.leaf())) || slices.ContainsFunc(t, func(step namedSchema) bool { return f(step.Schema) })
}

// owns reports whether a flat key such as "disk.0.size" is in the target.
func (t target) owns(key string) bool {
	steps := strings.Split(key, ".")
	for i, step := range t {
		if 2*i >= len(steps) || steps[2*i] != step.name {
			return false
		}
	}
	return !isBlock(t.leaf()) || len(steps) <= 2*len(t) || !hasSuppressor(children(t.leaf())[steps[2*len(t)]])
}

// children returns a block's attributes, and nil for anything else.
func children(a *schema.Schema) map[string]*schema.Schema {
	if isBlock(a) {
		return a.Elem.(*schema.Resource).SchemaMap()
	}
	return nil
}

func isBlock(a *schema.Schema) bool {
	_, ok := a.Elem.(*schema.Resource)
	return ok && a.Type != schema.TypeMap
}

func isCollection(a *schema.Schema) bool {
	return a.Type == schema.TypeList || a.Type == schema.TypeSet || a.Type == schema.TypeMap
}

// scalar returns the schema of the single values in a collection, or a itself.
func scalar(a *schema.Schema) *schema.Schema {
	if elem, ok := a.Elem.(*schema.Schema); ok {
		return scalar(elem)
	}
	return a
}

func settable(a *schema.Schema) bool { return (a.Required || a.Optional) && !a.WriteOnly }

// configurable yields each attribute and block that a user can set, in order.
func configurable(block map[string]*schema.Schema, outer target) iter.Seq[target] {
	return func(yield func(target) bool) {
		for _, name := range slices.Sorted(maps.Keys(block)) {
			a := block[name]
			if !settable(a) || name == "id" && outer == nil {
				continue
			}
			t := append(slices.Clip(outer), namedSchema{name, a})
			if !yield(t) {
				return
			}
			for inner := range configurable(children(a), t) {
				if !yield(inner) {
					return
				}
			}
		}
	}
}

const suppressLess = "suppress only values that mean the same, for example with package diffsuppress"

func hasSuppressor(a *schema.Schema) bool { return a.DiffSuppressFunc != nil }

// Package comparer finds what a diffsuppress.Comparer can do beyond Equal.
package comparer

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/sibling"
)

// A Full comparer has every ability, by a fallback where the author's lacks one.
// It is a tree.Comparer.
type Full struct{ diffsuppress.Comparer }

// EqualBeside is Equal with siblings, which only a relation looks at.
func (c Full) EqualBeside(old, new string, siblings sibling.Find) bool {
	if relation, ok := c.Comparer.(diffsuppress.Relation); ok {
		return sibling.Equal(relation.EqualWithSiblings, old, new, siblings)
	}
	return c.Equal(old, new)
}

// Hash returns a number that equal values share, if the comparer has one.
func (c Full) Hash(value string) (int, bool) {
	hasher, ok := c.Comparer.(interface{ Hash(any) int })
	if !ok {
		return 0, false
	}
	return hasher.Hash(value), true
}

// Suppressor returns the comparer as a suppressor for SDK v2.
func (c Full) Suppressor() schema.SchemaDiffSuppressFunc {
	own, ok := c.Comparer.(interface {
		Suppress(key, old, new string, d *schema.ResourceData) bool
	})
	if !ok {
		return diffsuppress.OneWay("", c.Equal).Suppress
	}
	return own.Suppress
}

package gce

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

type scalar interface{ string | bool | int64 }

func oldOf[T scalar](c strategy.Change) T { return strategy.As[T](c.Old) }

func newOf[T scalar](c strategy.Change) T { return strategy.As[T](c.New) }

// assign stores the new value of c in field, if it has one. What did not change,
// or is not in the schema, stays as the cloud has it.
func assign[T scalar](field *T, c strategy.Change) {
	var zero T
	assignOr(field, c, zero)
}

// assignOr is assign for a field whose default is not zero.
func assignOr[T scalar](field *T, c strategy.Change, unset T) {
	switch {
	case !c.Changed() && c.Old.IsNull() == c.New.IsNull():
	case c.New.IsNull(), c.New.RawEquals(cty.StringVal("")):
		*field = unset
	default:
		*field = newOf[T](c)
	}
}

// configured returns a string as the config has it. That of a computed attribute
// that the config leaves to the cloud is "".
func configured(c strategy.Change) string { return configuredAs[string](c) }

func configuredAs[T scalar](c strategy.Change) T { return strategy.As[T](c.Config()) }

func hasElements(v cty.Value) bool { return rules.Length(v) > 0 }

func anyChanged(c strategy.Change, paths ...string) bool {
	for _, path := range paths {
		if c.Get(path).Changed() {
			return true
		}
	}
	return false
}

// A side picks the old or the new value of a change.
type side func(strategy.Change) cty.Value

func before(c strategy.Change) cty.Value { return c.Old }

func after(c strategy.Change) cty.Value { return c.New }

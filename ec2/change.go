package ec2

import (
	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/strategy"
)

type scalar interface{ string | bool | int32 }

// changed returns the new value of c if it changes, and otherwise now.
func changed[V scalar](c strategy.Change, now V) V {
	if c.Changed() {
		return strategy.As[V](c.New)
	}
	return now
}

// configured returns the value that the config gives c, or zero.
func configured[V scalar](c strategy.Change) V { return strategy.As[V](c.Config()) }

func oldText(c strategy.Change) string { return strategy.As[string](c.Old) }

func newText(c strategy.Change) string { return strategy.As[string](c.New) }

func wasOn(c strategy.Change) bool { return strategy.As[bool](c.Old) }

func isOn(c strategy.Change) bool { return strategy.As[bool](c.New) }

// isSet reports whether the config gives c a value other than zero.
func isSet(c strategy.Change) bool {
	switch v := c.Config(); {
	case !v.IsKnown() || v.IsNull():
		return !v.IsKnown()
	case v.CanIterateElements():
		return v.LengthInt() > 0
	default:
		return !v.RawEquals(cty.StringVal("")) && !v.RawEquals(cty.Zero)
	}
}

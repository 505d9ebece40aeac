package decide

import (
	"slices"
	"strings"
)

// A Power is a strategy.Power.
type Power string

// The power states that every table has, and the two values that are not states.
const (
	Running   Power = "running"
	Suspended Power = "suspended"
	Stopped   Power = "stopped"
	Changing  Power = "changing"
	AnyPower  Power = "any"
)

// States lists the steady power states from shallow to deep.
type States []Power

// Depth returns the position of p, or -1 if it is not a steady state.
func (s States) Depth(p Power) int { return slices.Index(s, p) }

// Steady reports whether p is one of the states.
func (s States) Steady(p Power) bool { return s.Depth(p) >= 0 }

// Deeper reports whether a lies deeper than b.
func (s States) Deeper(a, b Power) bool { return s.Depth(a) > s.Depth(b) }

// Deepest returns the deeper of a and b.
func (s States) Deepest(a, b Power) Power {
	if s.Deeper(b, a) {
		return b
	}
	return a
}

// Down reports whether p is Stopped or deeper.
func (s States) Down(p Power) bool { return !s.Deeper(Stopped, p) }

// parse returns the steady state that an attribute's value names, or "".
func (s States) parse(value string, meanings map[string]Power) Power {
	value = strings.TrimSpace(value)
	p := Power(strings.ToLower(value))
	for name, meaning := range meanings {
		if strings.EqualFold(name, value) {
			p = meaning
		}
	}
	if !s.Steady(p) {
		return ""
	}
	return p
}

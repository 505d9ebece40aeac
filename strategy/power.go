package strategy

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// A Power is a machine's power state. From shallow to deep the states are
// Running, Suspended, Stopped, then those in [Table].DeeperStops. A machine in
// a deeper state satisfies the need for a stop; a suspended one does not.
type Power string

const (
	Running   Power = "running"
	Suspended Power = "suspended"
	Stopped   Power = "stopped"

	// Changing is what a [Machine] reports between two states.
	Changing Power = "changing"
	// AnyPower is the need of a [Step] that works in every state.
	AnyPower Power = "any"
)

// A Machine is the thing that a [Planner] stops and starts.
type Machine interface {
	// Power reads the current state from the cloud.
	Power(ctx context.Context) (Power, error)
	// SetPower asks for a state and need not wait for it. It is asked only for
	// Running, or for a state deeper than the current one.
	SetPower(ctx context.Context, to Power) error
}

// PowerAttributes tells a table where the schema keeps the power state. Both
// attributes are optional, top-level strings.
type PowerAttributes struct {
	// Actual is computed and holds the state at the last refresh. Stopping a
	// machine that it shows as stopped needs no warning and no permission.
	// Without it a plan takes the machine for running, unless Desired says
	// otherwise and does not change.
	Actual string
	// Desired holds the state that the config asks for. The planner brings it
	// about, so it needs a rule but no step.
	Desired string
	// Values gives the meaning of their values, in any letter case. A value
	// that is the name of a Power needs no entry.
	Values map[string]Power

	optional bool
}

// depths lists the steady power states from shallow to deep.
type depths []Power

// of is -1 for anything but a steady state.
func (ds depths) of(p Power) int { return slices.Index(ds, p) }

func (ds depths) deepest(a, b Power) Power {
	if ds.of(b) > ds.of(a) {
		return b
	}
	return a
}

func (ds depths) down(p Power) bool { return ds.of(p) >= ds.of(Stopped) }

// parse returns "" for a value that names no steady state.
func (a PowerAttributes) parse(v cty.Value, ds depths) Power {
	s := strings.TrimSpace(As[string](v))
	p := Power(strings.ToLower(s))
	for name, meaning := range a.Values {
		if strings.EqualFold(name, s) {
			p = meaning
		}
	}
	if ds.of(p) < 0 {
		return ""
	}
	return p
}

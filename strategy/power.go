package strategy

import (
	"context"
	"fmt"

	"github.com/inplace/inplace/internal/decide"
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

// A Machine is the thing that a [Planner] updates, and stops and starts. For one
// with no power state, embed [NoPower].
type Machine interface {
	// Power reads the current state from the cloud.
	Power(ctx context.Context) (Power, error)
	// SetPower asks for a state and need not wait for it. It is asked only for
	// Running, or for a state deeper than the current one. If Power cannot report
	// Changing, it should wait, with [Await].
	SetPower(ctx context.Context, to Power) error
}

// NoPower makes a [Machine] of something that is never stopped or started, such as a
// database cluster or a load balancer. Embed it:
//
//	type cluster struct {
//		strategy.NoPower
//		id string
//	}
//
// A step that needs a stop is then a mistake. If the cloud shows when it is busy, give
// the type a Power method of its own that returns Changing then, and else Running:
// recovery waits for that.
type NoPower struct{}

// Power returns Running.
func (NoPower) Power(context.Context) (Power, error) { return Running, nil }

// SetPower fails. A planner does not call it.
func (NoPower) SetPower(_ context.Context, to Power) error {
	return fmt.Errorf("it has no power state, so it cannot be made %s", to)
}

func (NoPower) hasNoPower() {}

// powerless is what embeds [NoPower].
type powerless interface{ hasNoPower() }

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

	imported bool
}

func (a PowerAttributes) spec() decide.PowerAttributes {
	values := map[string]decide.Power{}
	for value, power := range a.Values {
		values[value] = decide.Power(power)
	}
	return decide.PowerAttributes{Actual: a.Actual, Desired: a.Desired, Values: values, Imported: a.imported}
}

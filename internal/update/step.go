package update

import (
	"context"
	"sync"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// Downtime is strategy.Downtime.
const Downtime = "(downtime)"

// A Step is the part of a strategy.Step that planning needs. Its [Calls] are the
// rest.
type Step struct {
	Name          string
	For           []string
	When          func(Changes) bool
	After, Before []string
	Needs         decide.Power
	Interrupts    bool
	Irreversible  func(Changes) bool
	Optional      bool
	// Reads checks the typed attributes that the step uses against the resource.
	Reads []func(*tree.Node) error

	HasDo, HasUndo bool
}

// Changes is what one step has to carry out.
type Changes struct {
	Resource decide.Change
	// AtPaths are the changes at the paths in the step's For.
	AtPaths []*tree.Diff
	// Values are the changed values at or below those.
	Values []*tree.Diff
	// Host is nil while planning, and in an update with no Terraform.
	Host Host
	// Notes keeps what the functions of one step tell each other during one update.
	// It is nil while planning.
	Notes *sync.Map
}

// An Effect is a strategy.Effect.
type Effect int

// The effects.
const (
	PartEffect Effect = iota
	NoEffect
	FullEffect
)

// Calls are the functions of one step, for one machine. All but Do may be nil.
type Calls struct {
	Check, Do, Undo func(context.Context, Changes) error
	Settle          func(context.Context, Changes) (Effect, error)
}

// A Machine is all that an update can call on one of an author's machines.
type Machine struct {
	Power    func(context.Context) (decide.Power, error)
	SetPower func(context.Context, decide.Power) error
	// Key is nil if the resource's id names the machine.
	Key func() string
	// Marker is nil if the machine keeps none.
	Marker Marker
	// Steps has the calls of each of the planner's steps.
	Steps []Calls
}

// A Marker is a strategy.Marker.
type Marker interface {
	ReadMarker(ctx context.Context) (string, error)
	WriteMarker(ctx context.Context, value string) error
}

package strategy

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/update"
)

// A Planner turns what a table decided into steps, in order, with one stop at
// most. It is plain data until [Planner.Attach] or [Planner.Bind] checks it.
type Planner[T Machine] struct {
	Table Table
	Steps []Step[T]

	// Open returns the machine with this id, given the provider's meta value.
	// It is called once for each update. Bind does not need it.
	Open func(ctx context.Context, id string, meta any) (T, error)

	// OpenResource takes the place of Open, and is given the whole resource.
	// [WithMeta] makes one whose meta value has its type.
	OpenResource func(context.Context, Resource) (T, error)

	// MachineKey, if set, names the machine that an update is for. Within one
	// process, updates with the same key take turns, whatever their planner or
	// resource type. The default is the resource's id, and "" never waits.
	MachineKey func(T) string

	// Pace is how often the planner, [Wait] and [Await] poll during an update.
	Pace Pace

	// Observe, if set, is told as each step and power change begins and ends.
	// The same goes to tflog.
	Observe func(Event)

	// RecoveryTimeout bounds recovery, which runs even after a timeout or a
	// Ctrl-C. All the undoing takes that long at most. Then the start is tried,
	// whatever the error, for as long again. The default is ten minutes.
	RecoveryTimeout time.Duration
}

// An Updater is a [Planner] checked against a schema. It is safe for concurrent
// use.
type Updater[T Machine] struct {
	*Decider
	planner Planner[T]
}

// Bind checks p against a shape as [Table.Bind] does. It also reports each Live
// or Stop attribute that has no step, unknown step names, and orders that cannot
// be kept.
//
// For an SDK v2 resource, [Planner.Attach] does this and the rest.
func (p Planner[T]) Bind(s Shape) (*Updater[T], error) {
	table, mistakes, err := s.bind(p.Table)
	if err != nil {
		return nil, err
	}
	p.Steps = slices.Clone(p.Steps)
	planner := update.Bind(p.spec(), table, mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return &Updater[T]{newDecider(update.Strategy{Table: table, Planner: planner}), p}, nil
}

func (p Planner[T]) spec() update.Spec {
	p.Steps = slices.Clone(p.Steps)
	spec := update.Spec{
		RecoveryTimeout: p.RecoveryTimeout,
		Pace:            update.Pace(p.Pace),
		MachineType:     reflect.TypeFor[T](),
		NoPower:         reflect.TypeFor[T]().Implements(reflect.TypeFor[powerless]()),
		OpensTwice:      p.Open != nil && p.OpenResource != nil,
	}
	for _, step := range p.Steps {
		spec.Steps = append(spec.Steps, step.spec())
	}
	if p.Observe != nil {
		spec.Observe = func(event update.Event) { p.Observe(newEvent(event)) }
	}
	if p.Open != nil || p.OpenResource != nil {
		spec.Open = func(ctx context.Context, resource update.Changes) (update.Machine, error) {
			machine, err := p.open(ctx, Resource{resource})
			return p.calls(machine), err
		}
	}
	return spec
}

func (p Planner[T]) open(ctx context.Context, r Resource) (T, error) {
	if p.OpenResource != nil {
		return p.OpenResource(ctx, r)
	}
	return p.Open(ctx, r.ID(), r.meta())
}

// calls returns all that an update can call on a machine.
func (p Planner[T]) calls(machine T) update.Machine {
	calls := update.Machine{
		Power: func(ctx context.Context) (decide.Power, error) {
			power, err := machine.Power(ctx)
			return decide.Power(power), err
		},
		SetPower: func(ctx context.Context, to decide.Power) error { return machine.SetPower(ctx, Power(to)) },
	}
	if p.MachineKey != nil {
		calls.Key = func() string { return p.MachineKey(machine) }
	}
	calls.Marker, _ = Machine(machine).(Marker)
	for _, step := range p.Steps {
		calls.Steps = append(calls.Steps, step.calls(machine))
	}
	return calls
}

// Update carries out a decision of u's: it reads the machine's power state and
// marker if it needs them, waits if the machine is starting or stopping, then
// plans and applies. It refuses a stop that would cost more than the decision
// warned of, because the machine was started or suspended since.
func (u *Updater[T]) Update(ctx context.Context, machine T, dec *Decision) (Result, error) {
	return newResult(u.strategy().Planner.Update(ctx, u.planner.calls(machine), dec.inner))
}

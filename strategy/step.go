package strategy

import (
	"context"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/update"
)

// A Step carries out the changes to some attributes, usually in one call. T is
// the author's [Machine]. A [Setting] makes the usual step.
type Step[T Machine] struct {
	// Name says what it does, for the user: "set machine type".
	Name string

	// For lists paths, as for [On]. The step runs if anything at or below them
	// changes. Several steps may be for one attribute.
	For []string

	// When, if set, must also hold. It must only look at the changes, whose new
	// values may be unknown while Terraform plans. A change for which no step
	// runs goes to the resource's own Update, or else is taken to need no call.
	When func(Changes) bool

	// After and Before name steps, or [Downtime]. The order holds through steps
	// that do not run. Steps with no order between them run as they are listed,
	// but those that cannot be undone go last.
	After, Before []string

	// Needs is the power state that the step needs. The zero value takes it from
	// the rules that its changes matched: a stop for Stop, and [AnyPower] for
	// Live. A stopped machine is started for a step that needs Running, and
	// stopped again.
	Needs Power

	// Interrupts says that the step may restart or start the machine by itself.
	// It then gets a stop only if Needs asks for one, and the power state is
	// read again after it. Do should wait until a restart has begun.
	Interrupts bool

	// Check, if set, runs before any step does, to fail while that is free.
	Check func(context.Context, T, Changes) error

	// Do makes the change. Its error may be [Transient] or [Rejected]. If the cloud
	// answers with an operation that takes time, wait for that with [Await].
	Do func(context.Context, T, Changes) error

	// Undo takes it back, given the same changes; see [Reverse]. It may run when
	// Do did only part of its work or none, and may run again if it fails. A
	// step without Undo is irreversible.
	Undo func(context.Context, T, Changes) error

	// Irreversible, if set, reports changes that Undo cannot take back, and the
	// plan warns of them. It is bound as When is.
	Irreversible func(Changes) bool

	// Settle, if set, reads how much of the change the cloud has. It runs after
	// Do or Undo fails, since only the reply may have been lost. Without it a
	// failed Do is taken to have had a PartEffect, unless it was [Rejected].
	Settle func(context.Context, T, Changes) (Effect, error)

	// Optional drops the paths in For that the schema lacks, and the step with
	// the last of them. See [Table.WherePresent].
	Optional bool

	// Reads lists the typed attributes that the step's functions use, so that
	// their paths and types are checked with the rest of the planner.
	Reads []AnyAttr
}

// Changes returns what the step's functions are given for req, which [Between]
// makes from a before and an after. It is for a step's unit test: it needs no table
// and no resource.
func (s Step[T]) Changes(req Request) (Changes, error) {
	if req.err != nil {
		return Changes{}, req.err
	}
	decider, err := Table{Default: Live}.Bind(Shape{Type: req.Old.Type()})
	if err != nil {
		return Changes{}, err
	}
	decision, err := decider.Decide(context.Background(), req)
	if err != nil {
		return Changes{}, err
	}
	changes, err := update.ChangesFor(s.spec(), decision.inner)
	return newChanges(changes), err
}

// Downtime, in a step's Before or After, stands for the stop and all that runs
// inside it.
const Downtime = "(downtime)"

// An Effect is how much of a step's change the cloud has.
type Effect int

const (
	PartEffect Effect = iota // some, or there is no telling
	NoEffect                 // all is as before the step
	FullEffect               // all is as the step should leave it
)

// Reverse turns a Do into its Undo, by giving it [Changes.Reverse].
func Reverse[T Machine](do func(context.Context, T, Changes) error) func(context.Context, T, Changes) error {
	return func(ctx context.Context, m T, cs Changes) error { return do(ctx, m, cs.Reverse()) }
}

// spec returns the part of s that planning needs.
func (s Step[T]) spec() update.Step {
	return update.Step{
		Name:         s.Name,
		For:          s.For,
		When:         onChanges(s.When),
		After:        s.After,
		Before:       s.Before,
		Needs:        decide.Power(s.Needs),
		Interrupts:   s.Interrupts,
		Irreversible: onChanges(s.Irreversible),
		Optional:     s.Optional,
		Reads:        checksOf(s.Reads),
		HasDo:        s.Do != nil,
		HasUndo:      s.Undo != nil,
	}
}

func onChanges(test func(Changes) bool) func(update.Changes) bool {
	if test == nil {
		return nil
	}
	return func(cs update.Changes) bool { return test(newChanges(cs)) }
}

// calls returns the functions of s, for one machine.
func (s Step[T]) calls(machine T) update.Calls {
	onMachine := func(f func(context.Context, T, Changes) error) func(context.Context, update.Changes) error {
		if f == nil {
			return nil
		}
		return func(ctx context.Context, cs update.Changes) error { return f(ctx, machine, newChanges(cs)) }
	}
	calls := update.Calls{Check: onMachine(s.Check), Do: onMachine(s.Do), Undo: onMachine(s.Undo)}
	if s.Settle != nil {
		calls.Settle = func(ctx context.Context, cs update.Changes) (update.Effect, error) {
			effect, err := s.Settle(ctx, machine, newChanges(cs))
			return update.Effect(effect), err
		}
	}
	return calls
}

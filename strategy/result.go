package strategy

import (
	"errors"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/update"
)

// An Outcome is where a step or a power change stands.
type Outcome string

const (
	Begun     Outcome = "begun"
	Done      Outcome = "done"
	Failed    Outcome = "failed"
	Undone    Outcome = "undone"
	NotUndone Outcome = "not undone" // its Undo failed; Undone follows if a later try works
)

// An Event is progress of one step or power change.
type Event struct {
	Step    string
	Outcome Outcome
	Took    time.Duration
	Err     error // for Failed and NotUndone
}

// A Result is what an update did, whether or not it failed.
type Result struct {
	// Events holds every event but Begun, in order.
	Events []Event
	// Power is the state that the machine was left in. It is "" if the update
	// had no need to read it, or could not.
	Power Power
	// Downtime runs from asking a running machine to stop until it was seen
	// running again, and includes the steps that interrupt it.
	Downtime time.Duration
	// Warnings are troubles that did not fail the update: those with the marker.
	Warnings []error
	// Pending lists the top-level attributes whose change is not wholly made.
	// State must keep their old values, unless the cloud can be read.
	Pending []string
}

// An UpdateError says which step failed, why, and where things stand.
// [errors.Is] and [errors.As] see the cause and every error of the recovery.
type UpdateError struct {
	// Step is the step or power change that failed, and Err the cause.
	Step string
	Err  error
	// Location is as in [RefusedError].
	Location cty.Path
	// Down reports that the machine should be running, and could not be started.
	Down bool

	failure update.Failure
}

func (e *UpdateError) Error() string { return e.current().Error() }

// Unwrap returns the cause, then the errors of the recovery.
func (e *UpdateError) Unwrap() []error { return e.current().Unwrap() }

// current returns the failure with the cause that e has now.
func (e *UpdateError) current() *update.Failure {
	failure := e.failure
	failure.Err = e.Err
	return &failure
}

func newEvent(e update.Event) Event {
	return Event{Step: e.Step, Outcome: Outcome(e.Outcome), Took: e.Took, Err: e.Err}
}

// newResult returns the end of an update in this package's types.
func newResult(r update.Result, err error) (Result, error) {
	result := Result{Power: Power(r.Power), Downtime: r.Downtime, Warnings: r.Warnings, Pending: r.Pending}
	for _, event := range r.Events {
		result.Events = append(result.Events, newEvent(event))
	}
	var failure *update.Failure
	if errors.As(err, &failure) {
		return result, &UpdateError{Step: failure.Step, Err: failure.Err, Location: failure.Location, Down: failure.Down, failure: *failure}
	}
	return result, withRefusedError(err)
}

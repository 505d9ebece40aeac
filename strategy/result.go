package strategy

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"
)

// An Outcome is where a step or a power change stands.
type Outcome string

const (
	Begun     Outcome = "begun"
	Done      Outcome = "done"
	Failed    Outcome = "failed"
	Undone    Outcome = "undone"
	NotUndone Outcome = "not undone" // its Undo failed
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

	title    string
	standing []string
	recovery []error
	headline string
}

func (e *UpdateError) Error() string {
	lines := append([]string{fmt.Sprintf("%s: %v", e.title, e.Err)}, e.standing...)
	if e.headline != "" {
		lines = append([]string{e.headline}, lines...)
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the cause, then the errors of the recovery.
func (e *UpdateError) Unwrap() []error { return append([]error{e.Err}, e.recovery...) }

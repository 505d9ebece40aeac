package update

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/decide"
)

// An Outcome is a strategy.Outcome.
type Outcome string

// The outcomes.
const (
	Begun     Outcome = "begun"
	Done      Outcome = "done"
	Failed    Outcome = "failed"
	Undone    Outcome = "undone"
	NotUndone Outcome = "not undone"
)

// An Event is a strategy.Event.
type Event struct {
	Step    string
	Outcome Outcome
	Took    time.Duration
	Err     error
}

// A Result is a strategy.Result, and what the fault sweep holds the cloud to.
type Result struct {
	Events   []Event
	Power    decide.Power
	Downtime time.Duration
	Warnings []error
	Pending  []string

	// NoPower says that the machine has no power state, whatever Power holds.
	NoPower bool
	// Asked is the state that the config or a marker asked for, or "".
	Asked decide.Power
	// Kept names the steps that a failed update could not take back, although no
	// start had committed them.
	Kept []string
	// Unchanged lists the top-level attributes that a failed update left, or put
	// back, as they were.
	Unchanged []string
}

// A Failure is a strategy.UpdateError.
type Failure struct {
	Step     string
	Err      error
	Location cty.Path
	Down     bool

	headline string   // set if the power state could not be restored
	title    string   // the step, with its attributes
	standing []string // where things stand now
	recovery []error
}

func (f *Failure) Error() string {
	var lines []string
	if f.headline != "" {
		lines = append(lines, f.headline)
	}
	lines = append(lines, fmt.Sprintf("%s: %v", f.title, f.Err))
	return strings.Join(append(lines, f.standing...), "\n")
}

// Unwrap returns the cause, then the errors of the recovery.
func (f *Failure) Unwrap() []error { return append([]error{f.Err}, f.recovery...) }

package strategy

import (
	"fmt"
	"strings"

	"github.com/inplace/inplace/internal/decide"
)

// An Action is what a change costs. Actions are ordered: a greater one costs
// more.
type Action int

const (
	None    Action = iota // recorded in state; it needs no call to the cloud
	Live                  // made in place, with no downtime
	Stop                  // made in place, with downtime of any kind
	Replace               // the resource is destroyed and created again
	Refuse                // cannot be made: the plan fails
)

// String returns the action's name in lower case.
func (a Action) String() string { return decide.Action(a).String() }

// ParseCeiling reads the costliest action that a user allows: "live", "stop"
// or "replace", in any letter case. Blank text allows them all, as "replace"
// does.
func ParseCeiling(s string) (Action, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if s == "" {
		return Replace, nil
	}
	for _, a := range []Action{Live, Stop, Replace} {
		if s == a.String() {
			return a, nil
		}
	}
	return None, fmt.Errorf("want %q, %q or %q", Live, Stop, Replace)
}

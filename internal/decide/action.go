package decide

import "fmt"

// An Action is a strategy.Action.
type Action int

// The actions, in rising cost.
const (
	None Action = iota
	Live
	Stop
	Replace
	Refuse
)

var actionNames = []string{"none", "live", "stop", "replace", "refuse"}

func (a Action) String() string {
	if !a.valid() {
		return fmt.Sprintf("Action(%d)", int(a))
	}
	return actionNames[a]
}

// InPlace reports whether a calls the cloud and keeps the resource.
func (a Action) InPlace() bool { return a == Live || a == Stop }

func (a Action) valid() bool { return None <= a && a <= Refuse }

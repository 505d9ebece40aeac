package ec2test

import (
	"slices"
	"strings"
	"time"
)

const (
	pending      = "pending"
	running      = "running"
	stopping     = "stopping"
	stopped      = "stopped"
	shuttingDown = "shutting-down"
	terminated   = "terminated"
)

var (
	alive      = []string{pending, running, stopping, stopped}
	stateCodes = map[string]int{pending: 0, running: 16, shuttingDown: 32, terminated: 48, stopping: 64, stopped: 80}
)

const userShutdown = "Client.UserInitiatedShutdown: User initiated shutdown"

func renderState(name, state string) markup {
	return el(name, number("code", stateCodes[state]), text("name", state))
}

// since returns when i entered its state.
func (i *instance) since() time.Time { return i.transitions[len(i.transitions)-1].Time }

func (i *instance) mustBe(states ...string) {
	if !slices.Contains(states, i.State) {
		refuse("IncorrectInstanceState", "The instance '%s' is not in the '%s' state.", i.ID, strings.Join(states, "' or '"))
	}
}

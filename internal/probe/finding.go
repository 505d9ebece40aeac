package probe

import (
	"strings"

	"github.com/inplace/inplace/internal/engine"
)

// A Class is a kind of finding.
type Class string

// The classes.
const (
	HiddenChange      Class = "HiddenChange"
	HashIgnoresField  Class = "HashIgnoresField"
	SuppressesUnknown Class = "SuppressesUnknown"
	InvalidPlan       Class = "InvalidPlan"
	Crash             Class = "Crash"
)

// Classes lists them.
var Classes = []Class{HiddenChange, HashIgnoresField, SuppressesUnknown, InvalidPlan, Crash}

// A Finding is a plan that is wrong.
type Finding struct {
	Resource string `json:"resource"`
	// Attribute is empty if the finding is about the whole resource.
	Attribute   string `json:"attribute"`
	Class       Class  `json:"class"`
	Consequence string `json:"consequence"`
	Fix         string `json:"fix"`
	Example
	// Control is a plan like it that comes out right. It is nil for a resource of which
	// no plan does.
	Control *Control `json:"control,omitempty"`
}

// Subject returns the resource type and the path.
func (f Finding) Subject() string { return strings.TrimSuffix(f.Resource+"."+f.Attribute, ".") }

// An Example is a state and a config, as the bodies of resource blocks. The state of a
// create is empty.
type Example struct {
	State  string `json:"state"`
	Config string `json:"config"`
	// Plan is the provider's answer, with no secret cut out.
	Plan engine.Plan `json:"-"`
}

// A Control is an example that does plan.
type Control struct {
	// Shows says what it proves.
	Shows string `json:"shows"`
	Example
}

func noun(action engine.Action) string {
	return map[engine.Action]string{engine.Create: "a create", engine.Update: "an update", engine.Replace: "a replacement"}[action]
}

package clitest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/inplace/inplace/internal/engine"
)

// A Result is the outcome of one CLI command.
type Result struct {
	// Actions has the planned action of each resource that changes.
	Actions map[string]engine.Action
	// Output is stdout and stderr with each run of white space made one
	// space, so that a sentence is found wherever the CLI wrapped it.
	Output string
	// Raw is the output as printed.
	Raw string
	// Err is not nil if the command failed. Its text includes Raw.
	Err error
}

// The printed plan is read, and not the JSON one, because that would take a
// second command and has no warnings.
var (
	heading = regexp.MustCompile(`(?m)^  # (\S+?(?:\[".*"\])?)(?: \(deposed object \w+\))? (?:is tainted, so (?:it )?)?(?:will|must) be (created|updated|replaced|destroyed)`)
	actions = map[string]engine.Action{"created": engine.Create, "updated": engine.Update, "replaced": engine.Replace, "destroyed": engine.Delete}
)

// NewResult reads the combined output and the error of a finished command.
func NewResult(output []byte, err error) Result {
	res := Result{Actions: map[string]engine.Action{}, Raw: string(output)}
	res.Output = strings.Join(strings.Fields(res.Raw), " ")
	if err != nil {
		res.Err = fmt.Errorf("%w\n%s", err, output)
	}
	for _, m := range heading.FindAllStringSubmatch(res.Raw, -1) {
		if _, seen := res.Actions[m[1]]; !seen { // A deposed object is listed last.
			res.Actions[m[1]] = actions[m[2]]
		}
	}
	return res
}

// Action returns the action planned for a resource. If none was, it returns
// [engine.NoOp], or the empty Action if the command failed.
func (r Result) Action(address string) engine.Action {
	if action, ok := r.Actions[address]; ok || r.Err != nil {
		return action
	}
	return engine.NoOp
}

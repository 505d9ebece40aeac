package update

import (
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// An order is a step's place among the others. It holds through steps that do not
// run.
type order struct {
	index          int          // in the planner's list
	after          map[int]bool // the steps that come first, directly or not
	beforeDowntime bool
	afterDowntime  bool
}

func (o order) follows(other order) bool { return o.after[other.index] }

// A job is a step with the changes that it has to carry out, or a change of power
// state.
type job struct {
	name string

	// Of a step.
	order
	changes      Changes
	need         decide.Power // Running, a stop, or anything else for no need
	irreversible bool
	permanent    bool // the step's Irreversible said so, which the plan warns of
	interrupts   bool
	phase        phase

	// Of a change of power state.
	to decide.Power
}

// A phase is where a job runs, seen from the stop.
type phase int

const (
	unplaced phase = iota
	beforeStop
	whileStopped
	afterStart
)

// powerJob returns the job that moves a machine between two states.
func powerJob(from, to decide.Power) *job {
	name := "stop (" + string(to) + ")"
	switch {
	case to == decide.Running && from == decide.Suspended:
		name = "resume"
	case to == decide.Running:
		name = "start"
	case to == decide.Suspended:
		name = "suspend"
	case to == decide.Stopped:
		name = "stop"
	}
	return &job{name: name, to: to}
}

func (j *job) isStep() bool { return j.to == "" }

// title returns the job's name, with the attributes that it changes.
func (j *job) title() string {
	var paths []string
	for _, change := range j.changes.AtPaths {
		paths = append(paths, change.Node.Attribute().Path)
	}
	if len(paths) == 0 {
		return j.name
	}
	slices.Sort(paths)
	return j.name + " (" + strings.Join(slices.Compact(paths), ", ") + ")"
}

// topNames returns the top-level attributes that the diffs are part of.
func topNames(diffs []*tree.Diff) []string {
	var names []string
	for _, diff := range diffs {
		names = append(names, diff.Node.Top().Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

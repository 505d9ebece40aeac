package update

import (
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/decide"
)

// assignPhases puts inside the stop only what needs it, or is ordered between jobs
// that do.
func assignPhases(jobs []*job, found, final decide.Power, states decide.States) error {
	for _, j := range jobs {
		if err := assignByOrder(j, jobs, states); err != nil {
			return err
		}
	}
	// The rest could run on either side of the stop.
	runningFirst := found == decide.Running || slices.ContainsFunc(jobs, func(j *job) bool {
		return j.phase == beforeStop && j.need == decide.Running
	})
	// A job that needs the machine running uses the first chance, if there may be
	// no second one.
	assignRest(jobs, beforeStop, func(j *job) bool {
		return j.need == decide.Running && runningFirst && final != decide.Running
	})
	// While a machine waits to be started, every job before the start keeps it down.
	awaitsStart := found != decide.Running && final == decide.Running
	assignRest(jobs, afterStart, func(j *job) bool {
		needsStart := j.need == decide.Running && !runningFirst
		return j.irreversible || j.interrupts || awaitsStart || needsStart
	})
	assignRest(jobs, beforeStop, func(*job) bool { return true })
	return nil
}

// assignByOrder gives j the phase that its need and its order force on it, if any.
func assignByOrder(j *job, jobs []*job, states decide.States) error {
	notBefore, notAfter := j.afterDowntime, j.beforeDowntime
	for _, other := range jobs {
		if states.Down(other.need) {
			notBefore = notBefore || other == j || j.follows(other.order)
			notAfter = notAfter || other == j || other.follows(j.order)
		}
	}
	mustBeOutside := j.need == decide.Running || j.beforeDowntime || j.afterDowntime
	switch {
	case notBefore && notAfter && mustBeOutside:
		return fmt.Errorf("step %q must run outside the stop, but its order puts it inside", j.name)
	case notBefore && notAfter:
		j.phase = whileStopped
	case notBefore:
		j.phase = afterStart
	case notAfter:
		j.phase = beforeStop
	}
	return nil
}

// assignRest puts in phase p each unplaced job that passes test, and the unplaced
// jobs that its order drags along.
func assignRest(jobs []*job, p phase, test func(*job) bool) {
	for _, j := range jobs {
		if j.phase != unplaced || !test(j) {
			continue
		}
		j.phase = p
		for _, other := range jobs {
			dragged := other.follows(j.order)
			if p == beforeStop {
				dragged = j.follows(other.order)
			}
			if dragged && other.phase == unplaced {
				other.phase = p
			}
		}
	}
}

// inPhase returns the jobs of one phase in the order in which they run.
func inPhase(jobs []*job, p phase) []*job {
	left := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.phase != p })
	var sorted []*job
	for len(left) > 0 {
		best := -1
		for i, j := range left {
			waiting := slices.ContainsFunc(left, func(other *job) bool { return j.follows(other.order) })
			if !waiting && (best < 0 || lateness(j, left) < lateness(left[best], left)) {
				best = i
			}
		}
		sorted = append(sorted, left[best])
		left = slices.Delete(left, best, best+1)
	}
	return sorted
}

// lateness ranks a job that is ready to run. First comes what can be undone, then
// what holds such a job up, and last of all what may start a stopped machine.
func lateness(j *job, left []*job) int {
	heldUp := func(other *job) bool { return !other.irreversible && other.follows(j.order) }
	switch {
	case j.interrupts && j.phase == whileStopped:
		return 3
	case !j.irreversible:
		return 0
	case slices.ContainsFunc(left, heldUp):
		return 1
	}
	return 2
}

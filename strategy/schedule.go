package strategy

import (
	"fmt"
	"slices"
)

// A job is a step with the changes that it has to carry out, or a change of
// power state.
type job struct {
	name string
	ordering
	need                     Power // Running, a stop, or anything else for no need
	irreversible, interrupts bool
	changes                  Changes

	to    Power // set for a change of power state, which has nothing else
	phase phase
}

type phase int

const (
	unplaced phase = iota
	before
	inside
	after
)

// schedule orders the jobs and puts the changes of power state between them, to
// take a machine from found to final with one stop at most.
func schedule(jobs []*job, found, final Power, ds depths) ([]*job, error) {
	if err := assignPhases(jobs, found, final, ds); err != nil {
		return nil, err
	}
	var out []*job
	power, stops := found, 0
	var move func(to Power)
	move = func(to Power) {
		if to == power {
			return
		}
		if to != Running && ds.of(to) < ds.of(power) {
			move(Running) // the only way up
		}
		if ds.down(to) && !ds.down(power) {
			stops++
		}
		out, power = append(out, &job{name: moveName(power, to), to: to}), to
	}
	run := func(jobs []*job) {
		for _, j := range jobs {
			if j.need == Running {
				move(Running)
			}
			out = append(out, j)
		}
	}

	run(sorted(jobs, before))
	stopped, last := sorted(jobs, inside), sorted(jobs, after)
	for i, j := range stopped {
		next := slices.IndexFunc(stopped[i+1:], func(o *job) bool { return ds.down(o.need) })
		if j.interrupts && ds.down(j.need) && next >= 0 {
			return nil, fmt.Errorf("step %q may start the machine, so step %q would take a second stop: make these changes in two applies", j.name, stopped[i+1+next].name)
		}
	}
	up := 0 // how many of the last jobs run before the machine is left alone
	for i, j := range last {
		if j.need == Running {
			up = i + 1
		}
	}
	if len(stopped) > 0 {
		depth := power
		for _, j := range stopped {
			depth = ds.deepest(depth, j.need)
		}
		if up == 0 {
			depth = ds.deepest(depth, final)
		}
		move(depth)
		run(stopped)
	}
	if up > 0 {
		move(Running)
		run(last[:up])
	}
	move(final)
	run(last[up:])
	if stops > 1 {
		why := "the update needs a deeper kind of stop"
		if up > 0 {
			why = fmt.Sprintf("step %q needs the machine running after the stop", last[up-1].name)
		}
		return nil, fmt.Errorf("%s, so leaving it %s would take a second stop: make these changes in two applies", why, final)
	}
	return out, nil
}

func moveName(from, to Power) string {
	switch {
	case to == Running && from == Suspended:
		return "resume"
	case to == Running:
		return "start"
	case to == Suspended:
		return "suspend"
	case to == Stopped:
		return "stop"
	}
	return "stop (" + string(to) + ")"
}

// assignPhases puts inside the stop only what needs it or is ordered between
// jobs that do.
func assignPhases(jobs []*job, found, final Power, ds depths) error {
	some := func(test func(*job) bool) bool { return slices.ContainsFunc(jobs, test) }
	for _, j := range jobs {
		needsStop := ds.down(j.need)
		follows := some(func(o *job) bool { return ds.down(o.need) && j.follows[o.index] })
		precedes := some(func(o *job) bool { return ds.down(o.need) && o.follows[j.index] })
		notBefore, notAfter := needsStop || follows || j.afterDowntime, needsStop || precedes || j.beforeStop
		switch {
		case notBefore && notAfter && (j.need == Running || j.beforeStop || j.afterDowntime):
			return fmt.Errorf("step %q must run outside the stop, but its order puts it inside", j.name)
		case notBefore && notAfter:
			j.phase = inside
		case notBefore:
			j.phase = after
		case notAfter:
			j.phase = before
		}
	}
	// A job that needs the machine running uses the first chance if there may
	// be no second one.
	runsFirst := found == Running || some(func(o *job) bool { return o.phase == before && o.need == Running })
	claim := func(p phase, test func(*job) bool) {
		for _, j := range jobs {
			if j.phase != unplaced || !test(j) {
				continue
			}
			for _, o := range jobs {
				if o.phase == unplaced && (o == j || p == before && j.follows[o.index] || p == after && o.follows[j.index]) {
					o.phase = p
				}
			}
		}
	}
	claim(before, func(j *job) bool { return j.need == Running && runsFirst && final != Running })
	claim(after, func(j *job) bool {
		waiting := found != Running && final == Running // every job before the start keeps it down
		return j.irreversible || j.interrupts || waiting || j.need == Running && !runsFirst
	})
	claim(before, func(*job) bool { return true })
	return nil
}

// sorted returns the jobs of one phase in order. Of those that are ready it
// takes the first that can be undone, then one that holds such a job up, and
// leaves one that may start the machine to the very last.
func sorted(jobs []*job, p phase) []*job {
	left := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.phase != p })
	rank := func(j *job) int {
		switch {
		case j.interrupts && p == inside:
			return 3
		case !j.irreversible:
			return 0
		case slices.ContainsFunc(left, func(o *job) bool { return !o.irreversible && o.follows[j.index] }):
			return 1
		}
		return 2
	}
	var out []*job
	for len(left) > 0 {
		best := -1
		for i, j := range left {
			ready := !slices.ContainsFunc(left, func(o *job) bool { return j.follows[o.index] })
			if ready && (best < 0 || rank(j) < rank(left[best])) {
				best = i
			}
		}
		out, left = append(out, left[best]), slices.Delete(left, best, best+1)
	}
	return out
}

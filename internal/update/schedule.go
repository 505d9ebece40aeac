package update

import (
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/decide"
)

// schedule orders the jobs and puts changes of power state between them, to take a
// machine from found to final with one stop at most.
func schedule(jobs []*job, found, final decide.Power, states decide.States) ([]*job, error) {
	if err := assignPhases(jobs, found, final, states); err != nil {
		return nil, err
	}
	stopped := inPhase(jobs, whileStopped)
	if err := checkStaysStopped(stopped, states); err != nil {
		return nil, err
	}
	running, rest := splitAfterLastRunning(inPhase(jobs, afterStart))

	s := &sequence{states: states, power: found}
	s.add(inPhase(jobs, beforeStop))
	if len(stopped) > 0 {
		depth := s.power
		for _, j := range stopped {
			depth = states.Deepest(depth, j.need)
		}
		if len(running) == 0 {
			depth = states.Deepest(depth, final)
		}
		s.moveTo(depth)
		s.add(stopped)
	}
	if len(running) > 0 {
		s.moveTo(decide.Running)
		s.add(running)
	}
	s.moveTo(final)
	s.add(rest)

	if s.stops <= 1 {
		return s.jobs, nil
	}
	why := "the update needs a deeper kind of stop"
	if len(running) > 0 {
		why = fmt.Sprintf("step %q needs the machine running after the stop", running[len(running)-1].name)
	}
	return nil, fmt.Errorf("%s, so leaving it %s would take a second stop: make these changes in two applies", why, final)
}

// checkStaysStopped fails if a job may start the machine before another that needs
// it stopped.
func checkStaysStopped(jobs []*job, states decide.States) error {
	var starter *job
	for _, j := range jobs {
		if !states.Down(j.need) {
			continue
		}
		if starter != nil {
			return fmt.Errorf("step %q may start the machine, so step %q would take a second stop: make these changes in two applies", starter.name, j.name)
		}
		if j.interrupts {
			starter = j
		}
	}
	return nil
}

// splitAfterLastRunning cuts jobs after the last that needs the machine running.
func splitAfterLastRunning(jobs []*job) (running, rest []*job) {
	for i, j := range slices.Backward(jobs) {
		if j.need == decide.Running {
			return jobs[:i+1], jobs[i+1:]
		}
	}
	return nil, jobs
}

// A sequence is a list of jobs that keeps track of the power state.
type sequence struct {
	states decide.States
	jobs   []*job
	power  decide.Power
	stops  int
}

func (s *sequence) add(jobs []*job) {
	for _, j := range jobs {
		if j.need == decide.Running {
			s.moveTo(decide.Running)
		}
		s.jobs = append(s.jobs, j)
	}
}

func (s *sequence) moveTo(to decide.Power) {
	if to == s.power {
		return
	}
	if to != decide.Running && s.states.Deeper(s.power, to) {
		s.moveTo(decide.Running) // the only way up
	}
	if s.states.Down(to) && !s.states.Down(s.power) {
		s.stops++
	}
	s.jobs = append(s.jobs, powerJob(s.power, to))
	s.power = to
}

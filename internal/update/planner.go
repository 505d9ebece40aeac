package update

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// A Spec is a strategy.Planner, less its table: what an author wrote, not yet
// checked.
type Spec struct {
	Steps []Step
	// Open is given the resource and its host, as Changes with no paths.
	Open            func(context.Context, Changes) (Machine, error)
	Pace            Pace
	Observe         func(Event)
	RecoveryTimeout time.Duration

	// MachineType is the author's type of machine.
	MachineType reflect.Type
	// NoPower says that it has no power state.
	NoPower bool
	// OpensTwice says that the author has set both ways to open it.
	OpensTwice bool
	// HasOwnUpdate says that the resource's own update takes the Live attributes
	// that have no step.
	HasOwnUpdate bool
}

// A Planner is a [Spec] that was checked against a table. It is safe for
// concurrent use.
type Planner struct {
	spec  Spec
	table *decide.Table
	steps []*boundStep
}

// A boundStep is a step whose paths and order were resolved.
type boundStep struct {
	Step
	order
	paths []tree.Pattern
}

// jobs picks the steps that have something to do.
func (p *Planner) jobs(decision *decide.Decision) ([]*job, error) {
	if decision == nil || decision.Table != p.table {
		return nil, errors.New("the decision was made by another table")
	}
	for _, reason := range decision.Reasons {
		if decision.Action == decide.Replace && reason.Action == decide.Replace {
			return nil, fmt.Errorf("%s cannot be updated in place (%s: %s); plan again", decision.Subject(), reason.Path, reason.Text)
		}
	}
	var jobs []*job
	for _, step := range p.steps {
		j, err := step.jobFor(decision)
		if err != nil {
			return nil, err
		}
		if j != nil {
			jobs = append(jobs, j)
		}
	}
	return jobs, nil
}

// jobFor returns the step's share of a decision, or nil if it has none.
func (s *boundStep) jobFor(decision *decide.Decision) (*job, error) {
	changes, need := changesAt(decision, s.paths)
	if len(changes.AtPaths) == 0 {
		return nil, nil
	}
	changes.Resource.MayLack = changes.Resource.MayLack || s.Optional
	if s.Needs != "" || s.Interrupts {
		need = s.Needs
	}
	j := &job{name: s.Name, order: s.order, changes: changes, need: need, interrupts: s.Interrupts, irreversible: !s.HasUndo}
	runs := true
	var err error
	sawUnknown := decision.Resource.Scope.Watch(func() {
		err = guard.Call(func() error {
			runs = s.When == nil || s.When(changes)
			j.permanent = s.Irreversible != nil && s.Irreversible(changes)
			j.irreversible = j.irreversible || j.permanent
			return nil
		})
	})
	switch {
	case sawUnknown || slices.ContainsFunc(changes.Values, (*tree.Diff).Unknown):
		return j, nil // only a plan's warning sees unknown values, and it lists what may run
	case err != nil:
		return nil, decision.Resource.RedactError(fmt.Errorf("step %q: %w", s.Name, err))
	case !runs:
		return nil, nil
	case decision.Table.States.Down(need) && decision.Action < decide.Stop:
		return nil, fmt.Errorf("step %q needs a stop that the table did not announce; this is a bug in the provider", s.Name)
	}
	return j, nil
}

// ChangesFor returns what a step is given for a decision, outside any update.
func ChangesFor(step Step, decision *decide.Decision) (Changes, error) {
	var mistakes decide.Mistakes
	changes, _ := changesAt(decision, step.resolve(decision.Table.Root, &mistakes))
	changes.Resource.MayLack = step.Optional
	changes.Notes = new(sync.Map)
	return changes, mistakes.Err()
}

// changesAt returns the in-place changes at the paths, and the deepest stop that
// their rules need.
func changesAt(decision *decide.Decision, paths []tree.Pattern) (changes Changes, need decide.Power) {
	changes.Resource = decision.Resource
	listed := map[*tree.Diff]bool{}
	for _, value := range decision.Values {
		for _, path := range paths {
			at := path.Find(value.Diff)
			if at == nil || value.Action == decide.None {
				continue
			}
			changes.Values = append(changes.Values, value.Diff)
			need = decision.Table.States.Deepest(need, value.Need)
			if !listed[at] {
				listed[at] = true
				changes.AtPaths = append(changes.AtPaths, at)
			}
		}
	}
	return changes, need
}

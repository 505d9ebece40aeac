package update

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/decide"
)

// A Plan is the steps and power changes of one update, in order.
type Plan struct {
	planner  *Planner
	decision *decide.Decision
	jobs     []*job

	found    decide.Power // where the machine is
	resume   decide.Power // what its marker says to return to, or ""
	fallback decide.Power // where it goes if the update fails
	final    decide.Power // where it goes if the update succeeds

	// keepsMarker says that the machine has a marker which this plan neither obeys nor
	// touches. It cannot be read, or else unannounced is what it asks for.
	keepsMarker bool
	unannounced decide.Power
}

// Plan orders the steps for a machine found in the given power state.
func (p *Planner) Plan(decision *decide.Decision, found decide.Power) (*Plan, error) {
	jobs, err := p.jobs(decision)
	if err != nil {
		return nil, err
	}
	return p.plan(decision, jobs, found, decision.Power.Marker)
}

func (p *Planner) plan(decision *decide.Decision, jobs []*job, found decide.Power, marker string) (*Plan, error) {
	states := p.table.States
	if !states.Steady(found) {
		return nil, fmt.Errorf("cannot plan for a %s that is %q", p.table.Noun, found)
	}
	resume, unreadable := states.ParseMarker(marker)
	plan := &Plan{planner: p, decision: decision, found: found, keepsMarker: unreadable != nil}
	// A plan that was made without a refresh may not have seen the marker.
	if planned := decision.Power; resume == "" || slices.Contains([]decide.Power{found, planned.Resume, planned.Final()}, resume) {
		plan.resume = resume
	} else {
		plan.keepsMarker = true
		plan.unannounced = resume
	}
	plan.fallback = cmp.Or(plan.resume, found)
	plan.final = cmp.Or(decision.Power.Wanted, plan.fallback)
	var err error
	if plan.jobs, err = schedule(jobs, found, plan.final, states); err != nil {
		return nil, err
	}
	switch forbidden := decision.Power.Forbidden; {
	case !plan.hasDowntime():
	case forbidden != nil && !states.Down(found):
		return nil, forbidden
	case unreadable != nil:
		return nil, unreadable
	}
	return plan, nil
}

func (p *Plan) hasDowntime() bool {
	return slices.ContainsFunc(p.jobs, func(j *job) bool { return j.interrupts || p.planner.table.States.Down(j.to) })
}

// checkWarned refuses a stop whose cost the user was not told, because the machine
// is no longer as the last refresh saw it.
func (p *Plan) checkWarned() error {
	table, planned := p.planner.table, p.decision.Power
	movedSince := table.Actual != nil && p.found != planned.Found
	stops := planned.Need != "" && p.hasDowntime() && !table.States.Down(p.found)
	if !movedSince || !stops {
		return nil
	}
	unwarned := table.States.Down(planned.Found) && !table.States.Down(planned.Wanted)
	losesMore := p.found == decide.Suspended && table.HasStopEffects()
	if unwarned || losesMore {
		return fmt.Errorf("%s was %s when the plan was made and is now %s, so the plan did not say what stopping it costs; plan again",
			p.decision.Subject(), planned.Found, p.found)
	}
	return nil
}

// Steps returns the names of the steps and power changes, in order.
func (p *Plan) Steps() []string {
	names := make([]string, len(p.jobs))
	for i, j := range p.jobs {
		names[i] = j.name
	}
	return names
}

// outline returns what a warning says of the plan.
func (p *Plan) outline() decide.Outline {
	outline := decide.Outline{Steps: p.Steps()}
	stops := false
	for _, j := range p.jobs {
		stops = stops || p.planner.table.States.Down(j.to)
		outline.Restarts = outline.Restarts || j.interrupts
		if j.irreversible {
			outline.Irreversible = append(outline.Irreversible, j.title())
			outline.Permanent = outline.Permanent || j.permanent
		}
	}
	outline.Restarts = outline.Restarts && !stops
	return outline
}

// String returns the plan as a numbered list, with each step's attributes.
func (p *Plan) String() string {
	lines := make([]string, len(p.jobs))
	for i, j := range p.jobs {
		lines[i] = j.title()
		if j.irreversible {
			lines[i] += ", which cannot be undone"
		}
	}
	return decide.Numbered(lines)
}

package strategy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Plan is the steps and power changes of one update, in order.
type Plan[T Machine] struct {
	updater  *Updater[T]
	decision *Decision
	jobs     []*job

	found, home, final Power
	resume             Power // what the machine's marker says, if it has one
	foreignMarker      bool  // it has one that cannot be read
}

// Plan orders the steps for a decision of u's and a machine found in the given
// power state. It calls nothing, and gives the same plan each time.
func (u *Updater[T]) Plan(dec *Decision, found Power) (*Plan[T], error) {
	jobs, err := u.jobs(dec)
	if err != nil {
		return nil, err
	}
	return u.plan(dec, jobs, found, dec.marker)
}

func (u *Updater[T]) plan(dec *Decision, jobs []*job, found Power, marker string) (*Plan[T], error) {
	if u.depths.of(found) < 0 {
		return nil, fmt.Errorf("cannot plan for a %s that is %q", u.table.Noun, found)
	}
	home, unreadable := parseMarker(marker, u.depths)
	p := &Plan[T]{updater: u, decision: dec, found: found, home: cmp.Or(home, found), resume: home, foreignMarker: unreadable != nil}
	p.final = cmp.Or(dec.wanted, p.home)
	var err error
	if p.jobs, err = schedule(jobs, found, p.final, u.depths); err != nil {
		return nil, err
	}
	switch downtime := p.hasDowntime(); {
	case downtime && dec.forbidden != nil && !u.depths.down(found):
		return nil, dec.forbidden
	case downtime && unreadable != nil:
		return nil, unreadable
	}
	return p, nil
}

func (p *Plan[T]) hasDowntime() bool {
	return slices.ContainsFunc(p.jobs, func(j *job) bool { return j.interrupts || p.updater.depths.down(j.to) })
}

// checkWarned refuses a stop whose cost the user was not told, because the
// machine is no longer as the last refresh saw it.
func (p *Plan[T]) checkWarned() error {
	dec, u := p.decision, p.updater
	if u.actual == nil || p.found == dec.found || u.depths.down(p.found) || dec.need == "" || !p.hasDowntime() {
		return nil
	}
	unwarned := u.depths.down(dec.found) && !u.depths.down(dec.wanted)
	if unwarned || p.found == Suspended && len(u.effects) > 0 {
		return fmt.Errorf("%s was %s when the plan was made and is now %s, so the plan did not say what stopping it costs; plan again", dec.subject(), dec.found, p.found)
	}
	return nil
}

// jobs picks the steps that have something to do.
func (u *Updater[T]) jobs(dec *Decision) ([]*job, error) {
	switch {
	case dec.decider != u.Decider:
		return nil, errors.New("the decision was made by another table")
	case dec.Action > Stop:
		i := slices.IndexFunc(dec.Reasons, func(r Reason) bool { return r.Action == Replace })
		return nil, fmt.Errorf("%s cannot be updated in place (%s: %s); plan again", dec.subject(), dec.Reasons[i].Path, dec.Reasons[i].Text)
	}
	var jobs []*job
	for _, s := range u.steps {
		j := &job{name: s.Name, ordering: s.ordering, interrupts: s.Interrupts, irreversible: s.Undo == nil}
		j.changes, j.need = dec.changesAt(s.paths)
		if len(j.changes.list) == 0 {
			continue
		}
		if s.Needs != "" || s.Interrupts {
			j.need = s.Needs
		}
		runs := true
		dec.root.scope.sawUnknown = false
		err := guard(func() error {
			runs = s.When == nil || s.When(j.changes)
			j.irreversible = j.irreversible || s.Irreversible != nil && s.Irreversible(j.changes)
			return nil
		})
		switch {
		case dec.root.scope.sawUnknown || slices.ContainsFunc(j.changes.units, (*place).unknown):
			// Only a plan's warning sees unknown values, and it lists what may run.
		case err != nil:
			return nil, dec.root.redact(fmt.Errorf("step %q: %w", s.Name, err))
		case !runs:
			continue
		case u.depths.down(j.need) && dec.Action < Stop:
			return nil, fmt.Errorf("step %q needs a stop that the table did not announce; this is a bug in the provider", s.Name)
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// changesAt returns the in-place changes at the patterns, and the deepest stop
// that their rules need.
func (dec *Decision) changesAt(patterns []pattern) (cs Changes, need Power) {
	cs.resource = dec.root.change()
	listed := map[*place]bool{}
	for _, u := range dec.units {
		for _, pt := range patterns {
			at := pt.find(u.place)
			if at == nil || u.action == None {
				continue
			}
			cs.units, need = append(cs.units, u.place), dec.decider.depths.deepest(need, u.need)
			if !listed[at] {
				listed[at], cs.list = true, append(cs.list, at.change())
			}
		}
	}
	return cs, need
}

// outlineSteps lists the steps for the plan's warning. An update that cannot be
// ordered fails here, at plan time, unless an unknown value may yet mend it.
func (u *Updater[T]) outlineSteps(dec *Decision) ([]string, error) {
	p, err := u.Plan(dec, dec.found)
	if err == nil {
		return p.Steps(), nil
	}
	if slices.ContainsFunc(dec.units, func(u unit) bool { return u.unknown() }) {
		return nil, nil
	}
	return nil, err
}

// Steps returns the names of the steps and power changes, in order. The power
// changes are "stop", "start", "suspend", "resume" and, for a deeper kind,
// "stop (deallocated)".
func (p *Plan[T]) Steps() []string {
	names := make([]string, len(p.jobs))
	for i, j := range p.jobs {
		names[i] = j.name
	}
	return names
}

// String returns the plan as a numbered list, with each step's attributes.
func (p *Plan[T]) String() string {
	lines := make([]string, len(p.jobs))
	for i, j := range p.jobs {
		if lines[i] = j.title(); j.irreversible {
			lines[i] += ", which cannot be undone"
		}
	}
	return numbered(lines)
}

// attributes lists the paths that the job changes.
func (j *job) attributes() []string {
	var paths []string
	for _, c := range j.changes.list {
		paths = append(paths, c.place.node.label())
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (j *job) title() string {
	if j.to != "" || len(j.changes.list) == 0 {
		return j.name
	}
	return j.name + " (" + strings.Join(j.attributes(), ", ") + ")"
}

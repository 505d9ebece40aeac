package strategy

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Planner turns what a table decided into steps, in order, with one stop at
// most. It is plain data until [Planner.Attach] or [Planner.Bind] checks it.
type Planner[T Machine] struct {
	Table Table
	Steps []Step[T]

	// Open returns the machine with this id, given the provider's meta value.
	// It is called once for each update. Bind does not need it.
	Open func(ctx context.Context, id string, meta any) (T, error)

	// Observe, if set, is told as each step and power change begins and ends.
	// The same goes to tflog.
	Observe func(Event)

	// RecoveryTimeout bounds each attempt to undo a step or to restore the power
	// state. Those run even after a timeout or a Ctrl-C. The default is ten
	// minutes.
	RecoveryTimeout time.Duration
}

// An Updater is a [Planner] checked against a schema. It is safe for concurrent
// use.
type Updater[T Machine] struct {
	*Decider
	planner Planner[T]
	steps   []*boundStep[T]
}

type boundStep[T Machine] struct {
	Step[T]
	ordering
	paths []pattern
}

// An ordering is a step's place among the others, closed under transitivity.
type ordering struct {
	index                     int
	follows                   map[int]bool
	beforeStop, afterDowntime bool
}

// Bind checks p against a shape as [Table.Bind] does. It also reports each Live
// or Stop attribute that has no step, unknown step names, and orders that cannot
// be kept.
//
// For an SDK v2 resource, [Planner.Attach] does this and the rest.
func (p Planner[T]) Bind(s Shape) (*Updater[T], error) { return p.bind(s, false) }

// bind lets Live attributes go without a step if something else updates them.
func (p Planner[T]) bind(s Shape, hasUpdate bool) (*Updater[T], error) {
	b, err := p.Table.bind(s)
	if err != nil {
		return nil, err
	}
	if p.RecoveryTimeout < 0 {
		b.failf("RecoveryTimeout: it is negative, which leaves no time to start a machine")
	}
	p.RecoveryTimeout = cmp.Or(p.RecoveryTimeout, 10*time.Minute)
	u := &Updater[T]{Decider: b.Decider, planner: p}
	for i, step := range p.Steps {
		u.steps = append(u.steps, bindStep(b, step, i))
	}
	u.bindOrder(b)
	for _, n := range b.root.leaves() {
		needed := b.can(n, Stop) || !hasUpdate && b.can(n, Live)
		if needed && n != b.desired && !u.carries(b, n) {
			b.failf("%s: the table changes it in place, but no step is for it", n.label())
		}
	}
	if t := reflect.TypeFor[T](); b.recovery != nil && !t.Implements(reflect.TypeFor[Marker]()) {
		b.failf("Recovery: %v must implement strategy.Marker", t)
	}
	if err := errors.Join(b.errs...); err != nil {
		return nil, err
	}
	u.outline = u.outlineSteps
	return u, nil
}

// carries reports whether the steps take every in-place change of the leaf n.
func (u *Updater[T]) carries(b *binder, n *node) bool {
	takes := func(only map[*node]string) bool {
		return slices.ContainsFunc(u.steps, func(s *boundStep[T]) bool {
			return slices.ContainsFunc(s.paths, func(pt pattern) bool {
				for elem, key := range pt.only {
					if only[elem] != key {
						return false
					}
				}
				return n.within(pt.node)
			})
		})
	}
	if floor, _ := b.floor(n); floor.inPlace() {
		return takes(nil)
	}
	return !slices.ContainsFunc(n.reaching(), func(r *boundRule) bool { return r.action.inPlace() && !takes(r.only) })
}

func bindStep[T Machine](b *binder, step Step[T], index int) *boundStep[T] {
	what := "step " + quoted([]string{step.Name})[0]
	s := &boundStep[T]{Step: step, ordering: ordering{index: index, follows: map[int]bool{}}, paths: b.patterns(what, step.For, step.Optional)}
	if step.Name == "" || step.Do == nil || len(step.For) == 0 {
		b.failf("%s for %s: Name, For and Do are required", what, strings.Join(step.For, ", "))
	}
	if slices.Contains([]string{Downtime, "stop", "start", "suspend", "resume"}, step.Name) {
		b.failf("%s: the name stands for a change of power state; choose another", what)
	}
	if step.Needs != "" && step.Needs != AnyPower && step.Needs != Running && !b.depths.down(step.Needs) {
		b.failf("%s: Needs must be Running, AnyPower, Stopped or one of DeeperStops, not %q", what, step.Needs)
	}
	warned := slices.ContainsFunc(s.paths, func(pt pattern) bool {
		return slices.ContainsFunc(pt.node.leaves(), func(n *node) bool { return b.can(n, Stop) })
	})
	if (b.depths.down(step.Needs) || step.Interrupts) && !warned && len(s.paths) > 0 && !step.Optional {
		b.failf("%s: it costs downtime, but no Stop rule on %s warns of that", what, strings.Join(step.For, ", "))
	}
	return s
}

func (u *Updater[T]) bindOrder(b *binder) {
	byName, names := map[string]*boundStep[T]{}, []string{}
	for _, s := range u.steps {
		if byName[s.Name] != nil {
			b.failf("step %q: the name is used twice", s.Name)
		}
		byName[s.Name], names = s, append(names, s.Name)
	}
	for _, s := range u.steps {
		for i, name := range slices.Concat(s.After, s.Before) {
			after, other := i < len(s.After), byName[name]
			switch {
			case name == Downtime:
				s.afterDowntime, s.beforeStop = s.afterDowntime || after, s.beforeStop || !after
			case other == nil:
				b.failf("step %q: no step is named %q%s", s.Name, name, nearest(name, names))
			case after:
				s.follows[other.index] = true
			default:
				other.follows[s.index] = true
			}
		}
	}
	for _, via := range u.steps {
		for _, s := range u.steps {
			if s.follows[via.index] {
				for i := range via.follows {
					s.follows[i] = true
				}
			}
		}
	}
	var cycle []string
	for _, s := range u.steps {
		for i := range s.follows {
			s.afterDowntime = s.afterDowntime || u.steps[i].afterDowntime
			u.steps[i].beforeStop = u.steps[i].beforeStop || s.beforeStop
		}
		if s.follows[s.index] {
			cycle = append(cycle, s.Name)
		}
	}
	if len(cycle) > 0 {
		b.failf("steps %s: their order is a cycle", strings.Join(quoted(cycle), ", "))
		return
	}
	u.checkOrder(b)
}

// checkOrder reports an order that needs two stops if every step runs.
func (u *Updater[T]) checkOrder(b *binder) {
	var jobs []*job
	for _, s := range u.steps {
		j := &job{name: s.Name, ordering: s.ordering, need: s.Needs}
		alwaysStops := len(s.paths) > 0 && !slices.ContainsFunc(s.paths, func(pt pattern) bool {
			return slices.ContainsFunc(pt.node.leaves(), func(n *node) bool { return b.can(n, Live) || !b.can(n, Stop) })
		})
		if s.Needs == "" && !s.Interrupts && alwaysStops {
			j.need = Stopped
		}
		if s.When != nil {
			j.need = AnyPower // it may exclude the steps that it would clash with
		}
		jobs = append(jobs, j)
	}
	if _, err := schedule(jobs, Running, Running, b.depths); err != nil {
		b.errs = append(b.errs, err)
	}
}

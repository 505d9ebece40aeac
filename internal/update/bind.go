package update

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

const defaultRecoveryTimeout = 10 * time.Minute

// Bind checks a spec against a table. The planner is fit for use only if no
// mistakes were added.
func Bind(spec Spec, table *decide.Table, mistakes *decide.Mistakes) *Planner {
	if spec.RecoveryTimeout < 0 {
		mistakes.Addf("RecoveryTimeout: it is negative, which leaves no time to start a machine")
	}
	if spec.Pace.Quick < 0 || spec.Pace.Slow < 0 {
		mistakes.Addf("Pace: a pause between polls cannot be negative")
	}
	if spec.OpensTwice {
		mistakes.Addf("Open and OpenResource: set only one")
	}
	spec.RecoveryTimeout = cmp.Or(spec.RecoveryTimeout, defaultRecoveryTimeout)
	b := binder{&Planner{spec: spec, table: table}, mistakes}
	for _, step := range spec.Steps {
		b.bindStep(step)
	}
	b.bindOrder()
	b.checkCoverage()
	if spec.NoPower {
		b.checkNeedsNoPower()
	}
	if !spec.HasOwnUpdate {
		table.ReplaceWhatFlagsMiss()
	}
	if table.Recovery != nil && !spec.MachineType.Implements(reflect.TypeFor[Marker]()) {
		b.Addf("Recovery: %v must implement strategy.Marker", spec.MachineType)
	}
	return b.Planner
}

// A binder fills in a planner.
type binder struct {
	*Planner
	*decide.Mistakes
}

func (b binder) bindStep(step Step) {
	what := fmt.Sprintf("step %q", step.Name)
	bound := &boundStep{
		Step:  step,
		order: order{index: len(b.steps), after: map[int]bool{}},
		paths: step.resolve(b.table.Root, b.Mistakes),
	}
	b.steps = append(b.steps, bound)

	if step.Name == "" || !step.HasDo || len(step.For) == 0 {
		b.Addf("%s for %s: Name, For and Do are required", what, strings.Join(step.For, ", "))
	}
	if slices.Contains([]string{Downtime, "stop", "start", "suspend", "resume"}, step.Name) {
		b.Addf("%s: the name stands for a change of power state; choose another", what)
	}
	needsStop := b.table.States.Down(step.Needs)
	if !needsStop && !slices.Contains([]decide.Power{"", decide.AnyPower, decide.Running}, step.Needs) {
		b.Addf("%s: Needs must be Running, AnyPower, Stopped or one of DeeperStops, not %q", what, step.Needs)
	}
	costsDowntime := needsStop || step.Interrupts
	warned := b.anyLeaf(bound, func(leaf *tree.Node) bool { return b.table.Can(leaf, decide.Stop) })
	if costsDowntime && !warned && len(bound.paths) > 0 && !step.Optional {
		b.Addf("%s: it costs downtime, but no Stop rule on %s warns of that", what, strings.Join(step.For, ", "))
	}
}

// resolve finds the paths that the step is for, and checks the attributes that it reads.
func (s Step) resolve(root *tree.Node, mistakes *decide.Mistakes) []tree.Pattern {
	what := fmt.Sprintf("step %q", s.Name)
	paths := mistakes.Resolve(root, what, s.Optional, s.For...)
	for _, check := range s.Reads {
		err := check(root)
		var missing *tree.MissingError
		alreadyTold := errors.As(err, &missing) && slices.Contains(s.For, missing.Path)
		if !alreadyTold {
			mistakes.Report(what, err, s.Optional)
		}
	}
	return paths
}

// checkNeedsNoPower reports whatever would stop or start a machine that cannot be.
func (b binder) checkNeedsNoPower() {
	const advice = "use a Live rule with Warn, or set Interrupts if the call restarts it"
	for _, step := range b.steps {
		mayStop := b.anyLeaf(step, func(leaf *tree.Node) bool { return b.table.Can(leaf, decide.Stop) })
		stopsByRule := mayStop && step.Needs == "" && !step.Interrupts
		if stopsByRule || b.table.States.Down(step.Needs) {
			b.Addf("step %q for %s: it needs a stop, but %v has no power state; %s", step.Name, strings.Join(step.For, ", "), b.spec.MachineType, advice)
		}
	}
	for _, n := range []*tree.Node{b.table.Actual, b.table.Desired, b.table.Recovery} {
		if n != nil {
			b.Addf("%s: the table keeps a power state or a marker in it, but %v has no power state", n.Path, b.spec.MachineType)
		}
	}
}

// anyLeaf reports whether test holds for a leaf that the step is for.
func (b binder) anyLeaf(step *boundStep, test func(*tree.Node) bool) bool {
	return slices.ContainsFunc(step.paths, func(path tree.Pattern) bool {
		return slices.ContainsFunc(b.table.Leaves(path.Node), test)
	})
}

func (b binder) bindOrder() {
	byName := map[string]*boundStep{}
	var names []string
	for _, step := range b.steps {
		if byName[step.Name] != nil {
			b.Addf("step %q: the name is used twice", step.Name)
		}
		byName[step.Name] = step
		names = append(names, step.Name)
	}
	named := func(by *boundStep, listed []string) (steps []*boundStep) {
		for _, name := range listed {
			if step := byName[name]; step != nil {
				steps = append(steps, step)
			} else if name != Downtime {
				b.Addf("step %q: no step is named %q%s", by.Name, name, tree.Suggest(name, names))
			}
		}
		return steps
	}
	for _, step := range b.steps {
		step.afterDowntime = slices.Contains(step.After, Downtime)
		step.beforeDowntime = slices.Contains(step.Before, Downtime)
		for _, earlier := range named(step, step.After) {
			step.after[earlier.index] = true
		}
		for _, later := range named(step, step.Before) {
			later.after[step.index] = true
		}
	}
	b.closeOrder()

	var cycle []string
	for _, step := range b.steps {
		if step.follows(step.order) {
			cycle = append(cycle, strconv.Quote(step.Name))
		}
	}
	if len(cycle) > 0 {
		b.Addf("steps %s: their order is a cycle", strings.Join(cycle, ", "))
		return
	}
	b.checkOneStop()
}

// closeOrder makes the order hold through the steps in between.
func (b binder) closeOrder() {
	for _, between := range b.steps {
		for _, step := range b.steps {
			if step.follows(between.order) {
				maps.Copy(step.after, between.after)
			}
		}
	}
	for _, step := range b.steps {
		for i := range step.after {
			earlier := b.steps[i]
			step.afterDowntime = step.afterDowntime || earlier.afterDowntime
			earlier.beforeDowntime = earlier.beforeDowntime || step.beforeDowntime
		}
	}
}

// checkOneStop reports an order that needs two stops if every step runs.
func (b binder) checkOneStop() {
	mayNotStop := func(leaf *tree.Node) bool { return b.table.Can(leaf, decide.Live) || !b.table.Can(leaf, decide.Stop) }
	var jobs []*job
	for _, step := range b.steps {
		need := step.Needs
		alwaysStops := len(step.paths) > 0 && !b.anyLeaf(step, mayNotStop)
		switch {
		case step.When != nil:
			need = decide.AnyPower // it may exclude the steps that it would clash with
		case need == "" && !step.Interrupts && alwaysStops:
			need = decide.Stopped
		}
		jobs = append(jobs, &job{name: step.Name, order: step.order, need: need})
	}
	if _, err := schedule(jobs, decide.Running, decide.Running, b.table.States); err != nil {
		b.Addf("%w", err)
	}
}

// checkCoverage reports each attribute that can change in place with nothing to
// make the change.
func (b binder) checkCoverage() {
	for _, leaf := range b.table.Leaves(b.table.Root) {
		liveNeedsStep := !b.spec.HasOwnUpdate && b.table.Can(leaf, decide.Live)
		needsStep := liveNeedsStep || b.table.Can(leaf, decide.Stop)
		if !needsStep || leaf == b.table.Desired {
			continue
		}
		noStep := func(elements map[*tree.Node]string) bool { return !b.hasStep(leaf, elements) }
		if slices.ContainsFunc(b.table.InPlaceElements(leaf), noStep) {
			b.Addf("%s: the table changes it in place, but no step is for it", leaf.Attribute().Path)
		}
	}
}

// hasStep reports whether some step is for the leaf in all of these elements.
func (b binder) hasStep(leaf *tree.Node, elements map[*tree.Node]string) bool {
	takes := func(path tree.Pattern) bool {
		for element, key := range path.Only {
			if elements[element] != key {
				return false
			}
		}
		return leaf.Within(path.Node)
	}
	return slices.ContainsFunc(b.steps, func(step *boundStep) bool { return slices.ContainsFunc(step.paths, takes) })
}

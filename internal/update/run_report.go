package update

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
)

// reportSteps says what became of each step of a failed update.
func (r *run) reportSteps(failure *Failure) {
	var undone, kept []string
	for _, event := range r.result.Events {
		if event.Outcome == Undone {
			undone = append(undone, event.Step)
		}
	}
	for _, j := range slices.Backward(r.plan.jobs) {
		if r.unfinished[j] != nil {
			what := j.name
			if r.undoBegun[j] {
				what = "undoing " + what
			}
			failure.standing = append(failure.standing, fmt.Sprintf("the outcome of %s is unknown: it was still running when recovery had to go on", what))
		} else if err := r.stuck[j]; err != nil {
			failure.standing = append(failure.standing, fmt.Sprintf("could not undo %s: %v", j.name, err))
			failure.recovery = append(failure.recovery, err)
		}
	}
	if r.powerMayYetChange() {
		failure.standing = append(failure.standing, "the outcome of the request to change the power state is unknown: it never returned")
	}
	if r.tooSlow && r.slow != nil {
		failure.standing = append(failure.standing, fmt.Sprintf("%s was not undone: it took longer than the time that was left for that", r.slow.name))
		r.uncommitted = r.uncommitted[slices.Index(r.uncommitted, r.slow)+1:]
	}
	var touched []*tree.Diff
	for _, j := range r.plan.jobs {
		effect, hadEffect := r.effects[j]
		if !hadEffect {
			continue
		}
		if effect == FullEffect {
			kept = append(kept, j.name)
		}
		if slices.Contains(r.uncommitted, j) {
			r.result.Kept = append(r.result.Kept, j.name)
		}
		touched = append(touched, j.changes.Values...)
	}
	changed := topNames(touched)
	if r.table.Desired != nil {
		changed = append(changed, r.table.Desired.Name)
	}
	r.result.Unchanged = slices.DeleteFunc(r.pending(), func(name string) bool { return slices.Contains(changed, name) })

	if len(undone) > 0 {
		failure.standing = append(failure.standing, "undone: "+strings.Join(undone, ", "))
	}
	if len(kept) > 0 {
		failure.standing = append(failure.standing, "kept: "+strings.Join(kept, ", "))
	}
}

// reportPower says whether recovery has brought the machine to the state that it
// should be in. If not, unrestored is why.
func (r *run) reportPower(failure *Failure, to decide.Power, wasElsewhere bool, unrestored error) {
	noun := r.table.Noun
	if unrestored == nil {
		standing := fmt.Sprintf("the %s is %s", noun, to)
		if wasDown := wasElsewhere || r.result.Downtime > 0; wasDown && to == decide.Running {
			standing += fmt.Sprintf(" again, after %v stopped", r.result.Downtime.Round(time.Second))
		}
		failure.standing = append(failure.standing, standing)
		return
	}
	failure.recovery = append(failure.recovery, unrestored)
	failure.Down = to == decide.Running
	switch {
	case r.power == "":
		failure.headline = fmt.Sprintf("the %s may be down: it could not be seen %s again: %v", noun, to, unrestored)
	case failure.Down:
		failure.headline = fmt.Sprintf("the %s is down: it could not be started again: %v", noun, unrestored)
	default:
		failure.headline = fmt.Sprintf("the %s is %s: it could not be left %s as it was found: %v", noun, r.power, to, unrestored)
	}
}

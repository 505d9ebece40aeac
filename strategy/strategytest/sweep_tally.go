package strategytest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A Promise is one of the things that a [Sweep] checks after every run.
type Promise string

const (
	// KeepsPower says that the machine is in the power state that it was found in, or the
	// one that the config asks for.
	KeepsPower Promise = "KeepsPower"
	// Undoes says that a planner's failed update takes back what it can.
	Undoes Promise = "Undoes"
	// SavesTrueState says that state equals a fresh read.
	SavesTrueState Promise = "SavesTrueState"
	// Converges says that the next apply finishes the update, and leaves an empty plan.
	Converges Promise = "Converges"
	// SetsDeadlines says that a call that hangs has a deadline.
	SetsDeadlines Promise = "SetsDeadlines"
)

// A SweepWaiver accepts the runs that break one promise.
type SweepWaiver struct {
	Promise Promise
	// Call limits it to the runs with a fault in a call of that name. A "*" stands for any
	// text. If it is empty, any run will do.
	Call string
	// Reason says why this is accepted. It is required.
	Reason string
}

func (w SweepWaiver) waives(b breach, faults []fault) bool {
	inCall := func(f fault) bool { return compileWildcards([]string{w.Call})[0].MatchString(f.name) }
	return b.promise != "" && b.promise == w.Promise && (w.Call == "" || slices.ContainsFunc(faults, inCall))
}

// mostReports is how many failing runs a sweep shows in full.
const mostReports = 5

// A tally judges the runs of a sweep.
type tally struct {
	t       testing.TB
	waivers []SweepWaiver
	used    map[SweepWaiver]bool

	failed, waived, reported int
	// kinds are the waivers that the failed runs would need, in the order of their first
	// run, and runs counts the runs of each.
	kinds []SweepWaiver
	runs  map[SweepWaiver]int
}

func newTally(t testing.TB, waivers []SweepWaiver) *tally {
	return &tally{t: t, waivers: waivers, used: map[SweepWaiver]bool{}, runs: map[SweepWaiver]int{}}
}

// passes counts a run, and reports whether it broke no promise but those that are waived.
// It shows the first failing run of each kind.
func (y *tally) passes(o outcome) bool {
	y.t.Helper()
	if len(o.broken) == 0 {
		return true
	}
	if o.broken = slices.DeleteFunc(o.broken, func(b breach) bool { return y.waive(b, o.faults) }); len(o.broken) == 0 {
		y.waived++
		return true
	}
	y.failed++
	isNew := false
	for _, kind := range o.kinds() {
		if y.runs[kind]++; y.runs[kind] == 1 {
			y.kinds = append(y.kinds, kind)
			isNew = true
		}
	}
	if isNew && y.reported < mostReports {
		y.reported++
		y.t.Errorf("%s", o.report())
	}
	return false
}

func (y *tally) waive(b breach, faults []fault) bool {
	waived := false
	for _, w := range y.waivers {
		if w.waives(b, faults) {
			y.used[w] = true
			waived = true
		}
	}
	return waived
}

// kinds returns the narrowest waiver for each promise that the run broke.
func (o outcome) kinds() []SweepWaiver {
	var kinds []SweepWaiver
	for _, b := range o.broken {
		kind := SweepWaiver{Promise: b.promise}
		if len(o.faults) > 0 {
			kind.Call = o.faults[len(o.faults)-1].name
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// finish sums up the failures. If every run was made, a waiver must have waived one.
func (y *tally) finish(ranAll bool) {
	y.t.Helper()
	if y.failed > 0 {
		lines := []string{fmt.Sprintf("sweep: %d runs fail. If a kind is intended, put its waiver in Sweep.Waivers:", y.failed)}
		for _, kind := range y.kinds {
			if kind.Promise != "" {
				lines = append(lines, fmt.Sprintf("  {Promise: strategytest.%s, Call: %q, Reason: \"\"}, // %d of them", kind.Promise, kind.Call, y.runs[kind]))
			}
		}
		y.t.Logf("%s", strings.Join(lines, "\n"))
	}
	for _, w := range y.waivers {
		switch {
		case strings.TrimSpace(w.Reason) == "":
			y.t.Errorf("sweep: the waiver of %s for the call %q needs a reason", w.Promise, w.Call)
		case ranAll && y.failed == 0 && !y.used[w]:
			y.t.Errorf("sweep: the waiver of %s for the call %q matches no run: remove it", w.Promise, w.Call)
		}
	}
}

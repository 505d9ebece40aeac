package strategytest

import (
	"fmt"
	"slices"
	"strings"
)

// An outcome is how one run went.
type outcome struct {
	faults []fault
	calls  []loggedCall
	err    error // of the update
	broken []breach
}

// A breach is a broken promise. One with no promise is a mistake in the sweep's set-up.
type breach struct {
	promise Promise
	text    string
}

func (o *outcome) breakf(promise Promise, format string, args ...any) {
	o.broken = append(o.broken, breach{promise, fmt.Sprintf(format, args...)})
}

// metBusy reports whether a slow operation made the cloud refuse a write.
func (o *outcome) metBusy() bool {
	return slices.ContainsFunc(o.calls, func(c loggedCall) bool { return c.metBusy })
}

// report describes a run that broke a promise.
func (o *outcome) report() string {
	var faults []string
	for _, f := range o.faults {
		faults = append(faults, f.String())
	}
	lines := []string{fmt.Sprintf("sweep: with faults [%s]:", strings.Join(faults, "; "))}
	for _, b := range o.broken {
		lines = append(lines, "  - "+b.text)
	}
	lines = append(lines, fmt.Sprintf("error: %v", o.err), "calls: "+describeCalls(o.calls))
	if o.metBusy() {
		lines = append(lines,
			fmt.Sprintf("During a slow operation the cloud refuses every write for %v, and the power state does not show it.", slowTime),
			"If a call that was refused as busy only reads, name it in Sweep.Reads.")
	}
	return strings.Join(lines, "\n")
}

// describeCalls lists the calls. It names a call once if it repeats in a row.
func describeCalls(calls []loggedCall) string {
	var parts []string
	for len(calls) > 0 {
		first, times := calls[0], 1
		for times < len(calls) && calls[times] == first {
			times++
		}
		calls = calls[times:]

		text := first.name
		if first.metBusy {
			text += " (refused as busy)"
		}
		if times > 1 {
			text += fmt.Sprintf(" x%d", times)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

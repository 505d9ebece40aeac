package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/inplace/inplace/internal/binary"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/explore"
	"github.com/inplace/inplace/internal/tfdir"
	"github.com/inplace/inplace/internal/waiver"
)

const (
	// stopGrace is how long a provider gets to answer once it is asked to stop.
	stopGrace = 10 * time.Second
	// noLimit leaves the limit of each call to the explorer.
	noLimit = 24 * time.Hour
)

func (j *job) explore(ctx context.Context) (found bool, err error) {
	path, err := binary.Find(j.provider)
	if err != nil {
		return false, err
	}
	o := explore.Options{Types: j.resource, Seed: j.seed, Budget: j.budget, Timeout: j.timeout, Progress: func(text string) { j.logf("%s", text) }}
	if o.Dir, err = tfdir.Read(j.config); err != nil {
		return false, fmt.Errorf("-config: %w", err)
	}
	if o.Hints, err = explore.ReadHints(j.hints, o.Dir); err != nil {
		return false, fmt.Errorf("-hints: %w", err)
	}
	waivers, err := waiver.Read(j.waivers, explore.Classes)
	if err != nil {
		return false, fmt.Errorf("-waivers: %w", err)
	}
	if j.reset != "" {
		o.Reset = j.runReset
	}

	abort, done := j.secondSignal(ctx)
	defer done()
	server := binary.New(abort, path, noLimit)
	server.Patiently(stopGrace)
	defer server.Close()
	o.Abort = abort
	if o.Provider, err = engine.Open(ctx, server); err != nil {
		return false, err
	}
	if o.Block, err = o.Dir.Provider(o.Provider.Types()); err != nil {
		return false, fmt.Errorf("-config: %w", err)
	}
	if j.dryRun || !j.disposable {
		return false, j.preview(ctx, o)
	}
	report, err := explore.Run(ctx, o)
	found = j.printReport(report, append(waivers, o.Hints.Waivers...), err == nil && ctx.Err() == nil)
	return found, cmp.Or(err, j.out.err, verdictOn(report, found))
}

// verdictOn returns the error for a run that must not pass for a clean one.
func verdictOn(report explore.Report, found bool) error {
	switch {
	case found:
		return nil
	case slices.ContainsFunc(report.Leftovers, func(l explore.Leftover) bool { return l.ID != "" }):
		return errors.New("not everything could be destroyed")
	case !report.TriedAny():
		return errors.New("no change could be tried")
	}
	return nil
}

// secondSignal returns a context that outlives ctx, until the user interrupts once more.
func (j *job) secondSignal(ctx context.Context) (context.Context, func()) {
	abort, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-abort.Done():
		case <-ctx.Done():
			again, stop := signal.NotifyContext(abort, interrupts...)
			defer stop()
			j.logf("interrupted; destroying what was made. Interrupt again to leave it")
			<-again.Done()
			cancel()
		}
	}()
	return abort, func() {
		cancel()
		<-done
	}
}

// runReset shows none of the command's output, which may hold anything.
func (j *job) runReset(ctx context.Context) error {
	j.logf("a change spoiled the server; running the reset command")
	return exec.CommandContext(ctx, "sh", "-c", j.reset).Run()
}

// preview lists the changes for -dry-run. Otherwise it refuses to make them.
func (j *job) preview(ctx context.Context, o explore.Options) error {
	p, err := explore.List(ctx, o)
	if err != nil {
		return err
	}
	if !j.dryRun {
		return errors.New("explore creates and destroys real things. " + p.String() +
			"\nGive -disposable if all that those credentials can reach may be lost, or -dry-run to list the changes.")
	}
	if j.format == asJSON {
		printJSON(j.out, p.Changes)
	} else {
		j.printChanges(p.Changes)
	}
	j.logf("%s Nothing was sent to the server.", p)
	return j.out.err
}

func (j *job) printChanges(changes []explore.Change) {
	for len(changes) > 0 {
		first, grid := changes[0], [][]string{{"attribute", "change", "value"}}
		for ; len(changes) > 0 && changes[0].Resource == first.Resource && changes[0].Name == first.Name; changes = changes[1:] {
			c := changes[0]
			if c.Contrived {
				c.Change += ", contrived"
			}
			grid = append(grid, []string{c.Attribute, c.Change, shortened(c.Value)})
		}
		j.out.printGrid(j.format, first.Resource+"."+first.Name, grid)
	}
}

// printReport reports whether any finding fails the run.
func (j *job) printReport(report explore.Report, waivers waiver.List, complete bool) bool {
	all := len(report.Findings)
	findings := slices.DeleteFunc(report.Findings, func(f explore.Finding) bool { return waivers.Waive(string(f.Class), f.Subject()) })
	real := len(slices.DeleteFunc(slices.Clone(findings), func(f explore.Finding) bool { return f.Doubt() != "" }))
	verdict := fmt.Sprintf("%s, %d more in doubt, and %d waived.", counted(real, "finding"), len(findings)-real, all-len(findings))
	lines := report.Lines()
	for i, line := range lines {
		lines[i] = line[:len(line)-len(strings.TrimLeft(line, " "))] + shortened(line)
	}
	summary := indented("    ", strings.Join(lines, "\n")+"\n")

	switch {
	case len(report.Resources) == 0:
	case j.format == asJSON:
		printJSON(j.out, findings)
		fmt.Fprint(j.log, verdict+"\n\n"+summary+"\n")
	default:
		j.printFindings(findings)
		j.out.print(verdict + "\n\n" + summary + "\n")
	}
	j.printLeftovers(report.Leftovers)
	if complete {
		j.warnOfUnused(waivers)
	}
	return real > 0
}

// printLeftovers ends the report, and makes sure that whoever has sent that to a file knows.
func (j *job) printLeftovers(all []explore.Leftover) {
	for _, leftover := range all {
		if j.format != asJSON {
			j.paragraph("", leftover.String())
		}
		if j.format == asJSON || j.out.err != nil {
			j.logf("%s", leftover)
		}
	}
	if len(all) > 0 {
		j.logf("look on the server for what is listed as left: %s", counted(len(all), "resource"))
	}
}

func (j *job) printFindings(findings []explore.Finding) {
	var first explore.Finding
	for _, f := range findings {
		title := fmt.Sprintf("%s: %s", f.Subject(), f.Class)
		if f.Doubt() != "" {
			title += ", " + f.Doubt()
		}
		if f.Group == first.Group {
			j.heading(title + ", as " + first.Subject())
			j.endFinding()
			continue
		}
		first = f
		j.heading(title)
		for _, part := range f.Parts() {
			if part.IsCode {
				j.code(part.Text)
			} else {
				j.paragraph("  ", part.Text)
			}
		}
		if f.Doubt() == "" {
			j.printWaiver(string(f.Class), f.Subject())
		}
		j.endFinding()
	}
}

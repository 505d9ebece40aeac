package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/probe"
)

func (j *job) audit(ctx context.Context) (found bool, err error) {
	waivers, err := readWaivers(j.waivers)
	if err != nil {
		return false, fmt.Errorf("-waivers: %w", err)
	}
	reported, waived := 0, 0
	firstOf := map[likeness]probe.Finding{}
	err = eachResource(ctx, j, probe.Audit, func(_ string, all []probe.Finding) {
		findings := slices.DeleteFunc(all, waivers.waive)
		reported += len(findings)
		waived += len(all) - len(findings)
		if j.format == asJSON {
			printJSON(j.out, findings)
			return
		}
		for _, f := range findings {
			like := likeness{f.Class, f.Attribute, f.Consequence}
			if first, seen := firstOf[like]; seen {
				j.printRepeat(f, first)
				continue
			}
			firstOf[like] = f
			j.printFinding(f)
		}
	})
	if err != nil {
		return false, err
	}
	for _, w := range waivers {
		if !w.used && j.resource == "*" {
			j.logf("the waiver of %s for %s matches no finding: remove it", w.Class, w.Attribute)
		}
	}
	verdict := counted(reported, "finding")
	if waived > 0 {
		verdict += fmt.Sprintf(", and %d waived", waived)
	}
	return j.finish(verdict+".", reported > 0)
}

// A likeness is what findings of one cause share. Providers share code among resources, so
// one mistake can show in hundreds.
type likeness struct {
	class                  probe.Class
	attribute, consequence string
}

func (j *job) printRepeat(f, first probe.Finding) {
	line := oneLine(fmt.Sprintf("%s: %s, as in %s", f.Subject(), f.Class, first.Resource))
	if j.format == asMarkdown {
		line = "### " + markdown(line)
	}
	j.out.print(line + "\n\n")
}

func (j *job) printFinding(f probe.Finding) {
	paragraph := func(text string) { j.out.printf("  %s\n", oneLine(text)) }
	code := func(text string) { j.out.print(indented("    ", text)) }
	if j.format == asMarkdown {
		paragraph = func(text string) { j.out.printf("%s\n\n", markdown(text)) }
		code = func(text string) { j.out.print(indented("    ", text) + "\n") }
		j.out.printf("### %s: %s\n\n", markdown(f.Subject()), f.Class)
	} else {
		j.out.printf("%s: %s\n", oneLine(f.Subject()), f.Class)
	}
	example := func(e, beside probe.Example) {
		if e.State != "" && e.State != beside.State {
			paragraph("State:")
			code(e.State)
		}
		if e.Config == "" {
			paragraph("Config: empty")
		} else if e.Config != beside.Config {
			paragraph("Config:")
			code(e.Config)
		}
	}
	paragraph("Problem: " + f.Consequence)
	paragraph("Fix: " + f.Fix)
	example(f.Example, probe.Example{})
	if f.Control != nil {
		paragraph("Control: " + f.Control.Shows)
		example(f.Control.Example, f.Example)
	}
	paragraph("If it is intended:")
	code(waiverFor(f))
	if j.format == asText {
		j.out.print("\n")
	}
}

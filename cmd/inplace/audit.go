package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/waiver"
)

func (j *job) audit(ctx context.Context) (found bool, err error) {
	waivers, err := waiver.Read(j.waivers, probe.Classes)
	if err != nil {
		return false, fmt.Errorf("-waivers: %w", err)
	}
	reported, waived := 0, 0
	firstOf := map[likeness]probe.Finding{}
	err = eachResource(ctx, j, probe.Audit, func(_ string, all []probe.Finding) {
		findings := slices.DeleteFunc(all, func(f probe.Finding) bool { return waivers.Waive(string(f.Class), f.Subject()) })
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
	j.warnOfUnused(waivers)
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
	j.heading(fmt.Sprintf("%s: %s, as in %s", f.Subject(), f.Class, first.Resource))
	j.endFinding()
}

func (j *job) printFinding(f probe.Finding) {
	j.heading(fmt.Sprintf("%s: %s", f.Subject(), f.Class))
	paragraph := func(text string) { j.paragraph("  ", text) }
	example := func(e, beside probe.Example) {
		if e.State != "" && e.State != beside.State {
			paragraph("State:")
			j.code(e.State)
		}
		if e.Config == "" {
			paragraph("Config: empty")
		} else if e.Config != beside.Config {
			paragraph("Config:")
			j.code(e.Config)
		}
	}
	paragraph("Problem: " + f.Consequence)
	paragraph("Fix: " + f.Fix)
	example(f.Example, probe.Example{})
	if f.Control != nil {
		paragraph("Control: " + f.Control.Shows)
		example(f.Control.Example, f.Example)
	}
	j.printWaiver(string(f.Class), f.Subject())
	j.endFinding()
}

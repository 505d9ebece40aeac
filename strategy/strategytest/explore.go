package strategytest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/explore"
	"github.com/inplace/inplace/internal/tfdir"
	"github.com/inplace/inplace/internal/waiver"
)

// The classes that only [Explore] finds. It also finds a [Crash].
const (
	// PerpetualReplace is a config that replaces its resource at every apply.
	PerpetualReplace = Class(explore.PerpetualReplace)
	// ImportReplaces is a resource that is replaced, after an import, by the config that made it.
	ImportReplaces = Class(explore.ImportReplaces)
	// HiddenFailure is a failed update after which the plan is empty, or the resource is lost.
	HiddenFailure = Class(explore.HiddenFailure)
	// BrokenRefresh is an apply after which every plan fails.
	BrokenRefresh = Class(explore.BrokenRefresh)
	// InconsistentResult is a plan or an apply whose result Terraform would reject.
	InconsistentResult = Class(explore.InconsistentResult)
	// UpdateIgnored is an update that succeeds and does not take effect.
	UpdateIgnored = Class(explore.UpdateIgnored)
	// PerpetualDiff is a config that plans an update after every apply.
	PerpetualDiff = Class(explore.PerpetualDiff)
	// SecondApply is a config that takes two applies.
	SecondApply = Class(explore.SecondApply)
)

// An Exploration says what [Explore] is to change. Its fields are the flags of the command
// "inplace explore". Server, Dir and Disposable are required.
type Exploration struct {
	// Server is the provider. If its Config is empty, the provider block is taken from Dir.
	Server Server
	// Dir is a directory of .tf files whose resources apply cleanly.
	Dir string
	// Disposable says that all which the provider's credentials can reach may be lost.
	Disposable bool

	// Hints names a file of values to try, attributes to leave alone, import ids and waivers.
	Hints string
	// Resource is a glob for the resource types to change. The default is all.
	Resource string
	// Seed chooses the values and their order. Zero is the command's default.
	Seed uint64
	// Budget is how long to go on making changes. The default is ten minutes, or less if the
	// test's deadline needs that.
	Budget time.Duration
	// Timeout is how long one call may take. The default goes by how long its resource took.
	Timeout time.Duration
	// Reset empties the server, if a change has spoiled it.
	Reset func(context.Context) error
	// Waivers name an attribute as a [Finding] does.
	Waivers []Waiver
}

// Explore creates the resources of a directory on a real server, again and again with one
// attribute changed. It fails the test for each bug that shows, and for whatever it could not
// destroy. It logs the findings that are in doubt, and what it never tried.
//
// It returns the findings that failed the test. In each, State is the config to apply first, if
// there is one. Like [Auditor], it may find more after an upgrade.
func Explore(t testing.TB, e Exploration) []Finding {
	t.Helper()
	report, waivers, err := e.run(t)
	if err != nil {
		t.Errorf("explore: %v", err)
	}
	var failures []Finding
	for _, found := range report.Findings {
		f := exploredFinding(found)
		switch waived := waivers.Waive(string(f.Class), found.Subject()) || waivers.Waive(string(f.Class), f.Attribute); {
		case waived:
		case found.Doubt() != "":
			t.Logf("%s: %s", found.Doubt(), showExplored(found))
		default:
			failures = append(failures, f)
			t.Errorf("%sif it is intended: strategytest.Waiver{Class: strategytest.%s, Attribute: %q, Reason: \"...\"}", showExplored(found), f.Class, f.Attribute)
		}
	}
	for _, leftover := range report.Leftovers {
		if leftover.ID != "" {
			t.Errorf("explore: %s", leftover)
		} else {
			t.Logf("explore: %s", leftover)
		}
	}
	if err == nil && !report.TriedAny() && len(failures) == 0 {
		t.Errorf("explore: no change could be tried")
	}
	t.Logf("explore:\n%s", strings.Join(report.Lines(), "\n"))
	return failures
}

func (e Exploration) run(t testing.TB) (report explore.Report, waivers waiver.List, err error) {
	defer silenceLog()()
	ctx := t.Context()
	o, err := e.options(ctx)
	if err != nil {
		return report, nil, err
	}
	defer e.Server.stop(ctx)
	waivers = slices.Clone(o.Hints.Waivers)
	for _, w := range e.Waivers {
		waivers = append(waivers, &waiver.Waiver{Class: string(w.Class), Attribute: w.Attribute, Reason: w.Reason})
	}
	if err := waiver.Check(waivers, explore.Classes); err != nil {
		return report, nil, err
	}
	if !e.Disposable {
		p, err := explore.List(ctx, o)
		if err == nil {
			err = errors.New("it creates and destroys real things. " + p.String() + " Set Disposable if all that the provider can reach may be lost")
		}
		return report, nil, err
	}
	// A test that runs out of time is ended at once, and would destroy nothing.
	if test, timed := t.(interface{ Deadline() (time.Time, bool) }); timed && o.Budget == 0 {
		if end, has := test.Deadline(); has {
			o.Budget = min(explore.DefaultBudget, time.Until(end)*2/3)
		}
	}
	report, err = explore.Run(ctx, o)
	return report, waivers, err
}

func (e Exploration) options(ctx context.Context) (o explore.Options, err error) {
	o = explore.Options{Types: e.Resource, Seed: e.Seed, Budget: e.Budget, Timeout: e.Timeout, Reset: e.Reset}
	if e.Seed == 0 {
		o.Seed = explore.DefaultSeed
	}
	server, err := e.Server.protocol()
	if err != nil {
		return o, err
	}
	if o.Dir, err = tfdir.Read(e.Dir); err != nil {
		return o, err
	}
	if o.Hints, err = explore.ReadHints(e.Hints, o.Dir); err != nil {
		return o, fmt.Errorf("the hints: %w", err)
	}
	if o.Provider, err = engine.Open(ctx, recovering{server}); err != nil {
		return o, err
	}
	if e.Server.Config != "" {
		o.Block, err = engine.Parse(e.Server.Config)
	} else {
		o.Block, err = o.Dir.Provider(o.Provider.Types())
	}
	return o, err
}

func exploredFinding(found explore.Finding) Finding {
	f := Finding{
		Class: Class(found.Class), Attribute: strings.ReplaceAll(found.Subject(), ".*", ""),
		Consequence: found.Consequence, Fix: strings.TrimSpace(found.Fix + "\n" + found.Code), Config: found.Config,
	}
	if n := len(found.Before); n > 0 {
		f.State = found.Before[n-1]
	}
	return f
}

func showExplored(f explore.Finding) string {
	text := fmt.Sprintf("%s: %s\n", f.Subject(), f.Class)
	for _, part := range f.Parts() {
		text += strings.TrimSuffix(part.Text, "\n") + "\n"
	}
	return text
}

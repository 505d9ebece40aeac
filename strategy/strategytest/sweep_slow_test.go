package strategytest_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/internal/sweepsize"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// Each kind of slow operation befalls the rename, the stop, the resize and the start.
const slowSinglesOfADroplet = 3 * 4

func TestRecoveryOutlastsASlowOperation(t *testing.T) {
	t.Parallel()
	sweep := dropletSweep(dropletPlanner())
	sweep.Sample = sweepsize.Sample(2 * slowSinglesOfADroplet)
	count := sweep.Run(t)
	assert.Greater(t, count.Slow, slowSinglesOfADroplet, "every single one, and then pairs")
}

func TestSweepFindsARecoveryThatGivesUpTooSoon(t *testing.T) {
	t.Parallel()
	p := dropletPlanner()
	p.RecoveryTimeout = 10 * time.Second
	sweep := dropletSweep(p)
	sweep.After = "name = \"web\"\nsize = \"large\""
	sweep.Sample = 100 // every single fault
	c := &complaints{TB: t}
	count := sweep.Run(c)
	assert.Equal(t, 5*count.Calls, count.Singles, "no fault of another kind finds it")
	assert.Regexp(t, `\(resize\) starts a slow operation, during which the update is cancelled\]:\s+- the machine was found running and is left stopped`, c.text)
	assert.Contains(t, c.text, "power running (refused as busy)")
}

// A logbook keeps what a sweep logs.
type logbook struct {
	testing.TB
	text string
}

func (l *logbook) Logf(format string, args ...any) { l.text += fmt.Sprintf(format, args...) }

func TestAnAuthorSaysWhichCallsWrite(t *testing.T) {
	t.Parallel()
	sweep := dropletSweep(dropletPlanner())
	sweep.Sample = 2
	sweep.Reads = []string{"*"}
	log := &logbook{TB: t}
	assert.Zero(t, sweep.Run(log).Slow)
	assert.Contains(t, log.text, "no call looks like a write")

	sweep.Writes = []string{"resize"}
	sweep.Sample = 1 // a second would depend on how the first ends
	assert.Equal(t, 1, sweep.Run(t).Slow)
}

func TestOnlyWhatHasNoPowerStateMayLeaveOutPower(t *testing.T) {
	t.Parallel()
	sweep := dropletSweep(dropletPlanner())
	withPower := sweep.Cloud
	sweep.Cloud = func(f *strategytest.Faults) strategytest.Cloud { return strategytest.Cloud{Meta: withPower(f).Meta} }
	c := &complaints{TB: t}
	sweep.Run(c)
	assert.Contains(t, c.text, "the Cloud has no Power")
}

// A dropletSpec is what two steps both read and write.
type dropletSpec struct{ name, size string }

func specStep(step strategy.Step[*droplet], edit func(*dropletSpec, strategy.Changes)) strategy.Step[*droplet] {
	return strategy.CustomSetting[*droplet, dropletSpec]{
		Read: func(ctx context.Context, d *droplet, _ strategy.Changes) (dropletSpec, error) {
			now, err := d.fetch(ctx)
			return dropletSpec{now.name, now.size}, err
		},
		Want: func(_ context.Context, _ *droplet, cs strategy.Changes, spec dropletSpec) (dropletSpec, error) {
			edit(&spec, cs)
			return spec, nil
		},
		Write: func(ctx context.Context, d *droplet, _ strategy.Changes, _, to dropletSpec) error {
			return d.act(ctx, "put spec", func() error { d.name, d.size = to.name, to.size; return nil })
		},
	}.Complete(step)
}

// The resize is refused as busy, and later the rename is undone. The spec is then
// neither as the resize found it nor as it wanted it, although it did nothing.
func TestAnUndoIsNotTakenForTheLateEffectOfARefusedStep(t *testing.T) {
	t.Parallel()
	p := dropletPlanner()
	p.Steps = []strategy.Step[*droplet]{
		specStep(strategy.Step[*droplet]{Name: "rename", For: []string{"name"}}, func(spec *dropletSpec, cs strategy.Changes) {
			spec.name = strategy.As[string](cs.At("name").New)
		}),
		specStep(strategy.Step[*droplet]{Name: "resize", For: []string{"size"}}, func(spec *dropletSpec, cs strategy.Changes) {
			spec.size = strategy.As[string](cs.At("size").New)
		}),
	}
	sweep := dropletSweep(p)
	sweep.Sample = sweepsize.Sample(2 * slowSinglesOfADroplet)
	assert.Greater(t, sweep.Run(t).Slow, slowSinglesOfADroplet)
}

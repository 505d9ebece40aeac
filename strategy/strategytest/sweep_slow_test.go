package strategytest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/internal/sweepsize"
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

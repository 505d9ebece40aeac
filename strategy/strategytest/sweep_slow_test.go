package strategytest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSweepSlowActionsOfAQuickFake(t *testing.T) {
	t.Parallel()
	count := dropletSweep(dropletPlanner()).Run(t)
	assert.Equal(t, 5*count.Calls, count.Singles)
	assert.Greater(t, count.Slow, 3*4, "three kinds for each of four writes, and then the pairs")
}

//go:build go1.25

package strategytest_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// With real time, each run of this sweep would take two minutes.
func TestASweepDoesNotWaitForTheSDKsWaiter(t *testing.T) {
	sweep := plainSweep(func(ctx context.Context, vm *cloudVM) error {
		_, err := (&retry.StateChangeConf{
			Delay: 2 * time.Minute, Timeout: time.Hour, Target: []string{string(strategy.Stopped)},
			Refresh: func() (any, string, error) {
				power, err := vm.Power(ctx)
				return vm, string(power), err
			},
		}).WaitForStateContext(ctx)
		return err
	})
	sweep.Waivers = []strategytest.SweepWaiver{
		{Promise: strategytest.SavesTrueState, Reason: "the next refresh mends it"},
		{Promise: strategytest.KeepsPower, Reason: "the error tells the user to start the machine"},
	}
	var count strategytest.SweepCount
	synctest.Test(t, func(t *testing.T) {
		sweep.Synctest = true
		count = sweep.Run(t)
	})
	assert.Equal(t, 20, count.Singles)
	assert.Positive(t, count.Slow)
}

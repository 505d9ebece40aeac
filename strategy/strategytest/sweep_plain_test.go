package strategytest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// plainSweep sweeps a resource that knows nothing of the library. Its update calls wait
// after the stop, and neither starts the machine nor mends state after a failure.
func plainSweep(wait func(context.Context, *cloudVM) error) strategytest.Sweep {
	return strategytest.Sweep{
		Resource: &schema.Resource{
			Schema: fields{"size": text()},
			CreateContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
				d.SetId("vm-1")
				meta.(*cloudVM).size = d.Get("size").(string)
				return nil
			},
			ReadContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
				size, err := meta.(*cloudVM).Size(ctx)
				if err == nil {
					err = d.Set("size", size)
				}
				return diag.FromErr(err)
			},
			UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
				vm := meta.(*cloudVM)
				err := vm.SetPower(ctx, strategy.Stopped)
				if err == nil {
					err = wait(ctx, vm)
				}
				if err == nil {
					err = vm.Resize(ctx, d.Get("size").(string))
				}
				if err == nil {
					err = vm.SetPower(ctx, strategy.Running)
				}
				return diag.FromErr(err)
			},
			DeleteContext: schema.NoopContext,
		},
		Before: `size = "small"`, After: `size = "large"`, Unwrapped: true,
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			vm := &cloudVM{faults: f, power: strategy.Running}
			return strategytest.Cloud{Meta: vm, Power: func(string) strategy.Power { return vm.power }}
		},
	}
}

func noWait(context.Context, *cloudVM) error { return nil }

func TestTheWrapperHidesAFalseState(t *testing.T) {
	t.Parallel()
	sweep := plainSweep(noWait)
	sweep.Waivers = []strategytest.SweepWaiver{{Promise: strategytest.KeepsPower, Reason: "the user starts it"}}
	sweep.Reads = []string{"*"}
	c := &complaints{TB: t}
	assert.Equal(t, 8, sweep.Run(c).Failed, "all five faults in the stop, and three in the resize")
	assert.Contains(t, c.text, `state is not what the cloud has, at size ("large", not "small")`)
	assert.NotContains(t, c.text, "is left stopped")

	sweep.Unwrapped = false
	log := &logbook{TB: c}
	sweep.Run(log)
	assert.NotContains(t, log.text, `Call: "resize"`, "the wrapper reads again")
	assert.Contains(t, log.text, `Call: "get size"`, "unless that fails too")
}

func TestASweepCountsEveryFailure(t *testing.T) {
	t.Parallel()
	log := &logbook{TB: &complaints{TB: t}}
	count := plainSweep(noWait).Run(log)
	assert.Equal(t, 15, count.Singles)
	assert.Equal(t, 9, count.Slow)
	assert.Equal(t, 19, count.Failed)
	assert.Contains(t, log.text, `{Promise: strategytest.KeepsPower, Call: "resize", Reason: ""}, // 8 of them`)
}

// Two runs may end in the same state, and leave different clouds.
func TestASweepFindsWhatAFailureLeavesOutOfState(t *testing.T) {
	t.Parallel()
	var locked bool // a sweep makes one run at a time
	sweep := plainSweep(noWait)
	newCloud := sweep.Cloud
	sweep.Cloud = func(f *strategytest.Faults) strategytest.Cloud {
		locked = false
		return newCloud(f)
	}
	sweep.Resource.UpdateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		vm := meta.(*cloudVM)
		if locked {
			return diag.Errorf("it is still locked")
		}
		err := vm.faults.Call(ctx, "lock", func() error { locked = true; return nil })
		if err == nil {
			err = vm.faults.Call(ctx, "resize", func() error { vm.size, locked = d.Get("size").(string), false; return nil })
		}
		if err != nil {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			defer cancel()
			d.Partial(true)
			err = errors.Join(err, vm.faults.Call(ctx, "unlock", func() error { locked = false; return nil }))
		}
		return diag.FromErr(err)
	}
	sweep.Waivers = []strategytest.SweepWaiver{{Promise: strategytest.SavesTrueState, Reason: "a refresh mends it"}}
	c := &complaints{TB: t}
	sweep.Run(c)
	assert.Contains(t, c.text, "it is still locked")
	assert.Contains(t, c.text, "(unlock) is refused")
}

func TestSweepWaivers(t *testing.T) {
	t.Parallel()
	type waiver = strategytest.SweepWaiver
	state, power := waiver{strategytest.SavesTrueState, "", "a refresh mends it"}, waiver{strategytest.KeepsPower, "*", "the user starts it"}
	for want, waivers := range map[string][]waiver{
		"":               {state, power},
		"left stopped":   {state, {strategytest.KeepsPower, "set *", "only there"}},
		"needs a reason": {state, {strategytest.KeepsPower, "", " "}},
		"matches no run": {state, power, {strategytest.SetsDeadlines, "", "mended since"}},
	} {
		sweep := plainSweep(noWait)
		sweep.Waivers = waivers
		c := &complaints{TB: t}
		assert.Positive(t, sweep.Run(c).Waived)
		assert.Contains(t, c.text, want)
		assert.Equal(t, want == "", c.text == "", c.text)
	}
}

func TestSynctestIsRefusedOutsideABubble(t *testing.T) {
	sweep := plainSweep(noWait)
	sweep.Synctest = true
	c := &complaints{TB: t}
	sweep.Run(c)
	assert.Contains(t, c.text, "must run inside synctest.Test")
}

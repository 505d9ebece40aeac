package clock_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clock"
)

func TestClocksKeepOneContract(t *testing.T) {
	for name, ctx := range map[string]context.Context{"wall": t.Context(), "virtual": clock.With(t.Context(), new(clock.Virtual))} {
		t.Run(name, func(t *testing.T) {
			c := clock.From(ctx)
			began := c.Now()
			require.NoError(t, c.Sleep(ctx, time.Millisecond))
			assert.GreaterOrEqual(t, c.Now().Sub(began), time.Millisecond)

			short, cancel := c.WithTimeout(ctx, time.Millisecond)
			defer cancel()
			assert.ErrorIs(t, c.Sleep(short, time.Hour), context.DeadlineExceeded)

			detached, cancel := clock.Detach(short, time.Hour)
			assert.NoError(t, c.Sleep(detached, time.Millisecond), "it outlives its parent")
			cancel()
			assert.ErrorIs(t, c.Sleep(detached, time.Hour), context.Canceled)
		})
	}
}

func TestVirtualStopsAtTheSleepersDeadline(t *testing.T) {
	var v clock.Virtual
	began := v.Now()
	within := func(d time.Duration) context.Context {
		ctx, cancel := v.WithTimeout(t.Context(), d)
		t.Cleanup(cancel)
		return ctx
	}
	later, own, sooner := within(time.Hour), within(time.Minute), within(time.Second)
	assert.ErrorIs(t, v.Sleep(own, 24*time.Hour), context.DeadlineExceeded)
	assert.Equal(t, time.Minute, v.Now().Sub(began))
	assert.Error(t, sooner.Err())
	assert.NoError(t, later.Err())
}

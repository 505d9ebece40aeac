package ec2_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// BenchmarkIdleWhileStopped reports the virtual time from the instance having
// stopped to our start call. Calls take none. Each stop takes its nominal time
// and a further twentieth of a second each round, so that the mean does not depend
// on where a whole second falls between two polls.
func BenchmarkIdleWhileStopped(b *testing.B) {
	const rounds = 20
	for _, seconds := range []time.Duration{3, 14, 33, 47} {
		b.Run(fmt.Sprintf("stop=%ds", seconds), func(b *testing.B) {
			var idle []time.Duration
			var total time.Duration
			for b.Loop() {
				for round := range time.Duration(rounds) {
					w := newWorld(b, ec2test.Options{StopTime: seconds*time.Second + round*time.Second/rounds})
					ok(w.run(""))
					ok(w.run(typed("m5.xlarge")))
					states := w.cloud.Transitions(w.id())
					n := slices.IndexFunc(states, func(t ec2test.Transition) bool { return t.State == "stopped" })
					idle = append(idle, states[n+1].Time.Sub(states[n].Time))
					total += idle[len(idle)-1]
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total.Seconds()/float64(len(idle)), "mean-idle-s")
			b.ReportMetric(slices.Max(idle).Seconds(), "max-idle-s")
		})
	}
}

// A fastClock is the wall clock sped up. Unlike a virtual one it serves many
// callers at once.
type fastClock struct{ start time.Time }

const speedUp = 10

func (c fastClock) Now() time.Time { return c.start.Add(time.Since(c.start) * speedUp) }

func (fastClock) Sleep(ctx context.Context, d time.Duration) error {
	return clock.From(context.Background()).Sleep(ctx, d/speedUp)
}

func (fastClock) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d/speedUp)
}

// BenchmarkHundredAtOnce resizes 100 instances at once under EC2's documented
// rate limits, with a client that does not retry. Any failure fails it.
func BenchmarkHundredAtOnce(b *testing.B) {
	type instance struct {
		Type   string `cty:"instance_type"`
		Marker string `cty:"unfinished_update"`
	}
	shape, planner := strategy.ShapeOf[instance](), ec2.Planner(clientOf)
	shape.ReadOnly, planner.Table.Recovery = []string{"unfinished_update"}, "unfinished_update"
	updater := ok(planner.Bind(shape))

	var calls, throttled, runs float64
	var took, down time.Duration
	for b.Loop() {
		fast := fastClock{time.Now()}
		ctx := clock.With(b.Context(), fast)
		cloud := ec2test.New(ec2test.Options{Now: fast.Now, StopTime: 14 * time.Second, StartTime: 10 * time.Second, RateLimits: true})
		client, hundred := newClient(cloud.Transport()), int32(100)
		launched := ok(client.RunInstances(ctx, &sdk.RunInstancesInput{ImageId: aws.String("ami-1"), InstanceType: "m5.large", MinCount: &hundred, MaxCount: &hundred}))
		require.NoError(b, fast.Sleep(ctx, 11*time.Second))
		cloud.ResetCalls()

		began, errs, results := fast.Now(), make([]error, hundred), make([]strategy.Result, hundred)
		var all sync.WaitGroup
		for n, in := range launched.Instances {
			all.Add(1)
			go func() {
				defer all.Done()
				req := strategy.Between(instance{Type: "m5.large"}, instance{Type: "m5.xlarge"})
				req.ID, req.Meta = *in.InstanceId, meta{client}
				var decision *strategy.Decision
				if decision, errs[n] = updater.Decide(ctx, req); errs[n] == nil {
					results[n], errs[n] = updater.Update(ctx, &ec2.Instance{API: client, ID: req.ID}, decision)
				}
			}()
		}
		all.Wait()
		took, runs = took+fast.Now().Sub(began), runs+1
		require.NoError(b, errors.Join(errs...))
		for n, in := range cloud.Instances() {
			require.Equal(b, "m5.xlarge running map[]", words(in.Type, in.State, in.Tags))
			down += results[n].Downtime
		}
		for _, c := range cloud.Calls() {
			if calls++; c.Code == "RequestLimitExceeded" {
				throttled++
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds()/runs, "cloud-s")
	b.ReportMetric(down.Seconds()/runs/100, "mean-down-s")
	b.ReportMetric(calls/runs, "calls")
	b.ReportMetric(throttled/runs, "throttled")
}

package ec2_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/internal/sweepsize"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func errorReply(status int, code string) strategytest.Reply {
	return strategytest.Reply{Status: status, Body: "<Response><Errors><Error><Code>" + code + "</Code><Message>injected</Message></Error></Errors></Response>"}
}

func sweepOf(before, after string, found strategy.Power, sample int) strategytest.Sweep {
	return strategytest.Sweep{
		Resource: ec2instance.Resource(), Before: hcl(before), After: hcl(after), Sample: sample,
		Irreversible: []string{"modify volumes", "enable primary IPv6 address"},
		Cloud: func(f *strategytest.Faults) strategytest.Cloud {
			cloud := ec2test.New(ec2test.Options{Now: f.Now, StartTime: time.Millisecond, StopTime: time.Millisecond})
			client := newClient(f.Transport(cloud.Transport(), errorReply(http.StatusForbidden, "UnauthorizedOperation"), errorReply(http.StatusServiceUnavailable, "RequestLimitExceeded")))
			return strategytest.Cloud{
				Meta:  meta{client},
				Power: func(id string) strategy.Power { in, _ := cloud.Instance(id); return strategy.Power(in.State) },
				Prepare: func(ctx context.Context, id string) error {
					if found == strategy.Running {
						return nil
					}
					_, err := client.StopInstances(ctx, &sdk.StopInstancesInput{InstanceIds: []string{id}})
					if err != nil {
						return err
					}
					return strategy.Wait(ctx, func(context.Context) (bool, error) { in, _ := cloud.Instance(id); return in.State == "stopped", nil })
				},
			}
		},
	}
}

func TestSweep(t *testing.T) {
	t.Parallel()
	type row struct{ name, before, after string }
	changes := []row{
		{"all together", allFirst, allSecond + "enable_primary_ipv6 = true; disable_api_stop = true"},
		{"EBS optimisation", typed("m3.xlarge"), typed("m3.xlarge") + "ebs_optimized = true"},
		{"type with EBS optimisation", typed("m4.xlarge") + "ebs_optimized = true", typed("t2.medium") + "ebs_optimized = false"},
		{"host", `placement_group = "g"`, `host_id = "h-1"`},
		{"stop protection", "", "disable_api_stop = true"},
		{"primary IPv6", "ipv6_address_count = 1", "ipv6_address_count = 1; enable_primary_ipv6 = true"},
		{"volume added", "", disk("b", "volume_size = 10") + disk("c", "volume_size = 20")},
		{"volume removed", disk("b", "volume_size = 10"), " "},
		{"volume swapped beside a resize", disk("b", "volume_size = 10"), typed("m5.xlarge") + disk("c", "volume_size = 20")},
		{"back to defaults", cpus("threads_per_core = 1") + `metadata_options { http_tokens = "required" }`, " "},
		{"volume of an old type", typed("t1.micro"), typed("t1.micro") + root("volume_size = 20")},
	}
	const protected = "type under stop protection" // which keeps the test from stopping it first
	changes = append(changes, row{protected, "disable_api_stop = true", typed("m5.xlarge")})
	for _, k := range knobs {
		base := map[string]string{"credits": typed("t3.large"), "volume tags": disk("b", "volume_size = 20")}[k.name]
		if k.cost != strategy.Replace {
			changes = append(changes, row{k.name, base + k.set(0), base + k.set(1)})
		}
	}
	for n, c := range changes {
		for m, found := range []strategy.Power{strategy.Running, strategy.Stopped} {
			// A sample takes the power states in turn.
			if sampled := !sweepsize.Full() && n > 0; c.name == protected && m > 0 || c.name != protected && sampled && n%2 != m {
				continue
			}
			t.Run(fmt.Sprintf("%s, %s", c.name, found), func(t *testing.T) {
				t.Parallel()
				sweepOf(c.before, c.after, found, sweepsize.Sample(1)).Run(t)
			})
		}
	}
}

// A recorder keeps what a sweep reports, and stops it at the first report.
type recorder struct {
	testing.TB
	report string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.report = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestRemovingAnUndoFailsTheSweep(t *testing.T) {
	t.Parallel()
	p := ec2instance.Planner()
	p.Steps[slices.IndexFunc(p.Steps, func(s strategy.Step[*ec2.Instance]) bool { return s.Name == "set instance type" })].Undo = nil
	s := sweepOf("", typed("m5.xlarge"), strategy.Running, 0) // a sample may miss the fault
	s.Resource = p.MustAttach(ec2instance.Base())

	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		s.Run(r)
	}()
	<-done
	assert.Contains(t, r.report, "not undone: set instance type")
}

package launchconfig_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/launchconfiguration"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

const (
	ami  = "ami-0a1b2c3d"
	base = "image_id = \"" + ami + "\"\ninstance_type = \"m5.large\"\n"
)

// clients is a provider's meta value.
type clients struct {
	scaling *autoscaling.Client
	compute *ec2.Client
	ceiling strategy.Action
}

func (c *clients) AutoScaling() *autoscaling.Client { return c.scaling }
func (c *clients) EC2() *ec2.Client                 { return c.compute }
func (c *clients) MaxAction() strategy.Action       { return c.ceiling }

func connect(cloud *ec2test.Cloud) *clients {
	config := aws.Config{Region: "us-east-1", HTTPClient: &http.Client{Transport: cloud.Transport()}, Retryer: func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
		})
	}}
	return &clients{scaling: autoscaling.NewFromConfig(config), compute: ec2.NewFromConfig(config)}
}

// A world is one resource on a fake cloud with a virtual clock.
type world struct {
	*clients
	t        *testing.T
	ctx      context.Context
	clock    *clock.Virtual
	cloud    *ec2test.Cloud
	resource *engine.Resource
	state    engine.State
}

func newWorld(t *testing.T) *world { return worldOf(t, launchconfiguration.Resource()) }

func worldOf(t *testing.T, r *schema.Resource) *world {
	w := &world{t: t, clock: new(clock.Virtual)}
	w.ctx = clock.With(t.Context(), w.clock)
	w.cloud = ec2test.New(ec2test.Options{Now: w.clock.Now, ReleaseLag: 20 * time.Second})
	w.clients = connect(w.cloud)
	var err error
	w.resource, err = engine.ForResource(w.ctx, r, w.clients, strategy.Wrap)
	require.NoError(t, err)
	return w
}

// apply applies a config, and requires that the next plan is empty.
func (w *world) apply(config string) engine.Plan {
	w.t.Helper()
	res, err := w.resource.Run(w.ctx, w.state, config)
	require.NoError(w.t, err, config)
	w.state = res.State
	w.requireNoDiff(config)
	return res.Plan
}

func (w *world) plan(config string) (engine.Plan, error) {
	return w.resource.RefreshAndPlan(w.ctx, w.state, config)
}

func (w *world) requireNoDiff(config string) {
	w.t.Helper()
	plan, err := w.plan(config)
	require.NoError(w.t, err, config)
	require.Equal(w.t, engine.NoOp, plan.Action, "%v differ under\n%s", plan.Changed, config)
}

func (w *world) name() string { return w.state.Get("id").AsString() }

func (w *world) reimport() {
	w.t.Helper()
	var err error
	w.state, err = w.resource.Import(w.ctx, w.name())
	require.NoError(w.t, err)
}

// only returns the one launch configuration that the cloud has.
func (w *world) only() ec2test.LaunchConfiguration {
	w.t.Helper()
	all := w.cloud.LaunchConfigurations()
	require.Len(w.t, all, 1)
	return all[0]
}

func (w *world) actions() (out []string) {
	for _, c := range w.cloud.Calls() {
		out = append(out, c.Action)
	}
	return out
}

func request(name string) autoscaling.CreateLaunchConfigurationInput {
	return autoscaling.CreateLaunchConfigurationInput{LaunchConfigurationName: &name, ImageId: aws.String(ami), InstanceType: aws.String("m5.large")}
}

func (w *world) create(in autoscaling.CreateLaunchConfigurationInput) {
	w.t.Helper()
	_, err := w.scaling.CreateLaunchConfiguration(w.ctx, &in)
	require.NoError(w.t, err)
}

func (w *world) addGroup(group, config string) {
	w.t.Helper()
	_, err := w.scaling.CreateAutoScalingGroup(w.ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &group, LaunchConfigurationName: &config,
		MinSize: aws.Int32(0), MaxSize: aws.Int32(1), AvailabilityZones: []string{"us-east-1a"},
	})
	require.NoError(w.t, err)
}

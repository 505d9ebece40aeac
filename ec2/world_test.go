package ec2_test

import (
	"cmp"
	"context"
	"io"
	"log"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

type meta struct{ client *sdk.Client }

func (m meta) EC2() *sdk.Client         { return m.client }
func (meta) MaxAction() strategy.Action { return strategy.None }

// newClient returns a client that never retries, since its pauses would be real.
func newClient(transport http.RoundTripper) *sdk.Client {
	return sdk.New(sdk.Options{
		Region: "us-east-1", BaseEndpoint: aws.String("http://127.0.0.1"), Credentials: aws.AnonymousCredentials{},
		HTTPClient: &http.Client{Transport: transport}, Retryer: aws.NopRetryer{},
	})
}

// A world is a fake cloud on a virtual clock, and one instance's state.
type world struct {
	t      testing.TB
	ctx    context.Context
	clock  *clock.Virtual
	cloud  *ec2test.Cloud
	client *sdk.Client
	engine *engine.Resource
	state  engine.State
}

func newWorld(t testing.TB, options ec2test.Options) *world {
	w := &world{t: t, clock: new(clock.Virtual)}
	options.Now = w.clock.Now
	w.ctx, w.cloud = clock.With(t.Context(), w.clock), ec2test.New(options)
	w.client = newClient(w.cloud.Transport())
	var err error
	w.engine, err = engine.ForResource(w.ctx, ec2instance.Resource(), meta{w.client}, func(s tfprotov5.ProviderServer) tfprotov5.ProviderServer {
		return createOnce{strategy.Wrap(s)}
	})
	require.NoError(w.t, err)
	return w
}

// createOnce plans each create once for all tests, as that asks the cloud nothing
// and is much of their cost.
type createOnce struct{ tfprotov5.ProviderServer }

var creates sync.Map

func (s createOnce) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	const null = "\xc0"
	plan := func() (*tfprotov5.PlanResourceChangeResponse, error) {
		return s.ProviderServer.PlanResourceChange(ctx, req)
	}
	if string(req.PriorState.MsgPack) != null || len(req.PriorPrivate) > 0 { // the second plan of a replacement does ask
		return plan()
	}
	once, _ := creates.LoadOrStore(string(req.Config.MsgPack), sync.OnceValues(plan))
	return once.(func() (*tfprotov5.PlanResourceChangeResponse, error))()
}

// hcl turns semicolons into line ends, and adds an AMI and a type if need be.
func hcl(text string) string {
	text = strings.NewReplacer(";", "\n", "{ ", "{\n", " }", "\n}").Replace(text) + "\n"
	if !strings.Contains(text, "ami =") {
		text += "ami = \"ami-1\"\n"
	}
	if !strings.HasPrefix(text, "instance_type =") && !strings.Contains(text, " instance_type =") && !strings.Contains(text, "\ninstance_type =") {
		text += "instance_type = \"m5.large\"\n"
	}
	return text
}

func (w *world) run(config string) (engine.Result, error) {
	w.cloud.ResetCalls()
	result, err := w.engine.Run(w.ctx, w.state, hcl(config))
	if err == nil || result.State.Exists() {
		w.state = result.State
	}
	return result, err
}

// apply must succeed, and leave nothing to plan.
func (w *world) apply(config string) engine.Result {
	w.t.Helper()
	result, err := w.run(config)
	require.NoError(w.t, err)
	w.settled(config)
	return result
}

func (w *world) plan(config string) (engine.Plan, error) {
	return w.engine.RefreshAndPlan(w.ctx, w.state, hcl(config))
}

func (w *world) settled(config string) {
	w.t.Helper()
	plan, err := w.plan(config)
	require.NoError(w.t, err)
	require.Equal(w.t, engine.NoOp, plan.Action, "the next plan changes %v", plan.Changed)
}

func (w *world) id() string { return w.text("id") }

func (w *world) text(path string) string { return strategy.As[string](w.state.Get(path)) }

func (w *world) truth() ec2test.Instance {
	in, _ := w.cloud.Instance(w.id())
	return in
}

func (w *world) pass(d time.Duration) { require.NoError(w.t, w.clock.Sleep(w.ctx, d)) }

func (w *world) stop() {
	_, err := w.client.StopInstances(w.ctx, &sdk.StopInstancesInput{InstanceIds: []string{w.id()}})
	require.NoError(w.t, err)
	w.pass(time.Minute)
}

// writes lists the calls of the last run that change something, but for those
// about the marker. ModifyInstanceAttribute is listed as its attribute.
func (w *world) writes() string {
	var names []string
	for _, c := range w.cloud.Calls() {
		if !c.Mutates || c.Params.Get("Tag.1.Key") == strategy.MarkerKey {
			continue
		}
		name := c.Action
		for param := range c.Params {
			if c.Action == "ModifyInstanceAttribute" && param != "InstanceId" {
				name, _, _ = strings.Cut(param, ".")
			}
		}
		names = append(names, strings.NewReplacer("ModifyInstance", "", "Instances", "").Replace(name))
	}
	return strings.Join(names, " ")
}

func (w *world) count(action string) int {
	return len(slices.DeleteFunc(w.cloud.Calls(), func(c ec2test.Call) bool { return c.Action != action }))
}

// ok unwraps the reply of a call that sets a test up.
func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // the SDK's debug lines
	debug.SetGCPercent(800)   // it makes much garbage, and keeps little
	m.Run()
}

// A scenario is one change to an instance, and what must come of it.
type scenario struct {
	name          string
	options       ec2test.Options
	setUp         func(*world) // before the create
	before, after string
	then          func(*world) // between the two

	want    engine.Action // empty for a plan that is refused
	message string        // in the refusal, or in the plan's warning
	writes  string        // the calls of an update; "Start..." is several tries
	fails   string        // in the error of the apply
	check   func(*world)
}

func runScenarios(t *testing.T, scenarios ...scenario) {
	t.Parallel()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, s.options)
			if s.setUp != nil {
				s.setUp(w)
			}
			_, err := w.run(s.before)
			require.NoError(t, err)
			if s.then != nil {
				s.then(w)
			}
			if s.play(w); s.check != nil {
				s.check(w)
			}
		})
	}
}

func (s scenario) play(w *world) {
	t, found, after := w.t, w.truth(), cmp.Or(s.after, s.before)
	result, err := w.run(after)
	require.Equal(t, s.want, result.Plan.Action, "changed: %v; error: %v", result.Plan.Changed, err)
	if s.want == "" {
		assert.ErrorContains(t, err, s.message)
		assert.Equal(t, found, w.truth())
		return
	}
	warning := result.Plan.Diagnostics.Warnings()
	assert.Contains(t, warning, s.message)
	if s.want == engine.Replace {
		require.NoError(t, err)
		assert.NotEqual(t, found.ID, w.id())
		w.settled(after)
		return
	}
	assert.Regexp(t, "^"+strings.ReplaceAll(s.writes, "Start...", "Start( Start)+")+"$", w.writes())
	assert.Equal(t, w.count("StopInstances") > 0, strings.Contains(warning, "will be stopped"), "a stop is warned of, and nothing else is: %s", warning)
	assert.Equal(t, found.ID, w.id())
	assert.Equal(t, found.State, w.truth().State)
	assert.NotContains(t, w.truth().Tags, strategy.MarkerKey)
	assert.Equal(t, w.truth().Type, w.text("instance_type"))
	assert.Equal(t, w.truth().State, w.text("instance_state"))
	if s.fails != "" {
		assert.ErrorContains(t, err, s.fails)
		return
	}
	require.NoError(t, err)
	if s.want == engine.Update {
		w.settled(after)
	}
}

// equal makes a check on what the cloud has.
func equal[V any](want V, got func(ec2test.Instance) V) func(*world) {
	return func(w *world) { assert.Equal(w.t, want, got(w.truth())) }
}

func fault(f ec2test.Fault) func(*world) { return func(w *world) { w.cloud.Inject(f) } }

func image(id string, i ec2test.Image) func(*world) {
	return func(w *world) { w.cloud.SetImage(id, i) }
}

// stateHas overwrites strings in state, as an older provider would have left them.
func (w *world) stateHas(name, value string) {
	values := w.state.Value.AsValueMap()
	values[name] = cty.StringVal(value)
	w.state.Value = cty.ObjectVal(values)
}

func (w *world) attachInterface() {
	nic := ok(w.client.CreateNetworkInterface(w.ctx, &sdk.CreateNetworkInterfaceInput{SubnetId: aws.String(w.text("subnet_id")), Groups: []string{"sg-9"}}))
	ok(w.client.AttachNetworkInterface(w.ctx, &sdk.AttachNetworkInterfaceInput{
		InstanceId: aws.String(w.id()), NetworkInterfaceId: nic.NetworkInterface.NetworkInterfaceId, DeviceIndex: aws.Int32(1),
	}))
}

func (w *world) attachVolume() {
	w.pass(time.Minute)
	v := ok(w.client.CreateVolume(w.ctx, &sdk.CreateVolumeInput{AvailabilityZone: aws.String(w.text("availability_zone")), Size: aws.Int32(5)}))
	w.tag(*v.VolumeId, "owner", "other")
	ok(w.client.AttachVolume(w.ctx, &sdk.AttachVolumeInput{InstanceId: aws.String(w.id()), VolumeId: v.VolumeId, Device: aws.String("/dev/xvdz")}))
}

func (w *world) attachElasticIP() {
	a := ok(w.client.AllocateAddress(w.ctx, &sdk.AllocateAddressInput{}))
	ok(w.client.AssociateAddress(w.ctx, &sdk.AssociateAddressInput{InstanceId: aws.String(w.id()), AllocationId: a.AllocationId}))
}

func (w *world) tag(id, key, value string) {
	ok(w.client.CreateTags(w.ctx, &sdk.CreateTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: &key, Value: &value}}}))
}

package gce_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

const (
	zone  = "us-central1-a"
	links = "https://www.googleapis.com/compute/v1/"
)

var vmRef = gce.Ref{Project: "p", Zone: zone, Name: "vm"}

// meta is a provider's meta value.
type meta struct{ service *compute.Service }

func (m meta) Compute() *compute.Service { return m.service }
func (meta) Project() string             { return "p" }
func (meta) Region() string              { return "us-central1" }
func (meta) MaxAction() strategy.Action  { return strategy.None }
func (m meta) api() gce.API              { return gce.NewAPI(m.service) }

func connect(transport http.RoundTripper) meta {
	service, err := compute.NewService(context.Background(), option.WithHTTPClient(&http.Client{Transport: transport}))
	if err != nil {
		panic(err)
	}
	return meta{service}
}

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // the SDK's
	m.Run()
}

var baseConfig = []string{
	`name = "vm"`,
	`zone = "` + zone + `"`,
	`machine_type = "n2-standard-2"`,
	`allow_stopping_for_update = true`,
	boot(`image = "centos-cloud/centos-7"`),
	nic(`network = "default"`),
}

var leadingName = regexp.MustCompile(`^\w+`)

// config returns the base config with the given attributes and blocks in place
// of its own.
func config(parts ...string) string {
	kept := slices.DeleteFunc(slices.Clone(baseConfig), func(base string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return leadingName.FindString(part) == leadingName.FindString(base) })
	})
	return strings.Join(append(kept, parts...), "\n")
}

func block(name string, lines ...string) string {
	return name + " {\n" + strings.Join(lines, "\n") + "\n}"
}

func boot(params ...string) string        { return block("boot_disk", block("initialize_params", params...)) }
func nic(lines ...string) string          { return block("network_interface", lines...) }
func scheduling(lines ...string) string   { return block("scheduling", lines...) }
func machine(name string) string          { return `machine_type = "` + name + `"` }
func platform(name string) string         { return `min_cpu_platform = "` + name + `"` }
func status(name string) string           { return `desired_status = "` + name + `"` }
func attached(lines ...string) string     { return block("attached_disk", lines...) }
func alias(cidr string) string            { return block("alias_ip_range", `ip_cidr_range = "`+cidr+`"`) }
func accessConfig(lines ...string) string { return block("access_config", lines...) }

func gpus(name, count string) string {
	return block("guest_accelerator", `type = "`+name+`"`, `count = `+count)
}

const (
	noStopping  = `allow_stopping_for_update = false`
	terminate   = `on_host_maintenance = "TERMINATE"`
	migrate     = `on_host_maintenance = "MIGRATE"`
	spot        = `provisioning_model = "SPOT"`
	centos      = `image = "centos-cloud/centos-7"`
	t4          = "nvidia-tesla-t4"
	scratchDisk = `scratch_disk { interface = "NVME" }`
)

// A world is one resource on a fake cloud, in virtual time.
type world struct {
	*testing.T
	meta
	ctx    context.Context
	clock  *clock.Virtual
	cloud  *gcetest.Cloud
	driver *engine.Resource
	state  engine.State
}

func newWorld(t *testing.T, opts gcetest.Options) *world {
	return worldOf(t, gceinstance.Resource(), opts)
}

func worldOf(t *testing.T, r *schema.Resource, opts gcetest.Options) *world {
	w := &world{T: t, clock: new(clock.Virtual)}
	opts.Now, opts.StopTime, opts.StartTime = w.clock.Now, time.Second, time.Second
	w.ctx, w.cloud = clock.With(t.Context(), w.clock), gcetest.New(opts)
	w.meta = connect(w.cloud.Transport())
	var err error
	w.driver, err = engine.ForResource(w.ctx, r, w.meta, strategy.Wrap)
	require.NoError(t, err)
	return w
}

// run applies a config. The log of calls starts afresh.
func (w *world) run(text string) (engine.Result, error) {
	w.cloud.ResetCalls()
	res, err := w.driver.Run(w.ctx, w.state, text)
	if res.Plan.Action != "" {
		w.state = res.State
	}
	return res, err
}

func (w *world) create(text string) {
	w.Helper()
	_, err := w.run(text)
	require.NoError(w, err)
}

// apply is run for a config that must work and leave an empty plan.
func (w *world) apply(text string) engine.Plan {
	w.Helper()
	res, err := w.run(text)
	require.NoError(w, err)
	w.requireNoDiff(text)
	return res.Plan
}

func (w *world) plan(text string) (engine.Plan, error) {
	return w.driver.RefreshAndPlan(w.ctx, w.state, text)
}

func (w *world) requireNoDiff(text string) {
	w.Helper()
	plan, err := w.plan(text)
	require.NoError(w, err)
	require.Equal(w, engine.NoOp, plan.Action, "the plan changes %v", plan.Changed)
}

func (w *world) vm() *compute.Instance { return w.cloud.Instance("vm") }

func (w *world) instance() *gce.Instance { return gce.NewInstance(w.api(), vmRef) }

func (w *world) setPower(to strategy.Power) {
	w.Helper()
	require.NoError(w, w.instance().SetPower(w.ctx, to))
}

// attr returns a value in state as text.
func (w *world) attr(path string) string { return strategy.As[string](w.state.Get(path)) }

// writes lists the methods that changed something, without the marker's.
func (w *world) writes() string {
	var names []string
	marked := false
	for _, c := range w.cloud.Calls() {
		marks := strings.Contains(c.Body, strategy.MarkerKey)
		if c.Action == "instances.setLabels" && marks != marked {
			marked = marks
		} else if c.Mutates && !c.Repeated {
			names = append(names, strings.TrimPrefix(c.Action, "instances."))
		}
	}
	return strings.Join(names, " ")
}

func (w *world) calls(action string) []gcetest.Call {
	return slices.DeleteFunc(w.cloud.Calls(), func(c gcetest.Call) bool { return c.Action != action })
}

// outside makes a write behind Terraform's back.
func (w *world) outside(_ *compute.Operation, err error) {
	w.Helper()
	require.NoError(w, err)
}

func addDisks(m meta, kind string, names ...string) error {
	for _, name := range names {
		if _, err := m.service.Disks.Insert("p", zone, &compute.Disk{Name: name, Type: "zones/" + zone + "/diskTypes/" + kind}).Do(); err != nil {
			return err
		}
	}
	return nil
}

func isUnknown(v cty.Value) bool { return !v.IsKnown() }

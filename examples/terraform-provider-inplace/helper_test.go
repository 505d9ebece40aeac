package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

const (
	ec2Address    = "inplace_ec2_instance.a"
	gceAddress    = "inplace_gce_instance.a"
	launchAddress = "inplace_launch_configuration.a"

	// pidFileVariable makes this executable the provider, and names the file in
	// which it records its process id.
	pidFileVariable = "INPLACE_TEST_PID_FILE"
)

// TestMain lets the CLI start this executable as the provider. That runs the
// real main, and saves linking both clouds' SDKs once more.
func TestMain(m *testing.M) {
	if file := os.Getenv(pidFileVariable); file != "" {
		if err := os.WriteFile(file, []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
			log.Fatal(err)
		}
		main()
		return
	}
	log.SetOutput(io.Discard) // the SDK's debug log
	os.Exit(m.Run())
}

// childWorkspace returns a workspace whose CLI starts the provider as a process.
func childWorkspace(t *testing.T) (w *clitest.Workspace, pidFile string) {
	self, err := os.Executable()
	require.NoError(t, err)
	w = clitest.Binary(t, self)
	pidFile = filepath.Join(w.Dir, "provider.pid")
	w.Env = append(w.Env, pidFileVariable+"="+pidFile, "GORACE=atexit_sleep_ms=0")
	return w, pidFile
}

func ec2Instance(instanceType string, more ...string) string {
	return fmt.Sprintf(`
		resource "inplace_ec2_instance" "a" {
			ami           = "ami-0a1b2c3d"
			instance_type = %q
			%s
		}`, instanceType, strings.Join(more, "\n"))
}

const allowStop = "allow_stopping_for_update = true"

func gceInstance(machineType string, more ...string) string {
	return fmt.Sprintf(`
		resource "inplace_gce_instance" "a" {
			name         = "a"
			zone         = "us-central1-a"
			machine_type = %q
			network_interface { network = "default" }
			boot_disk {
				initialize_params { image = "centos-cloud/centos-7" }
			}
			%s
		}`, machineType, strings.Join(more, "\n"))
}

func launchConfiguration(groups, size string) string {
	return fmt.Sprintf(`
		resource "inplace_launch_configuration" "a" {
			name_prefix     = "web-"
			image_id        = "ami-0a1b2c3d"
			instance_type   = "m5.large"
			security_groups = %s
			user_data       = "#!/bin/sh\necho hello\n"
			root_block_device {
				volume_type = "gp2"
				volume_size = %s
			}
			lifecycle { create_before_destroy = true }
		}`, groups, size)
}

// A cloud is both fakes behind one loopback address.
type cloud struct {
	aws    *ec2test.Cloud
	google *gcetest.Cloud
	url    string
}

func newCloud(t *testing.T, aws ec2test.Options, google gcetest.Options) *cloud {
	c := &cloud{aws: ec2test.New(aws), google: gcetest.New(google)}
	mux := http.NewServeMux()
	mux.Handle("/", c.aws)
	mux.Handle("/compute/", c.google)
	s := httptest.NewServer(mux)
	t.Cleanup(s.Close)
	c.url = s.URL
	return c
}

func (c *cloud) provider() string {
	return fmt.Sprintf("provider \"inplace\" { endpoint = %q }\n", c.url)
}

func (c *cloud) ec2() *ec2.Client {
	return ec2.New(ec2.Options{Region: "us-east-1", HTTPClient: &http.Client{Transport: c.aws.Transport()}})
}

func (c *cloud) autoScaling() *autoscaling.Client {
	return autoscaling.New(autoscaling.Options{Region: "us-east-1", HTTPClient: &http.Client{Transport: c.aws.Transport()}})
}

func (c *cloud) compute() *compute.Service {
	service, err := compute.NewService(context.Background(), option.WithHTTPClient(&http.Client{Transport: c.google.Transport()}))
	if err != nil {
		panic(err)
	}
	return service
}

// writes lists the calls that change something, less those for the marker. It
// adds the attribute, the CPU platform and the error where a call has one.
func (c *cloud) writes() []string {
	var out []string
	add := func(mutates bool, sent string, words ...string) {
		if mutates && !strings.Contains(sent, strategy.MarkerKey) {
			out = append(out, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
	}
	for _, call := range c.aws.Calls() {
		attribute := ""
		for _, name := range []string{"InstanceType", "UserData"} {
			if call.Params.Has(name + ".Value") {
				attribute += name
			}
		}
		add(call.Mutates, call.Params.Encode(), call.Action, attribute, call.Code)
	}
	for _, call := range c.google.Calls() {
		action, platform := strings.TrimPrefix(call.Action, "instances."), ""
		if action == "setMinCpuPlatform" {
			platform = strings.Split(call.Body, `"`)[3]
		}
		add(call.Mutates && action != "setLabels", call.Body, action, platform, call.Code) // the marker is the only label
	}
	return out
}

// A machine is what the cloud has of the newest instance.
type machine struct {
	Type, Power string
	Marked      bool
}

func (c *cloud) machine() machine {
	if m := c.google.Instance("a"); m != nil {
		return machine{path.Base(m.MachineType), strings.ToLower(m.Status), m.Labels[strategy.MarkerKey] != ""}
	}
	m := c.instance()
	return machine{m.Type, m.State, m.Tags[strategy.MarkerKey] != ""}
}

func (c *cloud) instance() ec2test.Instance {
	all := c.aws.Instances()
	return all[len(all)-1]
}

// A run is a working directory of the CLI, on a cloud of its own.
type run struct {
	*cloud
	*clitest.Workspace
	t *testing.T
}

// newRun serves the provider from this process.
func newRun(t *testing.T, google gcetest.Options) *run {
	t.Helper()
	r := &run{newCloud(t, ec2test.Options{}, google), clitest.Serve(t, server), t}
	r.WriteFile("provider.tf", r.provider())
	return r
}

// start returns a run that has applied a first config.
func start(t *testing.T, google gcetest.Options, config string) *run {
	t.Helper()
	r := newRun(t, google)
	require.NoError(t, r.apply(config).Err)
	return r
}

// apply applies a config, after emptying the call logs.
func (r *run) apply(config string, flags ...string) clitest.Result {
	r.Config(config)
	r.aws.ResetCalls()
	r.google.ResetCalls()
	return r.Apply(flags...)
}

// expect applies a config, and requires the plan's action, exactly these calls,
// and an empty plan afterwards.
func (r *run) expect(address, config string, action engine.Action, calls ...string) clitest.Result {
	r.t.Helper()
	res := r.apply(config)
	require.NoError(r.t, res.Err)
	require.Equal(r.t, action, res.Action(address), res.Raw)
	require.Equal(r.t, calls, r.writes())
	r.RequireEmptyPlan()
	return res
}

func (r *run) stopInstance() {
	r.t.Helper()
	_, err := r.ec2().StopInstances(r.t.Context(), &ec2.StopInstancesInput{InstanceIds: []string{r.instance().ID}})
	require.NoError(r.t, err)
}

// reimport forgets the resource, and imports it under another config.
func (r *run) reimport(address, config string) {
	r.t.Helper()
	id := r.Attr(address, "id")
	require.NoError(r.t, r.Run("state", "rm", address).Err)
	r.Config(config)
	require.NoError(r.t, r.Import(address, id).Err)
}

// refuses requires that a config fails for this reason before anything is written.
func (r *run) refuses(config, reason string, flags ...string) {
	r.t.Helper()
	res := r.apply(config, flags...)
	require.Error(r.t, res.Err, res.Raw)
	require.Contains(r.t, res.Output, reason)
	require.Empty(r.t, r.writes())
}

// with returns config with one piece of text in the place of another.
func with(config, old, new string) string {
	if !strings.Contains(config, old) {
		panic("the config has no " + old)
	}
	return strings.Replace(config, old, new, 1)
}

func block(name string, lines ...string) string {
	return name + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func ignoring(what string) string { return block("lifecycle", "ignore_changes = "+what) }

// later declares terraform_data.later, whose output is value. A plan does not know that
// while the resource is new, or its round has changed.
func later(value string, round int) string {
	return fmt.Sprintf("\nresource \"terraform_data\" \"later\" {\ninput = %s\ntriggers_replace = %d\n}\n", value, round)
}

// gceWithNIC is gceInstance with more in its network interface.
func gceWithNIC(lines ...string) string {
	return with(gceInstance("n2-standard-2"), `network_interface { network = "default" }`, block("network_interface", append(lines, `network = "default"`)...))
}

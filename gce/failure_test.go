package gce_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// TestFailures fails an update after its stop, in a cloud that pins a platform.
func TestFailures(t *testing.T) {
	t.Parallel()
	inject := func(f gcetest.Fault) func(*world) { return func(w *world) { w.cloud.Inject(f) } }
	const restored = "stop setMinCpuPlatform setMachineType setMinCpuPlatform start"
	for _, tc := range []struct {
		name, machine string
		fault         func(*world)
		cause, writes string
	}{
		{"the call is refused", "e2-standard-2", inject(gcetest.Fault{Action: "instances.setMachineType", Message: "not today"}), "not today", restored},
		{"the operation fails", "n1-standard-2", inject(gcetest.Fault{Action: "instances.setMachineType", Mode: gcetest.FailOperation, Code: "QUOTA_EXCEEDED"}), "QUOTA_EXCEEDED", restored},
		{"the type does not take the disk", "n4-standard-2", func(*world) {}, "pd-standard disk type cannot be used", restored},
		{
			"the new type is sold out", "e2-standard-2", func(w *world) { w.cloud.SetSoldOut("e2-standard-2", true) }, "ZONE_RESOURCE_POOL_EXHAUSTED",
			"stop setMinCpuPlatform setMachineType start setMachineType setMinCpuPlatform start",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, gcetest.Options{PinPlatform: true})
			w.create(config())
			tc.fault(w)
			_, err := w.run(config(machine(tc.machine)))
			require.ErrorContains(t, err, tc.cause)
			assert.ErrorContains(t, err, "running again")
			assert.Equal(t, tc.writes, w.writes())
			assert.Equal(t, "RUNNING", w.vm().Status)
			assert.Equal(t, "Intel Cascade Lake", w.vm().MinCpuPlatform)
			assert.Equal(t, "Intel Cascade Lake", w.attr("min_cpu_platform"))
			assert.Equal(t, "n2-standard-2", w.attr("machine_type"))
			assert.Empty(t, w.vm().Labels)
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	arm, renamed := machine("t2a-standard-2"), `name = "other"`
	for _, tc := range []struct {
		name          string
		before, after parts
		found         strategy.Power
		want          string
	}{
		{name: "a stop is not allowed, so live changes wait too", after: parts{noStopping, machine("e2-standard-2"), `labels = {a = "1"}`}, want: "allow_stopping_for_update = true"},
		{name: "a suspended instance is not stopped unasked", after: parts{noStopping, machine("n1-standard-2")}, found: strategy.Suspended, want: "allow_stopping_for_update = true"},
		{name: "max_action", after: parts{`max_action = "live"`, machine("n2-standard-4")}, want: `max_action = "stop"`},
		{name: "the zone has no such type", after: parts{machine("n2-standard-3")}, want: "does not offer"},
		{name: "another architecture", after: parts{arm}, want: "another architecture"},
		{name: "a replacement would fail on the architecture", after: parts{arm, renamed}, want: "could not be created"},
		{name: "or on the type", after: parts{machine("n2-standard-3"), `zone = "europe-west1-b"`}, want: "could not be created"},
		{name: "protection outlasts the plan that lifts it", before: parts{`deletion_protection = true`}, after: parts{renamed}, want: "protected from deletion"},
		{name: "other GPUs than the built-in ones", after: parts{machine("a2-highgpu-1g"), gpus(t4, "1")}, want: "other GPUs built in"},
		{name: "a project's number would replace, then never match a link", after: parts{`project = "1234"`}, want: "not its number"},
		{name: "the marker's label", after: parts{`labels = {inplace-resume = "x"}`}, want: "reserved"},
		{name: "two startup scripts", after: parts{`metadata = {startup-script = "x"}`, `metadata_startup_script = "y"`}, want: "not both"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, gcetest.Options{PinPlatform: true})
			w.create(config(tc.before...))
			if tc.found != "" {
				w.setPower(tc.found)
			}
			w.cloud.ResetCalls()
			_, err := w.plan(config(tc.after...))
			assert.ErrorContains(t, err, tc.want)
			assert.Empty(t, w.writes())
		})
	}
}

func TestNoMoveToAZoneWithoutTheType(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	w.create(config())
	w.cloud.Inject(gcetest.Fault{Action: "machineTypes.get", Status: http.StatusNotFound})
	_, err := w.plan(config(`zone = "europe-west1-b"`))
	assert.ErrorContains(t, err, "could not be created")
}

// The reference has setScheduling for stopped instances only.
func TestACloudThatSchedulesOnlyStoppedInstances(t *testing.T) {
	t.Parallel()
	strict := func(w *world) {
		w.cloud.Inject(gcetest.Fault{Action: "instances.setScheduling", Match: func(gcetest.Call) bool { return w.vm().Status != "TERMINATED" }})
	}
	w, text := newWorld(t, gcetest.Options{}), config(scheduling("automatic_restart = false"))
	w.create(config())
	strict(w)
	_, err := w.run(text)
	assert.ErrorContains(t, err, "stop it first")
	assert.Equal(t, "RUNNING", w.vm().Status)
	assert.Equal(t, "true", w.attr("scheduling.0.automatic_restart"))
	w.setPower(strategy.Stopped)
	w.apply(text)

	planner := serverPlanner()
	planner.Table.Rules = append(planner.Table.Rules, strategy.On("scheduling").Stop("an author may side with the reference"))
	w = worldOf(t, planner.MustAttach(server()), gcetest.Options{})
	w.create(`size = "n2-standard-2"`)
	strict(w)
	w.apply("size = \"n2-standard-2\"\npolicy { restart = false }")
	assert.Equal(t, "stop setScheduling start", w.writes())
}

func TestStaleFingerprints(t *testing.T) {
	t.Parallel()
	// Someone else writes between our read and our write, once for each call.
	var w *world
	meddled := map[string]bool{}
	w = newWorld(t, gcetest.Options{Before: func(c gcetest.Call) {
		if meddled[c.Action] {
			return
		}
		meddled[c.Action] = true
		switch vm, theirs := w.vm(), "theirs"; c.Action {
		case "instances.setLabels":
			w.outside(w.service.Instances.SetLabels("p", zone, "vm", &compute.InstancesSetLabelsRequest{Labels: map[string]string{theirs: ""}, LabelFingerprint: vm.LabelFingerprint}).Do())
		case "instances.setMetadata":
			w.outside(w.service.Instances.SetMetadata("p", zone, "vm", &compute.Metadata{Items: []*compute.MetadataItems{{Key: theirs, Value: &theirs}}, Fingerprint: vm.Metadata.Fingerprint}).Do())
		case "instances.setTags":
			w.outside(w.service.Instances.SetTags("p", zone, "vm", &compute.Tags{Items: []string{theirs}, Fingerprint: vm.Tags.Fingerprint}).Do())
		}
	}})
	w.create(config())
	_, err := w.run(config(`labels = {ours = "1"}`, `metadata = {ours = "1"}`, `tags = ["ours"]`))
	require.NoError(t, err)
	for _, action := range []string{"instances.setLabels", "instances.setMetadata", "instances.setTags"} {
		assert.Contains(t, fmt.Sprint(w.calls(action)), "conditionNotMet", action)
	}
	assert.Equal(t, map[string]string{"ours": "1", "theirs": ""}, w.vm().Labels)
	assert.Len(t, w.vm().Metadata.Items, 2)
	assert.Equal(t, []string{"ours", "theirs"}, w.vm().Tags.Items)
}

func TestAnAddressIsPutBackEvenIfItWasEphemeral(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"invalid", "INVALID_FIELD_VALUE"} { // the reference names none
		w := newWorld(t, gcetest.Options{})
		w.create(config(nic(accessConfig())))
		w.cloud.Inject(gcetest.Fault{Action: "instances.addAccessConfig", Code: code, Match: func(c gcetest.Call) bool { return strings.Contains(c.Body, "natIP") }})
		_, err := w.run(config(nic(accessConfig(`nat_ip = "203.0.113.9"`))))
		require.ErrorContains(t, err, code)
		require.Len(t, w.vm().NetworkInterfaces[0].AccessConfigs, 1, code)
		assert.Equal(t, w.vm().NetworkInterfaces[0].AccessConfigs[0].NatIP, w.attr("network_interface.0.access_config.0.nat_ip"))
	}
}

func TestAnOperationEndsBeforeItIsUndone(t *testing.T) {
	t.Parallel()
	var interrupt context.CancelFunc
	w := newWorld(t, gcetest.Options{OperationTime: 5 * time.Second, After: func(c gcetest.Call) {
		if c.Action == "instances.setMachineType" {
			interrupt()
		}
	}})
	w.create(config())
	w.ctx, interrupt = context.WithCancel(w.ctx)
	defer interrupt()
	_, err := w.run(config(machine("n2-standard-4")))
	require.ErrorContains(t, err, context.Canceled.Error())
	assert.Equal(t, "stop setMachineType setMachineType start", w.writes())
	assert.Equal(t, "n2-standard-2", w.attr("machine_type"))
	assert.Equal(t, "RUNNING", w.vm().Status)
}

func TestOperationsThatCannotBeReadDoNotKeepTheMachineDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	w.create(config())
	w.cloud.Inject(gcetest.Fault{Action: "zoneOperations.wait", Status: http.StatusForbidden, Match: func(gcetest.Call) bool {
		return strings.Contains(w.writes(), "stop")
	}})
	_, err := w.run(config(machine("n2-standard-4")))
	require.Error(t, err)
	require.NoError(t, w.clock.Sleep(w.ctx, time.Minute))
	assert.Equal(t, "RUNNING", w.vm().Status)
}

func TestAKilledUpdateIsFinished(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	text := config(`labels = {a = "1"}`)
	w.create(text)
	require.NoError(t, w.instance().WriteMarker(w.ctx, "v1-running"))
	w.setPower(strategy.Stopped)

	plan := w.apply(text)
	assert.Equal(t, engine.Update, plan.Action)
	assert.Equal(t, map[string]string{"a": "1"}, strategy.As[map[string]string](plan.Prior.Get("labels")))
	assert.Equal(t, "RUNNING", w.vm().Status)
	assert.Equal(t, map[string]string{"a": "1"}, w.vm().Labels)
}

func TestNoFreeLabelIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	labels := "labels = {"
	for i := range 64 {
		labels += fmt.Sprintf("k%d = \"\", ", i)
	}
	w := newWorld(t, gcetest.Options{})
	w.create(config(labels + "}"))
	res, err := w.run(config(labels+"}", machine("n2-standard-4")))
	require.NoError(t, err)
	assert.Contains(t, res.Diagnostics.Warnings(), "could not write the inplace-resume marker")
	assert.Equal(t, "RUNNING", w.vm().Status)
}

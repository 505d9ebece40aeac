package gcetest_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/gce/gcetest"
)

func TestBadRequests(t *testing.T) {
	const vm = "/compute/v1/projects/p/" + inZone + "instances/vm"
	r := with(t)
	for _, tt := range []struct {
		why, method, url, body string
		status                 int
		want                   string
	}{
		{"another API version", "GET", "/compute/beta/projects/p", "", 404, "was not found on this server"},
		{"a method that is not modelled", "POST", vm + "/reset", "", 404, "was not found on this server"},
		{"the wrong verb", "GET", vm + "/stop", "", 404, "for GET"},
		{"an empty name", "GET", strings.TrimSuffix(vm, "vm"), "", 404, "was not found on this server"},
		{"a missing instance", "GET", vm + "2", "", 404, "The resource 'projects/p/zones/us-central1-a/instances/vm2' was not found"},
		{"a write to a missing instance", "POST", vm + "2/stop", "", 404, "vm2' was not found"},
		{"another zone has other instances", "GET", strings.Replace(vm, "-a", "-b", 1), "", 404, "was not found"},
		{"a missing operation", "GET", "/compute/v1/projects/p/" + inZone + "operations/x", "", 404, "operations/x"},
		{"a malformed project", "GET", "/compute/v1/projects/P!", "", 400, "field 'project'"},
		{"a malformed zone", "GET", "/compute/v1/projects/p/zones/moon", "", 400, "Unknown zone"},
		{"a malformed name", "GET", vm + "_1", "", 400, "field 'instance'"},
		{"a malformed flag", "POST", vm + "/stop?discardLocalSsd=maybe", "", 400, "field 'discardLocalSsd'"},
		{"a missing parameter", "POST", vm + "/detachDisk", "", 400, "Required field 'deviceName'"},
		{"a missing body", "POST", vm + "/setLabels", "", 400, "Required field 'resource'"},
		{"a body past the limit", "POST", vm + "/setLabels", strings.Repeat(" ", 4<<20+1), 400, "too large"},
		{"a size may be a bare number", "POST", strings.Replace(vm, "instances", "disks", 1) + "/resize", `{"sizeGb": 5}`, 400, "New disk size '5'"},
		{"a filter would be ignored", "GET", strings.TrimSuffix(vm, "/vm") + "?filter=x", "", 400, "does not filter"},
		{"too large a page", "GET", strings.TrimSuffix(vm, "/vm") + "?maxResults=501", "", 400, "maxResults"},
	} {
		w := httptest.NewRecorder()
		r.ServeHTTP(w, httptest.NewRequest(tt.method, tt.url, strings.NewReader(tt.body)))
		assert.Equal(t, tt.status, w.Code, tt.why)
		assert.Contains(t, w.Body.String(), tt.want, tt.why)
	}
}

func TestEveryBodyIsParsed(t *testing.T) {
	r := with(t, external(""))
	r.must(r.stop())
	for call := range strings.SplitSeq("POST instances,PUT instances/vm,POST disks,PATCH disks/vm,POST disks/vm/resize,POST disks/vm/setLabels,"+
		"POST /startWithEncryptionKey,POST /setLabels,POST /setMetadata,POST /setTags,POST /setScheduling,POST /attachDisk,"+
		"POST /addAccessConfig,POST /updateAccessConfig,PATCH /updateNetworkInterface,POST /addResourcePolicies,"+
		"POST /removeResourcePolicies,POST /setMachineType,POST /setMinCpuPlatform,POST /setMachineResources,"+
		"POST /setServiceAccount,PATCH /updateShieldedInstanceConfig,PATCH /updateDisplayDevice", ",") {
		method, path, _ := strings.Cut(strings.Replace(call, " /", " instances/vm/", 1), " ")
		w := httptest.NewRecorder()
		r.ServeHTTP(w, httptest.NewRequest(method, "/compute/v1/projects/p/"+inZone+path+"?networkInterface=nic0", strings.NewReader("{")))
		assert.Contains(t, w.Body.String(), `"reason":"parseError"`, call)
	}
}

func TestCallLog(t *testing.T) {
	r := with(t)
	r.ResetCalls()
	r.pass(time.Minute)
	r.refuses(r.setType("n2-standard-4"), "resourceNotReady")
	r.must(r.stop().DiscardLocalSsd(false))

	calls := r.Calls()
	require.Len(t, calls, 3)
	assert.Equal(t, gcetest.Call{
		Action: "instances.setMachineType", Name: "vm", Params: calls[0].Params, Mutates: true, Code: "resourceNotReady",
		Body: `{"machineType":"zones/us-central1-a/machineTypes/n2-standard-4"}` + "\n", Time: epoch.Add(time.Minute),
	}, calls[0])
	assert.Equal(t, "false", calls[1].Params.Get("discardLocalSsd"))
	assert.Equal(t, "zoneOperations.wait", calls[2].Action)
	assert.False(t, calls[2].Mutates, "wait is a POST that changes nothing")
}

func TestSnapshots(t *testing.T) {
	r := with(t)
	r.vm().Scheduling.OnHostMaintenance = "changed"
	assert.Equal(t, "MIGRATE", r.vm().Scheduling.OnHostMaintenance, "a snapshot is a copy")
	assert.Nil(t, r.Instance("m"))
	assert.Nil(t, r.Transitions("m"))
	assert.Panics(t, func() { r.SetStatus("m", "STOPPED", 0) })

	_, err := r.api.Disks.Insert("other", zone, &compute.Disk{Name: "vm"}).Do()
	require.NoError(t, err)
	assert.Panics(t, func() { r.Disk("vm") }, "two projects have the name")
	assert.EqualValues(t, 500, r.Disk("projects/other/"+inZone+"disks/vm").SizeGb)
}

func TestOperationTakesEffectWhenDone(t *testing.T) {
	r := newRig(t, gcetest.Options{OperationTime: 3 * time.Second})
	r.must(r.insert())
	first := r.begin(r.setLabels(map[string]string{"by": "first"}))
	second := r.begin(r.setLabels(map[string]string{"by": "second"}))

	op, err := r.api.ZoneOperations.Wait(project, zone, first.Name).Do()
	require.NoError(t, err)
	assert.Equal(t, "RUNNING", op.Status)
	assert.Equal(t, r.vm().SelfLink, op.TargetLink)
	assert.Empty(t, r.vm().Labels)

	assert.Equal(t, "ok", r.await(first))
	assert.Contains(t, r.await(second), "operation 412 CONDITION_NOT_MET", "the first made its fingerprint stale")
	assert.Equal(t, "first", r.vm().Labels["by"])

	r.begin(r.setLabels(nil))
	r.must(r.stop())
	r.pass(time.Minute)
	assert.Empty(t, r.vm().Labels)
	assert.Equal(t, "TERMINATED", r.vm().Status, "a write does not bring back the status it began in")
}

func TestRequestID(t *testing.T) {
	r := with(t)
	first := r.begin(r.stop().RequestId(uuid))
	r.must(r.start())
	again := r.begin(r.stop().RequestId(uuid))
	assert.Equal(t, first.Name, again.Name)
	assert.Equal(t, "RUNNING", r.vm().Status)
	calls := r.Calls()
	assert.True(t, calls[len(calls)-1].Repeated)

	r.refuses(r.stop().RequestId("00000000-0000-0000-0000-000000000000"), "400 invalid")
	r.refuses(r.stop().RequestId("7"), "400 invalid")

	r.must(r.stop())
	r.SetSoldOut("n2-standard-2", true)
	r.refuses(r.start().RequestId(uuid), "ZONE_RESOURCE_POOL_EXHAUSTED")
	r.SetSoldOut("n2-standard-2", false)
	r.refuses(r.start().RequestId(uuid), "ZONE_RESOURCE_POOL_EXHAUSTED")
	r.must(r.start())
}

func TestFaults(t *testing.T) {
	for _, tt := range []struct {
		why                string
		fault              gcetest.Fault
		want, code, status string
	}{
		{"a refusal by default", gcetest.Fault{}, "400 badRequest: Injected fault.", "badRequest", "RUNNING"},
		{"a chosen refusal", gcetest.Fault{Status: 403, Code: "rateLimitExceeded", Message: `"slow"`}, `403 rateLimitExceeded: "slow"`, "rateLimitExceeded", "RUNNING"},
		{"inside the operation", gcetest.Fault{Mode: gcetest.FailOperation, Status: 503, Code: "INTERNAL_ERROR"}, "operation 503 INTERNAL_ERROR", "INTERNAL_ERROR", "RUNNING"},
		{"a lost reply", gcetest.Fault{Mode: gcetest.LoseReply}, "EOF", "", "TERMINATED"},
		{"an error in place of the reply", gcetest.Fault{Mode: gcetest.LoseReply, Status: 502}, "502 backendError", "", "TERMINATED"},
		{"another instance's fault", gcetest.Fault{Match: func(c gcetest.Call) bool { return c.Name == "other" }}, "ok", "", "TERMINATED"},
	} {
		t.Run(tt.why, func(t *testing.T) {
			r := with(t)
			r.ResetCalls()
			tt.fault.Action = "instances.stop"
			r.Inject(tt.fault)
			assert.Contains(t, r.try(r.stop()), tt.want)
			assert.Equal(t, tt.code, r.Calls()[0].Code)
			assert.Equal(t, tt.status, r.vm().Status)
		})
	}
}

func TestFaultCounts(t *testing.T) {
	r := with(t)
	r.Inject(gcetest.Fault{Count: 2, Mode: gcetest.FailOperation})
	r.refuses(r.stop(), "operation 400 BAD_REQUEST")
	r.refuses(r.stop(), "operation 400 BAD_REQUEST")
	r.must(r.stop())

	r.Inject(gcetest.Fault{Match: func(gcetest.Call) bool { return r.vm().Status == "TERMINATED" }})
	for range 3 {
		r.refuses(r.start(), "Injected")
	}
	r.ClearFaults()
	r.must(r.start())
	assert.Panics(t, func() { r.Inject(gcetest.Fault{Action: "Stop"}) })
}

func TestHooksRunOutsideTheLock(t *testing.T) {
	var r *rig
	var seen []string
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	note := func(c gcetest.Call) {
		if c.Action == "instances.stop" {
			seen = append(seen, r.vm().Status)
			cancel()
		}
	}
	r = newRig(t, gcetest.Options{StopTime: time.Minute, Before: note, After: note})
	r.must(r.insert())
	for range 2 { // the second is cancelled before it is sent
		_, err := r.stop().Context(ctx).Do()
		require.ErrorIs(t, err, context.Canceled)
	}
	assert.Equal(t, []string{"RUNNING", "STOPPING"}, seen)
}

func TestRateQuota(t *testing.T) {
	r := newRig(t, gcetest.Options{RequestsPerMinute: 2})
	r.must(r.insert(), r.stop())
	r.pass(59 * time.Second)
	r.refuses(r.start(), "403 rateLimitExceeded")
	_, err := r.vms.Get(project, zone, "vm").Do()
	require.NoError(t, err, "reads have their own quota")
	r.pass(time.Second)
	r.must(r.start())
}

func TestOverASocket(t *testing.T) {
	cloud := gcetest.New(gcetest.Options{})
	server := httptest.NewServer(cloud)
	defer server.Close()
	api, err := compute.NewService(t.Context(), option.WithEndpoint(server.URL+"/compute/v1/"), option.WithHTTPClient(server.Client()))
	require.NoError(t, err)
	r := &rig{Cloud: cloud, t: t, api: api, vms: api.Instances}

	var wg sync.WaitGroup
	for i := range 8 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			assert.Equal(t, "ok", r.try(r.insert(named(fmt.Sprint("vm", i)))))
		}()
	}
	wg.Wait()
	var pages []int
	require.NoError(t, r.vms.List(project, zone).MaxResults(3).Pages(t.Context(), func(page *compute.InstanceList) error {
		pages = append(pages, len(page.Items))
		return nil
	}))
	assert.Equal(t, []int{3, 3, 2}, pages)

	cloud.Inject(gcetest.Fault{Action: "instances.stop", Mode: gcetest.LoseReply})
	assert.Contains(t, r.try(r.vms.Stop(project, zone, "vm0")), "EOF")
	vm, err := r.vms.Get(project, zone, fmt.Sprint(cloud.Instance("vm0").Id)).Do()
	require.NoError(t, err)
	assert.Equal(t, "TERMINATED", vm.Status)
}

// BenchmarkResize makes a cloud and a client, then creates and resizes an
// instance in eight requests.
func BenchmarkResize(b *testing.B) {
	for b.Loop() {
		r := with(b)
		r.must(r.stop(), r.setType("n2-standard-4"), r.start())
	}
}

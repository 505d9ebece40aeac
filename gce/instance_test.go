package gce_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

func spec(image string) *compute.Instance {
	return &compute.Instance{
		MachineType:       "n2-standard-2",
		Disks:             []*compute.AttachedDisk{{Boot: true, AutoDelete: true, InitializeParams: &compute.AttachedDiskInitializeParams{SourceImage: image}}},
		NetworkInterfaces: []*compute.NetworkInterface{{Network: "global/networks/default"}},
	}
}

// withInstance returns a world whose instance Terraform knows nothing of.
func withInstance(t *testing.T, opts gcetest.Options, s *compute.Instance) *world {
	w := newWorld(t, opts)
	_, err := w.instance().Create(w.ctx, s)
	require.NoError(t, err)
	w.cloud.ResetCalls()
	return w
}

func TestParseID(t *testing.T) {
	for _, id := range []string{"projects/p/zones/us-central1-a/instances/vm", links + vmRef.String(), "p/us-central1-a/vm", " p/us-central1-a/vm\r\n"} {
		ref, err := gce.ParseID(id)
		assert.NoError(t, err)
		assert.Equal(t, vmRef, ref, id)
	}
	for _, id := range []string{"", "vm", "projects/p/zones/us-central1-a/disks/vm", "zones/instances/vm", "projects/p/zones/us-central1-a/instances/"} {
		_, err := gce.ParseID(id)
		assert.ErrorContains(t, err, "is not the id of an instance", id)
	}
}

func TestCreateFindsTheImage(t *testing.T) {
	const debian = "projects/debian-cloud/global/images/debian-12-bookworm-v20250610"
	const own = "projects/p/global/images/build-42"
	for image, want := range map[string]string{
		"debian-12": debian, "family/debian-12": debian, "debian-cloud/debian-12": debian, "debian-12-bookworm-v20250610": debian,
		"build-42": own, "base": own, "p/base": own, "family/base": own, "global/images/family/base": own,
	} {
		w := newWorld(t, gcetest.Options{})
		w.cloud.AddImage("p", &compute.Image{Name: "build-42", Family: "base"})
		_, err := w.instance().Create(w.ctx, spec(image))
		require.NoError(t, err, image)
		assert.Equal(t, links+want, w.cloud.Disk("vm").SourceImage, image)
	}
}

func TestCreateSaysWhetherItLeftAnInstance(t *testing.T) {
	for _, tc := range []struct {
		name, image string
		setUp       func(*world)
		created     bool
		want        string
	}{
		{"no such image", "cos-cloud/debian-12-bookworm-v1", func(w *world) { w.cloud.Inject(gcetest.Fault{Status: 404}) }, false, "no image or family"},
		{"images may not be read", "debian-12", func(w *world) { w.cloud.Inject(gcetest.Fault{Status: 403}) }, false, "looking for the image"},
		{"sold out", "debian-12", func(w *world) { w.cloud.SetSoldOut("n2-standard-2", true) }, false, "ZONE_RESOURCE_POOL_EXHAUSTED"},
		{"someone else has the name", "debian-12", func(w *world) {
			_, _ = w.instance().Create(w.ctx, spec("debian-12"))
			w.cloud.Inject(gcetest.Fault{Action: "instances.insert", Status: 503})
		}, false, "already exists"},
		{"every reply is lost", "debian-12", func(w *world) {
			w.cloud.Inject(gcetest.Fault{Action: "instances.insert", Mode: gcetest.LoseReply, Status: 503})
		}, true, "503"},
		{"the operation cannot be read", "debian-12", func(w *world) { w.cloud.Inject(gcetest.Fault{Action: "zoneOperations.wait"}) }, true, "waiting for operation"},
	} {
		w := newWorld(t, gcetest.Options{})
		tc.setUp(w)
		created, err := w.instance().Create(w.ctx, spec(tc.image))
		assert.ErrorContains(t, err, tc.want, tc.name)
		assert.Equal(t, tc.created, created, tc.name)
	}
}

func TestALostReplyIsAskedForAgainWithItsID(t *testing.T) {
	for _, cancelled := range []bool{false, true} {
		interrupt := func() {}
		w := withInstance(t, gcetest.Options{After: func(c gcetest.Call) {
			if c.Action == "instances.stop" {
				interrupt()
			}
		}}, spec("debian-12"))
		ctx, cancel := context.WithCancel(w.ctx)
		if cancelled {
			interrupt = cancel
		}
		w.cloud.Inject(gcetest.Fault{Action: "instances.stop", Mode: gcetest.LoseReply, Count: 2})
		err := w.instance().SetPower(ctx, strategy.Stopped)
		cancel()
		assert.Equal(t, cancelled, err != nil, "%v", err)
		calls := w.calls("instances.stop")
		require.Len(t, calls, 3)
		assert.True(t, calls[1].Repeated && calls[2].Repeated)
	}
}

func TestARateQuotaIsWaitedOut(t *testing.T) {
	w := withInstance(t, gcetest.Options{RequestsPerMinute: 8}, spec("debian-12"))
	began := w.clock.Now()
	for range 8 {
		_, err := w.instance().Describe(w.ctx)
		require.NoError(t, err)
	}
	assert.Greater(t, w.clock.Now().Sub(began), 30*time.Second)
	assert.Less(t, len(w.cloud.Calls()), 40, "it backs off")
}

func TestAnOperationsErrorIsAnAPIError(t *testing.T) {
	w := withInstance(t, gcetest.Options{}, spec("debian-12"))
	w.setPower(strategy.Stopped)
	w.cloud.SetSoldOut("n2-standard-2", true)
	var refusal *googleapi.Error
	require.ErrorAs(t, w.instance().SetPower(w.ctx, strategy.Running), &refusal)
	assert.Equal(t, http.StatusServiceUnavailable, refusal.Code)
	assert.Equal(t, "ZONE_RESOURCE_POOL_EXHAUSTED", refusal.Errors[0].Reason)
	assert.Len(t, w.calls("instances.start"), 1, "a failed operation is not repeated")
}

func TestStatuses(t *testing.T) {
	w := withInstance(t, gcetest.Options{}, spec("debian-12"))
	for status, want := range map[string]strategy.Power{
		"RUNNING": strategy.Running, "SUSPENDED": strategy.Suspended, "TERMINATED": strategy.Stopped, "STOPPED": strategy.Stopped,
		"PENDING": strategy.Changing, "PROVISIONING": strategy.Changing, "STAGING": strategy.Changing, "PENDING_STOP": strategy.Changing,
		"STOPPING": strategy.Changing, "DEPROVISIONING": strategy.Changing, "SUSPENDING": strategy.Changing, "REPAIRING": strategy.Changing,
	} {
		w.cloud.SetStatus("vm", status, 0)
		power, err := w.instance().Power(w.ctx)
		require.NoError(t, err)
		assert.Equal(t, want, power, status)
		vm, err := w.instance().Describe(w.ctx)
		require.NoError(t, err)
		assert.Equal(t, want == strategy.Stopped, vm.Status == "TERMINATED", status)
	}
	assert.ErrorContains(t, w.instance().SetPower(w.ctx, "deallocated"), "cannot be")
}

func TestAnInstanceThatCouldNotBeStartedIsNotStopped(t *testing.T) {
	s := spec("debian-12")
	s.Disks[0].DiskEncryptionKey = &compute.CustomerEncryptionKey{RawKey: base64.StdEncoding.EncodeToString(make([]byte, 32))}
	w := withInstance(t, gcetest.Options{}, s)
	assert.ErrorContains(t, w.instance().SetPower(w.ctx, strategy.Stopped), "customer-supplied")
	assert.Empty(t, w.writes())
}

// An edited API has its say on what the fake answers.
type edited struct {
	gce.API
	instance  func(*compute.Instance)
	operation *compute.Operation
}

func (e edited) Instance(ctx context.Context, r gce.Ref) (*compute.Instance, error) {
	vm, err := e.API.Instance(ctx, r)
	e.instance(vm)
	return vm, err
}

func (e edited) Delete(context.Context, gce.Write) (*compute.Operation, error) {
	return e.operation, nil
}

func TestARestrictedInstanceIsNotStopped(t *testing.T) {
	w := withInstance(t, gcetest.Options{}, spec("debian-12"))
	api := edited{API: w.api(), instance: func(vm *compute.Instance) { vm.StartRestricted = true }}
	assert.ErrorContains(t, gce.NewInstance(api, vmRef).SetPower(w.ctx, strategy.Stopped), "restricted")
	assert.Empty(t, w.writes())
}

func TestAnOperationThatListsNoErrorsStillSaysWhy(t *testing.T) {
	api := edited{operation: &compute.Operation{Status: "DONE", Error: &compute.OperationError{}, HttpErrorStatusCode: 409, HttpErrorMessage: "CONFLICT"}}
	assert.ErrorContains(t, gce.NewInstance(api, vmRef).Delete(t.Context()), "CONFLICT")
}

func TestCreateQuotesNoKey(t *testing.T) {
	w, s := newWorld(t, gcetest.Options{}), spec("debian-12")
	s.Disks[0].DiskEncryptionKey = &compute.CustomerEncryptionKey{RawKey: "c2VjcmV0"}
	w.cloud.Inject(gcetest.Fault{Action: "instances.insert", Message: "Invalid value for field 'rawKey': 'c2VjcmV0'."})
	_, err := w.instance().Create(w.ctx, s)
	require.ErrorContains(t, err, "rawKey")
	assert.NotContains(t, err.Error(), "c2VjcmV0")
}

// bundling is a cloud whose machine types come with a Local SSD, as Z3 does.
type bundling struct{ http.RoundTripper }

func (b bundling) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/instances") {
		var vm compute.Instance
		if err := json.NewDecoder(req.Body).Decode(&vm); err != nil {
			return nil, err
		}
		vm.Disks = append(vm.Disks[:1], &compute.AttachedDisk{Type: "SCRATCH", Interface: "NVME", DiskSizeGb: 3000})
		body, _ := json.Marshal(vm)
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	return b.RoundTripper.RoundTrip(req)
}

func TestLocalSSDsThatComeWithTheTypeReplaceNothing(t *testing.T) {
	for _, text := range []string{config(), config(scratchDisk)} {
		w := newWorld(t, gcetest.Options{})
		var err error
		w.driver, err = engine.ForResource(w.ctx, gceinstance.Resource(), connect(bundling{w.cloud.Transport()}), strategy.Wrap)
		require.NoError(t, err)
		w.apply(text)
		assert.Len(t, w.vm().Disks, 2)
	}
}

func TestDelete(t *testing.T) {
	w := withInstance(t, gcetest.Options{}, spec("debian-12"))
	for range 2 {
		require.NoError(t, w.instance().Delete(w.ctx))
		_, err := w.instance().Describe(w.ctx)
		assert.ErrorIs(t, err, gce.ErrNotFound)
	}
}

func TestImageFamily(t *testing.T) {
	w := newWorld(t, gcetest.Options{})
	w.cloud.AddImage("p", &compute.Image{Name: "build-42", Family: "base"})
	family := func() (string, error) {
		return w.instance().ImageFamily(w.ctx, links+"projects/p/global/images/build-42")
	}
	got, err := family()
	assert.NoError(t, err)
	assert.Equal(t, "base", got)
	for status, fails := range map[int]bool{http.StatusForbidden: false, http.StatusNotFound: false, http.StatusBadRequest: true} {
		w.cloud.Inject(gcetest.Fault{Status: status, Count: 1})
		got, err = family()
		assert.Empty(t, got)
		assert.Equal(t, fails, err != nil, "%d: %v", status, err)
	}
}

package gcetest_test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/gce/gcetest"
)

const (
	project = "p"
	zone    = "us-central1-a"
	inZone  = "zones/" + zone + "/"
	links   = "https://www.googleapis.com/compute/v1/projects/"
	debian  = "projects/debian-cloud/global/images/family/debian-12"
	rawKey  = "SGVsbG8gZnJvbSBHb29nbGUgQ2xvdWQgUGxhdGZvcm0="
	uuid    = "0f8fad5b-d9cb-469f-a165-70867728950e"
)

var epoch = time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC)

// A rig is a cloud on a virtual clock, and the real client. Its methods work on
// the instance "vm".
type rig struct {
	*gcetest.Cloud
	t   testing.TB
	api *compute.Service
	vms *compute.InstancesService
	now time.Time
}

func newRig(t testing.TB, opts gcetest.Options) *rig {
	r := &rig{t: t, now: epoch}
	opts.Now = func() time.Time { return r.now }
	r.Cloud = gcetest.New(opts)
	api, err := compute.NewService(t.Context(), option.WithHTTPClient(&http.Client{Transport: r.Transport()}))
	require.NoError(t, err)
	r.api, r.vms = api, api.Instances
	return r
}

// with returns a rig that has a running instance.
func with(t testing.TB, changes ...change) *rig {
	t.Helper()
	r := newRig(t, gcetest.Options{})
	r.must(r.insert(changes...))
	return r
}

// A write is any of the client's calls that return an operation.
type write interface {
	Do(...googleapi.CallOption) (*compute.Operation, error)
}

// try makes a call and waits for it. It returns "ok", "STATUS reason: message"
// for a refusal, or "operation STATUS CODE: message".
func (r *rig) try(call write) string {
	r.t.Helper()
	op, err := call.Do()
	if err != nil {
		return describe(err)
	}
	return r.await(op)
}

func (r *rig) await(op *compute.Operation) string {
	r.t.Helper()
	for range 200 {
		op, err := r.api.ZoneOperations.Wait(project, zone, op.Name).Do()
		require.NoError(r.t, err)
		if op.Error != nil {
			return fmt.Sprintf("operation %d %s: %s", op.HttpErrorStatusCode, op.Error.Errors[0].Code, op.Error.Errors[0].Message)
		}
		if op.Status == "DONE" {
			return "ok"
		}
		r.pass(time.Second)
	}
	return "never done"
}

func describe(err error) string {
	var e *googleapi.Error
	if errors.As(err, &e) && len(e.Errors) == 1 {
		return fmt.Sprintf("%d %s: %s", e.Code, e.Errors[0].Reason, e.Message)
	}
	return fmt.Sprint(err)
}

func (r *rig) must(calls ...write) {
	r.t.Helper()
	for _, call := range calls {
		require.Equal(r.t, "ok", r.try(call))
	}
}

// refuses checks that a call fails with want in its error, and changes nothing.
func (r *rig) refuses(call write, want string) {
	r.t.Helper()
	vm, disk := r.vm(), r.Disk("vm")
	require.Contains(r.t, r.try(call), want)
	require.Equal(r.t, vm, r.vm())
	require.Equal(r.t, disk, r.Disk("vm"))
}

// begin makes a call and does not wait for it.
func (r *rig) begin(call write) *compute.Operation {
	r.t.Helper()
	op, err := call.Do()
	require.NoError(r.t, err)
	return op
}

func (r *rig) pass(d time.Duration)           { r.now = r.now.Add(d) }
func (r *rig) vm() *compute.Instance          { return r.Instance("vm") }
func (r *rig) nic() *compute.NetworkInterface { return r.vm().NetworkInterfaces[0] }

// A change edits an instance before it is sent.
type change = func(*compute.Instance)

func (r *rig) insert(changes ...change) *compute.InstancesInsertCall {
	vm := &compute.Instance{
		Name:              "vm",
		MachineType:       inZone + "machineTypes/n2-standard-2",
		Disks:             []*compute.AttachedDisk{{Boot: true, AutoDelete: true, InitializeParams: &compute.AttachedDiskInitializeParams{SourceImage: debian}}},
		NetworkInterfaces: []*compute.NetworkInterface{{}},
	}
	for _, change := range changes {
		change(vm)
	}
	return r.vms.Insert(project, zone, vm)
}

func (r *rig) update(changes ...change) *compute.InstancesUpdateCall {
	vm := r.vm()
	for _, change := range changes {
		change(vm)
	}
	return r.vms.Update(project, zone, "vm", vm)
}

func named(name string) change { return func(vm *compute.Instance) { vm.Name = name } }

func machine(name string) change {
	return func(vm *compute.Instance) { vm.MachineType = inZone + "machineTypes/" + name }
}

func platform(name string) change { return func(vm *compute.Instance) { vm.MinCpuPlatform = name } }

func scheduling(s compute.Scheduling) change {
	return func(vm *compute.Instance) { vm.Scheduling = &s }
}

var terminate = scheduling(compute.Scheduling{OnHostMaintenance: "TERMINATE"})

func gpuList(name string, count int64) []*compute.AcceleratorConfig {
	return []*compute.AcceleratorConfig{{AcceleratorType: inZone + "acceleratorTypes/" + name, AcceleratorCount: count}}
}

func gpus(name string, count int64) change {
	return func(vm *compute.Instance) { vm.GuestAccelerators = gpuList(name, count) }
}

func confidential(kind string) change {
	return func(vm *compute.Instance) {
		vm.ConfidentialInstanceConfig = &compute.ConfidentialInstanceConfig{EnableConfidentialCompute: true, ConfidentialInstanceType: kind}
	}
}

func image(url string) change {
	return func(vm *compute.Instance) { vm.Disks[0].InitializeParams.SourceImage = url }
}

func diskType(name string) change {
	return func(vm *compute.Instance) { vm.Disks[0].InitializeParams.DiskType = inZone + "diskTypes/" + name }
}

func disk(d compute.AttachedDisk) change {
	return func(vm *compute.Instance) { vm.Disks = append(vm.Disks, &d) }
}

var localSSD = disk(compute.AttachedDisk{Type: "SCRATCH", Interface: "NVME"})

func encrypted(vm *compute.Instance) {
	vm.Disks[0].DiskEncryptionKey = &compute.CustomerEncryptionKey{RawKey: rawKey}
}

func nic(n compute.NetworkInterface) change {
	return func(vm *compute.Instance) { vm.NetworkInterfaces[0] = &n }
}

func external(ip string) change {
	return nic(compute.NetworkInterface{AccessConfigs: []*compute.AccessConfig{{NatIP: ip}}})
}

func (r *rig) stop() *compute.InstancesStopCall       { return r.vms.Stop(project, zone, "vm") }
func (r *rig) start() *compute.InstancesStartCall     { return r.vms.Start(project, zone, "vm") }
func (r *rig) suspend() *compute.InstancesSuspendCall { return r.vms.Suspend(project, zone, "vm") }
func (r *rig) resume() write                          { return r.vms.Resume(project, zone, "vm") }
func (r *rig) delete() write                          { return r.vms.Delete(project, zone, "vm") }

func (r *rig) setType(name string) write {
	return r.vms.SetMachineType(project, zone, "vm", &compute.InstancesSetMachineTypeRequest{MachineType: inZone + "machineTypes/" + name})
}

func (r *rig) setPlatform(name string) write {
	return r.vms.SetMinCpuPlatform(project, zone, "vm", &compute.InstancesSetMinCpuPlatformRequest{MinCpuPlatform: name})
}

func (r *rig) setGPUs(list []*compute.AcceleratorConfig) write {
	return r.vms.SetMachineResources(project, zone, "vm", &compute.InstancesSetMachineResourcesRequest{GuestAccelerators: list})
}

func (r *rig) setScheduling(s compute.Scheduling) write {
	return r.vms.SetScheduling(project, zone, "vm", &s)
}

func (r *rig) setLabels(labels map[string]string) *compute.InstancesSetLabelsCall {
	return r.vms.SetLabels(project, zone, "vm", &compute.InstancesSetLabelsRequest{Labels: labels, LabelFingerprint: r.vm().LabelFingerprint})
}

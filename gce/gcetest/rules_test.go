package gcetest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"

	"github.com/inplace/inplace/gce/gcetest"
)

func TestInsert(t *testing.T) {
	type (
		changes = []change
		vm      = compute.Instance
		sched   = compute.Scheduling
	)
	n1, n2d := machine("n1-standard-1"), machine("n2d-standard-2")
	hour := &compute.Duration{Seconds: 3600}
	features := func(f compute.AdvancedMachineFeatures) change { return func(v *vm) { v.AdvancedMachineFeatures = &f } }
	for _, tt := range []struct {
		why     string
		changes changes
		want    string
	}{
		{"names are lowercase", changes{named("VM")}, "field 'resource.name'"},
		{"a hostname has a domain", changes{func(v *vm) { v.Hostname = "web" }}, "field 'resource.hostname'"},
		{"a type is required", changes{func(v *vm) { v.MachineType = "" }}, "400 required"},
		{"a type is a URL", changes{func(v *vm) { v.MachineType = "n2-standard-2" }}, "The URL is malformed"},
		{"any host and version will do", changes{func(v *vm) {
			v.MachineType = "https://compute.googleapis.com/compute/beta/projects/p/" + v.MachineType
		}}, "ok"},
		{"a type is zonal", changes{func(v *vm) { v.MachineType = "zones/us-east1-b/machineTypes/e2-micro" }}, "must be in 'zones/us-central1-a'"},
		{"an unknown type", changes{machine("n2-standard-3")}, "Machine type with name 'n2-standard-3' does not exist in zone"},
		{"the spelling in errors is not input", changes{platform("cascadelake")}, "Invalid CPU platform"},
		{"Arm needs an Arm image", changes{machine("t2a-standard-1")}, "architecture (X86_64) is not compatible"},
		{"Arm with an Arm image", changes{machine("t2a-standard-1"), image(debian + "-arm64")}, "ok"},
		{"N4 takes only Hyperdisk", changes{machine("n4-standard-2"), diskType("pd-balanced")}, "pd-balanced disk type cannot be used by n4-standard-2 machine type."},
		{"N4 defaults to Hyperdisk", changes{machine("n4-standard-2")}, "ok"},
		{"N1 takes no Hyperdisk Balanced", changes{n1, diskType("hyperdisk-balanced")}, "cannot be used by n1-standard-1"},
		{"C3 needs gVNIC", changes{machine("c3-standard-4"), nic(compute.NetworkInterface{NicType: "VIRTIO_NET"})}, "must be GVNIC"},
		{"C3 needs NVMe", changes{machine("c3-standard-4"), func(v *vm) { v.Disks[0].Interface = "SCSI" }}, "SCSI disk interface"},
		{"gVNIC needs a driver", changes{machine("c3-standard-4"), image("global/images/old")}, "GVNIC GuestOsFeature"},
		{"Secure Boot needs UEFI", changes{image("global/images/old"), func(v *vm) {
			v.ShieldedInstanceConfig = &compute.ShieldedInstanceConfig{EnableSecureBoot: true}
		}}, "UEFI-compatible"},

		{"GPUs attach only to N1", changes{terminate, gpus("nvidia-tesla-t4", 1)}, "features are not compatible"},
		{"GPUs come in fixed counts", changes{n1, terminate, gpus("nvidia-tesla-t4", 3)}, "acceleratorCount"},
		{"zero GPUs is not a count", changes{n1, terminate, gpus("nvidia-tesla-t4", 0)}, "acceleratorCount"},
		{"built-in GPUs may be named", changes{machine("g2-standard-4"), terminate, gpus("nvidia-l4", 1)}, "ok"},
		{"built-in GPUs cannot migrate", changes{machine("a2-highgpu-1g")}, "do not support live migration"},

		{"preemptible E2 may terminate", changes{machine("e2-micro"), scheduling(sched{Preemptible: true})}, "ok"},
		{"preemptible cannot restart", changes{scheduling(sched{Preemptible: true, AutomaticRestart: googleapi.Bool(true)})}, "when AutomaticRestart is true"},
		{"preemptible cannot migrate", changes{scheduling(sched{Preemptible: true, OnHostMaintenance: "MIGRATE"})}, "isn't TERMINATE"},
		{"Spot is preemptible", changes{scheduling(sched{ProvisioningModel: "SPOT", ForceSendFields: []string{"Preemptible"}})}, "contradicting"},
		{"nothing ends a standard VM", changes{scheduling(sched{InstanceTerminationAction: "STOP"})}, "needs the Spot"},
		{"a run limit needs an action", changes{scheduling(sched{MaxRunDuration: hour})}, "400 required"},
		{"one run limit", changes{scheduling(sched{InstanceTerminationAction: "STOP", MaxRunDuration: hour, TerminationTime: "2030-01-01T00:00:00Z"})}, "together"},
		{"too short a run", changes{scheduling(sched{InstanceTerminationAction: "STOP", MaxRunDuration: &compute.Duration{Seconds: 29}})}, "30 seconds"},
		{"a malformed time", changes{scheduling(sched{InstanceTerminationAction: "STOP", TerminationTime: "noon"})}, "RFC 3339"},
		{"enumerations are uppercase", changes{scheduling(sched{OnHostMaintenance: "migrate"})}, "Must be one of"},
		{"an affinity's operator", changes{scheduling(sched{NodeAffinities: []*compute.SchedulingNodeAffinity{{Operator: "IS"}}})}, "IN, NOT_IN"},
		{"more node CPUs than vCPUs", changes{scheduling(sched{MinNodeCpus: 4})}, "minNodeCpus"},
		{"a host timeout moves in steps", changes{scheduling(sched{HostErrorTimeoutSeconds: 100})}, "multiple of 30"},

		{"SEV needs AMD", changes{terminate, confidential("SEV")}, "not supported for machine type"},
		{"SEV migrates on Milan", changes{n2d, platform("AMD Milan"), confidential("SEV")}, "ok"},
		{"SEV migrates nowhere else", changes{n2d, confidential("SEV")}, "live migration only"},
		{"SEV-SNP needs Milan", changes{n2d, terminate, confidential("SEV_SNP")}, "requires the minimum CPU platform"},
		{"SEV-SNP never migrates", changes{n2d, platform("AMD Milan"), confidential("SEV_SNP")}, "live migration only"},

		{"two threads at most", changes{features(compute.AdvancedMachineFeatures{ThreadsPerCore: 3})}, "threadsPerCore"},
		{"two vCPUs are one core", changes{features(compute.AdvancedMachineFeatures{VisibleCoreCount: 2})}, "visibleCoreCount"},

		{"a boot disk is required", changes{func(v *vm) { v.Disks = nil }}, "boot disk"},
		{"a boot disk needs a source", changes{image("")}, "must have a source"},
		{"an image is a URL", changes{image("debian-cloud/debian-12")}, "The URL is malformed"},
		{"a disk holds its image", changes{func(v *vm) { v.Disks[0].InitializeParams.DiskSizeGb = 9 }}, "smaller than the image size (10 GB)"},
		{"a disk is new or old", changes{func(v *vm) { v.Disks[0].Source = inZone + "disks/d" }}, "Cannot specify both"},
		{"an unknown disk type", changes{diskType("floppy")}, "diskType resource cannot be found"},
		{"a boot disk from a snapshot", changes{image(""), func(v *vm) { v.Disks[0].InitializeParams.SourceSnapshot = "global/snapshots/s" }}, "ok"},
		{"an interface is required", changes{func(v *vm) { v.NetworkInterfaces = nil }}, "network interface is required"},
		{"a network is a URL", changes{nic(compute.NetworkInterface{Network: "default"})}, "The URL is malformed"},
		{"a subnet is regional", changes{nic(compute.NetworkInterface{Subnetwork: "regions/us-east1/subnetworks/s"})}, "must be in 'regions/us-central1'"},
		{"a malformed address", changes{nic(compute.NetworkInterface{NetworkIP: "10.0.0"})}, "IPv4 address"},
	} {
		r := newRig(t, gcetest.Options{})
		r.AddImage(project, &compute.Image{Name: "old", GuestOsFeatures: []*compute.GuestOsFeature{{Type: "MULTI_IP_SUBNET"}}})
		got := r.try(r.insert(tt.changes...))
		if tt.want == "ok" {
			assert.Equal(t, "ok", got, tt.why)
		} else if assert.Contains(t, got, tt.want, tt.why) {
			assert.Nil(t, r.Disk("vm"), "%s: a refused insert leaves no disk", tt.why)
		}
	}
}

func TestDefaults(t *testing.T) {
	r := with(t, scheduling(compute.Scheduling{NodeAffinities: []*compute.SchedulingNodeAffinity{nil}}))
	vm := r.vm()
	assert.Equal(t, &compute.Scheduling{AutomaticRestart: googleapi.Bool(true), OnHostMaintenance: "MIGRATE", ProvisioningModel: "STANDARD"}, vm.Scheduling)
	assert.Equal(t, &compute.ShieldedInstanceConfig{EnableVtpm: true, EnableIntegrityMonitoring: true}, vm.ShieldedInstanceConfig)
	assert.Equal(t, links+"p/"+inZone+"machineTypes/n2-standard-2", vm.MachineType)
	assert.Equal(t, links+"p/regions/us-central1/subnetworks/default", vm.NetworkInterfaces[0].Subnetwork)
	assert.Equal(t, "persistent-disk-0", vm.Disks[0].DeviceName)
	assert.Equal(t, "Intel Cascade Lake", vm.CpuPlatform)
	assert.Empty(t, vm.MinCpuPlatform)
	r.refuses(r.insert(), "409 alreadyExists")

	assert.Equal(t, &compute.Scheduling{
		ProvisioningModel: "SPOT", Preemptible: true, InstanceTerminationAction: "STOP",
		AutomaticRestart: googleapi.Bool(false), OnHostMaintenance: "TERMINATE",
	}, with(t, scheduling(compute.Scheduling{ProvisioningModel: "SPOT"})).vm().Scheduling)
}

func TestPinnedPlatform(t *testing.T) {
	r := newRig(t, gcetest.Options{PinPlatform: true})
	r.must(r.insert(), r.insert(named("asked"), platform("Automatic")), r.insert(named("e2"), machine("e2-small")), r.stop())
	assert.Equal(t, "Intel Cascade Lake", r.vm().MinCpuPlatform)
	assert.Empty(t, r.Instance("asked").MinCpuPlatform)
	r.refuses(r.setType("e2-standard-2"), "400 badRequest: Setting minimum CPU platform is not supported for the selected machine type e2-standard-2.")
	r.refuses(r.setType("n1-standard-2"), "400 badRequest: The selected machine type (n1-standard-2) is not compatible with CPU platform cascadelake")
	r.refuses(r.setPlatform(""), "400 required")
	r.must(r.setPlatform("AUTOMATIC"), r.setType("e2-standard-2"), r.start())
	assert.Empty(t, r.vm().MinCpuPlatform)
}

func TestNoOrderOfTwoCallsChangesVendor(t *testing.T) {
	r := with(t, machine("n2d-standard-2"), platform("AMD Milan"))
	r.must(r.stop())
	r.refuses(r.setType("n2-standard-2"), "CPU platform milan")
	r.refuses(r.setPlatform("Intel Cascade Lake"), "CPU platform cascadelake")
	r.must(r.setPlatform("Automatic"), r.setType("n2-standard-2"), r.setPlatform("Intel Cascade Lake"), r.start())
}

func TestGPUOrder(t *testing.T) {
	t4 := gpuList("nvidia-tesla-t4", 1)
	migrate, stay := compute.Scheduling{OnHostMaintenance: "MIGRATE"}, compute.Scheduling{OnHostMaintenance: "TERMINATE"}
	r := with(t, machine("e2-standard-2"), diskType("pd-balanced"))
	r.must(r.stop())
	r.refuses(r.setScheduling(stay), "e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible.")
	r.refuses(r.setType("g2-standard-4"), "live migration")
	r.must(r.setType("n1-standard-2"))
	r.refuses(r.setGPUs(t4), "live migration")
	r.must(r.setScheduling(stay), r.setGPUs(t4))
	r.refuses(r.setScheduling(migrate), "live migration")
	r.refuses(r.setType("n2-standard-2"), "not compatible")
	r.refuses(r.setGPUs(append(t4, t4...)), "At most one type")
	r.must(r.setGPUs(nil), r.setType("g2-standard-24"), r.setGPUs(nil))
	assert.Equal(t, []*compute.AcceleratorConfig{{AcceleratorType: links + "p/" + inZone + "acceleratorTypes/nvidia-l4", AcceleratorCount: 2}}, r.vm().GuestAccelerators)
	r.must(r.setType("n1-standard-2"), r.setScheduling(migrate))
	assert.Empty(t, r.vm().GuestAccelerators)
}

func TestSchedulingThatNeedsAStop(t *testing.T) {
	for option, s := range map[string]compute.Scheduling{
		"provisioningModel":       {ProvisioningModel: "SPOT"},
		"preemptible":             {Preemptible: true},
		"minNodeCpus":             {MinNodeCpus: 2},
		"nodeAffinities":          {NodeAffinities: []*compute.SchedulingNodeAffinity{{Key: "k", Operator: "IN", Values: []string{"v"}}}},
		"maxRunDuration":          {InstanceTerminationAction: "STOP", MaxRunDuration: &compute.Duration{Seconds: 60}},
		"terminationTime":         {InstanceTerminationAction: "STOP", TerminationTime: "2030-01-01T00:00:00Z"},
		"availabilityDomain":      {AvailabilityDomain: 1},
		"onInstanceStopAction":    {OnInstanceStopAction: &compute.SchedulingOnInstanceStopAction{DiscardLocalSsd: true}},
		"localSsdRecoveryTimeout": {LocalSsdRecoveryTimeout: &compute.Duration{Seconds: 3600}},
	} {
		r := with(t)
		r.must(r.setScheduling(compute.Scheduling{OnHostMaintenance: "TERMINATE", AutomaticRestart: googleapi.Bool(false)}))
		r.refuses(r.setScheduling(s), option+" cannot be changed while the instance is running.")
		r.must(r.stop(), r.setScheduling(s), r.start())
	}
}

func TestSetSchedulingKeepsWhatIsLeftOut(t *testing.T) {
	r := with(t)
	r.must(r.stop(), r.setScheduling(compute.Scheduling{MinNodeCpus: 2}), r.setScheduling(compute.Scheduling{AvailabilityDomain: 1}))
	assert.EqualValues(t, 2, r.vm().Scheduling.MinNodeCpus)
	r.must(r.setScheduling(compute.Scheduling{NullFields: []string{"MinNodeCpus"}}))
	assert.Zero(t, r.vm().Scheduling.MinNodeCpus)
	assert.EqualValues(t, 1, r.vm().Scheduling.AvailabilityDomain)
}

func TestMachineTypes(t *testing.T) {
	r := newRig(t, gcetest.Options{})
	for _, tt := range []struct{ why, name, want string }{
		{"no series means N1", "custom-32-212992", "n1-highmem-32"},
		{"N1 reads back with no series", "n1-custom-2-4096", "custom-2-4096"},
		{"a predefined shape", "e2-custom-2-8192", "e2-standard-2"},
		{"a needless -ext", "n2-custom-2-4096-ext", "n2-custom-2-4096"},
		{"extended memory", "n2d-custom-2-32768-ext", "n2d-custom-2-32768-ext"},
		{"N4 has custom shapes", "n4-custom-6-12288", "n4-custom-6-12288"},
		{"a shared core", "e2-custom-small-3072", "e2-custom-small-3072"},
		{"a predefined shared core", "e2-custom-medium-4096", "e2-medium"},
		{"too much for a shared core", "e2-custom-micro-4096", ""},
		{"too much without -ext", "n2-custom-2-32768", ""},
		{"E2 has no extended memory", "e2-custom-2-32768-ext", ""},
		{"too little memory", "custom-2-1024", ""},
		{"memory moves in steps of 256", "custom-2-4000", ""},
		{"an odd number of vCPUs", "n2-custom-3-4096", ""},
		{"C2 has no custom shapes", "c2-custom-4-8192", ""},
	} {
		got, err := r.api.MachineTypes.Get(project, zone, tt.name).Do()
		if tt.want == "" {
			assert.Contains(t, describe(err), "404 notFound", tt.why)
		} else if assert.NoError(t, err, tt.why) {
			assert.Equal(t, tt.want, got.Name, tt.why)
		}
	}
	assert.Contains(t, with(t, machine("custom-32-212992")).vm().MachineType, "/n1-highmem-32")

	a2, err := r.api.MachineTypes.Get(project, zone, "a2-highgpu-2g").Do()
	require.NoError(t, err)
	assert.Equal(t, []int64{24, 174080, 2}, []int64{a2.GuestCpus, a2.MemoryMb, a2.Accelerators[0].GuestAcceleratorCount})
	c4a, err := r.api.MachineTypes.Get(project, zone, "c4a-standard-1").Do()
	require.NoError(t, err)
	assert.Equal(t, []string{"X86_64", "ARM64"}, []string{a2.Architecture, c4a.Architecture})
}

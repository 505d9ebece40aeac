package gce_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

type parts = []string

// A change is one apply that must work, and leave an empty plan.
type change struct {
	name          string
	pinned        bool // the cloud pins a platform by itself
	before, after parts
	setUp         func(*world)   // runs before the create
	found         strategy.Power // the default is running

	action  engine.Action // the default is an update
	writes  string
	status  string // the default is RUNNING
	warning string
	check   func(*world, engine.Plan)
}

func (c change) run(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{PinPlatform: c.pinned})
	if c.setUp != nil {
		c.setUp(w)
	}
	w.create(config(c.before...))
	if c.found != "" {
		w.setPower(c.found)
	}
	id := w.vm().Id

	plan := w.apply(config(c.after...))
	assert.Equal(t, cmp.Or(c.action, engine.Update), plan.Action, "changed: %v", plan.Changed)
	assert.Equal(t, c.writes, w.writes())
	assert.Equal(t, cmp.Or(c.status, "RUNNING"), w.vm().Status)
	assert.Equal(t, c.action == engine.Replace, w.vm().Id != id, "whether it is a new instance")
	assert.NotContains(t, w.vm().Labels, strategy.MarkerKey)
	assert.Contains(t, plan.Diagnostics.Warnings(), c.warning)
	if c.check != nil {
		c.check(w, plan)
	}
}

func runChanges(t *testing.T, changes ...change) {
	t.Parallel()
	for _, c := range changes {
		t.Run(c.name, c.run)
	}
}

func has(path, want string) func(*world, engine.Plan) {
	return func(w *world, _ engine.Plan) { assert.Equal(w, want, w.attr(path), path) }
}

func withDisks(w *world) { require.NoError(w, addDisks(w.meta, "pd-balanced", "a", "b", "c")) }

func TestPinnedPlatform(t *testing.T) {
	released := func(w *world, plan engine.Plan) {
		assert.True(w, isUnknown(plan.Get("min_cpu_platform")))
		assert.Contains(w, w.calls("instances.setMinCpuPlatform")[0].Body, "Automatic")
		assert.Empty(w, w.vm().MinCpuPlatform)
	}
	const releasing = "stop setMinCpuPlatform setMachineType start"
	runChanges(t,
		change{name: "E2 takes no platform", pinned: true, after: parts{machine("e2-standard-2")}, writes: releasing, check: released, warning: "release CPU platform"},
		change{name: "N1 takes another platform", pinned: true, after: parts{machine("n1-standard-2")}, writes: releasing, check: released},
		change{name: "no pin, so no platform call to E2", after: parts{machine("e2-standard-2")}, writes: "stop setMachineType start"},
		change{name: "no pin, so no platform call to N1", after: parts{machine("n1-standard-2")}, writes: "stop setMachineType start"},
		change{name: "the same series keeps its pin", pinned: true, after: parts{machine("n2-standard-4")}, writes: "stop setMachineType start", check: has("min_cpu_platform", "Intel Cascade Lake")},
		change{
			name: "a platform that both series take stays", writes: "stop setMachineType start", check: has("min_cpu_platform", "AMD Milan"),
			before: parts{machine("n2d-standard-2"), platform("AMD Milan")}, after: parts{machine("c2d-standard-2"), platform("amd milan")},
		},
		change{name: "a platform alone", after: parts{platform(" intel  ice lake")}, writes: "stop setMinCpuPlatform start", check: has("min_cpu_platform", "Intel Ice Lake")},
		change{name: "Automatic releases it", pinned: true, after: parts{platform("Automatic")}, writes: "stop setMinCpuPlatform start", check: has("min_cpu_platform", "")},
	)
}

// TestReportedBugs has a row for each public report against the Google provider.
func TestReportedBugs(t *testing.T) {
	soleTenant := block("node_affinities", `key = "compute.googleapis.com/node-group-name"`, `operator = "IN"`, `values = ["group"]`)
	n1WithGPU := func(count string) parts {
		return parts{machine("n1-standard-2"), gpus(t4, count), scheduling(terminate)}
	}
	base := parts{boot(`image = "projects/p/global/images/family/base"`)}
	runChanges(t,
		change{
			name:   "15471 type and platform together",
			before: parts{machine("n2d-standard-2"), platform("AMD Milan")}, after: parts{machine("n2-standard-2"), platform("Intel Cascade Lake")},
			writes: "stop setMinCpuPlatform setMachineType setMinCpuPlatform start", check: has("min_cpu_platform", "Intel Cascade Lake"),
		},
		change{
			name:   "14945 AUTOMATIC reads back as empty",
			before: parts{machine("n1-standard-1"), platform("Intel Broadwell")}, after: parts{machine("e2-standard-2"), platform("AUTOMATIC")},
			writes: "stop setMinCpuPlatform setMachineType start", check: has("min_cpu_platform", ""),
		},
		change{name: "12124 a boot disk grows live", before: parts{boot(centos, "size = 20")}, after: parts{boot(centos, "size = 25")}, writes: "disks.resize"},
		change{
			name: "26173 a stop keeps a Local SSD", before: parts{scratchDisk}, after: parts{scratchDisk, status("TERMINATED")}, writes: "stop", status: "TERMINATED",
			check: func(w *world, plan engine.Plan) {
				assert.Equal(w, "false", w.calls("instances.stop")[0].Params.Get("discardLocalSsd"))
				assert.Equal(w, "PRESERVED", w.vm().Disks[1].SavedState)
				assert.NotContains(w, plan.Diagnostics.Warnings(), "Local SSD")
			},
		},
		change{
			name:   "26173 even if the end of a limited run would not",
			before: parts{scratchDisk, scheduling(`on_instance_stop_action { discard_local_ssd = true }`)},
			after:  parts{scratchDisk, scheduling(`on_instance_stop_action { discard_local_ssd = true }`), status("TERMINATED")},
			writes: "stop", status: "TERMINATED",
			check: func(w *world, _ engine.Plan) {
				assert.Equal(w, "false", w.calls("instances.stop")[0].Params.Get("discardLocalSsd"))
			},
		},
		change{
			name: "25019 a count of 0 removes the GPU", before: n1WithGPU("1"), after: n1WithGPU("0"), writes: "stop setMachineResources start",
			check: func(w *world, _ engine.Plan) { assert.Empty(w, w.vm().GuestAccelerators) },
		},
		change{
			name: "20396 a custom shape reads back as a predefined type", before: parts{machine("custom-32-212992")}, after: parts{machine("custom-32-212992")},
			action: engine.NoOp, check: has("machine_type", "n1-highmem-32"),
		},
		change{
			name: "10596 an image is in a family that its name does not show", before: base, after: base, action: engine.NoOp,
			setUp: func(w *world) { w.cloud.AddImage("p", &compute.Image{Name: "build-42", Family: "base"}) },
			check: func(w *world, _ engine.Plan) {
				assert.Equal(w, links+"projects/p/global/images/build-42", w.attr("boot_disk.0.initialize_params.0.image"))
				w.cloud.AddImage("p", &compute.Image{Name: "build-43", Family: "base"})
				w.requireNoDiff(config(base...))
				w.cloud.RemoveImage("p", "build-42")
				w.requireNoDiff(config(base...))
			},
		},
		change{
			name:   "18217 type and min_node_cpus in one stop",
			before: parts{machine("n2-standard-4"), scheduling(soleTenant, "min_node_cpus = 2")},
			after:  parts{machine("n2-standard-8"), scheduling(soleTenant, "min_node_cpus = 4")},
			writes: "stop setMachineType setScheduling start",
		},
		change{
			name: "5828 a stopped instance needs no permission", before: parts{noStopping}, after: parts{noStopping, machine("n2-standard-4")},
			found: strategy.Stopped, writes: "setMachineType", status: "TERMINATED",
		},
		change{
			name:   "778 Spot reads back with a termination action",
			before: parts{scheduling(spot, "preemptible = true", "automatic_restart = false")}, after: parts{scheduling(spot)},
			action: engine.NoOp, check: has("scheduling.0.instance_termination_action", "STOP"),
		},
	)
}

func TestBuiltInGPUs(t *testing.T) {
	g2 := func(size string, more ...string) parts {
		return append(more, machine("g2-standard-"+size), boot(centos, `type = "pd-balanced"`))
	}
	const l4 = "nvidia-l4"
	runChanges(t,
		change{name: "a count of 0 is no change", before: g2("4", gpus(l4, "0")), after: g2("4", gpus(l4, "0")), action: engine.NoOp},
		change{name: "naming them is no change", before: g2("4", gpus(l4, "1")), after: g2("4", gpus(l4, "1")), action: engine.NoOp},
		change{name: "state that lists them needs no call", before: g2("4", gpus(l4, "1")), after: g2("4", gpus(l4, "0"), noStopping)},
		change{name: "nor does naming them later", before: g2("4"), after: g2("4", gpus(l4, "1"), noStopping)},
		change{name: "they follow the type", before: g2("4", gpus(l4, "1")), after: g2("24", gpus(l4, "2")), writes: "stop setMachineType start"},
		change{name: "they go with the type, and it migrates again", before: g2("4"), after: parts{boot(centos)}, writes: "stop update start", check: has("scheduling.0.on_host_maintenance", "MIGRATE")},
		change{name: "attached ones make way", before: parts{machine("n1-standard-2"), gpus(t4, "1")}, after: parts{machine("a2-highgpu-1g")}, writes: "stop update start"},
	)
}

// TestWhereTheGoogleProviderErrs has the changes that it gets wrong and that end
// well. TestFailures, TestRefusals and TestStaleFingerprints have the rest.
func TestWhereTheGoogleProviderErrs(t *testing.T) {
	n1, e2 := machine("n1-standard-2"), machine("e2-standard-2")
	confidential := func(kind string) parts {
		return parts{machine("n2d-standard-2"), platform("AMD Milan"), block("confidential_instance_config", `confidential_instance_type = "`+kind+`"`)}
	}
	const replaced = "delete insert"
	runChanges(t,
		change{
			name: "a suspended instance ends suspended", after: parts{machine("n2-standard-4")}, found: strategy.Suspended,
			writes: "stop setMachineType start suspend", status: "SUSPENDED", warning: "the memory that was saved",
		},
		change{name: "a resize may end suspended", after: parts{machine("n2-standard-4"), status("SUSPENDED")}, writes: "stop setMachineType start suspend", status: "SUSPENDED"},
		change{name: "a resize keeps a Local SSD", before: parts{scratchDisk}, after: parts{scratchDisk, machine("n2-standard-4")}, writes: "stop setMachineType start"},
		change{name: "E2 to built-in GPUs", before: parts{e2}, after: parts{machine("a2-highgpu-1g"), scheduling(terminate)}, writes: "stop update start"},
		change{name: "built-in GPUs to E2", before: parts{machine("a2-highgpu-1g"), scheduling(terminate)}, after: parts{e2, scheduling(migrate)}, writes: "stop update start"},
		change{name: "GPUs are added in place", before: parts{n1, scheduling(terminate)}, after: parts{n1, scheduling(terminate), gpus(t4, "2")}, writes: "stop setMachineResources start"},
		change{name: "with the policy that they need", before: parts{n1}, after: parts{n1, scheduling(terminate), gpus(t4, "1")}, writes: "stop update start"},
		change{name: "even if the config leaves it open", before: parts{n1}, after: parts{n1, gpus(t4, "1")}, writes: "stop update start", check: has("scheduling.0.on_host_maintenance", "TERMINATE")},
		change{name: "Spot in place", after: parts{scheduling(spot)}, writes: "stop setScheduling start", check: has("scheduling.0.preemptible", "true")},
		change{name: "and back", before: parts{scheduling(spot)}, writes: "stop setScheduling start", check: has("scheduling.0.on_host_maintenance", "MIGRATE")},
		change{
			name: "a run duration in place", writes: "stop setScheduling start",
			after: parts{scheduling(`max_run_duration { seconds = 3600 }`, `instance_termination_action = "STOP"`)},
		},
		change{name: "a boot disk cannot shrink", before: parts{boot(centos, "size = 30")}, after: parts{boot(centos, "size = 25")}, action: engine.Replace, writes: replaced, warning: "cannot shrink"},
		change{name: "a Local SSD's interface is fixed", before: parts{scratchDisk}, after: parts{`scratch_disk { interface = "SCSI" }`}, action: engine.Replace, writes: replaced},
		change{name: "the confidential type is fixed", before: confidential("SEV"), after: confidential("SEV_SNP"), action: engine.Replace, writes: replaced},
	)
}

func TestPower(t *testing.T) {
	bigger := machine("n2-standard-4")
	runChanges(t,
		change{name: "a stop that is asked for needs no permission", before: parts{noStopping}, after: parts{noStopping, status("terminated")}, writes: "stop", status: "TERMINATED"},
		change{name: "no needless start", after: parts{bigger, status("TERMINATED")}, writes: "stop setMachineType", status: "TERMINATED"},
		change{name: "created stopped, then started", before: parts{status("TERMINATED")}, after: parts{bigger, status("RUNNING")}, writes: "setMachineType start"},
		change{name: "created suspended, then resumed", before: parts{status("SUSPENDED")}, after: parts{status("RUNNING")}, writes: "resume"},
		change{name: "drift is repaired", before: parts{status("RUNNING")}, after: parts{status("RUNNING")}, found: strategy.Stopped, writes: "start"},
		change{name: "with no desired_status a stop is not drift", found: strategy.Stopped, action: engine.NoOp, status: "TERMINATED"},
		change{
			name: "a stop frees an ephemeral address", before: parts{nic(accessConfig())}, after: parts{nic(accessConfig()), bigger}, writes: "stop setMachineType start",
			check: func(w *world, plan engine.Plan) {
				assert.True(w, isUnknown(plan.Get("network_interface.0.access_config.0.nat_ip")))
			},
		},
	)
}

func TestSettings(t *testing.T) {
	account := func(lines ...string) parts { return parts{block("service_account", lines...)} }
	features := func(line string) string { return block("advanced_machine_features", line) }
	sev := block("confidential_instance_config", `confidential_instance_type = "SEV"`)
	snp := parts{platform("AMD Milan"), block("confidential_instance_config", `confidential_instance_type = "SEV_SNP"`)}
	runChanges(t,
		change{name: "labels", before: parts{`labels = {a = "1", b = "2"}`}, after: parts{`labels = {b = "", c = "3"}`}, writes: "setLabels"},
		change{name: "metadata", before: parts{`metadata = {a = "1"}`}, after: parts{`metadata = {b = "x\r\n"}`}, writes: "setMetadata"},
		change{name: "tags", before: parts{`tags = ["a", "b"]`}, after: parts{`tags = ["b", "c"]`}, writes: "setTags"},
		change{name: "all three can be emptied", before: parts{`tags = ["a"]`, `metadata = {a = "1"}`, `labels = {a = "1"}`}, writes: "setLabels setMetadata setTags"},
		change{name: "protection can be turned off", before: parts{`deletion_protection = true`}, writes: "setDeletionProtection"},
		change{name: "two properties share a call", after: parts{`description = "d"`, `can_ip_forward = true`}, writes: "update"},
		change{name: "a policy is removed, then added", before: parts{`resource_policies = ["a"]`}, after: parts{`resource_policies = ["b"]`}, writes: "removeResourcePolicies addResourcePolicies"},
		change{name: "a live change stays outside the stop", after: parts{`tags = ["a"]`, `enable_display = true`}, writes: "setTags stop updateDisplayDevice start"},
		change{name: "false is sent for the display", before: parts{`enable_display = true`}, writes: "stop updateDisplayDevice start"},
		change{
			name: "and for vTPM", writes: "stop updateShieldedInstanceConfig start",
			after: parts{block("shielded_instance_config", "enable_vtpm = false", "enable_integrity_monitoring = false")},
		},
		change{
			name: "a removed block asks for the defaults", writes: "stop updateShieldedInstanceConfig start", check: has("shielded_instance_config.0.enable_vtpm", "true"),
			before: parts{block("shielded_instance_config", "enable_secure_boot = true")},
		},
		change{name: "an account is added", after: account(`scopes = ["storage-ro"]`), writes: "stop setServiceAccount start"},
		change{name: "and removed", before: account(`scopes = ["storage-ro"]`), writes: "stop setServiceAccount start"},
		change{
			name: "a scope is added beside an alias", writes: "stop setServiceAccount start",
			before: account(`email = "default"`, `scopes = ["storage-ro"]`), after: account(`email = "default"`, `scopes = ["storage-ro", "trace"]`),
			check: func(w *world, _ engine.Plan) { assert.Len(w, w.vm().ServiceAccounts[0].Scopes, 2) },
		},
		change{name: "features", after: parts{features("threads_per_core = 1")}, writes: "stop update start"},
		change{name: "features are removed", before: parts{features("enable_nested_virtualization = true")}, writes: "stop update start"},
		change{
			name:   "visible cores shrink with the type",
			before: parts{machine("n2-standard-8"), features("visible_core_count = 4")}, after: parts{features("visible_core_count = 1")}, writes: "stop update start",
		},
		change{name: "automatic restart is live", after: parts{scheduling("automatic_restart = false"), noStopping}, writes: "setScheduling"},
		change{name: "so is removing it", before: parts{scheduling("automatic_restart = false")}, after: parts{noStopping}, writes: "setScheduling"},
		change{name: "and host maintenance", after: parts{scheduling(terminate), noStopping}, writes: "setScheduling"},
		change{name: "and the termination action", before: parts{scheduling(spot, `instance_termination_action = "DELETE"`)}, after: parts{scheduling(spot), noStopping}, writes: "setScheduling"},
		change{
			name: "options that go are cleared, not left out", writes: "stop setScheduling start",
			before: parts{scheduling(`max_run_duration { seconds = 60 }`, `instance_termination_action = "STOP"`, "min_node_cpus = 2", "availability_domain = 1",
				`local_ssd_recovery_timeout { seconds = 3600 }`, `on_instance_stop_action { discard_local_ssd = true }`,
				block("node_affinities", `key = "k"`, `operator = "IN"`, `values = ["v"]`))},
		},
		change{
			name: "and so is a termination time", writes: "stop setScheduling start",
			before: parts{scheduling(`termination_time = "2099-01-01T00:00:00Z"`, `instance_termination_action = "STOP"`)},
		},
		change{
			name:   "the older spelling of SEV is the same machine",
			before: parts{machine("n2d-standard-2"), block("confidential_instance_config", "enable_confidential_compute = true")}, after: parts{machine("n2d-standard-2"), sev},
		},
		change{name: "becoming confidential is not", before: parts{machine("n2d-standard-2")}, after: parts{machine("n2d-standard-2"), sev}, action: engine.Replace, writes: "delete insert"},
		change{name: "a zone's link is the zone", before: parts{`zone = "` + links + "projects/p/zones/" + zone + `"`}, after: parts{`zone = "zones/` + zone + `"`}, action: engine.NoOp},
		change{name: "Spot to preemptible", before: parts{scheduling(spot)}, after: parts{scheduling("preemptible = true")}, writes: "stop setScheduling start"},
		change{name: "E2 takes TERMINATE only with Spot", before: parts{scheduling(terminate)}, after: parts{machine("e2-small"), scheduling(spot, terminate)}, writes: "stop update start"},
		change{name: "SEV-SNP is never without its platform", before: append(parts{machine("n2d-standard-2")}, snp...), after: append(parts{machine("n2d-standard-4")}, snp...), writes: "stop setMachineType start"},
		change{
			name:   "SEV migrates only on Milan",
			before: parts{machine("n2d-standard-2"), sev, platform("AMD Milan"), scheduling(migrate)},
			after:  parts{machine("n2d-standard-2"), sev, platform("Automatic"), scheduling(terminate)}, writes: "stop update start",
		},
		change{name: "a script moves to its attribute", before: parts{`metadata = {startup-script = "x"}`}, after: parts{`metadata_startup_script = "x"`}},
		change{name: "and back", before: parts{`metadata_startup_script = "x"`}, after: parts{`metadata = {startup-script = "x"}`}},
		change{name: "a new script replaces", before: parts{`metadata_startup_script = "x"`}, after: parts{`metadata_startup_script = "y"`}, action: engine.Replace, writes: "delete insert"},
	)
}

func TestDisks(t *testing.T) {
	a, b, c := attached(`source = "a"`), attached(`source = "b"`), attached(`source = "c"`)
	in := links + "projects/p/zones/" + zone
	linked := parts{machine("n1-standard-2"), gpus(in+"/acceleratorTypes/"+t4, "1"), boot(centos, `type = "`+in+`/diskTypes/pd-ssd"`)}
	hyperdisk := func(more ...string) parts {
		return parts{machine("n4-standard-2"), boot(append(more, centos)...)}
	}
	runChanges(t,
		change{
			name: "state has the names of types that the config links to", action: engine.NoOp,
			before: linked, after: linked, check: has("boot_disk.0.initialize_params.0.type", "pd-ssd"),
		},
		change{name: "auto-delete", after: parts{block("boot_disk", "auto_delete = false", block("initialize_params", centos))}, writes: "setDiskAutoDelete"},
		change{name: "labels", after: parts{boot(centos, `labels = {a = "1"}`)}, writes: "disks.setLabels"},
		change{name: "growth comes after all that can fail", after: parts{boot(centos, "size = 50"), machine("n2-standard-4")}, writes: "stop setMachineType start disks.resize"},
		change{name: "performance follows size", before: hyperdisk(), after: hyperdisk("size = 50", "provisioned_iops = 9000", "provisioned_throughput = 200"), writes: "disks.resize disks.update"},
		change{
			name: "and waits for the start, as it cannot be changed back", writes: "stop updateDisplayDevice start disks.update",
			before: hyperdisk(), after: append(hyperdisk("provisioned_iops = 4000", "provisioned_throughput = 200"), "enable_display = true"),
			check: func(w *world, _ engine.Plan) {
				assert.Equal(w, parts{"provisionedIops", "provisionedThroughput"}, w.calls("disks.update")[0].Params["paths"], "as gcloud names them")
			},
		},
		change{
			name: "a snapshot schedule needs no new disk", writes: "disks.removeResourcePolicies disks.addResourcePolicies",
			before: parts{boot(centos, `resource_policies = ["a"]`)}, after: parts{boot(centos, `resource_policies = ["b"]`)},
		},
		change{name: "one of three goes", setUp: withDisks, before: parts{a, b, c}, after: parts{b, c}, writes: "detachDisk"},
		change{name: "one comes first", setUp: withDisks, before: parts{b}, after: parts{a, b}, writes: "attachDisk"},
		change{name: "order needs no call", setUp: withDisks, before: parts{a, b}, after: parts{b, a}},
		change{name: "a mode takes two calls", setUp: withDisks, before: parts{a}, after: parts{attached(`source = "a"`, `mode = "READ_ONLY"`)}, writes: "detachDisk attachDisk"},
		change{
			name: "a device name passes to another disk", setUp: withDisks, writes: "detachDisk attachDisk",
			before: parts{attached(`source = "a"`, `device_name = "data"`)}, after: parts{attached(`source = "b"`, `device_name = "data"`)},
		},
		change{
			name: "each series gets only the disks that it takes", writes: "detachDisk stop setMachineType attachDisk start",
			setUp: func(w *world) {
				require.NoError(w, addDisks(w.meta, "pd-standard", "a"))
				require.NoError(w, addDisks(w.meta, "hyperdisk-balanced", "b"))
			},
			before: parts{boot(centos, `type = "pd-ssd"`), a}, after: parts{boot(centos, `type = "pd-ssd"`), b, machine("c3-standard-4")},
		},
		change{name: "another family replaces", after: parts{boot(`image = "debian-12"`)}, action: engine.Replace, writes: "delete insert"},
		change{
			name: "another architecture comes with another image", action: engine.Replace, writes: "delete insert",
			after: parts{machine("t2a-standard-2"), boot(`image = "family/debian-12-arm64"`)},
		},
	)
}

func TestNetwork(t *testing.T) {
	const patched = "updateNetworkInterface"
	dual := `stack_type = "IPV4_IPV6"`
	runChanges(t,
		change{name: "another network", after: parts{nic(`network = "other"`)}, writes: "stop " + patched + " start"},
		change{
			name: "another project's network of the same name", before: parts{nic(`network = "projects/q/global/networks/default"`)}, writes: "stop " + patched + " start",
			check: has("network_interface.0.network", links+"projects/p/global/networks/default"),
		},
		change{
			name: "a shared subnet with an address", writes: "stop " + patched + " start", check: has("network_interface.0.network_ip", "10.1.2.3"),
			after: parts{nic(`subnetwork = "s"`, `subnetwork_project = "host"`, `network_ip = "10.1.2.3"`)},
		},
		change{name: "an address alone replaces", after: parts{nic(`network_ip = "10.1.2.3"`)}, action: engine.Replace, writes: "delete insert"},
		change{name: "so does a second interface", after: parts{nic(), nic(`network = "other"`)}, action: engine.Replace, writes: "delete insert"},
		change{name: "the second interface changes alone", before: parts{nic(), nic(`network = "b"`)}, after: parts{nic(), nic(`network = "b"`, dual)}, writes: patched},
		change{name: "IPv6 goes", before: parts{nic(dual)}, writes: patched},
		change{name: "an internal IPv6 address", before: parts{nic(dual)}, after: parts{nic(dual, `ipv6_address = "FD20::1:0:0"`)}, writes: patched},
		change{name: "an external one comes", before: parts{nic(dual)}, after: parts{nic(dual, `ipv6_access_config { network_tier = "PREMIUM" }`)}, writes: patched},
		change{
			name: "its PTR record takes no flag", writes: patched,
			before: parts{nic(dual)}, after: parts{nic(dual, block("ipv6_access_config", `network_tier = "PREMIUM"`, `public_ptr_domain_name = "a.example."`))},
			check: func(w *world, _ engine.Plan) {
				assert.NotContains(w, w.calls("instances." + patched)[0].Body, "setPublicPtr")
			},
		},
		change{name: "and goes", before: parts{nic(dual, `ipv6_access_config { network_tier = "PREMIUM" }`)}, after: parts{nic(dual)}, writes: patched},
		change{name: "a netmask is added beside a range", before: parts{nic(alias("/24"))}, after: parts{nic(alias("/24"), alias("10.9.0.1"))}, writes: patched},
		change{name: "a range is removed before another is added", before: parts{nic(alias("10.8.0.0/24"))}, after: parts{nic(alias("10.9.0.0/24"))}, writes: patched + " " + patched},
		change{name: "the last range goes", before: parts{nic(alias("10.8.0.0/24"))}, writes: patched},
		change{name: "an external address comes", after: parts{nic(accessConfig())}, writes: "addAccessConfig"},
		change{name: "and goes too", before: parts{nic(accessConfig())}, writes: "deleteAccessConfig"},
		change{name: "a reserved address", before: parts{nic(accessConfig())}, after: parts{nic(accessConfig(`nat_ip = "203.0.113.9"`))}, writes: "deleteAccessConfig addAccessConfig"},
		change{name: "a tier does not reuse an ephemeral address", before: parts{nic(accessConfig())}, after: parts{nic(accessConfig(`network_tier = "STANDARD"`))}, writes: "deleteAccessConfig addAccessConfig"},
		change{name: "a PTR record keeps it", before: parts{nic(accessConfig(`public_ptr_domain_name = "a.example."`))}, after: parts{nic(accessConfig())}, writes: "updateAccessConfig"},
	)
}

package gce_test

import (
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// What a real project does beside the documented happy path.

func denied(actions ...string) func(*world) {
	return func(w *world) {
		for _, action := range actions {
			w.cloud.Inject(gcetest.Fault{Action: action, Status: http.StatusForbidden, Code: "forbidden"})
		}
	}
}

func TestAnUpdateSendsNoDiskParamsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{EchoDiskParams: true})
	w.create(config())
	w.apply(config(`description = "d"`, block("advanced_machine_features", "threads_per_core = 1")))
	assert.Equal(t, "update stop update start", w.writes())
}

func TestADeniedCheckIsSkipped(t *testing.T) {
	const renamed, byPath = `hostname = "b.example.com"`, `image = "projects/centos-cloud/global/images/family/centos-7"`
	a2 := machine("a2-highgpu-1g")
	runChanges(t,
		change{name: "a resize", setUp: denied("machineTypes.get"), after: parts{machine("e2-small")}, writes: "stop setMachineType start"},
		change{name: "a replacement", setUp: denied("machineTypes.get"), after: parts{renamed}, action: engine.Replace, writes: "delete insert"},
		change{name: "built-in GPUs", setUp: denied("machineTypes.get"), before: parts{a2}, after: parts{a2, renamed}, action: engine.Replace, writes: "delete insert"},
		change{
			name: "an image by its path", setUp: denied("images.get", "images.getFromFamily"),
			before: parts{boot(byPath)}, after: parts{boot(byPath), renamed}, action: engine.Replace, writes: "delete insert",
		},
	)
}

func TestAResourceThatIsNotReadyInsideAnOperation(t *testing.T) {
	runChanges(t, change{
		name: "is tried again", after: parts{`tags = ["a"]`}, writes: "setTags setTags setTags",
		setUp: func(w *world) {
			w.cloud.Inject(gcetest.Fault{Action: "instances.setTags", Mode: gcetest.FailOperation, Code: "RESOURCE_NOT_READY", Count: 2})
		},
	})
}

func TestOnlyARunningInstanceLimitsAnUpdateToARefresh(t *testing.T) {
	limit := func(want string) func(*world, engine.Plan) {
		return func(w *world, _ engine.Plan) {
			assert.Equal(w, want, w.calls("instances.update")[0].Params.Get("mostDisruptiveAllowedAction"))
		}
	}
	runChanges(t,
		change{name: "running", after: parts{`description = "d"`}, writes: "update", check: limit("REFRESH")},
		change{name: "stopped", found: strategy.Stopped, status: "TERMINATED", after: parts{`description = "d"`}, writes: "update", check: limit("")},
	)
}

func TestWhatIsSureToFailIsRefused(t *testing.T) {
	t.Parallel()
	const renamed, kept = `hostname = "b.example.com"`, "auto_delete = false"
	keptDisk := func(params string) string { return block("boot_disk", kept, block("initialize_params", params)) }
	shield := func(lines ...string) string { return block("shielded_instance_config", lines...) }
	for want, tc := range map[string]struct{ before, after parts }{
		"a disk that it is to use does not exist":   {nil, parts{renamed, attached(`source = "lost"`)}},
		"a resource policy does not exist":          {nil, parts{renamed, `resource_policies = ["lost"]`}},
		"would get the old boot disk again":         {parts{keptDisk(centos)}, parts{keptDisk(`image = "debian-cloud/debian-12"`)}},
		"which has its name and another image, typ": {parts{keptDisk(centos)}, parts{keptDisk(centos + "\ntype = \"pd-ssd\"")}},
		"another image, type or size":               {parts{keptDisk(centos + "\nsize = 50")}, parts{keptDisk(centos + "\nsize = 20")}},
		"is in another zone or region":              {nil, parts{`zone = "europe-west1-b"`, nic(`subnetwork = "projects/p/regions/us-central1/subnetworks/default"`)}},
		"takes no provisioned IOPS":                 {nil, parts{boot(centos, `type = "pd-ssd"`, "provisioned_iops = 5000")}},
		"a Spot or preemptible instance takes":      {nil, parts{scheduling(spot, migrate)}},
		"need a stack_type with IPv6":               {nil, parts{nic(block("ipv6_access_config", `network_tier = "PREMIUM"`))}},
		"a limited run needs that action":           {nil, parts{scheduling(block("max_run_duration", "seconds = 600"))}},
		"an instance with GPUs needs":               {nil, parts{machine("n1-standard-2"), gpus(t4, "1"), scheduling(migrate)}},
		"an E2 instance must migrate":               {nil, parts{machine("e2-small"), scheduling(terminate)}},
		"an E2 instance takes no min_cpu_platform":  {parts{machine("e2-small")}, parts{machine("e2-small"), platform("Intel Skylake")}},
		"the zone has no such CPU platform":         {nil, parts{platform("Intel Pentium")}},
		"only an N1 type takes GPUs":                {nil, parts{gpus(t4, "1")}},
		"only of a type that the zone offers":       {nil, parts{machine("n1-standard-2"), gpus("nvidia-t400", "1")}},
		"visible_core_count cannot exceed":          {nil, parts{block("advanced_machine_features", "visible_core_count = 3")}},
		"the email must be an address":              {nil, parts{block("service_account", `email = "web"`, `scopes = ["trace"]`)}},
		"integrity monitoring needs vTPM":           {nil, parts{shield("enable_vtpm = false")}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, gcetest.Options{})
			w.cloud.SetMissing("lost", true)
			w.create(config(tc.before...))
			_, err := w.plan(config(tc.after...))
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestAReplacementDoesNotReleaseTheAddressThatItNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	w.create(config(nic(accessConfig())))
	pinned := nic(accessConfig(`nat_ip = "` + w.attr("network_interface.0.access_config.0.nat_ip") + `"`))
	w.apply(config(pinned, `description = "d"`))
	_, err := w.plan(config(pinned, `hostname = "b.example.com"`))
	assert.ErrorContains(t, err, "its nat_ip is ephemeral")

	_, err = w.plan(config(pinned, machine("n2-standard-4")))
	assert.ErrorContains(t, err, "that would release its nat_ip")

	w.requireNoDiff(config(nic(accessConfig()), `description = "d"`)) // nor is an ephemeral one swapped for another
}

func TestAReplacementTakesNothingThatAnotherInstanceHas(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	withDisks(w)
	w.create(config(`name = "other"`, attached(`source = "a"`)))
	w.state = engine.State{}
	w.create(config(attached(`source = "b"`)))
	for want, text := range map[string]string{
		"another instance has its name": config(`name = "other"`),
		"attached to another instance":  config(`name = "new"`, attached(`source = "a"`)),
		"is in another zone":            config(`zone = "us-central1-b"`, attached(`source = "projects/p/zones/`+zone+`/disks/b"`)),
	} {
		_, err := w.plan(text)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, engine.Replace, w.apply(config(`name = "new"`, attached(`source = "b"`))).Action)
}

func TestASnapshotMustExist(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	r := googleResource(t)
	r.UpdateContext = schema.NoopContext
	driver := strategytest.Driver{Resource: gce.Table(meta.api).MustAttach(r), Meta: w.meta, Base: `id = "` + vmRef.String() + "\"\n" + config()}
	w.cloud.SetMissing("lost", true)
	driver.Check(t,
		strategytest.Change{Name: "it does", Config: boot(`snapshot = "s"`), Want: strategy.Replace},
		strategytest.Change{Name: "it does not", Config: boot(`snapshot = "lost"`), Want: strategy.Refuse, Message: "snapshot"},
	)
	denied("snapshots.get")(w)
	driver.Check(t, strategytest.Change{Name: "nobody may ask", Config: boot(`snapshot = "lost"`), Want: strategy.Replace})
}

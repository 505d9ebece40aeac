package gce_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

var walks = flag.Int("walks", 2, "the number of seeds for TestRandomWalk")

// A wish is what a config asks for. It knows nothing of the table.
type wish map[string]string

// choices has the values of each part of a wish; the first is the default.
var choices = map[string][]string{
	"type":        {"n2-standard-2", "n2-standard-4", "n1-standard-2", "n1-standard-4", "e2-small", "n2d-standard-2", "a2-highgpu-1g"},
	"platform":    {"", "pinned"},
	"gpus":        {"", "0", "1", "2"},
	"maintenance": {"", "explicit"},
	"spot":        {"false", "true"},
	"threads":     {"0", "1"},
	"secure boot": {"false", "true"},
	"display":     {"false", "true"},
	"scope":       {"", "pubsub", "datastore"},
	"network":     {"default", "other"},
	"status":      {"RUNNING", "TERMINATED"},
	"label":       {"", "a", "b"},
	"metadata":    {"", "a", "b"},
	"tag":         {"", "a", "b"},
	"description": {"", "a"},
	"policy":      {"", "a", "b"},
	"alias":       {"", "10.8.0.0/24", "10.9.0.0/24"},
	"tier":        {"", "PREMIUM", "STANDARD"},
	"disks":       {"", "a", "a b", "b c", "c a"},
	"size":        {"20", "30", "40"},
	"hostname":    {"", "vm.example.com"},
}

func (w wish) series() string { return strings.Split(w["type"], "-")[0] }

func (w wish) platform() string {
	if w["platform"] == "" {
		return ""
	}
	return map[string]string{"n1": "Intel Skylake", "n2": "Intel Ice Lake", "n2d": "AMD Milan"}[w.series()]
}

func (w wish) gpus() string {
	if w.series() != "n1" {
		return "0"
	}
	return cmp.Or(w["gpus"], "0")
}

func (w wish) maintenance() string {
	if w["spot"] == "true" || w.gpus() != "0" || w.series() == "a2" {
		return "TERMINATE"
	}
	return "MIGRATE"
}

// fixed returns what only a stopped instance can change.
func (w wish) fixed() []string {
	return []string{w["type"], w.platform(), w.gpus(), w["spot"], w["threads"], w["secure boot"], w["display"], w["scope"], w["network"]}
}

func (w wish) config() string {
	// unless returns text with the part's value in it, or "" at its default.
	unless := func(part, text string) string {
		if w[part] == choices[part][0] {
			return ""
		}
		return strings.ReplaceAll(text, "?", w[part])
	}
	list := parts{
		machine(w["type"]), platform(cmp.Or(w.platform(), "Automatic")), status(w["status"]), boot(centos, "size = "+w["size"]),
		nic(`network = "`+w["network"]+`"`, unless("alias", alias("?")), unless("tier", accessConfig(`network_tier = "?"`))),
		unless("gpus", gpus(t4, w.gpus())),
		unless("threads", `advanced_machine_features { threads_per_core = ? }`),
		unless("secure boot", `shielded_instance_config { enable_secure_boot = ? }`),
		unless("display", `enable_display = ?`),
		unless("scope", `service_account { scopes = ["?"] }`),
		unless("label", `labels = {? = "1"}`),
		unless("metadata", `metadata = {? = "1"}`),
		unless("tag", `tags = ["?"]`),
		unless("description", `description = "?"`),
		unless("policy", `resource_policies = ["?"]`),
		unless("hostname", `hostname = "?"`),
	}
	if lines := unless("spot", spot+"\n") + unless("maintenance", `on_host_maintenance = "`+w.maintenance()+`"`); lines != "" {
		list = append(list, scheduling(lines))
	}
	for disk := range strings.FieldsSeq(w["disks"]) {
		list = append(list, attached(`source = "`+disk+`"`))
	}
	return config(list...)
}

// outcome returns the wish as observe must find it.
func (w wish) outcome() wish {
	want := maps.Clone(w)
	want["platform"], want["gpus"], want["maintenance"] = w.platform(), w.gpus(), w.maintenance()
	want["disks"] = strings.Join(slices.Sorted(strings.FieldsSeq(w["disks"])), " ")
	return want
}

func names[T any](list []T, name func(T) string) string {
	var all []string
	for _, v := range list {
		all = append(all, name(v))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// observe reads the fake directly.
func observe(vm *compute.Instance) wish {
	itself := func(s string) string { return s }
	first := vm.NetworkInterfaces[0]
	got := wish{
		"type": path.Base(vm.MachineType), "platform": vm.MinCpuPlatform, "gpus": "0", "maintenance": vm.Scheduling.OnHostMaintenance,
		"spot":        strconv.FormatBool(vm.Scheduling.ProvisioningModel == "SPOT"),
		"threads":     fmt.Sprint(cmp.Or(vm.AdvancedMachineFeatures, &compute.AdvancedMachineFeatures{}).ThreadsPerCore),
		"secure boot": strconv.FormatBool(vm.ShieldedInstanceConfig.EnableSecureBoot),
		"display":     strconv.FormatBool(vm.DisplayDevice.EnableDisplay),
		"scope":       names(vm.ServiceAccounts, func(a *compute.ServiceAccount) string { return names(a.Scopes, path.Base) }),
		"network":     path.Base(first.Network), "status": vm.Status, "description": vm.Description, "hostname": vm.Hostname,
		"label":    names(slices.Collect(maps.Keys(vm.Labels)), itself),
		"metadata": names(vm.Metadata.Items, func(i *compute.MetadataItems) string { return i.Key }),
		"tag":      names(vm.Tags.Items, itself),
		"policy":   names(vm.ResourcePolicies, path.Base),
		"alias":    names(first.AliasIpRanges, func(a *compute.AliasIpRange) string { return a.IpCidrRange }),
		"tier":     names(first.AccessConfigs, func(a *compute.AccessConfig) string { return a.NetworkTier }),
		"disks":    names(vm.Disks[1:], func(d *compute.AttachedDisk) string { return path.Base(d.Source) }),
		"size":     fmt.Sprint(vm.Disks[0].DiskSizeGb),
	}
	for _, g := range vm.GuestAccelerators {
		if path.Base(g.AcceleratorType) == t4 {
			got["gpus"] = fmt.Sprint(g.AcceleratorCount)
		}
	}
	return got
}

func TestRandomWalk(t *testing.T) {
	t.Parallel()
	all := slices.Sorted(maps.Keys(choices))
	for seed := range uint64(*walks) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r, w, now := rand.New(rand.NewPCG(seed, 6)), newWorld(t, gcetest.Options{}), wish{}
			withDisks(w)
			for part, values := range choices {
				now[part] = values[0]
			}
			w.create(now.config())
			for range 15 {
				was, id := maps.Clone(now), w.vm().Id
				for range 1 + r.IntN(6) {
					part := oneOf(r, oneOf(r, all...), oneOf(r, all...), oneOf(r, "type", "gpus", "spot"))
					now[part] = oneOf(r, choices[part]...)
				}
				t.Logf("%v", now)
				w.apply(now.config())
				require.Equal(t, now.outcome(), observe(w.vm()))

				replaces := now["hostname"] != was["hostname"] || now["size"] < was["size"]
				require.Equal(t, replaces, w.vm().Id != id, "replaced")
				stops := 0
				if down := now["status"] == "TERMINATED"; replaces && down || !replaces && was["status"] == "RUNNING" && (down || !slices.Equal(was.fixed(), now.fixed())) {
					stops = 1
				}
				require.Len(t, w.calls("instances.stop"), stops)
			}
		})
	}
}

var fullConfig = parts{
	machine("n1-standard-2"), platform("Intel Skylake"), gpus(t4, "1"), scratchDisk, attached(`source = "a"`), attached(`source = "b"`, `mode = "READ_ONLY"`),
	boot(`image = "family/base"`, "size = 30", `type = "pd-ssd"`, `labels = {a = "1"}`),
	nic(`network = "default"`, accessConfig(), alias("/24")),
	scheduling(spot, block("node_affinities", `key = "k"`, `operator = "IN"`, `values = ["a", "b"]`)),
	`service_account { scopes = ["storage-ro"] }`, `shielded_instance_config { enable_secure_boot = true }`, `advanced_machine_features { threads_per_core = 1 }`,
	`labels = {a = "1"}`, `metadata = {startup-script = "x"}`, `tags = ["a"]`, `resource_policies = ["a"]`, `description = "d"`, `enable_display = true`,
	`allow_stopping_for_update = null`, // only Terraform knows it
}

func TestImport(t *testing.T) {
	t.Parallel()
	for id, text := range map[string]string{vmRef.String(): config(fullConfig...), "p/" + zone + "/vm": config(`allow_stopping_for_update = null`)} {
		w := newWorld(t, gcetest.Options{})
		withDisks(w)
		w.cloud.AddImage("p", &compute.Image{Name: "build-42", Family: "base"})
		w.create(text)
		var err error
		w.state, err = w.driver.Import(w.ctx, id)
		require.NoError(t, err)
		assert.Equal(t, vmRef.String(), w.attr("id"))
		w.requireNoDiff(text)
	}
}

func TestDriftIsRepaired(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	withDisks(w)
	text := config(status("RUNNING"), `labels = {a = "1"}`, `tags = ["a"]`, attached(`source = "a"`), nic(accessConfig()))
	w.create(text)
	want, instances := observe(w.vm()), w.service.Instances

	w.setPower(strategy.Stopped)
	w.outside(instances.SetMachineType("p", zone, "vm", &compute.InstancesSetMachineTypeRequest{MachineType: "zones/" + zone + "/machineTypes/e2-small"}).Do())
	w.outside(instances.SetLabels("p", zone, "vm", &compute.InstancesSetLabelsRequest{Labels: map[string]string{"b": ""}, LabelFingerprint: w.vm().LabelFingerprint}).Do())
	w.outside(instances.SetTags("p", zone, "vm", &compute.Tags{Fingerprint: w.vm().Tags.Fingerprint}).Do())
	w.outside(instances.SetScheduling("p", zone, "vm", &compute.Scheduling{ProvisioningModel: "SPOT", OnHostMaintenance: "TERMINATE", AutomaticRestart: new(bool)}).Do())
	w.outside(instances.SetServiceAccount("p", zone, "vm", &compute.InstancesSetServiceAccountRequest{Email: "default"}).Do())
	w.outside(instances.DetachDisk("p", zone, "vm", w.vm().Disks[1].DeviceName).Do())
	w.outside(instances.AttachDisk("p", zone, "vm", &compute.AttachedDisk{Source: "zones/" + zone + "/disks/b"}).Do())
	w.outside(instances.DeleteAccessConfig("p", zone, "vm", "External NAT", "nic0").Do())
	require.NotEqual(t, want, observe(w.vm()))

	assert.Equal(t, engine.Update, w.apply(text).Action)
	assert.Equal(t, want, observe(w.vm()))
	assert.Empty(t, w.vm().ServiceAccounts)

	require.NoError(t, w.instance().Delete(w.ctx))
	assert.Equal(t, engine.Create, w.apply(text).Action)
}

package gce_test

import (
	"context"
	"errors"
	"path"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// server is a resource with a few of the attributes, under other names.
func server() *schema.Resource {
	read := func(ctx context.Context, d *schema.ResourceData, m any) diag.Diagnostics {
		vm, err := gce.NewInstance(m.(meta).api(), vmRef).Describe(ctx)
		if err != nil {
			return diag.FromErr(err)
		}
		return diag.FromErr(errors.Join(
			d.Set("size", path.Base(vm.MachineType)),
			d.Set("tags", vm.Labels),
			d.Set("policy", []any{map[string]any{"restart": *vm.Scheduling.AutomaticRestart}}),
			d.Set("os", vm.BootDisk.SourceImage),
		))
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size": {Type: schema.TypeString, Required: true},
			"tags": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"os":   {Type: schema.TypeString, Computed: true},
			"policy": {Type: schema.TypeList, Optional: true, Computed: true, MaxItems: 1, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"restart": {Type: schema.TypeBool, Required: true},
			}}},
		},
		ReadContext:   read,
		DeleteContext: schema.NoopContext,
		CreateContext: func(ctx context.Context, d *schema.ResourceData, m any) diag.Diagnostics {
			s := spec("projects/debian-cloud/global/images/family/debian-12")
			s.MachineType, s.Scheduling = d.Get("size").(string), &compute.Scheduling{HostErrorTimeoutSeconds: 120}
			if _, err := gce.NewInstance(m.(meta).api(), vmRef).Create(ctx, s); err != nil {
				return diag.FromErr(err)
			}
			d.SetId(vmRef.String())
			return read(ctx, d, m)
		},
	}
}

func serverPlanner() strategy.Planner[*gce.Instance] {
	planner := gce.Planner(meta.api)
	planner.Table.Names = map[string]string{
		"machine_type": "size", "labels": "tags", "tags": "",
		"scheduling": "policy", "scheduling.*.automatic_restart": "restart",
	}
	return planner
}

func TestOwnNamesAndASubset(t *testing.T) {
	t.Parallel()
	w := worldOf(t, serverPlanner().MustAttach(server()), gcetest.Options{PinPlatform: true})
	w.create(`size = "n2-standard-2"`)

	plan := w.apply("size = \"e2-small\"\ntags = {a = \"1\"}\npolicy { restart = false }")
	assert.Equal(t, "setLabels stop setMinCpuPlatform setMachineType start setScheduling", w.writes(), "a pin is released though the schema has none")
	assert.Contains(t, plan.Diagnostics.Warnings(), "size")
	assert.NotContains(t, plan.Diagnostics.Warnings(), "machine_type")
	assert.Equal(t, map[string]string{"a": "1"}, w.vm().Labels)
	assert.False(t, *w.vm().Scheduling.AutomaticRestart)
	assert.EqualValues(t, 120, w.vm().Scheduling.HostErrorTimeoutSeconds, "what the schema lacks is left alone")
}

// TestEachAttributeAlone attaches the planner to a schema with one attribute.
func TestEachAttributeAlone(t *testing.T) {
	t.Parallel()
	for name, s := range googleResource(t).Schema {
		r := &schema.Resource{Schema: map[string]*schema.Schema{name: s}, ReadContext: schema.NoopContext}
		assert.NoError(t, gce.Planner(meta.api).Attach(r), name)
	}
}

func TestMistakesOfAnAuthor(t *testing.T) {
	assert.PanicsWithValue(t, "gce: the client function is nil", func() { gce.Table[meta](nil) })
	_, err := gce.Planner(meta.api).Open(t.Context(), vmRef.String(), "text")
	assert.ErrorContains(t, err, "meta value is string")
	_, err = gce.Planner(meta.api).Open(t.Context(), "vm", meta{})
	assert.ErrorContains(t, err, "is not the id of an instance")
}

// TestTheTableAlone plans the Google provider's own schema, which has no
// image_family and lists built-in GPUs.
func TestTheTableAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	w.cloud.AddImage("p", &compute.Image{Name: "build-42", Family: "base"})
	r := googleResource(t)
	r.UpdateContext = schema.NoopContext
	built := boot(`image = "` + links + `projects/p/global/images/build-42"`)
	key := block("boot_disk", `disk_encryption_key_raw = "secret"`)
	a2 := machine("a2-highgpu-1g") + "\n"
	strategytest.Driver{
		Resource: gce.Table(meta.api).MustAttach(r), Meta: w.meta,
		Base: `id = "` + vmRef.String() + "\"\nproject = \"p\"\n" + config(),
	}.Check(t,
		strategytest.Change{Name: "the API knows the family", State: built, Config: boot(`image = "family/base"`), StateOnly: true},
		strategytest.Change{Name: "another family", State: built, Config: boot(`image = "family/other"`), Want: strategy.Replace},
		strategytest.Change{Name: "another project's family", State: built, Config: boot(`image = "q/base"`), Want: strategy.Replace},
		strategytest.Change{Name: "an unknown image", State: built, Config: boot(`image = unknown`), Want: strategy.Replace},
		strategytest.Change{Name: "a deleted image cannot be compared", State: boot(`size = 10`), Config: boot(centos), StateOnly: true},
		strategytest.Change{Name: "a snapshot is no image", State: boot(`snapshot = "s"`), Config: boot(centos), Want: strategy.Replace},
		strategytest.Change{Name: "an unknown size is not taken for a shrink", State: boot(`size = 10`), Config: boot(`size = unknown`), Want: strategy.Live},
		strategytest.Change{Name: "an unknown type stops", Config: `machine_type = unknown`, Want: strategy.Stop},
		strategytest.Change{Name: "and holds up no replacement", Config: "machine_type = unknown\nname = \"b\"", Want: strategy.Replace},
		strategytest.Change{Name: "built-in GPUs and a count of 0", State: a2 + gpus("nvidia-tesla-a100", "1"), Config: a2 + gpus("nvidia-tesla-a100", "0"), StateOnly: true},
		strategytest.Change{Name: "no stop without the keys to start", State: key, Config: key + "\nenable_display = true", Want: strategy.Refuse, Message: "customer-supplied"},
		strategytest.Change{Name: "NONE is the default revocation action", Config: `key_revocation_action_type = "NONE"`},
		strategytest.Change{Name: "STOP is not", Config: `key_revocation_action_type = "STOP"`, Want: strategy.Replace},
		strategytest.Change{Name: "the marker's label", Config: `labels = {inplace-resume = "x"}`, Want: strategy.Refuse, Message: "reserved"},
		strategytest.Change{Name: "two external addresses", Config: nic(accessConfig(), accessConfig()), Want: strategy.Refuse, Message: "at most"},
	)
}

func TestAPlanWithNoChangeMakesNoCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, gcetest.Options{})
	w.create(config())
	w.cloud.ResetCalls()
	value, err := w.driver.Config(config())
	require.NoError(t, err)
	plan, err := w.driver.Plan(w.ctx, w.state, value)
	require.NoError(t, err)
	assert.Equal(t, engine.NoOp, plan.Action)
	assert.Empty(t, w.cloud.Calls())

	w.requireNoDiff(config())
	assert.Len(t, w.cloud.Calls(), 2, "a refresh reads the instance and its boot disk")
}

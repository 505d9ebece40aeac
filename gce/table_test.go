package gce_test

import (
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/gceinstance"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/strategy"
)

var update = flag.Bool("update", false, "rewrite the table in docs/gce-rules.md")

// A schemaBlock is a block as "providers schema -json" prints it.
type schemaBlock struct {
	Attributes map[string]struct {
		Type                                    cty.Type
		Required, Optional, Computed, Sensitive bool
	}
	BlockTypes map[string]struct {
		NestingMode string `json:"nesting_mode"`
		MaxItems    int    `json:"max_items"`
		Block       schemaBlock
	} `json:"block_types"`
}

// googleResource returns the schema of google_compute_instance.
func googleResource(t *testing.T) *schema.Resource {
	data, err := os.ReadFile("testdata/google_compute_instance.json")
	require.NoError(t, err)
	var file struct{ Block schemaBlock }
	require.NoError(t, json.Unmarshal(data, &file))
	r := file.Block.resource()
	delete(r.Schema, "id") // these two are the SDK's
	delete(r.Schema, "timeouts")
	return r
}

func (b schemaBlock) resource() *schema.Resource {
	r := &schema.Resource{Schema: map[string]*schema.Schema{}}
	for name, a := range b.Attributes {
		s := schemaOf(a.Type)
		s.Required, s.Optional, s.Computed, s.Sensitive = a.Required, a.Optional, a.Computed, a.Sensitive
		r.Schema[name] = s
	}
	for name, nested := range b.BlockTypes {
		r.Schema[name] = &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: nested.MaxItems, Elem: nested.Block.resource()}
		if nested.NestingMode == "set" {
			r.Schema[name].Type = schema.TypeSet
		}
	}
	return r
}

func schemaOf(t cty.Type) *schema.Schema {
	switch {
	case t.IsListType():
		return &schema.Schema{Type: schema.TypeList, Elem: schemaOf(t.ElementType())}
	case t.IsSetType():
		return &schema.Schema{Type: schema.TypeSet, Elem: schemaOf(t.ElementType())}
	case t.IsMapType():
		return &schema.Schema{Type: schema.TypeMap, Elem: schemaOf(t.ElementType())}
	case t == cty.Bool:
		return &schema.Schema{Type: schema.TypeBool}
	case t == cty.Number:
		return &schema.Schema{Type: schema.TypeInt}
	}
	return &schema.Schema{Type: schema.TypeString}
}

// paths returns the attributes and blocks of r by their paths.
func paths(r *schema.Resource, prefix string, into map[string]*schema.Schema) map[string]*schema.Schema {
	for name, s := range r.Schema {
		into[prefix+name] = s
		if nested, ok := s.Elem.(*schema.Resource); ok {
			paths(nested, prefix+name+".*.", into)
		}
	}
	return into
}

func isAttribute(s *schema.Schema) bool {
	_, isBlock := s.Elem.(*schema.Resource)
	return !isBlock && (s.Optional || s.Required)
}

// costs has, for each attribute, the actions above None of its own rules.
func costs(table strategy.Table) map[string][]string {
	costs := map[string][]string{}
	for _, r := range table.Rules {
		if list := costs[r.Path()]; r.Action() != strategy.None && !slices.Contains(list, r.Action().String()) {
			costs[r.Path()] = append(list, r.Action().String())
		}
	}
	return costs
}

func TestEveryAttributeHasARuleOfItsOwn(t *testing.T) {
	table := gce.Table(meta.api)
	assert.Equal(t, strategy.None, table.Default, "there is no catch-all")

	// What each change can cost, from the API's documentation. The first pattern
	// that matches counts.
	const params = `boot_disk.*initialize_params\.\*\.`
	expected := [][2]string{
		{`allow_stopping_for_update|deletion_policy|.*force_attach|attached_disk.*(key|encryption).*|guest_accelerator.*`, ""},
		{`machine_type`, "stop refuse"},
		{params + `size`, "live replace"},
		{`network_interface.*network_ip`, "stop replace"},
		{`network_interface.*igmp_query`, "refuse"},
		{`params.*resource_manager_tags`, "live replace"},
		{`labels|metadata|tags|deletion_protection|description|can_ip_forward|resource_policies|desired_status|attached_disk.*|boot_disk.*auto_delete`, "live"},
		{params + `(labels|provisioned_.*|resource_policies)`, "live"},
		{`network_interface.*(access_config|alias_ip_range|stack_type|ipv6).*`, "live"},
		{`scheduling.*(automatic_restart|on_host_maintenance|instance_termination_action)`, "live"},
		{`(scheduling|service_account|shielded_instance_config|advanced_machine_features).*|min_cpu_platform|enable_display`, "stop"},
		{`network_interface\.\*\.(network|subnetwork|subnetwork_project)`, "stop"},
		{`name|project|zone|hostname|metadata_startup_script|key_revocation_action_type|network_interface.*(nic_type|queue_count|vlan|network_attachment)`, "replace"},
		{`(boot_disk|scratch_disk|confidential_instance_config|instance_encryption_key|reservation_affinity|network_performance_config).*`, "replace"},
	}
	all, actual := paths(googleResource(t), "", map[string]*schema.Schema{}), costs(table)
	for path, s := range all {
		if !isAttribute(s) {
			continue
		}
		assert.True(t, slices.ContainsFunc(table.Rules, func(r strategy.Rule) bool { return r.Path() == path }), "%s has no rule of its own", path)
		i := slices.IndexFunc(expected, func(e [2]string) bool { return regexp.MustCompile("^(?:" + e[0] + ")$").MatchString(path) })
		if assert.GreaterOrEqual(t, i, 0, "no cost is expected of %s", path) {
			assert.Equal(t, expected[i][1], strings.Join(actual[path], " "), path)
		}
	}
	assert.Equal(t, []string{"stop", "refuse"}, actual["guest_accelerator"], "GPUs never replace")

	// A rule on a missing attribute is dropped, so a typing mistake would be too.
	for _, r := range table.Rules {
		assert.Contains(t, all, strings.TrimSuffix(r.Path(), "."+strategy.MarkerKey))
	}
}

func TestTheExampleHasAllThatHasAStep(t *testing.T) {
	ours := paths(gceinstance.Resource(), "", map[string]*schema.Schema{})
	actual := costs(gce.Table(meta.api))
	for path, s := range paths(googleResource(t), "", map[string]*schema.Schema{}) {
		if own := ours[path]; own != nil {
			assert.Equal(t, s.Type, own.Type, path)
		} else if slices.Contains(actual[path], "live") || slices.Contains(actual[path], "stop") {
			t.Errorf("the example lacks %s", path)
		}
	}
}

func TestTheDocsAreCurrent(t *testing.T) {
	updater, err := gce.Planner(meta.api).Bind(strategy.ResourceShape(googleResource(t)))
	require.NoError(t, err)
	const file, begin, end = "../docs/gce-rules.md", "<!-- begin generated table -->\n", "<!-- end generated table -->"
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	head, rest, _ := strings.Cut(string(data), begin)
	_, tail, found := strings.Cut(rest, end)
	require.True(t, found, "the markers are missing")
	want := head + begin + updater.Markdown() + end + tail
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, string(data), "run: go test ./gce -run TestTheDocsAreCurrent -update")
}

package ec2_test

import (
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/strategy"
)

var rewrite = flag.Bool("update", false, "rewrite the table in docs/ec2-rules.md")

func clientOf(m meta) ec2.API { return m.client }

// A block is as "providers schema -json" prints it.
type block struct {
	Attributes map[string]struct {
		Type               cty.Type
		Optional, Required bool
		Computed           bool
	}
	BlockTypes map[string]struct {
		Nesting string `json:"nesting_mode"`
		Block   block
	} `json:"block_types"`
}

// describe returns the block's type, and lists its attributes in the shape.
func (b block) describe(prefix string, s *strategy.Shape, configurable *[]string) cty.Type {
	fields := map[string]cty.Type{}
	for name, a := range b.Attributes {
		if fields[name] = a.Type; !a.Optional && !a.Required {
			s.ReadOnly = append(s.ReadOnly, prefix+name)
			continue
		}
		if *configurable = append(*configurable, prefix+name); a.Computed {
			s.Computed = append(s.Computed, prefix+name)
		}
	}
	for name, nested := range b.BlockTypes {
		if collection := map[string]func(cty.Type) cty.Type{"list": cty.List, "set": cty.Set}[nested.Nesting]; collection != nil { // all but timeouts
			fields[name] = collection(nested.Block.describe(prefix+name+".*.", s, configurable))
		}
	}
	return cty.Object(fields)
}

func awsInstance(t *testing.T) (s strategy.Shape, configurable []string) {
	var file struct{ Block block }
	require.NoError(t, json.Unmarshal(ok(os.ReadFile("testdata/aws_instance.json")), &file))
	s.Type = file.Block.describe("", &s, &configurable)
	return s, configurable
}

func TestTableCoversAWSInstance(t *testing.T) {
	t.Parallel()
	shape, configurable := awsInstance(t)
	planner := ec2.Planner(clientOf)
	require.Equal(t, strategy.None, planner.Table.Default, "a catch-all does not count")
	_, err := planner.Bind(shape)
	require.NoError(t, err, "every attribute needs a rule, and a step if it changes in place")

	// The actions that each attribute can take, short of a refusal.
	want := map[string]string{
		"none":              "id force_destroy get_password_data user_data_replace_on_change nested_virtualization",
		"none replace":      "ami kms_key_id",
		"none stop replace": "user_data user_data_base64 ebs_optimized placement_group placement_group_id",
		"stop replace": "instance_type tenancy host_id host_resource_group_arn placement_partition_number core_count threads_per_core " +
			"capacity_reservation_specification hostname_type",
		"live": "credit_specification security_groups vpc_security_group_ids source_dest_check monitoring metadata_options maintenance_options " +
			"instance_initiated_shutdown_behavior disable_api_stop disable_api_termination associate_public_ip_address secondary_private_ips " +
			"iam_instance_profile tags tags_all volume_tags delete_on_termination enable_resource_name_dns_a_record enable_resource_name_dns_aaaa_record",
		"live replace":           "ipv6_address_count ipv6_addresses enable_primary_ipv6",
		"live stop replace":      "volume_size volume_type ebs_block_device.*.device_name",
		"none live stop replace": "iops throughput",
		"replace": "region availability_zone subnet_id key_name private_ip hibernation enclave_options ephemeral_block_device instance_market_options " +
			"launch_template network_interface primary_network_interface secondary_network_interface amd_sev_snp encrypted snapshot_id",
	}
	wantFor := func(path string) string {
		parts := strings.Split(path, ".")
		for _, name := range []string{path, parts[0], parts[len(parts)-1]} {
			for actions, names := range want {
				if slices.Contains(strings.Fields(names), name) {
					return actions
				}
			}
		}
		return "an entry in this test"
	}
	for _, path := range configurable {
		var got []string
		for a := range strategy.Refuse {
			if slices.ContainsFunc(planner.Table.Rules, func(r strategy.Rule) bool {
				return r.Action() == a && (r.Path() == path || strings.HasPrefix(path, r.Path()+"."))
			}) {
				got = append(got, a.String())
			}
		}
		// Rules that give no cost, such as Same and Keep, report None too.
		assert.Equal(t, strings.TrimPrefix(wantFor(path), "none "), strings.TrimPrefix(strings.Join(got, " "), "none "), path)
	}
}

func TestEveryRuleAndStepNamesAnAWSAttribute(t *testing.T) {
	t.Parallel()
	shape, configurable := awsInstance(t)
	known := func(path string) bool {
		return slices.ContainsFunc(slices.Concat(configurable, shape.ReadOnly), func(p string) bool { return p == path || strings.HasPrefix(p, path+".") })
	}
	planner := ec2.Planner(clientOf)
	for _, r := range planner.Table.Rules {
		assert.True(t, known(r.Path()), r.Path())
	}
	example := ec2instance.Resource().CoreConfigSchema().ImpliedType()
	for _, s := range planner.Steps {
		for _, path := range s.For {
			assert.True(t, known(path), path)
			assert.True(t, has(example, path) || strings.HasSuffix(path, "tags_all"), "the example lacks %s", path)
		}
	}
}

func has(ty cty.Type, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		switch {
		case name == "*":
			ty = ty.ElementType()
		case ty.HasAttribute(name):
			ty = ty.AttributeType(name)
		default:
			return false
		}
	}
	return true
}

func TestAnyOneAttributeBinds(t *testing.T) {
	t.Parallel()
	shape, _ := awsInstance(t)
	planner := ec2.Planner(clientOf)
	for name, ty := range shape.Type.AttributeTypes() {
		elsewhere := func(path string) bool { return path != name && !strings.HasPrefix(path, name+".") }
		_, err := planner.Bind(strategy.Shape{
			Type: cty.Object(map[string]cty.Type{name: ty}), ReadOnly: slices.DeleteFunc(slices.Clone(shape.ReadOnly), elsewhere),
		})
		assert.NoError(t, err, name)
	}
}

func TestDocsAreCurrent(t *testing.T) {
	t.Parallel()
	const path = "../docs/ec2-rules.md"
	shape, _ := awsInstance(t)
	table, page := ok(ec2.Planner(clientOf).Table.Bind(shape)).Markdown(), string(ok(os.ReadFile(path)))
	section := regexp.MustCompile(`(?s)<!-- begin table -->.*<!-- end table -->`)
	require.Regexp(t, section, page)
	want := section.ReplaceAllLiteralString(page, "<!-- begin table -->\n"+table+"<!-- end table -->")
	if *rewrite {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, page, "run go test ./ec2 -run Docs -update")
}

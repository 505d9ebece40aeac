package ec2instance

import (
	"maps"
	"regexp"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
	"github.com/inplace/inplace/strategy"
)

type fields = map[string]*schema.Schema

var (
	regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)
	subnetID   = regexp.MustCompile(`^subnet-[0-9a-f]+$`)
)

// No attribute says ForceNew: the table decides that, and what it means to leave one
// out. Every validator takes the zero value, which modules pass for "not set".
func attributes() fields {
	sameUserData := ec2.SuppressUserData("user_data", "user_data_base64")
	extraVolume := volume(fields{
		"device_name": {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
		"snapshot_id": kept(schema.TypeString),
	})
	target := &schema.Resource{Schema: fields{
		"capacity_reservation_id":                 optional(schema.TypeString),
		"capacity_reservation_resource_group_arn": optional(schema.TypeString),
	}}
	ipv6Count := number()
	ipv6Count.DiffSuppressFunc = emptyBeside("ipv6_address_count", "ipv6_addresses")
	return fields{
		"ami":                         {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
		"instance_type":               {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
		"key_name":                    optional(schema.TypeString),
		"iam_instance_profile":        optional(schema.TypeString),
		"user_data":                   {Type: schema.TypeString, Optional: true, DiffSuppressFunc: sameUserData},
		"user_data_base64":            {Type: schema.TypeString, Optional: true, DiffSuppressFunc: sameUserData},
		"user_data_replace_on_change": optional(schema.TypeBool),
		"tags":                        {Type: schema.TypeMap, Optional: true, Elem: text()},

		"ebs_optimized":        kept(schema.TypeBool),
		"credit_specification": block(fields{"cpu_credits": oneOf("standard", "unlimited")}),
		"cpu_options":          block(fields{"core_count": number(), "threads_per_core": number(), "amd_sev_snp": oneOf("enabled", "disabled")}),
		"instance_market_options": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: fields{
			"market_type": oneOf("spot"),
			"spot_options": block(fields{
				"spot_instance_type":             oneOf("one-time", "persistent"),
				"instance_interruption_behavior": oneOf("terminate", "stop", "hibernate"),
				"max_price":                      kept(schema.TypeString),
				"valid_until":                    keptIf(validation.IsRFC3339Time),
			}),
		}}},

		"availability_zone":          keptIf(validation.StringDoesNotMatch(regionName, "give a zone such as us-east-1a, not a region")),
		"tenancy":                    oneOf("default", "dedicated", "host"),
		"host_id":                    kept(schema.TypeString),
		"host_resource_group_arn":    kept(schema.TypeString),
		"placement_group":            optional(schema.TypeString),
		"placement_group_id":         optional(schema.TypeString),
		"placement_partition_number": number(),
		"capacity_reservation_specification": block(fields{
			"capacity_reservation_preference": oneOf("open", "none", "capacity-reservations-only"),
			"capacity_reservation_target":     {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: target, DiffSuppressFunc: diffsuppress.MissingBlock(target, nil)},
		}),

		"subnet_id":                   keptIf(validation.StringMatch(subnetID, "give an id such as subnet-0a1b2c3d")),
		"private_ip":                  keptIf(validation.IsIPv4Address),
		"associate_public_ip_address": kept(schema.TypeBool),
		"source_dest_check":           {Type: schema.TypeBool, Optional: true, Default: true},
		"vpc_security_group_ids":      {Type: schema.TypeSet, Optional: true, Computed: true, Elem: text()},
		"security_groups":             {Type: schema.TypeSet, Optional: true, Computed: true, Elem: text()},
		"secondary_private_ips":       {Type: schema.TypeSet, Optional: true, Computed: true, Elem: text()},
		"ipv6_address_count":          ipv6Count,
		"ipv6_addresses": {Type: schema.TypeList, Optional: true, Computed: true, Elem: text(),
			DiffSuppressFunc: diffsuppress.Any(diffsuppress.Unordered(diffsuppress.IP()), emptyBeside("ipv6_addresses", "ipv6_address_count"))},
		"enable_primary_ipv6": kept(schema.TypeBool),
		"private_dns_name_options": block(fields{
			"hostname_type":                        oneOf("ip-name", "resource-name"),
			"enable_resource_name_dns_a_record":    kept(schema.TypeBool),
			"enable_resource_name_dns_aaaa_record": kept(schema.TypeBool),
		}),

		"root_block_device": block(volume(fields{"device_name": computed()}).Schema),
		// A list, which the table keys by device name, plans an edit as an edit.
		// A set would show one block going and another coming.
		"ebs_block_device": {Type: schema.TypeList, Optional: true, Elem: extraVolume,
			DiffSuppressFunc: diffsuppress.UnorderedBlocks(extraVolume, map[string]diffsuppress.Equivalence{"kms_key_id": ec2.KMSKey()})},
		"volume_tags": {Type: schema.TypeMap, Optional: true, Elem: text(), DiffSuppressFunc: importedVolumeTags},

		"monitoring":                           optional(schema.TypeBool),
		"disable_api_stop":                     optional(schema.TypeBool),
		"disable_api_termination":              optional(schema.TypeBool),
		"force_destroy":                        optional(schema.TypeBool),
		"instance_initiated_shutdown_behavior": oneOf("stop", "terminate"),
		"maintenance_options":                  block(fields{"auto_recovery": oneOf("default", "disabled")}),
		"metadata_options": block(fields{
			"http_endpoint":               oneOf("enabled", "disabled"),
			"http_protocol_ipv6":          oneOf("enabled", "disabled"),
			"http_tokens":                 oneOf("optional", "required"),
			"instance_metadata_tags":      oneOf("enabled", "disabled"),
			"http_put_response_hop_limit": {Type: schema.TypeInt, Optional: true, Computed: true, ValidateFunc: validation.IntBetween(0, 64)},
		}),
		"max_action": {Type: schema.TypeString, Optional: true, ValidateFunc: validation.StringInSlice([]string{"", "live", "stop", "replace"}, true),
			Description: `The costliest change that a plan may make: "live", "stop" or "replace".`},

		"instance_state":               computed(),
		"instance_lifecycle":           computed(),
		"primary_network_interface_id": computed(),
		"private_dns":                  computed(),
		"public_dns":                   computed(),
		"public_ip":                    computed(),
		"unfinished_update":            computed(),
	}
}

func volume(own fields) *schema.Resource {
	onlyFor := func(volumeTypes ...string) *schema.Schema {
		s := number()
		s.DiffSuppressFunc = diffsuppress.When(diffsuppress.SiblingIsNot("volume_type", volumeTypes...), diffsuppress.AfterCreate())
		return s
	}
	maps.Copy(own, fields{
		"volume_id":             computed(),
		"volume_size":           number(),
		"volume_type":           oneOf("gp2", "gp3", "gp3a", "io1", "io2", "io2a", "st1", "sc1", "standard"),
		"iops":                  onlyFor("gp3", "gp3a", "io1", "io2", "io2a"),
		"throughput":            onlyFor("gp3", "gp3a"),
		"encrypted":             kept(schema.TypeBool),
		"kms_key_id":            kept(schema.TypeString),
		"delete_on_termination": {Type: schema.TypeBool, Optional: true, Default: true},
		"tags":                  {Type: schema.TypeMap, Optional: true, Elem: text(), DiffSuppressFunc: importedVolumeTags},
	})
	return &schema.Resource{Schema: own}
}

func text() *schema.Schema     { return &schema.Schema{Type: schema.TypeString} }
func computed() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Computed: true} }

func optional(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Optional: true} }

func kept(t schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Computed: true}
}

// keptIf checks a string that a launch would refuse only once a replacement has
// destroyed the instance. The empty string is unset.
func keptIf(valid given.Validator) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ValidateFunc: given.Only(valid)}
}

func oneOf(values ...string) *schema.Schema {
	return keptIf(validation.StringInSlice(values, false))
}

func number() *schema.Schema {
	return &schema.Schema{Type: schema.TypeInt, Optional: true, Computed: true, ValidateFunc: validation.IntBetween(0, 1<<31-1)}
}

func block(f fields) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, Computed: true, MaxItems: 1, Elem: &schema.Resource{Schema: f}}
}

// importedVolumeTags hides the move of tags from every block, where an import
// puts them, to volume_tags.
func importedVolumeTags(_, _, _ string, d *schema.ResourceData) bool {
	state, config := d.GetRawState(), d.GetRawConfig()
	if d.Id() == "" || state.IsNull() || config.IsNull() || len(strategy.As[map[string]string](state.GetAttr("volume_tags"))) > 0 {
		return false
	}
	if !config.GetAttr("volume_tags").IsWhollyKnown() {
		return false
	}
	shared := strategy.As[map[string]string](config.GetAttr("volume_tags"))
	for _, b := range blocksOf(state) {
		if !maps.Equal(shared, strategy.As[map[string]string](b.GetAttr("tags"))) {
			return false
		}
	}
	return len(shared) > 0
}

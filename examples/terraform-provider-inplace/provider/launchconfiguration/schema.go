package launchconfiguration

import (
	"encoding/base64"
	"fmt"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
	"github.com/inplace/inplace/launchconfig"
	"github.com/inplace/inplace/strategy"
)

type block = map[string]*schema.Schema

// attributes has Computed only where the provider chooses a value. Anywhere else
// it would turn a removal into "No changes".
func attributes() block {
	metadata := &schema.Resource{Schema: block{
		"http_endpoint":               oneOf("enabled", "disabled"),
		"http_tokens":                 oneOf("optional", "required"),
		"http_put_response_hop_limit": {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntBetween(0, 64)},
	}}
	return block{
		"arn": {Type: schema.TypeString, Computed: true},
		"name": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateFunc: validation.StringLenBetween(0, 255),
		},
		"name_prefix": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateFunc: validation.StringLenBetween(0, launchconfig.MaxPrefixLength),
		},
		"image_id":             {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
		"instance_type":        {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
		"iam_instance_profile": {Type: schema.TypeString, Optional: true},
		"key_name":             {Type: schema.TypeString, Optional: true},
		"spot_price":           {Type: schema.TypeString, Optional: true},
		"placement_tenancy":    oneOf("default", "dedicated"),
		"security_groups":      {Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		"ebs_optimized":        {Type: schema.TypeBool, Optional: true},
		"enable_monitoring":    {Type: schema.TypeBool, Optional: true, Default: true},

		// Unset follows the subnet, and SDK v2 cannot tell an unset bool from
		// false. Terraform converts true and false to strings by itself.
		"associate_public_ip_address": oneOf("true", "false"),

		"user_data": {
			Type: schema.TypeString, Optional: true,
			StateFunc: launchconfig.HashUserData, DiffSuppressFunc: names.SuppressUserData,
			ValidateFunc: validUserData(func(text string) ([]byte, error) { return ec2.UserDataBytes(text), nil }),
		},
		"user_data_base64": {
			Type: schema.TypeString, Optional: true, DiffSuppressFunc: names.SuppressUserData,
			ValidateFunc: validUserData(base64.StdEncoding.DecodeString),
		},
		"metadata_options": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: metadata,
			DiffSuppressFunc: diffsuppress.MissingBlock(metadata, nil),
		},
		"root_block_device": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, DiffSuppressFunc: names.SuppressDevices,
			Elem: volume(block{"device_name": {Type: schema.TypeString, Computed: true}}),
		},
		"ebs_block_device": {
			Type: schema.TypeSet, Optional: true, DiffSuppressFunc: names.SuppressDevices,
			Elem: volume(block{
				"device_name": {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
				"no_device":   {Type: schema.TypeBool, Optional: true},
				"snapshot_id": {Type: schema.TypeString, Optional: true},
			}),
		},
		"ephemeral_block_device": {
			Type: schema.TypeSet, Optional: true, DiffSuppressFunc: names.SuppressDevices,
			Elem: &schema.Resource{Schema: block{
				"device_name":  {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringIsNotWhiteSpace},
				"no_device":    {Type: schema.TypeBool, Optional: true},
				"virtual_name": {Type: schema.TypeString, Optional: true},
			}},
		},
		"max_action": {
			Type: schema.TypeString, Optional: true, ValidateFunc: validCeiling,
			Description: `The costliest change that a plan may make: "live", "stop" or "replace".`,
		},
	}
}

var conflicts = []schema.ValidateRawResourceConfigFunc{
	given.NotBoth("user_data", "user_data_base64"),
	// A config that was generated from state has a name, and the prefix that it was made from.
	given.Conflict("name", "name_prefix", func(c cty.Value) bool {
		name, prefix := c.GetAttr("name"), c.GetAttr("name_prefix")
		return given.Is(name) && given.Is(prefix) && launchconfig.NamePrefix(name.AsString()) != prefix.AsString()
	}),
}

// volume returns a block with the fields of an EBS volume, and more.
func volume(more block) *schema.Resource {
	maps.Copy(more, block{
		"delete_on_termination": {Type: schema.TypeBool, Optional: true, Default: true},
		"encrypted":             {Type: schema.TypeBool, Optional: true},
		"iops":                  {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntAtLeast(0)},
		"throughput":            {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntAtLeast(0)},
		"volume_size":           {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntAtLeast(0)},
		"volume_type":           oneOf("gp2", "gp3", "io1", "sc1", "st1", "standard"),
	})
	return &schema.Resource{Schema: more}
}

func oneOf(values ...string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, ValidateFunc: given.Only(validation.StringInSlice(values, false))}
}

// validUserData never quotes the value, which may be a secret.
func validUserData(decode func(string) ([]byte, error)) func(any, string) ([]string, []error) {
	return func(value any, key string) ([]string, []error) {
		data, err := decode(value.(string))
		if err != nil {
			return nil, []error{fmt.Errorf("%s: %w", key, err)}
		}
		if len(data) > 16384 {
			return nil, []error{fmt.Errorf("%s is %d bytes long; the limit is 16384", key, len(data))}
		}
		return nil, nil
	}
}

func validCeiling(value any, key string) ([]string, []error) {
	if _, err := strategy.ParseCeiling(value.(string)); err != nil {
		return nil, []error{fmt.Errorf("%s: %w", key, err)}
	}
	return nil, nil
}

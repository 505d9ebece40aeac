package launchconfiguration

import (
	"context"
	"errors"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/launchconfig"
)

func read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	m := meta.(Meta)
	c, err := launchconfig.Find(ctx, m.AutoScaling(), d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	if c == nil {
		d.SetId("")
		return nil
	}
	return diag.FromErr(record(ctx, d, m, c))
}

func record(ctx context.Context, d *schema.ResourceData, m Meta, c *types.LaunchConfiguration) error {
	public := ""
	if c.AssociatePublicIpAddress != nil {
		public = strconv.FormatBool(*c.AssociatePublicIpAddress)
	}
	var metadata []any
	if o := c.MetadataOptions; o != nil {
		metadata = append(metadata, map[string]any{
			"http_endpoint":               string(o.HttpEndpoint),
			"http_tokens":                 string(o.HttpTokens),
			"http_put_response_hop_limit": int(aws.ToInt32(o.HttpPutResponseHopLimit)),
		})
	}
	return errors.Join(
		d.Set("arn", c.LaunchConfigurationARN),
		d.Set("name", d.Id()),
		d.Set("name_prefix", launchconfig.NamePrefix(d.Id())),
		d.Set("image_id", c.ImageId),
		d.Set("instance_type", c.InstanceType),
		d.Set("iam_instance_profile", c.IamInstanceProfile),
		d.Set("key_name", c.KeyName),
		d.Set("spot_price", c.SpotPrice),
		d.Set("placement_tenancy", c.PlacementTenancy),
		d.Set("security_groups", c.SecurityGroups),
		d.Set("ebs_optimized", c.EbsOptimized),
		d.Set("enable_monitoring", c.InstanceMonitoring == nil || aws.ToBool(c.InstanceMonitoring.Enabled)),
		d.Set("associate_public_ip_address", public),
		d.Set("metadata_options", metadata),
		names.SetUserData(d, c),
		names.SetDevices(ctx, m.EC2(), d, c),
	)
}

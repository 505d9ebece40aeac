package launchconfiguration

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/launchconfig"
)

func create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	m := meta.(Meta)
	in, err := request(ctx, d, m)
	if err != nil {
		return diag.FromErr(err)
	}
	name, err := launchconfig.Create(ctx, m.AutoScaling(), in, d.Get("name_prefix").(string))
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(name)
	c, err := launchconfig.Await(ctx, m.AutoScaling(), name)
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(record(ctx, d, m, c))
}

func request(ctx context.Context, d *schema.ResourceData, m Meta) (autoscaling.CreateLaunchConfigurationInput, error) {
	optional := func(key string) *string {
		if s, ok := d.GetOk(key); ok {
			return aws.String(s.(string))
		}
		return nil
	}
	in := autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: optional("name"),
		ImageId:                 optional("image_id"),
		InstanceType:            optional("instance_type"),
		IamInstanceProfile:      optional("iam_instance_profile"),
		KeyName:                 optional("key_name"),
		SpotPrice:               optional("spot_price"),
		PlacementTenancy:        optional("placement_tenancy"),
		EbsOptimized:            aws.Bool(d.Get("ebs_optimized").(bool)),
		InstanceMonitoring:      &types.InstanceMonitoring{Enabled: aws.Bool(d.Get("enable_monitoring").(bool))},
	}
	if public := optional("associate_public_ip_address"); public != nil {
		in.AssociatePublicIpAddress = aws.Bool(*public == "true")
	}
	for _, group := range d.Get("security_groups").(*schema.Set).List() {
		if group, ok := group.(string); ok {
			in.SecurityGroups = append(in.SecurityGroups, group)
		}
	}
	metadata := types.InstanceMetadataOptions{
		HttpEndpoint: types.InstanceMetadataEndpointState(d.Get("metadata_options.0.http_endpoint").(string)),
		HttpTokens:   types.InstanceMetadataHttpTokensState(d.Get("metadata_options.0.http_tokens").(string)),
	}
	if hops, ok := d.GetOk("metadata_options.0.http_put_response_hop_limit"); ok {
		metadata.HttpPutResponseHopLimit = aws.Int32(int32(hops.(int)))
	}
	if metadata != (types.InstanceMetadataOptions{}) {
		in.MetadataOptions = &metadata
	}
	var err error
	if in.UserData, err = names.UserData(d); err != nil {
		return in, err
	}
	in.BlockDeviceMappings, err = names.Devices(ctx, m.EC2(), d, d.Get("image_id").(string))
	return in, err
}

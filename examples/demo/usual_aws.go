package main

// The usual resources use nothing of the library. Each has
// a mistake that real providers have shipped, marked "The mistake".

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/id"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

type (
	attributes = map[string]*schema.Schema
	step       = func(context.Context, *schema.ResourceData, *clouds) error
)

// do makes one of a resource's functions from steps that run until one fails.
func do(steps ...step) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		for _, s := range steps {
			if err := s(ctx, d, meta.(*clouds)); err != nil {
				return diag.FromErr(err)
			}
		}
		return nil
	}
}

func usualInstance() *schema.Resource {
	return &schema.Resource{
		Schema: attributes{
			"ami": {Type: schema.TypeString, Required: true, ForceNew: true},
			// The mistake: a flag is one line, and stop, modify, start is fifty.
			"instance_type": {Type: schema.TypeString, Required: true, ForceNew: true},
		},
		CreateContext: do(runInstance, readInstance),
		ReadContext:   do(readInstance),
		DeleteContext: do(func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
			_, err := c.EC2().TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{d.Id()}})
			return err
		}),
	}
}

func runInstance(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	in := &ec2.RunInstancesInput{
		ImageId: aws.String(d.Get("ami").(string)), InstanceType: types.InstanceType(d.Get("instance_type").(string)),
		MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
	}
	if script, ok := d.GetOk("user_data"); ok {
		in.UserData = aws.String(base64.StdEncoding.EncodeToString([]byte(script.(string))))
	}
	out, err := c.EC2().RunInstances(ctx, in)
	if err == nil {
		d.SetId(*out.Instances[0].InstanceId)
	}
	return err
}

func readInstance(ctx context.Context, d *schema.ResourceData, c *clouds) error {
	out, err := c.EC2().DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{d.Id()}})
	if err != nil {
		return err
	}
	instance := out.Reservations[0].Instances[0]
	return errors.Join(d.Set("ami", instance.ImageId), d.Set("instance_type", string(instance.InstanceType)))
}

func usualInstanceWithCredits() *schema.Resource {
	write := func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
		mode, ok := d.GetOk("credit_specification.0.cpu_credits")
		if !ok {
			return nil
		}
		_, err := c.EC2().ModifyInstanceCreditSpecification(ctx, &ec2.ModifyInstanceCreditSpecificationInput{
			InstanceCreditSpecifications: []types.InstanceCreditSpecificationRequest{{InstanceId: aws.String(d.Id()), CpuCredits: aws.String(mode.(string))}},
		})
		return err
	}
	read := func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
		out, err := c.EC2().DescribeInstanceCreditSpecifications(ctx, &ec2.DescribeInstanceCreditSpecificationsInput{InstanceIds: []string{d.Id()}})
		if err != nil {
			return err
		}
		return d.Set("credit_specification", []any{map[string]any{"cpu_credits": *out.InstanceCreditSpecifications[0].CpuCredits}})
	}
	r := usualInstance()
	// The mistake: Read fills in a block that the config may leave out.
	r.Schema["credit_specification"] = &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{
		Schema: attributes{"cpu_credits": {Type: schema.TypeString, Optional: true}},
	}}
	r.CreateContext, r.ReadContext, r.UpdateContext = do(runInstance, write, readInstance, read), do(readInstance, read), do(write, read)
	return r
}

func sha1Hex(s string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(s))) }

func usualInstanceWithUserData() *schema.Resource {
	read := func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
		out, err := c.EC2().DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{InstanceId: aws.String(d.Id()), Attribute: "userData"})
		if err != nil {
			return err
		}
		script, err := base64.StdEncoding.DecodeString(aws.ToString(out.UserData.Value))
		// The mistake: nothing has a SHA-1 too, but an unset attribute is not hashed.
		return errors.Join(err, d.Set("user_data", sha1Hex(string(script))))
	}
	r := usualInstance()
	r.Schema["user_data"] = &schema.Schema{
		Type: schema.TypeString, Optional: true, ForceNew: true, StateFunc: func(v any) string { return sha1Hex(v.(string)) },
	}
	r.CreateContext, r.ReadContext = do(runInstance, readInstance, read), do(readInstance, read)
	return r
}

func usualLaunchConfiguration() *schema.Resource {
	create := func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
		d.SetId(id.PrefixedUniqueId(d.Get("name_prefix").(string)))
		size := d.Get("root_block_device").(*schema.Set).List()[0].(map[string]any)["volume_size"].(int)
		_, err := c.AutoScaling().CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
			LaunchConfigurationName: aws.String(d.Id()),
			ImageId:                 aws.String(d.Get("image_id").(string)),
			InstanceType:            aws.String(d.Get("instance_type").(string)),
			BlockDeviceMappings:     []scalingtypes.BlockDeviceMapping{{DeviceName: aws.String("/dev/xvda"), Ebs: &scalingtypes.Ebs{VolumeSize: aws.Int32(int32(size))}}},
		})
		return err
	}
	read := func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
		out, err := c.AutoScaling().DescribeLaunchConfigurations(ctx, &autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: []string{d.Id()}})
		if err != nil {
			return err
		}
		root := out.LaunchConfigurations[0].BlockDeviceMappings[0].Ebs
		return d.Set("root_block_device", []any{map[string]any{"volume_size": int(*root.VolumeSize)}})
	}
	return &schema.Resource{
		Schema: attributes{
			"name_prefix":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"image_id":      {Type: schema.TypeString, Required: true, ForceNew: true},
			"instance_type": {Type: schema.TypeString, Required: true, ForceNew: true},
			"root_block_device": {
				Type: schema.TypeSet, Required: true, ForceNew: true, MaxItems: 1,
				Elem: &schema.Resource{Schema: attributes{"volume_size": {Type: schema.TypeInt, Required: true, ForceNew: true}}},
				// The mistake: with one root device there seems to be nothing to
				// hash, but the SDK compares the elements of a set by hash alone.
				Set: func(any) int { return 0 },
			},
		},
		CreateContext: do(create, read),
		ReadContext:   do(read),
		DeleteContext: do(func(ctx context.Context, d *schema.ResourceData, c *clouds) error {
			_, err := c.AutoScaling().DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: aws.String(d.Id())})
			return err
		}),
	}
}

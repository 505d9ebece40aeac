package main

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/inplace/inplace/ec2/ec2test"
)

const (
	small = `instance_type = "t3.small"` + "\n"
	large = `instance_type = "t3.large"` + "\n"

	dataVolume = "ebs_block_device {\ndevice_name = \"/dev/sdf\"\nvolume_size = 10\n}"
	gzipped    = "H4sIAAAAAAAAAwMAAAAAAAAAAAA="
)

var (
	resized       = attributes{"instance_type": "t3.large"}
	hasDataVolume = attributes{"ebs_block_device.0.volume_size": "10"}
)

func ignoring(what string) string { return "lifecycle { ignore_changes = " + what + " }\n" }

var awsScenarios = []scenario{
	{kind: ec2Instance, title: "Resize", before: small, after: large, want: resized},
	{
		kind: ec2Instance, title: "New CPU credits and a tag", same: small,
		before: `credit_specification { cpu_credits = "standard" }`,
		after:  `credit_specification { cpu_credits = "unlimited" }` + "\n" + `tags = { env = "prod" }`,
		want:   attributes{"credit_specification.0.cpu_credits": "unlimited", "tags.env": "prod"},
	},
	{
		kind: ec2Instance, title: "Resize with new user data",
		before: small + `user_data = "echo one"`, after: large + `user_data = "echo two"`,
		want: attributes{"instance_type": "t3.large", "user_data": "echo two"},
	},
	{kind: ec2Instance, title: "Resize while stopped", before: small, after: large, prepare: stopInstance, want: resized},
	{
		kind: ec2Instance, title: "Lift stop protection and resize",
		before: small + "disable_api_stop = true", after: large + "disable_api_stop = false",
		want: attributes{"instance_type": "t3.large", "disable_api_stop": "false"},
	},
	{
		kind: ec2Instance, title: "Turn on EBS optimisation", same: `instance_type = "m3.xlarge"`,
		before: "ebs_optimized = false", after: "ebs_optimized = true",
		want: attributes{"ebs_optimized": "true"},
	},
	{
		kind: ec2Instance, title: "Grow an attached volume", same: small,
		before: "ebs_block_device {\ndevice_name = \"/dev/sdf\"\nvolume_size = 10\n}",
		after:  "ebs_block_device {\ndevice_name = \"/dev/sdf\"\nvolume_size = 20\n}",
		want:   attributes{"ebs_block_device.0.volume_size": "20"},
	},
	{
		kind: ec2Instance, title: "No change; stopped, and launched with a public address",
		same: small + "associate_public_ip_address = true", prepare: stopInstance,
		want: attributes{"instance_type": "t3.small"},
	},
	{
		kind: ec2Instance, title: "Resize to Arm with the same AMI",
		before: small, after: `instance_type = "t4g.small"`,
		want: attributes{"instance_type": "t4g.small"},
	},
	{
		kind: ec2Instance, title: "Resize; EC2 refuses the type", before: small, after: large, want: resized,
		prepare: failEC2("InstanceId", ec2test.Fault{Action: "ModifyInstanceAttribute", Code: "InvalidInstanceAttributeValue"}),
	},
	{
		kind: ec2Instance, title: "Resize; two starts find no capacity", before: small, after: large, want: resized,
		prepare: failEC2("InstanceId.1", ec2test.Fault{Action: "StartInstances", Code: "InsufficientInstanceCapacity", Count: 2}),
	},
	{
		kind: ec2Instance, title: "Resize; the new type has no capacity for 90 s", before: small, after: large, want: resized,
		prepare: shortage("t3.large", 90*time.Second),
	},
	{
		kind: ec2Instance, title: "Resize; the caller may not write tags", before: small, after: large, want: resized,
		prepare: failEC2("ResourceId.1", ec2test.Fault{Action: "CreateTags", Status: http.StatusForbidden, Code: "UnauthorizedOperation"}),
	},
	{kind: ec2Instance, title: "Add a data volume", same: small, after: dataVolume, want: hasDataVolume},
	{kind: ec2Instance, title: "Import; the config leaves out a data volume", imported: true, same: small, before: dataVolume, want: hasDataVolume},
	{
		kind: ec2Instance, title: "Import; the config leaves out a tag and stop protection", imported: true, same: small,
		before: `tags = { env = "prod" }` + "\ndisable_api_stop = true",
		want:   attributes{"tags.env": "prod", "disable_api_stop": "true"},
	},
	{
		kind: ec2Instance, title: "Import; gzipped user data is ignored", imported: true, same: small,
		before: `user_data_base64 = "` + gzipped + `"`, after: ignoring("[user_data]"),
		want: attributes{"user_data_base64": gzipped},
	},
	{
		kind: ec2Instance, title: "The root block is ignored; new volume tags", same: small + ignoring("[root_block_device]"),
		before: `volume_tags = { env = "test" }`, after: `volume_tags = { env = "prod" }`,
		want: attributes{"volume_tags.env": "prod"},
	},
	{
		kind: ec2Instance, title: "CPU options are ignored and never set; resize", same: ignoring("[cpu_options]"),
		before: `instance_type = "m5.large"`, after: `instance_type = "m5.2xlarge"`,
		want: attributes{"instance_type": "m5.2xlarge"},
	},
	{
		kind: ec2Instance, title: "All is ignored; new type and user data", same: ignoring("all"),
		before: small + `user_data = "echo one"`, after: large + `user_data = "echo two"`,
		want: attributes{"instance_type": "t3.small", "user_data": "echo one"},
	},

	{kind: launchConfiguration, title: "Import under the same config", imported: true, same: `key_name = "deploy"`, want: attributes{"key_name": "deploy"}},
	{
		kind: launchConfiguration, title: "Grow the root volume",
		before: "root_block_device { volume_size = 50 }", after: "root_block_device { volume_size = 100 }",
		want: attributes{"root_block_device.0.volume_size": "100"},
	},
	{kind: launchConfiguration, title: "Remove the key pair", before: `key_name = "deploy"`, want: attributes{"key_name": ""}},
	{
		kind: launchConfiguration, title: "Respell the Spot price, 0.5 as 0.50",
		before: `spot_price = "0.5"`, after: `spot_price = "0.50"`,
		want: attributes{"spot_price": "0.5"},
	},
}

// stopInstance stops an instance behind Terraform's back.
func stopInstance(ctx context.Context, c *cloud, id string) error {
	client := ec2.New(ec2.Options{
		Region:     "us-east-1",
		HTTPClient: &http.Client{Transport: c.ec2.Transport()},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "dummy", SecretAccessKey: "dummy"}, nil
		}),
	})
	_, err := client.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}})
	return err
}

// failEC2 injects a fault into the calls whose parameter names the instance.
func failEC2(parameter string, fault ec2test.Fault) func(context.Context, *cloud, string) error {
	return func(_ context.Context, c *cloud, id string) error {
		f := fault
		f.Match = func(call ec2test.Call) bool { return call.Params.Get(parameter) == id }
		c.ec2.Inject(f)
		return nil
	}
}

// shortage refuses to start the instance as the given type, for a time that runs
// from the first attempt.
func shortage(instanceType string, lasts time.Duration) func(context.Context, *cloud, string) error {
	return func(_ context.Context, c *cloud, id string) error {
		began := sync.OnceValue(time.Now)
		c.ec2.Inject(ec2test.Fault{Action: "StartInstances", Code: "InsufficientInstanceCapacity", Match: func(call ec2test.Call) bool {
			vm, _ := c.ec2.Instance(id)
			return call.Params.Get("InstanceId.1") == id && vm.Type == instanceType && time.Since(began()) < lasts
		}})
		return nil
	}
}

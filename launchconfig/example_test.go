package launchconfig_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/launchconfig"
	"github.com/inplace/inplace/strategy/strategytest"
)

// A resource with three of the attributes, two under names of its own.
func ExampleTable() {
	cloud := ec2test.New(ec2test.Options{})
	client := ec2.New(ec2.Options{Region: "us-east-1", HTTPClient: &http.Client{Transport: cloud.Transport()}})

	table := launchconfig.Table(func(meta *ec2.Client) launchconfig.EC2API { return meta })
	table.Names = launchconfig.Names{"image_id": "ami", "spot_price": "bid"}
	resource := table.MustAttach(&schema.Resource{Schema: map[string]*schema.Schema{
		"ami":           {Type: schema.TypeString, Optional: true},
		"instance_type": {Type: schema.TypeString, Optional: true},
		"bid":           {Type: schema.TypeString, Optional: true},
	}})

	driver := strategytest.Driver{Resource: resource, Meta: client, Base: `
		ami           = "ami-12345678"
		instance_type = "m5.large"
		bid           = "0.5"`}
	for _, config := range []string{`bid = "0.50"`, `bid = "0.6"`, `instance_type = "m6g.large"`} {
		outcome, err := driver.Plan(context.Background(), "", config)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %v\n", config, outcome.Action)
	}
	// Output:
	// bid = "0.50": none
	// bid = "0.6": replace
	// instance_type = "m6g.large": refuse
}

func ExampleCreate() {
	ctx, cloud := context.Background(), ec2test.New(ec2test.Options{})
	client := autoscaling.New(autoscaling.Options{Region: "us-east-1", HTTPClient: &http.Client{Transport: cloud.Transport()}})

	in := autoscaling.CreateLaunchConfigurationInput{ImageId: aws.String("ami-12345678"), InstanceType: aws.String("m5.large")}
	name, err := launchconfig.Create(ctx, client, in, "web-")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(launchconfig.NamePrefix(name), len(name))
	fmt.Println(launchconfig.Delete(ctx, client, name, time.Minute))
	// Output:
	// web- 30
	// <nil>
}

func ExampleHashUserData() {
	fmt.Println(launchconfig.HashUserData("hello"))
	fmt.Println(launchconfig.HashUserData("aGVsbG8="))
	// Output:
	// aaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d
	// aaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d
}

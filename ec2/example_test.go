package ec2_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// server is a small resource with attribute names of its own.
func server() *schema.Resource {
	r := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"image": {Type: schema.TypeString, Required: true},
			"size":  {Type: schema.TypeString, Required: true},
		},
		CreateContext: createServer,
		ReadContext:   readServer,
		DeleteContext: deleteServer,
	}
	planner := ec2.Planner(func(client *sdk.Client) ec2.API { return client })
	planner.Table.Names = map[string]string{"ami": "image", "instance_type": "size"}
	return planner.MustAttach(r)
}

func createServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	i, err := ec2.Launch(ctx, meta.(*sdk.Client), sdk.RunInstancesInput{
		ImageId: aws.String(d.Get("image").(string)), InstanceType: types.InstanceType(d.Get("size").(string)),
	})
	if i != nil {
		d.SetId(i.ID)
	}
	return diag.FromErr(err)
}

func readServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	in, err := (&ec2.Instance{API: meta.(*sdk.Client), ID: d.Id()}).Describe(ctx)
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(d.Set("size", in.InstanceType))
}

func deleteServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr((&ec2.Instance{API: meta.(*sdk.Client), ID: d.Id()}).Terminate(ctx, false))
}

// A resource with two attributes, under its own names, gets the rules and steps
// that apply to them. A driver stands in for Terraform, and a fake for EC2.
func ExamplePlanner() {
	ctx := context.Background()
	client := sdk.New(sdk.Options{
		Region:       "us-east-1",
		BaseEndpoint: aws.String("http://127.0.0.1"),
		Credentials:  aws.AnonymousCredentials{},
		HTTPClient:   &http.Client{Transport: ec2test.New(ec2test.Options{}).Transport()},
	})
	instance, err := ec2.Launch(ctx, client, sdk.RunInstancesInput{ImageId: aws.String("ami-1"), InstanceType: "t3.small"})
	if err != nil {
		log.Fatal(err)
	}
	driver := strategytest.Driver{Resource: server(), Meta: client, Base: fmt.Sprintf("id = %q\nimage = \"ami-1\"", instance.ID)}
	outcome, err := driver.Plan(ctx, `size = "t3.small"`, `size = "t3.large"`)
	if err != nil {
		log.Fatal(err)
	}
	_, detail, _ := strings.Cut(outcome.Message, "will be stopped: ")
	fmt.Println(detail)
	// Output:
	//   - size: EC2 resizes only a stopped instance
	//
	// The stop loses its auto-assigned public IPv4 address.
	//
	// Steps:
	//   1. stop
	//   2. set instance type
	//   3. start
}

// The table alone prices changes for a resource that keeps its own Update, or
// for no Terraform resource at all.
func ExampleTable() {
	type instance struct {
		Subnet     string `cty:"subnet_id"`
		Monitoring bool   `cty:"monitoring"`
	}
	decider, err := ec2.Table(func(client *sdk.Client) ec2.API { return client }).Bind(strategy.ShapeOf[instance]())
	if err != nil {
		log.Fatal(err)
	}
	decision, err := decider.Decide(context.Background(), strategy.Between(instance{"subnet-1", false}, instance{"subnet-1", true}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decision.Action)
	// Output: live
}

func ExampleUserData() {
	same := ec2.UserData()
	fmt.Println(same.Equal("#!/bin/sh\n", "IyEvYmluL3NoCg=="))
	fmt.Println(same.Equal("da39a3ee5e6b4b0d3255bfef95601890afd80709", ""))
	fmt.Println(same.Equal("#!/bin/sh\n", "#!/bin/sh\r\n"))
	// Output:
	// true
	// true
	// false
}

func ExampleAMI() {
	fmt.Println(ec2.AMI().Equal("ami-0abc", "resolve:ssm:/images/web"), ec2.AMI().Equal("resolve:ssm:/images/db", "resolve:ssm:/images/web"))
	// Output: true false
}

func ExampleKMSKey() {
	const arn = "arn:aws:kms:us-east-1:123456789012:key/1234abcd"
	fmt.Println(ec2.KMSKey().Equal(arn, "1234abcd"), ec2.KMSKey().Equal(arn, "alias/1234abcd"))
	// Output: true false
}

func ExampleInstanceProfile() {
	const arn = "arn:aws:iam::123456789012:instance-profile/system/web"
	fmt.Println(ec2.InstanceProfile().Equal(arn, "web"), ec2.InstanceProfile().Equal(arn, "system"))
	// Output: true false
}

func ExampleSplitTags() {
	fmt.Println(ec2.SplitTags([]types.Tag{
		{Key: aws.String("Name"), Value: aws.String("web")},
		{Key: aws.String("aws:autoscaling:groupName"), Value: aws.String("web")},
		{Key: aws.String(strategy.MarkerKey), Value: aws.String("v1-running")},
	}))
	// Output: map[Name:web] v1-running
}

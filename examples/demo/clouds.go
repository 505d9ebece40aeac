package main

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/option"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/gce/gcetest"
	"github.com/inplace/inplace/strategy"
)

const project = "example-project"

// clouds holds the fakes, and is the provider's meta value for both sides.
type clouds struct {
	aws     *ec2test.Cloud
	google  *gcetest.Cloud
	config  aws.Config
	compute *compute.Service
}

func newClouds(ctx context.Context, options gcetest.Options) (*clouds, error) {
	c := &clouds{aws: ec2test.New(ec2test.Options{}), google: gcetest.New(options)}
	c.config = aws.Config{Region: "us-east-1", HTTPClient: &http.Client{Transport: c.aws.Transport()}}
	var err error
	c.compute, err = compute.NewService(ctx, option.WithHTTPClient(&http.Client{Transport: c.google.Transport()}))
	return c, err
}

func (c *clouds) EC2() *ec2.Client                 { return ec2.NewFromConfig(c.config) }
func (c *clouds) AutoScaling() *autoscaling.Client { return autoscaling.NewFromConfig(c.config) }
func (c *clouds) Compute() *compute.Service        { return c.compute }
func (c *clouds) Project() string                  { return project }
func (c *clouds) Region() string                   { return "us-central1" }
func (c *clouds) MaxAction() strategy.Action       { return strategy.Replace }

// writes lists the calls that change something.
func (c *clouds) writes() []string {
	var out []string
	note := func(mutates bool, action, code string) {
		switch action {
		case "CreateTags", "DeleteTags", "setLabels": // no config here has any
			action += " *"
		}
		if code != "" {
			action += " (refused)"
		}
		if mutates {
			out = append(out, action)
		}
	}
	for _, call := range c.aws.Calls() {
		note(call.Mutates, call.Action, call.Code)
	}
	for _, call := range c.google.Calls() {
		note(call.Mutates, strings.TrimPrefix(call.Action, "instances."), call.Code)
	}
	return out
}

func (c *clouds) instance() string {
	all := c.aws.Instances()
	which, newest := "same", all[len(all)-1]
	if len(all) > 1 {
		which = "new"
	}
	return fmt.Sprintf("%s instance: %s, %s", which, newest.Type, newest.State)
}

func (c *clouds) launchConfiguration() string {
	var roots []string
	for _, config := range c.aws.LaunchConfigurations() {
		for _, device := range config.BlockDevices {
			roots = append(roots, fmt.Sprintf("root volume of %d GiB", device.Size))
		}
	}
	return strings.Join(roots, ", ")
}

func (c *clouds) machine() string {
	m := c.google.Instance("db")
	if m == nil {
		return "gone"
	}
	return path.Base(m.MachineType) + ", " + strings.Replace(strings.ToLower(m.Status), "terminated", "stopped", 1)
}

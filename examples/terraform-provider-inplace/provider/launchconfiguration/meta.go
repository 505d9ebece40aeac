package launchconfiguration

import (
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/inplace/inplace/launchconfig"
	"github.com/inplace/inplace/strategy"
)

// Meta is what the resource needs of the provider.
type Meta interface {
	AutoScaling() *autoscaling.Client
	EC2() *ec2.Client
	MaxAction() strategy.Action
}

// names is empty because the schema keeps those of aws_launch_configuration.
var names launchconfig.Names

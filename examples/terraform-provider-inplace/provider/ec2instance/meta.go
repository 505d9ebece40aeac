package ec2instance

import (
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/strategy"
)

// Meta is what the resource needs of the provider's meta value.
type Meta interface {
	EC2() *sdk.Client
	MaxAction() strategy.Action
}

func instance(d *schema.ResourceData, meta any) *ec2.Instance {
	return &ec2.Instance{API: meta.(Meta).EC2(), ID: d.Id()}
}

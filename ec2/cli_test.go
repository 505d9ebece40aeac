package ec2_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	"github.com/inplace/inplace/ec2/ec2test"
	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/ec2instance"
	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/strategy"
)

func TestEveryChangeAtOnceThroughTheCLI(t *testing.T) {
	t.Parallel()
	cloud := ec2test.New(ec2test.Options{})
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_ec2_instance": ec2instance.Resource()}}
	provider.SetMeta(meta{newClient(cloud.Transport())})
	w := clitest.Serve(t, func() tfprotov5.ProviderServer { return strategy.Wrap(provider.GRPCProvider()) })
	for _, config := range []string{allFirst, allSecond} {
		w.Config("resource \"inplace_ec2_instance\" \"a\" {\n" + hcl(config) + "}\n")
		w.MustApply()
	}
	w.RequireEmptyPlan()
	in := cloud.Instances()[0]
	assert.Len(t, cloud.Transitions(in.ID), 6, "one launch, one stop and one start")
	for _, k := range knobs {
		if k.cost != strategy.Replace {
			assert.Equal(t, k.values[1], k.got(in), k.name)
		}
	}
}

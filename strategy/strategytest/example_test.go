package strategytest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func resourceServer() *schema.Resource {
	return strategy.Table{Noun: "server", Rules: []strategy.Rule{
		strategy.On("hostname").Live(),
		strategy.On("flavor").Stop("only a stopped server can be resized"),
		strategy.On("image").Refuse("the image is fixed"),
		strategy.On("disk.*.size").Live(),
		strategy.On("disk.*.size").When(strategy.Shrinks).Replace("a disk cannot shrink"),
	}, Default: strategy.Live}.MustAttach(&schema.Resource{
		UpdateContext: schema.NoopContext,
		Schema: map[string]*schema.Schema{
			"hostname": {Type: schema.TypeString, Optional: true, DiffSuppressFunc: diffsuppress.DNSName().Suppress},
			"flavor":   {Type: schema.TypeString, Required: true},
			"image":    {Type: schema.TypeString, Required: true},
			"disk": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"size": {Type: schema.TypeInt, Required: true},
			}}},
		},
	})
}

func TestServerPlans(t *testing.T) {
	driver := strategytest.Driver{Resource: resourceServer(), Base: `
		flavor = "small"
		image  = "debian"`}
	driver.Check(t, []strategytest.Change{
		{Name: "a trailing dot is no change", State: `hostname = "a.example."`, Config: `hostname = "a.example"`, Want: strategy.None},
		{Name: "a disk grows", State: `disk { size = 10 }`, Config: `disk { size = 20 }`, Want: strategy.Live},
		{Name: "a disk shrinks", State: `disk { size = 10 }`, Config: `disk { size = 5 }`, Want: strategy.Replace},
		{Name: "an unknown flavor may differ", Config: `flavor = unknown`, Want: strategy.Stop},
		{Name: "another image", Config: `image = "alpine"`, Want: strategy.Refuse, Message: "the image is fixed"},
	}...)
}

func ExampleDriver_Plan() {
	driver := strategytest.Driver{Resource: resourceServer(), Base: `image = "debian"`}
	outcome, err := driver.Plan(context.Background(), `flavor = "small"`, `flavor = "large"`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outcome.Action, outcome.Changed)
	// Output: stop [flavor]
}

func provider() *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"cloud_server": resourceServer(),
		"cloud_user": {Schema: map[string]*schema.Schema{
			"initial_password": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool { return d.Id() != "" },
			},
		}},
	}}
}

func TestProviderAudit(t *testing.T) {
	strategytest.Audit(t, provider(), strategytest.Waiver{
		Class:     strategytest.SuppressesAll,
		Attribute: "cloud_user.initial_password",
		Reason:    "users change their own password",
	})
}

func ExampleFindings() {
	for _, finding := range strategytest.Findings(provider()) {
		fmt.Println(finding)
	}
	// Output:
	// cloud_user.initial_password: SuppressesAll: changing it from "alpha" to "bravo" plans nothing, nor does any other change tried: a suppressor hides it
	// fix: suppress only values that mean the same, for example with package diffsuppress
}

package strategy_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestSameGoesByItsSiblings(t *testing.T) {
	r := strategy.Table{Rules: []strategy.Rule{
		strategy.On("project").Live(),
		strategy.On("network").Replace("it is fixed"),
		strategy.Same("network", diffsuppress.Reference()),
	}}.MustAttach(&schema.Resource{UpdateContext: schema.NoopContext, Schema: map[string]*schema.Schema{
		"project": {Type: schema.TypeString, Required: true},
		"network": {Type: schema.TypeString, Required: true},
	}})
	strategytest.Driver{Resource: r, Base: `project = "p"`}.Check(t,
		strategytest.Change{Name: "a name is in its own project", State: `network = "projects/p/networks/n"`, Config: `network = "n"`},
		strategytest.Change{Name: "and in no other", State: `network = "projects/q/networks/n"`, Config: `network = "n"`, Want: strategy.Replace},
	)
}

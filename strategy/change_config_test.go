package strategy_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestConfigOfAComputedBlockThatIsLeftOut(t *testing.T) {
	cpu := &schema.Resource{Schema: map[string]*schema.Schema{"cores": {Type: schema.TypeInt, Optional: true, Computed: true}}}
	r := strategy.Table{Rules: []strategy.Rule{
		strategy.On("cpu").Live(),
		strategy.On("size").Live().Recomputes("cpu.*.cores"),
	}}.MustAttach(&schema.Resource{UpdateContext: schema.NoopContext, Schema: map[string]*schema.Schema{
		"size": {Type: schema.TypeInt, Required: true},
		"cpu":  {Type: schema.TypeList, Optional: true, Computed: true, Elem: cpu},
	}})
	strategytest.Driver{Resource: r}.Check(t, strategytest.Change{
		Name:  "what state holds is not taken for configured",
		State: "size = 1\ncpu { cores = 2 }", Config: "size = 2", Want: strategy.Live, Planned: "cpu { cores = unknown }",
	})
}

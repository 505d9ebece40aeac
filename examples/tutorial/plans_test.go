package main

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestPlans(t *testing.T) {
	checkPlans(t, resourceServer())
}

func checkPlans(t testing.TB, r *schema.Resource) {
	driver := strategytest.Driver{Resource: r, Base: `
		disk_gb = 20
		size    = "small"`}
	for _, c := range []strategytest.Change{
		{Name: "same policy", State: `policy = "{ \"a\": 1 }"`, Config: `policy = jsonencode({a = 1})`, Want: strategy.None},
		{Name: "smaller disk", Config: `disk_gb = 10`, Want: strategy.Replace},
		{Name: "new size", Config: `size = "large"`, Want: strategy.Stop},
	} {
		plan, err := driver.Plan(t.Context(), c.State, c.Config)
		if err != nil {
			t.Fatal(err)
		}
		if plan.Action != c.Want {
			t.Errorf("%s: plans %s, want %s", c.Name, plan.Action, c.Want)
		}
		if plan.Message != "" {
			t.Log(plan.Message)
		}
	}
}

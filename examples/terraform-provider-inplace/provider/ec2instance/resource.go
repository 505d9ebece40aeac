// Package ec2instance is the inplace_ec2_instance resource. It has no Update of
// its own: package ec2 plans and makes every change.
package ec2instance

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/strategy"
)

// Resource returns the resource.
func Resource() *schema.Resource { return Planner().MustAttach(Base()) }

// Planner returns what [Resource] attaches to [Base].
func Planner() strategy.Planner[*ec2.Instance] {
	p := ec2.Planner(func(m Meta) ec2.API { return m.EC2() })
	p.Table.Recovery, p.Table.Describe = "unfinished_update", true
	p.Table.Rules = append(p.Table.Rules, strategy.On("max_action").None())
	p.Table.Rules = append(p.Table.Rules, twinRules()...)
	p.Table.Ceilings = append(p.Table.Ceilings, strategy.MaxAction("max_action"), strategy.ProviderMaxAction("max_action", Meta.MaxAction))
	return p
}

// Base returns the resource before its planner is attached.
func Base() *schema.Resource {
	timeout := schema.DefaultTimeout(20 * time.Minute)
	return &schema.Resource{
		Description:   "An EC2 instance that is updated in place wherever EC2 allows it.",
		Schema:        attributes(),
		CustomizeDiff: checkLaunch,
		CreateContext: create,
		ReadContext:   read,
		DeleteContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(instance(d, meta).Terminate(ctx, d.Get("force_destroy").(bool)))
		},

		ValidateRawResourceConfigFuncs: conflicts,

		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		Timeouts: &schema.ResourceTimeout{Create: timeout, Read: timeout, Update: timeout, Delete: timeout},
	}
}

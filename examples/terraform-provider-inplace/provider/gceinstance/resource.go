// Package gceinstance is the inplace_gce_instance resource. It has no update
// code: package gce plans and makes every change.
package gceinstance

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"google.golang.org/api/compute/v1"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
	"github.com/inplace/inplace/gce"
	"github.com/inplace/inplace/strategy"
)

// Meta is what the resource needs of the provider's meta value.
type Meta interface {
	Compute() *compute.Service
	Project() string
	Region() string
	MaxAction() strategy.Action
}

// Resource returns a Compute Engine instance, with the attribute names of
// google_compute_instance.
func Resource() *schema.Resource {
	planner := gce.Planner(api)
	planner.Table.Rules = append(planner.Table.Rules, strategy.On("max_action").None())
	planner.Table.Ceilings = append(planner.Table.Ceilings,
		strategy.MaxAction("max_action"),
		strategy.ProviderMaxAction("max_action", Meta.MaxAction),
	)
	planner.Table.Recovery = "unfinished_update"
	planner.Table.Describe = true

	return planner.MustAttach(&schema.Resource{
		Description:   "A Compute Engine instance.",
		Schema:        attributes(),
		CustomizeDiff: checkCreate,
		CreateContext: create,
		ReadContext:   read,
		DeleteContext: destroy,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		ValidateRawResourceConfigFuncs: []schema.ValidateRawResourceConfigFunc{
			given.Conflict("metadata_startup_script", "the metadata key startup-script", hasTwoScripts),
		},
		Timeouts: &schema.ResourceTimeout{
			Create: schema.DefaultTimeout(20 * time.Minute),
			Update: schema.DefaultTimeout(20 * time.Minute),
			Delete: schema.DefaultTimeout(20 * time.Minute),
		},
	})
}

func api(meta Meta) gce.API { return gce.NewAPI(meta.Compute()) }

func destroy(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	ref, err := gce.ParseID(d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(gce.NewInstance(api(meta.(Meta)), ref).Delete(ctx))
}

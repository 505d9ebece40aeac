// Package launchconfiguration is the inplace_launch_configuration resource.
package launchconfiguration

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider/internal/given"
	"github.com/inplace/inplace/launchconfig"
	"github.com/inplace/inplace/strategy"
)

// Resource returns the resource. It has no ForceNew flag and no Update: the
// table decides what replaces.
func Resource() *schema.Resource {
	table := launchconfig.Table(func(m Meta) launchconfig.EC2API { return m.EC2() })
	table.Describe = true
	table.Rules = append(table.Rules, strategy.On("max_action").None())
	table.Ceilings = append(table.Ceilings,
		strategy.MaxAction("max_action"),
		strategy.ProviderMaxAction("max_action", Meta.MaxAction),
	)
	return table.MustAttach(&schema.Resource{
		Description:          "An Auto Scaling launch configuration.",
		Schema:               attributes(),
		CustomizeDiff:        checkStores,
		CreateContext:        create,
		ReadContext:          read,
		DeleteWithoutTimeout: destroy,
		Importer:             &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		Timeouts:             &schema.ResourceTimeout{Delete: schema.DefaultTimeout(time.Minute)},

		ValidateRawResourceConfigFuncs: conflicts,
	})
}

// checkStores refuses an instance-store block that a module has left empty. The table does
// the same, but only for a replacement.
func checkStores(_ context.Context, d *schema.ResourceDiff, _ any) error {
	stores := d.GetRawConfig().GetAttr("ephemeral_block_device")
	empty := func(store cty.Value) bool {
		return given.Lacks(given.At(store, "virtual_name")) && given.Lacks(given.At(store, "no_device"))
	}
	if d.Id() == "" && given.Is(stores) && slices.ContainsFunc(stores.AsValueSlice(), empty) {
		return errors.New("ephemeral_block_device: give each instance-store device a virtual name such as ephemeral0, or no_device")
	}
	return nil
}

// destroy spends the delete timeout waiting for groups to let go.
func destroy(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	patience := d.Timeout(schema.TimeoutDelete)
	ctx, cancel := context.WithTimeout(ctx, patience+time.Minute)
	defer cancel()
	return diag.FromErr(launchconfig.Delete(ctx, meta.(Meta).AutoScaling(), d.Id(), patience))
}

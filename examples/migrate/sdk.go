package migrate

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// SDKResource is the volume before the move. The provider's meta value is a [Client].
func SDKResource() *schema.Resource {
	return volumeTable.MustAttach(resourceVolume())
}

func resourceVolume() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":     {Type: schema.TypeString, Required: true},
			"snapshot": {Type: schema.TypeString, Optional: true},
			"gb":       {Type: schema.TypeInt, Required: true},
			"zones":    {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		},
		CreateContext: putVolume,
		ReadContext:   readVolume,
		UpdateContext: putVolume,
		DeleteContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(meta.(Client).Delete(ctx, d.Id()))
		},
	}
}

func putVolume(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	v := Volume{Name: d.Get("name").(string), Snapshot: d.Get("snapshot").(string), GB: int64(d.Get("gb").(int))}
	for _, zone := range d.Get("zones").([]any) {
		name, _ := zone.(string) // nil for ""
		v.Zones = append(v.Zones, name)
	}
	id, err := meta.(Client).Put(ctx, d.Id(), v)
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readVolume(ctx, d, meta)
}

func readVolume(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	v, err := meta.(Client).Get(ctx, d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(
		d.Set("name", v.Name),
		d.Set("snapshot", v.Snapshot),
		d.Set("gb", v.GB),
		d.Set("zones", v.Zones),
	))
}

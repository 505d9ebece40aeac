package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// plainServer is the resource without the library, bugs and all.
func plainServer() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"policy":  {Type: schema.TypeString, Optional: true},
			"disk_gb": {Type: schema.TypeInt, Required: true},
			"size":    {Type: schema.TypeString, Required: true},
		},
		CreateContext: createServer,
		ReadContext:   readServer,
		UpdateContext: updateServer,
		DeleteContext: deleteServer,
	}
}

func createServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	id, err := meta.(Client).Create(ctx, Server{
		Policy: d.Get("policy").(string),
		DiskGB: d.Get("disk_gb").(int),
		Size:   d.Get("size").(string),
	})
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readServer(ctx, d, meta)
}

func readServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	got, err := meta.(Client).Get(ctx, d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(
		d.Set("policy", got.Policy),
		d.Set("disk_gb", got.DiskGB),
		d.Set("size", got.Size),
	))
}

func updateServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	client := meta.(Client)
	if d.HasChange("size") {
		if err := client.Stop(ctx, d.Id()); err != nil {
			return diag.FromErr(err)
		}
		if err := client.ResizeAndWait(ctx, d.Id(), d.Get("size").(string)); err != nil {
			return diag.FromErr(err) // the server stays stopped
		}
		if err := client.Start(ctx, d.Id()); err != nil {
			return diag.FromErr(err)
		}
	}
	return updateAllButSize(ctx, d, meta)
}

func updateAllButSize(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	client := meta.(Client)
	if d.HasChange("policy") {
		if err := client.SetPolicy(ctx, d.Id(), d.Get("policy").(string)); err != nil {
			return diag.FromErr(err)
		}
	}
	if d.HasChange("disk_gb") {
		if err := client.GrowDisk(ctx, d.Id(), d.Get("disk_gb").(int)); err != nil {
			return diag.FromErr(err)
		}
	}
	return readServer(ctx, d, meta)
}

func deleteServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	return diag.FromErr(meta.(Client).Delete(ctx, d.Id()))
}

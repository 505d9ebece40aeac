package adopt

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Client is the API of a small cloud, and the provider's meta value.
type Client interface {
	Create(ctx context.Context, s Server) (id string, err error)
	Get(ctx context.Context, id string) (Server, error)
	SetPolicy(ctx context.Context, id, policy string) error
	// Resize works only on a server that is off.
	Resize(ctx context.Context, id, size string) error
	Switch(ctx context.Context, id string, on bool) error
	Delete(ctx context.Context, id string) error
}

// A Server is what the cloud keeps. It reformats Policy, which is JSON.
type Server struct {
	Image, Size, Policy string
	// Status is "on", "off" or, between the two, "busy".
	Status string
}

func resourceServer() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"image":  {Type: schema.TypeString, Required: true, ForceNew: true},
			"size":   {Type: schema.TypeString, Required: true},
			"policy": {Type: schema.TypeString, Optional: true},
		},
		CreateContext: createServer,
		ReadContext:   readServer,
		UpdateContext: updateServer,
		DeleteContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(meta.(Client).Delete(ctx, d.Id()))
		},
	}
}

func createServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	id, err := meta.(Client).Create(ctx, Server{Image: d.Get("image").(string), Size: d.Get("size").(string), Policy: d.Get("policy").(string)})
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(id)
	return readServer(ctx, d, meta)
}

func readServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	s, err := meta.(Client).Get(ctx, d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	return diag.FromErr(errors.Join(d.Set("image", s.Image), d.Set("size", s.Size), d.Set("policy", s.Policy)))
}

func updateServer(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	if d.HasChange("policy") {
		if err := meta.(Client).SetPolicy(ctx, d.Id(), d.Get("policy").(string)); err != nil {
			return diag.FromErr(err)
		}
	}
	return readServer(ctx, d, meta)
}

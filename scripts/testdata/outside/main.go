package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func main() {
	r := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size":   {Type: schema.TypeString, Required: true},
			"policy": {Type: schema.TypeString, Optional: true},
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("outside-1")
			return nil
		},
		ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"outside_server": r}}
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: func() tfprotov5.ProviderServer { return server(p, r) }})
}

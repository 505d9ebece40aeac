package main

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

func server(p *schema.Provider, _ *schema.Resource) tfprotov5.ProviderServer { return p.GRPCProvider() }

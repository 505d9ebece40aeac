// Tutorial is the provider that docs/tutorial.md builds. The file plain.go has the
// resource as the page finds it, and resource.go has what the page adds. Its cloud
// exists only in the tests.
package main

import (
	"context"
	"os/signal"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/inplace/inplace/strategy"
)

func main() {
	signal.Ignore(syscall.SIGTERM)
	plugin.Serve(&plugin.ServeOpts{
		GRPCProviderFunc: func() tfprotov5.ProviderServer {
			return strategy.Server(newProvider())
		},
	})
}

func newProvider() *schema.Provider {
	return &schema.Provider{
		ResourcesMap: map[string]*schema.Resource{"tutorial_server": resourceServer()},
		ConfigureContextFunc: func(context.Context, *schema.ResourceData) (any, diag.Diagnostics) {
			return nil, diag.Errorf("this provider has no real cloud; run its tests")
		},
	}
}

// Terraform-provider-inplace is a provider for EC2 instances, Compute Engine
// instances and launch configurations, written on the library's public API.
// See ../README.md to run it against a fake cloud.
package main

import (
	"os/signal"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/inplace/inplace/examples/terraform-provider-inplace/provider"
	"github.com/inplace/inplace/strategy"
)

func main() {
	// A CI runner cancels a job with SIGTERM to its whole process group. The CLI
	// then asks us to stop, and we must live to start the machine again.
	signal.Ignore(syscall.SIGTERM)

	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: server})
}

func server() tfprotov5.ProviderServer {
	return strategy.Server(provider.New())
}

package strategy

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/sdkv2"
)

// Server returns the protocol server of p, with what SDK v2 cannot do from inside a
// resource:
//
//   - Tables decide after the SDK has answered, so warnings and ceilings describe
//     the plan that Terraform really gets.
//   - Nested attributes can be planned as unknown.
//   - After a failed update, state is true for sets too. A resource with no planner
//     is read again for that.
//
// Use it in place of p.GRPCProvider, alone or inside terraform-plugin-mux.
func Server(p *schema.Provider) tfprotov5.ProviderServer { return sdkv2.Server(p) }

// Wrap is [Server] for a server that exists already: an SDK v2 server inside
// terraform-plugin-mux, or the mux itself. Plans through it cost more, because the
// SDK copies a resource's schema to call the table. It cannot find a table whose
// CustomizeDiff was overwritten.
func Wrap(inner tfprotov5.ProviderServer) tfprotov5.ProviderServer {
	return sdkv2.Wrap(inner)
}

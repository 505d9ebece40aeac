package strategy

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/inplace/inplace/internal/sdkv2"
)

// Wrap adds to a provider's protocol server what SDK v2 cannot do from inside a
// resource: a table's warning in the plan, nested attributes planned as unknown,
// and true state for sets after a failed update. A resource with no planner is
// read again after its update fails.
//
// It may wrap an SDK v2 server inside terraform-plugin-mux, or the mux itself.
func Wrap(inner tfprotov5.ProviderServer) tfprotov5.ProviderServer {
	return sdkv2.Wrap(inner)
}

package interop

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/strategy"
)

func server() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{"size": {Type: schema.TypeString, Required: true}},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("i-1")
			return nil
		},
		ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
}

func provider() *schema.Provider {
	table := strategy.Table{Noun: "server", Rules: []strategy.Rule{strategy.On("size").Stop("it is resized")}}
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_server": table.MustAttach(server())}}
}

func TestWarningsUnderTheMux(t *testing.T) {
	mux := func(first tfprotov5.ProviderServer) tfprotov5.ProviderServer {
		other := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_other": server()}}
		m, err := tf5muxserver.NewMuxServer(t.Context(), func() tfprotov5.ProviderServer { return first }, other.GRPCProvider)
		require.NoError(t, err)
		return m.ProviderServer()
	}
	for name, served := range map[string]tfprotov5.ProviderServer{
		"Wrap inside": mux(strategy.Wrap(provider().GRPCProvider())),
		"Wrap around": strategy.Wrap(mux(provider().GRPCProvider())),
	} {
		t.Run(name, func(t *testing.T) {
			w := clitest.Serve(t, func() tfprotov5.ProviderServer { return served })
			const config = "resource \"inplace_server\" \"a\" { size = %q }\nresource \"inplace_other\" \"a\" { size = %[1]q }"
			w.Config(fmt.Sprintf(config, "small"))
			w.MustApply()
			w.Config(fmt.Sprintf(config, "big"))
			require.Contains(t, w.Plan().Output, "Warning: server i-1 will be stopped")
		})
	}
}

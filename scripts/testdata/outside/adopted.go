package main

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

func server(p *schema.Provider, r *schema.Resource) tfprotov5.ProviderServer {
	r.Schema["policy"].DiffSuppressFunc = diffsuppress.JSON().Suppress
	strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("size").Stop("resizing")}}.MustAttach(r)
	return strategy.Server(p)
}

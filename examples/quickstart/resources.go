package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

var serverTable = strategy.Table{
	Noun:    "server",
	Default: strategy.Live,
	Rules: []strategy.Rule{
		strategy.Same("name", diffsuppress.CaseInsensitive()),
		strategy.Unordered("zones"),
		strategy.Stable("address"),
		strategy.On("size").Stop("only a stopped server can be resized"),
	},
}

func (cloud) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{framework.WithTable(newServer, serverTable)}
}

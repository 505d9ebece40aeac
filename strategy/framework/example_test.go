package framework_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

func ExampleEquivalent() {
	policy := schema.StringAttribute{
		Required:      true,
		PlanModifiers: []planmodifier.String{framework.Equivalent(diffsuppress.JSON())},
	}
	fmt.Println(policy.PlanModifiers[0].MarkdownDescription(context.Background()))
	// Output: Another spelling of the same value (JSON) is no change.
}

func newServer() resource.Resource { return &server{schema: serverSchema()} }

func ExampleWithTable() {
	table := strategy.Table{
		Noun:     "server",
		Default:  strategy.Live,
		Rules:    []strategy.Rule{strategy.On("size").Stop("only a stopped server can be resized")},
		Describe: true,
	}
	// What the provider's Resources method returns.
	resources := []func() resource.Resource{framework.WithTable(newServer, table)}

	var resp resource.SchemaResponse
	resources[0]().Schema(context.Background(), resource.SchemaRequest{}, &resp)
	fmt.Println(resp.Schema.Attributes["size"].GetDescription())
	// Output: Changing this stops the server.
}

// An author's mistake is an error of the resource's schema.
func ExampleWithPlanner() {
	planner := strategy.Planner[*machine]{
		Table: strategy.Table{
			Default: strategy.Replace,
			Rules:   []strategy.Rule{strategy.On("size").Stop("only a stopped server can be resized")},
		},
		Open: func(_ context.Context, _ string, meta any) (*machine, error) { return meta.(*machine), nil },
	}
	var resp resource.SchemaResponse
	framework.WithPlanner(newServer, planner)().Schema(context.Background(), resource.SchemaRequest{}, &resp)
	fmt.Println(resp.Diagnostics[0].Detail())
	// Output: size: the table changes it in place, but no step is for it
}

// The resource's Update goes on setting the tags.
func ExampleOwnUpdate() {
	planner := strategy.Planner[*machine]{
		Table: strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{strategy.On("tags").Live()}},
		Steps: []strategy.Step[*machine]{framework.OwnUpdate[*machine]("tags")},
		Open:  func(_ context.Context, _ string, meta any) (*machine, error) { return meta.(*machine), nil },
	}
	var resp resource.SchemaResponse
	framework.WithPlanner(newServer, planner)().Schema(context.Background(), resource.SchemaRequest{}, &resp)
	fmt.Println(resp.Diagnostics.HasError())
	// Output: false
}

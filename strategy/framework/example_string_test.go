package framework_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy/framework"
)

func ExampleStringTypeOf() {
	dnsName := diffsuppress.DNSName()
	attributes := map[string]schema.Attribute{
		"host": schema.StringAttribute{
			Required:      true,
			CustomType:    framework.StringTypeOf(dnsName),
			PlanModifiers: []planmodifier.String{framework.Equivalent(dnsName)},
		},
		"aliases": schema.SetAttribute{Optional: true, ElementType: framework.StringTypeOf(dnsName)},
	}
	type model struct {
		Host    framework.String   `tfsdk:"host"`
		Aliases []framework.String `tfsdk:"aliases"`
	}

	// What the framework does with the plan and with the state that Create sets.
	ctx := context.Background()
	plan := tfsdk.Plan{Schema: schema.Schema{Attributes: attributes}}
	plan.Set(ctx, model{Host: framework.NewString("Example.com")})
	var planned model
	plan.Get(ctx, &planned)
	for _, reply := range []string{"example.com.", "example.org."} {
		same, _ := framework.NewString(reply).StringSemanticEquals(ctx, planned.Host)
		fmt.Println(reply, same)
	}
	// Output:
	// example.com. true
	// example.org. false
}

func ExampleNewString() {
	hosts := []framework.String{framework.NewString("example.com"), {}}
	list, diags := types.ListValueFrom(context.Background(), framework.StringTypeOf(diffsuppress.DNSName()), hosts)
	fmt.Println(list, diags.HasError())
	// Output: ["example.com",<null>] false
}

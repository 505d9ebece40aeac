package strategy_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/inplace/inplace/strategy"
)

// resourceBucket is an ordinary SDK v2 resource.
func resourceBucket() *schema.Resource {
	return &schema.Resource{
		SchemaFunc: func() map[string]*schema.Schema {
			return map[string]*schema.Schema{
				"class":  {Type: schema.TypeString, Optional: true},
				"locked": {Type: schema.TypeBool, Optional: true},
			}
		},
		CreateContext: schema.NoopContext,
		ReadContext:   schema.NoopContext,
		UpdateContext: schema.NoopContext,
		DeleteContext: schema.NoopContext,
	}
}

// bucketValue returns a bucket as Terraform sends it.
func bucketValue(locked bool) *tfprotov5.DynamicValue {
	bucket := cty.ObjectVal(map[string]cty.Value{
		"id":     cty.StringVal("b-1"),
		"class":  cty.StringVal("standard"),
		"locked": cty.BoolVal(locked),
	})
	packed, err := msgpack.Marshal(bucket, bucket.Type())
	if err != nil {
		panic(err)
	}
	return &tfprotov5.DynamicValue{MsgPack: packed}
}

func ExampleServer() {
	table := strategy.Table{
		Noun:    "bucket",
		Default: strategy.Live,
		Rules: []strategy.Rule{
			strategy.On("locked").When(strategy.TurnsOff).Replace("a bucket cannot be unlocked"),
		},
	}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"cloud_bucket": table.MustAttach(resourceBucket()),
	}}

	// A provider's main passes these to plugin.Serve.
	opts := &plugin.ServeOpts{
		GRPCProviderFunc: func() tfprotov5.ProviderServer { return strategy.Server(provider) },
	}

	// Terraform asks for a plan.
	locked, unlocked := bucketValue(true), bucketValue(false)
	plan, err := opts.GRPCProviderFunc().PlanResourceChange(context.Background(), &tfprotov5.PlanResourceChangeRequest{
		TypeName: "cloud_bucket", PriorState: locked, ProposedNewState: unlocked, Config: unlocked,
	})
	if err != nil {
		panic(err)
	}
	for _, warning := range plan.Diagnostics {
		fmt.Println(warning.Summary)
		fmt.Println(warning.Detail)
	}
	// Output:
	// bucket b-1 will be replaced
	//   - locked: a bucket cannot be unlocked
}

// The provider starts although its table has a mistake. Check finds it.
func ExampleTable_AttachLazily() {
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("klass").Replace("it is fixed")}}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"cloud_bucket": table.AttachLazily(resourceBucket()),
	}}

	fmt.Println(strategy.Check(provider))
	// Output: cloud_bucket: rule on klass: no attribute "klass"; did you mean "class"?
}

func ExampleCheck() {
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On("class").Replace("data cannot move to {value}")}}
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"cloud_bucket": table.MustAttach(resourceBucket()),
	}}

	fmt.Println(strategy.Check(provider))
	// Output: cloud_bucket: rule on class: its reason has {value}, which is shown as it is; only {old} and {new} stand for values
}

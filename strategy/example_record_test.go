package strategy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/strategy"
)

func ExampleKeep() {
	server := &schema.Resource{Schema: map[string]*schema.Schema{
		"user_data": {Type: schema.TypeString, Optional: true},
		"tier":      {Type: schema.TypeString, Optional: true, Computed: true},
		"iops":      {Type: schema.TypeInt, Optional: true, Computed: true},
	}}
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{
		strategy.On("user_data").Replace("it runs only at the first boot"),
		strategy.Keep("user_data"),
		strategy.RevertTo("tier", "basic"),
		strategy.ZeroIsUnset("iops"),
	}}
	decider, err := table.Bind(strategy.ResourceShape(server))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(decider.Markdown())
	// Output:
	// | attribute | when | action | why |
	// |---|---|---|---|
	// | `user_data` |  | replace | it runs only at the first boot |
	// | any other | | live | |
	//
	// Setting `iops` to `0` is the same as leaving it out.
	//
	// Removing `tier` from an applied config returns it to its default.
	//
	// After an import, what the config leaves out of these stays as it is: `user_data`.
}

func ExampleRevertToAnswer() {
	type account struct{ defaultTier string } // the provider's meta value

	server := &schema.Resource{Schema: map[string]*schema.Schema{
		"tier": {Type: schema.TypeString, Optional: true, Computed: true},
	}}
	rule := strategy.RevertToAnswer("tier", func(_ context.Context, a *account, _ strategy.Change) (string, bool, error) {
		return a.defaultTier, a.defaultTier != "", nil
	})
	decider, err := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{rule}}.Bind(strategy.ResourceShape(server))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decider.Description("tier"))
	// Output: Removing this from an applied config returns it to its default.
}

func ExampleForbidDoomed() {
	type server struct {
		Image string `cty:"image"`
	}
	retired := strategy.If("the image is retired", func(c strategy.Change) bool { return strategy.As[string](c.At("image").New) == "v0" })
	table := strategy.Table{
		Noun:     "server",
		Rules:    []strategy.Rule{strategy.On("image").Replace("a server keeps its image")},
		Ceilings: []strategy.Ceiling{strategy.ForbidDoomed(retired, "choose an image that is not retired")},
	}
	decider, err := table.Bind(strategy.ShapeOf[server]())
	if err != nil {
		log.Fatal(err)
	}
	_, err = decider.Decide(context.Background(), strategy.Between(server{"v1"}, server{"v0"}))
	fmt.Println(err)
	// Output: server would have to be replaced (image: a server keeps its image): choose an image that is not retired
}

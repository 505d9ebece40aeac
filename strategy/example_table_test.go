package strategy_test

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

func ExampleTable() {
	server := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size":       {Type: schema.TypeString, Required: true},
			"tags":       {Type: schema.TypeMap, Optional: true},
			"max_action": {Type: schema.TypeString, Optional: true},
			"public_ip":  {Type: schema.TypeString, Computed: true},
			"disk": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"name": {Type: schema.TypeString, Required: true},
				"gb":   {Type: schema.TypeInt, Required: true},
			}}},
		},
		UpdateContext: schema.NoopContext,
	}

	table := strategy.Table{
		Noun: "server",
		Rules: []strategy.Rule{
			strategy.On("tags").Live(),
			strategy.On("max_action").None(),
			strategy.On("size").Stop("only a stopped server can be resized").Recomputes("public_ip"),
			strategy.Same("size", diffsuppress.CaseInsensitive()),
			strategy.Key("disk", "name"),
			strategy.On("disk").Live(),
			strategy.On("disk.*.gb").When(strategy.Shrinks).Replace("a disk cannot shrink"),
		},
		Ceilings: []strategy.Ceiling{strategy.MaxAction("max_action")},
		Describe: true,
	}
	table.MustAttach(server)

	fmt.Println(server.Schema["size"].Description)
	// Output: Changing this stops the server.
}

// A database has an attribute for each pattern.
type database struct {
	Key       string            `cty:"key"`
	Tier      string            `cty:"tier"`
	Zone      string            `cty:"zone"`
	GB        int               `cty:"gb"`
	Encrypted bool              `cty:"encrypted"`
	Flags     map[string]string `cty:"flags"`
	Regions   []string          `cty:"regions"`
	Replicas  []replica         `cty:"replica"`
}

type replica struct {
	Zone string `cty:"zone"`
}

// price prints what going from the first database to each of the others costs,
// if all but the rule is live.
func price(rule strategy.Rule, old database, news ...database) {
	decider, err := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{rule}}.Bind(strategy.ShapeOf[database]())
	if err != nil {
		panic(err)
	}
	for _, new := range news {
		req := strategy.Between(old, new)
		req.Meta = catalogue{}
		decision, err := decider.Decide(context.Background(), req)
		if err != nil {
			panic(err)
		}
		fmt.Println(decision.Action)
	}
}

func Example_cannotBeUnset() {
	rule := strategy.On("key").When(strategy.Unsets).Replace("encryption cannot be removed")
	price(rule, database{Key: "a"}, database{Key: "b"}, database{})
	// Output:
	// live
	// replace
}

func ExampleSiblingIs() {
	rule := strategy.On("zone").When(strategy.SiblingIs("tier", "basic")).Replace("a basic database cannot move")
	price(rule, database{Zone: "a"}, database{Zone: "b", Tier: "premium"}, database{Zone: "b", Tier: "basic"})
	// Output:
	// live
	// replace
}

func ExampleTransition() {
	upgrade := strategy.Transition(map[string][]string{"basic": {"standard", "premium"}, "standard": {"premium"}})
	rule := strategy.On("tier").Unless(upgrade).Replace("there is no way from {old} to {new}")
	price(rule, database{Tier: "standard"}, database{Tier: "premium"}, database{Tier: "basic"})
	// Output:
	// live
	// replace
}

func Example_shrinks() {
	rule := strategy.On("gb").When(strategy.Shrinks).Replace("storage cannot shrink")
	price(rule, database{GB: 20}, database{GB: 30}, database{GB: 10})
	// Output:
	// live
	// replace
}

func Example_oneWayFlag() {
	rule := strategy.On("encrypted").When(strategy.TurnsOff).Replace("data cannot be decrypted")
	price(rule, database{}, database{Encrypted: true})
	price(rule, database{Encrypted: true}, database{})
	// Output:
	// live
	// replace
}

func ExampleKeyChanges() {
	rule := strategy.On("flags").When(strategy.KeyChanges("page_size")).Replace("the page size is fixed")
	price(rule, database{}, database{Flags: map[string]string{"timeout": "5"}}, database{Flags: map[string]string{"page_size": "16"}})
	// Output:
	// live
	// replace
}

// A catalogue stands in for the provider's API client.
type catalogue struct{}

func (catalogue) NeedsNewHost(_ context.Context, tier string) (bool, error) {
	return tier == "metal", nil
}

func ExampleAsk() {
	needsNewHost := strategy.Ask("it needs another host", func(ctx context.Context, api catalogue, c strategy.Change) (bool, error) {
		return api.NeedsNewHost(ctx, strategy.As[string](c.New))
	})
	rule := strategy.On("tier").When(needsNewHost).Replace("{new} runs on other hardware")
	price(rule, database{Tier: "basic"}, database{Tier: "premium"}, database{Tier: "metal"})
	// Output:
	// live
	// replace
}

func Example_growOnly() {
	rule := strategy.On("regions").When(strategy.LosesElement).Replace("a region cannot be dropped")
	price(rule, database{Regions: []string{"eu"}}, database{Regions: []string{"us", "eu"}}, database{Regions: []string{"us"}})
	// Output:
	// live
	// replace
}

func Example_setOnce() {
	rule := strategy.On("key").When(strategy.WasSet).Replace("the key is for life")
	price(rule, database{}, database{Key: "a"})
	price(rule, database{Key: "a"}, database{Key: "b"})
	// Output:
	// live
	// replace
}

func Example_blockAddedOrRemoved() {
	rule := strategy.On("replica").When(strategy.Or(strategy.Added, strategy.Removed)).Replace("replicas are made with the database")
	price(rule, database{Replicas: []replica{{"a"}}}, database{Replicas: []replica{{"b"}}}, database{})
	// Output:
	// live
	// replace
}

func ExampleTable_Override() {
	imported := strategy.Table{Rules: []strategy.Rule{
		strategy.On("instance_class").Stop("the engine restarts"),
		strategy.On("gb").Replace("storage is fixed"),
		strategy.On("engine_version").Stop("the engine restarts"),
	}}.WherePresent()

	table := imported.Override(strategy.On("gb").Live())
	table.Names = map[string]string{"instance_class": "tier"}
	table.Default = strategy.Replace

	decider, err := table.Bind(strategy.ShapeOf[database]())
	if err != nil {
		panic(err)
	}
	fmt.Print(decider.Markdown())
	// Output:
	// | attribute | when | action | why |
	// |---|---|---|---|
	// | `gb` |  | live |  |
	// | `tier` |  | stop | the engine restarts |
	// | any other | | replace | |
}

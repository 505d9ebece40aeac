package strategy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

func ExampleUnordered() {
	type cluster struct {
		Zones []string `cty:"zones"`
	}
	table := strategy.Table{Rules: []strategy.Rule{
		strategy.Unordered("zones"),
		strategy.On("zones").Replace("a cluster cannot move"),
	}}
	decider, err := table.Bind(strategy.ShapeOf[cluster]())
	if err != nil {
		log.Fatal(err)
	}
	for _, zones := range [][]string{{"b", "a"}, {"b", "c"}} {
		decision, err := decider.Decide(context.Background(), strategy.Between(cluster{[]string{"a", "b"}}, cluster{zones}))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(zones, decision.Action)
	}
	fmt.Println(decider.Description("zones"))
	// Output:
	// [b a] none
	// [b c] replace
	// Changing this replaces the resource. Reordering this is no change.
}

func ExampleEmptyIsNull() {
	type bucket struct {
		KeyID *string `cty:"key_id"`
	}
	table := strategy.Table{Rules: []strategy.Rule{
		strategy.EmptyIsNull("key_id"),
		strategy.On("key_id").Replace("a bucket keeps its key"),
	}}
	decider, err := table.Bind(strategy.ShapeOf[bucket]())
	if err != nil {
		log.Fatal(err)
	}
	for _, old := range []string{"", "k-1"} {
		decision, err := decider.Decide(context.Background(), strategy.Between(bucket{&old}, bucket{nil}))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q to null: %v\n", old, decision.Action)
	}
	fmt.Println(decider.Description("key_id"))
	// Output:
	// "" to null: none
	// "k-1" to null: replace
	// Changing this replaces the resource. Leaving this out is the same as setting it to `""`.
}

func ExampleStable() {
	server := &schema.Resource{Schema: map[string]*schema.Schema{
		"size":      {Type: schema.TypeString, Required: true},
		"public_ip": {Type: schema.TypeString, Computed: true},
		"disk": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true},
			"serial": {Type: schema.TypeString, Computed: true},
		}}},
	}}
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{
		strategy.Stable("id"),
		strategy.Stable("public_ip"),
		strategy.On("size").Stop("only a stopped server can be resized").Recomputes("public_ip"),
		strategy.Key("disk", "name"),
		strategy.Stable("disk.*.serial"),
	}}
	decider, err := table.Bind(strategy.ResourceShape(server))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(decider.Markdown())
	// Output:
	// | attribute | when | action | why |
	// |---|---|---|---|
	// | `size` |  | stop | only a stopped server can be resized |
	// | any other | | live | |
	//
	// An update does not recompute `disk.*.serial`.
	//
	// Only some updates recompute `public_ip`.
}

func ExampleSameByType() {
	role := &schema.Resource{Schema: map[string]*schema.Schema{
		// With the framework, this attribute would have a CustomType.
		"policy": {Type: schema.TypeString, Required: true, DiffSuppressFunc: diffsuppress.JSON().Suppress},
		"name":   {Type: schema.TypeString, Required: true},
	}}
	for _, path := range []string{"policy", "name"} {
		table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.SameByType(path)}}
		decider, err := table.Bind(strategy.ResourceShape(role))
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(decider.Description(path))
	}
	// Output:
	// Another spelling of this is no change.
	// rule on name: SameByType needs a type with semantic equality, or in SDK v2 a DiffSuppressFunc; use Same
}

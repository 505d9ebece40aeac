package strategy_test

import (
	"context"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/strategy"
)

func tableServer() *schema.Resource {
	return tableResource(tableFields{
		"image":      {Type: schema.TypeString, Optional: true, ForceNew: true},
		"size":       tableAttr(schema.TypeString),
		"password":   {Type: schema.TypeString, Optional: true, Sensitive: true},
		"allow_stop": tableAttr(schema.TypeBool),
		"max_action": tableAttr(schema.TypeString),
		"address":    {Type: schema.TypeString, Computed: true},
		"tags":       tableStrings(schema.TypeMap),
		"disk":       tableBlocks(schema.TypeList, tableFields{"name": tableAttr(schema.TypeString), "gb": tableAttr(schema.TypeInt)}),
		"port": tableBlocks(schema.TypeSet, tableFields{
			"number": {Type: schema.TypeInt, Optional: true, ForceNew: true}, "note": tableAttr(schema.TypeString),
		}),
	})
}

func tableOf(rules ...strategy.Rule) strategy.Table {
	return strategy.Table{Default: strategy.Live, Rules: rules}
}

func TestTableMistakes(t *testing.T) {
	on := strategy.On
	for want, table := range map[string]strategy.Table{
		`rule on sise: no attribute "sise"; did you mean "size"?`:                 tableOf(on("sise").Live()),
		`no attribute "disk.gb"; did you mean "disk.*.gb"?`:                       tableOf(on("disk.gb").Live()),
		`no attribute "port.0.note"; did you mean "port.*.note"?`:                 tableOf(on("port.0.note").Live()),
		`rule on tags: the condition "it shrinks" needs a number, or a string`:    tableOf(on("tags").When(strategy.Shrinks).Replace("x")),
		`rule on size: Warn needs a Live rule`:                                    tableOf(on("size").Stop("x").Warn("y")),
		`rule on tags: give the user a reason`:                                    tableOf(on("tags").Live().Warn(" ")),
		`"it is turned off" needs a bool`:                                         tableOf(on("size").Unless(strategy.Or(strategy.Unsets, strategy.TurnsOff)).Replace("x")),
		`"it loses an element" needs a list, set or map`:                          tableOf(on("size").When(strategy.LosesElement).Replace("x")),
		`"a block is added" needs a block, but tags`:                              tableOf(on("tags").When(strategy.Added).Replace("x")),
		`needs a map, or a string of JSON, but allow_stop`:                        tableOf(on("allow_stop").When(strategy.KeyChanges("a")).Replace("x")),
		`no attribute "nme"`:                                                      tableOf(on("disk.*.gb").When(strategy.SiblingIs("nme", "a")).Replace("x")),
		`needs a string, number or bool, but tags`:                                tableOf(on("size").When(strategy.SiblingIs("tags", "a")).Replace("x")),
		`rule on size: the condition is empty`:                                    tableOf(on("size").When(strategy.If("nothing", nil)).Replace("x")),
		`rule on tags: the condition is empty`:                                    tableOf(on("tags").When(strategy.And()).Replace("x")),
		`rule on size: give the user a reason`:                                    tableOf(on("size").Stop(" ")),
		`rule on password: a reason can quote only`:                               tableOf(on("password").Stop("{new} is weak")),
		`To("asleep") needs a Stop rule and a state listed in DeeperStops`:        tableOf(on("size").Stop("x").To("asleep")),
		`rule on size: EvenIfUnknown needs a Replace rule`:                        tableOf(on("size").Stop("x").EvenIfUnknown()),
		`cannot recompute tags, which is not computed`:                            tableOf(on("size").Stop("x").Recomputes("tags")),
		`no attribute "adress"; did you mean "address"?`:                          tableOf(on("size").Stop("x").Recomputes("adress")), //nolint:misspell // the mistake
		`rule on tags: a key needs a list or set of blocks`:                       tableOf(strategy.Key("tags", "name")),
		`rule on disk: no attribute "nam"; did you mean "name"?`:                  tableOf(strategy.Key("disk", "nam")),
		`disk has a key, so its blocks have no index`:                             tableOf(strategy.Key("disk", "name"), on("disk.0.gb").Live()),
		`rule on disk.*.gb: needs a string`:                                       tableOf(strategy.Same("disk.*.gb", diffsuppress.Number())),
		`image: ForceNew contradicts the rule on image`:                           tableOf(on("image").Stop("x")),
		`image: ForceNew contradicts the rule on image, which allows`:             tableOf(on("image").When(strategy.WasSet).Replace("x")),
		`port.*.number: ForceNew contradicts the rule on port.*.note`:             tableOf(on("port.*.note").Live()),
		`rule on disk: no attribute ""`:                                           tableOf(strategy.Key("disk", "")),
		`rule on size: Same needs a comparer`:                                     tableOf(strategy.Same("size", nil)),
		`rule on tags.a: Key and Same hold for every element`:                     tableOf(strategy.Same("tags.a", diffsuppress.JSON())),
		`rule on size: To, Recomputes and EvenIfUnknown need`:                     tableOf(strategy.Same("size", diffsuppress.JSON()).Recomputes("address")),
		`rule on size: it has a Key or a Same already`:                            tableOf(strategy.Same("size", diffsuppress.JSON()), strategy.Same("size", diffsuppress.YAML())),
		`rule on disk: it has a Key or a Same already`:                            tableOf(strategy.Key("disk", "name"), strategy.Key("disk", "gb")),
		`no attribute "disk.01.gb"`:                                               tableOf(on("disk.01.gb").Live()),
		`Power.Values["up"]: "on" is not a power state`:                           {Power: strategy.PowerAttributes{Values: map[string]strategy.Power{"up": "on"}}},
		`ceiling: the condition is empty`:                                         {Ceilings: []strategy.Ceiling{strategy.ProviderMaxAction[string]("max_action", nil)}},
		`size: no rule says what a change costs`:                                  {},
		`disk.*.gb: no rule applies when its conditions do not hold`:              {Rules: []strategy.Rule{on("disk.*.gb").When(strategy.Shrinks).Replace("x")}},
		`Default: Action(9) is not an action`:                                     {Default: 9},
		`Names["sise"]: the table says nothing about sise; did you mean "size"?`:  {Rules: []strategy.Rule{on("size").Live()}, Names: map[string]string{"sise": "size"}},
		`Names["type"]: no attribute "siz"; did you mean "size"?`:                 {Rules: []strategy.Rule{on("type").Live()}, Names: map[string]string{"type": "siz"}},
		`ceiling: no attribute "allow"`:                                           {Ceilings: []strategy.Ceiling{strategy.AllowStop("allow")}},
		`ceiling: needs a bool, but size`:                                         {Ceilings: []strategy.Ceiling{strategy.AllowStop("size")}},
		`ceiling: needs a string, but allow_stop`:                                 {Ceilings: []strategy.Ceiling{strategy.MaxAction("allow_stop")}},
		`ceiling: only Stop and Replace can be forbidden, not live`:               {Ceilings: []strategy.Ceiling{strategy.Forbid(strategy.Live, strategy.WasSet, "x")}},
		`DeeperStops: "Deep Sleep" must be a new name`:                            {DeeperStops: []strategy.Power{"Deep Sleep"}},
		`Power.Actual: disk.*.name must be a top-level attribute`:                 {Power: strategy.PowerAttributes{Actual: "disk.*.name"}},
		`Recovery: size must be computed and not configurable`:                    {Recovery: "size"},
		`Recovery: only a Planner can finish an update`:                           {Recovery: "address"},
		`OnStop: needs a bool, but size`:                                          {OnStop: []strategy.StopEffect{{Consent: "size"}}},
		`rule on typo: no attribute "typo"`:                                       tableOf(on("absent").Live()).WherePresent().Override(on("typo").Live()),
		`rule on tags: the condition "it grows" needs a number, or a string that`: tableOf(on("tags").When(strategy.Grows).Live()).WherePresent(),
	} {
		assert.ErrorContains(t, table.Attach(tableServer()), want)
	}
}

func TestTableReportsAllMistakesAndLeavesTheResourceAlone(t *testing.T) {
	r := tableResource(tableFields{"size": tableAttr(schema.TypeString), "zone": {Type: schema.TypeString, Optional: true, ForceNew: true}, "tags": tableStrings(schema.TypeMap)})
	r.UpdateContext = nil
	table := strategy.Table{Describe: true, Rules: []strategy.Rule{
		strategy.On("tgs").Live(), strategy.On("size").Stop("x"), strategy.On("size").When(strategy.TurnsOff).Replace("x"), strategy.On("zone").None(),
	}}
	require.EqualError(t, table.Attach(r), `rule on tgs: no attribute "tgs"; did you mean "tags"?
rule on size: the condition "it is turned off" needs a bool, but size is of type string
zone: ForceNew contradicts the rule on zone, which allows an update in place; drop it and let the rules decide
tags: no rule says what a change costs; add one, or set Default
size: the table changes it in place, but the resource has no Update`)
	require.Nil(t, r.CustomizeDiff)
	require.Empty(t, r.Schema["size"].Description)
	require.Panics(t, func() { table.MustAttach(r) })
}

func TestTableWithoutTerraform(t *testing.T) {
	type spec struct {
		Size int `cty:"size"`
	}
	table := strategy.Table{Default: strategy.Refuse}
	d, err := table.Bind(strategy.ShapeOf[spec]())
	require.NoError(t, err)
	_, err = d.Decide(t.Context(), strategy.Between(spec{1}, spec{2}))
	require.EqualError(t, err, "resource cannot be changed this way (size: it cannot be changed)")

	_, err = table.Bind(strategy.ShapeOf[chan int]())
	require.ErrorContains(t, err, "chan int")
	_, err = table.Bind(strategy.Shape{Type: cty.String})
	require.ErrorContains(t, err, "must be an object")
	_, err = d.Decide(t.Context(), strategy.Request{})
	require.ErrorContains(t, err, "needs an object")
	_, err = d.Respelled(strategy.Between(context.Background, context.Background))
	require.Error(t, err)
}

func TestTableDescribesItself(t *testing.T) {
	table := tableOf(
		strategy.On("size").Stop("{new} needs a | restart"),
		strategy.On("size").When(strategy.Unsets).Refuse("a size is needed"),
		strategy.On("disk").When(strategy.Removed).Stop("a disk is in use"),
		strategy.On("disk.*.gb").When(strategy.Shrinks).Replace("a disk cannot shrink"),
		strategy.On("tags.tier").Stop("it moves the server").To("deallocated"),
	)
	table.Noun, table.Describe, table.DeeperStops = "server", true, []strategy.Power{"deallocated"}
	table.OnStop = []strategy.StopEffect{{Loses: "the scratch disk", Consent: "allow_stop", When: strategy.SiblingIs("size", "big")}, {Recomputes: []string{"address"}}}

	d, err := table.Bind(strategy.ResourceShape(tableServer()))
	require.NoError(t, err)
	require.Equal(t, "| attribute | when | action | why |\n|---|---|---|---|\n"+
		"| `disk` | a block is removed | stop | a disk is in use |\n"+
		"| `disk.*.gb` | it shrinks | replace | a disk cannot shrink |\n"+
		"| `image` |  | replace | it cannot be changed in place |\n"+
		"| `port.*.number` |  | replace | it cannot be changed in place |\n"+
		"| `size` |  | stop | the new value needs a \\| restart |\n"+
		"| `size` | it is unset | refuse | a size is needed |\n"+
		"| `tags.tier` |  | stop (deallocated) | it moves the server |\n"+
		"| any other | | live | |\n"+
		"\nA stop loses the scratch disk when `size` is \"big\". It is refused unless `allow_stop` is true.\n", d.Markdown())

	r := tableServer()
	shared := r.Schema["size"]
	shared.Description = "The size."
	table.MustAttach(r)
	for want, got := range map[string]*schema.Schema{
		"The size. Changing this stops the server. Changing this is refused when it is unset.": r.Schema["size"],
		"Changing this replaces the server when it shrinks.":                                   r.Schema["disk"].Elem.(*schema.Resource).Schema["gb"],
		"Changing this stops the server when a block is removed.":                              r.Schema["disk"],
		"Changing `tags.tier` stops the server.":                                               r.Schema["tags"],
		"Changing this replaces the server.":                                                   r.Schema["image"],
		"":                                                                                     r.Schema["password"],
		"The size.":                                                                            shared,
	} {
		assert.Equal(t, want, got.Description)
	}
}

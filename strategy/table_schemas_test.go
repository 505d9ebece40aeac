package strategy_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

func tableFlagged(s *schema.Schema) *schema.Schema  { s.ForceNew = true; return s }
func tableComputed(s *schema.Schema) *schema.Schema { s.Computed = true; return s }
func tableString() *schema.Schema                   { return tableAttr(schema.TypeString) }

// plainFold is a comparer with no Suppress method.
type plainFold struct{}

func (plainFold) Equal(old, new string) bool { return strings.EqualFold(old, new) }

// In each row Terraform must replace exactly when the table says so: otherwise
// there is no warning, and no ceiling holds.
func TestTableOnAwkwardSchemas(t *testing.T) {
	on, key, same, fold := strategy.On, strategy.Key, strategy.Same, diffsuppress.CaseInsensitive()
	type rules = []strategy.Rule
	set := func(f tableFields) *schema.Schema { return tableBlocks(schema.TypeSet, f) }
	pairs := func(name *schema.Schema) *schema.Schema {
		return tableBlocks(schema.TypeList, tableFields{"k": name, "v": tableComputed(tableString())})
	}
	keyed := rules{key("x", "k"), on("x.*.v").Replace("fixed")}
	never := func(string, string, string, *schema.ResourceData) bool { return false }
	links := rules{same("x.*.k", diffsuppress.Reference()), on("x").Replace("fixed")}
	for _, c := range []struct {
		why           string
		x             *schema.Schema
		rules         rules
		state, config string
		want          strategy.Action
	}{
		{
			"a flagged field of a set is respelled", set(tableFields{"k": tableFlagged(tableString())}),
			rules{same("x.*.k", fold)}, `x { k = "a" }`, `x { k = "A" }`, strategy.None,
		},
		{
			"it really changes", set(tableFields{"k": tableFlagged(tableString())}),
			rules{same("x.*.k", fold)}, `x { k = "a" }`, `x { k = "b" }`, strategy.Replace,
		},
		{
			"another field of a keyed set is edited", set(tableFields{"k": tableFlagged(tableString()), "v": tableString()}),
			rules{key("x", "k"), on("x.*.v").Live()}, `x { k = "a"; v = "1" }`, `x { k = "a"; v = "2" }`, strategy.Live,
		},
		{
			"a flagged string has a stricter suppressor", &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: true, DiffSuppressFunc: never},
			rules{same("x", fold)}, `x = "a"`, `x = "A"`, strategy.None,
		},
		{"a flagged computed list was never read", tableFlagged(tableComputed(tableStrings(schema.TypeList))), nil, `x = null`, `project = "p"`, strategy.Live},
		{
			"a flagged attribute is recomputed", tableFlagged(tableComputed(tableString())),
			rules{on("project").Stop("it moves").Recomputes("x")}, `x = "a"`, `project = "p"`, strategy.Stop,
		},
		{
			"a map goes back to its default", &schema.Schema{Type: schema.TypeMap, Optional: true, Default: map[string]any{"a": "1"}},
			rules{on("x").When(strategy.LosesElement).Replace("fixed")}, `x = {a = "2"}`, ``, strategy.Live,
		},
		{"blocks with one key swap", pairs(tableString()), keyed, `x { k = "a"; v = "1" }; x { k = "a"; v = "2" }`, `x { k = "a"; v = "2" }; x { k = "a"; v = "1" }`, strategy.None},
		{"the first of them goes", pairs(tableString()), keyed, `x { k = "a"; v = "1" }; x { k = "a"; v = "2" }`, `x { k = "a"; v = "2" }`, strategy.Live},
		{"each has its own config", pairs(tableString()), keyed, `x { k = "a"; v = "1" }; x { k = "a"; v = "2" }`, `x { k = "a"; v = "3" }; x { k = "a" }`, strategy.Replace},
		{
			"a block with a default key moves", pairs(&schema.Schema{Type: schema.TypeString, Optional: true, Default: "a"}),
			keyed, `x { k = "b"; v = "2" }; x { k = "a"; v = "1" }`, `x {}`, strategy.Live,
		},
		{"a name in a set is in its project", set(tableFields{"k": tableString()}), links, `project = "p"; x { k = "projects/p/networks/n" }`, `project = "p"; x { k = "n" }`, strategy.None},
		{"and in no other", set(tableFields{"k": tableString()}), links, `project = "p"; x { k = "projects/q/networks/n" }`, `project = "p"; x { k = "n" }`, strategy.Replace},
		{"nor in an unknown one", set(tableFields{"k": tableString()}), links, `project = "p"; x { k = "projects/p/networks/n" }`, `project = unknown; x { k = "n" }`, strategy.Replace},
		{"nor is a list's key", pairs(tableString()), append(links, key("x", "k")), `project = "p"; x { k = "projects/q/disks/d" }`, `project = "p"; x { k = "d" }`, strategy.Replace},
		{"a comparer needs only Equal", tableString(), rules{same("x", plainFold{}), on("x").Replace("fixed")}, `x = "a"`, `x = "A"`, strategy.None},
	} {
		t.Run(c.why, func(t *testing.T) {
			r := tableResource(tableFields{"x": c.x, "project": tableString()})
			newTableRig(t, tableOf(c.rules...), r, nil).costs(t, c.want, tableLines(c.state), tableLines(c.config))
		})
	}
}

func TestTableDropsFlagsWithNoUpdate(t *testing.T) {
	r := tableResource(tableFields{"x": tableFlagged(tableBlocks(schema.TypeSet, tableFields{"k": tableFlagged(tableString())}))})
	r.UpdateContext = nil
	rig := newTableRig(t, strategy.Table{Rules: []strategy.Rule{strategy.Same("x.*.k", diffsuppress.CaseInsensitive())}}, r, nil)
	rig.costs(t, strategy.None, tableLines(`x { k = "a" }`), tableLines(`x { k = "A" }`))
	rig.costs(t, strategy.Replace, tableLines(`x { k = "a" }`), tableLines(`x { k = "b" }`))
}

func TestCeilingHoldsForAFlaggedReadOnlyAttribute(t *testing.T) {
	r := tableResource(tableFields{"digest": {Type: schema.TypeString, Computed: true, ForceNew: true}, "max_action": tableString()})
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNew("digest", "new") }
	rig := newTableRig(t, strategy.Table{Default: strategy.Live, Ceilings: []strategy.Ceiling{strategy.MaxAction("max_action")}}, r, nil)
	rig.costs(t, strategy.Live, `digest = "new"`, `max_action = "live"`)
	rig.costs(t, strategy.Replace, `digest = "old"`, ``)
	rig.costs(t, strategy.Refuse, `digest = "old"`, `max_action = "live"`)
}

func TestImportedSameYieldsInAnyOrder(t *testing.T) {
	imported := tableOf(strategy.Same("x", diffsuppress.CaseInsensitive())).WherePresent()
	imported.Rules = append([]strategy.Rule{strategy.Same("x", diffsuppress.Equivalence{})}, imported.Rules...)
	newTableRig(t, imported, tableResource(tableFields{"x": tableString()}), nil).costs(t, strategy.Live, `x = "a"`, `x = "A"`)
}

func TestTableMistakesInBlocks(t *testing.T) {
	resource := func() *schema.Resource {
		disk := tableBlocks(schema.TypeSet, tableFields{
			"name": tableString(), "cidr": tableString(), "gb": tableAttr(schema.TypeInt), "on": tableAttr(schema.TypeBool),
			"serial": {Type: schema.TypeString, Computed: true}, "zones": tableStrings(schema.TypeSet),
			"key": tableBlocks(schema.TypeList, tableFields{"arn": tableString()}),
		})
		disk.Set = func(v any) int {
			block := v.(map[string]any)
			_, bits, _ := strings.Cut(block["cidr"].(string), "/")
			return schema.HashString(fmt.Sprint(block["name"], bits))
		}
		boot := tableBlocks(schema.TypeList, tableFields{"gb": tableAttr(schema.TypeInt)})
		boot.MaxItems = 1
		return tableResource(tableFields{
			"disk": disk, "boot": boot,
			"token":  {Type: schema.TypeString, Optional: true, WriteOnly: true},
			"digest": {Type: schema.TypeString, Computed: true, ForceNew: true},
		})
	}
	on := strategy.On
	for want, rule := range map[string]strategy.Rule{
		`rule on disk.*.gb: the Set function of disk ignores it`:        on("disk.*.gb").When(strategy.Shrinks).Replace("x"),
		`rule on disk.*.key.*.arn: the Set function of disk ignores it`: on("disk.*.key.*.arn").Live(),
		`the key serial must be a configurable field`:                   strategy.Key("disk", "serial"),
		`the key key.0.arn must be a configurable field`:                strategy.Key("disk", "key.0.arn"),
		`no attribute "boot.1.gb"`:                                      on("boot.1.gb").Live(),
		`rule on token: a write-only attribute never changes`:           on("token").Stop("x"),
		`recomputing digest would replace the resource`:                 on("boot").Live().Recomputes("digest"),
	} {
		assert.ErrorContains(t, tableOf(rule).Attach(resource()), want)
	}

	sound := strategy.Table{Rules: []strategy.Rule{
		on("disk").Live(), on("disk.*.name").Stop("x"), on("disk.*.cidr").Stop("x"), on("disk.*.gb").None(),
		on("boot.0.gb").Replace("index 0 covers a list of one"),
	}}
	got := newTableRig(t, sound, resource(), nil).plan(t, tableLines(`boot { gb = 1 }`), tableLines(`boot { gb = 2 }`))
	require.Equal(t, engine.Replace, got.Action)
}

// countingFold counts its comparisons, and has no Hash.
type countingFold struct{ calls *int }

func (c countingFold) Equal(old, new string) bool {
	*c.calls++
	return strings.EqualFold(old, new)
}

func TestBlocksThatDifferOnlyInACollectionAreNotAllCompared(t *testing.T) {
	const n = 50
	var state, config strings.Builder
	for i := range n {
		fmt.Fprintf(&state, "x {\nprotocol = \"tcp\"\ncidrs = [\"old%d\"]\n}\n", i)
		fmt.Fprintf(&config, "x {\nprotocol = \"TCP\"\ncidrs = [\"new%d\"]\n}\n", i)
	}
	calls := 0
	r := tableResource(tableFields{"x": tableBlocks(schema.TypeSet, tableFields{"protocol": tableString(), "cidrs": tableStrings(schema.TypeList)})})
	newTableRig(t, tableOf(strategy.Same("x.*.protocol", countingFold{&calls})), r, nil).costs(t, strategy.Live, state.String(), config.String())
	require.LessOrEqual(t, calls, 4*n)
}

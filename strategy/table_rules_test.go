package strategy_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// tableRow is a change and its cost. Its HCL has ";" for a new line.
type tableRow struct {
	why, state, config string
	want               strategy.Action
	says               string // in the warning or error; "-" for no warning
}

var tableLines = strings.NewReplacer("; ", "\n", "{ ", "{\n", " }", "\n}").Replace

func (r tableRig) check(t *testing.T, rows ...tableRow) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.why, func(t *testing.T) {
			got := r.costs(t, row.want, tableLines(row.state), tableLines(row.config))
			if row.says == "-" {
				require.Empty(t, got.warning)
			} else {
				require.Contains(t, fmt.Sprint(got.warning, got.err), row.says)
			}
		})
	}
}

func TestTableCostliestRuleWins(t *testing.T) {
	rules := []strategy.Rule{
		strategy.On("size").Stop("from {old} to {new}"),
		strategy.On("size").When(strategy.Transition(map[string][]string{"x86": {"arm"}})).Refuse("the image is for x86"),
		strategy.On("tags").None(),
		strategy.On("tags.a.io/tier").Stop("it moves"),
		strategy.On("disk.0.gb").Stop("the boot disk"),
	}
	for range 2 {
		newTableRig(t, tableOf(rules...), tableServer(), nil).check(t,
			tableRow{"stop", `size = "a"`, `size = "b"`, strategy.Stop, `size: from "a" to "b"`},
			tableRow{"null in a reason", ``, `size = unknown`, strategy.Stop, `size: from null to the new value`},
			tableRow{"refusal", `size = "x86"`, `size = "arm"`, strategy.Refuse, "cannot be changed this way (size: the image is for x86)"},
			tableRow{"a refusal lapses", `size = "x86"; image = "a"`, `size = "arm"; image = "b"`, strategy.Replace, "image: it cannot be changed in place"},
			tableRow{"an undecided refusal waits", `size = "x86"`, `size = unknown`, strategy.Stop, "may be stopped"},
			tableRow{"any key", `tags = {a = "1"}`, `tags = {a = "2"}`, strategy.None, "-"},
			tableRow{"one key", ``, `tags = {"a.io/tier" = "2"}`, strategy.Stop, "tags.a.io/tier: it moves"},
			tableRow{"an unknown map may hold it", ``, `tags = unknown`, strategy.Stop, "it moves"},
			tableRow{"one index", `disk { gb = 1 }; disk { gb = 1 }`, `disk { gb = 2 }; disk { gb = 1 }`, strategy.Stop, "disk.0.gb: the boot disk"},
			tableRow{"another index", `disk { gb = 1 }; disk { gb = 1 }`, `disk { gb = 1 }; disk { gb = 2 }`, strategy.Live, "-"},
		)
		rules[0], rules[1], rules[2], rules[3] = rules[1], rules[0], rules[3], rules[2]
	}
}

func TestTableImportedRules(t *testing.T) {
	imported := strategy.Table{
		Rules: []strategy.Rule{
			strategy.On("type").Stop("resize").Recomputes("ip", "dns"),
			strategy.On("type").When(strategy.SiblingIs("spot", "true")).Replace("spot"),
			strategy.On("volume").Stop("attach"),
			strategy.Key("volume", "device"),
			strategy.On("volume.*.size").When(strategy.Shrinks).When(strategy.SiblingIs("device", "root")).Replace("shrink"),
			strategy.On("tags").Refuse("another thing by this name"),
			strategy.On("absent").Stop("x"),
		},
		Ceilings: []strategy.Ceiling{strategy.AllowStop("may_stop"), strategy.AllowStop("absent")},
	}.WherePresent()
	imported.Default = strategy.Live
	imported.Names = map[string]string{
		"type": "size", "ip": "address", "volume": "disk", "volume.*.size": "gb", "volume.*.device": "name", "may_stop": "allow_stop", "tags": "",
	}
	const root = `allow_stop = true; disk { name = "root"; gb = %d }`
	newTableRig(t, imported, tableServer(), nil).check(t,
		tableRow{"renamed, with a missing sibling", ``, `size = "b"; allow_stop = true`, strategy.Stop, "size: resize"},
		tableRow{"a renamed ceiling", ``, `size = "b"`, strategy.Refuse, "set allow_stop = true to allow it"},
		tableRow{"renamed inside a block", fmt.Sprintf(root, 2), fmt.Sprintf(root, 1), strategy.Replace, "disk.*.gb: shrink"},
		tableRow{"a hidden name", ``, `tags = {a = "1"}`, strategy.Live, "-"},
	)
	newTableRig(t, imported.Override(strategy.On("disk.*.gb").Live(), strategy.On("type").None()), tableServer(), nil).check(t,
		tableRow{"neither its rule nor its block's", fmt.Sprintf(root, 2), fmt.Sprintf(root, 1), strategy.Live, "-"},
		tableRow{"the block's rule holds elsewhere", ``, fmt.Sprintf(root, 1), strategy.Stop, "attach"},
		tableRow{"by the imported name", ``, `size = "b"`, strategy.None, "-"},
	)
}

func TestTableCeilings(t *testing.T) {
	table := tableOf(strategy.On("size").Stop("resize"))
	table.Ceilings = []strategy.Ceiling{
		strategy.MaxAction("max_action"),
		strategy.ProviderMaxAction("limit", func(most strategy.Action) strategy.Action { return most }),
		strategy.Forbid(strategy.Replace, strategy.SiblingIs("tags.locked", "yes"), "unlock it first"),
	}
	newTableRig(t, table, tableServer(), strategy.None).check(t,
		tableRow{"no ceiling", ``, `image = "b"`, strategy.Replace, "will be replaced"},
		tableRow{"a stop above it", ``, `size = "b"; max_action = " Live "`, strategy.Refuse, `would have to be stopped (size: resize): set max_action = "stop" to allow it`},
		tableRow{"a stop at it", ``, `size = "b"; max_action = "stop"`, strategy.Stop, "will be stopped"},
		tableRow{"a flag is held too", ``, `image = "b"; max_action = "stop"`, strategy.Refuse, `set max_action = "replace" to allow it`},
		tableRow{"a bad value", ``, `size = "b"; max_action = "reboot"`, strategy.Refuse, `max_action: want "live", "stop" or "replace"`},
		tableRow{"a stop waits for it", ``, `size = "b"; max_action = unknown`, strategy.Stop, "will be stopped"},
		tableRow{"a replacement cannot", ``, `image = "b"; max_action = unknown`, strategy.Refuse, "not known yet"},
		tableRow{"the author's own", ``, `image = "b"; tags = {locked = "yes"}`, strategy.Refuse, "unlock it first"},
	)
	newTableRig(t, table, tableServer(), strategy.Live).check(t,
		tableRow{"the provider's", ``, `size = "b"; max_action = "stop"`, strategy.Refuse, `set the provider's limit = "stop"`})
	newTableRig(t, table, tableServer(), "text").check(t,
		tableRow{"another meta", ``, `size = "b"`, strategy.Refuse, "meta value is string, want strategy.Action"})
}

func TestTableAsksOnceAndOnlyOnAChange(t *testing.T) {
	var asked, fetched int
	fetch := func(c strategy.Change) (bool, error) {
		return strategy.Once(c, "limits", func() (bool, error) { fetched++; return true, nil })
	}
	big := strategy.Ask("it is big", func(_ context.Context, _ string, c strategy.Change) (bool, error) {
		asked++
		switch strategy.As[string](c.New) {
		case "error":
			return false, errors.New("denied for " + strategy.As[string](c.At("password").New))
		case "panic":
			return strategy.As[bool](c.New), nil
		}
		return fetch(c)
	})
	other := strategy.Ask("other", func(_ context.Context, _ string, c strategy.Change) (bool, error) { return fetch(c) })
	rig := newTableRig(t, tableOf(
		strategy.On("size").When(big).Stop("x"), strategy.On("size").Unless(big).Refuse("x"), strategy.On("size").When(other).Replace("x"),
	), tableServer(), "client")

	rig.costs(t, strategy.Live, `size = "a"`, "size = \"a\"\nallow_stop = true")
	rig.costs(t, strategy.Stop, `size = "a"`, `size = unknown`)
	_, err := rig.Run(t.Context(), engine.State{}, `size = "a"`)
	require.NoError(t, err)
	require.Zero(t, asked, "for another attribute, an unknown value or a create")

	rig.costs(t, strategy.Replace, `size = "a"`, `size = "b"`)
	require.Equal(t, []int{1, 1}, []int{asked, fetched})
	rig.check(t,
		tableRow{"its error has no secret", ``, `size = "error"; password = "hunter2"`, strategy.Refuse, "size: denied for (sensitive value)"},
		tableRow{"its panic is an error", ``, `size = "panic"`, strategy.Refuse, "size: panic: reading a string"},
	)
}

func TestTableRecomputes(t *testing.T) {
	computed := &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true}
	rig := newTableRig(t, tableOf(strategy.On("size").Stop("x").Recomputes("ip", "nic.*.ip")), tableResource(tableFields{
		"size": tableAttr(schema.TypeString), "note": tableAttr(schema.TypeString), "ip": computed,
		"nic": tableBlocks(schema.TypeList, tableFields{"ip": computed}),
	}), nil)
	state := tableLines(`ip = "a"; nic { ip = "b" }; nic { ip = "c" }`)
	known := func(config string) []bool {
		p := rig.plan(t, state, tableLines(config+`; nic {}; nic { ip = "c" }`))
		require.Equal(t, engine.Update, p.Action)
		return []bool{p.Get("ip").IsKnown(), p.Get("nic.0.ip").IsKnown(), p.Get("nic.1.ip").IsKnown()}
	}
	require.Equal(t, []bool{false, false, true}, known(`size = "b"`), "what the config sets stays")
	require.Equal(t, []bool{true, false, true}, known(`size = "b"; ip = "a"`))
	require.Equal(t, []bool{true, true, true}, known(`note = "b"`), "no stop")
}

func TestTableNamesWhatForcesReplacement(t *testing.T) {
	table := tableOf(strategy.On("size").Replace("x"), strategy.On("disk.*.gb").Replace("x"), strategy.On("tags").Replace("x"))
	rig := newTableRig(t, table, tableServer(), nil)
	for config, want := range map[string]string{`size = "b"`: "size", `size = unknown`: "size", `tags = unknown`: "tags", `disk { gb = 1 }`: "disk.0.gb"} {
		require.Equal(t, []string{want}, rig.costs(t, strategy.Replace, ``, config).Replace, config)
	}
}

func TestTablePlansAnUnknownThatTheSDKOverlooks(t *testing.T) {
	rig := newTableRig(t, tableOf(strategy.On("disk.*.gb").Stop("x")), tableServer(), nil)
	got := rig.costs(t, strategy.Stop, `disk { gb = 0 }`, `disk { gb = unknown }`)
	require.Equal(t, engine.Update, got.Action)
	require.False(t, got.Get("disk.0.gb").IsKnown())
}

func TestAnOverlookedUnknownBehindASuppressorNeverReplaces(t *testing.T) {
	for want, rule := range map[engine.Action][]strategy.Rule{
		engine.Update: {strategy.On("disk.*.tags").Live(), strategy.On("disk.*.tags").Refuse("x")},
		engine.NoOp:   {strategy.On("disk.*.tags").Replace("x")},
	} {
		for _, rule := range rule {
			tags := &schema.Schema{Type: schema.TypeMap, Optional: true, DiffSuppressFunc: diffsuppress.ServerKeys("cloud-*")}
			r := tableResource(tableFields{"disk": tableBlocks(schema.TypeList, tableFields{"tags": tags})})
			driver, err := engine.ForResource(t.Context(), tableOf(rule).MustAttach(r), nil, strategy.Wrap)
			require.NoError(t, err)
			plan, err := driver.PlanText(t.Context(), `disk { tags = {} }`, `disk { tags = unknown }`)
			require.NoError(t, err)
			require.Equal(t, want, plan.Action)
		}
	}
}

func TestTableWithFlags(t *testing.T) {
	flagged := func(s *schema.Schema) *schema.Schema { s.ForceNew = true; return s }
	block := tableFields{"name": tableAttr(schema.TypeString), "kind": flagged(tableAttr(schema.TypeString))}
	newTableRig(t, tableOf(strategy.Key("disk", "name")), tableResource(tableFields{
		"spot": flagged(tableAttr(schema.TypeBool)), "note": tableAttr(schema.TypeString), "disk": tableBlocks(schema.TypeList, block),
		"nic": flagged(tableBlocks(schema.TypeList, tableFields{"name": tableAttr(schema.TypeString)})),
	}), nil).check(t,
		tableRow{"a flag warns", ``, `spot = true`, strategy.Replace, "spot: it cannot be changed in place"},
		tableRow{"null to false is no change", ``, `spot = false; note = "a"`, strategy.Live, "-"},
		tableRow{"on blocks it counts them", `nic {}`, `nic {}; nic {}`, strategy.Replace, "nic: it cannot"},
		tableRow{"and ignores their fields", `nic { name = "a" }`, `nic { name = "b" }`, strategy.Live, "-"},
		tableRow{"in a keyed block", `disk { name = "a"; kind = "x" }`, `disk { name = "a"; kind = "y" }`, strategy.Replace, "disk.*.kind"},
		tableRow{"reordering does not trip it", `disk { name = "a"; kind = "x" }; disk { name = "b" }`, `disk { name = "b" }; disk { name = "a"; kind = "x" }`, strategy.None, "-"},
	)

	r := tableResource(tableFields{"name": tableAttr(schema.TypeString)})
	r.UpdateContext = nil
	newTableRig(t, strategy.Table{Default: strategy.Replace}, r, nil).check(t,
		tableRow{"no Update and no flag", ``, `name = "a"`, strategy.Replace, "will be replaced"})

	r = tableResource(tableFields{"nic": flagged(tableBlocks(schema.TypeList, tableFields{"n": tableAttr(schema.TypeInt)}))})
	r.UpdateContext = nil
	newTableRig(t, strategy.Table{Default: strategy.Replace}, r, nil).check(t,
		tableRow{"no Update, and a flag that misses the change", `nic { n = 0 }`, `nic { n = unknown }`, strategy.Replace, "nic.*.n"},
		tableRow{"and no change", `nic { n = 1 }`, `nic { n = 1 }`, strategy.None, "-"})
}

func TestTableAfterAnEarlierCustomizeDiff(t *testing.T) {
	r := tableResource(tableFields{
		"size": tableAttr(schema.TypeString),
		"zone": {Type: schema.TypeString, Optional: true, Computed: true, DiffSuppressFunc: diffsuppress.CaseInsensitive().Suppress},
		"all":  {Type: schema.TypeMap, Optional: true, Computed: true},
		"nic":  {Type: schema.TypeSet, Optional: true, Computed: true, Elem: &schema.Resource{Schema: tableFields{"n": tableAttr(schema.TypeInt)}}},
		"key":  {Type: schema.TypeString, Optional: true, WriteOnly: true},
	})
	r.CustomizeDiff = customdiff.Sequence(
		customdiff.ForceNewIfChange("zone", func(_ context.Context, old, new, _ any) bool { return old != new }),
		func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			switch d.Get("size") {
			case "bad":
				return errors.New("the earlier one refuses")
			case "map":
				return d.SetNew("all", map[string]any{"a": "1"})
			case "set":
				return d.SetNew("nic", []any{map[string]any{"n": 2}})
			case "later":
				return d.SetNewComputed("nic")
			}
			return nil
		})
	rig := newTableRig(t, strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{
		strategy.On("size").Live(), strategy.On("zone").Live(), strategy.On("all").Stop("all"),
	}}, r, nil)
	rig.check(t,
		tableRow{"its ForceNew is warned of", `zone = "a"`, `zone = "b"`, strategy.Replace, "zone: the provider requires it"},
		tableRow{"even for a suppressed change", `zone = "a"`, `zone = "A"`, strategy.Replace, "zone: the provider requires it"},
		tableRow{"SetNew of a map", ``, `size = "map"`, strategy.Stop, "all: all"},
		tableRow{"SetNew of blocks", `nic { n = 1 }`, `size = "set"`, strategy.Replace, "nic.*.n"},
		tableRow{"SetNew to what they are", `nic { n = 2 }`, `size = "set"`, strategy.Live, "-"},
		tableRow{"SetNewComputed", `nic { n = 1 }`, `size = "later"`, strategy.Replace, "nic.*.n"},
		tableRow{"write-only is never a change", ``, `key = "secret"`, strategy.None, "-"},
	)
	_, err := rig.PlanText(t.Context(), ``, `size = "bad"`)
	require.ErrorContains(t, err, "the earlier one refuses")
}

func TestTableSame(t *testing.T) {
	fold := diffsuppress.CaseInsensitive()
	hashed := tableStrings(schema.TypeSet)
	hashed.Set = fold.Hash
	rig := newTableRig(t, strategy.Table{Default: strategy.Replace, Rules: []strategy.Rule{
		strategy.Same("name", fold), strategy.Same("tags", fold), strategy.Same("hosts", fold), strategy.Same("order", fold),
		strategy.On("hosts").Live(), strategy.On("hosts").When(strategy.LosesElement).Replace("x"),
		strategy.On("hashed").Live(), strategy.On("hashed").When(strategy.LosesElement).Replace("x"),
	}}, tableResource(tableFields{
		"name": tableAttr(schema.TypeString), "tags": tableStrings(schema.TypeMap), "hosts": tableStrings(schema.TypeSet), "order": tableStrings(schema.TypeList), "hashed": hashed,
	}), nil)
	state := tableLines(`name = "a"; tags = {k = "a"}; hosts = ["a", "b"]; order = ["a"]; hashed = ["a"]`)
	require.Equal(t, engine.NoOp, rig.costs(t, strategy.None, state, strings.ReplaceAll(state, `"a"`, `"A"`)).Action)
	rig.check(t,
		tableRow{"respelled as another is added", `hosts = ["a"]`, `hosts = ["A", "c"]`, strategy.Live, "-"},
		tableRow{"the set's own hash", `hashed = ["a"]`, `hashed = ["A", "c"]`, strategy.Live, "-"},
		tableRow{"a real change", `name = "a"`, `name = "b"`, strategy.Replace, "name"},
	)
}

func TestTableUnknownsInSets(t *testing.T) {
	fields := tableFields{"name": tableAttr(schema.TypeString), "kind": tableAttr(schema.TypeString)}
	newTableRig(t, tableOf(strategy.Key("keyed", "name"), strategy.On("keyed.*.kind").Replace("x"), strategy.On("plain.*.kind").Replace("x")),
		tableResource(tableFields{"plain": tableBlocks(schema.TypeSet, fields), "keyed": tableBlocks(schema.TypeSet, fields)}), nil).check(t,
		tableRow{"it may be the same block", `plain { name = "a"; kind = "x" }`, `plain { name = unknown; kind = "x" }`, strategy.Live, "may need to be replaced"},
		tableRow{"it cannot be", `plain { name = "a"; kind = "x" }`, `plain { name = unknown; kind = "y" }`, strategy.Replace, "will be replaced"},
		tableRow{"an unknown key may be a new block", `keyed { name = "a"; kind = "x" }`, `keyed { name = unknown; kind = "y" }`, strategy.Live, "may need to be replaced"},
		tableRow{"a new block is priced by its key", ``, `keyed { name = unknown; kind = "y" }`, strategy.Live, "-"},
	)
}

func TestTableLeavesComputedFieldsInSetsToTheCloud(t *testing.T) {
	fields := tableFields{
		"name": tableAttr(schema.TypeString), "gb": tableAttr(schema.TypeInt),
		"kind": {Type: schema.TypeString, Optional: true, Computed: true}, "serial": {Type: schema.TypeString, Computed: true},
	}
	const state = `disk { name = "a"; gb = 1; kind = "x"; serial = "1" }`
	newTableRig(t, tableOf(strategy.On("disk").When(strategy.Removed).Replace("x")), tableResource(tableFields{"disk": tableBlocks(schema.TypeSet, fields)}), nil).check(t,
		tableRow{"another block is added", state, `disk { name = "a"; gb = 1 }; disk { name = "b" }`, strategy.Live, "-"},
		tableRow{"the config overrules it", state, `disk { name = "a"; gb = 1; kind = "y" }`, strategy.Replace, "disk: x"},
	)
}

func TestTableChangeLeadsToOtherAttributes(t *testing.T) {
	var saw string
	look := strategy.If("looks", func(c strategy.Change) bool {
		saw = fmt.Sprint(c.ID(), " ", c.Path, " ", c.Key, " ", strategy.As[int](c.Config()), " ", c.Changed(), " ", c.Sibling("name").Changed(), " ",
			strategy.As[map[string]string](c.At("tags").New), " ", len(c.At("disk").Elements()), " ",
			strategy.As[string](c.At("disk.name").New), " ", c.At("tags.no.such").New.IsNull())
		return true
	})
	rig := newTableRig(t, tableOf(strategy.Key("disk", "name"), strategy.On("disk.*.gb").When(look).Stop("x")), tableServer(), nil)
	rig.costs(t, strategy.Stop, tableLines(`disk { name = "a" }; disk { name = "b" }`), tableLines(`tags = {k = "v"}; disk { name = "b"; gb = 3 }`))
	require.Equal(t, "test disk.*.gb b 3 true false map[k:v] 2 b true", saw)
	rig.check(t, tableRow{"looking at an unknown leaves it undecided", `disk { name = "b" }`, `tags = unknown; disk { name = "b"; gb = 3 }`, strategy.Stop, "may be stopped"})
}

func TestTableRespelled(t *testing.T) {
	type disk struct {
		Name string `cty:"name"`
		Kind string `cty:"kind"`
	}
	type spec struct {
		Disks []disk `cty:"disk"`
	}
	d, err := tableOf(strategy.Key("disk", "name"), strategy.Same("disk.*.kind", diffsuppress.CaseInsensitive())).Bind(strategy.ShapeOf[spec]())
	require.NoError(t, err)
	paths, err := d.Respelled(strategy.Between(
		spec{[]disk{{"respelled", "x"}, {"changed", "x"}, {"moved", "x"}}},
		spec{[]disk{{"respelled", "X"}, {"changed", "y"}, {"added", "X"}, {"moved", "X"}}}))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	require.True(t, paths[0].Equals(cty.GetAttrPath("disk").IndexInt(0).GetAttr("kind")), "%#v", paths)
}

func TestTableWrapReadsAgainAfterAFailedUpdate(t *testing.T) {
	r := tableResource(tableFields{"hosts": tableStrings(schema.TypeSet)})
	ctx, interrupt := context.WithCancel(t.Context())
	r.UpdateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		interrupt()
		return diag.Errorf("interrupted")
	}
	r.ReadContext = func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(errors.Join(ctx.Err(), d.Set("hosts", []string{"true"})))
	}
	rig := newTableRig(t, tableOf(), r, nil)
	result, err := rig.Apply(ctx, rig.plan(t, `hosts = ["old"]`, `hosts = ["planned"]`).Plan)
	require.ErrorContains(t, err, "interrupted")
	require.Equal(t, []string{"true"}, strategy.As[[]string](result.State.Get("hosts")))
}

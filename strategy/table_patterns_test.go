package strategy_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

type tableExpectation int

const (
	tableUnchanged tableExpectation = iota
	tableUpdates
	tableReplaces
	tableWaits // an update, with a warning that the value may need a replacement
)

type tableCase struct {
	why, old, new string
	want          tableExpectation
}

// tablePatterns give the attribute v a rule that replaces when a condition holds.
var tablePatterns = []struct {
	name  string
	v     *schema.Schema
	when  strategy.Condition
	cases []tableCase
}{
	{"cannot be unset", tableAttr(schema.TypeString), strategy.Unsets, []tableCase{
		{"removed", `v = "a"`, ``, tableReplaces},
		{"null", `v = "a"`, `v = null`, tableReplaces},
		{"emptied", `v = "a"`, `v = ""`, tableReplaces},
		{"edited", `v = "a"`, `v = "b"`, tableUpdates},
		{"first set", ``, `v = "b"`, tableUpdates},
		{"the SDK stores unset as empty", `v = ""`, ``, tableUnchanged},
		{"unknown may be null", `v = "a"`, `v = unknown`, tableWaits},
		{"nothing to unset, whatever comes", ``, `v = unknown`, tableUpdates},
	}},
	{"depends on a sibling", tableAttr(schema.TypeString), strategy.SiblingIs("mode", "fixed", ""), []tableCase{
		{"sibling matches", `v = "a"; mode = "fixed"`, `v = "b"; mode = "fixed"`, tableReplaces},
		{"sibling differs", `v = "a"; mode = "free"`, `v = "b"; mode = "free"`, tableUpdates},
		{"its new value counts", `v = "a"; mode = "fixed"`, `v = "b"; mode = "free"`, tableUpdates},
		{"null sibling", `v = "a"`, `v = "b"`, tableReplaces},
		{"only the sibling changes", `v = "a"; mode = "free"`, `v = "a"; mode = "fixed"`, tableUpdates},
		{"unknown sibling", `v = "a"; mode = "free"`, `v = "b"; mode = unknown`, tableWaits},
		{"the sibling decides alone", `v = "a"; mode = "fixed"`, `v = unknown; mode = "fixed"`, tableReplaces},
		{"from nothing to unknown", `mode = "fixed"`, `v = unknown; mode = "fixed"`, tableReplaces},
	}},
	{"allowed transitions", tableAttr(schema.TypeString), strategy.Not(strategy.Transition(map[string][]string{"": {"hdd"}, "hdd": {"ssd", "nvme"}})), []tableCase{
		{"allowed", `v = "hdd"`, `v = "nvme"`, tableUpdates},
		{"the way back", `v = "ssd"`, `v = "hdd"`, tableReplaces},
		{"allowed from null", ``, `v = "hdd"`, tableUpdates},
		{"not from null", ``, `v = "ssd"`, tableReplaces},
		{"to null", `v = "hdd"`, ``, tableReplaces},
		{"staying is no transition", `v = "ssd"`, `v = "ssd"`, tableUnchanged},
		{"unknown", `v = "hdd"`, `v = unknown`, tableWaits},
	}},
	{"shrinks", tableAttr(schema.TypeInt), strategy.Shrinks, []tableCase{
		{"smaller", `v = 10`, `v = 9`, tableReplaces},
		{"to zero", `v = 10`, `v = 0`, tableReplaces},
		{"larger", `v = 9`, `v = 10`, tableUpdates},
		{"null is not zero", `v = 10`, ``, tableUpdates},
		{"from null", ``, `v = 10`, tableUpdates},
		{"unknown is not zero", `v = 10`, `v = unknown`, tableWaits},
	}},
	{"grows", tableAttr(schema.TypeFloat), strategy.Grows, []tableCase{
		{"larger", `v = 0.1`, `v = 0.2`, tableReplaces},
		{"smaller", `v = 0.2`, `v = 0.1`, tableUpdates},
		{"inexact in binary", `v = 0.1`, `v = 0.1`, tableUnchanged},
		{"to null", `v = 0.1`, ``, tableUpdates},
		{"unknown", `v = 0.1`, `v = unknown`, tableWaits},
	}},
	{"one-way flag", tableAttr(schema.TypeBool), strategy.TurnsOff, []tableCase{
		{"off", `v = true`, `v = false`, tableReplaces},
		{"null is off", `v = true`, ``, tableReplaces},
		{"on", `v = false`, `v = true`, tableUpdates},
		{"on from null", ``, `v = true`, tableUpdates},
		{"unknown is not false", `v = true`, `v = unknown`, tableWaits},
		{"what is off cannot be turned off", `v = false`, `v = unknown`, tableUpdates},
	}},
	{"one-way flag, reversed", tableAttr(schema.TypeBool), strategy.TurnsOn, []tableCase{
		{"on", ``, `v = true`, tableReplaces},
		{"off", `v = true`, ``, tableUpdates},
		{"unknown", `v = false`, `v = unknown`, tableWaits},
		{"what is on cannot be turned on", `v = true`, `v = unknown`, tableUpdates},
	}},
	{"a key in a map", tableStrings(schema.TypeMap), strategy.KeyChanges("a.io/zone"), []tableCase{
		{"edited", `v = {"a.io/zone" = "x"}`, `v = {"a.io/zone" = "y"}`, tableReplaces},
		{"added to null", ``, `v = {"a.io/zone" = "y"}`, tableReplaces},
		{"map removed", `v = {"a.io/zone" = "x"}`, ``, tableReplaces},
		{"swapped for another", `v = {"a.io/zone" = "x"}`, `v = {b = "x"}`, tableReplaces},
		{"another key", `v = {"a.io/zone" = "x", b = "1"}`, `v = {"a.io/zone" = "x", b = "2"}`, tableUpdates},
		{"another key is unknown", `v = {"a.io/zone" = "x", b = "1"}`, `v = {"a.io/zone" = "x", b = unknown}`, tableUpdates},
		{"edited beside an unknown", `v = {"a.io/zone" = "x", b = "1"}`, `v = {"a.io/zone" = "y", b = unknown}`, tableReplaces},
		{"unknown value", `v = {"a.io/zone" = "x"}`, `v = {"a.io/zone" = unknown}`, tableWaits},
		{"unknown map", ``, `v = unknown`, tableWaits},
	}},
	{"a key in a document", tableAttr(schema.TypeString), strategy.KeyChanges("nodes", "0", "os"), []tableCase{
		{"edited", `v = jsonencode({nodes = [{os = "a"}]})`, `v = jsonencode({nodes = [{os = "b"}]})`, tableReplaces},
		{"another key", `v = jsonencode({nodes = [{os = "a", n = 1}]})`, `v = jsonencode({nodes = [{os = "a", n = 2}]})`, tableUpdates},
		{"respelled", `v = "{\"nodes\":[{\"os\":[1.0]}]}"`, `v = "{ \"nodes\": [{\"os\": [ 1 ]}] }\r\n"`, tableUpdates},
		{"document removed", `v = jsonencode({nodes = [{os = "a"}]})`, ``, tableReplaces},
		{"never there", ``, `v = jsonencode({nodes = []})`, tableUpdates},
		{"unknown", `v = jsonencode({nodes = [{os = "a"}]})`, `v = unknown`, tableWaits},
	}},
	{"the API decides", tableAttr(schema.TypeString), strategy.Ask("the API says so", func(_ context.Context, api map[string]bool, c strategy.Change) (bool, error) {
		return api[strategy.As[string](c.New)], nil
	}), []tableCase{
		{"it says yes", `v = "a"`, `v = "arm"`, tableReplaces},
		{"it says no", `v = "a"`, `v = "b"`, tableUpdates},
		{"null is asked about", `v = "a"`, ``, tableReplaces},
		{"no change", `v = "arm"`, `v = "arm"`, tableUnchanged},
		{"unknown", `v = "a"`, `v = unknown`, tableWaits},
	}},
	{"grow-only list", tableStrings(schema.TypeList), strategy.LosesElement, append([]tableCase{
		{"reordered", `v = ["a", "b"]`, `v = ["b", "a"]`, tableUpdates},
	}, tableGrowOnly...)},
	{"grow-only set", tableStrings(schema.TypeSet), strategy.LosesElement, tableGrowOnly},
	{"grow-only map", tableStrings(schema.TypeMap), strategy.LosesElement, []tableCase{
		{"key lost", `v = {a = "1", b = "1"}`, `v = {a = "1"}`, tableReplaces},
		{"null", `v = {a = "1"}`, ``, tableReplaces},
		{"value edited", `v = {a = "1"}`, `v = {a = "2"}`, tableUpdates},
		{"unknown value", `v = {a = "1"}`, `v = {a = unknown}`, tableUpdates},
		{"unknown map", `v = {a = "1"}`, `v = unknown`, tableWaits},
	}},
	{"set once", tableAttr(schema.TypeString), strategy.WasSet, []tableCase{
		{"first set", ``, `v = "a"`, tableUpdates},
		{"first set, as the SDK stores it", `v = ""`, `v = "a"`, tableUpdates},
		{"edited", `v = "a"`, `v = "b"`, tableReplaces},
		{"removed", `v = "a"`, ``, tableReplaces},
		{"first set to unknown", ``, `v = unknown`, tableUpdates},
		{"unknown may be the same", `v = "a"`, `v = unknown`, tableWaits},
	}},
	{"block added", tableBlocks(schema.TypeList, tableFields{"x": tableAttr(schema.TypeString)}), strategy.Added, []tableCase{
		{"added", ``, `v { x = "a" }`, tableReplaces},
		{"added with nothing in it", ``, `v {}`, tableReplaces},
		{"added with an unknown in it", ``, `v { x = unknown }`, tableReplaces},
		{"edited", `v { x = "a" }`, `v { x = "b" }`, tableUpdates},
		{"removed", `v { x = "a" }`, ``, tableUpdates},
		{"unknown blocks", ``, `v = unknown`, tableWaits},
	}},
	{"block removed", tableBlocks(schema.TypeSet, tableFields{"x": tableAttr(schema.TypeString)}), strategy.Removed, []tableCase{
		{"removed", `v { x = "a" }; v { x = "b" }`, `v { x = "a" }`, tableReplaces},
		{"the last one removed", `v { x = "a" }`, ``, tableReplaces},
		{"with no key, an edit removes", `v { x = "a" }`, `v { x = "b" }`, tableReplaces},
		{"added", `v { x = "a" }`, `v { x = "a" }; v { x = "b" }`, tableUpdates},
		{"an unknown field may be the same", `v { x = "a" }`, `v { x = unknown }`, tableWaits},
		{"unknown blocks", `v { x = "a" }`, `v = unknown`, tableWaits},
		{"none to remove", ``, `v = unknown`, tableUpdates},
	}},
}

var tableGrowOnly = []tableCase{
	{"lost", `v = ["a", "b"]`, `v = ["b"]`, tableReplaces},
	{"swapped at the same length", `v = ["a", "b"]`, `v = ["a", "c"]`, tableReplaces},
	{"null", `v = ["a"]`, ``, tableReplaces},
	{"grown at the front", `v = ["b"]`, `v = ["a", "b"]`, tableUpdates},
	{"from null", ``, `v = ["a"]`, tableUpdates},
	{"grown by an unknown", `v = ["a"]`, `v = ["a", unknown]`, tableUpdates},
	{"an unknown may be the lost one", `v = ["a", "b"]`, `v = ["a", unknown]`, tableWaits},
	{"unknown", `v = ["a"]`, `v = unknown`, tableWaits},
}

func TestTablePatterns(t *testing.T) {
	const other = "disk {\nname = \"other\"\nmode = \"other\"\n}\n"
	const edited = "disk {\nname = \"edited\"\n%s\n}\n"
	placements := []struct {
		name, state, config string
		kind                schema.ValueType
		keyed               bool
	}{
		{"top level", "%s", "%s", schema.TypeInvalid, false},
		{"list", other + edited, other + edited, schema.TypeList, false},
		{"reordered list", other + edited, edited + other, schema.TypeList, true},
		{"set", other + edited, other + edited, schema.TypeSet, true},
	}
	for _, pattern := range tablePatterns {
		for _, at := range placements {
			t.Run(pattern.name+"/"+at.name, func(t *testing.T) {
				fields, path := tableFields{"v": pattern.v, "mode": tableAttr(schema.TypeString), "name": tableAttr(schema.TypeString)}, "v"
				if at.kind != schema.TypeInvalid {
					fields, path = tableFields{"disk": tableBlocks(at.kind, fields)}, "disk.*.v"
				}
				table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.On(path).When(pattern.when).Replace("because")}}
				if at.keyed {
					table.Rules = append(table.Rules, strategy.Key("disk", "name"))
				}
				rig := newTableRig(t, table, tableResource(fields), map[string]bool{"arm": true, "": true})
				for _, c := range pattern.cases {
					t.Run(c.why, func(t *testing.T) {
						lines := strings.NewReplacer("; ", "\n").Replace
						cost := map[tableExpectation]strategy.Action{tableUpdates: strategy.Live, tableWaits: strategy.Live, tableReplaces: strategy.Replace}[c.want]
						got := rig.costs(t, cost, fmt.Sprintf(at.state, lines(c.old)), fmt.Sprintf(at.config, lines(c.new)))
						switch c.want {
						case tableReplaces:
							require.Contains(t, got.warning, "resource test will be replaced")
							require.Contains(t, got.warning, path+": because")
						case tableWaits:
							require.Contains(t, got.warning, "resource test may need to be replaced")
							require.Contains(t, got.warning, path+": because")
						default:
							require.Empty(t, got.warning)
						}
						if cost == strategy.Live {
							require.Equal(t, engine.Update, got.Action)
						}
					})
				}
			})
		}
	}
}

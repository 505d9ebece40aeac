package strategy_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/strategy"
)

// The twins of these tests in strategy/framework run both hosts through the CLI.

func recordedServer() *schema.Resource {
	chosen := func(ty schema.ValueType) *schema.Schema {
		return &schema.Schema{Type: ty, Optional: true, Computed: true}
	}
	secrets := tableStrings(schema.TypeMap)
	secrets.Sensitive = true
	return tableResource(tableFields{
		"name":    {Type: schema.TypeString, Required: true},
		"script":  {Type: schema.TypeString, Optional: true, ForceNew: true},
		"address": {Type: schema.TypeString, Computed: true},
		"size":    tableAttr(schema.TypeString),
		"tier":    chosen(schema.TypeString),
		"tags":    tableStrings(schema.TypeMap),
		"secrets": secrets,
		"disk":    tableBlocks(schema.TypeList, tableFields{"name": tableAttr(schema.TypeString), "iops": chosen(schema.TypeInt)}),
		"port":    tableBlocks(schema.TypeSet, tableFields{"number": tableAttr(schema.TypeInt), "note": chosen(schema.TypeString)}),
	})
}

func recordedDriver(t *testing.T, wrap func(tfprotov5.ProviderServer) tfprotov5.ProviderServer, rules ...strategy.Rule) *engine.Resource {
	r, err := engine.ForResource(t.Context(), tableOf(rules...).MustAttach(recordedServer()), "meta", wrap)
	require.NoError(t, err)
	return r
}

func TestRecordMistakes(t *testing.T) {
	for want, rule := range map[string]strategy.Rule{
		`no attribute "scrpt"`:                           strategy.Keep("scrpt"),
		`no attribute "sise"`:                            strategy.Keep("script", "sise"),
		"a config can leave out":                         strategy.Keep("name"),
		"an attribute that a config can set":             strategy.Keep("address"),
		"the blocks of port cannot be told apart":        strategy.RevertTo("port.*.note", ""),
		"removing any other is a change already":         strategy.RevertTo("size", "small"),
		"a block cannot revert as a whole":               strategy.RevertTo("disk", []string{}),
		"tier":                                           strategy.RevertTo("tier", []int{1}),
		"RevertToAnswer needs a function":                strategy.RevertToAnswer[string, string]("tier", nil),
		"that is computed and has no default":            strategy.ZeroIsUnset("size"),
		"AwaitBlocks needs a list, set or map of blocks": strategy.AwaitBlocks("tags"),
		"give the user a text":                           strategy.Notice("size", strategy.WasSet, ""),
		`"it shrinks" needs a number, or a string`:       strategy.Notice("tags", strategy.Shrinks, "x"),
	} {
		assert.ErrorContains(t, tableOf(rule).Attach(recordedServer()), want)
	}
}

func TestWhatIsKeptDependsOnHowTheResourceCameIntoState(t *testing.T) {
	r := recordedDriver(t, strategy.Wrap, strategy.Keep("script"), strategy.Keep("tags"), strategy.Key("disk", "name"), strategy.Keep("disk"))
	state, err := r.State(tableLines(`name = "a"; script = "init"; tags = {a = "1", b = "2"}; disk { name = "x" }; disk { name = "y" }`))
	require.NoError(t, err)
	const whole, parts = `name = "a"`, `name = "a"; script = "init"; tags = {a = "1"}; disk { name = "y" }`
	for private, want := range map[string][2]engine.Action{
		`{"version":1,"origin":"created"}`:  {engine.Replace, engine.Update},
		`{"version":1,"origin":"imported"}`: {engine.NoOp, engine.NoOp},
		``:                                  {engine.NoOp, engine.Update},
		`{"version":2,"origin":"created"}`:  {engine.NoOp, engine.Update},
	} {
		state.Private = record.Put(nil, record.Key, []byte(private))
		for i, text := range []string{whole, parts} {
			config, err := r.Config(tableLines(text))
			require.NoError(t, err)
			plan, err := r.Plan(t.Context(), state, config)
			require.NoError(t, err)
			assert.Equal(t, want[i], plan.Action, "%s with the record %s", text, private)
		}
	}
}

// The record is a stored format. This text may gain fields, and must not lose any.
func TestTheRecordHoldsNamesAndNoValues(t *testing.T) {
	r := recordedDriver(t, strategy.Wrap, strategy.Keep("script"), strategy.Key("disk", "name"))
	created, err := r.Run(t.Context(), engine.State{}, tableLines(`name = "a"; size = ""; tags = {env = "prod"}; secrets = {token = "t"}; disk { name = "x"; iops = 5 }`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "origin": "created", "config": {"parts": [
		{"name": "disk", "parts": [{"name": "x", "parts": [{"name": "iops"}, {"name": "name"}]}]},
		{"name": "name"}, {"name": "secrets"}, {"name": "tags", "parts": [{"name": "env"}]}
	]}}`, string(record.Get(created.State.Private, record.Key)))
	assert.NotContains(t, string(created.State.Private), "note")
}

// A provider is not told which resource a call is for. The config of one that leaves a value
// out looks like that of another which ignores it.
func TestAWrittenValueStandsWhateverAlikeResourcesLeaveOut(t *testing.T) {
	for _, tc := range []struct{ path, state, written, alike, want string }{
		{"tier", `tier = "basic"`, `tier = "basic"`, ``, `"basic"`},
		{"tier", `tier = "basic"; tags = {a = "1"}`, `tier = "basic"; tags = {a = "1"}`, `tags = {a = "2"}`, `"basic"`},
		{"disk.x.iops", `disk { name = "x"; iops = 5 }`, `disk { name = "x"; iops = 5 }`, `disk { name = "x" }`, "5"},
		{"disk.x.iops", `disk { name = "x"; iops = 5 }`, `disk { name = "x"; iops = 5 }`, ``, "5"},
		// These ignore something. The other config is the closer one in the first.
		{"tier", `tier = "basic"; script = "s"; tags = {a = "1"}`, `tier = "basic"`, `script = "s"; tags = {a = "1"}`, `"basic"`},
		{"tier", `tier = "basic"`, ``, `tier = "premium"`, "null"},
		{"disk.x.iops", `disk { name = "x"; iops = 5 }`, `disk { name = "x" }`, `disk { name = "x"; iops = 6 }`, "null"},
	} {
		var got string
		sees := strategy.If("it looks", func(c strategy.Change) bool {
			got = engine.Literal(c.At(tc.path).Config())
			return true
		})
		r := recordedDriver(t, strategy.Wrap, strategy.Keep("script"), strategy.Key("disk", "name"), strategy.On("size").When(sees).Live())
		resized := func(text string) cty.Value {
			config, err := r.Config(tableLines(`name = "a"; size = "large"; ` + text))
			require.NoError(t, err)
			return config
		}
		state, err := r.State(tableLines(`name = "a"; size = "small"; ` + tc.state))
		require.NoError(t, err)
		for _, text := range []string{tc.written, tc.alike} {
			_, _, err = r.Validate(t.Context(), resized(text))
			require.NoError(t, err)
		}
		_, err = r.Answer(t.Context(), state, resized(tc.state))
		require.NoError(t, err)
		assert.Equal(t, tc.want, got, "%s of {%s} beside {%s}", tc.path, tc.written, tc.alike)
	}
}

func TestRevertToAnswer(t *testing.T) {
	rule := strategy.RevertToAnswer("tier", func(_ context.Context, meta string, c strategy.Change) (string, bool, error) {
		switch size := strategy.As[string](c.At("size").New); size {
		case "broken":
			return "", false, errors.New("the API is down")
		default:
			return meta + "-" + size, size != "odd", nil
		}
	})
	r := recordedDriver(t, strategy.Wrap, rule)
	created, err := r.Run(t.Context(), engine.State{}, tableLines(`name = "a"; tier = "premium"`))
	require.NoError(t, err)
	plan := func(size string) (engine.Plan, error) {
		return r.RefreshAndPlan(t.Context(), created.State, tableLines(`name = "a"; size = `+size))
	}
	for size, want := range map[string]string{`"small"`: `"meta-small"`, `"odd"`: `"premium"`, "unknown": "unknown"} {
		p, err := plan(size)
		require.NoError(t, err)
		assert.Equal(t, want, engine.Literal(p.Get("tier")), size)
	}
	_, err = plan(`"broken"`)
	assert.ErrorContains(t, err, "tier: the API is down")
}

func TestWithNoWrapperNothingIsOnRecord(t *testing.T) {
	r := recordedDriver(t, nil, strategy.RevertTo("tier", "basic"))
	created, err := r.Run(t.Context(), engine.State{}, tableLines(`name = "a"; tier = "premium"`))
	require.NoError(t, err)
	plan, err := r.RefreshAndPlan(t.Context(), created.State, `name = "a"`)
	require.NoError(t, err)
	assert.Equal(t, engine.NoOp, plan.Action)
}

func TestAChangeThatHangsOnAnUnknownSiblingFitsBothOutcomes(t *testing.T) {
	restart := tableAttr(schema.TypeString)
	restart.DiffSuppressFunc = diffsuppress.When(diffsuppress.SiblingIs("model", "spot"), diffsuppress.UnsetIs("never"))
	server := tableResource(tableFields{"model": tableAttr(schema.TypeString), "restart": restart})
	r, err := engine.ForResource(t.Context(), tableOf(strategy.On("restart").Live()).MustAttach(server), nil, strategy.Wrap)
	require.NoError(t, err)
	plan, err := r.PlanText(t.Context(), tableLines(`model = "spot"; restart = "never"`), "model = unknown")
	require.NoError(t, err)
	for model, want := range map[string]string{"spot": "never", "standard": ""} {
		config, err := r.Config(`model = "` + model + `"`)
		require.NoError(t, err)
		applied, err := r.ApplyKnown(t.Context(), plan, config)
		require.NoError(t, err)
		assert.Equal(t, want, strategy.As[string](applied.State.Get("restart")))
	}
}

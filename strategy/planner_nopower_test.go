package strategy_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// A cluster has no power state. It refuses the value "bad".
type cluster struct {
	strategy.NoPower
	log []string
}

type clusterSpec struct {
	Size    string `cty:"size"`
	Region  string `cty:"region"`
	Storage string `cty:"storage"`
	Version string `cty:"version"`
}

func clusterStep(name string, attr strategy.Attr[string]) strategy.Step[*cluster] {
	do := func(_ context.Context, c *cluster, cs strategy.Changes) error {
		if attr.New(cs) == "bad" {
			return strategy.Rejected(errVMRefused)
		}
		c.log = append(c.log, name+" "+attr.New(cs))
		return nil
	}
	return strategy.Step[*cluster]{Name: name, For: []string{attr.Path()}, Do: do, Undo: strategy.Reverse(do)}
}

func clusterPlanner() strategy.Planner[*cluster] {
	migrate, grow, upgrade := clusterStep("migrate", "region"), clusterStep("grow", "storage"), clusterStep("upgrade", "version")
	migrate.After = []string{"resize"}
	grow.Irreversible = func(strategy.Changes) bool { return true }
	upgrade.Interrupts, upgrade.Undo = true, nil
	return strategy.Planner[*cluster]{
		Table: strategy.Table{Noun: "cluster", Rules: []strategy.Rule{
			strategy.On("size").Live().Warn("it fails over to a {new} node"),
			strategy.On("region").Live(),
			strategy.On("storage").Live(),
			strategy.On("storage").When(strategy.Shrinks).Refuse("storage cannot shrink"),
			strategy.On("version").Stop("an upgrade drops all connections"),
		}},
		Steps: []strategy.Step[*cluster]{migrate, clusterStep("resize", "size"), grow, upgrade},
	}
}

func TestAClusterIsUpdatedInOrderAndUndone(t *testing.T) {
	c := new(cluster)
	_, err := updateTo(t.Context(), t, clusterPlanner(), c, clusterSpec{Size: "s", Version: "15"}, clusterSpec{Size: "l", Region: "b", Version: "16"})
	require.NoError(t, err)
	assert.Equal(t, []string{"resize l", "migrate b", "upgrade 16"}, c.log)

	c = new(cluster)
	res, err := updateTo(t.Context(), t, clusterPlanner(), c, clusterSpec{Size: "s", Version: "15"}, clusterSpec{Size: "l", Region: "bad", Version: "16"})
	assert.EqualError(t, err, "migrate (region): the cloud says no\nundone: resize", "nothing is said of a power state")
	assert.Equal(t, []string{"resize l", "resize s"}, c.log)
	assert.Equal(t, []string{"region", "size", "version"}, res.Pending)
	assert.ErrorContains(t, c.SetPower(t.Context(), strategy.Stopped), "no power state")
}

func TestWarningsOfAChangeWithNoStop(t *testing.T) {
	for _, tt := range []struct {
		new              clusterSpec
		headline, detail string
	}{
		{clusterSpec{Region: "b"}, "", ""},
		{clusterSpec{Size: "l", Region: "b"}, "will be updated in place", "  - size: it fails over to a \"l\" node\n\nSteps:\n  1. resize\n  2. migrate"},
		{clusterSpec{Storage: "20"}, "will be changed for good", "Steps:\n  1. grow\n\nThis cannot be undone: grow (storage)."},
		{
			clusterSpec{Version: "16", Size: "l"}, "will be restarted",
			"  - version: an upgrade drops all connections\n\n  - size: it fails over to a \"l\" node\n\n" +
				"Steps:\n  1. resize\n  2. upgrade\n\nThis cannot be undone: upgrade (version).",
		},
	} {
		_, dec := decideOn(t.Context(), t, clusterPlanner(), clusterSpec{}, tt.new)
		summary, detail := dec.Warning()
		if tt.headline != "" {
			tt.headline = "cluster " + t.Name() + " " + tt.headline
		}
		assert.Equal(t, tt.headline, summary)
		assert.Equal(t, tt.detail, detail)
	}
}

func TestALiveWarningStandsBesideAStopAndPassesACeiling(t *testing.T) {
	r := func(table strategy.Table) *schema.Resource {
		return table.MustAttach(tableResource(tableFields{"size": tableAttr(schema.TypeInt)}))
	}
	warns := strategy.On("size").When(strategy.Grows).Live().Warn("it costs more")
	strategytest.Driver{Resource: r(tableOf(warns, strategy.On("size").Stop("resizing")))}.Check(t,
		strategytest.Change{Name: "both", State: "size = 1", Config: "size = 2", Want: strategy.Stop, Message: "size: it costs more"},
	)
	live := tableOf(warns)
	live.Ceilings = []strategy.Ceiling{strategy.Forbid(strategy.Stop, strategy.If("always", func(strategy.Change) bool { return true }), "no")}
	strategytest.Driver{Resource: r(live)}.Check(t,
		strategytest.Change{Name: "known", State: "size = 1", Config: "size = 2", Want: strategy.Live, Message: "size: it costs more"},
		strategytest.Change{Name: "unknown", State: "size = 1", Config: "size = unknown", Want: strategy.Live, Message: "not known yet"},
	)
}

func TestMistakesOfAPlannerWithNoPower(t *testing.T) {
	p := clusterPlanner()
	p.Steps[3].Interrupts = false
	p.Table.Power.Desired = "region"
	p.Pace.Slow = -1
	p.Open = func(context.Context, string, any) (*cluster, error) { return nil, nil }
	p.OpenResource = func(context.Context, strategy.Resource) (*cluster, error) { return nil, nil }
	_, err := p.Bind(strategy.ShapeOf[clusterSpec]())
	for _, want := range []string{
		`step "upgrade" for version: it needs a stop, but *strategy_test.cluster has no power state; use a Live rule with Warn`,
		"region: the table keeps a power state or a marker in it", "Pace: ", "Open and OpenResource: set only one",
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestNumbersInStringsShrinkAndGrow(t *testing.T) {
	table := tableOf(strategy.On("mib").When(strategy.Shrinks).Replace("it cannot shrink"), strategy.On("mib").When(strategy.Grows).Stop("it grows"))
	change := func(old, new string, want strategy.Action) strategytest.Change {
		return strategytest.Change{Name: old + " to " + new, State: "mib = " + old, Config: "mib = " + new, Want: want}
	}
	word := change(`"10"`, `"ten"`, strategy.Refuse)
	word.Message = "mib: the new value must be a number, to tell whether it shrinks"
	strategytest.Driver{Resource: table.MustAttach(tableResource(tableFields{"mib": tableAttr(schema.TypeString)}))}.Check(t,
		change(`"10"`, `"9"`, strategy.Replace), change(`"9"`, `"10"`, strategy.Stop), change(`"10"`, `" 9.5 "`, strategy.Replace),
		change(`"1000"`, `"1e3"`, strategy.Live), change(`"9007199254740993"`, `"9007199254740992"`, strategy.Replace),
		change(`"10"`, "null", strategy.Live), change(`"auto"`, `"1"`, strategy.Live), word,
		change(`"10"`, `"1e999999999"`, strategy.Refuse),
	)
}

func TestOpenResourceSeesTheWholeResource(t *testing.T) {
	type client struct{ region string }
	c := new(cluster)
	r := strategy.Planner[*cluster]{
		Table: strategy.Table{Default: strategy.Live},
		Steps: []strategy.Step[*cluster]{clusterStep("resize", "size")},
		OpenResource: strategy.WithMeta(func(_ context.Context, meta *client, r strategy.Resource) (*cluster, error) {
			c.log = []string{meta.region, r.ID(), strategy.Attr[string]("project").New(r), r.At("size").Old.AsString(), r.Data().Get("size").(string)}
			return c, nil
		}),
	}.MustAttach(tableResource(tableFields{"size": tableAttr(schema.TypeString), "project": tableAttr(schema.TypeString)}))

	resize := func(meta any) (engine.Result, error) {
		run, err := engine.ForResource(t.Context(), r, meta, nil)
		require.NoError(t, err)
		created, err := run.Run(t.Context(), engine.State{}, "project = \"p\"\nsize = \"s\"")
		require.NoError(t, err)
		return run.Run(t.Context(), created.State, "project = \"p\"\nsize = \"l\"")
	}
	res, err := resize(&client{"eu"})
	require.NoError(t, err)
	assert.Equal(t, []string{"eu", res.State.Get("id").AsString(), "p", "s", "l", "resize l"}, c.log)

	res, err = resize("another type")
	assert.ErrorContains(t, err, "the provider's meta value is string, want *strategy_test.client")
	assert.Equal(t, "s", res.State.Get("size").AsString())
}

package framework_test

import (
	"cmp"
	"context"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// The rules that need the record of an applied config, on both hosts and through the CLI.

// A database is the cloud's side of the resource. The cloud chooses a tier and IOPS.
type database struct {
	Engine, Script, Note, Tier string
	IOPS                       int64
}

type databaseCloud struct {
	sync.Mutex
	database
	broken bool // updates fail
}

func (c *databaseCloud) get() database {
	c.Lock()
	defer c.Unlock()
	return c.database
}

// put stores d. For a tier or IOPS that it lacks, the cloud takes those of rest.
func (c *databaseCloud) put(d, rest database) bool {
	c.Lock()
	defer c.Unlock()
	if !c.broken {
		d.Tier, d.IOPS = cmp.Or(d.Tier, rest.Tier), cmp.Or(d.IOPS, rest.IOPS)
		c.database = d
	}
	return !c.broken
}

func (c *databaseCloud) breaks(broken bool) {
	c.Lock()
	defer c.Unlock()
	c.broken = broken
}

var databaseDefaults = database{Tier: "basic", IOPS: 3000}

func databaseTable() strategy.Table {
	engineIs := func(name string) strategy.Condition {
		return strategy.If("the engine is "+name, func(c strategy.Change) bool { return strategy.As[string](c.At("engine").Config()) == name })
	}
	return strategy.Table{
		Noun: "database", Default: strategy.Live,
		Rules: []strategy.Rule{
			strategy.On("engine").Replace("it is fixed"),
			strategy.On("script").Replace("it runs only once"),
			strategy.On("note").When(strategy.If("a config had it", strategy.Change.WasConfigured)).Live().Warn("the note was configured"),
			strategy.Keep("script"),
			strategy.RevertTo("tier", "basic"),
			strategy.ZeroIsUnset("iops"),
			strategy.Notice("engine", engineIs("latest"), "nobody can tell which version that is"),
		},
		Ceilings: []strategy.Ceiling{strategy.ForbidDoomed(engineIs("retired"), "that engine is retired")},
	}
}

func sdkDatabase(c *databaseCloud) *sdk.Provider {
	read := func(_ context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
		now := c.get()
		for name, v := range map[string]any{"engine": now.Engine, "script": now.Script, "note": now.Note, "tier": now.Tier, "iops": now.IOPS} {
			if err := d.Set(name, v); err != nil {
				return diag.FromErr(err)
			}
		}
		return nil
	}
	write := func(rest func() database) func(context.Context, *sdk.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, d *sdk.ResourceData, meta any) diag.Diagnostics {
			text := func(name string) string { return d.Get(name).(string) }
			if !c.put(database{text("engine"), text("script"), text("note"), text("tier"), int64(d.Get("iops").(int))}, rest()) {
				return diag.Errorf("the cloud is down")
			}
			d.SetId("db-1")
			return read(ctx, d, meta)
		}
	}
	text := func() *sdk.Schema { return &sdk.Schema{Type: sdk.TypeString, Optional: true} }
	return &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{"inplace_server": databaseTable().MustAttach(&sdk.Resource{
		Schema: map[string]*sdk.Schema{
			"engine": text(), "script": text(), "note": text(),
			"tier": {Type: sdk.TypeString, Optional: true, Computed: true},
			"iops": {Type: sdk.TypeInt, Optional: true, Computed: true},
		},
		CreateContext: write(func() database { return databaseDefaults }),
		UpdateContext: write(c.get),
		ReadContext:   read,
		DeleteContext: sdk.NoopContext,
		Importer:      &sdk.ResourceImporter{StateContext: sdk.ImportStatePassthroughContext},
	})}}
}

type databaseResource struct {
	server
	cloud *databaseCloud
}

type databaseModel struct {
	ID     types.String `tfsdk:"id"`
	Engine types.String `tfsdk:"engine"`
	Script types.String `tfsdk:"script"`
	Note   types.String `tfsdk:"note"`
	Tier   types.String `tfsdk:"tier"`
	IOPS   types.Int64  `tfsdk:"iops"`
}

func frameworkDatabase(c *databaseCloud) func() resource.Resource {
	return func() resource.Resource {
		return &databaseResource{cloud: c, server: server{schema: schema.Schema{Attributes: map[string]schema.Attribute{
			"id": kept, "engine": optional, "script": optional, "note": optional,
			"tier": schema.StringAttribute{Optional: true, Computed: true},
			"iops": schema.Int64Attribute{Optional: true, Computed: true},
		}}}}
	}
}

func (r *databaseResource) model() databaseModel {
	text := func(s string) types.String {
		if s == "" {
			return types.StringNull()
		}
		return types.StringValue(s)
	}
	d := r.cloud.get()
	return databaseModel{text("db-1"), text(d.Engine), text(d.Script), text(d.Note), text(d.Tier), types.Int64Value(d.IOPS)}
}

// write reports whether the cloud took the plan. State gets each value that was planned.
func (r *databaseResource) write(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, rest database) bool {
	var m databaseModel
	failed := plan.Get(ctx, &m).HasError()
	if failed || !r.cloud.put(database{m.Engine.ValueString(), m.Script.ValueString(), m.Note.ValueString(), m.Tier.ValueString(), m.IOPS.ValueInt64()}, rest) {
		return false
	}
	saved := r.model()
	if !m.IOPS.IsUnknown() {
		saved.IOPS = m.IOPS
	}
	return !state.Set(ctx, saved).HasError()
}

func (r *databaseResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if !r.write(ctx, req.Plan, &resp.State, databaseDefaults) {
		resp.Diagnostics.AddError("the cloud is down", "")
	}
}

func (r *databaseResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if !r.write(ctx, req.Plan, &resp.State, r.cloud.get()) {
		resp.Diagnostics.AddError("the cloud is down", "")
	}
}

func (r *databaseResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	resp.Diagnostics.Append(resp.State.Set(ctx, r.model())...)
}

func (*databaseResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// A databaseRun is one workspace, with one database.
type databaseRun struct {
	*clitest.Workspace
	*databaseCloud
	t *testing.T
}

const databaseAddress = "inplace_server.db"

func (r databaseRun) try(body string, flags ...string) clitest.Result {
	r.Config(declare("db", lines(body)))
	return r.Apply(flags...)
}

// apply requires the plan's action, and an empty plan afterwards.
func (r databaseRun) apply(body string, want engine.Action) clitest.Result {
	r.t.Helper()
	res := r.try(body)
	require.NoError(r.t, res.Err)
	require.Equal(r.t, want, res.Action(databaseAddress), res.Raw)
	r.RequireEmptyPlan()
	return res
}

func onEveryHost(t *testing.T, test func(*testing.T, databaseRun)) {
	t.Parallel()
	for name, serveOn := range map[string]func(*databaseCloud) tfprotov5.ProviderServer{
		"Server": func(c *databaseCloud) tfprotov5.ProviderServer { return strategy.Server(sdkDatabase(c)) },
		"Wrap":   func(c *databaseCloud) tfprotov5.ProviderServer { return strategy.Wrap(sdkDatabase(c).GRPCProvider()) },
		"framework": func(c *databaseCloud) tfprotov5.ProviderServer {
			return serve(framework.WithTable(frameworkDatabase(c), databaseTable()), nil)
		},
		"framework with a planner": func(c *databaseCloud) tfprotov5.ProviderServer {
			return serve(framework.WithPlanner(frameworkDatabase(c), strategy.Planner[*machine]{
				Table: databaseTable(),
				Open:  func(context.Context, string, any) (*machine, error) { return &machine{power: strategy.Running}, nil },
				Steps: []strategy.Step[*machine]{framework.OwnUpdate[*machine]("note", "tier", "iops")},
			}), nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := new(databaseCloud)
			test(t, databaseRun{clitest.Serve(t, func() tfprotov5.ProviderServer { return serveOn(c) }), c, t})
		})
	}
}

func TestAnImportKeepsAValueUntilAConfigHasSetIt(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		found := database{Script: "init", Tier: "premium", IOPS: 9000}
		r.put(found, found)
		r.Config(declare("db", ""))
		require.NoError(t, r.Import(databaseAddress, "db-1").Err)

		assert.Contains(t, r.apply("", engine.NoOp).Output, "keeps values that its config leaves out")
		r.apply(`note = "a"`, engine.Update)
		assert.NotContains(t, r.apply(`note = "a"`, engine.NoOp).Output, "Warning")
		found.Note = "a"
		assert.Equal(t, found, r.get())

		r.apply(`note = "b"; script = "init"`, engine.Update)
		r.apply(`note = "b"`, engine.Replace)
		assert.Empty(t, r.get().Script)
	})
}

func TestDriftShowsOnWhatTerraformCreated(t *testing.T) {
	onEveryHost(t, func(_ *testing.T, r databaseRun) {
		r.apply("", engine.Create)
		r.put(database{Script: "planted"}, r.get())
		r.apply("", engine.Replace)
	})
}

func TestOnlyARemovalReverts(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		r.apply(`tier = "premium"`, engine.Create)
		r.breaks(true)
		require.ErrorContains(t, r.try("").Err, "the cloud is down")
		r.breaks(false)
		r.apply("", engine.Update) // the failed apply left it on record
		assert.Equal(t, "basic", r.get().Tier)

		r.put(database{Tier: "autoscaled"}, r.get())
		r.apply("", engine.NoOp)
	})
}

func TestWhatIsIgnoredDoesNotRevert(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		r.apply(`tier = "premium"; script = "init"`, engine.Create)
		r.apply(`note = "a"; lifecycle { ignore_changes = [tier, script] }`, engine.Update)
		r.apply(`note = "b"; lifecycle { ignore_changes = all }`, engine.NoOp)
		assert.Equal(t, database{Script: "init", Note: "a", Tier: "premium", IOPS: 3000}, r.get())
	})
}

func TestAZeroLeavesTheValueToTheCloud(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		r.apply("iops = 0", engine.Create)
		r.apply(`iops = 0; note = "a"`, engine.Update)
		assert.EqualValues(t, 3000, r.get().IOPS)
		r.apply(`iops = 5000; note = "a"`, engine.Update)
		assert.EqualValues(t, 5000, r.get().IOPS)
	})
}

func TestAConditionKnowsWhatWasConfigured(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		r.apply("", engine.Create)
		assert.NotContains(t, r.apply(`note = "a"`, engine.Update).Output, "the note was configured")
		assert.Contains(t, r.apply(`note = "b"`, engine.Update).Output, "the note was configured")
	})
}

func TestANoticeNeedsNoChange(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		r.apply(`engine = "latest"`, engine.Create)
		assert.Contains(t, r.apply(`engine = "latest"`, engine.NoOp).Output, "nobody can tell which version that is")
		assert.NotContains(t, r.apply(`engine = "v2"`, engine.Replace).Output, "nobody can tell")
	})
}

func TestADoomedCreateIsJudgedByTheConfigThatItGets(t *testing.T) {
	onEveryHost(t, func(t *testing.T, r databaseRun) {
		const ignored = "; lifecycle { ignore_changes = [engine] }"
		r.apply(`engine = "retired"`, engine.Create)
		r.apply(`engine = "retired"; note = "a"`, engine.Update)
		assert.Contains(t, r.try(`engine = "retired"; script = "a"`).Output, "that engine is retired")
		assert.Contains(t, r.try(`engine = "retired"; note = "a"`, "-replace", databaseAddress).Output, "that engine is retired")
		r.apply(`engine = "v2"; script = "a"`+ignored, engine.Replace)
		assert.Contains(t, r.try(`engine = "retired"; script = "b"`+ignored).Output, "that engine is retired")
		assert.Equal(t, "a", r.get().Script)
	})
}

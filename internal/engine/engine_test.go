package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

// cloud is the meta of the test resource.
type cloud struct {
	mu    sync.Mutex // The CLI makes calls in parallel.
	calls []string
	fail  string // the call that fails
	gone  bool
}

func (c *cloud) call(name string) diag.Diagnostics {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = append(c.calls, name)
	if name == c.fail {
		return diag.Errorf("%s refused", name)
	}
	return nil
}

func thing() *schema.Resource {
	disk := func() *schema.Resource {
		return &schema.Resource{Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true},
			"kind": {Type: schema.TypeString, Optional: true, ForceNew: true},
			"iops": {Type: schema.TypeInt, Optional: true, Computed: true},
			"key": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"arn": {Type: schema.TypeString, Optional: true, Computed: true},
			}}},
		}}
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size":   {Type: schema.TypeInt, Optional: true},
			"on":     {Type: schema.TypeBool, Optional: true},
			"zone":   {Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true},
			"old":    {Type: schema.TypeString, Optional: true, Deprecated: "use size"},
			"script": {Type: schema.TypeString, Optional: true, StateFunc: func(v any) string { return strings.ToUpper(v.(string)) }},
			"tags":   {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"ip":     {Type: schema.TypeString, Computed: true},
			"nic":    {Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"mac": {Type: schema.TypeString, Computed: true}}}},
			"disk":   {Type: schema.TypeList, Optional: true, Elem: disk()},
			"volume": {Type: schema.TypeSet, Optional: true, Elem: disk()},
		},
		Timeouts: &schema.ResourceTimeout{Update: schema.DefaultTimeout(5 * time.Minute)},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			switch size := d.Get("size"); {
			case size == 13, size == 14 && d.GetRawState().IsNull():
				return errors.New("unlucky")
			case size == 99 && d.HasChange("size"):
				return d.ForceNew("size")
			}
			return nil
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			d.SetId("thing-1")
			return append(meta.(*cloud).call("create"), diag.FromErr(errors.Join(d.Set("ip", "10.0.0.1"), d.Set("nic", nil)))...)
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if meta.(*cloud).gone {
				d.SetId("")
			}
			return meta.(*cloud).call("read")
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if d.HasChange("script") {
				return meta.(*cloud).call(fmt.Sprint("script ", d.Get("script"), " within ", d.Timeout(schema.TimeoutUpdate)))
			}
			return meta.(*cloud).call("update")
		},
		DeleteContext: func(_ context.Context, _ *schema.ResourceData, meta any) diag.Diagnostics {
			return meta.(*cloud).call("delete")
		},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func open(t *testing.T) (*engine.Resource, *cloud) {
	c := &cloud{}
	r, err := engine.ForResource(t.Context(), thing(), c, nil)
	require.NoError(t, err)
	return r, c
}

// lines lets a row use ";" for a line break.
func lines(s string) string { return strings.ReplaceAll(s, ";", "\n") }

var plans = []struct {
	why, state, config string
	want               engine.Action
	changed, replace   string
}{
	{"nothing changed", `size = 1`, `size = 1`, engine.NoOp, "", ""},
	{"a plain change", `size = 1; on = false`, `size = 2; on = true`, engine.Update, "on size", ""},
	{"an unknown value may differ", `size = 1`, `size = unknown`, engine.Update, "size", ""},
	{"computed values are kept", `zone = "a"; ip = "x"; nic { mac = "m" }`, ``, engine.NoOp, "", ""},
	{"ForceNew", `zone = "a"`, `zone = "b"`, engine.Replace, "zone", "zone"},
	{"an unknown ForceNew value", `zone = "a"`, `zone = unknown`, engine.Replace, "zone", "zone"},
	{"CustomizeDiff forces replacement", `size = 1`, `size = 99`, engine.Replace, "size", "size"},
	{"a state function runs before the comparison", `script = "A"`, `script = "a"`, engine.NoOp, "", ""},
	{"map keys", `tags = {a = "1", b = "2"}`, `tags = {b = "3", c = jsonencode([4])}`, engine.Update, "tags.a tags.b tags.c", ""},
	{"a list block keeps computed values by position", `disk {; name = "a"; kind = ""; iops = 5; }`, `disk { name = "b" }`, engine.Update, "disk.0.name", ""},
	{"a child of a list block replaces, and its null sibling is computed anew", `disk {; name = "a"; kind = "x"; }`, `disk {; name = "a"; kind = "y"; }`, engine.Replace, "disk.0.iops disk.0.kind", "disk.0.kind"},
	{"a block is added", `disk {; name = "a"; kind = ""; iops = 5; }`, `disk { name = "a" }; disk { name = "b" }`, engine.Update, "disk.1", ""},
	{"a set block keeps computed values by content", `volume {; name = "a"; iops = 5; key { arn = "k" }; }; volume {; name = "b"; iops = 6; }`, `volume { name = "b" }; volume {; name = "a"; key {}; }`, engine.NoOp, "", ""},
	{"a path ends at a set", `volume {; name = "a"; kind = "x"; }`, `volume {; name = "a"; kind = "y"; }`, engine.Replace, "volume", "volume"},
}

func TestPlan(t *testing.T) {
	r, c := open(t)
	for _, tt := range plans {
		p, err := r.PlanText(t.Context(), lines(tt.state), lines(tt.config))
		require.NoError(t, err, tt.why)
		require.Equal(t, tt.want, p.Action, tt.why)
		require.Equal(t, tt.changed, strings.Join(p.Changed, " "), tt.why)
		require.Equal(t, tt.replace, strings.Join(p.Replace, " "), tt.why)
		require.Equal(t, tt.want != engine.Replace, p.Get("id").IsKnown(), "%s: only a new resource has an unknown id", tt.why)
	}
	require.Empty(t, c.calls)
}

// TestAgreesWithCLI has the real CLI plan the same rows from the same states.
func TestAgreesWithCLI(t *testing.T) {
	r, _ := open(t)
	w := clitest.Serve(t, func() tfprotov5.ProviderServer {
		p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"inplace_thing": thing()}}
		p.SetMeta(&cloud{})
		return p.GRPCProvider()
	})
	var before, after strings.Builder
	after.WriteString("resource \"inplace_thing\" \"source\" {}\n")
	for i, tt := range plans {
		fmt.Fprintf(&before, "resource \"inplace_thing\" \"r%d\" {}\n", i)
		fmt.Fprintf(&after, "resource \"inplace_thing\" \"r%d\" {\n%s\n}\n", i, strings.ReplaceAll(lines(tt.config), "unknown", "length(inplace_thing.source.id)"))
	}
	w.Config(before.String())
	w.MustApply()
	for i, tt := range plans {
		s, err := r.State(lines(tt.state))
		require.NoError(t, err)
		w.EditState(fmt.Sprint("inplace_thing.r", i), func(a clitest.Attributes) {
			for name, v := range s.Value.AsValueMap() {
				a[name] = ctyjson.SimpleJSONValue{Value: v}
			}
		})
	}
	w.Config(after.String())
	res := w.Plan("-refresh=false")
	require.NoError(t, res.Err)
	for i, tt := range plans {
		require.Equal(t, tt.want, res.Action(fmt.Sprint("inplace_thing.r", i)), tt.why)
	}
}

func TestMistakes(t *testing.T) {
	r, _ := open(t)
	for _, tt := range []struct{ state, config, want string }{
		{``, `size = `, "config: body:1"},
		{`size = x`, ``, "state: body:1"},
		{``, `sise = 1`, "sise: the schema has no such attribute"},
		{``, `disk { nme = 1 }`, "disk.0.nme: the schema has no such attribute"},
		{``, `size = "big"`, "size: a number is required"},
		{``, `disk = "a"`, "disk: want list of object"},
		{``, `disk = ["a"]`, "disk.0: want a block"},
		{``, `disk = []; disk {}`, "both an attribute and a block"},
		{``, `disk {; key "a" {}; }`, "has a label"},
		{``, `disk {}`, "disk.0.name is required"},
		{``, `ip = "x"`, "ip is computed"},
		{``, `size = 1.5`, "invalid config"},
		{`size = unknown`, ``, "only a config"},
		{``, `size = 13`, "unlucky"},
		{`zone = "a"`, `zone = "b"; size = 14`, "unlucky"}, // only the second plan fails
	} {
		p, err := r.PlanText(t.Context(), lines(tt.state), lines(tt.config))
		require.ErrorContains(t, err, tt.want)
		require.Empty(t, p.Action)
		_, err = r.Apply(t.Context(), p)
		require.ErrorContains(t, err, "a plan that failed")
	}
}

func TestLooseValues(t *testing.T) {
	r, _ := open(t)
	p, err := r.Plan(t.Context(), engine.State{}, cty.ObjectVal(map[string]cty.Value{
		"old":    cty.StringVal("x"),
		"volume": cty.DynamicVal,
		"disk":   cty.TupleVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal("a")})}),
	}))
	require.NoError(t, err)
	require.Equal(t, engine.Create, p.Action)
	require.Equal(t, r.Type(), p.Planned.Type())
	require.Equal(t, cty.StringVal("a"), p.Get("disk.0.name"))
	require.False(t, p.Get("nic.0.mac").IsKnown())
	for _, nowhere := range []string{"disk.1", "disk.0.name.x", "tags.a"} {
		require.True(t, p.Get(nowhere).IsNull(), nowhere)
	}
	require.Contains(t, p.Diagnostics.Warnings(), "use size")
	require.Equal(t, "old", p.Diagnostics[0].Path)
}

func TestLifecycle(t *testing.T) {
	r, c := open(t)
	var state engine.State
	run := func(config string, want engine.Action, calls string) error {
		t.Helper()
		c.calls = nil
		res, err := r.Run(t.Context(), state, lines(config))
		require.Equal(t, want, res.Plan.Action, err)
		require.Equal(t, calls, strings.Join(c.calls, ", "))
		state = res.State
		return err
	}
	c.fail = "create"
	require.ErrorContains(t, run(`size = 1`, engine.Create, "create"), "create refused")
	require.True(t, state.Tainted)
	c.fail = "delete"
	require.Error(t, run(`size = 1`, engine.Replace, "read, delete"))
	require.True(t, state.Tainted, "a failed destroy keeps the state")
	c.fail = ""
	require.NoError(t, run(`size = 1`, engine.Replace, "read, delete, create"))
	require.NoError(t, run(`size = 1`, engine.NoOp, "read"))
	require.Equal(t, cty.StringVal("10.0.0.1"), state.Get("ip"))

	// The script as typed and the timeout both travel in private data.
	require.NoError(t, run(`script = "ls"; timeouts { update = "7m" }`, engine.Update, "read, script ls within 7m0s"))
	c.fail = "update"
	require.Error(t, run(`script = "ls"; size = 2`, engine.Update, "read, update"))
	require.True(t, state.Get("size").RawEquals(cty.NumberIntVal(2)), "the SDK saves the planned value after a failure")
	c.fail = "read"
	require.Error(t, run(``, "", "read"))
	c.fail, c.gone = "", true
	require.NoError(t, run(``, engine.Create, "read, create"))

	for _, want := range []engine.Action{engine.Delete, engine.NoOp} {
		res, err := r.Destroy(t.Context(), state)
		require.NoError(t, err)
		require.Equal(t, want, res.Plan.Action)
		state = res.State
	}

	_, err := r.Import(t.Context(), "thing-2")
	require.ErrorContains(t, err, "does not exist")
	c.gone = false
	state, err = r.Import(t.Context(), "thing-2")
	require.NoError(t, err)
	require.Equal(t, cty.StringVal("thing-2"), state.Get("id"))
}

func TestApplyPlansAgain(t *testing.T) {
	for _, tt := range []struct{ why, planned, known, calls, err string }{
		{"the value arrives", `size = unknown`, `size = 2`, "update", ""},
		{"the value arrives in a set", `volume { name = unknown }`, `volume { name = "a" }`, "update", ""},
		{"the value is the old one", `size = unknown`, `size = 1`, "", ""},
		{"the value needs a replacement", `size = unknown`, `size = 99`, "", "update became replace"},
		{"the value is refused", `size = unknown`, `size = 13`, "", "unlucky"},
		{"a known value moves", `size = 2`, `size = 3`, "", "inconsistent final plan: size changed"},
		{"the value is still unknown", `size = unknown`, `size = unknown`, "", "still has unknown values"},
	} {
		r, c := open(t)
		p, err := r.PlanText(t.Context(), `size = 1`, tt.planned)
		require.NoError(t, err, tt.why)
		known, err := r.Config(tt.known)
		require.NoError(t, err, tt.why)
		res, err := r.ApplyKnown(t.Context(), p, known)
		require.Equal(t, tt.calls, strings.Join(c.calls, ", "), tt.why)
		if tt.err == "" {
			require.NoError(t, err, tt.why)
			continue
		}
		require.ErrorContains(t, err, tt.err, tt.why)
		require.Equal(t, p.Prior, res.State, tt.why)
	}
}

// meddler changes a server's plans.
type meddler struct {
	tfprotov5.ProviderServer
	edit func(context.Context, *tfprotov5.PlanResourceChangeResponse)
}

func (m meddler) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	resp, err := m.ProviderServer.PlanResourceChange(ctx, req)
	m.edit(ctx, resp)
	return resp, err
}

func meddle(t *testing.T, res *schema.Resource, edit func(context.Context, *tfprotov5.PlanResourceChangeResponse)) *engine.Resource {
	r, err := engine.ForResource(t.Context(), res, nil, func(s tfprotov5.ProviderServer) tfprotov5.ProviderServer { return meddler{s, edit} })
	require.NoError(t, err)
	return r
}

func TestReplaceNeedsADifference(t *testing.T) {
	type key struct{}
	r := meddle(t, thing(), func(ctx context.Context, resp *tfprotov5.PlanResourceChangeResponse) {
		resp.RequiresReplace = append(resp.RequiresReplace, tftypes.NewAttributePath().WithAttributeName("tags").WithElementKeyString(ctx.Value(key{}).(string)))
		resp.Diagnostics = append(resp.Diagnostics, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: "careful"})
	})
	for tag, want := range map[string]engine.Action{"same": engine.Update, "edited": engine.Replace, "added": engine.Replace, "absent": ""} {
		p, err := r.PlanText(context.WithValue(t.Context(), key{}, tag), `tags = {same = 1, edited = 1}`, `tags = {same = 1, edited = 2, added = 1}`)
		require.Equal(t, want, p.Action, tag)
		require.Equal(t, want == "", err != nil, tag)
		require.Equal(t, "careful", p.Diagnostics.Warnings(), "a warning shows once")
	}
}

// TestStrictProviders checks the rules that bind every provider but SDK v2's.
func TestStrictProviders(t *testing.T) {
	res := thing()
	res.EnableLegacyTypeSystemPlanErrors, res.EnableLegacyTypeSystemApplyErrors = true, true
	res.Schema["disk"].Elem.(*schema.Resource).Schema["kind"].Default = "ssd"
	res.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return diag.FromErr(d.Set("size", 0))
	}
	r, err := engine.ForResource(t.Context(), res, &cloud{}, nil)
	require.NoError(t, err)

	_, err = r.PlanText(t.Context(), `script = "A"`, `script = "a"`)
	require.NoError(t, err, "the prior value may stand for the configured one")
	_, err = r.PlanText(t.Context(), `script = "A"`, lines(`script = "b"; disk { name = "a" }`))
	require.ErrorContains(t, err, "disk.0.kind, script matches neither")

	p, err := r.PlanText(t.Context(), `size = 1`, `size = 2`)
	require.NoError(t, err)
	_, err = r.Apply(t.Context(), p)
	require.ErrorContains(t, err, "size is not as planned")
}

func TestNew(t *testing.T) {
	c := &cloud{}
	server := func() tfprotov5.ProviderServer {
		return schema.NewGRPCProviderServer(&schema.Provider{
			Schema:       map[string]*schema.Schema{"region": {Type: schema.TypeString, Required: true}},
			ResourcesMap: map[string]*schema.Resource{"a_thing": thing()},
			ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
				return c, c.call(d.Get("region").(string))
			},
		})
	}
	r, err := engine.New(t.Context(), server(), "a_thing", `region = "north"`)
	require.NoError(t, err)
	_, err = r.Run(t.Context(), engine.State{}, ``)
	require.NoError(t, err)
	require.Equal(t, []string{"north", "create"}, c.calls)

	c.fail = "south"
	for config, want := range map[string]string{``: "required", `zone = 1`: "provider config: zone", `region = "south"`: "south refused"} {
		_, err = engine.New(t.Context(), server(), "a_thing", config)
		require.ErrorContains(t, err, want)
	}
	_, err = engine.New(t.Context(), server(), "other", `region = "north"`)
	require.ErrorContains(t, err, `no resource type "other"`)
}

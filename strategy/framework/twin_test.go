package framework_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/strategy"
)

// gatewayTwin is the gateway in SDK v2, with the same table.
func gatewayTwin(c *cloud) *sdk.Provider { return twinWith(c, gatewayTable()) }

func twinWith(c *cloud, table strategy.Table) *sdk.Provider {
	text := &sdk.Schema{Type: sdk.TypeString, Optional: true}
	required := &sdk.Schema{Type: sdk.TypeString, Required: true}
	readOnly := &sdk.Schema{Type: sdk.TypeString, Computed: true}
	element := &sdk.Schema{Type: sdk.TypeString}
	device := &sdk.Resource{Schema: map[string]*sdk.Schema{"name": required, "gb": {Type: sdk.TypeInt, Required: true}, "serial": readOnly}}
	entry := &sdk.Resource{Schema: map[string]*sdk.Schema{"name": required, "note": text}}
	sameTrimmed := func(_, old, new string, _ *sdk.ResourceData) bool {
		return strings.TrimSpace(old) == strings.TrimSpace(new)
	}
	r := &sdk.Resource{
		Schema: map[string]*sdk.Schema{
			"address": readOnly, "revision": readOnly, "size": text,
			"name":     {Type: sdk.TypeString, Required: true, ForceNew: true},
			"protocol": {Type: sdk.TypeString, Optional: true, Default: "tcp", ForceNew: true},
			"query":    {Type: sdk.TypeString, Optional: true, ForceNew: true, DiffSuppressFunc: sameTrimmed},
			"note":     {Type: sdk.TypeString, Optional: true, ForceNew: true},
			"port":     {Type: sdk.TypeInt, Optional: true},
			"zones":    {Type: sdk.TypeList, Optional: true, ForceNew: true, Elem: element},
			"aliases":  {Type: sdk.TypeList, Optional: true, Elem: element},
			"hosts":    {Type: sdk.TypeSet, Optional: true, Elem: element},
			"tags":     {Type: sdk.TypeMap, Optional: true, Elem: element},
			"disk":     {Type: sdk.TypeList, Optional: true, Elem: device},
			"listener": {Type: sdk.TypeSet, Optional: true, Elem: device},
			"route":    {Type: sdk.TypeList, Optional: true, Elem: entry},
			"rule":     {Type: sdk.TypeSet, Optional: true, Elem: entry},
		},
		Importer:      &sdk.ResourceImporter{StateContext: sdk.ImportStatePassthroughContext},
		DeleteContext: sdk.NoopContext,
	}
	r.ReadContext = func(_ context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
		for name, v := range c.read(d.Id()).AsValueMap() {
			if name == "id" {
				continue
			}
			if err := d.Set(name, forSDK(v)); err != nil {
				return diag.FromErr(err)
			}
		}
		return nil
	}
	write := func(ctx context.Context, d *sdk.ResourceData, meta any) diag.Diagnostics {
		d.SetId(c.write(d.Id(), d.GetRawPlan()))
		return r.ReadContext(ctx, d, meta)
	}
	r.CreateContext = write
	r.UpdateContext = write
	return &sdk.Provider{ResourcesMap: map[string]*sdk.Resource{"inplace_server": table.MustAttach(r)}}
}

// forSDK converts a value to what the SDK's Set takes.
func forSDK(v cty.Value) any {
	switch t := v.Type(); {
	case t == cty.String:
		return tree.Text(v)
	case t == cty.Number:
		return tree.As[int](v)
	case t.IsObjectType(), t.IsMapType():
		parts := map[string]any{}
		for name, part := range tree.Entries(v) {
			parts[name] = forSDK(part)
		}
		return parts
	}
	elements := []any{}
	for _, element := range tree.Values(v) {
		elements = append(elements, forSDK(element))
	}
	return elements
}

func TestTheTwinsTakeTheSameActions(t *testing.T) {
	for name, c := range gatewayChanges(gatewaySettings()) {
		for host, server := range map[string]tfprotov5.ProviderServer{
			"SDK v2":    strategy.Server(gatewayTwin(newCloud())),
			"framework": serve(newGateway(newCloud(), false), nil),
		} {
			t.Run(name+"/"+host, func(t *testing.T) {
				r, err := engine.New(t.Context(), server, "inplace_server", "")
				require.NoError(t, err)
				plan, err := change(t, r, c.from.body(false), c.to.body(false))
				require.NoError(t, err)
				require.Equal(t, c.want, plan.Action, plan.Changed)
				require.Equal(t, c.stops, strings.Contains(plan.Diagnostics.Warnings(), "will be stopped"))

				applied, err := r.Apply(t.Context(), plan)
				require.NoError(t, err)
				again, err := r.RefreshAndPlan(t.Context(), applied.State, c.to.body(false))
				require.NoError(t, err)
				require.Equal(t, engine.NoOp, again.Action, again.Changed)

				// The SDK is not held to its plans, so this test must do that.
				for _, name := range []string{"disk", "listener"} {
					var serials []string
					for _, block := range tree.Values(applied.State.Get(name)) {
						serials = append(serials, tree.Text(block.GetAttr("serial")))
					}
					for _, block := range tree.Values(plan.Get(name)) {
						if serial := block.GetAttr("serial"); serial.IsKnown() {
							require.Contains(t, serials, tree.Text(serial))
							require.Contains(t, tree.Text(serial), "/"+strings.ToLower(tree.Text(block.GetAttr("name"))))
						}
					}
				}
			})
		}
	}
}

// With no wrapper the SDK shows some respellings as updates, which cost nothing.
func TestTheTwinWithNoWrapperReplacesNoMore(t *testing.T) {
	for name, c := range gatewayChanges(gatewaySettings()) {
		r, err := engine.New(t.Context(), gatewayTwin(newCloud()).GRPCProvider(), "inplace_server", "")
		require.NoError(t, err)
		// The rules are in a set of blocks, which no suppressor can reach.
		from, to := c.from.with("rule").with("listener"), c.to.with("rule").with("listener")
		plan, err := change(t, r, from.body(false), to.body(false))
		require.NoError(t, err, name)
		if from.body(false) != to.body(false) {
			require.Equal(t, c.want, plan.Action, "%s: %v", name, plan.Changed)
		}

		plan, err = change(t, r, c.from.body(false), c.to.body(false))
		require.NoError(t, err, name)
		require.Equal(t, c.want == engine.Replace, plan.Action == engine.Replace, name)
	}
}

func TestStateMovesFromSDKv2ThroughTheCLI(t *testing.T) {
	t.Parallel()
	c := newCloud()
	changes := gatewayChanges(gatewaySettings())
	old := clitest.Serve(t, func() tfprotov5.ProviderServer { return strategy.Server(gatewayTwin(c)) })
	configure(old, changes, false, false)
	old.MustApply()
	configure(old, changes, false, true)
	requireActions(t, changes, old.MustApply())
	require.Equal(t, "", old.State()["inplace_server.name_respelled"]["note"], "the config leaves it out")
	require.Equal(t, "TCP", old.Attr("inplace_server.name_respelled", "protocol"))
	state, err := os.ReadFile(filepath.Join(old.Dir, "terraform.tfstate"))
	require.NoError(t, err)

	for _, nested := range []bool{false, true} {
		w := workspace(t, newGateway(c, nested), nested)
		w.WriteFile("terraform.tfstate", string(state))
		configure(w, changes, nested, true)
		w.RequireEmptyPlan()
	}
}

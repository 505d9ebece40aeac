package framework_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

// with returns a resource that has an id, a note, the attributes and a list of nic.
func with(attributes, nic map[string]schema.Attribute) func() resource.Resource {
	attributes["id"], attributes["note"] = kept, optional
	blocks := map[string]schema.Block{"nic": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: nic}}}
	return func() resource.Resource {
		return &server{schema: schema.Schema{Attributes: attributes, Blocks: blocks}}
	}
}

func TestRelationsSeeTheirSiblings(t *testing.T) {
	network := func(modifiers ...planmodifier.String) func() resource.Resource {
		return with(
			map[string]schema.Attribute{"project": schema.StringAttribute{Optional: true, Computed: true}},
			map[string]schema.Attribute{"network": schema.StringAttribute{Optional: true, PlanModifiers: modifiers}},
		)
	}
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.Same("nic.*.network", diffsuppress.Reference())}}
	for name, newResource := range map[string]func() resource.Resource{
		"Equivalent": network(framework.Equivalent(diffsuppress.Reference())),
		"Same":       framework.WithTable(network(), table),
	} {
		for _, c := range []struct{ why, link, project, want string }{
			{"a name is in its own project", "projects/p/networks/n", `"p"`, "projects/p/networks/n"},
			{"and in no other", "projects/q/networks/n", `"p"`, "n"},
			{"a computed project is as in state", "projects/p/networks/n", `null`, "projects/p/networks/n"},
			{"which is no other either", "projects/q/networks/n", `null`, "n"},
			{"an unknown project may be any", "projects/p/networks/n", `unknown`, "n"},
		} {
			t.Run(name+"/"+c.why, func(t *testing.T) {
				plan, err := change(t, drive(t, newResource, nil), `project = "p"; nic { network = "`+c.link+`" }`, `note = "b"; project = `+c.project+`; nic { network = "n" }`)
				require.NoError(t, err)
				require.Equal(t, c.want, strategy.As[string](plan.Get("nic.0.network")))
			})
		}
	}
	require.Panics(t, func() { framework.Equivalent(nil) })
}

func TestRequiresReplaceGoesByTheTable(t *testing.T) {
	replaces := []planmodifier.String{stringplanmodifier.RequiresReplace()}
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{strategy.Key("nic", "name")}}
	r := drive(t, framework.WithTable(with(
		map[string]schema.Attribute{"zone": schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: replaces}},
		map[string]schema.Attribute{"name": optional, "network": schema.StringAttribute{Optional: true, PlanModifiers: replaces}},
	), table), nil)
	const a, b = `nic { name = "a"; network = "1" }`, `nic { name = "b"; network = "2" }`
	for _, c := range []struct {
		why, from, to string
		want          engine.Action
	}{
		{"the framework makes a computed value unknown", `note = "a"`, `note = "b"`, engine.Update},
		{"the user changes it", `zone = "a"`, `zone = "b"`, engine.Replace},
		{"keyed blocks move", a + "; " + b, b + "; " + a, engine.Update},
		{"one is edited", a, `nic { name = "a"; network = "2" }`, engine.Replace},
	} {
		plan, err := change(t, r, c.from, c.to)
		require.NoError(t, err)
		require.Equal(t, c.want, plan.Action, c.why)
		require.Equal(t, c.want == engine.Replace, plan.Diagnostics.Warnings() != "", c.why)
	}

	r = drive(t, framework.WithTable(with(
		map[string]schema.Attribute{"digest": schema.StringAttribute{Computed: true, PlanModifiers: replaces}}, map[string]schema.Attribute{"name": optional},
	), table), nil)
	plan, err := change(t, r, `note = "a"`, `note = "b"`)
	require.NoError(t, err)
	require.Equal(t, engine.Replace, plan.Action, "a read-only attribute keeps its modifier")
	require.Contains(t, plan.Diagnostics.Warnings(), "digest: the provider requires it")
}

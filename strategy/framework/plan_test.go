package framework_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/framework"
)

func TestPlan(t *testing.T) {
	r := drive(t, framework.WithTable(newServer, serverTable()), nil)
	const two = `disk { name = "a"; gb = 1 }; disk { name = "b"; gb = 2 }`
	for _, c := range []struct {
		why, from, to string
		want          engine.Action
		replace, says string
	}{
		{"no change", two, two, engine.NoOp, "", ""},
		{"live", ``, `note = "a"`, engine.Update, "", ""},
		{"stop", `size = "a"`, `size = "b"`, engine.Update, "", "server i-1 will be stopped"},
		{"refusal", `size = "small"`, `size = "arm"`, "", "", "(size: the image cannot boot)"},
		{"ceiling", ``, `size = "b"; max_action = "live"`, "", "", `set max_action = "stop"`},
		{"RequiresReplace warns", ``, `image = "b"`, engine.Replace, "image", "image: it cannot be changed in place"},
		{"and is held by the ceiling", ``, `image = "b"; max_action = "stop"`, "", "", "would have to be replaced"},
		{"and lets a refusal lapse", `size = "small"`, `size = "arm"; image = "b"`, engine.Replace, "image", "will be replaced"},
		{"a map's key", `tags = {zone = "a"}`, `tags = {zone = "b"}`, engine.Replace, "tags.zone", "it cannot move"},
		{"a map's key removed", `tags = {zone = "a"}`, ``, engine.Replace, "tags", "it cannot move"},
		{"in a list", two, strings.Replace(two, "2", "1", 1), engine.Replace, "disk.1.gb", "a disk cannot shrink"},
		{"at an index whose value stays", two, `disk { name = "b"; gb = 1 }; disk { name = "a"; gb = 2 }`, engine.Replace, "disk.0", "a disk cannot shrink"},
		{"reordered", two, `disk { name = "b"; gb = 2 }; disk { name = "a"; gb = 1 }`, engine.Update, "", ""},
		{"in a set", `volume { name = "a"; gb = 2 }`, `volume { name = "a"; gb = 1 }`, engine.Replace, "volume", "a volume cannot shrink"},
		{"grown in a set", `volume { name = "a"; gb = 2 }`, `volume { name = "a"; gb = 3 }`, engine.Update, "", ""},
		{"undecided", `disk { name = "a"; gb = 2 }`, `disk { name = "a"; gb = unknown }`, engine.Update, "", "may need to be replaced"},
		{"a block removed", `rule { host = "a" }`, ``, engine.Replace, "rule", "rules are fixed"},
		{"the framework's unknown in a set is no change", `rule { host = "a" }`, `rule { host = "a" }; note = "a"`, engine.Update, "", ""},
		{"the user's is", `rule { host = "a" }`, `rule { host = "a"; zone = unknown }`, engine.Replace, "rule", "rules are fixed"},
		{"a respelled string", `policy = "[1]"; ` + two, `policy = "[ 1]"; ` + two, engine.NoOp, "", ""},
		{"a respelled map", `tags = {zone = "a"}`, `tags = {zone = "A"}`, engine.NoOp, "", ""},
		{"a respelled set", `hosts = ["a", "b"]`, `hosts = ["A", "b"]`, engine.NoOp, "", ""},
		{"a respelled block in a set", `rule { host = "a" }`, `rule { host = "A" }`, engine.NoOp, "", ""},
		{"a respelled key", two, strings.Replace(two, `"a"`, `"A"`, 1), engine.NoOp, "", ""},
		{"half a map cannot be kept", `tags = {zone = "a"}`, `tags = {zone = "A", b = "c"}`, engine.Update, "", ""},
		{"respelled beside an unknown", `policy = "[1]"`, `policy = "[ 1]"; note = unknown`, engine.Update, "", ""},
		{"respelled beside a removal", `policy = "[1]"; note = "a"`, `policy = "[ 1]"`, engine.Update, "", ""},
	} {
		t.Run(c.why, func(t *testing.T) {
			plan, err := change(t, r, c.from, c.to)
			require.Equal(t, c.want, plan.Action, "%v", err)
			require.Equal(t, c.replace, strings.Join(plan.Replace, " "))
			require.Contains(t, fmt.Sprint(plan.Diagnostics.Warnings(), err), c.says)
			require.Equal(t, c.says == "", len(plan.Diagnostics) == 0)
		})
	}
}

func TestPlannedValues(t *testing.T) {
	r := drive(t, framework.WithTable(newServer, serverTable()), nil)
	plan, err := change(t, r, `policy = "[1]"; tags = {k = "a"}`, `policy = "[ 1]"; tags = {k = "A"}; note = "a"`)
	require.NoError(t, err)
	require.Equal(t, []string{"note", "unfinished", "updated"}, plan.Changed, "spellings are kept beside a real change")

	plan, err = change(t, r, ``, `size = "b"`)
	require.NoError(t, err)
	require.False(t, plan.Get("address").IsKnown(), "Recomputes overrules UseStateForUnknown")

	plan, _ = change(t, r, `size = "small"`, `size = "arm"`)
	require.Equal(t, "size", plan.Diagnostics[0].Path)
	plan, _ = change(t, r, `password = "hunter2"`, `password = ""`)
	require.Equal(t, engine.Diagnostics{{Summary: "server i-1 cannot be changed this way (password: a password is needed)"}}, plan.Diagnostics)

	_, err = r.Destroy(t.Context(), plan.Prior)
	require.NoError(t, err)
}

type modifying struct {
	*server
	modify func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
}

func (m modifying) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	m.modify(ctx, req, resp)
}

func TestTheAuthorsModifyPlan(t *testing.T) {
	table := serverTable()
	table.Ceilings = append(table.Ceilings, strategy.ProviderMaxAction("limit", func(a strategy.Action) strategy.Action { return a }))
	newResource := framework.WithTable(func() resource.Resource {
		return modifying{&server{schema: serverSchema()}, func(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
			var note types.String
			resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("note"), &note)...)
			switch note.ValueString() {
			case "pin":
				resp.RequiresReplace.Append(path.Root("disk").AtListIndex(0).AtName("name"), path.Root("tags").AtMapKey("os"))
			case "always":
				resp.Diagnostics.Append(resp.Plan.SetAttribute(ctx, path.Root("updated"), types.StringUnknown())...)
			case "bad":
				resp.Diagnostics.AddError("the author refuses", "")
			}
		}}
	}, table)
	r := drive(t, newResource, strategy.Replace)

	plan, err := change(t, r, `note = "always"; policy = "[1]"`, `note = "always"; policy = "[ 1]"`)
	require.NoError(t, err)
	require.Equal(t, []string{"updated"}, plan.Changed, "what it makes unknown stays so")

	plan, err = change(t, r, `disk { name = "a" }; tags = {os = "a"}`, `disk { name = "a"; gb = 1 }; tags = {os = "a"}; note = "pin"`)
	require.NoError(t, err)
	require.Empty(t, plan.Diagnostics, "Terraform ignores a RequiresReplace of what has not changed")

	plan, err = change(t, r, `disk {}`, `disk {}; tags = {os = "b"}; note = "pin"`)
	require.NoError(t, err)
	require.Equal(t, engine.Replace, plan.Action)
	require.Contains(t, plan.Diagnostics.Warnings(), "tags: the provider requires it")

	_, err = change(t, drive(t, newResource, strategy.Stop), `disk {}`, `disk {}; tags = {os = "b"}; note = "pin"`)
	require.ErrorContains(t, err, `set the provider's limit = "replace"`)
	_, err = change(t, r, ``, `note = "bad"`)
	require.ErrorContains(t, err, "the author refuses")
}

type exact struct{}

func (exact) Equal(old, new string) bool { return old == new }

func TestEquivalent(t *testing.T) {
	json := schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{framework.Equivalent(diffsuppress.JSON())}}
	block := schema.NestedBlockObject{Attributes: map[string]schema.Attribute{"policy": json}}
	r := drive(t, func() resource.Resource {
		return modifying{
			&server{schema: schema.Schema{
				Attributes: map[string]schema.Attribute{"id": computed, "policy": json, "note": optional},
				Blocks:     map[string]schema.Block{"list": schema.ListNestedBlock{NestedObject: block}, "set": schema.SetNestedBlock{NestedObject: block}},
			}},
			func(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
				framework.RestoreComputed(req, resp)
			},
		}
	}, nil)
	for _, c := range []struct{ why, from, to, changed string }{
		{"respelled", `policy = "[1]"`, `policy = "[ 1]"`, ""},
		{"in a list", `list { policy = "[1]" }`, `list { policy = "[ 1]" }`, ""},
		{"beside a change", `policy = "[1]"`, `policy = "[ 1]"; note = "a"`, "id note"},
		{"changed", `policy = "[1]"`, `policy = "[2]"`, "id policy"},
		{"unknown", `policy = ""`, `policy = unknown`, "id policy"},
		{"null cannot be kept from", `policy = ""`, ``, "id policy"},
		{"nor kept", ``, `policy = ""`, "id policy"},
		{"in a set", `set { policy = "[1]" }`, `set { policy = "[ 1]" }`, "id set"},
	} {
		plan, err := change(t, r, c.from, c.to)
		require.NoError(t, err, c.why)
		require.Equal(t, c.changed, strings.Join(plan.Changed, " "), c.why)
		require.Equal(t, c.changed == "", plan.Get("id").RawEquals(cty.StringVal("i-1")), c.why)
	}
	require.Equal(t, "Another spelling of the same value is no change.", framework.Equivalent(exact{}).Description(t.Context()))
}

package framework_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/clitest"
	"github.com/inplace/inplace/internal/engine"
)

// onBothProtocols runs a test for each. On protocol 6 it is to use nested attributes.
func onBothProtocols(t *testing.T, test func(t *testing.T, nested bool)) {
	t.Parallel()
	for name, nested := range map[string]bool{"protocol 5": false, "protocol 6": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, nested)
		})
	}
}

func workspace(t *testing.T, newResource func() resource.Resource, protocol6 bool) *clitest.Workspace {
	p := testProvider{resource: newResource}
	if protocol6 {
		return clitest.Serve6(t, providerserver.NewProtocol6(p))
	}
	return clitest.Serve(t, providerserver.NewProtocol5(p))
}

func declare(name, body string) string {
	return fmt.Sprintf("resource \"inplace_server\" %q {\n%s\n}\n", name, body)
}

// A gatewayChange has a resource of its own, so that one command runs them all.
type gatewayChange struct {
	from, to settings
	want     engine.Action
	stops    bool
}

// gatewayChanges mean the same on both hosts.
func gatewayChanges(base settings) map[string]gatewayChange {
	to := func(name string, texts ...string) gatewayChange {
		return gatewayChange{from: base, to: base.with(name, texts...)}
	}
	is := func(want engine.Action, c gatewayChange) gatewayChange {
		c.want = want
		return c
	}
	stops := func(c gatewayChange) gatewayChange {
		c.want = engine.Update
		c.stops = true
		return c
	}
	routes := base.with("route", `name = "p"; note = "n"`, `name = "q"; note = ""`)
	emptied := base.with("note", `""`).with("port", `0`).with("tags", `{}`)
	return map[string]gatewayChange{
		"name_respelled":          is(engine.NoOp, to("name", `"Web"`)),
		"name_changed":            is(engine.Replace, to("name", `"api"`)),
		"default_spelled_out":     is(engine.NoOp, to("protocol", `"Tcp"`)),
		"default_left_out":        {from: base.with("protocol", `"Tcp"`), to: base, want: engine.NoOp},
		"default_overridden":      is(engine.Replace, to("protocol", `"udp"`)),
		"default_returned_to":     {from: base.with("protocol", `"udp"`), to: base, want: engine.Replace},
		"typed_value_respelled":   is(engine.NoOp, to("query", `" up"`)),
		"typed_value_changed":     is(engine.Replace, to("query", `"down"`)),
		"list_respelled":          is(engine.NoOp, to("aliases", `["X", "y"]`)),
		"ordered_list_reordered":  is(engine.Update, to("aliases", `["y", "x"]`)),
		"set_respelled":           is(engine.NoOp, to("hosts", `["H", "i"]`)),
		"set_respelled_and_grown": is(engine.Update, to("hosts", `["H", "i", "j"]`)),
		"map_respelled":           is(engine.NoOp, to("tags", `{team = "Ops"}`)),
		"map_removed":             is(engine.Update, to("tags")),
		"unordered_reordered":     is(engine.NoOp, to("zones", `["c", "B", "a"]`)),
		"unordered_repeats":       is(engine.Replace, to("zones", `["a", "b", "c", "a"]`)),
		"unordered_changed":       is(engine.Replace, to("zones", `["c", "b", "d"]`)),
		"routes_reordered":        {from: routes, to: base.with("route", `name = "Q"`, `name = "p"; note = "n"`), want: engine.NoOp},
		"route_edited":            stops(to("route", `name = "q"; note = "n"`, `name = "p"`)),
		"rule_respelled":          is(engine.NoOp, to("rule", `name = "R"; note = ""`, `name = "s"; note = "n"`)),
		"rule_edited":             is(engine.Replace, to("rule", `name = "r"`, `name = "s"`)),
		"empty_left_out":          {from: emptied, to: base.with("tags"), want: engine.NoOp},
		"empty_beside_a_change":   {from: emptied, to: base.with("tags").with("aliases", `["z"]`), want: engine.Update},
		"note_set":                is(engine.Replace, to("note", `"n"`)),
		"note_left_out":           {from: base.with("note", `"n"`), to: base, want: engine.Replace},
		"port_left_out":           {from: base.with("port", `80`), to: base, want: engine.Update},
		"resized":                 stops(to("size", `"big"`)),
		"first_disk_removed":      is(engine.Update, to("disk", `name = "b"; gb = 2`)),
		"disk_put_first":          is(engine.Update, to("disk", `name = "c"; gb = 1`, `name = "A"; gb = 1`, `name = "b"; gb = 3`)),
		"disk_shrunk":             is(engine.Replace, to("disk", `name = "b"; gb = 1`)),
		"listener_edited":         is(engine.Update, to("listener", `name = "K"; gb = 3`, `name = "m"; gb = 2`)),
	}
}

// configure declares a resource for each change, as it is before or after.
func configure(w *clitest.Workspace, changes map[string]gatewayChange, nested, after bool, more ...string) {
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		s := changes[name].from
		if after {
			s = changes[name].to
		}
		more = append(more, declare(name, s.body(nested)))
	}
	w.Config(strings.Join(more, "\n"))
}

func requireActions(t *testing.T, changes map[string]gatewayChange, res clitest.Result) {
	t.Helper()
	for name, c := range changes {
		assert.Equal(t, c.want, res.Action("inplace_server."+name), name)
	}
	require.False(t, t.Failed(), res.Raw)
}

// plannedFor returns the part of a printed plan that is about one resource.
func plannedFor(res clitest.Result, name string) string {
	_, rest, _ := strings.Cut(res.Output, "# inplace_server."+name+" ")
	plan, _, _ := strings.Cut(rest, "# inplace_server.")
	return plan
}

func TestRulesHoldInEveryPhaseThroughTheCLI(t *testing.T) {
	onBothProtocols(t, func(t *testing.T, nested bool) {
		base := gatewaySettings()
		if nested {
			base = base.with("backend", `{one = {name = "e", gb = 1}}`).with("health", `{name = "ping"}`)
		}
		changes := gatewayChanges(base)
		// Terraform insists on a configured value where state has null.
		changes["null_made_empty"] = gatewayChange{from: base, to: base.with("note", `""`), want: engine.Update}
		if nested {
			changes["nested_respelled"] = gatewayChange{from: base, want: engine.NoOp,
				to: base.with("backend", `{one = {name = "E", gb = 1}}`).with("health", `{name = "Ping"}`)}
			changes["backend_added"] = gatewayChange{from: base, want: engine.Update,
				to: base.with("backend", `{one = {name = "e", gb = 2}, new = {name = "f", gb = 1}}`)}
		}
		c := newCloud()
		w := workspace(t, newGateway(c, nested), nested)
		configure(w, changes, nested, false)
		w.MustApply()
		created := w.State()["inplace_server.name_respelled"]

		configure(w, changes, nested, true)
		res := w.MustApply()
		requireActions(t, changes, res)
		require.NotContains(t, res.Output, "changed outside")
		require.Equal(t, created, w.State()["inplace_server.name_respelled"], "a refresh keeps the spellings")
		require.Equal(t, "web", created["name"])
		require.Equal(t, "tcp", created["protocol"])
		require.Equal(t, []any{"a", "b", "c"}, created["zones"])
		require.Nil(t, created["note"])

		unknowns := func(name string) int { return strings.Count(plannedFor(res, name), "(known after apply)") }
		require.Equal(t, 1, unknowns("first_disk_removed"), "only the revision\n"+res.Raw)
		require.Equal(t, 2, unknowns("disk_put_first"), "and the new disk's serial\n"+res.Raw)
		require.Equal(t, 2, unknowns("listener_edited"), "and the new listener's serial\n"+res.Raw)
		require.Equal(t, 4, unknowns("resized"), "and what the rule recomputes\n"+res.Raw)
		require.NotContains(t, plannedFor(res, "empty_beside_a_change"), "note")

		// Let the cloud drift for some, and import others a second time.
		for name, change := range changes {
			changes[name] = gatewayChange{to: change.to, want: engine.NoOp}
		}
		var imports []string
		for _, name := range []string{"typed_value_respelled", "rule_respelled", "route_edited", "null_made_empty", "listener_edited", "name_respelled"} {
			imports = append(imports, fmt.Sprintf("import {\nto = inplace_server.imported_%s\nid = %q\n}", name, w.Attr("inplace_server."+name, "id")))
			changes["imported_"+name] = changes[name]
		}
		for name, drift := range map[string]struct {
			attribute string
			value     cty.Value
			want      engine.Action
		}{
			"name_respelled":      {"name", cty.StringVal("other"), engine.Replace},
			"default_left_out":    {"protocol", cty.StringVal("udp"), engine.Replace},
			"unordered_reordered": {"zones", cty.ListVal([]cty.Value{cty.StringVal("a"), cty.StringVal("b")}), engine.Replace},
			"set_respelled":       {"hosts", cty.SetVal([]cty.Value{cty.StringVal("h")}), engine.Update},
			"empty_left_out":      {"port", cty.NumberIntVal(80), engine.Update},
		} {
			c.drift(w.Attr("inplace_server."+name, "id"), drift.attribute, drift.value)
			changes[name] = gatewayChange{to: changes[name].to, want: drift.want}
		}
		changes["imported_name_respelled"] = changes["name_respelled"]
		configure(w, changes, nested, true, imports...)
		res = w.Plan()
		requireActions(t, changes, res)
		require.Contains(t, res.Output, fmt.Sprintf("Plan: %d to import", len(imports)))
	})
}

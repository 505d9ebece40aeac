package diffsuppress_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ds "github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
)

func TestUnorderedRelationPairsOneToOne(t *testing.T) {
	r := driver(t, attributes{
		"projects": strs(set, ds.Unordered(ds.Reference(ds.NumberForName("projects")))),
		"networks": strs(set, ds.Unordered(ds.Reference())),
		"keys":     strs(set, ds.Unordered(ds.Reference(ds.IgnoreSegment("versions")))),
		"versions": strs(set, ds.Unordered(ds.Version())),
	})
	expect(t, r,
		planRow{"a number for a name at the end of a path", `projects = ["projects/1"]`, `projects = ["projects/a"]`, hidden},
		planRow{"a second name for one number", `projects = ["projects/1/t/x"]`, `projects = ["projects/a/t/x", "projects/b/t/x"]`, shows},
		planRow{"our network beside another project's", `networks = ["projects/q/n/a"]`, `networks = ["projects/q/n/a", "a"]`, shows},
		planRow{"a second version of one key", `keys = ["k/a/versions/1"]`, `keys = ["k/a/versions/1", "k/a/versions/2"]`, shows},
		planRow{"the latest version beside a pinned one", `versions = ["1.2.7"]`, `versions = ["1.2.7", "1.2"]`, shows},
	)
}

// The SDK reads a collection that holds an unknown value as empty, or as it is in state.
func TestSiblingInAPartlyKnownCollection(t *testing.T) {
	for _, c := range []struct {
		condition     ds.Condition
		state, config string
		shows         bool
	}{
		{ds.SiblingIsNot("tags.mode", "exact"), ``, `tags = {mode = "exact", b = unknown}`, shows},
		{ds.SiblingIs("tags.mode", "fold"), `tags = {mode = "fold"}`, `tags = {b = unknown}`, shows},
		{ds.SiblingIs("tags.%", "0"), ``, `tags = {b = unknown}`, shows},
		{ds.SiblingIs("list.#", "0"), ``, `list = [unknown]`, shows},
		{ds.SiblingIsNot("list.0", "exact"), ``, `list = ["exact", unknown]`, shows},
		{ds.SiblingIs("set.#", "0"), ``, `set = [unknown]`, shows},
		{ds.SiblingIs("set.#", "2"), ``, `set = ["a", unknown]`, shows},
		{ds.SiblingIs("rule.#", "1"), ``, `rule { a = unknown }`, hidden},
		{ds.SiblingIs("rule.0.b", "fold"), ``, `rule {; a = unknown; b = "fold"; }`, hidden},
	} {
		r := driver(t, attributes{
			"v": str(ds.When(c.condition, ds.CaseInsensitive().Suppress)), "tags": strs(dict, nil), "list": strs(list, nil), "set": strs(set, nil),
			"rule": blocks(list, block(attributes{"a": str(nil), "b": str(nil)}), nil),
		})
		got := plan(t, r, `v = "a";`+c.state, `v = "A";`+c.config).Get("v").AsString()
		assert.Equal(t, c.shows, got == "A", c.config)
	}
}

func TestMissingBlockWhoseDefaultIsNotTheServers(t *testing.T) {
	rule := ruleBlock()
	expect(t, driver(t, attributes{"r": blocks(list, rule, ds.MissingBlock(rule, map[string]string{"port": "443"}))}),
		planRow{"an empty block asks for port 80", ``, `r {}`, shows},
		planRow{"the server's port", ``, `r { port = 443 }`, hidden},
	)
}

// The SDK runs suppressors again at apply, against the plan.
func TestUpdateSeesWhatWasPlanned(t *testing.T) {
	rule := block(attributes{"host": str(nil)})
	resource := block(attributes{
		"other": str(nil), "keep": str(ds.UnsetKeeps()), "labels": strs(dict, ds.ServerKeys("owner")),
		"set": strs(set, ds.Unordered(ds.DNSName())), "list": strs(list, ds.Unordered(ds.DNSName())),
		"r": blocks(set, rule, ds.UnorderedBlocks(rule, map[string]ds.Equivalence{"host": ds.DNSName()})),
	})
	var changed []string
	resource.ReadContext = schema.NoopContext
	resource.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		changed = nil
		for name := range resource.Schema {
			if d.HasChange(name) {
				changed = append(changed, name)
			}
		}
		return nil
	}
	r, err := engine.ForResource(t.Context(), resource, nil, nil)
	require.NoError(t, err)
	prior, err := r.State("keep = \"x\"\nlabels = {a = \"x\", owner = \"s\"}\nset = [\"a\", \"b\"]\nlist = [\"a\", \"b\"]\nr { host = \"a\" }")
	require.NoError(t, err)
	const respelled = `labels = {a = "x"}; set = ["B", "a."]; list = ["B", "a"]; r { host = "A" }`
	for name, edit := range map[string][2]string{
		"other": {``, `other = "x";`}, "labels": {`a = "x"`, ``}, "set": {`"a."`, `"a.", "c"`},
		"list": {`"a"]`, `"c"]`}, "r": {`r {`, `r { host = "b" }; r {`},
	} {
		config := strings.ReplaceAll(strings.Replace(respelled, edit[0], edit[1], 1), ";", "\n")
		result, err := r.Run(t.Context(), prior, config)
		require.NoError(t, err)
		assert.Equal(t, []string{name}, changed)
		assert.True(t, result.State.Get(name).RawEquals(result.Plan.Get(name)), "%s is %#v", name, result.State.Get(name))
		assert.Equal(t, "s", result.State.Get("labels.owner").AsString())
	}
}

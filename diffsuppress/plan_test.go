package diffsuppress_test

import (
	"context"
	"crypto/sha1"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ds "github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
)

type attributes = map[string]*schema.Schema

const (
	list, set, dict = schema.TypeList, schema.TypeSet, schema.TypeMap
	shows, hidden   = true, false
)

func optional(t schema.ValueType, f schema.SchemaDiffSuppressFunc) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, DiffSuppressFunc: f}
}

func str(f schema.SchemaDiffSuppressFunc) *schema.Schema { return optional(schema.TypeString, f) }

func strs(t schema.ValueType, f schema.SchemaDiffSuppressFunc) *schema.Schema {
	s := optional(t, f)
	s.Elem = &schema.Schema{Type: schema.TypeString}
	return s
}

func blocks(t schema.ValueType, block *schema.Resource, f schema.SchemaDiffSuppressFunc) *schema.Schema {
	s := optional(t, f)
	s.Elem = block
	return s
}

func block(a attributes) *schema.Resource { return &schema.Resource{Schema: a} }

func driver(t *testing.T, a attributes) *engine.Resource {
	t.Helper()
	r, err := engine.ForResource(t.Context(), block(a), nil, nil)
	require.NoError(t, err)
	return r
}

type planRow struct {
	reason, state, config string
	shows                 bool
}

// expect plans each row, in which ";" stands for a line break.
func expect(t *testing.T, r *engine.Resource, rows ...planRow) {
	t.Helper()
	for _, row := range rows {
		assert.Equal(t, row.shows, plan(t, r, row.state, row.config).Action != engine.NoOp, "%s: %s to %s", row.reason, row.state, row.config)
	}
}

func plan(t *testing.T, r *engine.Resource, state, config string) engine.Plan {
	t.Helper()
	p, err := r.PlanText(t.Context(), strings.ReplaceAll(state, ";", "\n"), strings.ReplaceAll(config, ";", "\n"))
	require.NoError(t, err)
	return p
}

// TestEveryHelperIsSound plans, for each helper on strings, a cosmetic change
// alone, beside a real one, an unknown value, and a create.
func TestEveryHelperIsSound(t *testing.T) {
	type example struct {
		suppress schema.SchemaDiffSuppressFunc
		old, new string
	}
	always := func(string, string, string, *schema.ResourceData) bool { return true }
	examples := map[string]example{
		"JSON":        {ds.JSON().Suppress, `[1]`, `[ 1 ]`},
		"YAML":        {ds.YAML().Suppress, `[1]`, `- 1`},
		"XML":         {ds.XML().Suppress, `<a/>`, `<a></a>`},
		"IAMPolicy":   {ds.IAMPolicy().Suppress, `{"Statement":{}}`, `{"Statement":[{}]}`},
		"ServerAdded": {ds.ServerAdded(ds.JSON()).Suppress, `{"a":1}`, `{}`},
		"Reference":   {ds.Reference().Suppress, link, "default"},
		"Version":     {ds.Version().Suppress, "1.2.7", "1.2"},
		"Hashed":      {ds.Hashed(sha1.New).Suppress, "qZk+NkcGgWq6PiVxeFDCbJzQ2J0=", "abc"},
		"Masked":      {ds.Masked("***"), "********", "secret"},
		"UnsetIs":     {ds.UnsetIs("standard"), "", "standard"},
		"AfterCreate": {ds.AfterCreate(), "a", "b"},
		"Canonical":   {ds.Canonical("anything", func(string) (string, bool) { return "", true }).Suppress, "a", "b"},
		"OneWay":      {ds.OneWay("anything", func(string, string) bool { return true }).Suppress, "a", "b"},
		"Any":         {ds.Any(ds.IP().Suppress, always), "a", "b"},
		"All":         {ds.All(always, always), "a", "b"},
		"When":        {ds.When(ds.SiblingIsNot("other", "z"), always), "a", "b"},
	}
	for _, m := range meanings {
		for reason, s := range m.classes {
			if len(s) > 1 {
				examples[m.e.String()+": "+reason] = example{m.e.Suppress, s[0], s[1]}
			}
		}
	}
	for name, e := range examples {
		inner := block(attributes{"v": str(e.suppress)})
		r := driver(t, attributes{"v": str(e.suppress), "other": str(nil), "in": blocks(list, inner, nil)})
		state, config := fmt.Sprintf("v = %q", e.old), fmt.Sprintf("v = %q", e.new)
		expect(t, r,
			planRow{name + ", cosmetic", state, config, hidden},
			planRow{name + ", in a block", "in {" + state + "}", "in {" + config + "}", hidden},
			planRow{name + ", unknown", state, "v = unknown", shows},
			planRow{name + ", unknown in a block", "in {" + state + "}", "in { v = unknown }", shows},
		)
		assert.Equal(t, []string{"other"}, plan(t, r, state, config+`; other = "x"`).Changed, name)

		value, err := r.Config(config)
		require.NoError(t, err)
		created, err := r.Plan(t.Context(), engine.State{}, value)
		require.NoError(t, err)
		assert.Equal(t, e.new, created.Get("v").AsString(), "%s on create", name)
	}
}

func TestDisguises(t *testing.T) {
	anything := ds.Canonical("anything", func(string) (string, bool) { return "", true }).Suppress
	hashed := str(anything)
	hashed.StateFunc = func(v any) string { return fmt.Sprint(len(v.(string))) }
	r := driver(t, attributes{
		"n": optional(schema.TypeInt, anything), "b": optional(schema.TypeBool, anything), "hashed": hashed,
		"list": strs(list, anything), "set": strs(set, anything), "map": strs(dict, anything),
		"rule": blocks(set, block(attributes{"v": str(anything), "n": optional(schema.TypeInt, anything)}), nil),
		"once": strs(dict, ds.AfterCreate()), "any": strs(dict, ds.Any(func(string, string, string, *schema.ResourceData) bool { return true })),
	})
	expect(t, r,
		planRow{"a known number", "n = 1", "n = 2", hidden},
		planRow{"an unknown number arrives as 0", "n = 1", "n = unknown", shows},
		planRow{"an unknown boolean", "b = true", "b = unknown", shows},
		planRow{"an unknown value after a StateFunc", `hashed = "1"`, "hashed = unknown", shows},
		planRow{"an element", `list = ["a"]`, `list = ["b"]`, hidden},
		planRow{"an unknown element", `list = ["a"]`, `list = [unknown]`, shows},
		planRow{"an unknown list", `list = ["a"]`, `list = unknown`, shows},
		planRow{"a count is not a value", `list = ["a"]`, `list = ["a", "b"]`, shows},
		planRow{"a removed element", `list = ["a", "b"]`, `list = ["a"]`, shows},
		planRow{"a key with dots", `map = {"a.b" = "x"}`, `map = {"a.b" = "y"}`, hidden},
		planRow{"a renamed key", `map = {a = "x"}`, `map = {b = "x"}`, shows},
		planRow{"an unknown value in a map", `map = {a = "x"}`, `map = {a = unknown}`, shows},
		planRow{"the same under AfterCreate", `once = {a = "x"}`, `once = {a = "y", b = unknown}`, shows},
		planRow{"the same under Any", `any = {a = "x"}`, `any = {a = "y", b = unknown}`, shows},
		planRow{"a swapped element of a set", `set = ["a"]`, `set = ["b"]`, shows},
		planRow{"an unknown element of a set", `set = ["a"]`, `set = [unknown]`, shows},
		planRow{"a swapped block of a set", `rule { n = 1 }`, `rule { n = 2 }`, shows},
		planRow{"an unknown in a block of a set", `rule { v = "a" }`, `rule { v = unknown }`, shows},
	)
	assert.Equal(t, "b", plan(t, r, `list = ["a"]`, `list = ["a", "b"]`).Get("list.1").AsString(), "an added element keeps its value")
}

func TestSiblings(t *testing.T) {
	fold := ds.CaseInsensitive().Suppress
	when := func(c ds.Condition) *schema.Schema { return str(ds.When(c, fold)) }
	rule := block(attributes{"type": str(nil), "v": when(ds.SiblingIs("type", "dns")), "top": when(ds.SiblingIs("/type", "dns")), "outer": when(ds.SiblingIs("mode", "auto"))})
	r := driver(t, attributes{
		"type": str(nil), "mode": {Type: schema.TypeString, Optional: true, Default: "auto"},
		"size": optional(schema.TypeFloat, nil), "tags": strs(dict, nil), "set": strs(set, nil),
		"rule":     blocks(list, rule, nil),
		"v":        when(ds.SiblingIs("type", "dns")),
		"not":      when(ds.SiblingIsNot("type", "txt")),
		"auto":     when(ds.SiblingIs("mode", "auto")),
		"zero":     when(ds.SiblingIs("size", "0", "1.5")),
		"nested":   when(ds.SiblingIs("rule.0.type", "dns")),
		"counted":  str(ds.When(ds.SiblingIs("rule.#", "0"), ds.When(ds.SiblingIs("set.#", "1"), ds.When(ds.SiblingIs("tags.%", "0"), fold)))),
		"tagged":   when(ds.SiblingIsNot("tags.a.b", "")),
		"mistyped": when(ds.SiblingIsNot("typo", "x")),
		"byid":     when(ds.SiblingIs("id", "test")),
	})
	rows := []planRow{
		{"the condition holds", `type = "dns"; v = "a"`, `type = "dns"; v = "A"`, hidden},
		{"it does not", `type = "txt"; v = "a"`, `type = "txt"; v = "A"`, shows},
		{"a Default counts", `auto = "a"`, `auto = "A"`, hidden},
		{"a number", `size = 1.5; zero = "a"`, `size = 1.5; zero = "A"`, hidden},
		{"the same block comes first", `type = "txt"; rule {; type = "dns"; v = "a"; }`, `type = "txt"; rule {; type = "dns"; v = "A"; }`, hidden},
		{"even when unset there", `type = "dns"; rule { v = "a" }`, `type = "dns"; rule { v = "A" }`, shows},
		{"then the blocks around it", `rule { outer = "a" }`, `rule { outer = "A" }`, hidden},
		{"from the top", `type = "dns"; rule { top = "a" }`, `type = "dns"; rule { top = "A" }`, hidden},
		{"into a block", `rule { type = "dns" }; nested = "a"`, `rule { type = "dns" }; nested = "A"`, hidden},
		{"into a missing block", `nested = "a"`, `nested = "A"`, shows},
		{"counts", `set = ["x"]; counted = "a"`, `set = ["x"]; counted = "A"`, hidden},
		{"a key of a map", `tags = {"a.b" = "x"}; tagged = "a"`, `tags = {"a.b" = "x"}; tagged = "A"`, hidden},
		{"a missing key", `tagged = "a"`, `tagged = "A"`, shows},
		{"the id", `byid = "a"`, `byid = "A"`, hidden},
		{"no such attribute", `mistyped = "a"`, `mistyped = "A"`, shows},
	}
	for _, row := range rows {
		row.state += `; mode = "auto"`
		expect(t, r, row)
	}
	for _, other := range []string{"tags = unknown", "tags = {a = unknown}", "set = unknown", "set = [unknown]", "rule = unknown", "size = unknown"} {
		assert.NotContains(t, plan(t, r, `type = "dns"; v = "a"`, `type = "dns"; v = "A";`+other).Changed, "v", "beside %s", other)
	}
	for reason, c := range map[string][3]string{
		"the planned value counts":             {"v", `type = "dns"`, `type = "txt"`},
		"a removed sibling is not read as set": {"v", `type = "dns"`, ``},
		"an unknown string":                    {"not", `type = "dns"`, `type = unknown`},
		"an unknown number is not 0":           {"zero", `size = 0`, `size = unknown`},
	} {
		assert.Contains(t, plan(t, r, c[0]+` = "a";`+c[1], c[0]+` = "A";`+c[2]).Changed, c[0], reason)
	}
}

func TestSiblingsInASet(t *testing.T) {
	rules := blocks(set, block(attributes{"type": str(nil), "v": str(ds.When(ds.SiblingIs("type", "dns"), ds.CaseInsensitive().Suppress))}), nil)
	rules.Set = func(v any) int { return schema.HashString(v.(map[string]any)["type"]) }
	got := plan(t, driver(t, attributes{"rule": rules}),
		`rule {; type = "dns"; v = "a"; }; rule {; type = "txt"; v = "b"; }`,
		`rule {; type = "dns"; v = "A"; }; rule {; type = "txt"; v = "B"; }; rule {; type = "web"; v = "c"; }`)
	var values []string
	for _, rule := range got.Get("rule").AsValueSlice() {
		values = append(values, rule.GetAttr("v").AsString())
	}
	assert.ElementsMatch(t, []string{"a", "B", "c"}, values)
}

func TestReferenceFilledFromSiblings(t *testing.T) {
	ref := ds.Reference().Suppress
	r := driver(t, attributes{
		"project": {Type: schema.TypeString, Optional: true, Computed: true}, "region": str(nil), "group": str(nil),
		"v": str(ref), "all": strs(set, ds.Unordered(ds.Reference())), "nic": blocks(list, block(attributes{"v": str(ref)}), nil),
		"azure": str(ds.Reference(ds.IgnoreCase(), ds.ScopedBy("resourceGroups", "group")).Suppress),
	})
	const queue, azure = `"arn:aws:sqs:eu-west-1:123456789012:q"`, `azure = "/resourcegroups/G/vaults/v"`
	v := `v = "` + link + `"`
	expect(t, r,
		planRow{"the resource's own project", `project = "p";` + v, `v = "default"`, hidden},
		planRow{"another project's default", `project = "q";` + v, `v = "default"`, shows},
		planRow{"from inside a block", `project = "q"; nic {` + v + `}`, `nic { v = "default" }`, shows},
		planRow{"a project that is spelled out", `project = "q";` + v, `v = "` + network + `"`, hidden},
		planRow{"a sibling that is a link", `project = "projects/p";` + v, `v = "default"`, hidden},
		planRow{"no project to compare with", v, `v = "default"`, hidden},
		planRow{"an ARN's region", `region = "eu-west-1"; v = ` + queue, `region = "eu-west-1"; v = "q"`, hidden},
		planRow{"another region", `region = "us-east-1"; v = ` + queue, `region = "us-east-1"; v = "q"`, shows},
		planRow{"a scope of the author's", `group = "g";` + azure, `group = "g"; azure = "v"`, hidden},
		planRow{"another group", `group = "h";` + azure, `group = "h"; azure = "v"`, shows},
		planRow{"a set of names", `project = "p"; all = ["projects/p/n/a", "projects/q/n/a"]`, `all = ["a", "projects/q/n/a"]`, hidden},
		planRow{"a name from another project", `project = "p"; all = ["projects/p/n/a", "projects/q/n/b"]`, `all = ["a", "b"]`, shows},
		planRow{"one name cannot stand for two", `all = ["projects/p/n/a", "projects/q/n/a"]`, `all = ["a"]`, shows},
	)
	assert.Contains(t, plan(t, r, `project = "p";`+v, `project = unknown; v = "default"`).Changed, "v", "an unknown project")
}

func TestUnset(t *testing.T) {
	r := driver(t, attributes{
		"tier": str(ds.UnsetIs("standard")), "ttl": optional(schema.TypeInt, ds.UnsetIs("30")), "on": optional(schema.TypeBool, ds.UnsetIs("true")),
		"keep": str(ds.UnsetKeeps()), "n": optional(schema.TypeInt, ds.UnsetKeeps()), "zones": strs(set, ds.UnsetKeeps()),
		"seed": strs(list, ds.AfterCreate()),
		"in":   blocks(list, block(attributes{"keep": str(ds.UnsetKeeps()), "once": str(ds.AfterCreate())}), nil),
		"rule": blocks(set, block(attributes{"name": str(nil), "tier": str(ds.UnsetIs("standard")), "keep": str(ds.UnsetKeeps())}), nil),
	})
	expect(t, r,
		planRow{"the server's default", `tier = "standard"; ttl = 30; on = true`, ``, hidden},
		planRow{"the default spelled out", ``, `tier = "standard"; ttl = 30; on = true`, hidden},
		planRow{"another value unset", `tier = "premium"`, ``, shows},
		planRow{"another value set", `tier = "standard"`, `tier = "premium"`, shows},
		planRow{"0 is not unset", `ttl = 30`, `ttl = 0`, shows},
		planRow{"nor in state", `ttl = 0`, `ttl = 30`, shows},
		planRow{"false is not unset", `on = true`, `on = false`, shows},
		planRow{"unknown is not unset", `ttl = 30`, `ttl = unknown`, shows},
		planRow{"the server's values", `keep = "x"; n = 3; zones = ["a", "b"]`, ``, hidden},
		planRow{"clearing a string", `keep = "x"`, `keep = ""`, shows},
		planRow{"clearing a number", `n = 3`, `n = 0`, shows},
		planRow{"clearing a set", `zones = ["a"]`, `zones = []`, shows},
		planRow{"an unknown number", `n = 3`, `n = unknown`, shows},
		planRow{"an unknown set", `zones = ["a"]`, `zones = unknown`, shows},
		planRow{"a removed block", `in { keep = "x" }`, ``, shows},
		planRow{"a whole list after create", `seed = ["a"]`, `seed = ["b", "c"]`, hidden},
	)
	assert.Equal(t, "x", plan(t, r, ``, `in { once = "x" }`).Get("in.0.once").AsString(), "a new block is created whole")
	removed := plan(t, r, `rule { name = "a" }; rule {; name = "b"; tier = "standard"; keep = "x"; }`, `rule { name = "a" }`)
	assert.Equal(t, 1, removed.Get("rule").LengthInt(), "a block removed from a set does not come back")
}

func TestCollections(t *testing.T) {
	ports := optional(list, ds.Unordered(ds.Equivalence{}))
	ports.Elem = &schema.Schema{Type: schema.TypeInt}
	r := driver(t, attributes{
		"list": strs(list, ds.Unordered(ds.DNSName())), "set": strs(set, ds.Unordered(ds.DNSName())),
		"in": blocks(list, block(attributes{"ports": ports}), nil), "misplaced": str(ds.Unordered(ds.DNSName())),
		"labels": strs(dict, ds.Any(ds.ServerKeys("goog-*", "owner"), ds.CaseInsensitive().Suppress)),
	})
	expect(t, r,
		planRow{"order and spelling", `list = ["a", "b"]`, `list = ["B.", "a"]`, hidden},
		planRow{"an unknown element", `list = ["a", "b"]`, `list = [unknown, "a"]`, shows},
		planRow{"an unknown list", `list = ["a"]`, `list = unknown`, shows},
		planRow{"a removed list", `list = ["a"]`, ``, shows},
		planRow{"an unknown element of a set", `set = ["a"]`, `set = ["A", unknown]`, shows},
		planRow{"each block's list is its own", `in { ports = [1, 2] }; in { ports = [3, 4] }`, `in { ports = [2, 1] }; in { ports = [4, 3] }`, hidden},
		planRow{"and has its own answer", `in { ports = [1, 2] }; in { ports = [3, 4] }`, `in { ports = [2, 1] }; in { ports = [4, 5] }`, shows},
		planRow{"an unknown number is not 0", `in { ports = [0, 1] }`, `in { ports = [1, unknown] }`, shows},
		planRow{"on a string it hides nothing", `misplaced = "a"`, `misplaced = "A"`, shows},
		planRow{"the server's keys", `labels = {a = "x", "goog-a.b" = "1", owner = "s"}`, `labels = {a = "X"}`, hidden},
		planRow{"with no map configured", `labels = {owner = "s"}`, ``, hidden},
		planRow{"a server's key that is configured", `labels = {owner = "s"}`, `labels = {owner = ""}`, shows},
		planRow{"a key that only starts like one", `labels = {owners = "s"}`, ``, shows},
		planRow{"an added key that restores the count", `labels = {owner = "s"}`, `labels = {a = "x"}`, shows},
		planRow{"a first key", ``, `labels = {a = "x"}`, shows},
		planRow{"an unknown value", `labels = {a = "x", owner = "s"}`, `labels = {a = unknown}`, shows},
	)
	for config, want := range map[string]string{
		`list = ["B", "a", "c"]`: `list = ["B", "a", "c"]`,
		`labels = {}`:            `labels = {owner = "s"}`,
		`labels = {b = "y"}`:     `labels = {b = "y", owner = "s"}`,
	} {
		name, _, _ := strings.Cut(config, " ")
		got := plan(t, r, `list = ["a", "b"]; labels = {a = "x", owner = "s"}`, config).Get(name)
		wanted, err := r.Config(want)
		require.NoError(t, err)
		assert.True(t, got.RawEquals(engine.Get(wanted, name)), "%s plans %#v", config, got)
	}
}

func ruleBlock() *schema.Resource {
	return block(attributes{
		"host":     str(nil),
		"name":     {Type: schema.TypeString, Optional: true, StateFunc: func(v any) string { return strings.ToLower(v.(string)) }},
		"port":     {Type: schema.TypeInt, Optional: true, Default: 80},
		"on":       optional(schema.TypeBool, nil),
		"priority": {Type: schema.TypeInt, Optional: true, Computed: true},
		"uid":      {Type: schema.TypeString, Computed: true},
		"tags":     strs(dict, nil),
		"match":    blocks(list, block(attributes{"ips": strs(set, nil)}), nil),
	})
}

func TestUnorderedBlocks(t *testing.T) {
	for _, kind := range []schema.ValueType{list, set} {
		rule := ruleBlock()
		r := driver(t, attributes{"r": blocks(kind, rule, ds.UnorderedBlocks(rule, map[string]ds.Equivalence{"host": ds.DNSName(), "match.ips": ds.IP()}))})
		const state = `r {; host = "a"; port = 80; priority = 1; uid = "x"; name = "n"; }
			r {; host = "b"; port = 81; priority = 2; uid = "y"; tags = {k = "v"}; match { ips = ["::1", "::a"] }; }`
		config := func(old, new string) string {
			return strings.Replace(`r {; host = "B."; port = 81; tags = {k = "v"}; match { ips = ["::A", "0::1"] }; }
				r {; host = "a"; name = "N"; priority = 1; }`, old, new, 1)
		}
		expect(t, r,
			planRow{"order, spelling, Default, StateFunc and computed values", state, config("", ""), hidden},
			planRow{"a changed value", state, config("81", "82"), shows},
			planRow{"a value that falls back to its Default", state, config("port = 81", ""), shows},
			planRow{"another block's computed value", state, config("priority = 1", "priority = 2"), shows},
			planRow{"a nested change", state, config("::A", "::B"), shows},
			planRow{"a renamed key", state, config("k =", "j ="), shows},
			planRow{"an unknown value", state, config("priority = 1", "priority = unknown"), shows},
			planRow{"an added block", state, config("", `r { host = "c" };`), shows},
			planRow{"one block twice", `r {; host = "a"; port = 80; }; r {; host = "b"; port = 80; }`, `r { host = "a" }; r { host = "A" }`, shows},
		)
	}
}

func TestMissingBlock(t *testing.T) {
	for _, kind := range []schema.ValueType{list, set} {
		rule := ruleBlock()
		r := driver(t, attributes{"r": blocks(kind, rule, ds.MissingBlock(rule, map[string]string{"on": "true"}))})
		expect(t, r,
			planRow{"the server's empty block", `r {; port = 80; on = true; host = ""; priority = 0; uid = "x"; match {}; }`, ``, hidden},
			planRow{"a configured empty block", ``, `r {}`, hidden},
			planRow{"defaults spelled out", ``, `r {; port = 80; on = true; tags = {}; }`, hidden},
			planRow{"removing a block with a value", `r { host = "a" }`, ``, shows},
			planRow{"zero is not the Default", ``, `r { port = 0 }`, shows},
			planRow{"false is not the server's default", ``, `r { on = false }`, shows},
			planRow{"a nested value", ``, `r {; match { ips = ["::1"] }; }`, shows},
			planRow{"an unknown value", ``, `r { host = unknown }`, shows},
			planRow{"a change within", `r { port = 80 }`, `r { host = "a" }`, shows},
		)
	}
}

func TestOnRefresh(t *testing.T) {
	for _, c := range []struct {
		reason      string
		suppress    schema.SchemaDiffSuppressFunc
		prior, read string
		keep        bool
	}{
		{"a respelling", ds.JSON().Suppress, `[ 1 ]`, `[1]`, true},
		{"drift", ds.JSON().Suppress, `[ 1 ]`, `[2]`, false},
		{"a value that is gone", ds.JSON().Suppress, `[1]`, ``, false},
		{"a condition", ds.When(ds.SiblingIs("project", "p"), ds.CaseInsensitive().Suppress), "a", "A", true},
		{"a one-way match is drift", ds.Version().Suppress, "1.2.7", "1.2", false},
		{"a key the server dropped", ds.ServerAdded(ds.JSON()).Suppress, `{"a":1}`, `{}`, false},
		{"a match both ways", ds.ServerAdded(ds.JSON()).Suppress, `{ }`, `{}`, true},
		{"the server's default", ds.UnsetIs("standard"), "", "standard", true},
		{"a cleared value", ds.UnsetKeeps(), "x", "", false},
		{"drift after create", ds.AfterCreate(), "a", "b", false},
		{"a secret outlives its mask", ds.Masked("***"), "sk-secret-42", "sk-******42", true},
		{"but not another's mask", ds.Masked("***"), "sk-secret-42", "sk-******43", false},
		{"a mask gives way to a secret", ds.Masked("***"), "******", "secret", false},
	} {
		v := str(c.suppress)
		v.DiffSuppressOnRefresh = true
		resource := block(attributes{"v": v, "project": str(nil)})
		resource.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(d.Set("v", c.read))
		}
		r, err := engine.ForResource(t.Context(), resource, nil, nil)
		require.NoError(t, err)
		prior, err := r.State(fmt.Sprintf("project = \"p\"\nv = %q", c.prior))
		require.NoError(t, err)
		state, err := r.Read(t.Context(), prior)
		require.NoError(t, err)
		assert.Equal(t, map[bool]string{true: c.prior, false: c.read}[c.keep], state.Get("v").AsString(), c.reason)
	}
}

func TestMasked(t *testing.T) {
	expect(t, driver(t, attributes{"v": str(ds.Masked("REDACTED"))}),
		planRow{"a masked part", `v = "db://u:REDACTED@h"`, `v = "db://u:secret@h"`, hidden},
		planRow{"a change outside the mask", `v = "db://u:REDACTED@h"`, `v = "db://u:secret@g"`, shows},
		planRow{"removing the secret", `v = "REDACTED"`, ``, shows},
		planRow{"a secret in state", `v = "old"`, `v = "new"`, shows},
	)
}

// Providers' unit tests call Resource.Diff, which supplies no raw configuration.
func TestWithoutRawConfig(t *testing.T) {
	r := block(attributes{"v": str(ds.Reference().Suppress), "project": str(nil)})
	for project, want := range map[string]bool{"p": hidden, "q": shows} {
		state := &terraform.InstanceState{ID: "x", Attributes: map[string]string{"v": link, "project": project}}
		diff, err := r.Diff(t.Context(), state, terraform.NewResourceConfigRaw(map[string]any{"v": "default", "project": project}), nil)
		require.NoError(t, err)
		assert.Equal(t, want, !diff.Empty(), project)
	}
}

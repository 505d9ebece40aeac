package strategytest_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// queue is a resource with no table. Its cloud, the meta, keeps the name in
// lower case.
func queue() strategytest.Driver {
	write := func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		d.SetId("q-1")
		if d.Get("name") == "taken" {
			return diag.Errorf("the name is taken")
		}
		*meta.(*string) = strings.ToLower(d.Get("name").(string))
		return diag.FromErr(d.Set("url", "https://"+*meta.(*string)))
	}
	return strategytest.Driver{Meta: new(string), Base: "id = \"q-1\"\nname = \"jobs\"\nurl = \"https://jobs\"", Resource: &schema.Resource{
		Schema: fields{
			"name":  {Type: schema.TypeString, Required: true},
			"url":   {Type: schema.TypeString, Computed: true},
			"fifo":  optional(schema.TypeBool, forceNew),
			"delay": optional(schema.TypeInt, func(s *schema.Schema) { s.Default = 30 }),
			"tags":  optional(schema.TypeMap),
			"retry": optional(schema.TypeList, of(fields{"max": optional(schema.TypeInt), "jitter": optional(schema.TypeBool, func(s *schema.Schema) { s.Default = true })})),
		},
		CustomizeDiff: customdiff.All(
			customdiff.ComputedIf("url", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("name") }),
			func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if d.Get("delay") == 999 || d.Get("name") == "cursed" && d.HasChange("name") {
					return errors.New("not allowed")
				}
				return nil
			}),
		CreateContext: write, UpdateContext: write, DeleteContext: schema.NoopContext,
		ReadContext: func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if *meta.(*string) == "gone" {
				d.SetId("")
			}
			return diag.FromErr(d.Set("name", strings.TrimSuffix(*meta.(*string), "!")))
		},
	}}
}

func TestDriverWithoutTable(t *testing.T) {
	queue().Check(t, []strategytest.Change{
		{Name: "the state has the defaults", State: `retry { max = 1 }`, Config: `retry { max = 1 }`},
		{Name: "an update is live", Config: `name = "mail"`, Want: strategy.Live, Planned: "url = unknown\ndelay = 30"},
		{Name: "a flag replaces", Config: `fifo = true`, Want: strategy.Replace, Planned: `id = unknown`, Apply: true},
		{Name: "an error refuses", Config: `delay = 999`, Want: strategy.Refuse, Message: "not allowed"},
		{Name: "nested values", Config: "retry { max = 2 }\ntags = {a = \"b\"}", Want: strategy.Live, Planned: "retry { jitter = true }\ntags = {a = \"b\"}"},
		{Name: "a created state", Create: `name = "mail"`, Config: `name = "mail"`, Planned: `url = "https://mail"`},
		{Name: "an unknown arrives", Config: `name = unknown`, Want: strategy.Live, Apply: true, Known: `name = "mail"`},
	}...)
}

func TestDriverFails(t *testing.T) {
	for want, c := range map[string]strategytest.Change{
		`"no diff"`:                      {Config: `delay = 5`},
		`"delay": "5"`:                   {Config: `delay = 5`, Want: strategy.Stop},
		`"live"`:                         {Want: strategy.Live},
		"not allowed":                    {Config: `delay = 999`, Want: strategy.Live},
		`does not say "too long"`:        {Config: `delay = 999`, Want: strategy.Refuse, Message: "too long"},
		"wrong planned values":           {Planned: `url = unknown`},
		`"{}"`:                           {Config: `tags = {a = "b"}`, Want: strategy.Live, Planned: `tags = {}`},
		"in Planned: config: ulr":        {Planned: `ulr = null`},
		"perpetual diff":                 {Config: `name = "Mail"`, Want: strategy.Live, Apply: true},
		"apply: the name is taken":       {Config: `name = "taken"`, Want: strategy.Live, Apply: true},
		"create: the name is taken":      {Create: `name = "taken"`},
		"create: not allowed":            {Create: `delay = 999`},
		"a read finds the resource gone": {Create: `name = "gone"`},
		"final value of each unknown":    {Config: `name = unknown`, Want: strategy.Live, Apply: true},
		"apply: not allowed":             {Config: `name = unknown`, Want: strategy.Live, Apply: true, Known: `name = "cursed"`},
		"dealy: the schema has no such":  {Config: `dealy = 1`, Want: strategy.Refuse}, // a typo is no refusal
		"name is required":               {Config: `name = null`, Want: strategy.Refuse},
		"config: body:1":                 {Config: `delay = `, Want: strategy.Refuse},
		"state: body:1":                  {State: `delay = `},
		"retry.0: want a block":          {State: `retry = [1]`},
		"not both":                       {State: `delay = 1`, Create: `delay = 1`},
		"StateOnly goes with None":       {Want: strategy.Live, StateOnly: true},
		"Known is used only with Apply":  {Known: `delay = 1`},
		"a refusal has no plan":          {Want: strategy.Refuse, Apply: true},
	} {
		got := &complaints{TB: t}
		queue().Check(got, c)
		require.Contains(t, strings.Join(strings.Fields(got.text), " "), want)
	}
}

func TestDriverTellsNoDiffFromStateOnly(t *testing.T) {
	d := strategytest.Driver{Resource: strategy.Table{Rules: []strategy.Rule{strategy.On("note").None()}}.MustAttach(
		&schema.Resource{Schema: fields{"note": text()}, UpdateContext: schema.NoopContext})}
	edit := strategytest.Change{State: `note = "a"`, Config: `note = "b"`}
	got := &complaints{TB: t}
	d.Check(got, edit)
	require.Contains(t, got.text, "an update of the state only")
	edit.StateOnly = true
	d.Check(t, edit)
}

func TestAHookCannotLoseTheDecision(t *testing.T) {
	r := resourceServer()
	table := r.CustomizeDiff
	r.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		_ = table(ctx, d, meta)
		return nil
	}
	outcome, err := strategytest.Driver{Resource: r, Base: `flavor = "a"`}.Plan(t.Context(), `image = "a"`, `image = "b"`)
	require.NoError(t, err)
	require.Equal(t, strategy.Refuse, outcome.Action)
}

func TestDriverComparesPlannedValues(t *testing.T) {
	d := strategytest.Driver{Resource: &schema.Resource{Schema: fields{
		"tags":  optional(schema.TypeMap),
		"hosts": optional(schema.TypeSet, each(text())),
		"args":  optional(schema.TypeList, each(text())),
		"rule":  optional(schema.TypeSet, of(fields{"name": text(), "port": optional(schema.TypeInt)})),
	}}}
	const config = `
		tags  = {"example.com/role" = "web", team = "a"}
		hosts = ["a", "b"]
		args  = ["x", "y"]
		rule {
			name = "dns"
			port = 53
		}
		rule {
			name = "web"
			port = 80
		}`
	for _, tt := range []struct {
		why, planned string
		holds        bool
	}{
		{"a key may have dots", `tags = {"example.com/role" = "web"}`, true},
		{"a key with dots is not absent", `tags = {"example.com/role" = null}`, false},
		{"a set has no order", `hosts = ["b", "a"]`, true},
		{"a set is given whole", `hosts = ["a"]`, false},
		{"a list has an order", `args = ["y", "x"]`, false},
		{"a list is given whole", `args = ["x"]`, false},
		{"a block of a set is found wherever it is", "rule { port = 80 }\nrule { name = \"dns\" }", true},
		{"one block does not count twice", "rule { port = 53 }\nrule { name = \"dns\" }", false},
		{"a third block is missing", "rule { port = 53 }\nrule { port = 80 }\nrule { port = 25 }", false},
	} {
		got := &complaints{TB: t}
		d.Check(got, strategytest.Change{Config: config, Want: strategy.Live, Planned: tt.planned})
		require.Equal(t, tt.holds, got.text == "", "%s: %s", tt.why, got.text)
	}
}

// Otherwise every row has a change of its own, and any row that wants Live passes.
func TestDriverStoresBaseAsTerraformWould(t *testing.T) {
	digest := func(s *schema.Schema) { s.StateFunc = func(v any) string { return "digest of " + v.(string) } }
	strategytest.Driver{Base: "password = \"a\"\ntoken = \"b\"\nuser { key = \"c\" }", Resource: &schema.Resource{Schema: fields{
		"password": text(digest),
		"token":    text(func(s *schema.Schema) { s.WriteOnly = true }),
		"user":     optional(schema.TypeList, of(fields{"key": text(digest)})),
		"motd":     text(digest, func(s *schema.Schema) { s.Default = "hello" }),
	}}}.Check(t, []strategytest.Change{
		{Name: "the base alone is no change"},
		{Name: "a row's state is as stored", State: `password = "digest of z"`, Config: `password = "z"`},
	}...)
}

func TestDriverNeedsAResource(t *testing.T) {
	_, err := strategytest.Driver{}.Plan(t.Context(), "", "")
	require.ErrorContains(t, err, "Driver.Resource is nil")
}

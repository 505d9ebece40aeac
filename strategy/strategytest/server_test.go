package strategytest_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/internal/planted"
	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

func TestDriverOnProtocol6(t *testing.T) {
	driver := strategytest.Driver{Server: strategytest.Server{Protocol6: planted.Framework()}, Type: "cloud_bucket", Base: "id = \"b-1\"\nname = \"logs\""}
	driver.Check(t, []strategytest.Change{
		{Name: "a state has the defaults of its nested attributes", State: `rules = [{prefix = "a"}]`, Config: `rules = [{prefix = "a"}]`, Want: strategy.None},
		{Name: "and its own values", State: `rules = [{prefix = "a", days = 7}]`, Config: `rules = [{prefix = "a"}]`, Want: strategy.Live, Planned: `rules = [{days = 30}]`},
		{Name: "it is stored as written", State: `storage { shouted = "a" }`, Config: `storage = {shouted = "A"}`, Want: strategy.Live},
		{Name: "and has the base's id", Config: `comment = "a"`, Want: strategy.Live, Planned: `id = "b-1"`},
		{Name: "a nested modifier replaces", State: `storage = {tier = "hot"}`, Config: `storage = {tier = unknown}`, Want: strategy.Replace},
	}...)
	_, err := driver.Plan(t.Context(), ``, `storage = {shouted = "a"}`)
	assert.ErrorContains(t, err, "invalid plan: storage.shouted")
	_, err = driver.Plan(t.Context(), ``, `rules = [{days = 1}]`)
	assert.ErrorContains(t, err, "rules.0.prefix is required")
}

func TestDriverAppliesOnProtocol6(t *testing.T) {
	vm := &cloudVM{faults: new(strategytest.Faults), power: strategy.Running}
	strategytest.Driver{Server: serverOf(vm), Type: "cloud_vm"}.Check(t, strategytest.Change{
		Name: "a resize", Create: `size = "small"`, Config: `size = "large"`, Want: strategy.Stop, Message: "machine vm-1 will be stopped", Apply: true,
	})
	assert.Equal(t, "large", vm.size)
}

func plantedSDK() strategytest.Server {
	p := planted.SDK()
	delete(p.ResourcesMap, "cloud_hang")
	delete(p.ResourcesMap, "cloud_huge")
	return strategytest.Server{Protocol5: p.GRPCProvider(), Config: "token = \"t0ken\"\nproject = \"skunkworks\""}
}

func TestDriverOnProtocol5(t *testing.T) {
	strategytest.Driver{Server: plantedSDK(), Type: "cloud_server", Base: "name = \"a\"\ngb = 50"}.Check(t, []strategytest.Change{
		{Name: "a state has the defaults", Config: `size = "small"`, Want: strategy.None},
		{Name: "a set", State: `rule { name = "a" }`, Config: `rule { name = "a" }`, Want: strategy.None},
		{Name: "a hook", Config: `gb = 40`, Want: strategy.Replace},
		{Name: "an error", State: `encrypted = true`, Want: strategy.Refuse, Message: "cannot be turned off"},
	}...)
}

func TestAServerThatIsSetUpWrongly(t *testing.T) {
	both := strategytest.Server{Protocol5: plantedSDK().Protocol5, Protocol6: planted.Framework()}
	for want, driver := range map[string]strategytest.Driver{
		"not both":                 {Server: plantedSDK(), Resource: resourceServer()},
		"one of Protocol5 and":     {Server: both},
		`no resource type "cloud"`: {Server: plantedSDK(), Type: "cloud"},
		"token is required":        {Server: strategytest.Server{Protocol5: both.Protocol5}},
	} {
		_, err := driver.Plan(t.Context(), "", "")
		assert.ErrorContains(t, err, want)
	}
	for want, auditor := range map[string]strategytest.Auditor{
		"no resources":                   {},
		"one of Protocol5 and":           {Server: both},
		"(sensitive value) is no longer": {Server: strategytest.Server{Protocol5: both.Protocol5, Config: `token = "expired-token"`}},
	} {
		c := &complaints{TB: t}
		auditor.Run(c)
		assert.Contains(t, c.text, want)
	}
}

func TestAuditorOnProtocol6(t *testing.T) {
	auditor := strategytest.Auditor{Server: strategytest.Server{Protocol6: planted.Framework()}}
	c := &complaints{TB: t}
	report := auditor.Run(c)
	assert.Equal(t, map[string]strategytest.Class{
		"cloud_bucket.comment": strategytest.HiddenChange, "cloud_bucket.storage.shouted": strategytest.InvalidPlan,
	}, classes(report.Findings))
	assert.Contains(t, c.text, "control: a create plans the new value")
	assert.Equal(t, strategytest.Coverage{
		Check: "hidden changes, through the protocol", Resources: 1, Attributes: 9,
		SkippedAttributes: map[string]int{"Terraform would reject the plan": 1, "write-only, so state never has it": 1},
	}, report.Coverage[0])

	auditor.Waivers = []strategytest.Waiver{{strategytest.HiddenChange, "*.comment", "r"}, {strategytest.InvalidPlan, "*.shouted", "r"}}
	assert.Empty(t, auditor.Run(t).Findings)
}

func TestAuditorSurvivesACrash(t *testing.T) {
	report, err := strategytest.Auditor{Server: plantedSDK()}.Report(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]strategytest.Class{
		"cloud_admin.password":   strategytest.HiddenChange,
		"cloud_crash.b":          strategytest.Crash,
		"cloud_server.rule.port": strategytest.HashIgnoresField,
		"cloud_server.ttl":       strategytest.SuppressesUnknown,
		"cloud_user.password":    strategytest.HiddenChange,
	}, classes(report.Findings))
	assert.Contains(t, report.Findings[1].Consequence, "panic: boom, at sdk.go:")
	assert.NotContains(t, report.Findings[0].State, "skunkworks")
}

func TestAuditorReportsAnAttributeOnce(t *testing.T) {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": {
		Schema:        fields{"token": text(hiding(func(old, _ string) bool { return old != "" }))},
		CreateContext: schema.NoopContext, ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}}}
	server := strategytest.Server{Protocol5: p.GRPCProvider()}
	for want, auditor := range map[strategytest.Class]strategytest.Auditor{
		strategytest.HiddenChange:  {Server: server},
		strategytest.SuppressesAll: {Server: server, Provider: p},
	} {
		report, err := auditor.Report(t.Context())
		require.NoError(t, err)
		assert.Equal(t, map[string]strategytest.Class{"token": want}, classes(report.Findings))
	}
}

func groupRead(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	return diag.FromErr(d.Set("kind", "a"))
}

func TestOnlyAnAuditorFindsAnUpdateThatOnlyReads(t *testing.T) {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": {
		Schema: fields{"kind": text(), "wait": optional(schema.TypeBool)},
		CreateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return schema.NoopContext(ctx, d, meta) // another package
		},
		ReadContext: groupRead,
		UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return groupRead(ctx, d, meta)
		},
	}}}
	log := &logbook{TB: t}
	strategytest.Audit(log, p)
	assert.Contains(t, log.text, "not 2 attributes (1 whole resource): the source of Create cannot be followed")

	report, err := strategytest.Auditor{Provider: p}.Report(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]strategytest.Class{"kind": strategytest.NoUpdate}, classes(report.Findings))
}

func TestAnEtagIsNoFindingButItsWaiverStands(t *testing.T) {
	p := untouchable(t, &schema.Resource{Schema: fields{"etag": text(computed, hiding(always))}}, true)
	strategytest.Audit(t, p)
	strategytest.Audit(t, p, strategytest.Waiver{Class: strategytest.SuppressesAll, Attribute: "r.etag", Reason: "the server's"})

	p = untouchable(t, &schema.Resource{Schema: fields{"etag": text(hiding(always))}}, true)
	assert.Len(t, strategytest.Findings(p), 1, "one that is not computed is the user's")
}

func TestAnOversizedBlockIsSkippedAndNotItsResource(t *testing.T) {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": planted.SDK().ResourcesMap["cloud_huge"]}}
	assert.Equal(t, map[string]strategytest.Class{"token": strategytest.SuppressesAll}, classes(strategytest.Findings(p)))

	log := &logbook{TB: t}
	strategytest.Audit(log, p, strategytest.Waiver{Class: strategytest.NotAudited, Attribute: "r", Reason: "it was too large"})
	assert.Contains(t, log.text, "nor 2001 further attributes in oversized blocks")
}

func TestAWaivedFindingHidesNoOtherAtItsAttribute(t *testing.T) {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": {
		Schema:        fields{"tier": text(described("Defaults to `standard`."))},
		CreateContext: schema.NoopContext, ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if !d.NewValueKnown("tier") {
				panic("boom")
			}
			return nil
		},
	}}}
	report := strategytest.Auditor{
		Provider: p, Server: strategytest.Server{Protocol5: p.GRPCProvider()},
		Waivers: []strategytest.Waiver{{strategytest.ServerDefault, "r.tier", "it is never stored"}},
	}.Run(&complaints{TB: t})
	assert.Equal(t, map[string]strategytest.Class{"tier": strategytest.Crash}, classes(report.Findings))
}

package strategytest_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/structure"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy/strategytest"
)

type fields = map[string]*schema.Schema

func optional(typ schema.ValueType, edits ...func(*schema.Schema)) *schema.Schema {
	s := &schema.Schema{Type: typ, Optional: true}
	for _, edit := range edits {
		edit(s)
	}
	return s
}

func text(edits ...func(*schema.Schema)) *schema.Schema { return optional(schema.TypeString, edits...) }

func forceNew(s *schema.Schema) { s.ForceNew = true }
func computed(s *schema.Schema) { s.Computed = true }

func of(f fields) func(*schema.Schema) {
	return func(s *schema.Schema) { s.Elem = &schema.Resource{Schema: f} }
}

func each(elem *schema.Schema) func(*schema.Schema) {
	elem.Optional = false
	return func(s *schema.Schema) { s.Elem = elem }
}

func described(d string) func(*schema.Schema) { return func(s *schema.Schema) { s.Description = d } }

func hashed(f schema.SchemaSetFunc) func(*schema.Schema) { return func(s *schema.Schema) { s.Set = f } }

func suppressed(f schema.SchemaDiffSuppressFunc) func(*schema.Schema) {
	return func(s *schema.Schema) { s.DiffSuppressFunc = f }
}

func hiding(f func(old, new string) bool) func(*schema.Schema) {
	return suppressed(func(_, old, new string, _ *schema.ResourceData) bool { return f(old, new) })
}

func validated(f func(any, string) ([]string, []error)) func(*schema.Schema) {
	return func(s *schema.Schema) { s.ValidateDiagFunc = validation.ToDiagFunc(f) }
}

func always(_, _ string) bool { return true }

func hashName(v any) int { return schema.HashString(v.(map[string]any)["name"]) }

func hashLower(v any) int { return schema.HashString(strings.ToLower(v.(string))) }

// untouchable makes a provider of one resource, "r", that fails the test if the
// audit reaches anything that could talk to a cloud.
func untouchable(t *testing.T, r *schema.Resource, update bool) *schema.Provider {
	crud := func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		t.Error("the audit called a CRUD function")
		return nil
	}
	r.CreateContext, r.ReadContext, r.DeleteContext = crud, crud, crud
	if update {
		r.UpdateContext = crud
	}
	p := &schema.Provider{
		ResourcesMap: map[string]*schema.Resource{"r": r},
		ConfigureContextFunc: func(context.Context, *schema.ResourceData) (any, diag.Diagnostics) {
			t.Error("the audit configured the provider")
			return nil, nil
		},
	}
	p.SetMeta("a live client")
	return p
}

func classes(findings []strategytest.Finding) map[string]strategytest.Class {
	got := map[string]strategytest.Class{}
	for _, f := range findings {
		got[strings.TrimPrefix(f.Attribute, "r.")] += f.Class
	}
	return got
}

func faulty() *schema.Resource {
	return &schema.Resource{
		Schema: fields{
			"name":     {Type: schema.TypeString, Required: true, ValidateFunc: validation.StringInSlice([]string{"x", "y"}, false)},
			"password": text(func(s *schema.Schema) { s.StateFunc = func(any) string { return "hidden" } }),
			"cleared":  text(computed),
			"disk":     optional(schema.TypeList, forceNew, of(fields{"kind": text(forceNew), "size": optional(schema.TypeInt)})),
			"mode":     text(hiding(always), validated(validation.StringInSlice([]string{"fast", "very slow"}, false))),
			"once":     optional(schema.TypeFloat, suppressed(func(_, _, _ string, d *schema.ResourceData) bool { return d.Id() != "" })),
			"labels":   optional(schema.TypeMap, hiding(always)),
			"ttl":      optional(schema.TypeInt, hiding(func(_, new string) bool { return new == "0" })),
			"boot":     optional(schema.TypeList, of(fields{"a": text()}), hiding(func(_, new string) bool { return new == "" })),
			"policy": text(hiding(func(old, new string) bool {
				var a, b any
				_, _ = json.Unmarshal([]byte(old), &a), json.Unmarshal([]byte(new), &b)
				return b == nil || reflect.DeepEqual(a, b)
			})),
			"link":   text(hiding(func(old, new string) bool { return strings.Split(old, "/")[1] == new })),
			"nic":    optional(schema.TypeList, of(fields{"ip": text(hiding(func(_, new string) bool { return new[0] == '!' }))})),
			"rule":   optional(schema.TypeSet, hashed(hashName), of(fields{"name": text(), "port": optional(schema.TypeInt, validated(validation.IntBetween(1024, 2048)))})),
			"route":  optional(schema.TypeSet, of(fields{"via": text(hiding(always)), "hops": optional(schema.TypeInt, hiding(func(_, new string) bool { return new == "0" }))})),
			"hosts":  optional(schema.TypeSet, each(text(suppressed(diffsuppress.DNSName().Suppress)))),
			"member": optional(schema.TypeSet, of(fields{"role": text(hiding(strings.EqualFold))})),
			"docs":   optional(schema.TypeSet, hashed(hashLower), each(text(suppressed(structure.SuppressJsonDiff)))),
			"peer":   optional(schema.TypeSet, each(text(hiding(strings.EqualFold), validated(validation.IsIPAddress)))),
			"cipher": text(hiding(always), described("Also takes aes256."), func(s *schema.Schema) { s.Default = "aes128" },
				validated(validation.StringMatch(regexp.MustCompile(`^aes\d+$`), "no such cipher"))),
			"zone":    text(hiding(always), validated(validation.StringMatch(regexp.MustCompile(`\.$`), "needs a final dot"))),
			"tier":    text(described("The tier. Defaults to `standard`.")),
			"timeout": optional(schema.TypeInt, described("Default is 30 seconds.")),
			"address": text(forceNew, described("If omitted, an address is assigned.")),
		},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.Clear("cleared") },
	}
}

func TestAuditFindsEachClass(t *testing.T) {
	t.Parallel()
	findings := strategytest.Findings(untouchable(t, faulty(), true))
	require.Empty(t, cmp.Diff(map[string]strategytest.Class{
		"password":    strategytest.HiddenChange,
		"cleared":     strategytest.HiddenChange,
		"disk.size":   strategytest.ForceNewChild,
		"mode":        strategytest.SuppressesAll,
		"once":        strategytest.SuppressesAll,
		"labels":      strategytest.SuppressesAll,
		"ttl":         strategytest.SuppressesUnknown,
		"boot":        strategytest.SuppressesUnknown,
		"policy":      strategytest.SuppressesUnknown,
		"link":        strategytest.SuppressorPanics,
		"nic.ip":      strategytest.SuppressorPanics,
		"rule.port":   strategytest.HashIgnoresField,
		"route.via":   strategytest.SuppressesAll,
		"route.hops":  strategytest.SuppressesUnknown,
		"hosts":       strategytest.HashDisagrees,
		"member.role": strategytest.HashDisagrees,
		"docs":        strategytest.HashDisagrees,
		"peer":        strategytest.HashDisagrees,
		"cipher":      strategytest.SuppressesAll,
		"zone":        strategytest.SuppressesAll,
		"tier":        strategytest.ServerDefault,
		"timeout":     strategytest.ServerDefault,
		"address":     strategytest.ServerDefault,
	}, classes(findings)))

	// Each finding's state and config show the bug in the resource itself.
	r, err := engine.ForResource(t.Context(), faulty(), nil, nil)
	require.NoError(t, err)
	for _, f := range findings {
		require.NotEmpty(t, f.Consequence)
		require.NotEmpty(t, f.Fix)
		if f.Class == strategytest.SuppressorPanics {
			require.Panics(t, func() { _, _ = r.PlanText(t.Context(), f.State, f.Config) }, f.String())
			continue
		}
		plan, err := r.PlanText(t.Context(), f.State, f.Config)
		require.NoError(t, err, f.String())
		require.NotEqual(t, f.State, f.Config)
		switch {
		case f.Class == strategytest.SuppressesUnknown:
			require.Contains(t, f.Config, "unknown")
			require.True(t, plan.Planned.IsWhollyKnown(), f.String())
		case strings.Contains(f.Consequence, "without the new value"):
			require.Contains(t, f.Config, "bravo")
			require.NotContains(t, plan.Planned.GoString(), "bravo")
		default:
			require.Equal(t, strings.Contains(f.Consequence, "plans nothing"), plan.Action == engine.NoOp, f.String())
		}
	}
}

func TestAuditOfResourceWithoutUpdate(t *testing.T) {
	t.Parallel()
	type client struct{}
	resource := func(customize schema.CustomizeDiffFunc) *schema.Resource {
		return &schema.Resource{CustomizeDiff: customize, Schema: fields{
			"zone": text(computed), // InternalValidate lets both of these pass.
			"disk": optional(schema.TypeList, forceNew, of(fields{"size": optional(schema.TypeInt)})),
			"key":  text(forceNew, hiding(always)),
		}}
	}
	certain := map[string]strategytest.Class{"key": strategytest.SuppressesAll}
	for why, tt := range map[string]struct {
		customize schema.CustomizeDiffFunc
		want      map[string]strategytest.Class
	}{
		"nothing replaces": {nil, map[string]strategytest.Class{"zone": strategytest.NoUpdate, "disk.size": strategytest.NoUpdate, "key": strategytest.SuppressesAll}},
		"CustomizeDiff replaces": {func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			for _, key := range d.GetChangedKeysPrefix("") {
				_ = d.ForceNew(key)
			}
			return nil
		}, certain},
		"it might replace, given a client": {func(_ context.Context, _ *schema.ResourceDiff, meta any) error {
			require.Nil(t, meta)
			_ = meta.(*client)
			return nil
		}, certain},
		"it might replace, given a network": {func(ctx context.Context, _ *schema.ResourceDiff, _ any) error {
			require.Error(t, ctx.Err())
			return errors.New("cancelled")
		}, certain},
	} {
		require.Equal(t, tt.want, classes(strategytest.Findings(untouchable(t, resource(tt.customize), false))), why)
	}
}

func TestAuditRaisesNoFalseAlarm(t *testing.T) {
	t.Parallel()
	dns := diffsuppress.DNSName()
	never := func(any, string) ([]string, []error) { return nil, []error{errors.New("no")} }
	for why, a := range map[string]*schema.Schema{
		"a sound suppressor":                  text(suppressed(structure.SuppressJsonDiff)),
		"one of ours":                         text(suppressed(diffsuppress.Duration().Suppress)),
		"an unset value keeps the old one":    text(hiding(func(_, new string) bool { return new == "" })),
		"a missing block equals an empty":     optional(schema.TypeList, of(fields{"a": text()}), hiding(func(old, new string) bool { return old == "1" && new == "0" })),
		"it matters only for one engine":      text(suppressed(func(_, _, _ string, d *schema.ResourceData) bool { return d.Get("engine") != "aurora" })),
		"it is ignored since its deprecation": text(hiding(always), func(s *schema.Schema) { s.Deprecated = "has no effect" }),
		"no valid value is known":             text(validated(never), hiding(func(old, new string) bool { return old[:50] == new[:50] })),
		"only invalid values are merged": text(func(s *schema.Schema) {
			s.StateFunc = func(v any) string { return map[bool]string{true: v.(string)}[json.Valid([]byte(v.(string)))] }
		}),
		"it parses PEM and drops the error": text(hiding(func(old, new string) bool {
			a, _ := pem.Decode([]byte(old))
			b, _ := pem.Decode([]byte(new))
			return reflect.DeepEqual(a, b)
		})),
		"it parses a flag and drops the error": text(hiding(func(old, new string) bool {
			a, _ := strconv.ParseBool(old)
			b, _ := strconv.ParseBool(new)
			return a == b
		})),
		"hash and suppressor agree":      optional(schema.TypeSet, hashed(dns.Hash), each(text(suppressed(dns.Suppress)))),
		"a canonical hash alone":         optional(schema.TypeSet, hashed(hashLower), each(text())),
		"a computed field is not hashed": optional(schema.TypeSet, hashed(hashName), of(fields{"name": text(), "id": {Type: schema.TypeString, Computed: true}})),
		"a field that is hashed when it matters": optional(schema.TypeSet, of(fields{"name": text(), "port": optional(schema.TypeInt)}), hashed(func(v any) int {
			if m := v.(map[string]any); m["name"] != "" {
				return schema.HashString(fmt.Sprint(m))
			}
			return 0
		})),
		"every child replaces":              optional(schema.TypeList, forceNew, of(fields{"a": text(forceNew)})),
		"a list of strings passes it on":    optional(schema.TypeList, forceNew, each(text())),
		"a computed default":                text(computed, described("Defaults to `standard`.")),
		"a default in the schema":           text(described("Defaults to `standard`."), func(s *schema.Schema) { s.Default = "standard" }),
		"a default of zero":                 optional(schema.TypeBool, described("Defaults to false.")),
		"a default that is no value":        optional(schema.TypeInt, described("Defaults to unlimited.")),
		"a default described but not named": text(described("Defaults to the provider's region.")),
	} {
		r := &schema.Resource{Schema: fields{"a": a, "engine": text()}}
		require.Empty(t, strategytest.Findings(untouchable(t, r, true)), why)
	}
}

func TestAuditAcceptsTheCatalogue(t *testing.T) {
	t.Parallel()
	block := &schema.Resource{Schema: fields{"host": text(), "port": optional(schema.TypeInt)}}
	blocks := func(s *schema.Schema) { s.Elem = block }
	for why, a := range map[string]*schema.Schema{
		"JSON":            text(suppressed(diffsuppress.JSON().Suppress)),
		"Number":          optional(schema.TypeFloat, suppressed(diffsuppress.Number().Suppress)),
		"Reference":       text(suppressed(diffsuppress.Reference().Suppress)),
		"Masked":          text(suppressed(diffsuppress.Masked("****"))),
		"UnsetIs":         optional(schema.TypeInt, described("Defaults to 1."), suppressed(diffsuppress.UnsetIs("1"))),
		"UnsetKeeps":      optional(schema.TypeBool, suppressed(diffsuppress.UnsetKeeps())),
		"ServerKeys":      optional(schema.TypeMap, suppressed(diffsuppress.ServerKeys("k*"))),
		"Unordered":       optional(schema.TypeSet, each(text()), suppressed(diffsuppress.Unordered(diffsuppress.CaseInsensitive()))),
		"UnorderedBlocks": optional(schema.TypeSet, blocks, suppressed(diffsuppress.UnorderedBlocks(block, nil))),
		"MissingBlock":    optional(schema.TypeList, blocks, suppressed(diffsuppress.MissingBlock(block, nil))),
		"When":            text(suppressed(diffsuppress.When(diffsuppress.SiblingIsNot("engine", "aurora"), diffsuppress.AfterCreate()))),
	} {
		r := &schema.Resource{Schema: fields{"a": a, "engine": text()}}
		require.Empty(t, strategytest.Findings(untouchable(t, r, true)), why)
	}
}

func TestAuditMeetsConstraints(t *testing.T) {
	r := &schema.Resource{SchemaFunc: func() fields {
		return fields{
			"a":    text(hiding(always), func(s *schema.Schema) { s.RequiredWith = []string{"b"} }),
			"b":    optional(schema.TypeMap, func(s *schema.Schema) { s.Elem = schema.TypeBool }),
			"c":    text(func(s *schema.Schema) { s.ExactlyOneOf = []string{"c", "d"} }),
			"d":    text(func(s *schema.Schema) { s.ExactlyOneOf = []string{"c", "d"} }),
			"disk": {Type: schema.TypeList, Required: true, Elem: &schema.Resource{Schema: fields{"size": {Type: schema.TypeInt, Required: true}}}},
		}
	}}
	findings := strategytest.Findings(untouchable(t, r, true))
	require.Len(t, findings, 1)
	require.Equal(t, "a = \"bravo\"\nb = {\"key\" = true}\nc = \"alpha\"\ndisk {\n  size = 1\n}\n", findings[0].Config)
}

func TestAuditSaysWhatItSkipped(t *testing.T) {
	huge := fields{}
	for i := range 2001 {
		huge[fmt.Sprint("a", i)] = text()
	}
	for why, s := range map[string]fields{
		"more than 2000":    huge,
		"cannot be planned": {"a": {Type: schema.TypeString, Optional: true, DefaultFunc: func() (any, error) { panic("no environment") }}},
	} {
		findings := strategytest.Findings(untouchable(t, &schema.Resource{Schema: s}, true))
		require.Len(t, findings, 1)
		require.Equal(t, strategytest.NotAudited, findings[0].Class)
		require.Contains(t, findings[0].Consequence, why)
	}
}

// complaints records the failures of a test helper.
type complaints struct {
	testing.TB
	text string
}

func (c *complaints) Errorf(format string, args ...any) { c.text += fmt.Sprintf(format+"\n", args...) }

func TestAuditWaivers(t *testing.T) {
	t.Parallel()
	p := untouchable(t, &schema.Resource{Schema: fields{"token": text(hiding(always))}}, true)
	type waivers = []strategytest.Waiver
	for why, tt := range map[string]struct {
		waivers waivers
		want    []string
	}{
		"no waiver":     {nil, []string{"r.token: SuppressesAll: changing it", "fix: ", "config:\n  token = \"bravo\"", `Attribute: "r.token"`}},
		"exact":         {waivers{{strategytest.SuppressesAll, "r.token", "used only to create"}}, nil},
		"a pattern":     {waivers{{strategytest.SuppressesAll, "*.token", "used only to create"}}, nil},
		"no reason":     {waivers{{strategytest.SuppressesAll, "r.token", " "}}, []string{"needs a reason"}},
		"another class": {waivers{{strategytest.NoUpdate, "r.token", "why"}}, []string{"r.token: SuppressesAll", "matches no finding"}},
	} {
		c := &complaints{TB: t}
		strategytest.Audit(c, p, tt.waivers...)
		require.Equal(t, tt.want == nil, c.text == "", "%s: %s", why, c.text)
		for _, want := range tt.want {
			require.Contains(t, c.text, want, why)
		}
	}
}

func TestAuditOfNothingFails(t *testing.T) {
	c := &complaints{TB: t}
	strategytest.Audit(c, &schema.Provider{})
	require.Contains(t, c.text, "no resources")
}

func TestAuditKeepsTheSDKsLogOutOfItsReport(t *testing.T) {
	defer log.SetOutput(log.Writer())
	var logged strings.Builder
	log.SetOutput(&logged)
	noisy := optional(schema.TypeList, of(fields{"a": text()}), hiding(func(_, new string) bool { return new == "" }))
	strategytest.Findings(untouchable(t, &schema.Resource{Schema: fields{"a": noisy}}, true))
	log.Print("afterwards")
	require.Equal(t, 1, strings.Count(logged.String(), "\n"), logged.String())
}

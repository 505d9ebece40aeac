package strategytest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
	"github.com/inplace/inplace/strategy/strategytest"
)

// The audit reads the functions in this file and never runs them.

const keyOwner = "owner"

func bucketCreate(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	panic(fmt.Sprint(d.Get("quota"), d.Get(keyOwner), d.Get("shared"), d.Get("wait"), d.Get("retain"), d.Get("cache")))
}

func bucketRead(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	panic(errors.Join(d.Set("quota", 1), d.Set(keyOwner, ""), d.Set("shared", true), d.Set("retain", d.Get("retain")), d.Set("cache", nil)))
}

func bucketOwner(d *schema.ResourceData) any { return d.Get(keyOwner) }

func bucketUpdate(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	if d.HasChanges("quota", "cache.0.ttl") {
		panic(fmt.Sprint(d.Id(), bucketOwner(d)))
	}
	return bucketRead(ctx, d, meta)
}

func lookUp(d *schema.ResourceData, key string) any { return d.Get(key) }

// names stands for a package of constants.
var names struct{ AttrKind string }

//go:noinline
func wrapped(f schema.UpdateContextFunc) schema.UpdateContextFunc {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		_ = meta.(map[string]any)[names.AttrKind]
		return f(ctx, d, meta)
	}
}

func auditOne(r *schema.Resource) map[string]strategytest.Class {
	return classes(strategytest.Findings(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}))
}

func TestAuditReadsUpdate(t *testing.T) {
	child := map[string]strategytest.Class{"cache.kind": strategytest.ForceNewChild}
	key := "shared"
	for why, tt := range map[string]struct {
		update schema.UpdateContextFunc
		want   map[string]strategytest.Class
	}{
		"it forgets one attribute and one child": {bucketUpdate, map[string]strategytest.Class{"shared": strategytest.NoUpdate, "cache.kind": strategytest.ForceNewChild}},
		"it creates again": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return append(bucketUpdate(ctx, d, meta), bucketCreate(ctx, d, meta)...)
		}, child},
		"it hands the data to another package": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return append(bucketUpdate(ctx, d, meta), schema.NoopContext(ctx, d, meta)...)
		}, child},
		"it computes a key": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			d.Get(key)
			return bucketUpdate(ctx, d, meta)
		}, child},
		"it reads the raw plan": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			d.GetRawPlan()
			return bucketUpdate(ctx, d, meta)
		}, child},
		"it is a wrapper": {wrapped(bucketUpdate), map[string]strategytest.Class{}},
		"it names a child by another package's constant": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			_ = meta.(map[string]any)[names.AttrKind]
			return bucketUpdate(ctx, d, meta)
		}, map[string]strategytest.Class{"shared": strategytest.NoUpdate}},
		"it gets a key through a helper": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			_ = lookUp(d, "shared")
			return bucketUpdate(ctx, d, meta)
		}, child},
		"it only stores what it forgets": {func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			_ = d.Set("shared", lookUp(d, "quota"))
			return bucketUpdate(ctx, d, meta)
		}, map[string]strategytest.Class{"shared": strategytest.NoUpdate, "cache.kind": strategytest.ForceNewChild}},
		"it does nothing": {schema.NoopContext, map[string]strategytest.Class{
			"cache.kind": strategytest.ForceNewChild, "cache.ttl": strategytest.ForceNewChild,
			"quota": strategytest.NoUpdate, "owner": strategytest.NoUpdate, "shared": strategytest.NoUpdate,
		}},
	} {
		r := &schema.Resource{
			CreateContext: bucketCreate, ReadContext: bucketRead, UpdateContext: tt.update,
			Schema: fields{
				"quota":  optional(schema.TypeInt),
				"owner":  text(),
				"shared": optional(schema.TypeBool),
				"wait":   optional(schema.TypeInt, described("Defaults to 30.")), // never read back
				"retain": optional(schema.TypeBool),                              // read back from the state
				"cache":  optional(schema.TypeList, forceNew, of(fields{"ttl": optional(schema.TypeInt), "kind": text()})),
			},
		}
		require.Equal(t, tt.want, auditOne(r), why)
	}
}

func login() *schema.Resource {
	return &schema.Resource{
		Schema: fields{
			"password":   {Type: schema.TypeString, Required: true},
			"extra":      optional(schema.TypeMap),
			"wait":       optional(schema.TypeBool),
			"labels":     optional(schema.TypeMap),
			"all_labels": {Type: schema.TypeMap, Computed: true},
		},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if d.HasChange("labels") {
				return d.SetNew("all_labels", d.Get("labels"))
			}
			return nil
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			panic(fmt.Sprint(d.Get("password"), d.Get("extra"), d.Get("wait"), d.Get("labels")))
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			panic(d.Set("labels", nil))
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			panic(d.Get("all_labels"))
		},
	}
}

// A change to labels travels in all_labels, and wait is the provider's own.
func TestAuditFindsWhatOnlyCreateSends(t *testing.T) {
	require.Equal(t, map[string]strategytest.Class{"password": strategytest.NoUpdate, "extra": strategytest.NoUpdate}, auditOne(login()))
}

func TestAuditBelievesATableThatSaysStateOnly(t *testing.T) {
	r := strategy.Table{Rules: []strategy.Rule{strategy.On("password").None()}, Default: strategy.Live}.MustAttach(login())
	require.Equal(t, map[string]strategytest.Class{"extra": strategytest.NoUpdate}, auditOne(r))
}

func TestAuditFindsADefaultOnlyWhereItIsStored(t *testing.T) {
	promised := func() *schema.Schema { return text(forceNew, described("If omitted, one is generated.")) }
	fromEnv := func(s *schema.Schema) { s.DefaultFunc = func() (any, error) { return nil, nil } }
	r := &schema.Resource{
		Schema: fields{
			"read": promised(), "created": promised(), "unread": promised(), "if_configured": promised(),
			"env_unset": text(forceNew, fromEnv, described("If omitted, one is generated.")),
			"env_named": text(forceNew, fromEnv, described("Defaults to `CLOUD_ZONE`.")),
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { panic(d.Set("created", "")) },
		ReadContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if _, ok := d.GetOk("if_configured"); ok {
				_ = d.Set("if_configured", "")
			}
			_ = errors.Join(d.Set("read", ""), d.Set("env_unset", ""), d.Set("env_named", ""))
			return schema.NoopContext(ctx, d, meta)
		},
	}
	want := strategytest.ServerDefault
	require.Equal(t, map[string]strategytest.Class{"read": want, "created": want, "env_unset": want}, auditOne(r))
}

func TestAuditFindsTheOneResourceThatForgetsComputed(t *testing.T) {
	either := func(s *schema.Schema) { s.ConflictsWith = []string{"domain"} }
	for why, tt := range map[string]struct {
		computed int
		plain    []*schema.Schema
		want     int
	}{
		"ten against one":         {10, []*schema.Schema{text(forceNew)}, 1},
		"nine are no custom":      {9, []*schema.Schema{text(forceNew)}, 0},
		"two may have a reason":   {10, []*schema.Schema{text(forceNew), text(forceNew)}, 0},
		"an alternative is apart": {10, []*schema.Schema{text(forceNew), text(forceNew, either)}, 1},
	} {
		p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
		for i, a := range append(tt.plain, slices.Repeat([]*schema.Schema{text(forceNew, computed)}, tt.computed)...) {
			p.ResourcesMap[fmt.Sprint("r", i)] = &schema.Resource{
				Schema:      fields{"project": a, "domain": text(forceNew)},
				ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { panic(d.Set("project", "")) },
			}
		}
		findings := strategytest.Findings(p)
		require.Len(t, findings, tt.want, why)
		for _, f := range findings {
			require.Contains(t, f.String(), "r0.project: ServerDefault: it is Computed in all 10 other resources", why)
		}
	}
}

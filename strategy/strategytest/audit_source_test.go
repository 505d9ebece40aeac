package strategytest_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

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

func TestAuditReadsUpdate(t *testing.T) {
	child := map[string]strategytest.Class{"cache.kind": strategytest.ForceNewChild}
	children := map[string]strategytest.Class{"cache.kind": strategytest.ForceNewChild, "cache.ttl": strategytest.ForceNewChild}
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
		"it is a stub": {schema.NoopContext, children},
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
		findings := strategytest.Findings(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}})
		require.Equal(t, tt.want, classes(findings), why)
	}
}

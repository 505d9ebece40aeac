// Package given checks configs as modules write them, in which an empty value or a zero
// stands for an input that was not given.
package given

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Is reports whether v is surely a value other than null, "", 0, false or an empty collection.
func Is(v cty.Value) bool {
	if v.IsNull() || !v.IsKnown() {
		return false
	}
	if v.CanIterateElements() {
		return v.LengthInt() > 0
	}
	return !v.RawEquals(cty.StringVal("")) && !v.RawEquals(cty.Zero) && !v.RawEquals(cty.False)
}

// Lacks reports whether v is surely not given. An unknown value may yet be.
func Lacks(v cty.Value) bool { return v.IsKnown() && !Is(v) }

// At follows attribute names from a config, through the first of each list of blocks. It
// is empty if a block is missing, and unknown if one is.
func At(v cty.Value, names ...string) cty.Value {
	for _, name := range names {
		if Is(v) && v.Type().IsListType() {
			v = v.Index(cty.Zero)
		}
		if !Is(v) {
			break
		}
		v = v.GetAttr(name)
	}
	return v
}

// A Validator checks one value, as the SDK's do.
type Validator = func(any, string) ([]string, []error)

// Only returns a validator that lets the empty string pass.
func Only(valid Validator) Validator {
	return func(v any, key string) ([]string, []error) {
		if v == "" {
			return nil, nil
		}
		return valid(v, key)
	}
}

// Conflict refuses a config for which holds reports true. It is a validator, and no
// CustomizeDiff, so that it sees the config before ignore_changes copies state into it.
func Conflict(a, b string, holds func(config cty.Value) bool) schema.ValidateRawResourceConfigFunc {
	return func(_ context.Context, req schema.ValidateResourceConfigFuncRequest, resp *schema.ValidateResourceConfigFuncResponse) {
		if holds(req.RawConfig) {
			resp.Diagnostics = append(resp.Diagnostics, diag.Errorf("%s conflicts with %s: set one of them, not both", a, b)...)
		}
	}
}

// NotBoth is ConflictsWith for two top-level attributes, but lets one of them be empty.
func NotBoth(a, b string) schema.ValidateRawResourceConfigFunc {
	return Conflict(a, b, func(config cty.Value) bool { return Is(config.GetAttr(a)) && Is(config.GetAttr(b)) })
}

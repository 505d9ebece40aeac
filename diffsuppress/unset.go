package diffsuppress

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// UnsetIs treats an unset primitive as equal to the server's default for it, in
// either direction. The value is spelled as in state: "standard", "30", "true".
// An empty string is unset; a configured 0 or false is not. Unsetting any other
// value shows, so that Update can restore the default.
//
// In a set of blocks it hides only a configured default that state lacks. The
// SDK gives a suppressor no way to hide the other direction there.
func UnsetIs(value string) schema.SchemaDiffSuppressFunc {
	must(value != "", "UnsetIs: the default is empty")
	return func(key, old, new string, d *schema.ResourceData) bool {
		if old == new || (old != value && new != value) {
			return false
		}
		if !respellable(key, old, new, d) {
			return old == "" && settled(key, old, new, d) && fillsInSetBlock(key, d)
		}
		if old == "" || new == "" {
			return true
		}
		if old != value || !blank(new) || !configured(d) {
			return false
		}
		config, _ := lookup(d.GetRawConfig(), key)
		return config.IsNull()
	}
}

// UnsetKeeps leaves the server's value alone while a primitive, or a collection
// of primitives, is not configured. Taking the attribute out of the
// configuration then changes nothing; "", 0, false and [] are changes. It does
// what Optional with Computed does, but can be made conditional with [When].
func UnsetKeeps() schema.SchemaDiffSuppressFunc {
	return wholeAttribute(func(config cty.Value, new string) bool { return config.IsNull() && blank(new) })
}

// AfterCreate hides every change to a primitive, or a collection of primitives,
// that matters only when its resource or block is created, such as an initial
// password. Drift still reaches state.
func AfterCreate() schema.SchemaDiffSuppressFunc {
	return wholeAttribute(func(cty.Value, string) bool { return true })
}

// wholeAttribute asks hide about the keys of an attribute that is known, and
// whose block exists in both state and configuration.
func wholeAttribute(hide func(config cty.Value, new string) bool) schema.SchemaDiffSuppressFunc {
	var configs memo[*cty.Value]
	return func(key, _, new string, d *schema.ResourceData) bool {
		if !configured(d) {
			return false
		}
		attribute := attributeKey(key, d)
		config := configs.get(d, attribute, func() *cty.Value {
			_, config, ok := rawChange(attribute, d)
			if t := config.Type(); !ok || t.IsCollectionType() && t.ElementType().IsObjectType() {
				return nil
			}
			return &config
		})
		return config != nil && hide(*config, new)
	}
}

// Masked is for a secret that the API reads back with mask, such as "****" or
// "REDACTED", in place of all or the middle of it. A mask of one repeated
// character stands for any longer run too. Text on either side of the mask must
// agree with the secret, and removing the secret shows.
//
// While state holds the mask, a new secret cannot be told from the old one and
// is hidden. To avoid that, let Create and Update leave the configured secret
// in state, and set DiffSuppressOnRefresh: a refresh then keeps the secret in
// place of its mask, and every change to it shows.
func Masked(mask string) schema.SchemaDiffSuppressFunc {
	runes := []rune(mask)
	must(len(runes) >= 3, "Masked(%q): give at least three characters, or a secret could pass for a mask", mask)
	repeated := ""
	if strings.Trim(mask, string(runes[0])) == "" {
		repeated = string(runes[0])
	}
	return func(key, old, new string, d *schema.ResourceData) bool {
		if old == new || !respellable(key, old, new, d) {
			return false
		}
		masked, secret := old, new
		if refreshing(key, new, d) {
			masked, secret = new, old
		}
		before, after, ok := strings.Cut(masked, mask)
		after = strings.TrimLeft(after, repeated)
		return ok && len(secret) > len(before)+len(after) &&
			strings.HasPrefix(secret, before) && strings.HasSuffix(secret, after)
	}
}

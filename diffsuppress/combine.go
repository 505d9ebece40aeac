package diffsuppress

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Any suppresses a difference that one of the suppressors does. Like [All] and
// [When] it consults none on create or for an unknown value, so it also makes a
// suppressor of your own safe from those.
func Any(suppressors ...schema.SchemaDiffSuppressFunc) schema.SchemaDiffSuppressFunc {
	return combine("Any", suppressors, true)
}

// All suppresses a difference that every one of the suppressors does.
func All(suppressors ...schema.SchemaDiffSuppressFunc) schema.SchemaDiffSuppressFunc {
	return combine("All", suppressors, false)
}

// When applies a suppressor only while the condition holds.
func When(condition Condition, suppress schema.SchemaDiffSuppressFunc) schema.SchemaDiffSuppressFunc {
	must(condition != nil && suppress != nil, "When: the condition or the suppressor is nil")
	return All(func(key, _, _ string, d *schema.ResourceData) bool { return condition(key, d) }, suppress)
}

// combine asks each suppressor in turn until one gives the decisive answer.
func combine(name string, suppressors []schema.SchemaDiffSuppressFunc, decisive bool) schema.SchemaDiffSuppressFunc {
	must(len(suppressors) > 0, "%s: give at least one suppressor", name)
	for i, suppress := range suppressors {
		must(suppress != nil, "%s: suppressor %d is nil", name, i+1)
	}
	suppressors = slices.Clone(suppressors)
	return func(key, old, new string, d *schema.ResourceData) bool {
		if !settled(key, old, new, d) {
			return false
		}
		for _, suppress := range suppressors {
			if suppress(key, old, new, d) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

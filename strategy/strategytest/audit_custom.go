package strategytest

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A custom counts, by name, a provider's top-level attributes that are optional
// and have no default: those that are Computed and those that are not.
type custom map[string]struct{ computed, plain int }

// minCustom is how many resources make a custom. Among fewer, one that differs
// is too often chance.
const minCustom = 10

func customOf(provider *schema.Provider) custom {
	c := custom{}
	for _, r := range provider.ResourcesMap {
		for name, a := range r.SchemaMap() {
			n := c[name]
			switch {
			case !leftToServer(a) || isAlternative(a):
			case a.Computed:
				n.computed++
			default:
				n.plain++
			}
			c[name] = n
		}
	}
	return c
}

func leftToServer(a *schema.Schema) bool {
	return a.Optional && a.Default == nil && !hasSuppressor(a)
}

// isAlternative reports whether another attribute may stand in a's place, in
// which case a server has reason to leave it empty.
func isAlternative(a *schema.Schema) bool {
	return len(a.ConflictsWith)+len(a.ExactlyOneOf)+len(a.AtLeastOneOf) > 0
}

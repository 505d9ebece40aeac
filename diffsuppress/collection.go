package diffsuppress

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A Comparer says whether the state old satisfies the configured value new.
// [Equivalence] and [Relation] are Comparers.
type Comparer interface {
	Equal(old, new string) bool
}

// maxPairwise bounds the elements that Unordered tries against one another.
const maxPairwise = 1000

// Unordered compares a whole list or set of primitives in any order, with
// elements compared by c; pass the zero [Equivalence] for exact text. Put it on
// the collection, not on its Elem. It hides all of the collection's diff or
// none, so a real change applies the configuration as written.
//
// In a list, how often an element occurs counts. In a set under an Equivalence
// it does not: two configured spellings of one element are that element. A map
// has no order, so [Equivalence.Suppress] is all it needs.
//
// Under any other Comparer, each configured element needs one of its own in
// state. They are tried pair by pair, so with more than 1,000 respelled
// elements the diff shows; a [Reference] without [NumberForName] tries only
// those of the same name.
func Unordered(c Comparer) schema.SchemaDiffSuppressFunc {
	must(c != nil, "Unordered: the comparer is nil; Equivalence{} compares exact text")
	relation, ok := c.(Relation)
	if !ok {
		relation = OneWay("", c.Equal)
	}
	var answers memo[bool]
	return func(key, _, _ string, d *schema.ResourceData) bool {
		if !configured(d) {
			return false
		}
		attribute := attributeKey(key, d)
		return answers.get(d, attribute, func() bool {
			state, config, ok := rawChange(attribute, d)
			t := config.Type()
			if !ok || !t.IsListType() && !t.IsSetType() || !t.ElementType().IsPrimitiveType() {
				return false
			}
			old, new := texts(state), texts(config)
			if len(new) == 0 {
				return false // any diff is a removal, or the provider's own doing
			}
			if e, ok := c.(Equivalence); ok {
				return maps.Equal(tally(e, old, t.IsSetType()), tally(e, new, t.IsSetType()))
			}
			return pairUp(old, new, relation.bucket, func(old, new string) bool {
				return relation.equalAt(attribute, old, new, d)
			})
		})
	}
}

func texts(collection cty.Value) []string {
	var out []string
	for _, v := range elements(collection) {
		out = append(out, text(v))
	}
	return out
}

// tally counts the values of each class, up to one if they form a set.
func tally(e Equivalence, values []string, set bool) map[string]int {
	counts := make(map[string]int, len(values))
	for _, v := range values {
		if class := e.class(v); set {
			counts[class] = 1
		} else {
			counts[class]++
		}
	}
	return counts
}

// pairUp reports whether old and new values can be paired so that each old one
// satisfies its new one. Two new values never share an old one, as under a
// relation they need not mean the same. It is greedy, so it may miss a pairing
// but never invents one.
func pairUp(old, new []string, bucket func(string) string, equal func(old, new string) bool) bool {
	if len(old) != len(new) {
		return false
	}
	if bucket == nil {
		bucket = func(string) string { return "" }
	}
	unpaired := make(map[string]int, len(old))
	for _, v := range old {
		unpaired[v]++
	}
	var respelled []string
	for _, v := range new {
		if unpaired[v] > 0 {
			unpaired[v]--
		} else {
			respelled = append(respelled, v)
		}
	}
	free := map[string][]string{}
	for _, v := range old {
		if unpaired[v] > 0 {
			unpaired[v]--
			b := bucket(v)
			free[b] = append(free[b], v)
		}
	}
	// The longer spelling says more, so it chooses first.
	slices.SortStableFunc(respelled, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, candidates := range free {
		if len(candidates) > maxPairwise {
			return false
		}
	}
	for _, v := range respelled {
		b := bucket(v)
		i := slices.IndexFunc(free[b], func(old string) bool { return equal(old, v) })
		if i < 0 {
			return false
		}
		free[b] = slices.Delete(free[b], i, i+1)
	}
	return true
}

// ServerKeys, on a map, keeps the keys that the server adds: those that are in
// state, are not configured, and match one of the patterns. A pattern is a key,
// or a prefix followed by "*": ServerKeys("goog-*", "created_by"). Taking such
// a key out of the configuration does not remove it. Every other change shows.
func ServerKeys(patterns ...string) schema.SchemaDiffSuppressFunc {
	must(len(patterns) > 0, "ServerKeys: give at least one pattern")
	for _, p := range patterns {
		must(p != "" && !strings.Contains(p[:len(p)-1], "*"), `ServerKeys(%q): a pattern is a key, or a prefix followed by "*"`, p)
	}
	patterns = slices.Clone(patterns)
	matches := func(key string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool {
			prefix, open := strings.CutSuffix(p, "*")
			return key == p || open && strings.HasPrefix(key, prefix)
		})
	}
	var answers memo[map[string]bool]
	return func(key, _, new string, d *schema.ResourceData) bool {
		if !configured(d) {
			return false
		}
		attribute := attributeKey(key, d)
		kept := answers.get(d, attribute, func() map[string]bool {
			state, config, ok := rawChange(attribute, d)
			if !ok || !state.Type().IsMapType() || state.IsNull() {
				return nil
			}
			kept := map[string]bool{}
			for k := range state.AsValueMap() {
				if matches(k) && (config.IsNull() || config.HasIndex(cty.StringVal(k)).False()) {
					kept[attribute+"."+k] = true
				}
			}
			return kept
		})
		// The configured count is wrong once a key is kept. The SDK counts again,
		// and a real change has its own key to show it.
		return kept[key] && new == "" || key == attribute+".%" && len(kept) > 0
	}
}

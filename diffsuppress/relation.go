package diffsuppress

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/sibling"
)

// A Relation says which configured values are satisfied by a value in state.
// Unlike an [Equivalence] it is one-way and has no canonical form, and so no
// hash: "1.2" matches both "1.2.7" and "1.2.8", which differ from each other.
// The zero Relation compares exact text.
type Relation struct {
	name  string
	match func(old, new string, sibling Siblings) bool
	// bucket, if set, gives values that can match the same text, so that
	// Unordered need not try every pair.
	bucket func(string) string
}

// Siblings returns the planned value of an attribute near the one being
// compared, found as [SiblingMatches] finds it. It returns "" if there is no such
// attribute or it is unset. Asking for one whose value is unknown makes the
// diff show, whatever the caller goes on to answer.
type Siblings func(name string) string

func noSiblings(string) string { return "" }

// OneWay returns the Relation under which the configured value new matches the
// state old if match says so. match must be pure and safe for concurrent use.
// The name describes the relation in documentation.
func OneWay(name string, match func(old, new string) bool) Relation {
	must(match != nil, "OneWay(%q): the function is nil", name)
	return Relation{name: name, match: func(old, new string, _ Siblings) bool { return match(old, new) }}
}

// OneWayWithSiblings is [OneWay] for a match that completes the configured
// value from other attributes, such as project or zone. [Relation.Suppress]
// supplies them; under [Relation.Equal] every sibling is "".
func OneWayWithSiblings(name string, match func(old, new string, sibling Siblings) bool) Relation {
	must(match != nil, "OneWayWithSiblings(%q): the function is nil", name)
	return Relation{name: name, match: match}
}

// Equal reports whether the state old satisfies the configured value new.
// Identical text always does.
func (r Relation) Equal(old, new string) bool { return r.EqualWithSiblings(old, new, noSiblings) }

// EqualWithSiblings is [Relation.Equal] with the given sibling attributes. It
// lets one relation be built on another.
func (r Relation) EqualWithSiblings(old, new string, sibling Siblings) bool {
	return old == new || r.match != nil && !opaque(old) && !opaque(new) && r.match(old, new, sibling)
}

// Suppress is a [schema.SchemaDiffSuppressFunc] that hides the difference when
// the state satisfies the configuration. It answers false for identical text.
// During a refresh neither value is a configuration, so there each must
// satisfy the other.
func (r Relation) Suppress(key, old, new string, d *schema.ResourceData) bool {
	if old == new || !respellable(key, old, new, d) {
		return false
	}
	return r.equalAt(key, old, new, d) && (!refreshing(key, new, d) || r.equalAt(key, new, old, d))
}

// equalAt compares with the siblings of the attribute at key.
func (r Relation) equalAt(key, old, new string, d *schema.ResourceData) bool {
	return sibling.Equal(r.EqualWithSiblings, old, new, func(name string) (string, bool) {
		value, is := readSibling(key, name, d)
		return value, is != unknown
	})
}

// Reverse returns the relation with its sides exchanged, for an API that
// reports the less specific form: a name where the configuration has a link.
func (r Relation) Reverse() Relation {
	return Relation{name: "reverse of " + r.String(), bucket: r.bucket, match: func(old, new string, sibling Siblings) bool {
		return r.EqualWithSiblings(new, old, sibling)
	}}
}

// String describes the relation for documentation.
func (r Relation) String() string {
	if r.match == nil {
		return "exact text"
	}
	return r.name
}

// Package sibling compares two values by a relation that may look at other
// attributes.
package sibling

import "strings"

// Find returns the planned value of a nearby attribute, and whether that value
// is known yet. The value is "" if there is no such attribute.
type Find func(name string) (value string, known bool)

// Equal runs a relation with the siblings that find supplies. Two values are not
// equal if the relation asked for a sibling that is not known yet.
func Equal[S ~func(string) string](relation func(old, new string, siblings S) bool, old, new string, find Find) bool {
	allKnown := true
	equal := relation(old, new, func(name string) string {
		value, known := find(name)
		allKnown = allKnown && known
		return value
	})
	return equal && allKnown
}

// FromTop reports whether a sibling's name starts at the top of the resource,
// and returns the name without the mark that says so.
func FromTop(name string) (string, bool) { return strings.CutPrefix(name, "/") }

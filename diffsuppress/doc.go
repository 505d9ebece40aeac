// Package diffsuppress tells Terraform which differences between state and
// configuration are only a matter of spelling.
//
//	"policy": {Type: schema.TypeString, Optional: true, DiffSuppressFunc: diffsuppress.JSON().Suppress},
//
// Helpers come in three shapes:
//
//   - An [Equivalence] compares canonical forms. It is reflexive, symmetric and
//     transitive, and doubles as the hash of a set. [Canonical] makes your own.
//   - A [Relation] is one-way: "1.2" in the configuration matches "1.2.7" in
//     state, but not the reverse. It has no hash. [OneWay] makes your own.
//   - What needs more than two strings (a sibling attribute, a whole list) is a
//     plain [schema.SchemaDiffSuppressFunc]. [Any], [All] and [When] combine them.
//
// Throughout, old is the state and new is the configuration.
//
// # When in doubt, the diff shows
//
// No helper hides an unknown value or anything on create. A value that does
// not parse, or is longer than 32 MiB, equals only the identical text. A
// comparison that loses information, such as ignoring a key, is always asked
// for by name. A user's value never causes a panic; an author's mistake, such
// as a nil function or a malformed path, panics at construction.
//
// Every helper is safe for concurrent use, and with
// [schema.Schema.DiffSuppressOnRefresh].
package diffsuppress

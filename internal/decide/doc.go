// Package decide answers "what does it cost?". It knows neither SDK, and calls no
// cloud itself.
//
// [Bind] checks an author's [Spec] against a schema and returns a [Table].
// [Table.Decide] takes what package tree finds changed, gives each changed value
// the costliest rule that matches it, works out the power state, holds the result
// against the ceilings, and returns a [Decision].
package decide

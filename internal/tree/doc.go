// Package tree answers "what changed?". It knows nothing of costs, and neither
// SDK.
//
// A [Node] is one attribute of a schema. A [Diff] is a node with its old and its
// new value. The diff of a collection pairs each old element with the new one
// that it became, and [Diff.Differs] walks down to the values that differ.
//
// What the tree must know of an SDK, an adapter tells it: for the whole resource
// in a [Host], and for each attribute in the fields of its Node.
package tree

// Package update answers "which calls, in which order?", makes them, and recovers
// when one fails. It knows neither SDK.
//
// [Bind] checks an author's steps against a table and returns a [Planner]. The
// planner turns a decision into jobs and orders them in a [Plan], which calls
// nothing. A run applies the plan to a [Machine].
//
// [Strategy.Update] is the whole life of one update, the same for every SDK:
// decide, run the steps, run the resource's own update, save, and read. An adapter
// takes part in it as a [Host].
package update

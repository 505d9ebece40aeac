// Package sdkv2 is the adapter for terraform-plugin-sdk v2.
//
// [Describe] tells the tree what a schema says. [Attach] puts a table into a
// resource's CustomizeDiff, and a planner into its Update.
//
// Behind [Server] or [Wrap], a table observes: the SDK plans as if there were none,
// and the table decides from that answer and amends it. With no wrapper the table
// must decide inside CustomizeDiff, from a forecast of the answer.
package sdkv2

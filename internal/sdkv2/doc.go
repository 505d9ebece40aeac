// Package sdkv2 is the adapter for terraform-plugin-sdk v2.
//
// [Describe] tells the tree what a schema says. [Attach] puts a table into a
// resource's CustomizeDiff, and a planner into its Update. [Wrap] goes around the
// provider's server, and adds to its answers what the SDK has no place for.
package sdkv2

// Package strategytest tests Terraform resources with no CLI and no cloud.
//
// A [Driver] runs table tests of the form "this state, this config: expect no
// diff, a live update, a stop, a replacement or a refusal" against any
// *schema.Resource, through the SDK's real protocol server. It can apply and
// plan again to catch a perpetual diff.
//
// [Audit] finds the classic planning bugs in any SDK v2 provider, whether or
// not it uses this library.
//
// [Sweep] fails each call of a planner's update in turn, and checks that the
// machine comes back and that state stays true.
package strategytest

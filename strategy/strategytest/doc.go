// Package strategytest tests Terraform resources with no CLI and no cloud. It takes
// an SDK v2 resource, or the protocol [Server] of any provider. Neither need use
// the rest of this library.
//
// A [Driver] runs table tests of the form "this state, this config: expect no
// diff, a live update, a stop, a replacement or a refusal". It can apply and
// plan again to catch a perpetual diff.
//
// [Audit] finds common planning bugs in an SDK v2 provider, and an [Auditor]
// in any provider.
//
// [Sweep] fails each call of an update in turn, and checks that the machine
// comes back and that state stays true.
package strategytest

// Package strategytest tests Terraform resources with no CLI and no cloud.
//
// [Audit] finds the classic planning bugs in any SDK v2 provider, whether or
// not it uses this library.
package strategytest

// Package inplace is the root of a library for Terraform and OpenTofu provider
// authors. An author says once which values mean the same, what a change costs
// and which steps carry it out; the diff, the replacement, the plan's warning,
// the order of calls, the rollback and the docs all follow from that.
//
// The code is in these packages:
//
//   - diffsuppress: equivalences, for suppressors and set hashes
//   - strategy: decision tables and update planners
//   - strategy/framework: the same for terraform-plugin-framework
//   - strategy/strategytest: a plan driver, a schema audit and a fault sweep
//   - ec2, gce, launchconfig: tables and planners for three real resources
//   - ec2/ec2test, gce/gcetest: strict fakes of their clouds
//   - cmd/inplace: a command that shows what any provider will do to a change
package inplace

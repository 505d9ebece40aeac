// Package clitest drives the real OpenTofu or Terraform CLI from a test, with
// no init and no network. Each method runs the CLI at most once, and
// workspaces share nothing, so tests may run in parallel.
//
//	w := clitest.Serve(t, provider.GRPCProvider) // skips the test if there is no CLI
//	w.Config(`resource "inplace_thing" "a" { size = 10 }`)
//	w.MustApply()
//	w.Config(`resource "inplace_thing" "a" { size = 20 }`)
//	res := w.Apply() // plans too: no separate Plan is needed
//	// res.Err == nil, res.Action("inplace_thing.a") == engine.Update
//	// res.Output has the warnings, unwrapped
//	w.RequireEmptyPlan()
//	// w.Attr("inplace_thing.a", "size") == "20"
//
// To test signals and kills, run the provider as a process of its own:
//
//	w := clitest.Binary(t, pathOfProviderBinary)
//	cmd := w.Command("apply", "-auto-approve") // not started yet
package clitest

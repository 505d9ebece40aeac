// Package adoptframework shows an existing terraform-plugin-framework resource taking up
// the library. It is the server of package adopt. plain.go is the resource as it was, and
// is not edited; adopted.go is all that is added to give it an equivalence, a table and a
// stop-and-start update.
package adoptframework

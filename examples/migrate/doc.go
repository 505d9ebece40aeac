// Package migrate has one resource written twice: for SDK v2 in sdk.go, and for
// terraform-plugin-framework in framework.go. Both use the table in table.go.
// docs/migrating.md is the guide that goes with it.
package migrate

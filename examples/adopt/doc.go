// Package adopt shows an existing SDK v2 resource taking up the library.
// plain.go is the resource as it was, and is not edited; adopted.go is all that
// is added to give it a suppressor, a table and a stop-and-start update.
package adopt

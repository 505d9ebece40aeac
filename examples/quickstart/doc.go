// Quickstart is the provider that docs/framework-quick-start.md builds. That page has
// main.go and resources.go in full, so change it along with them.
package main

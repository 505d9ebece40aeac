// Compare runs the same scenarios through the AWS and Google providers and the
// example provider, with OpenTofu on the fakes, and prints what each did as
// Markdown. Run it through scripts/compare, which installs the providers;
// docs/comparison.md describes the method.
package main

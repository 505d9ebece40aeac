// Package interop tests the library beside modules that it does not require.
package interop

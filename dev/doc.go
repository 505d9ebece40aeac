// Package dev is the root of a private module for the project's own tools. What
// they require stays out of the library's go.mod, and so out of every provider's.
package dev

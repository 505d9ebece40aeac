// Package handle lets a public type hold an internal value that this module's
// other packages can reach, and that its users cannot.
package handle

// To is a handle on a V. Embed it under an unexported alias: it adds no field
// and no method to the public type.
type To[V any] struct{ value V }

// New returns a handle on value.
func New[V any](value V) To[V] { return To[V]{value} }

func (h To[V]) open() V { return h.value }

func (h *To[V]) set(value V) { h.value = value }

// Set puts a value in the handle that a type embeds.
func Set[V any](h interface{ set(V) }, value V) { h.set(value) }

// Open returns the value of a handle, or of a type that embeds one.
func Open[V any](h interface{ open() V }) V { return h.open() }

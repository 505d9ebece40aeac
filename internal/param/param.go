// Package param builds the optional parameters of AWS requests.
package param

// NonZero returns a pointer to v, or nil, which leaves a parameter out.
func NonZero[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

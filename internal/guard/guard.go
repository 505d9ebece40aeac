// Package guard keeps a panic in an author's function from crashing the provider.
package guard

import "fmt"

// A Mistake is what the library panics with to end an author's function that has
// misused it. It is reported as Err alone.
type Mistake struct{ Err error }

func (m Mistake) Error() string { return m.Err.Error() }

// Call returns what f returns, or an error if f panics.
func Call(f func() error) (err error) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case Mistake:
			err = v.Err
		case error:
			err = fmt.Errorf("panic: %w", v)
		default:
			err = fmt.Errorf("panic: %v", v)
		}
	}()
	return f()
}

// Value returns what f returns, or an error if f panics.
func Value[V any](f func() V) (value V, err error) {
	err = Call(func() error {
		value = f()
		return nil
	})
	return value, err
}

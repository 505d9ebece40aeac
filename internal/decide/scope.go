package decide

import (
	"sync"

	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
)

// A Scope is what the conditions and steps of one decision share.
type Scope struct {
	ID   string
	Meta any
	// Record says what the last applied config has set.
	Record record.Record

	// Reading is held while an author's function reads the diffs, which fill
	// themselves in. A step that was given up on may still be doing so.
	Reading sync.Mutex

	answers    map[any]any // see Remember
	sawUnknown bool        // see Watch
}

// A Change is a diff as a condition or a step is given it.
type Change struct {
	*tree.Diff
	Scope *Scope
	// MayLack says that the author's function was written for schemas with more
	// attributes, so that a path which this one lacks is no mistake.
	MayLack bool
}

// To returns the change at another diff of the same decision.
func (c Change) To(d *tree.Diff) Change { return Change{d, c.Scope, c.MayLack} }

// Watch runs an author's function, and reports whether it looked at a value that
// is not known yet. Its answer is then worth nothing.
func (s *Scope) Watch(f func()) (sawUnknown bool) {
	before := s.sawUnknown
	defer func() { s.sawUnknown = s.sawUnknown || before }() // even if f panics
	s.sawUnknown = false
	f()
	return s.sawUnknown
}

// SawUnknown tells [Scope.Watch] that its function was handed an unknown value.
func (s *Scope) SawUnknown() { s.sawUnknown = true }

// Remember returns what fetch returned the first time that it was called with this
// key in the scope. If fetch looked at an unknown value, so has every caller.
func Remember[K comparable, V any](s *Scope, key K, fetch func() (V, error)) (V, error) {
	type answer struct {
		value      V
		err        error
		sawUnknown bool
	}
	a, ok := s.answers[key].(answer)
	if !ok {
		a.sawUnknown = s.Watch(func() { a.value, a.err = fetch() })
		s.answers[key] = a
	}
	s.sawUnknown = s.sawUnknown || a.sawUnknown
	return a.value, a.err
}

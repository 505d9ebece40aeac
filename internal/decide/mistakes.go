package decide

import (
	"errors"
	"fmt"

	"github.com/inplace/inplace/internal/tree"
)

// Mistakes gathers an author's mistakes, to report them all at once.
type Mistakes struct{ errs []error }

// Err returns them as one error, or nil if there are none.
func (m *Mistakes) Err() error { return errors.Join(m.errs...) }

// Addf records one.
func (m *Mistakes) Addf(format string, args ...any) {
	m.errs = append(m.errs, fmt.Errorf(format, args...))
}

// Report records err, if there is one, as a mistake in what. It is no mistake
// that something imported names an attribute which the schema lacks.
func (m *Mistakes) Report(what string, err error, imported bool) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			m.Report(what, err, imported)
		}
		return
	}
	excused := imported && errors.As(err, new(*tree.MissingError))
	if err != nil && !excused {
		m.Addf("%s: %w", what, err)
	}
}

// Resolve returns the paths that exist below root, and reports the others.
func (m *Mistakes) Resolve(root *tree.Node, what string, imported bool, paths ...string) []tree.Pattern {
	var patterns []tree.Pattern
	for _, path := range paths {
		pattern, err := root.Resolve(path, imported)
		m.Report(what, err, imported)
		if err == nil {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

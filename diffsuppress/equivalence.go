package diffsuppress

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/document"
)

// maxSize is the length in bytes of the longest value that is compared by
// meaning. A longer one equals only the identical text.
const maxSize = 32 << 20

// An Equivalence says which strings mean the same: those that have the same
// canonical form. The zero Equivalence compares exact text.
type Equivalence struct {
	name      string
	canonical func(string) (string, bool)
	// same, if set, answers as comparing canonical forms would, but faster.
	same func(old, new string) bool
	// format is set if the values are documents.
	format *document.Format
	// rewrite gives the text that Then hands on, which two strings share exactly
	// when they are equal. It is nil if the canonical form is no such text.
	rewrite func(string) (string, bool)
	// first and next are set on a result of Then. first is not one itself.
	first, next *Equivalence
}

// Canonical returns the Equivalence under which two strings are equal if form
// maps both to the same text. A string for which form reports false equals
// only itself. form must be pure and safe for concurrent use. The name
// describes the equivalence in documentation.
func Canonical(name string, form func(string) (string, bool)) Equivalence {
	must(form != nil, "Canonical(%q): the function is nil", name)
	return Equivalence{name: name, canonical: form, rewrite: form}
}

// encoded is Canonical for a form that is of no use to another Equivalence.
func encoded(name string, form func(string) (string, bool)) Equivalence {
	return Equivalence{name: name, canonical: form}
}

// parsed is Canonical for a canonical form that is a Go value, which can be
// compared without allocating. Distinct values must print differently.
func parsed[K comparable](name string, parse func(string) (K, bool)) Equivalence {
	e := encoded(name, func(s string) (string, bool) {
		k, ok := parse(s)
		return fmt.Sprint(k), ok
	})
	e.same = func(old, new string) bool {
		a, okA := parse(old)
		b, okB := parse(new)
		return okA && okB && a == b
	}
	return e
}

// Equal reports whether old and new mean the same. Identical text always does.
func (e Equivalence) Equal(old, new string) bool {
	switch {
	case old == new:
		return true
	case e.canonical == nil || opaque(old) || opaque(new):
		return false
	case e.same != nil:
		return e.same(old, new)
	}
	a, ok := e.canonical(old)
	if !ok {
		return false
	}
	b, ok := e.canonical(new)
	return ok && a == b
}

// Suppress is a [schema.SchemaDiffSuppressFunc] that hides the difference
// between equal values. On a list or map it compares element by element; for a
// set see [Unordered]. It answers false for identical text, where there is
// nothing to hide and true would make the SDK drop elements of a set.
func (e Equivalence) Suppress(key, old, new string, d *schema.ResourceData) bool {
	return old != new && e.Equal(old, new) && respellable(key, old, new, d)
}

// Hash is a [schema.SchemaSetFunc] for a set of strings or numbers, under which
// equal values are one element. It is the same in every process.
func (e Equivalence) Hash(v any) int {
	sum := sha256.Sum256([]byte(e.class(fmt.Sprint(v))))
	// The SDK merges elements whose hashes collide, so use every bit it takes.
	return int(binary.BigEndian.Uint64(sum[:]) & math.MaxInt)
}

// String describes the equivalence for documentation.
func (e Equivalence) String() string {
	if e.canonical == nil {
		return "exact text"
	}
	return e.name
}

// class returns a text that two strings share exactly when they are Equal.
func (e Equivalence) class(s string) string {
	if e.canonical != nil && !opaque(s) {
		if form, ok := e.canonical(s); ok {
			return "=" + form
		}
	}
	return "!" + s
}

// opaque reports whether s is not to be looked into.
func opaque(s string) bool { return len(s) > maxSize || s == unknownPlaceholder }

// must panics on an author's mistake.
func must(ok bool, format string, args ...any) {
	if !ok {
		panic("diffsuppress." + fmt.Sprintf(format, args...))
	}
}

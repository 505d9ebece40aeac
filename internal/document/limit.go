package document

import (
	"errors"
	"fmt"
	"strings"
)

// Limits past which a document is refused.
const (
	MaxDepth   = 256       // levels of nesting
	MaxValues  = 2_000_000 // values in a JSON or YAML text, estimated from its punctuation
	MaxAliased = 1_000_000 // values that YAML aliases expand to
	MaxTrials  = 1_000_000 // unordered elements that one comparison tries, or sorts into groups
	maxForm    = 64 << 20  // bytes that aliases and namespaces expand to
)

var (
	errDepth     = fmt.Errorf("nested more than %d deep", MaxDepth)
	errValues    = fmt.Errorf("more than %d values", MaxValues)
	errExpansion = errors.New("expands too far")
)

// tooMany reports whether text has more than MaxValues of the given marks.
func tooMany(text string, marks ...string) bool {
	if len(text) <= MaxValues {
		return false
	}
	n := 0
	for _, mark := range marks {
		n += strings.Count(text, mark)
	}
	return n > MaxValues
}

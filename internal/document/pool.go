package document

import (
	"errors"
	"fmt"
	"sync"

	"github.com/valyala/fastjson"
)

// Limits past which a document is refused.
const (
	MaxDepth   = 256       // levels of nesting
	MaxValues  = 2_000_000 // values in a JSON or YAML text, estimated from its punctuation
	MaxAliased = 1_000_000 // values that YAML aliases expand to
	maxForm    = 64 << 20  // bytes that aliases and namespaces expand to
)

var (
	errDepth     = fmt.Errorf("nested more than %d deep", MaxDepth)
	errValues    = fmt.Errorf("more than %d values", MaxValues)
	errExpansion = errors.New("expands too far")
	errDuplicate = errors.New("duplicate key")
)

var writers = sync.Pool{New: func() any { return new(writer) }}

// newWriter returns a pooled writer, which the caller must give back.
func newWriter(verbatim bool) *writer {
	w := writers.Get().(*writer)
	w.buf, w.items, w.err, w.verbatim, w.depth = w.buf[:0], w.items[:0], nil, verbatim, 0
	return w
}

type jsonMember struct {
	key   []byte
	value *fastjson.Value
}

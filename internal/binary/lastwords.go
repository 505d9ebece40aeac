package binary

import (
	"regexp"
	"strings"
	"sync"

	"github.com/inplace/inplace/internal/engine"
)

// lastWords is a provider's standard error. It keeps only what a dying Go program
// prints, because a log may hold anything.
type lastWords struct {
	mu    sync.Mutex
	trace strings.Builder
}

const longestTrace = 16 << 10

// Write is called for each line, and again for its end.
func (w *lastWords) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	dying := w.trace.Len() > 0 || firstOfTrace.Match(line)
	if dying && w.trace.Len() < longestTrace {
		w.trace.Write(line)
	}
	return len(line), nil
}

var firstOfTrace = regexp.MustCompile(`^(panic|fatal error): `)

// crash returns nil if the provider printed no trace.
func (w *lastWords) crash() *engine.Crash {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.trace.Len() == 0 {
		return nil
	}
	return engine.CrashOf(w.trace.String())
}

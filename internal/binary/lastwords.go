package binary

import (
	"path"
	"regexp"
	"strings"
	"sync"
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

var (
	firstOfTrace = regexp.MustCompile(`^(panic|fatal error): `)
	frame        = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+\.go:\d+)`)
	plumbing     = regexp.MustCompile(`^(panic|runtime|reflect)\b|/terraform-plugin-|/go-cty`)
)

func (w *lastWords) cause() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return Cause(w.trace.String())
}

// Cause returns the first line of a Go program's panic, and the first place in its
// stack that belongs to neither Go nor a plugin SDK.
func Cause(trace string) string {
	cause, _, _ := strings.Cut(trace, "\n")
	for _, match := range frame.FindAllStringSubmatch(trace, -1) {
		if function, place := match[1], match[2]; !plumbing.MatchString(function) {
			return cause + ", at " + path.Base(place)
		}
	}
	return cause
}

package engine

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

// ErrNoServer is wrapped by the error of a call to a provider that could not be started.
var ErrNoServer = errors.New("the provider does not start")

// A Crash is the error of a call that a server did not survive, or did not answer in time.
type Crash struct {
	Hung bool
	// Cause is what the provider said as it died, if anything.
	Cause string
}

func (c *Crash) Error() string {
	if c.Hung {
		return "the provider hangs: " + c.Cause
	}
	return "the provider crashes: " + c.Cause
}

var (
	frame    = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.+\.go:\d+)`)
	plumbing = regexp.MustCompile(`^(panic|runtime|reflect)\b|/terraform-plugin-|/go-cty`)
)

// CrashOf reads what a Go program prints when it panics. The cause is the first line, and
// the first place in the stack that belongs to neither Go nor a plugin SDK.
func CrashOf(trace string) *Crash {
	cause, _, _ := strings.Cut(trace, "\n")
	for _, match := range frame.FindAllStringSubmatch(trace, -1) {
		if function, place := match[1], match[2]; !plumbing.MatchString(function) {
			return &Crash{Cause: cause + ", at " + path.Base(place)}
		}
	}
	return &Crash{Cause: cause}
}

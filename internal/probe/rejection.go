package probe

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/engine"
)

// A rejection is the provider's refusal of a config or a change.
type rejection struct {
	diagnostics engine.Diagnostics
	// byPlan says that validation let it pass.
	byPlan bool
}

func (r *rejection) Error() string { return r.diagnostics.Err().Error() }

// isRefusal reports whether a provider has decided against a plan.
func isRefusal(err error) bool {
	var refusal *rejection
	return errors.As(err, &refusal) && refusal.byPlan && !needsAPI(err)
}

var (
	saysOffline = regexp.MustCompile(`(?i)dial (tcp|udp|unix)|connection refused|no such host|request send failed|network is unreachable|cannot connect to`)
	index       = regexp.MustCompile(`\b\[(\d+|\*|"[^"]*"|Value\(.*?\))\]`)
)

// longestMessage bounds the part of an error that is read.
const longestMessage = 16 << 10

// needsAPI reports whether a plan failed because it could not reach the provider's API.
func needsAPI(err error) bool { return err != nil && saysOffline.MatchString(err.Error()) }

// withPlainPaths writes the framework's paths in a message as SDK v2 does. One that leads
// into a set has a whole element in it.
func withPlainPaths(message string) string {
	return index.ReplaceAllString(message[:min(len(message), longestMessage)], ".0")
}

// sorted returns the errors in an order that does not depend on the provider's maps.
func sorted(diagnostics engine.Diagnostics) engine.Diagnostics {
	errors := slices.DeleteFunc(slices.Clone(diagnostics), func(d engine.Diagnostic) bool { return d.Warning })
	slices.SortFunc(errors, func(a, b engine.Diagnostic) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.String(), b.String()))
	})
	return errors
}

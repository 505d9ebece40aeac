package strategy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// shortestSecret keeps a value such as "1" from blanking out half a message.
const shortestSecret = 4

// redact applies redactText to an error.
func (p *place) redact(err error) error {
	if err == nil {
		return nil
	}
	if message := p.redactText(err.Error()); message != err.Error() {
		return &redactedError{message, err}
	}
	return err
}

// redactText hides the resource's sensitive strings: a cloud may quote the value
// that it refuses. p is the root.
func (p *place) redactText(message string) string {
	var secrets []string
	p.node.walk(func(n *node) {
		if !n.sensitive || n.ty != cty.String {
			return
		}
		p.each(pattern{node: n}, func(at *place) {
			for _, v := range []cty.Value{at.old, at.new, at.config()} {
				if s := As[string](v); len(s) >= shortestSecret {
					quoted := strconv.Quote(s)
					secrets = append(secrets, s, quoted[1:len(quoted)-1])
				}
			}
		})
	})
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, s := range secrets {
		message = strings.ReplaceAll(message, s, "(sensitive value)")
	}
	return message
}

type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }

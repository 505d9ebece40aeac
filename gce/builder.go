package gce

import (
	"net/http"

	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

type builder struct {
	rules.Builder
	ask rules.Asker[*Instance]
}

var (
	on         = strategy.On
	live       = strategy.Match.Live
	none       = strategy.Match.None
	atCreation = rules.Replace("it is fixed when the instance is created")
)

// check is ask for a reason to refuse. It is no reason that a read is denied, or that
// the instance is gone.
func (b *builder) check(description string, holds rules.Question[*Instance]) strategy.Condition {
	return b.ask(description, rules.Excusing(func(err error) bool { return denied(err) || statusOf(err) == http.StatusNotFound }, holds))
}

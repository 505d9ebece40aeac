package strategytest

import (
	"context"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// A pricing is what a table made of a plan. The protocol does not carry it.
type pricing struct {
	decided bool // a table ran
	action  strategy.Action
}

// watch returns a context whose plan fills in p.
func (p *pricing) watch(ctx context.Context) context.Context {
	return update.WithTrace(ctx, update.Trace{Decided: func(a decide.Action) { *p = pricing{true, strategy.Action(a)} }})
}

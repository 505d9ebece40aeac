package update

import (
	"context"

	"github.com/inplace/inplace/internal/decide"
)

// A Trace lets the test kit, on the far side of an SDK's call, see what the
// protocol does not carry. Nothing in a plan or an update depends on it. Each
// function may be nil.
type Trace struct {
	// Decided is told what a table made of a plan.
	Decided func(decide.Action)
	// Applied is told what a run did.
	Applied func(Result)
}

type traceKey struct{}

// WithTrace returns a context whose plans and updates report to trace.
func WithTrace(ctx context.Context, trace Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

func traceOf(ctx context.Context) Trace {
	trace, _ := ctx.Value(traceKey{}).(Trace)
	return trace
}

package sdkv2

import (
	"context"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/record"
)

// A call is one request that a wrapper has passed to the SDK. It is all that crosses
// the SDK in the context: the resource's functions leave in it what the SDK's answer
// has no place for.
type call struct {
	// Of a plan.
	bindings []*binding
	values   planValues
	// Of an import.
	remembers bool
	// Of an update.
	record record.Record
	// Of a failed update.
	truth *trueValues
}

// planValues are what a plan began with.
type planValues struct {
	ctx         context.Context // with whatever the provider has put in it
	meta        any
	old, config cty.Value
	// customized has the attributes that the resource's own CustomizeDiff set or forced.
	customized map[string]int
}

// context returns a context with the provider's values that ends with the wrapper's. The
// provider's own wrappers may have ended the one that they made.
func (v planValues) context(wrapper context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(v.ctx))
	stop := context.AfterFunc(wrapper, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// trueValues are top-level attributes of a state of type stateType.
type trueValues struct {
	stateType  cty.Type
	attributes map[string]cty.Value
}

type callKey struct{}

func withCall(ctx context.Context) (context.Context, *call) {
	c := new(call)
	return context.WithValue(ctx, callKey{}, c), c
}

// callOf returns nil if there is no wrapper.
func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

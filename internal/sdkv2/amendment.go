package sdkv2

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
)

// An amendment is what a resource wants in the server's answer, and the SDK has no
// place for. It is the one thing that crosses the SDK's call in the context.
type amendment struct {
	summary, detail string   // a warning
	replace         []string // further attributes that force the replacement

	// edit, if set, corrects the planned or new state, which has type stateType.
	edit      func(cty.Value) cty.Value
	stateType cty.Type
}

type amendmentKey struct{}

// withAmendment runs one call to the SDK's server, and returns the amendment that
// the resource sent during it.
func withAmendment(ctx context.Context, call func(context.Context)) amendment {
	var received amendment
	call(context.WithValue(ctx, amendmentKey{}, &received))
	return received
}

// send hands the amendment to the wrapper, if there is one.
func (a amendment) send(ctx context.Context) {
	if received, ok := ctx.Value(amendmentKey{}).(*amendment); ok {
		*received = a
	}
}

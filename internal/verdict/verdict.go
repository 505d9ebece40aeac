// Package verdict carries what a table or planner concluded out of the SDK,
// which has no place for it, to the protocol wrapper and the test kit.
package verdict

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
)

// A Verdict is filled in during one plan or one apply.
type Verdict struct {
	// Decided reports whether a table ran. Action is then its strategy.Action.
	Decided bool
	Action  int

	// Summary and Detail are the plan's warning, if it has one.
	Summary, Detail string

	// Amend, if set, corrects the planned or new state, which has type Type.
	Type  cty.Type
	Amend func(cty.Value) cty.Value

	// Replace lists further attributes that force the plan's replacement.
	Replace []string

	// Redact, set with Decided, cuts the resource's sensitive values from a text.
	Redact func(string) string

	// Kept names the steps that a failed update could not take back although
	// no start had committed them. Unchanged lists the top-level attributes
	// that it claims to have left, or put back, as they were.
	Kept, Unchanged []string

	// Power is the state that the config or a marker asks an update to leave the
	// machine in, or "".
	Power string
}

type key struct{}

// Collect returns a context that gathers a Verdict. If ctx already gathers
// one, that one is shared.
func Collect(ctx context.Context) (context.Context, *Verdict) {
	if v, ok := ctx.Value(key{}).(*Verdict); ok {
		return ctx, v
	}
	v := new(Verdict)
	return context.WithValue(ctx, key{}, v), v
}

// From returns the Verdict that ctx gathers, or one that nobody will read.
func From(ctx context.Context) *Verdict {
	_, v := Collect(ctx)
	return v
}

package strategy

import (
	"context"
	"time"

	"github.com/inplace/inplace/internal/update"
)

// Transient marks err as worth trying again, for as long as limit from the first
// such failure. [Wait] and every call that a planner makes then back off and
// repeat. Nothing else is repeated on the way forward, so an SDK that retries by
// itself is not multiplied. Transient(nil, limit) is nil.
func Transient(err error, limit time.Duration) error { return update.Transient(err, limit) }

// Wait calls check until it reports true or fails, or ctx ends. It calls at
// once, then at most a second apart; after a [Transient] error it backs off, up
// to 16 seconds.
func Wait(ctx context.Context, check func(context.Context) (bool, error)) error {
	return update.Wait(ctx, check)
}

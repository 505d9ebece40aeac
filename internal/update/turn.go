package update

import (
	"context"
	"fmt"
	"sync"

	"github.com/inplace/inplace/internal/clock"
)

// A turnKey names a machine. Updates on different clocks are tests of different clouds.
type turnKey struct {
	clock   clock.Clock
	machine string
}

// turns has a channel for each machine that this process is updating. It is closed
// when that update ends.
var turns sync.Map

// takeTurn waits until no other update has the machine. The context that it returns
// holds the turn, so a step may run an update of its own on the same machine.
func takeTurn(ctx context.Context, machine string) (_ context.Context, release func(), _ error) {
	key := turnKey{clock.From(ctx), machine}
	if machine == "" || ctx.Value(key) != nil {
		return ctx, func() {}, nil
	}
	ours := make(chan struct{})
	for {
		theirs, taken := turns.LoadOrStore(key, ours)
		if !taken {
			return context.WithValue(ctx, key, true), func() {
				turns.Delete(key)
				close(ours)
			}, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return ctx, func() {}, fmt.Errorf("waiting for another update of the same machine to end: %w", context.Cause(ctx))
		}
	}
}

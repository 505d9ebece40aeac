package update

import (
	"context"
	"errors"
	"time"

	"github.com/inplace/inplace/internal/clock"
)

// attempts is how often recovery tries one thing in a row, whatever the error.
const attempts = 3

var errOutOfTime = errors.New("the time for recovery is up")

// A budget is the time that several calls share. They outlive the update's context,
// so that neither a Ctrl-C nor its timeout keeps the machine down.
type budget struct {
	clock clock.Clock
	end   time.Time
}

func newBudget(ctx context.Context, total time.Duration) *budget {
	c := clock.From(ctx)
	return &budget{c, c.Now().Add(total)}
}

func (b *budget) left() time.Duration { return b.end.Sub(b.clock.Now()) }

// share returns the time for one call. It leaves a quarter, so that a call which hangs
// does not take it all.
func (b *budget) share() time.Duration { return b.left() / 4 * 3 }

// try runs f for its share of the time.
func (b *budget) try(ctx context.Context, f func(context.Context) error) error {
	share := b.share()
	if share <= 0 {
		return errOutOfTime
	}
	ctx, cancel := clock.Detach(ctx, share)
	defer cancel()
	return f(ctx)
}

// insist tries f until it succeeds, as many times as given at most. It does not
// repeat a call that is still running.
func (b *budget) insist(ctx context.Context, times int, f func(context.Context) error) error {
	for n := 1; ; n++ {
		err := b.try(ctx, f)
		if err == nil || n == times || unfinishedIn(err) != nil {
			return err
		}
		if !b.sleep(ctx, min(time.Duration(n)*time.Second, b.left()/8)) {
			return err
		}
	}
}

// sleep pauses for d, and reports whether any time is left after that. If none would
// be, it does not pause.
func (b *budget) sleep(ctx context.Context, d time.Duration) bool {
	if b.left() <= max(d, 0) {
		return false
	}
	_ = b.clock.Sleep(context.WithoutCancel(ctx), d) // cannot end early
	return b.left() > 0
}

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
	// longestPause keeps one pause between polls from using up a short budget.
	longestPause time.Duration
}

func newBudget(ctx context.Context, total time.Duration) *budget {
	c := clock.From(ctx)
	return &budget{clock: c, end: c.Now().Add(total), longestPause: total / 16}
}

func (b *budget) left() time.Duration { return b.end.Sub(b.clock.Now()) }

// share returns the time for one call. It leaves a quarter, so that a call which hangs
// does not take it all.
func (b *budget) share() time.Duration { return b.left() / 4 * 3 }

// part returns a budget of one share, for all the tries at a read. A read that always
// hangs must leave time for the undoing.
func (b *budget) part() *budget {
	part := *b
	part.end = b.clock.Now().Add(b.share())
	return &part
}

// try runs f for its share of the time.
func (b *budget) try(ctx context.Context, f func(context.Context) error) error {
	return b.tryFor(ctx, b.share(), f)
}

func (b *budget) tryFor(ctx context.Context, limit time.Duration, f func(context.Context) error) error {
	if limit <= 0 {
		return errOutOfTime
	}
	ctx, cancel := clock.Detach(ctx, limit)
	defer cancel()
	return f(withLongestPause(ctx, b.longestPause))
}

// insist tries f until it succeeds, as many times as given at most. It does not
// repeat a call that is still running.
func (b *budget) insist(ctx context.Context, times int, f func(context.Context) error) error {
	for n := 1; ; n++ {
		err := b.try(ctx, f)
		if err == nil || n == times || unfinishedIn(err) != nil {
			return err
		}
		b.pause(ctx, min(time.Duration(n)*time.Second, b.left()/8))
		if b.share() <= 0 {
			return err
		}
	}
}

// pause sleeps for d at most, and never past the end.
func (b *budget) pause(ctx context.Context, d time.Duration) {
	d = min(d, b.longestPause, b.left())
	_ = b.clock.Sleep(context.WithoutCancel(ctx), max(d, 0)) // cannot end early
}

// exempt runs f, whose time is another budget's, without counting it.
func (b *budget) exempt(f func()) {
	began := b.clock.Now()
	f()
	b.end = b.end.Add(b.clock.Now().Sub(began))
}

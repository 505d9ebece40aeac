package clock

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Virtual is a Clock that moves only when someone sleeps on it. It is safe for
// concurrent use, but each sleeper moves it for all, so it models one caller.
// The zero value is ready for use.
type Virtual struct {
	mu      sync.Mutex
	elapsed time.Duration
	timers  []*timer // by time due
}

type timer struct {
	due    time.Duration
	expire context.CancelCauseFunc
}

var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// Now implements Clock.
func (v *Virtual) Now() time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	return epoch.Add(v.elapsed)
}

// Sleep implements Clock.
func (v *Virtual) Sleep(ctx context.Context, d time.Duration) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	until := v.elapsed + d
	for ctx.Err() == nil && len(v.timers) > 0 && v.timers[0].due <= until {
		v.elapsed = max(v.elapsed, v.timers[0].due)
		v.timers[0].expire(context.DeadlineExceeded)
		v.timers = v.timers[1:]
	}
	if ctx.Err() == nil {
		v.elapsed = until
	}
	return context.Cause(ctx)
}

// WithTimeout implements Clock.
func (v *Virtual) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, expire := context.WithCancelCause(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	t := &timer{due: v.elapsed + d, expire: expire}
	i := len(v.timers)
	for i > 0 && v.timers[i-1].due > t.due {
		i--
	}
	v.timers = slices.Insert(v.timers, i, t)
	return ctx, func() {
		expire(nil)
		v.mu.Lock()
		defer v.mu.Unlock()
		v.timers = slices.DeleteFunc(v.timers, func(o *timer) bool { return o == t })
	}
}

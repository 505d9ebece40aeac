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

// Rejected marks err as the cloud's flat refusal of a step, which therefore changed
// nothing. The planner does not undo that step, unless its Settle finds otherwise.
//
// Do not mark a timeout or a server error, whose call may have taken effect, nor the
// refusal of a step's second call. If your client repeats a call by itself, the
// refusal may be of its second try: use a [Setting], whose read finds that out.
// Rejected(nil) is nil.
func Rejected(err error) error { return update.Rejected(err) }

// Wait calls check until it reports true or fails, or ctx ends. It calls at once, and
// then at the planner's [Pace], or at the default one outside an update. After a
// [Transient] error it backs off, up to 16 seconds.
func Wait(ctx context.Context, check func(context.Context) (bool, error)) error {
	return update.Wait(ctx, check)
}

// Await is [Wait] for an operation that the cloud goes on with whether or not anyone
// waits. The check reports whether the operation has ended, with an error if it ended
// badly or could not be read. Await goes on through seven such failed reads in a row.
// It checks at once, so the check must not take a status from before the call for the end.
//
// If Await returns before the end, as after a Ctrl-C, its error carries the operation.
// Return that error from the step, wrapped or not. Recovery then goes on calling check,
// and undoes nothing until the operation has ended.
func Await(ctx context.Context, check func(context.Context) (ended bool, err error)) error {
	return update.Await(ctx, check)
}

// A Pace is how often to poll. Polls are quick for the first minute of a wait, when a
// late one adds most to the downtime, and then slow down. The zero Pace makes 88 polls
// in five minutes.
type Pace struct {
	// Quick is the pause between polls in the first minute. By default the pause
	// grows from an eighth of a second to one second.
	Quick time.Duration
	// Slow is the longest pause after that. The default is 12 seconds, or Quick if
	// that is longer.
	Slow time.Duration
}

// Wait is [Wait] at this pace, for a wait outside an update or one that is unlike the
// others.
func (p Pace) Wait(ctx context.Context, check func(context.Context) (bool, error)) error {
	return update.Wait(update.WithPace(ctx, update.Pace(p)), check)
}

package strategytest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// A faultKind is one way for a call to go wrong.
type faultKind string

const (
	refused   faultKind = "is refused"
	throttled faultKind = "is throttled"
	replyLost faultKind = "is applied but its reply is lost"
	hangs     faultKind = "hangs to the timeout"
	cancelled faultKind = "is applied as the update is cancelled"

	slow          faultKind = "starts a slow operation"
	slowCancelled faultKind = "starts a slow operation, during which the update is cancelled"
	slowReplyLost faultKind = "starts a slow operation, but its reply is lost"

	// meetsBusy is never planned. It befalls each write during a slow operation.
	meetsBusy faultKind = "is refused as busy"
)

var (
	// failureKinds make one call fail, be it a read or a write.
	failureKinds = []faultKind{refused, throttled, replyLost, hangs, cancelled}
	// slowKinds make a write keep the cloud busy.
	slowKinds = []faultKind{slow, slowCancelled, slowReplyLost}
)

func (k faultKind) isSlow() bool  { return slices.Contains(slowKinds, k) }
func (k faultKind) cancels() bool { return k == cancelled || k == slowCancelled }

const (
	// throttleTime is how long a throttled call stays throttled.
	throttleTime = time.Second
	// slowTime is how long a slow operation keeps the cloud busy.
	slowTime = 45 * time.Second
)

var (
	errRefused   = errors.New("injected fault: refused")
	errThrottled = errors.New("injected fault: throttled")
	errReplyLost = errors.New("injected fault: connection lost")
	errBusy      = errors.New("injected fault: another operation is in progress")
)

type fault struct {
	call int // counted from the start of the update
	name string
	kind faultKind
}

func (f fault) String() string { return fmt.Sprintf("call %d (%s) %s", f.call+1, f.name, f.kind) }

// A loggedCall is one call that went through the Faults.
type loggedCall struct {
	name    string
	isWrite bool
	metBusy bool // it was refused because of a slow operation
}

// Faults is how a [Sweep] gets between a provider and its fake cloud. Send every
// call through Call or Transport, and let the fake tell the time by Now.
type Faults struct {
	clock    clock.Virtual
	inBubble bool // package time is virtual already
	isWrite  func(name string) bool
	cancel   context.CancelFunc // the user's Ctrl-C

	mu             sync.Mutex
	logging        bool
	planned        []fault
	calls          []loggedCall
	throttledUntil map[string]time.Time
	busyUntil      time.Time
	unbounded      []string // calls that hung with no deadline
}

// Now returns the sweep's virtual time. It passes only in [strategy.Wait] and
// while a call hangs, so a sweep never really waits. With [Sweep.Synctest] it is
// [time.Now].
func (f *Faults) Now() time.Time { return f.time().Now() }

func (f *Faults) time() clock.Clock {
	if f.inBubble {
		return clock.From(context.Background())
	}
	return &f.clock
}

// Call makes one call to an in-memory cloud, unless the sweep fails it. A
// throttled call returns a [strategy.Transient] error. The name tells the sweep
// whether the call reads or writes: see [Sweep.Reads].
func (f *Faults) Call(ctx context.Context, name string, call func() error) error {
	return f.call(ctx, name, func() (bool, error) {
		err := call()
		return err == nil, err
	})
}

// call is Call for a cloud that can refuse without an error, as HTTP does.
func (f *Faults) call(ctx context.Context, name string, send func() (accepted bool, err error)) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	kind := f.next(name)
	switch kind {
	case refused:
		return errRefused
	case meetsBusy:
		return errBusy
	case throttled:
		return strategy.Transient(errThrottled, time.Minute)
	case hangs:
		return f.hang(ctx, name)
	}

	accepted, err := send()
	if accepted && kind.isSlow() {
		f.beginSlowOperation()
	}
	if kind.cancels() {
		f.cancel()
	}
	switch {
	case kind == replyLost, kind == slowReplyLost:
		return errReplyLost
	case kind == cancelled && ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

// next logs a call and returns what befalls it, or "" if it goes well.
func (f *Faults) next(name string) faultKind {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.logging {
		return ""
	}
	index := len(f.calls)
	isWrite := f.isWrite(name)
	metBusy := isWrite && f.Now().Before(f.busyUntil)
	f.calls = append(f.calls, loggedCall{name: name, isWrite: isWrite, metBusy: metBusy})
	if metBusy {
		return meetsBusy
	}
	for _, planned := range f.planned {
		if planned.call != index {
			continue
		}
		if planned.kind == throttled {
			f.throttledUntil[name] = f.Now().Add(throttleTime)
		}
		return planned.kind
	}
	if f.Now().Before(f.throttledUntil[name]) {
		return throttled
	}
	return ""
}

func (f *Faults) hang(ctx context.Context, name string) error {
	// The SDK sets its deadlines in real time, which never passes here.
	deadline, hasDeadline := ctx.Deadline()
	limit := 24 * time.Hour
	if hasDeadline {
		limit = time.Until(deadline).Round(time.Minute)
	}
	if err := f.time().Sleep(ctx, limit); err != nil {
		return err
	}
	if hasDeadline {
		return context.DeadlineExceeded
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unbounded = append(f.unbounded, name)
	return errReplyLost
}

func (f *Faults) beginSlowOperation() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.busyUntil = f.Now().Add(slowTime)
}

// arm begins a new log of calls, and injects the given faults into them.
func (f *Faults) arm(planned []fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.logging = true
	f.planned = planned
	f.calls = nil
	f.throttledUntil = map[string]time.Time{}
}

// disarm lets every later call through. It returns the calls since arm, and the
// names of those that hung with no deadline.
func (f *Faults) disarm() (calls []loggedCall, unbounded []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.logging = false
	return f.calls, f.unbounded
}

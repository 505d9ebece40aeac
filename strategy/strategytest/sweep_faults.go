package strategytest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

// A faultKind is one way for a call to fail.
type faultKind string

const (
	refused   faultKind = "is refused"
	throttled faultKind = "is throttled"
	replyLost faultKind = "is applied but its reply is lost"
	hangs     faultKind = "hangs to the timeout"
	cancelled faultKind = "is applied as the update is cancelled"
)

var faultKinds = []faultKind{refused, throttled, replyLost, hangs, cancelled}

// throttleTime is how long a throttled call stays throttled.
const throttleTime = time.Second

var (
	errRefused   = errors.New("injected fault: refused")
	errThrottled = errors.New("injected fault: throttled")
	errReplyLost = errors.New("injected fault: connection lost")
)

type fault struct {
	call int // counted from the start of the update
	name string
	kind faultKind
}

func (f fault) String() string { return fmt.Sprintf("call %d (%s) %s", f.call+1, f.name, f.kind) }

// Faults is how a [Sweep] gets between a provider and its fake cloud. Send every
// call through Call or Transport, and let the fake tell the time by Now.
type Faults struct {
	clock clock.Virtual

	mu        sync.Mutex
	armed     bool
	planned   []fault
	calls     []string
	throttled map[string]time.Time
	cancel    context.CancelFunc
	unbounded []string // calls that hung with no deadline
}

// Now returns the sweep's virtual time. It passes only in [strategy.Wait] and
// while a call hangs, so a sweep never really waits.
func (f *Faults) Now() time.Time { return f.clock.Now() }

// Call makes one call to an in-memory cloud, unless the sweep fails it. A
// throttled call returns a [strategy.Transient] error.
func (f *Faults) Call(ctx context.Context, name string, call func() error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	switch kind, cancel := f.next(name); kind {
	case refused:
		return errRefused
	case throttled:
		return strategy.Transient(errThrottled, time.Minute)
	case replyLost:
		_ = call() // whatever it answered is lost
		return errReplyLost
	case hangs:
		if err := f.clock.Sleep(ctx, 24*time.Hour); err != nil {
			return err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.unbounded = append(f.unbounded, name)
		return errReplyLost
	case cancelled:
		err := call()
		cancel()
		if ended := context.Cause(ctx); ended != nil {
			return ended
		}
		return err
	}
	return call()
}

func (f *Faults) next(name string) (faultKind, context.CancelFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.armed {
		return "", nil
	}
	f.calls = append(f.calls, name)
	for _, planned := range f.planned {
		if planned.call != len(f.calls)-1 {
			continue
		}
		if planned.kind == throttled {
			f.throttled[name] = f.Now().Add(throttleTime)
		}
		return planned.kind, f.cancel
	}
	if f.Now().Before(f.throttled[name]) {
		return throttled, nil
	}
	return "", nil
}

func (f *Faults) arm(on bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.armed = on
}

// A Reply is an HTTP error as one cloud words it.
type Reply struct {
	Status int
	Body   string
}

// Transport is Call for an SDK client's HTTP requests. A request that the sweep
// refuses or throttles gets the given reply. Turn off the client's own pauses
// between retries: they are in real time.
func (f *Faults) Transport(next http.RoundTripper, refusal, throttle Reply) http.RoundTripper {
	return &faultyTransport{f, next, refusal, throttle}
}

type faultyTransport struct {
	faults            *Faults
	next              http.RoundTripper
	refusal, throttle Reply
}

func (t *faultyTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	name := req.Method + " " + req.URL.Path
	if req.Body != nil {
		body, err := io.ReadAll(req.Body)
		if err = errors.Join(err, req.Body.Close()); err != nil {
			return nil, err
		}
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(body))
		if form, _ := url.ParseQuery(string(body)); form.Has("Action") { // a query API has one path for all calls
			name = form.Get("Action")
		}
	}
	var resp *http.Response
	err := t.faults.Call(req.Context(), name, func() (err error) {
		resp, err = t.next.RoundTrip(req)
		return err
	})
	switch {
	case err == nil:
		return resp, nil
	case errors.Is(err, errRefused):
		return t.refusal.response(req), nil
	case errors.Is(err, errThrottled):
		return t.throttle.response(req), nil
	case resp != nil:
		err = errors.Join(err, resp.Body.Close())
	}
	return nil, err
}

func (r Reply) response(req *http.Request) *http.Response {
	return &http.Response{StatusCode: r.Status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(r.Body)), Request: req}
}

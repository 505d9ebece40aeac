package gcetest

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/api/compute/v1"
)

// Options configures a [Cloud]. With the zero value, all work is done by the
// next request and nothing is throttled.
type Options struct {
	// Now tells the time, and must not call the Cloud. The default is [time.Now].
	Now func() time.Time

	// StopTime, StartTime, SuspendTime and ResumeTime are how long each change
	// of power takes. An insert takes StartTime, and deleting a running
	// instance StopTime.
	StopTime, StartTime, SuspendTime, ResumeTime time.Duration

	// OperationTime is how long any other write takes.
	OperationTime time.Duration

	// PinPlatform gives a new N2, N2D, C2 or C2D instance that names no minimum
	// CPU platform the oldest one of its series, as Compute Engine once did.
	PinPlatform bool

	// EchoDiskParams makes instances.get report the boot disk's initializeParams, as
	// Compute Engine sometimes does. An update that sends them back is refused.
	EchoDiskParams bool

	// RequestsPerMinute, if positive, is the rate quota of each project for each
	// of three groups: reads, writes and reads of operations. Calls beyond it
	// get 403 rateLimitExceeded until the next minute begins.
	RequestsPerMinute int

	// Before runs when a request arrives, and After when it has been served but
	// its reply is not yet sent. They may block, and may call the Cloud.
	Before, After func(Call)
}

// A Cloud is a fake Compute Engine. It is an [net/http.Handler], and safe for
// concurrent use.
type Cloud struct {
	opts Options

	mu       sync.Mutex
	now      time.Time // of the request or event being handled
	events   []event   // in order of time
	serial   uint64    // the last number given out
	revision uint64    // counts events, to tell whether a check still holds

	// Resources, by path.
	instances  map[string]*instance
	disks      map[string]*compute.Disk
	operations map[string]*compute.Operation
	networkOf  map[string]string // of each subnet seen

	images   []addedImage // oldest first
	soldOut  map[string]bool
	missing  map[string]bool // by path or name
	requests map[requestKey]*compute.Operation
	usage    map[quotaKey]quotaUse
	faults   []*Fault
	calls    []*Call
}

// New returns an empty cloud.
func New(opts Options) *Cloud {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Cloud{
		opts:       opts,
		instances:  map[string]*instance{},
		disks:      map[string]*compute.Disk{},
		operations: map[string]*compute.Operation{},
		networkOf:  map[string]string{},
		missing:    map[string]bool{},
		soldOut:    map[string]bool{},
		requests:   map[requestKey]*compute.Operation{},
		usage:      map[quotaKey]quotaUse{},
	}
}

// enter takes the lock and runs the events that are due, each at its own time.
func (c *Cloud) enter() {
	c.mu.Lock()
	now := c.opts.Now()
	for len(c.events) > 0 && !c.events[0].at.After(now) {
		e := c.events[0]
		c.events = c.events[1:]
		c.now = e.at
		e.do()
		c.revision++
	}
	c.now = now
}

// after schedules do behind every event that is due no later.
func (c *Cloud) after(d time.Duration, do func()) {
	at := c.now.Add(max(d, 0))
	i := len(c.events)
	for i > 0 && c.events[i-1].at.After(at) {
		i--
	}
	c.events = slices.Insert(c.events, i, event{at, do})
}

func (c *Cloud) next() uint64 {
	c.serial++
	return c.serial
}

// newID returns an id past 2^53, like the cloud's, which a float cannot hold.
func (c *Cloud) newID() uint64 { return 4_000_000_000_000_000_000 + c.next() }

func (c *Cloud) newFingerprint() string { return fingerprint(c.next() * 0x9e3779b97f4a7c15) }

func fingerprint(n uint64) string {
	return base64.URLEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, n))
}

func (c *Cloud) timestamp() string { return c.now.Format("2006-01-02T15:04:05.000-07:00") }

func byName[T any](resources map[string]*T, name string) *T {
	var found *T
	for path, resource := range resources {
		if path == name || strings.HasSuffix(path, "/"+name) {
			if found != nil {
				panic("gcetest: " + name + " is in more than one project or zone: give its path")
			}
			found = resource
		}
	}
	return found
}

// touch notes a change to vm.
func (c *Cloud) touch(vm *instance) {
	vm.spec.Fingerprint, vm.json = c.newFingerprint(), nil
	c.revision++
}

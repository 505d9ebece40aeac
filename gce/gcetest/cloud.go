package gcetest

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"net/url"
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

	// RequestsPerMinute, if positive, is the rate quota of each project for each
	// of three groups: reads, writes and reads of operations. Calls beyond it
	// get 403 rateLimitExceeded until the next minute begins.
	RequestsPerMinute int

	// Before runs when a request arrives, and After when it has been served but
	// its reply is not yet sent. They may block, and may call the Cloud.
	Before, After func(Call)
}

// A Call is one request.
type Call struct {
	Action  string     // such as "instances.setMachineType"; "unknown" if not served
	Name    string     // the instance, disk or other resource in the path, if any
	Params  url.Values // the query
	Body    string     // the JSON sent, if any
	Mutates bool       // whether the method is a write, whatever came of it
	Time    time.Time

	// Code is empty unless the call failed. It is then the error's reason, such
	// as "conditionNotMet", or the code in its operation once that is done, such
	// as "ZONE_RESOURCE_POOL_EXHAUSTED". A lost reply is not a failure.
	Code string

	// Repeated reports that the call was ignored for repeating a requestId.
	Repeated bool
}

// A Transition records that an instance reached a status.
type Transition struct {
	Status string
	Time   time.Time // when it happened, however much later it was noticed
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
		soldOut:    map[string]bool{},
		requests:   map[requestKey]*compute.Operation{},
		usage:      map[quotaKey]quotaUse{},
	}
}

// Calls returns the requests served since the last [Cloud.ResetCalls], in order.
func (c *Cloud) Calls() []Call {
	c.enter()
	defer c.mu.Unlock()
	calls := make([]Call, len(c.calls))
	for i, call := range c.calls {
		calls[i] = *call
	}
	return calls
}

// ResetCalls empties the log of calls.
func (c *Cloud) ResetCalls() {
	c.enter()
	defer c.mu.Unlock()
	c.calls = nil
}

// Instance returns a copy of what instances.get would, or nil, without making a
// call. A name that is in use twice must be given as a path,
// "projects/P/zones/Z/instances/NAME"; Instance panics otherwise.
func (c *Cloud) Instance(name string) *compute.Instance {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		return nil
	}
	return decodeOwn[compute.Instance](c.instanceJSON(vm))
}

// Disk is like [Cloud.Instance] for a disk.
func (c *Cloud) Disk(name string) *compute.Disk {
	c.enter()
	defer c.mu.Unlock()
	disk := byName(c.disks, name)
	if disk == nil {
		return nil
	}
	return decodeOwn[compute.Disk](encode(c.diskView(disk)))
}

// Transitions returns each status the named instance has had, oldest first. A
// stop shows as STOPPING, then TERMINATED; a start as STAGING, then RUNNING.
func (c *Cloud) Transitions(name string) []Transition {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		return nil
	}
	return slices.Clone(vm.transitions)
}

// SetStatus puts the named instance in a status that no call leads to, such as
// REPAIRING or STOPPED. After d it returns to the status it had; if d is zero it
// stays. SetStatus panics if there is no such instance.
func (c *Cloud) SetStatus(name, status string, d time.Duration) {
	c.enter()
	defer c.mu.Unlock()
	vm := byName(c.instances, name)
	if vm == nil {
		panic("gcetest: SetStatus: no instance " + name)
	}
	was := vm.spec.Status
	c.setStatus(vm, status)
	if d > 0 {
		c.occupy(vm, d, func() { c.setStatus(vm, was) })
	}
}

// SetSoldOut says whether every zone has run out of a machine type. If so, the
// operation of an insert, start, resume or update that needs one ends with
// ZONE_RESOURCE_POOL_EXHAUSTED.
func (c *Cloud) SetSoldOut(machineType string, soldOut bool) {
	c.enter()
	defer c.mu.Unlock()
	if t := findMachineType(machineType); t != nil {
		machineType = t.name
	}
	c.soldOut[machineType] = soldOut
	c.revision++
}

// An event is work that falls due.
type event struct {
	at time.Time
	do func()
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

// encode marshals one of the API's structs, which cannot fail.
func encode(v json.Marshaler) []byte {
	data, err := v.MarshalJSON()
	if err != nil {
		panic(err)
	}
	return data
}

// decodeOwn reads back what encode wrote.
func decodeOwn[T any](data []byte) *T {
	v := new(T)
	if err := json.Unmarshal(data, v); err != nil {
		panic(err)
	}
	return v
}

// copyOf returns a shallow copy of *p, or a zero value if p is nil.
func copyOf[T any](p *T) *T {
	v := new(T)
	if p != nil {
		*v = *p
	}
	return v
}

// copyEach returns shallow copies of a list's elements. Like the API, it skips
// nulls: the Google provider sends them.
func copyEach[T any](list []*T) []*T {
	var copies []*T
	for _, p := range list {
		if p != nil {
			copies = append(copies, copyOf(p))
		}
	}
	return copies
}

// same reports whether a and b look alike on the wire. Nil is like empty.
func same[T json.Marshaler](a, b *T) bool {
	return a == b || string(encode(*copyOf(a))) == string(encode(*copyOf(b)))
}

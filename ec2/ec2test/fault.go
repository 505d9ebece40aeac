package ec2test

import (
	"cmp"
	"net/http"
	"slices"
)

// A Fault makes calls fail. The AWS clients retry some errors by themselves,
// and each attempt is a call.
type Fault struct {
	Action string          // such as "StartInstances"; empty matches all
	Match  func(Call) bool // if not nil, narrows the match; it may call the Cloud
	Count  int             // how many calls fail; zero means all that match
	Mode   Mode

	Status  int    // the default is the one AWS gives Code, which is mostly 400
	Code    string // the default is "InjectedFault"
	Message string
}

// A Mode says how a [Fault] strikes.
type Mode int

const (
	// Refuse answers with the error, and changes nothing.
	Refuse Mode = iota
	// LoseReply serves the call, then drops the connection or, if the fault
	// has a Status or Code, answers with the error.
	LoseReply
	// Hang changes nothing, and gives no answer until the client gives up.
	Hang
)

type fault struct {
	Fault
	left int // negative for no end
}

// Inject adds a fault. Of those that match a call, the oldest strikes. Inject
// panics if the fault names an action that the Cloud does not serve.
func (c *Cloud) Inject(f Fault) {
	if f.Action != "" && actions[ec2Version][f.Action].handle == nil && actions[autoScalingVersion][f.Action].handle == nil {
		panic("ec2test: Inject: no action " + f.Action)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, &fault{f, cmp.Or(f.Count, -1)})
}

// ClearFaults removes every fault that is left.
func (c *Cloud) ClearFaults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = nil
}

// claimFault uses up one turn of the fault that applies to call, if any does.
func (c *Cloud) claimFault(call Call) *fault {
	c.mu.Lock()
	c.faults = slices.DeleteFunc(c.faults, func(f *fault) bool { return f.left == 0 })
	faults := slices.Clone(c.faults)
	c.mu.Unlock()

	for _, f := range faults {
		if f.Action != "" && f.Action != call.Action || f.Match != nil && !f.Match(call) {
			continue
		}
		c.mu.Lock()
		claimed := f.left != 0
		if f.left > 0 {
			f.left--
		}
		c.mu.Unlock()
		if claimed {
			return f
		}
	}
	return nil
}

func (f *fault) refusal() *refusal {
	code := cmp.Or(f.Code, "InjectedFault")
	return &refusal{cmp.Or(f.Status, statusOf(code)), code, cmp.Or(f.Message, "Injected fault.")}
}

func statusOf(code string) int {
	switch code {
	case "InternalError", "InternalFailure", "InsufficientInstanceCapacity", "ResourceContention":
		return http.StatusInternalServerError
	case "RequestLimitExceeded", "Unavailable", "ServiceUnavailable":
		return http.StatusServiceUnavailable
	case "UnauthorizedOperation", "AccessDenied":
		return http.StatusForbidden
	case "DryRunOperation":
		return http.StatusPreconditionFailed
	}
	return http.StatusBadRequest
}

// SetSoldOut says whether every zone has run out of an instance type. If so, a
// launch or start that needs one gets InsufficientInstanceCapacity.
func (c *Cloud) SetSoldOut(instanceType string, soldOut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.soldOut[instanceType] = soldOut
}

// FailStarts makes the next n starts of an instance be accepted and then fall
// back to stopped, as when a volume's KMS key is unusable. Negative means
// all. It panics if there is no such instance.
func (c *Cloud) FailStarts(id string, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, ok := c.instances[id]
	if !ok {
		panic("ec2test: FailStarts: no instance " + id)
	}
	i.failStarts = n
}

package gcetest

import (
	"net/url"
	"time"
)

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

// A Mode says how a [Fault] strikes.
type Mode int

const (
	// Refuse answers with the error at once, and changes nothing.
	Refuse Mode = iota
	// FailOperation accepts a valid write, changes nothing, and puts the error
	// in the operation. It passes over reads.
	FailOperation
	// LoseReply serves the call, then drops the connection or, if the fault has
	// a Status, answers with the error.
	LoseReply
)

// A Fault makes calls fail.
type Fault struct {
	Action string          // such as "instances.start"; empty matches all
	Match  func(Call) bool // if not nil, narrows the match; it may call the Cloud
	Count  int             // how many calls fail; zero means all that match
	Mode   Mode

	Status  int    // the HTTP status; the default is 400
	Code    string // the error's reason, or the code in the operation; the default suits Status
	Message string
}

package gcetest

import (
	"time"

	"google.golang.org/api/compute/v1"
)

// An instance is one machine.
type instance struct {
	place
	path string

	// spec is what was asked for, checked and with defaults; view adds what
	// follows from it. Only its own fields and its lists of disks and interfaces
	// are changed in place: all else is replaced, so copies may share it.
	spec *compute.Instance

	json        []byte // of its view, or nil if that has changed
	transitions []Transition
	busyUntil   time.Time // the end of the latest change of power
	deleting    bool
}

type addedImage struct {
	project string
	image   *compute.Image
	removed bool
}

type requestKey struct{ project, action, target, id string }

type quotaKey struct{ project, group string }

type quotaUse struct {
	minute time.Time
	calls  int
}

// An event is work that falls due.
type event struct {
	at time.Time
	do func()
}

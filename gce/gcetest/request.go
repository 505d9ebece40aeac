package gcetest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// A request is a call and where its path points.
type request struct {
	Call
	place
	collection string
	route      route
	doom       *failure // injected into its operation
}

// path returns the path of the zonal resource that r names.
func (r *request) path() string { return r.zonal(r.collection, r.Name) }

// parsePath fills r from a URL's path, and returns the path's key in routes.
func (r *request) parsePath(path string) string {
	rest, ok := strings.CutPrefix(path, "/compute/v1/projects/")
	if !ok || strings.Contains(rest, "//") || strings.HasSuffix(rest, "/") {
		return "unknown"
	}
	parts := strings.Split(rest, "/")
	r.project, parts = parts[0], parts[1:]
	at := 1 // where the collection is
	if len(parts) >= 2 && parts[0] != "global" {
		if parts[0] == "zones" {
			r.zone = parts[1]
		} else {
			r.region = parts[1]
		}
		parts[1], at = "*", 2
	}
	if len(parts) > at {
		r.collection = parts[at]
		if at++; r.collection == "images" && len(parts) == at+2 && parts[at] == "family" {
			at++
		}
	}
	if len(parts) > at {
		r.Name, parts[at] = parts[at], "*"
	}
	return strings.Join(parts, "/")
}

// bareInt64 finds a 64-bit field sent as a number. The API takes that, and the
// Google provider sends it, but the client's structs read only strings.
var bareInt64 = regexp.MustCompile(`("(?:sizeGb|diskSizeGb|provisionedIops|provisionedThroughput|physicalBlockSizeBytes|seconds|id)"\s*:\s*)(-?\d+)`)

// decode reads r's body over *v, so that what is left out keeps its value.
func decode[T any](r *request, v *T) *failure {
	if r.Body == "" {
		return required("resource")
	}
	if err := json.Unmarshal([]byte(bareInt64.ReplaceAllString(r.Body, `$1"$2"`)), v); err != nil {
		return fail(http.StatusBadRequest, "parseError", "Invalid JSON payload received. %v", err)
	}
	return nil
}

// flag returns a Boolean parameter, or unset if it is missing.
func (r *request) flag(name string, unset bool) (bool, *failure) {
	if !r.Params.Has(name) {
		return unset, nil
	}
	v, err := strconv.ParseBool(r.Params.Get(name))
	if err != nil {
		return false, invalid(name, r.Params.Get(name), "Must be true or false.")
	}
	return v, nil
}

// need checks that r has the named parameters.
func (r *request) need(names ...string) *failure {
	for _, name := range names {
		if r.Params.Get(name) == "" {
			return required(name)
		}
	}
	return nil
}

// A route is one method of the API. It either reads or writes.
type route struct {
	action string
	read   reader
	write  writer
}

type reader func(*Cloud, *request) (json.Marshaler, *failure)

// A writer checks a request and returns the work it asks for, not yet begun.
type writer func(*Cloud, *request) (work, *failure)

// method returns "stop" for "instances.stop".
func (r *request) method() string {
	_, method, _ := strings.Cut(r.Action, ".")
	return method
}

const (
	contentType = "application/json; charset=UTF-8"
	maxBody     = 4 << 20
)

// work is a write that has passed its checks. It has either commit or run.
type work struct {
	target   string // a path
	targetID uint64

	// commit makes a change that shows all at once, after OperationTime.
	commit func() *failure
	// run begins a change that takes its own time, and calls done at its end.
	run func(done func(*failure))
}

package gcetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

const (
	contentType = "application/json; charset=UTF-8"
	maxBody     = 4 << 20
)

// ServeHTTP serves the API under /compute/v1/.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	status, body := c.serve(req)
	if status == dropped {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

// Transport returns a transport that serves every request from c, whatever its
// host, without a socket.
func (c *Cloud) Transport() http.RoundTripper { return transport{c} }

type transport struct{ cloud *Cloud }

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	status, body := t.cloud.serve(req)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	if status == dropped {
		return nil, io.EOF
	}
	return &http.Response{
		Status:        fmt.Sprintf("%d %s", status, http.StatusText(status)),
		StatusCode:    status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        http.Header{"Content-Type": {contentType}},
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
		Request:       req,
	}, nil
}

// dropped is the status of a reply that is not sent.
const dropped = 0

func (c *Cloud) serve(req *http.Request) (status int, body []byte) {
	r, refusal := parseRequest(req)
	r.Time = c.opts.Now()
	if c.opts.Before != nil {
		c.opts.Before(r.Call)
	}
	fault := c.takeFault(r.Call)
	if fault != nil && fault.Mode == Refuse {
		refusal = fault.failure()
	} else if fault != nil && fault.Mode == FailOperation {
		r.doom = fault.failure()
	}

	body, refusal, served := c.handle(r, refusal)
	if c.opts.After != nil {
		c.opts.After(served)
	}

	if fault != nil && fault.Mode == LoseReply {
		if fault.Status == 0 {
			return dropped, nil
		}
		refusal = fault.failure()
	}
	if refusal != nil {
		return refusal.status, refusal.body()
	}
	return http.StatusOK, body
}

// handle logs r and, unless it is refused already, carries it out.
func (c *Cloud) handle(r *request, refusal *failure) ([]byte, *failure, Call) {
	c.enter()
	defer c.mu.Unlock()
	r.Time = c.now
	c.calls = append(c.calls, &r.Call)
	if refusal == nil {
		refusal = c.charge(r)
	}
	var reply json.Marshaler
	if refusal == nil && r.Mutates {
		reply, refusal = c.operate(r)
	} else if refusal == nil {
		reply, refusal = r.route.read(c, r)
	}
	if refusal != nil {
		r.Code = refusal.reason
		return nil, refusal, r.Call
	}
	return encode(reply), nil, r.Call
}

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

// parseRequest routes req. It returns a request to log even when it fails.
func parseRequest(req *http.Request) (*request, *failure) {
	r := &request{Call: Call{Action: "unknown", Params: req.URL.Query()}}
	route, ok := routes[req.Method+" "+r.parsePath(req.URL.Path)]
	if !ok {
		return r, fail(http.StatusNotFound, "notFound", "The requested URL %s was not found on this server for %s.", req.URL.Path, req.Method)
	}
	r.route, r.Action, r.Mutates = route, route.action, route.write != nil
	if req.Body != nil {
		body, err := io.ReadAll(http.MaxBytesReader(nil, req.Body, maxBody))
		if err != nil {
			return r, badRequest("Cannot read the request: %v.", err)
		}
		r.Body = string(body)
	}
	switch {
	case !projectPattern.MatchString(r.project):
		return r, invalid("project", r.project, "Must be a project ID or number.")
	case r.zone != "" && !zonePattern.MatchString(r.zone):
		return r, invalid("zone", r.zone, "Unknown zone.")
	case r.Name != "" && r.collection != "operations" && strings.Trim(r.Name, "0123456789") != "":
		return r, checkName(strings.TrimSuffix(r.collection, "s"), r.Name)
	}
	return r, nil
}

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

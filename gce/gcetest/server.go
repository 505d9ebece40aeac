package gcetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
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

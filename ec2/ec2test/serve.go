package ec2test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

var errDropped = &net.OpError{Op: "read", Net: "tcp", Err: errors.New("connection reset by peer")}

// ServeHTTP serves both APIs on any path, telling them apart by the Version
// parameter.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body, err := c.serve(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(body)) // a client that left needs no reply
}

// Transport returns a transport that serves every request in process,
// whatever its URL, and opens no socket.
func (c *Cloud) Transport() http.RoundTripper { return transport{c} }

type transport struct{ cloud *Cloud }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	status, body, err := t.cloud.serve(r)
	if cancelled := r.Context().Err(); cancelled != nil {
		err = cancelled
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status:        strconv.Itoa(status) + " " + http.StatusText(status),
		StatusCode:    status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        http.Header{"Content-Type": {contentType}},
		Body:          io.NopCloser(strings.NewReader(string(body))),
		ContentLength: int64(len(body)),
		Request:       r,
	}, nil
}

// serve answers r. An error means that the client must get no reply.
func (c *Cloud) serve(r *http.Request) (int, markup, error) {
	q, err := parseRequest(r)
	if err != nil {
		return http.StatusBadRequest, q.failure(&refusal{code: "MalformedQueryString", message: err.Error()}), nil
	}
	_, known := actions[q.version][q.action]
	reads := strings.HasPrefix(q.action, "Describe") || strings.HasPrefix(q.action, "Get")
	call := Call{Action: q.action, Params: q.values, Mutates: known && !reads, Time: c.opts.Now()}
	if c.opts.Before != nil {
		c.opts.Before(call)
	}
	f := c.claimFault(call)
	body, refused := c.execute(q, &call, f)
	if c.opts.After != nil {
		c.opts.After(call)
	}
	switch {
	case f == nil:
	case f.Mode == Hang:
		<-r.Context().Done()
		return 0, "", r.Context().Err()
	case f.Mode == LoseReply && f.Status == 0 && f.Code == "":
		return 0, "", errDropped
	default:
		refused = f.refusal()
	}
	if refused != nil {
		return refused.status, q.failure(refused), nil
	}
	return http.StatusOK, q.success(body), nil
}

// execute carries out a call, as far as f lets it, and logs it.
func (c *Cloud) execute(q request, call *Call, f *fault) (body markup, refused *refusal) {
	c.lock()
	defer c.mu.Unlock()
	if f == nil || f.Mode == LoseReply {
		refused = try(func() { body = c.dispatch(q) })
	} else {
		refused = f.refusal()
	}
	if refused != nil {
		call.Code = refused.code
	}
	if call.Mutates {
		for _, i := range c.launched {
			c.publish(i, c.now)
		}
	}
	call.Time = c.now
	c.calls = append(c.calls, *call)
	return body, refused
}

func (c *Cloud) dispatch(q request) markup {
	a, ok := actions[q.version][q.action]
	if !ok {
		refuse("InvalidAction", "The action %s is not valid for this web service (version %s).", q.action, q.version)
	}
	q.checkNames(a.params)
	c.throttle(q)
	if q.boolean("DryRun", false) {
		refuse("DryRunOperation", "Request would have succeeded, but DryRun flag is set.")
	}
	c.checkReferences(q)
	token := q.get("ClientToken")
	if token == "" {
		return a.handle(c, q)
	}
	if len(token) > 64 {
		q.invalid("ClientToken")
	}
	key, params := q.action+" "+token, q.values.Encode()
	first, ok := c.replays[key]
	if !ok {
		first = replay{params, a.handle(c, q)}
		c.replays[key] = first
	}
	if first.params != params {
		refuse("IdempotentParameterMismatch", "Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")
	}
	return first.body
}

func parseRequest(r *http.Request) (request, error) {
	query := r.URL.RawQuery
	if r.Method == http.MethodPost && r.Body != nil {
		body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBody))
		if err != nil {
			return request{}, err
		}
		query += "&" + string(body)
	}
	values, err := url.ParseQuery(query)
	if err != nil {
		return request{}, err
	}
	q := request{action: values.Get("Action"), version: values.Get("Version"), region: "us-east-1", values: values}
	values.Del("Action")
	values.Del("Version")
	// A signature's scope is key/date/region/service/aws4_request.
	if before, _, ok := strings.Cut(r.Header.Get("Authorization"), "/aws4_request"); ok {
		if scope := strings.Split(before, "/"); len(scope) >= 4 && scope[len(scope)-2] != "" {
			q.region = scope[len(scope)-2]
		}
	}
	return q, nil
}

const requestID = "00000000-0000-4000-8000-000000000000"

func (q request) success(body markup) markup {
	if q.version == autoScalingVersion {
		return el(q.action+"Response", el(q.action+"Result", body), el("ResponseMetadata", text("RequestId", requestID)))
	}
	return el(q.action+"Response", text("requestId", requestID), body)
}

func (q request) failure(r *refusal) markup {
	detail := text("Code", r.code) + text("Message", r.message)
	if q.version == ec2Version || q.version == "" {
		return el("Response", el("Errors", el("Error", detail)), text("RequestID", requestID))
	}
	return el("ErrorResponse", el("Error", text("Type", "Sender"), detail), text("RequestId", requestID))
}

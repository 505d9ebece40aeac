package strategytest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// A Reply is an HTTP error as one cloud words it.
type Reply struct {
	Status int
	Body   string
}

// Transport is Call for an SDK client's HTTP requests. A request that the sweep
// refuses or throttles gets the given reply. A write that meets a busy cloud gets
// the refusal too. Turn off the client's own pauses between retries: they are in
// real time.
//
// A request's name is its Action parameter or its X-Amz-Target header, if it has
// one. Otherwise it is the method and the path, such as "POST /v2/servers/1/resize".
func (f *Faults) Transport(next http.RoundTripper, refusal, throttle Reply) http.RoundTripper {
	return &faultyTransport{f, next, refusal, throttle}
}

type faultyTransport struct {
	faults            *Faults
	next              http.RoundTripper
	refusal, throttle Reply
}

func (t *faultyTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		var err error
		body, err = io.ReadAll(req.Body)
		if err = errors.Join(err, req.Body.Close()); err != nil {
			return nil, err
		}
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	var resp *http.Response
	err := t.faults.call(req.Context(), requestName(req, body), func() (accepted bool, err error) {
		resp, err = t.next.RoundTrip(req)
		return err == nil && resp.StatusCode < http.StatusBadRequest, err
	})
	switch {
	case err == nil:
		return resp, nil
	case errors.Is(err, errRefused), errors.Is(err, errBusy):
		return t.refusal.response(req), nil
	case errors.Is(err, errThrottled):
		return t.throttle.response(req), nil
	case resp != nil:
		err = errors.Join(err, resp.Body.Close())
	}
	return nil, err
}

// requestName returns a request's method and path. Some APIs have one path for all
// calls, and name the action elsewhere. For those it returns the action.
func requestName(req *http.Request, body []byte) string {
	form, _ := url.ParseQuery(string(body)) // a body that is no form has no action
	return cmp.Or(form.Get("Action"), req.URL.Query().Get("Action"), req.Header.Get("X-Amz-Target"), req.Method+" "+req.URL.Path)
}

func (r Reply) response(req *http.Request) *http.Response {
	return &http.Response{StatusCode: r.Status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(r.Body)), Request: req}
}

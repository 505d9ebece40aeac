package gcetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/compute/v1"
)

// A failure is an error of the API, sent at once or inside an operation.
type failure struct {
	status  int
	reason  string // when sent at once
	code    string // inside an operation; derived from reason if empty
	message string
}

func fail(status int, reason, format string, args ...any) *failure {
	return &failure{status: status, reason: reason, message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) *failure {
	return fail(http.StatusBadRequest, "badRequest", format, args...)
}

func invalid[T ~string | ~int | ~int64 | ~bool](field string, value T, why string) *failure {
	return fail(http.StatusBadRequest, "invalid", "Invalid value for field '%s': '%v'. %s", field, value, why)
}

func required(field string) *failure {
	return fail(http.StatusBadRequest, "required", "Required field '%s' not specified", field)
}

// oneOf checks an enumeration, which may be left out.
func oneOf(field, value string, allowed ...string) *failure {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return invalid(field, value, "Must be one of "+strings.Join(allowed, ", ")+".")
}

func notFound(path string) *failure {
	f := fail(http.StatusNotFound, "notFound", "The resource '%s' was not found", path)
	f.code = "RESOURCE_NOT_FOUND"
	return f
}

func alreadyExists(path string) *failure {
	f := fail(http.StatusConflict, "alreadyExists", "The resource '%s' already exists", path)
	f.code = "RESOURCE_ALREADY_EXISTS"
	return f
}

func notReady(path string) *failure {
	return fail(http.StatusBadRequest, "resourceNotReady", "The resource '%s' is not ready", path)
}

func diskInUse(disk, user string) *failure {
	return fail(http.StatusBadRequest, "resourceInUseByAnotherResource", "The disk resource '%s' is already being used by '%s'", disk, user)
}

func exhausted(zonePath string) *failure {
	return &failure{
		status:  http.StatusServiceUnavailable,
		code:    "ZONE_RESOURCE_POOL_EXHAUSTED",
		message: "The zone '" + zonePath + "' does not have enough resources available to fulfill the request.  Try a different zone, or try again later.",
	}
}

// checkFingerprint compares the fingerprint of a request with the present one.
func checkFingerprint(what, sent, present string) *failure {
	if sent == present {
		return nil
	}
	if what == "labels" {
		return fail(http.StatusPreconditionFailed, "conditionNotMet", "Labels fingerprint either invalid or resource labels have changed")
	}
	return fail(http.StatusPreconditionFailed, "conditionNotMet", "Supplied fingerprint does not match current %s fingerprint.", what)
}

// body returns f as googleapi.CheckResponse expects it.
func (f *failure) body() []byte {
	domain := "global"
	if f.reason == "rateLimitExceeded" {
		domain = "usageLimits"
	}
	message, _ := json.Marshal(f.message) // a string always marshals
	reason, _ := json.Marshal(f.reason)
	return fmt.Appendf(nil, `{"error":{"code":%d,"message":%[2]s,"errors":[{"message":%[2]s,"domain":%q,"reason":%s}]}}`,
		f.status, message, domain, reason)
}

var wordStart = regexp.MustCompile(`[A-Z]`)

// record puts f in op, and returns its code there.
func (f *failure) record(op *compute.Operation) string {
	code := cmp.Or(f.code, strings.ToUpper(wordStart.ReplaceAllString(f.reason, "_$0")))
	op.HttpErrorStatusCode = int64(f.status)
	op.HttpErrorMessage = strings.ToUpper(http.StatusText(f.status))
	op.Error = &compute.OperationError{Errors: []*compute.OperationErrorErrors{{Code: code, Message: f.message}}}
	return code
}

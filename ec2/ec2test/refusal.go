package ec2test

import (
	"fmt"
	"net/http"
)

// A refusal is an error reply. Handlers check first and change things last,
// so a refused call has no effect.
type refusal struct {
	status        int
	code, message string
}

// refuse ends the handler with an error reply, by a panic that try recovers.
func refuse(code, format string, args ...any) {
	panic(&refusal{statusOf(code), code, fmt.Sprintf(format, args...)})
}

func try(f func()) (refused *refusal) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *refusal:
			refused = p
		default:
			panic(p)
		}
	}()
	f()
	return nil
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

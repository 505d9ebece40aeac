package gce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/strategy"
)

const (
	// requestTimeout bounds one request, so that one that hangs is made again.
	requestTimeout = 25 * time.Second

	// How long to keep trying. Rate quotas are refilled each minute.
	busyLimit   = 5 * time.Minute
	outageLimit = 30 * time.Second
	staleLimit  = time.Minute

	// maxPollErrors is how often an operation may be unreadable before the
	// instance is used without knowing that it has ended.
	maxPollErrors = 4
)

func statusOf(err error) int {
	if e := (*googleapi.Error)(nil); errors.As(err, &e) {
		return e.Code
	}
	return 0
}

func hasReason(err error, reasons ...string) bool {
	var e *googleapi.Error
	return errors.As(err, &e) && slices.ContainsFunc(e.Errors, func(item googleapi.ErrorItem) bool {
		return slices.Contains(reasons, item.Reason)
	})
}

func unlessNotFound(err error) error {
	if statusOf(err) == http.StatusNotFound {
		return nil
	}
	return err
}

// inDoubt reports whether a request that failed may have been carried out.
func inDoubt(err error) bool {
	status := statusOf(err)
	return err != nil && (status == 0 || status >= http.StatusInternalServerError)
}

func isThrottled(err error) bool {
	return statusOf(err) == http.StatusTooManyRequests || hasReason(err, "rateLimitExceeded", "userRateLimitExceeded")
}

var errNoFullAPI = errors.New("the client is no gce.FullAPI")

// denied reports that the caller may not make a read, or that its client lacks it.
func denied(err error) bool {
	return errors.Is(err, errNoFullAPI) || (statusOf(err) == http.StatusForbidden && !isThrottled(err))
}

// retriable marks the errors of a request that are worth repeating it for.
// Google's client never does that by itself.
func retriable(err error) error {
	switch {
	case isThrottled(err), hasReason(err, "resourceNotReady"):
		return strategy.Transient(err, busyLimit)
	case inDoubt(err):
		return strategy.Transient(err, outageLimit)
	}
	return err
}

// fetch makes a request that only reads.
func fetch[V any](ctx context.Context, get func(context.Context) (V, error)) (v V, err error) {
	err = strategy.Wait(ctx, func(ctx context.Context) (_ bool, err error) {
		ctx, cancel := clock.From(ctx).WithTimeout(ctx, requestTimeout)
		defer cancel()
		v, err = get(ctx)
		return true, retriable(err)
	})
	return v, err
}

// A request is one of the writes of an [API].
type request func(context.Context, Write) (*compute.Operation, error)

// with gives a write its argument.
func with[B any](write func(context.Context, Write, B) (*compute.Operation, error), body B) request {
	return func(ctx context.Context, w Write) (*compute.Operation, error) { return write(ctx, w, body) }
}

// withPart gives a write the part that it is about, and its argument.
func withPart[P, B any](write func(context.Context, Write, P, B) (*compute.Operation, error), part P, body B) request {
	return func(ctx context.Context, w Write) (*compute.Operation, error) { return write(ctx, w, part, body) }
}

// write changes the instance, and waits for the operation to end.
func (vm *Instance) write(ctx context.Context, r request) error { return vm.writeTo(ctx, vm.ref, r) }

// writeTo makes a new request if the operation finds a resource not ready: it has then
// done nothing, and the old request's id would only lead to it again.
func (vm *Instance) writeTo(ctx context.Context, target Ref, r request) error {
	return strategy.Wait(ctx, func(ctx context.Context) (bool, error) {
		err := vm.writeOnce(ctx, target, r)
		if hasReason(err, "RESOURCE_NOT_READY") {
			err = strategy.Transient(err, busyLimit)
		}
		return true, err
	})
}

func (vm *Instance) writeOnce(ctx context.Context, target Ref, r request) error {
	if err := vm.finish(ctx); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	op, err := send(ctx, Write{target, uuid.NewString()}, r)
	if err != nil {
		return err
	}
	vm.operation = op
	vm.target = target
	vm.pollErrors = 0
	if err := strategy.Await(ctx, vm.poll); err != nil {
		return fmt.Errorf("waiting for operation %s: %w", op.Name, err)
	}
	return failure(vm.operation)
}

// send makes a request until the API answers it. One that may have arrived is
// seen through even if ctx ends: its operation cannot be cancelled, and only the
// same request id leads to it.
func send(ctx context.Context, w Write, r request) (op *compute.Operation, err error) {
	doubt := false
	attempt := func(ctx context.Context) (_ bool, err error) {
		ctx, cancel := clock.Detach(ctx, requestTimeout)
		defer cancel()
		op, err = r(ctx, w)
		doubt = doubt || inDoubt(err)
		return true, retriable(err)
	}
	err = strategy.Wait(ctx, attempt)
	if err != nil && doubt && ctx.Err() != nil {
		ctx, cancel := clock.Detach(ctx, 2*requestTimeout)
		defer cancel()
		err = strategy.Wait(ctx, attempt)
	}
	return op, err
}

func (vm *Instance) busy() bool { return vm.operation != nil && vm.operation.Status != "DONE" }

// poll reports whether the latest operation has ended. The API holds the request
// until then, or for as long as it likes.
func (vm *Instance) poll(ctx context.Context) (bool, error) {
	if !vm.busy() {
		return true, nil
	}
	held, cancel := clock.From(ctx).WithTimeout(ctx, requestTimeout)
	defer cancel()
	op, err := vm.api.WaitOperation(held, vm.target.named(vm.operation.Name))
	switch {
	case err == nil:
		vm.operation = op
		vm.pollErrors = 0
		return !vm.busy(), nil
	case held.Err() != nil:
		return false, context.Cause(ctx)
	}
	return false, retriable(err)
}

// finish lets an operation end that an earlier call gave up waiting for.
func (vm *Instance) finish(ctx context.Context) error {
	return vm.forgetIfUnreadable(ctx, strategy.Wait(ctx, vm.poll))
}

// forgetIfUnreadable forgets an operation that can never be read, which would otherwise keep
// the machine from being started.
func (vm *Instance) forgetIfUnreadable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	vm.pollErrors++
	if vm.pollErrors < maxPollErrors {
		return err
	}
	vm.operation = nil
	return nil
}

// failure returns the error inside an operation that has ended, in the form of
// one that the API reports at once.
func failure(op *compute.Operation) error {
	if op.Error == nil && op.HttpErrorStatusCode < http.StatusBadRequest {
		return nil
	}
	err := &googleapi.Error{Code: int(op.HttpErrorStatusCode), Message: op.HttpErrorMessage}
	if op.Error != nil {
		var messages []string
		for _, e := range op.Error.Errors {
			err.Errors = append(err.Errors, googleapi.ErrorItem{Reason: e.Code, Message: e.Message})
			messages = append(messages, e.Message)
		}
		err.Message = cmp.Or(strings.Join(messages, " "), err.Message)
	}
	return err
}

// againIfStale marks the error of a write whose fingerprint has gone stale, so that the
// read and the write are both made again.
func againIfStale(err error) error {
	if statusOf(err) == http.StatusPreconditionFailed {
		return strategy.Transient(err, staleLimit)
	}
	return err
}

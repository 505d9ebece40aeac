package strategytest

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// armed returns Faults that give the first call a fault, and the context that their
// Ctrl-C ends.
func armed(t *testing.T, kind faultKind) (*Faults, context.Context) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	f := &Faults{isWrite: newCallSorter(nil, nil).isWrite, cancel: cancel}
	f.arm([]fault{{call: 0, kind: kind}})
	return f, ctx
}

func TestASlowOperationRefusesWritesUntilItEnds(t *testing.T) {
	for _, tt := range []struct {
		kind        faultKind
		reply, stop error
	}{
		{slow, nil, nil},
		{slowCancelled, nil, context.Canceled},
		{slowReplyLost, errReplyLost, nil},
	} {
		t.Run(string(tt.kind), func(t *testing.T) {
			f, update := armed(t, tt.kind)
			var reached []string
			call := func(ctx context.Context, name string) error {
				return f.Call(ctx, name, func() error { reached = append(reached, name); return nil })
			}
			assert.Equal(t, tt.reply, call(update, "resize"))
			assert.Equal(t, tt.stop, update.Err())

			recovery := t.Context()
			require.NoError(t, f.clock.Sleep(recovery, 44*time.Second))
			assert.ErrorIs(t, call(recovery, "undo"), errBusy)
			assert.NoError(t, call(recovery, "get"))
			require.NoError(t, f.clock.Sleep(recovery, time.Second))
			assert.NoError(t, call(recovery, "start"))
			assert.Equal(t, []string{"resize", "get", "start"}, reached)
		})
	}
}

func TestAWriteThatTheFakeRefusesIsNotSlow(t *testing.T) {
	f, ctx := armed(t, slow)
	soldOut := errors.New("sold out")
	assert.ErrorIs(t, f.Call(ctx, "resize", func() error { return soldOut }), soldOut)
	assert.NoError(t, f.Call(ctx, "start", func() error { return nil }))
}

// A statusTransport answers every request with one status.
type statusTransport int

func (status statusTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	return Reply{Status: int(status)}.response(req), nil
}

func TestTransportAnswersForABusyCloud(t *testing.T) {
	for _, tt := range []struct {
		reason                 string
		fake, secondWriteGiven int
	}{
		{"an accepted write is slow", http.StatusAccepted, http.StatusUnprocessableEntity},
		{"a refused write is not", http.StatusForbidden, http.StatusForbidden},
	} {
		t.Run(tt.reason, func(t *testing.T) {
			f, ctx := armed(t, slow)
			transport := f.Transport(statusTransport(tt.fake), Reply{Status: http.StatusUnprocessableEntity}, Reply{Status: http.StatusTooManyRequests})
			send := func(method string) int {
				req, err := http.NewRequestWithContext(ctx, method, "http://127.0.0.1/droplets/1/actions", nil)
				require.NoError(t, err)
				resp, err := transport.RoundTrip(req)
				require.NoError(t, err)
				defer resp.Body.Close()
				return resp.StatusCode
			}
			assert.Equal(t, tt.fake, send(http.MethodPost))
			assert.Equal(t, tt.fake, send(http.MethodGet))
			assert.Equal(t, tt.secondWriteGiven, send(http.MethodPost))
		})
	}
}

func TestOnlyALaterAcceptedWriteIsSlowInAPair(t *testing.T) {
	calls := []loggedCall{
		{name: "stop", isWrite: true},
		{name: "resize", isWrite: true},
		{name: "get"},
		{name: "undo", isWrite: true, metBusy: true},
		{name: "undo", isWrite: true},
	}
	first := fault{1, "resize", slowCancelled}
	want := [][]fault{ // with no second Ctrl-C
		{first, {4, "undo", slow}},
		{first, {4, "undo", slowReplyLost}},
	}
	assert.Equal(t, want, withOneMore([]fault{first}, calls, slowKinds))
}

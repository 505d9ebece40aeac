package strategy_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/inplace/inplace/strategy"
)

// A sharedVM changes state at once, runs on the real clock, and is safe for
// concurrent use.
type sharedVM struct {
	mu      sync.Mutex
	stopped bool
	log     []string
	before  func(call string) // runs unlocked, and ignores every context
}

func (m *sharedVM) call(name string, effect func()) {
	if m.before != nil {
		m.before(name)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log = append(m.log, name)
	effect()
}

func (m *sharedVM) history() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]string(nil), m.log...)
}

func (m *sharedVM) Power(context.Context) (strategy.Power, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped {
		return strategy.Stopped, nil
	}
	return strategy.Running, nil
}

func (m *sharedVM) SetPower(_ context.Context, to strategy.Power) error {
	m.call(string(to), func() { m.stopped = to == strategy.Stopped })
	return nil
}

func sharedPlanner() strategy.Planner[*sharedVM] {
	resize := func(_ context.Context, m *sharedVM, cs strategy.Changes) error {
		m.call("resize to "+dropletSize.New(cs), func() {})
		dropletName.Changed(cs) // a call that was given up on may still read its changes
		return nil
	}
	return strategy.Planner[*sharedVM]{
		Table: strategy.Table{Noun: "server", Rules: []strategy.Rule{strategy.On("size").Stop("resizing"), strategy.On("name").None()}},
		Steps: []strategy.Step[*sharedVM]{{Name: "resize", For: []string{"size"}, Do: resize, Undo: strategy.Reverse(resize)}},
	}
}

func TestACallThatIgnoresItsContextIsGivenUpOn(t *testing.T) {
	for _, tt := range []struct {
		hangs, says string
		log         []string
	}{
		{"resize to large", "the outcome of resize is unknown", []string{"stopped", "running"}},
		{"stopped", "the outcome of the request to change the power state is unknown", []string{"running"}},
	} {
		t.Run(tt.hangs, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			m := &sharedVM{before: func(call string) {
				if call == tt.hangs {
					cancel()
					<-t.Context().Done()
				}
			}}
			p := sharedPlanner()
			p.RecoveryTimeout = 2 * time.Second
			res, err := updateTo(ctx, t, p, m, smallDroplet, largeDroplet)
			require.ErrorIs(t, err, context.Canceled)
			assert.ErrorContains(t, err, tt.says)
			assert.Equal(t, tt.log, m.history())
			assert.Equal(t, strategy.Running, res.Power)
			assert.Equal(t, []string{"size"}, res.Pending)
		})
	}
}

// pastTheGrace outlasts the half second that a call gets after its context has ended,
// when the recovery timeout is ten seconds.
const pastTheGrace = 750 * time.Millisecond

func TestACallThatEndsLateIsWaitedForAndUndone(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := &sharedVM{before: func(call string) {
		if call == "resize to large" {
			cancel()
			time.Sleep(pastTheGrace)
		}
	}}
	p := sharedPlanner()
	p.RecoveryTimeout = 10 * time.Second
	_, err := updateTo(ctx, t, p, m, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "undone: resize")
	assert.Equal(t, []string{"stopped", "resize to large", "resize to small", "running"}, m.history())
}

func TestAStartThatEndsLateCommitsTheSteps(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := &sharedVM{before: func(call string) {
		if call == "running" && ctx.Err() == nil {
			cancel()
			time.Sleep(3 * pastTheGrace) // and past the lag of a read
		}
	}}
	p := sharedPlanner()
	p.RecoveryTimeout = 10 * time.Second
	res, err := updateTo(ctx, t, p, m, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "kept: resize")
	assert.Empty(t, res.Pending)
	assert.Equal(t, []string{"stopped", "resize to large", "running"}, m.history())
}

func TestARejectionThatComesLateIsNotUndone(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := sharedPlanner()
	p.RecoveryTimeout = 10 * time.Second
	p.Steps[0].Do = func(context.Context, *sharedVM, strategy.Changes) error {
		cancel()
		time.Sleep(pastTheGrace)
		return strategy.Rejected(errVMRefused)
	}
	m := new(sharedVM)
	_, err := updateTo(ctx, t, p, m, smallDroplet, largeDroplet)
	require.ErrorIs(t, err, errVMRefused)
	assert.Equal(t, []string{"stopped", "running"}, m.history())
}

// A muteVM answers no read while it is stopped, and ignores the read's context.
type muteVM struct {
	sharedVM
	testEnded <-chan struct{}
}

func (m *muteVM) Power(ctx context.Context) (strategy.Power, error) {
	power, err := m.sharedVM.Power(ctx)
	if power == strategy.Stopped {
		<-m.testEnded
	}
	return power, err
}

func TestAReadThatNeverReturnsDoesNotKeepTheStartFromBeingTried(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := &muteVM{testEnded: t.Context().Done()}
	m.before = func(string) { cancel() }
	resize := func(context.Context, *muteVM, strategy.Changes) error { return nil }
	p := strategy.Planner[*muteVM]{
		Table:           sharedPlanner().Table,
		Steps:           []strategy.Step[*muteVM]{{Name: "resize", For: []string{"size"}, Do: resize}},
		RecoveryTimeout: 300 * time.Millisecond,
	}
	_, err := updateTo(ctx, t, p, m, smallDroplet, largeDroplet)
	require.ErrorIs(t, err, context.Canceled)
	assert.Contains(t, m.history(), "running")
}

func TestAStepThatEndsItsGoroutineFails(t *testing.T) {
	m := &sharedVM{before: func(call string) {
		if call == "resize to large" {
			runtime.Goexit()
		}
	}}
	_, err := updateTo(t.Context(), t, sharedPlanner(), m, smallDroplet, largeDroplet)
	assert.ErrorContains(t, err, "ended its goroutine")
	assert.Equal(t, []string{"stopped", "resize to small", "running"}, m.history())
}

func TestUpdatesOfOneMachineTakeTurns(t *testing.T) {
	byMachine := func(*sharedVM) string { return "the machine" }
	for name, tt := range map[string]struct {
		key      func(*sharedVM) string
		secondID string
		waits    bool
	}{
		"one id":              {secondID: "a", waits: true},
		"two ids":             {secondID: "b"},
		"two ids and one key": {key: byMachine, secondID: "b", waits: true},
		"an empty key":        {key: func(*sharedVM) string { return "" }, secondID: "a"},
	} {
		t.Run(name, func(t *testing.T) {
			update := func(ctx context.Context, m *sharedVM, id, size string) error {
				p := sharedPlanner()
				p.MachineKey = tt.key
				u, err := p.Bind(strategy.ShapeOf[dropletSpec]())
				if err != nil {
					return err
				}
				req := strategy.Between(smallDroplet, dropletSpec{Size: size})
				req.ID = id
				dec, err := u.Decide(ctx, req)
				if err == nil {
					_, err = u.Update(ctx, m, dec)
				}
				return err
			}
			inside, resume := make(chan struct{}), make(chan struct{})
			m := &sharedVM{before: func(call string) {
				if call == "resize to first" {
					close(inside)
					<-resume
				}
			}}
			ended := make(chan error)
			go func() { ended <- update(t.Context(), m, "a", "first") }()
			<-inside

			if !tt.waits {
				assert.NoError(t, update(t.Context(), m, tt.secondID, "second"))
				close(resume)
				assert.NoError(t, <-ended)
				return
			}
			impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			assert.ErrorContains(t, update(impatient, m, tt.secondID, "never"), "waiting for another update of the same machine")
			go func() { ended <- update(t.Context(), m, tt.secondID, "second") }()
			close(resume)
			assert.NoError(t, <-ended)
			assert.NoError(t, <-ended)
			assert.Equal(t, []string{"stopped", "resize to first", "running", "stopped", "resize to second", "running"}, m.history())
		})
	}
}

func TestAStepMayUpdateItsOwnMachine(t *testing.T) {
	p := sharedPlanner()
	p.Steps[0].Do = func(ctx context.Context, m *sharedVM, _ strategy.Changes) error {
		_, err := updateTo(ctx, t, sharedPlanner(), m, smallDroplet, largeDroplet)
		return err
	}
	m := new(sharedVM)
	_, err := updateTo(t.Context(), t, p, m, smallDroplet, largeDroplet)
	require.NoError(t, err)
	assert.Equal(t, []string{"stopped", "resize to large", "running"}, m.history())
}

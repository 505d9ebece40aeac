package binary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/inplace/inplace/internal/engine"
)

// A Server is an [engine.Server] that is a provider's executable. If that crashes or
// hangs, the call returns an [*engine.Crash], and the next call starts it again and
// configures it as before. It is not safe for concurrent use.
type Server struct {
	lifetime context.Context
	path     string
	timeout  time.Duration

	process       *process
	configuration *tfprotov6.ConfigureProviderRequest
	// grace is how long a call whose context has ended may take to answer. See [Server.Patiently].
	grace time.Duration
	// needsNoSchema says that the provider works without being asked for its schema first.
	needsNoSchema bool
}

// New returns a server that starts at its first call, and allows each call the timeout.
// The provider is killed when ctx ends.
func New(ctx context.Context, path string, timeout time.Duration) *Server {
	return &Server{lifetime: ctx, path: path, timeout: timeout}
}

// Another returns a server for a process of its own, which is configured as s is.
func (s Server) Another() *Server {
	s.process = nil
	return &s
}

// Patiently makes a call whose context ends ask the provider to stop, as a Ctrl-C does, and
// wait this long for its answer. That may hold the only record of what an apply has made.
func (s *Server) Patiently(grace time.Duration) { s.grace = grace }

// Close returns when the provider is gone.
func (s *Server) Close() {
	if s.process != nil {
		s.process.stop()
		s.process = nil
	}
}

// shortestStart is the least time that a provider gets to start and give its schema.
const shortestStart = time.Minute

func (s *Server) start(ctx context.Context) (err error) {
	if s.process, err = start(s.lifetime, s.path, max(s.timeout, shortestStart)); err != nil || s.configuration == nil {
		return cmp.Or(ctx.Err(), err)
	}
	if !s.needsNoSchema {
		if _, err := s.GetProviderSchema(ctx, nil); err != nil {
			return err
		}
	}
	resp, err := s.ConfigureProvider(ctx, s.configuration)
	if err != nil {
		return err
	}
	for _, d := range resp.Diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			s.Close()
			return errors.New(d.Summary)
		}
	}
	return nil
}

// A method is a call of the protocol, under the names that each version gives it.
type method struct{ rpc5, rpc6, message5, message6 string }

func named(name string) method { return method{name, name, name, name} }

var (
	getSchema        = method{"GetSchema", "GetProviderSchema", "GetProviderSchema", "GetProviderSchema"}
	validateProvider = method{"PrepareProviderConfig", "ValidateProviderConfig", "PrepareProviderConfig", "ValidateProviderConfig"}
	configure        = method{"Configure", "ConfigureProvider", "Configure", "ConfigureProvider"}
	validateResource = method{"ValidateResourceTypeConfig", "ValidateResourceConfig", "ValidateResourceTypeConfig", "ValidateResourceConfig"}
)

// call makes one call, whose request fill writes.
func (s *Server) call(ctx context.Context, m method, fill func(request message)) (message, error) {
	if err := ctx.Err(); err != nil {
		return message{}, err
	}
	if s.process == nil {
		if err := s.start(ctx); err != nil {
			// Whatever the cause, it is no crash of this call.
			return message{}, fmt.Errorf("%w: %s", engine.ErrNoServer, err.Error())
		}
	}
	p := s.process
	rpc, name := m.rpc6, m.message6
	if p.protocol == 5 {
		rpc, name = m.rpc5, m.message5
	}
	request := newMessage(p.protocol, name+".Request")
	response := newMessage(p.protocol, name+".Response")
	fill(request)

	timeout := s.timeout
	if m == getSchema {
		timeout = max(timeout, shortestStart)
	}
	// A deadline would reach the provider, and it might answer with an error of its own.
	limited, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer time.AfterFunc(timeout, cancel).Stop()
	grace := s.grace
	running := context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, cancel)
		if grace > 0 {
			p.askToStop(limited)
		}
	})
	err := p.invoke(limited, rpc, request, response)
	if !running() && grace > 0 {
		s.Close() // a provider that was asked to stop may never work again
	}
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return message{}, ctx.Err()
	case limited.Err() != nil:
		s.Close()
		return message{}, &engine.Crash{Hung: true, Cause: fmt.Sprintf("no answer in %v", timeout)}
	case status.Code(err) == codes.Unavailable:
		s.Close()
		return message{}, cmp.Or(p.lastWords.crash(), &engine.Crash{Cause: "it exits with no message"})
	}
	return message{}, errors.New(status.Convert(err).Message())
}

package strategytest

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/inplace/inplace/internal/engine"
)

// recovering makes a server in this process behave as one in a process of its own would: a
// panic is a crash, and a call that outlasts its context is given up.
type recovering struct{ engine.Server }

func (s recovering) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return apart(ctx, s.Server.ValidateResourceConfig, req)
}

func (s recovering) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return apart(ctx, s.Server.PlanResourceChange, req)
}

func (s recovering) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return apart(ctx, s.Server.ApplyResourceChange, req)
}

func (s recovering) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return apart(ctx, s.Server.ReadResource, req)
}

func (s recovering) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return apart(ctx, s.Server.ImportResourceState, req)
}

// lastChance is how long a call gets to answer once its context has ended.
const lastChance = 2 * time.Second

func apart[Request, Response any](ctx context.Context, call func(context.Context, *Request) (*Response, error), req *Request) (*Response, error) {
	type answer struct {
		resp *Response
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		var a answer
		defer func() { answered <- a }()
		defer asCrash(&a.err)
		a.resp, a.err = call(ctx, req)
	}()
	select {
	case a := <-answered:
		return a.resp, a.err
	case <-ctx.Done():
	}
	select {
	case a := <-answered:
		return a.resp, a.err
	case <-time.After(lastChance):
		return nil, ctx.Err()
	}
}

func asCrash(err *error) {
	if v := recover(); v != nil {
		_, belowThePanic, _ := strings.Cut(string(debug.Stack()), "\npanic(")
		*err = engine.CrashOf(fmt.Sprintf("panic: %v\npanic(%s", v, belowThePanic))
	}
}

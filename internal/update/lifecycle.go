package update

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// A Request is one update of one resource, as an adapter describes it.
type Request struct {
	decide.Request
	Host Host

	// Changed lists the top-level attributes that the host sees a change in.
	Changed []string
	// MadeUnknown lists the top-level attributes that the plan made unknown on
	// purpose. That is one way for a provider to ask for an update.
	MadeUnknown []string

	// Timeout bounds the steps and the resource's own update together.
	// ReadTimeout is the resource's own limit for a read.
	Timeout, ReadTimeout time.Duration
}

// Update carries out an update with the strategy's planner, and leaves in the
// host's state what the cloud has. No diagnostic quotes a sensitive value.
func (s Strategy) Update(ctx context.Context, req Request) Diagnostics {
	req.Applying = true
	req.HostRanFlags = true // in the plan, which was for an update
	diags, pending, release := s.change(ctx, req)
	defer release() // after the read, which must not see the next update's stop
	if !diags.HasError() {
		pending = nil
	}
	diags = append(diags, req.Host.Save(pending)...)
	diags = append(diags, read(ctx, req)...)
	return redact(diags, s.Table.Compare(req.Input))
}

// change takes the machine's turn, and runs the steps and then the resource's own
// update. It returns the top-level attributes that must keep their old values if
// that failed, and the function that ends the turn.
func (s Strategy) change(ctx context.Context, req Request) (diags Diagnostics, pending []string, release func()) {
	ctx, cancel := clock.From(ctx).WithTimeout(ctx, req.Timeout)
	defer cancel()
	release = func() {}

	// Terraform applies in a new process, so the update is decided again.
	decision, err := s.Table.Decide(ctx, req.Request)
	if err != nil {
		return Diagnose(err), req.Changed, release
	}
	jobs, err := s.Planner.jobs(decision)
	if err != nil {
		return Diagnose(err), req.Changed, release
	}
	for _, j := range jobs {
		j.changes.Host = req.Host
	}
	result := untouched(decision)
	machine, err := s.Planner.open(ctx, Changes{Resource: decision.Resource, Host: req.Host})
	if err == nil {
		ctx, release, err = s.Planner.begin(ctx, machine, decision)
	}
	if err == nil {
		result, err = s.Planner.update(ctx, machine, decision, jobs)
	}
	diags = Diagnose(err)
	for _, warning := range result.Warnings {
		diags = append(diags, Diagnostic{Warning: true, Summary: warning.Error()})
	}
	rest := unstepped(req, decision, jobs)
	if err == nil && len(rest) > 0 && s.Planner.spec.HasOwnUpdate {
		diags = append(diags, guarded(ctx, req.Host.Update)...)
	}
	return diags, slices.Concat(result.Pending, rest), release
}

func (p *Planner) open(ctx context.Context, resource Changes) (Machine, error) {
	return fetch(ctx, newCaller(p.spec.RecoveryTimeout), func(ctx context.Context) (Machine, error) { return p.spec.Open(ctx, resource) })
}

// unstepped returns the top-level attributes with a change that no step looks
// after.
func unstepped(req Request, decision *decide.Decision, jobs []*job) []string {
	hasStep := map[*tree.Diff]bool{}
	for _, j := range jobs {
		for _, value := range j.changes.Values {
			hasStep[value] = true
		}
	}
	allStepped := map[*tree.Node]bool{}
	for _, value := range decision.Values {
		top := value.Node.Top()
		if soFar, seen := allStepped[top]; soFar || !seen {
			allStepped[top] = hasStep[value.Diff]
		}
	}
	table := decision.Table
	names := slices.Concat(req.Changed, req.MadeUnknown)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		n := table.Root.Field(name)
		if n == nil {
			return false // it was added after binding, so no step knows of it
		}
		ours := n == table.Recovery || n == table.Actual || decision.Recomputes(n)
		return allStepped[n] || n == table.Desired || (ours && slices.Contains(req.MadeUnknown, name))
	})
}

// read refreshes the new state, even after a timeout or a Ctrl-C. It returns the
// diagnostics of the last attempt.
func read(ctx context.Context, req Request) (diags Diagnostics) {
	reading := newBudget(ctx, 2*max(req.ReadTimeout, callTimeout)) // a whole timeout for the first attempt
	_ = reading.insist(ctx, attempts, func(ctx context.Context) error {
		if diags = guarded(ctx, req.Host.Read); diags.HasError() {
			return errors.New("try again")
		}
		return nil
	})
	return diags
}

// guarded turns a panic in one of the resource's own functions into a diagnostic.
func guarded(ctx context.Context, f func(context.Context) Diagnostics) Diagnostics {
	diags, err := guard.Value(func() Diagnostics { return f(ctx) })
	return append(diags, Diagnose(err)...)
}

// redact cuts sensitive values out: the resource's own Read and Update quote the
// cloud too. A diagnostic that had one also loses its location, for which
// Terraform would print the source line.
func redact(diags Diagnostics, resource *tree.Diff) Diagnostics {
	for i, d := range diags {
		summary, detail := resource.Redact(d.Summary), resource.Redact(d.Detail)
		if summary != d.Summary || detail != d.Detail {
			diags[i] = Diagnostic{Warning: d.Warning, Summary: summary, Detail: detail}
		}
	}
	return diags
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// ErrInconsistentPlan is wrapped by the error for a plan that came out
// differently when it was made again at apply.
var ErrInconsistentPlan = errors.New("provider produced inconsistent final plan")

// An Inconsistency is the error for an apply whose result Terraform would reject.
type Inconsistency struct {
	// Paths are where the result is not as planned. There are none if it is all of it.
	Paths []string
	text  string
}

func (e *Inconsistency) Error() string { return e.text }

// A Result is the outcome of an apply.
type Result struct {
	// Plan is the plan that the user approved.
	Plan Plan
	// State is what Terraform saves, after an error too.
	State State
	// Diagnostics are those of the apply, which plans again.
	Diagnostics Diagnostics
}

// Run refreshes, plans and applies, like "terraform apply".
func (r *Resource) Run(ctx context.Context, prior State, config string) (Result, error) {
	p, err := r.RefreshAndPlan(ctx, prior, config)
	if err != nil {
		return Result{Plan: p, State: prior}, err
	}
	return r.Apply(ctx, p)
}

// Apply carries out a plan whose config has no unknown value.
func (r *Resource) Apply(ctx context.Context, p Plan) (Result, error) {
	return r.ApplyKnown(ctx, p, p.Config)
}

// ApplyKnown carries out a plan, given its config with every value now known.
// Like Terraform it plans again first, and fails with [ErrInconsistentPlan] if
// the action or a known value changed. A replacement destroys, then creates.
func (r *Resource) ApplyKnown(ctx context.Context, p Plan, config cty.Value) (Result, error) {
	res := Result{Plan: p, State: p.Prior}
	want := p.Action
	switch {
	case p.Action == "":
		return res, errors.New("cannot apply a plan that failed")
	case p.Action == NoOp:
		return res, nil
	case !config.IsWhollyKnown():
		return res, errors.New("the config still has unknown values: give their final values to ApplyKnown")
	case p.Action == Replace:
		if err := r.destroy(ctx, &res); err != nil {
			return res, err
		}
		want = Create
	}

	final, err := r.Plan(ctx, res.State, config)
	res.Diagnostics = append(res.Diagnostics, final.Diagnostics...)
	if err != nil {
		return res, err
	}
	if final.Action != want && final.Action != NoOp {
		return res, fmt.Errorf("%w: %s became %s", ErrInconsistentPlan, want, final.Action)
	}
	if paths := broken(p.Planned, final.Planned); len(paths) > 0 {
		return res, fmt.Errorf("%w: %s changed", ErrInconsistentPlan, strings.Join(paths, ", "))
	}
	if final.Action == NoOp {
		return res, nil
	}
	err = r.applyOnce(ctx, &res, final)
	res.State.Tainted = err != nil && want == Create && res.State.Exists()
	return res, err
}

// Destroy deletes the resource.
func (r *Resource) Destroy(ctx context.Context, s State) (Result, error) {
	res := Result{Plan: Plan{Action: NoOp, Prior: s}, State: s}
	if !s.Exists() {
		return res, nil
	}
	res.Plan.Action = Delete
	err := r.destroy(ctx, &res)
	return res, err
}

func (r *Resource) destroy(ctx context.Context, res *Result) error {
	return r.applyOnce(ctx, res, Plan{private: res.State.Private, identity: res.State.identity})
}

// applyOnce makes one ApplyResourceChange call and stores its result in res.
func (r *Resource) applyOnce(ctx context.Context, res *Result, p Plan) error {
	resp, err := r.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName:        r.typeName,
		PriorState:      r.block.encode(res.State.Value),
		PlannedState:    r.block.encode(p.Planned),
		Config:          r.block.encode(p.Config),
		PlannedPrivate:  p.private,
		PlannedIdentity: p.identity,
	})
	if err != nil {
		return err
	}
	diags := diagnostics(resp.Diagnostics)
	res.Diagnostics = append(res.Diagnostics, diags...)
	failure := diags.Err()
	v, err := r.block.decode(resp.NewState)
	if err != nil {
		return errors.Join(failure, err)
	}
	if failure != nil && v.IsNull() {
		return failure // Terraform takes it that nothing happened.
	}
	res.State = State{Value: cty.UnknownAsNull(v), Private: resp.Private, identity: resp.NewIdentity}
	switch {
	case failure != nil:
		return failure
	case !v.IsWhollyKnown():
		return &Inconsistency{differences(res.State.Value, v, "", same), "provider returned an unknown value after apply"}
	case v.IsNull() != p.Planned.IsNull():
		return &Inconsistency{nil, "provider produced inconsistent result after apply: the resource's existence is not as planned"}
	case !resp.UnsafeToUseLegacyTypeSystem: //nolint:staticcheck // Terraform reads it, so we do.
		if paths := broken(p.Planned, v); len(paths) > 0 {
			return &Inconsistency{paths, "provider produced inconsistent result after apply: " + strings.Join(paths, ", ") + " is not as planned"}
		}
	}
	return nil
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// An Action is what Terraform plans to do with a resource.
type Action string

// The actions. A plan that failed has the empty Action.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// ErrInvalidConfig is wrapped by the error for a config that does not fit the
// schema or fails validation, and so was never planned.
var ErrInvalidConfig = errors.New("invalid config")

// A Plan is the planned change of one resource.
type Plan struct {
	Action Action
	Prior  State
	Config cty.Value
	// Planned is the value that Terraform shows: for a replacement, that of
	// the new resource.
	Planned cty.Value
	// Changed holds the sorted paths at which the provider's first answer
	// differs from the prior state, counting a null that the SDK turns into
	// a zero value inside a changed block. It is empty for a create.
	Changed []string
	// Replace holds the sorted paths that force replacement.
	Replace     []string
	Diagnostics Diagnostics

	private  []byte
	identity *tfprotov5.ResourceIdentityData
}

// Get returns the planned value at a path such as "disk.0.size".
func (p Plan) Get(path string) cty.Value { return Get(p.Planned, path) }

// PlanText plans a config against the state of an existing resource, both
// given as text. It does not refresh.
func (r *Resource) PlanText(ctx context.Context, state, config string) (Plan, error) {
	prior, err := r.State(state)
	if err != nil {
		return Plan{}, err
	}
	v, err := r.Config(config)
	if err != nil {
		return Plan{}, err
	}
	return r.Plan(ctx, prior, v)
}

// RefreshAndPlan reads the resource and then plans, like "terraform plan".
func (r *Resource) RefreshAndPlan(ctx context.Context, prior State, config string) (Plan, error) {
	v, err := r.Config(config)
	if err != nil {
		return Plan{Prior: prior}, err
	}
	if prior, err = r.Read(ctx, prior); err != nil {
		return Plan{Prior: prior}, err
	}
	return r.Plan(ctx, prior, v)
}

// Plan validates a config and plans it, without a refresh. A replacement is
// planned a second time with no prior state, as Terraform does. On an error
// the plan still holds its diagnostics.
func (r *Resource) Plan(ctx context.Context, prior State, config cty.Value) (Plan, error) {
	p := Plan{Prior: prior}
	if err := r.validate(ctx, &p, config); err != nil {
		return p, fmt.Errorf("%w: %w", ErrInvalidConfig, err)
	}
	if prior.Tainted {
		prior = State{}
	}
	requiresReplace, diags, err := r.planOnce(ctx, &p, prior)
	p.Diagnostics = append(p.Diagnostics, diags...)
	if err != nil {
		return p, err
	}
	if !prior.Exists() {
		p.Action = Create
		if p.Prior.Exists() {
			p.Action = Replace
		}
		return p, nil
	}

	p.Changed = differences(prior.Value, p.Planned, "", same)
	for _, path := range requiresReplace {
		before, hadBefore := lookup(prior.Value, path)
		after, hasAfter := lookup(p.Planned, path)
		if !hadBefore && !hasAfter {
			return p, fmt.Errorf("provider produced invalid plan: %s forces replacement but does not exist", strings.Join(path, "."))
		}
		if !same(before, after) {
			p.Replace = append(p.Replace, strings.Join(path, "."))
		}
	}
	slices.Sort(p.Replace)
	p.Replace = slices.Compact(p.Replace)

	switch {
	case len(p.Changed) == 0:
		p.Action = NoOp
	case len(p.Replace) == 0:
		p.Action = Update
	default:
		// Terraform drops the warnings of a second call that succeeds.
		if _, diags, err := r.planOnce(ctx, &p, State{Private: p.private}); err != nil {
			p.Diagnostics = append(p.Diagnostics, diags...)
			return p, err
		}
		p.Action = Replace
	}
	return p, nil
}

// validate sets p.Config.
func (r *Resource) validate(ctx context.Context, p *Plan, config cty.Value) (err error) {
	if !present(config) {
		return errors.New("want an object")
	}
	if p.Config, err = r.block.conform(config, asConfig, ""); err != nil {
		return err
	}
	if err := r.block.check(p.Config, ""); err != nil {
		return err
	}
	resp, err := r.server.ValidateResourceTypeConfig(ctx, &tfprotov5.ValidateResourceTypeConfigRequest{
		TypeName:           r.typeName,
		Config:             r.block.encode(p.Config),
		ClientCapabilities: &tfprotov5.ValidateResourceTypeConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err != nil {
		return err
	}
	p.Diagnostics = diagnostics(resp.Diagnostics)
	return p.Diagnostics.Err()
}

// planOnce makes one PlanResourceChange call and stores its result in p.
func (r *Resource) planOnce(ctx context.Context, p *Plan, prior State) (requiresReplace [][]string, diags Diagnostics, err error) {
	resp, err := r.server.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
		TypeName:         r.typeName,
		PriorState:       r.block.encode(prior.Value),
		ProposedNewState: r.block.encode(r.block.propose(prior.Value, p.Config)),
		Config:           r.block.encode(p.Config),
		PriorPrivate:     prior.Private,
		PriorIdentity:    prior.identity,
	})
	if err != nil {
		return nil, nil, err
	}
	diags = diagnostics(resp.Diagnostics)
	if err := diags.Err(); err != nil {
		return nil, diags, err
	}
	if p.Planned, err = r.block.decode(resp.PlannedState); err != nil {
		return nil, diags, err
	}
	if !resp.UnsafeToUseLegacyTypeSystem { //nolint:staticcheck // Terraform reads it, so we do.
		if paths := r.block.invalid(prior.Value, p.Config, p.Planned, ""); len(paths) > 0 {
			return nil, diags, fmt.Errorf("provider produced invalid plan: %s matches neither config nor state", strings.Join(paths, ", "))
		}
	}
	p.private, p.identity = resp.PlannedPrivate, resp.PlannedIdentity
	for _, path := range resp.RequiresReplace {
		requiresReplace = append(requiresReplace, steps(path))
	}
	return requiresReplace, diags, nil
}

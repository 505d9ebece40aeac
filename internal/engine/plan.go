package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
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

// ErrInvalidPlan is wrapped by the error for a plan that Terraform would reject.
var ErrInvalidPlan = errors.New("provider produced invalid plan")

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
	// Legacy says that the answer came from SDK v2, whose values Terraform does not check.
	Legacy bool

	private  []byte
	identity *tfprotov6.ResourceIdentityData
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
	config, warnings, err := r.Validate(ctx, config)
	if err != nil {
		return Plan{Prior: prior, Config: config, Diagnostics: warnings}, err
	}
	p, err := r.Answer(ctx, prior, config)
	p.Diagnostics = append(warnings, p.Diagnostics...)
	if err != nil || len(p.Replace) == 0 {
		return p, err
	}
	// Terraform drops the warnings of a second call that succeeds.
	if _, diags, err := r.planOnce(ctx, &p, State{Private: p.private}); err != nil {
		p.Action = ""
		p.Diagnostics = append(p.Diagnostics, diags...)
		return p, err
	}
	return p, nil
}

// Answer returns the provider's first answer for a config of the resource's own type.
// It does not validate, and does not plan the new resource of a replacement.
func (r *Resource) Answer(ctx context.Context, prior State, config cty.Value) (Plan, error) {
	p := Plan{Prior: prior, Config: config}
	if prior.Tainted {
		prior = State{}
	}
	requiresReplace, diags, err := r.planOnce(ctx, &p, prior)
	p.Diagnostics = diags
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
			return p, fmt.Errorf("%w: %s forces replacement but does not exist", ErrInvalidPlan, strings.Join(path, "."))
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
		p.Action = Replace
	}
	return p, nil
}

// Validate makes Terraform's checks and the provider's on a config, and returns it as a
// value of the resource's type. An error wraps [ErrInvalidConfig], unless the call failed.
func (r *Resource) Validate(ctx context.Context, config cty.Value) (cty.Value, Diagnostics, error) {
	if !present(config) {
		return config, nil, fmt.Errorf("%w: want an object", ErrInvalidConfig)
	}
	config, err := r.block.conform(config, asConfig, "")
	if err == nil {
		err = r.block.check(config, "")
	}
	if err != nil {
		return config, nil, fmt.Errorf("%w: %w", ErrInvalidConfig, err)
	}
	resp, err := r.server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName:           r.typeName,
		Config:             r.block.encode(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err != nil {
		return config, nil, err
	}
	diags := diagnostics(resp.Diagnostics)
	if err := diags.Err(); err != nil {
		return config, diags, fmt.Errorf("%w: %w", ErrInvalidConfig, err)
	}
	return config, diags, nil
}

// planOnce makes one PlanResourceChange call and stores its result in p.
func (r *Resource) planOnce(ctx context.Context, p *Plan, prior State) (requiresReplace [][]string, diags Diagnostics, err error) {
	resp, err := r.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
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
	p.Legacy = resp.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Terraform reads it, so we do.
	if !p.Legacy {
		if paths := r.block.invalid(prior.Value, p.Config, p.Planned, ""); len(paths) > 0 {
			return nil, diags, fmt.Errorf("%w: %s matches neither config nor state", ErrInvalidPlan, strings.Join(paths, ", "))
		}
	}
	p.private, p.identity = resp.PlannedPrivate, resp.PlannedIdentity
	for _, path := range resp.RequiresReplace {
		requiresReplace = append(requiresReplace, steps(path))
	}
	return requiresReplace, diags, nil
}

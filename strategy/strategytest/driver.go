package strategytest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/strategy"
)

// A Driver plans changes to any resource as Terraform would. For a resource with no
// table, an update counts as Live and an error in the plan as Refuse.
//
// States and configs are the body of a resource block. In a config the bare
// word unknown is a value that is known only after apply, and jsonencode is the
// one function. A state holds values as stored, after any StateFunc; where it
// is silent it has the schema's defaults and the id "test".
type Driver struct {
	// Resource is an SDK v2 resource. It is served through [strategy.Wrap].
	Resource *schema.Resource
	// Meta is handed to the resource's functions. Unless a change is applied,
	// CustomizeDiff is the only one of them that runs.
	Meta any
	// Base has the top-level attributes and blocks that every state and config
	// has unless it sets them itself. Its id and computed-only attributes go
	// to states alone, and its write-only ones to configs alone. A state gets
	// its attributes through their StateFunc.
	Base string

	// Server and Type, given in place of Resource and Meta, name a resource type of any
	// provider. A state then takes its defaults from the plan that would create it.
	Server Server
	Type   string
}

// A Change is one row of a table test.
type Change struct {
	// Name gives the reason for the row.
	Name          string
	State, Config string
	// Create, given in place of State, is a config that is applied first to
	// make the state.
	Create string

	// Want is the expected action. None means that the plan is empty.
	Want strategy.Action
	// StateOnly, with None, expects an update that a table prices as None.
	StateOnly bool
	// Message is text that the refusal or a warning must contain.
	Message string
	// Planned is a body with some of the values that the plan must have, such
	// as "public_ip = unknown". It may leave out blocks and the keys of a map;
	// a list or set of values is given whole.
	Planned string

	// Apply carries the plan out, refreshes, and expects an empty plan: any
	// other is a perpetual diff.
	Apply bool
	// Known has the final values of the top-level attributes and blocks that
	// hold an unknown in Config. Apply needs them.
	Known string
}

// An Outcome is what a plan came to.
type Outcome struct {
	Action strategy.Action
	// Changed lists the paths that the plan changes, such as "disk.0.size".
	// They end at a set. It is empty for an empty plan and for a refusal.
	Changed []string
	// Message is the refusal, or else the warnings.
	Message string
}

// Plan plans one change. A refusal is an outcome: the error is for text that
// does not parse, does not fit the schema or fails validation.
func (d Driver) Plan(ctx context.Context, state, config string) (Outcome, error) {
	r, err := d.open(ctx)
	if err != nil {
		return Outcome{}, err
	}
	_, out, err := d.plan(ctx, r, Change{State: state, Config: config})
	return out, err
}

// Check fails the test for each change that does not plan as it expects. Given
// a *testing.T, it runs each as a subtest.
func (d Driver) Check(t testing.TB, changes ...Change) {
	t.Helper()
	r, err := d.open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range changes {
		check := func(t testing.TB) {
			t.Helper()
			if err := d.check(t.Context(), r, c); err != nil {
				t.Errorf("%s: %v\n%s", c.Name, err, showChange(c.State+c.Create, c.Config))
			}
		}
		if parent, ok := t.(*testing.T); ok {
			parent.Run(c.Name, func(t *testing.T) { t.Helper(); check(t) })
		} else {
			check(t)
		}
	}
}

func (d Driver) open(ctx context.Context) (*engine.Resource, error) {
	switch {
	case d.Resource != nil && !d.Server.isSet():
		return engine.ForResource(ctx, d.Resource, d.Meta, strategy.Wrap)
	case d.Resource != nil:
		return nil, errors.New("strategytest: give a Driver a Resource or a Server, not both")
	case !d.Server.isSet():
		return nil, errors.New("strategytest: Driver.Resource is nil, and there is no Server")
	}
	return d.Server.resource(ctx, d.Type)
}

func (d Driver) check(ctx context.Context, r *engine.Resource, c Change) error {
	switch {
	case c.State != "" && c.Create != "":
		return errors.New("give State or Create, not both")
	case c.StateOnly && c.Want != strategy.None:
		return errors.New("StateOnly goes with None")
	case c.Known != "" && !c.Apply:
		return errors.New("Known is used only with Apply") //nolint:staticcheck // It names a field.
	case c.Want == strategy.Refuse && (c.Apply || c.Planned != ""):
		return errors.New("a refusal has no plan for Apply or Planned")
	}
	plan, got, err := d.plan(ctx, r, c)
	if err != nil {
		return err
	}
	want := describe(c.Want, c.StateOnly)
	if diff := cmp.Diff(want, describe(got.Action, plan.Action == engine.Update)); diff != "" {
		return fmt.Errorf("wrong plan (-want +got):\n%s%s%s", diff, showPlan(plan), got.Message)
	}
	if !strings.Contains(got.Message, c.Message) {
		return fmt.Errorf("the plan does not say %q; it says %q", c.Message, got.Message)
	}
	if err := checkPlanned(r, plan, c.Planned); err != nil {
		return err
	}
	if c.Apply {
		return d.converge(ctx, r, plan, c)
	}
	return nil
}

func describe(a strategy.Action, update bool) string {
	switch {
	case a != strategy.None:
		return a.String()
	case update:
		return "an update of the state only"
	}
	return "no diff"
}

func (d Driver) plan(ctx context.Context, r *engine.Resource, c Change) (engine.Plan, Outcome, error) {
	prior, err := d.prior(ctx, r, c)
	if err != nil {
		return engine.Plan{}, Outcome{}, err
	}
	config, err := d.config(r, c.Config)
	if err != nil {
		return engine.Plan{}, Outcome{}, err
	}
	var priced pricing
	plan, err := r.Plan(priced.watch(ctx), prior, config)
	if err != nil {
		if errors.Is(err, engine.ErrInvalidConfig) || plan.Diagnostics.Err() == nil {
			return plan, Outcome{}, err
		}
		return plan, Outcome{Action: strategy.Refuse, Message: err.Error()}, nil
	}

	// The plan has the last word. Only a table can tell an update's cost.
	out := Outcome{Changed: plan.Changed, Message: plan.Diagnostics.Warnings()}
	switch {
	case plan.Action == engine.Replace:
		out.Action = strategy.Replace
	case priced.action >= strategy.Replace:
		return plan, out, fmt.Errorf("the table decided to %s, but the plan's action is %s", priced.action, plan.Action)
	case plan.Action == engine.NoOp:
		out.Action = strategy.None
	case priced.decided:
		out.Action = priced.action
	default:
		out.Action = strategy.Live
	}
	return plan, out, nil
}

func (d Driver) prior(ctx context.Context, r *engine.Resource, c Change) (engine.State, error) {
	if c.Create == "" {
		v, err := d.state(ctx, r, c.State)
		if err != nil {
			return engine.State{}, err
		}
		return r.StateOf(v)
	}
	config, err := d.config(r, c.Create)
	if err != nil {
		return engine.State{}, err
	}
	plan, err := r.Plan(ctx, engine.State{}, config)
	if err != nil {
		return engine.State{}, fmt.Errorf("create: %w", err)
	}
	state, err := applyAndRead(ctx, r, plan, config)
	if err != nil {
		return engine.State{}, fmt.Errorf("create: %w", err)
	}
	return state, nil
}

func applyAndRead(ctx context.Context, r *engine.Resource, plan engine.Plan, config cty.Value) (engine.State, error) {
	res, err := r.ApplyKnown(ctx, plan, config)
	if err != nil {
		return engine.State{}, err
	}
	state, err := r.Read(ctx, res.State)
	if err == nil && !state.Exists() {
		err = errors.New("a read finds the resource gone")
	}
	return state, err
}

func (d Driver) converge(ctx context.Context, r *engine.Resource, plan engine.Plan, c Change) error {
	config, err := d.config(r, c.Config, c.Known)
	if err != nil {
		return err
	}
	if !config.IsWhollyKnown() {
		return errors.New("to apply, give the final value of each unknown in Known")
	}
	state, err := applyAndRead(ctx, r, plan, config)
	if err != nil {
		return fmt.Errorf("apply: %w", err)
	}
	again, err := r.Plan(ctx, state, config)
	if err != nil {
		return fmt.Errorf("plan after apply: %w", err)
	}
	if again.Action != engine.NoOp {
		return fmt.Errorf("perpetual diff: after the apply, the plan is to %s\n%s", again.Action, showPlan(again))
	}
	return nil
}

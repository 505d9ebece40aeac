package strategy_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/inplace/inplace/strategy"
)

// instance stands in for a cloud's client.
type instance struct{ power strategy.Power }

func (i *instance) Power(context.Context) (strategy.Power, error) { return i.power, nil }

func (i *instance) SetPower(_ context.Context, to strategy.Power) error {
	i.power = to
	return nil
}

func setMachineType(_ context.Context, _ *instance, cs strategy.Changes) error {
	return fmt.Errorf("%s is not offered in this zone", strategy.As[string](cs.At("machine_type").New))
}

func callTheCloud(context.Context, *instance, strategy.Changes) error { return nil }

func readMachineType(context.Context, *instance, strategy.Changes) (strategy.Effect, error) {
	return strategy.NoEffect, nil
}

// A planner works on plain Go values too. With Terraform, Attach does all that
// follows the planner's definition.
func ExamplePlanner() {
	planner := strategy.Planner[*instance]{
		Table: strategy.Table{Noun: "instance", Rules: []strategy.Rule{
			strategy.On("labels").Live(),
			strategy.On("machine_type").Stop("only a stopped instance can be resized"),
		}},
		Steps: []strategy.Step[*instance]{
			{Name: "set labels", For: []string{"labels"}, Do: callTheCloud, Undo: strategy.Reverse(callTheCloud)},
			{Name: "release CPU platform", For: []string{"machine_type"}, Do: callTheCloud, Undo: callTheCloud},
			{
				Name: "set machine type", For: []string{"machine_type"}, After: []string{"release CPU platform"},
				Do: setMachineType, Undo: strategy.Reverse(setMachineType), Settle: readMachineType,
			},
		},
	}

	type spec struct {
		MachineType string            `cty:"machine_type"`
		Labels      map[string]string `cty:"labels"`
	}
	ctx := context.Background()
	updater, _ := planner.Bind(strategy.ShapeOf[spec]())
	decision, _ := updater.Decide(ctx, strategy.Between(
		spec{MachineType: "n2-standard-2"},
		spec{MachineType: "e2-standard-2", Labels: map[string]string{"tier": "web"}},
	))
	plan, _ := updater.Plan(decision, strategy.Running)
	fmt.Printf("Plan:\n%v\n", plan)

	_, err := plan.Apply(ctx, &instance{power: strategy.Running})
	if failed := (*strategy.UpdateError)(nil); errors.As(err, &failed) {
		fmt.Println(failed)
	}
	// Output:
	// Plan:
	//   1. set labels (labels)
	//   2. stop
	//   3. release CPU platform (machine_type)
	//   4. set machine type (machine_type)
	//   5. start
	// set machine type (machine_type): e2-standard-2 is not offered in this zone
	// undone: release CPU platform, set labels
	// the instance is running again, after 0s stopped
}

package strategy_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/inplace/inplace/strategy"
)

// pool stands in for a cloud's client. It is never stopped or started.
type pool struct {
	strategy.NoPower
	nodes   int
	pending int // polls until the latest operation ends
}

func (p *pool) readNodes(context.Context) (int, error) { return p.nodes, nil }

func (p *pool) scale(ctx context.Context, nodes int) error {
	if nodes > 5 {
		return strategy.Rejected(errors.New("the quota is 5 nodes"))
	}
	fmt.Println("scaling to", nodes)
	p.nodes, p.pending = nodes, 2
	return strategy.Await(ctx, p.operationEnded)
}

func (p *pool) operationEnded(context.Context) (bool, error) {
	p.pending--
	return p.pending == 0, nil
}

type poolSpec struct {
	Nodes int `cty:"nodes"`
}

var nodes = strategy.Attr[int]("nodes")

func ExampleSetting() {
	planner := strategy.Planner[*pool]{
		Table: strategy.Table{Noun: "pool", Rules: []strategy.Rule{
			strategy.On("nodes").Live(),
			strategy.On("nodes").When(strategy.Shrinks).Live().Warn("connections to the nodes that go are dropped"),
		}},
		Steps: []strategy.Step[*pool]{
			strategy.Setting[*pool, int]{Attr: nodes, Read: (*pool).readNodes, Write: (*pool).scale}.Step("scale"),
		},
	}

	ctx := context.Background()
	updater, _ := planner.Bind(strategy.ShapeOf[poolSpec]())
	p := &pool{nodes: 3}
	for _, want := range []int{9, 1} {
		decision, _ := updater.Decide(ctx, strategy.Between(poolSpec{p.nodes}, poolSpec{want}))
		if summary, detail := decision.Warning(); summary != "" {
			fmt.Printf("%s\n%s\n", summary, detail)
		}
		if _, err := updater.Update(ctx, p, decision); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// scale (nodes): the quota is 5 nodes
	// pool will be updated in place
	//   - nodes: connections to the nodes that go are dropped
	//
	// Steps:
	//   1. scale
	// scaling to 1
}

func ExampleAttr_If() {
	doubles := nodes.If("it more than doubles", func(old, new int) bool { return new > 2*old })
	table := strategy.Table{Default: strategy.Live, Rules: []strategy.Rule{
		strategy.On("nodes").When(doubles).Refuse("scale up in smaller steps"),
	}}

	decider, _ := table.Bind(strategy.ShapeOf[poolSpec]())
	_, err := decider.Decide(context.Background(), strategy.Between(poolSpec{2}, poolSpec{5}))
	fmt.Println(err)
	// Output: resource cannot be changed this way (nodes: scale up in smaller steps)
}

// A step's unit test needs no table, no resource and no Terraform.
func ExampleStep_Changes() {
	scale := func(ctx context.Context, p *pool, cs strategy.Changes) error {
		return p.scale(ctx, nodes.New(cs))
	}
	step := strategy.Step[*pool]{
		Name: "scale", For: []string{"nodes"}, Reads: []strategy.AnyAttr{nodes},
		Do: scale, Undo: strategy.Reverse(scale),
	}

	ctx, p := context.Background(), &pool{nodes: 1}
	changes, err := step.Changes(strategy.Between(poolSpec{Nodes: 1}, poolSpec{Nodes: 3}))
	if err != nil {
		panic(err)
	}
	fmt.Println(step.Do(ctx, p, changes), step.Undo(ctx, p, changes))
	// Output:
	// scaling to 3
	// scaling to 1
	// <nil> <nil>
}

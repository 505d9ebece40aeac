package framework

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// WithTable returns newResource with t deciding every plan, after the plan
// modifiers and any ModifyPlan. The resource keeps its optional interfaces. The
// provider's ResourceData is the meta value that conditions and ceilings get.
//
// The table changes only what it speaks of. Plan modifiers of every kind run as they
// did, and warnings and ceilings cover the replacements that they ask for.
//
// The table is checked as by [strategy.Table.Bind]. Mistakes are errors of the
// resource's Schema, so they fail every command and test that starts the provider.
func WithTable(newResource func() resource.Resource, t strategy.Table) func() resource.Resource {
	return bind(newResource, func(shape strategy.Shape) (*strategy.Decider, error) {
		decider, err := t.Bind(shape)
		if t.Recovery != "" {
			err = errors.Join(err, errors.New("only a planner can finish an update: drop Recovery, or use WithPlanner"))
		}
		return decider, err
	})
}

// WithPlanner is [WithTable] for p's table, and makes p's steps the resource's
// update. Its own Update runs only as a step: see [OwnUpdate]. Open is given the
// string or number named id, as text. A resource with no such attribute needs
// OpenResource.
//
// An update may take as long as timeouts.update says, or else 20 minutes. It
// ends with the resource's Read, which fills in the computed attributes and,
// after a failure, leaves in state what the cloud has.
func WithPlanner[T strategy.Machine](newResource func() resource.Resource, p strategy.Planner[T]) func() resource.Resource {
	return bind(newResource, func(shape strategy.Shape) (*strategy.Decider, error) {
		updater, err := p.Bind(shape)
		if p.Open == nil && p.OpenResource == nil {
			err = errors.Join(err, errors.New("the planner has no Open or OpenResource"))
		}
		hasID := shape.Type.HasAttribute("id") && isID(shape.Type.AttributeType("id"))
		if !hasID && p.OpenResource == nil {
			err = errors.Join(err, errors.New("id: a planner needs a string or a number of this name, or else OpenResource"))
		}
		if err != nil {
			return nil, err
		}
		return updater.Decider, nil
	})
}

// bind checks a table or a planner against a resource's schema, and returns the
// constructor of the wrapped resource.
func bind(newResource func() resource.Resource, check func(strategy.Shape) (*strategy.Decider, error)) func() resource.Resource {
	ctx := context.Background()
	var resp resource.SchemaResponse
	newResource().Schema(ctx, resource.SchemaRequest{}, &resp)
	b := &binding{layout: layoutOf(ctx, resp.Schema)}
	handle.Set(&b.layout.Shape, func(s *tree.Schema) { b.layout.describe(ctx, s, resp.Schema.Type()) })
	decider, err := check(b.layout.Shape)
	if err != nil && len(b.layout.claimedFlags) > 0 {
		// A table with no default may rely on them to cover their attributes.
		shape := b.layout.Shape
		shape.ForceNew = slices.Concat(shape.ForceNew, b.layout.claimedFlags)
		decider, err = check(shape)
	}
	b.err = err
	if err == nil {
		b.adopt(handle.Open[update.Strategy](decider))
	}
	return func() resource.Resource { return b.wrap(newResource()) }
}

// adopt works out what a strategy asks of the resource's plans and replies.
func (b *binding) adopt(s update.Strategy) {
	b.strategy = s
	root := s.Table.Root
	b.respells = len(b.layout.equivalents) > 0 || root.Has((*tree.Node).Lenient)
	b.probes = b.respells || root.Has((*tree.Node).IsStable)
	root.Walk(func(n *tree.Node) {
		// UseStateForUnknown goes by position, which the table says means nothing here.
		if b.layout.usesState[n.Path] && n.FromCloud() && n.Inside((*tree.Node).PairedByRule) {
			n.Stable = true
		}
	})
	respellable := func(n *tree.Node) bool { return n.Lenient() || len(b.layout.equivalents[n.Path]) > 0 }
	for _, n := range root.Fields {
		if n.Has(respellable) {
			b.restated = append(b.restated, n)
		}
	}
}

package framework

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/update"
	"github.com/inplace/inplace/strategy"
)

// WithTable returns newResource with t deciding every plan, after the plan
// modifiers and any ModifyPlan. The resource keeps its optional interfaces. The
// provider's ResourceData is the meta value that conditions and ceilings get.
//
// The table is checked as by [strategy.Table.Bind], and each RequiresReplace
// modifier becomes one of its rules. Mistakes are errors of the resource's
// Schema, so they fail every command and test that starts the provider.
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
// update. Its own Update runs only as a step: see [OwnUpdate]. The schema needs a
// string named id, which Open is given.
//
// An update may take as long as timeouts.update says, or else 20 minutes. It
// ends with the resource's Read, which fills in the computed attributes and,
// after a failure, leaves in state what the cloud has.
func WithPlanner[T strategy.Machine](newResource func() resource.Resource, p strategy.Planner[T]) func() resource.Resource {
	return bind(newResource, func(shape strategy.Shape) (*strategy.Decider, error) {
		updater, err := p.Bind(shape)
		if p.Open == nil {
			err = errors.Join(err, errors.New("the planner has no Open"))
		}
		if !shape.Type.HasAttribute("id") || shape.Type.AttributeType("id") != cty.String {
			err = errors.Join(err, errors.New("id: a planner needs a string attribute of this name"))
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
	layout, layoutErr := layoutOf(ctx, resp.Schema)
	decider, err := check(layout.Shape)
	b := &binding{layout: layout, err: errors.Join(layoutErr, err)}
	if b.err == nil {
		b.strategy = handle.Open[update.Strategy](decider)
	}
	return func() resource.Resource { return b.wrap(newResource()) }
}

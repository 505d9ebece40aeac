package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inplace/inplace/internal/engine"
)

// A Change is one value that a run would try.
type Change struct {
	Resource  string `json:"resource"`
	Name      string `json:"name"`
	Attribute string `json:"attribute"`
	// Change is "set", "change", "remove" or "respell".
	Change    string `json:"change"`
	Value     string `json:"value"`
	Contrived bool   `json:"contrived,omitempty"`
}

// A Preview is what a run would do.
type Preview struct {
	// Created has the address of each resource that would be created.
	Created []string
	// Changes are those that need no answer from the server. A run adds more from those answers.
	Changes []Change
}

// String says in a sentence what the run would do.
func (p Preview) String() string {
	return fmt.Sprintf("It would create %s on the server that the provider block names, and make %d changes or more, each time creating and destroying a resource.",
		strings.Join(p.Created, ", "), len(p.Changes))
}

// List only validates. It does not configure the provider, and so reaches no server.
func List(ctx context.Context, o Options) (p Preview, err error) {
	r, chosen, err := prepare(ctx, o)
	if err != nil {
		return p, err
	}
	for _, own := range r.resources[:chosen[0]+1] {
		p.Created = append(p.Created, own.Address())
		own.state = engine.State{Value: own.config}
	}
	for _, i := range slices.Backward(chosen) {
		e, _ := r.explorerAt(i) // choose has made it once
		if _, err := e.validate(e.base); err != nil {
			return p, errors.New(e.Address() + " is not valid: " + e.safe(err.Error(), e.base))
		}
		p.Changes = append(p.Changes, e.list()...)
	}
	return p, ctx.Err()
}

// list takes every value for accepted.
func (e *explorer) list() (all []Change) {
	e.played = append(e.played, e.base)
	for e.backlog.planChanges(); len(e.backlog.queue) > 0 && e.ctx.Err() == nil; {
		c := e.backlog.next()
		config, err := e.backlog.configWith(e.contextOf(c.attribute), c.attribute, c.value)
		if err != nil || slices.ContainsFunc(e.played, config.RawEquals) {
			continue
		}
		e.played = append(e.played, config)
		e.accept(c, config, engine.State{})
		all = append(all, Change{e.Type, e.Name, c.attribute.path, c.how, e.showValue(c.attribute, c.attribute.in(config)), c.rank == contrived})
	}
	slices.SortStableFunc(all, func(a, b Change) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return all
}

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
		s, _ := r.subjectAt(i) // choose has made it once
		if _, err := s.validate(s.base); err != nil {
			return p, errors.New(s.Address() + " is not valid: " + s.safe(err.Error(), s.base))
		}
		p.Changes = append(p.Changes, s.list()...)
	}
	return p, ctx.Err()
}

// list takes every value for accepted.
func (s *subject) list() (all []Change) {
	s.played = append(s.played, s.base)
	for s.planChanges(); len(s.queue) > 0 && s.ctx.Err() == nil; {
		c := s.next()
		config, err := s.configWith(s.contextOf(c.attribute), c.attribute, c.value)
		if err != nil || slices.ContainsFunc(s.played, config.RawEquals) {
			continue
		}
		s.played = append(s.played, config)
		s.accept(c, config, engine.State{})
		all = append(all, Change{s.Type, s.Name, c.attribute.path, c.how, s.showValue(c.attribute, c.attribute.in(config)), c.rank == contrived})
	}
	slices.SortStableFunc(all, func(a, b Change) int { return cmp.Compare(a.Attribute, b.Attribute) })
	return all
}

package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/secret"
)

// prepare checks all that can be checked with no server.
func prepare(ctx context.Context, o Options) (r *run, chosen []int, err error) {
	if o.Abort == nil {
		o.Abort = context.WithoutCancel(ctx)
	}
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	r = &run{Options: o, ctx: ctx, word: fmt.Sprint("inplace", 100+rand.New(rand.NewPCG(o.Seed, 0)).IntN(900))}
	for _, v := range o.Dir.Sensitive() {
		r.secrets = append(r.secrets, probe.TextsIn(v)...)
	}
	blocks, err := o.Dir.Resources(o.Provider.Types())
	if err != nil {
		return nil, nil, err
	}
	for _, block := range blocks {
		own := &resource{Resource: block}
		own.driver, _ = o.Provider.Resource(block.Type) // the provider has listed it
		if own.config, err = r.configOf(own); err != nil {
			return nil, nil, errors.New(secret.Cut(err.Error(), r.secrets))
		}
		r.resources = append(r.resources, own)
	}
	r.addProviderSecrets()
	for _, h := range o.Hints.Resources {
		if !slices.ContainsFunc(r.resources, func(own *resource) bool { return own.Type == h.Type }) {
			return nil, nil, fmt.Errorf("the hints are for %s, and the config has no such resource", h.Type)
		}
	}
	chosen, err = r.choose()
	return r, chosen, err
}

// addProviderSecrets takes each value of the provider block for a secret, unless it is not
// marked sensitive and a resource has it in the open, as it may the name of a database.
func (r *run) addProviderSecrets() {
	var open []string
	for _, own := range r.resources {
		open = append(open, probe.TextsIn(own.config)...)
	}
	typed, _ := r.Provider.ConfigOf(r.Block) // Configure reports a block that does not fit
	r.secrets = append(r.secrets, probe.SensitiveIn(r.Provider.Schema(), typed)...)
	for _, text := range probe.SecretsOf(r.Provider, r.Block) {
		if !slices.Contains(open, text) {
			r.secrets = append(r.secrets, text)
		}
	}
}

// choose returns the indexes of the resources to change, the last first. Of those that differ
// only in their names, it takes the last.
func (r *run) choose() (chosen []int, err error) {
	var shapes []cty.Value
	for i, own := range slices.Backward(r.resources) {
		s := r.subjectAt(i)
		if err := s.bindHints(); err != nil {
			return nil, err
		}
		shape := s.base
		for _, a := range s.root.fields {
			if s.roleOf(a) == ownName && a.isSetIn(shape) {
				shape = a.with(shape, cty.UnknownVal(a.Type))
			}
		}
		shape = cty.TupleVal([]cty.Value{cty.StringVal(own.Type), shape})
		if matches, _ := path.Match(cmp.Or(r.Types, "*"), own.Type); matches && !slices.ContainsFunc(shapes, shape.RawEquals) {
			chosen, shapes = append(chosen, i), append(shapes, shape)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no resource of the config has a type that matches %q", r.Types)
	}
	return chosen, nil
}

// Run explores until the budget is used up or ctx ends, and then destroys what it made. The
// report is valid with an error too.
func Run(ctx context.Context, o Options) (report Report, err error) {
	end := time.Now().Add(cmp.Or(o.Budget, DefaultBudget))
	r, chosen, err := prepare(ctx, o)
	if err != nil {
		return report, err
	}
	if err := o.Provider.Configure(ctx, o.Block); err != nil {
		return report, errors.New("the provider could not be configured: " + secret.Cut(err.Error(), r.secrets))
	}
	defer func() {
		r.Progress("destroying what is left")
		r.cleanUp()
		slices.Reverse(r.report.Resources)
		sortAndGroup(r.report.Findings)
		report = r.report
	}()
	r.Progress("creating the resources of the config")
	if err := r.build(chosen[0] + 1); err != nil {
		return report, err
	}
	for n, i := range chosen {
		own := r.resources[i]
		switch {
		case ctx.Err() != nil || time.Now().After(end):
			r.report.Resources = append(r.report.Resources, Coverage{Resource: own.Address(), Obstacle: r.whyCutOff()})
		default:
			// Each gets a share by its size, and leaves to the rest what it does not use.
			share := float64(r.sizeOf(chosen[n:n+1])) / float64(r.sizeOf(chosen[n:]))
			if err := r.explore(i, time.Duration(share*float64(time.Until(end)))); err != nil {
				return report, err
			}
		}
	}
	return report, nil
}

func (r *run) sizeOf(indexes []int) (size int) {
	for _, i := range indexes {
		_, attributes := attributesOf(r.resources[i].driver.Schema())
		size += 1 + len(attributes)
	}
	return size
}

// explore changes the resource at index i. The resources after it may need it, so they go first.
func (r *run) explore(i int, share time.Duration) error {
	end := time.Now().Add(share)
	r.tearDown(i + 1)
	if err := r.build(i + 1); err != nil {
		return err
	}
	e, err := r.explorerAt(i)
	if err != nil {
		return err
	}
	defer e.finish()
	r.Progress("changing " + e.Address())
	if !r.tearDown(i) {
		e.obstacle = "it cannot be destroyed"
		return nil
	}
	after, err := e.refresh(e.seed)
	e.readTellsGone, e.end = err == nil && !after.Exists(), end
	e.explore()
	return nil
}

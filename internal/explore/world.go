package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/probe"
	"github.com/inplace/inplace/internal/secret"
	"github.com/inplace/inplace/internal/tfdir"
)

// A resource is a block of the config, and what exists of it.
type resource struct {
	*tfdir.Resource
	driver *engine.Resource
	config cty.Value
	state  engine.State
	// took is the longest that creating or destroying it has taken.
	took time.Duration
}

// A stuck resource is one whose destroy has failed.
type stuck struct {
	*resource
	state engine.State
	err   error
}

// A run is one exploration.
type run struct {
	Options
	// ctx ends when the user interrupts. Calls to the provider end only with Options.Abort,
	// so that each one's state is kept, and the destroys can follow.
	ctx       context.Context
	resources []*resource
	// word is a name that nothing has.
	word    string
	secrets []string
	stuck   []stuck
	report  Report
}

const (
	// longestCall bounds a call for the config as it is, and the last destroys.
	longestCall = 20 * time.Minute
	// A change may take patienceFactor times as long as its resource did, and leastPatience in any case.
	patienceFactor = 5
	leastPatience  = 10 * time.Second
)

var errSlow = errors.New("it took too long; a longer timeout may help")

func (r *run) whyCutOff() string {
	if r.ctx.Err() != nil {
		return "the run was interrupted"
	}
	return "the time ran out"
}

func (r *run) patience(of *resource) time.Duration {
	return cmp.Or(r.Timeout, max(leastPatience, patienceFactor*of.took))
}

// within returns errSlow if f fails after the limit.
func (r *run) within(limit time.Duration, f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.Abort, limit)
	defer cancel()
	err := f(ctx)
	if err != nil && ctx.Err() != nil {
		return errSlow
	}
	return err
}

// timed is within for a resource as the config has it.
func (r *run) timed(of *resource, f func(context.Context) error) error {
	began := time.Now()
	defer func() { of.took = max(of.took, time.Since(began)) }()
	return r.within(max(r.Timeout, longestCall), f)
}

// configOf evaluates a block. Of a resource that does not exist, what is computed is unknown.
func (r *run) configOf(own *resource) (cty.Value, error) {
	v, err := own.Config(func(address string) cty.Value {
		other := r.resources[slices.IndexFunc(r.resources, func(other *resource) bool { return other.Address() == address })]
		if other.state.Exists() {
			return other.state.Value
		}
		return unknownWhereNull(other.config)
	})
	if err == nil {
		v, err = own.driver.ConfigOf(v)
	}
	if err != nil {
		return v, fmt.Errorf("%s: %w", own.Address(), err)
	}
	r.addSecrets(own, v)
	return v, nil
}

// build applies the first n resources.
func (r *run) build(n int) error {
	for _, own := range r.resources[:n] {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		var err error
		if own.config, err = r.configOf(own); err != nil {
			return err
		}
		if err := r.timed(own, func(ctx context.Context) error { return r.apply(ctx, own) }); err != nil {
			return errors.New(own.Address() + " does not apply: " + secret.Cut(err.Error(), r.secrets))
		}
	}
	return nil
}

func (r *run) apply(ctx context.Context, own *resource) (err error) {
	if own.state, err = own.driver.Read(ctx, own.state); err != nil || own.state.Exists() {
		return err
	}
	plan, err := own.driver.Plan(ctx, own.state, own.config)
	if err != nil {
		return err
	}
	result, err := own.driver.Apply(ctx, plan)
	own.state = result.State
	r.addSecrets(own, own.state.Value)
	var t traces
	if t.note(ctx, plan, own.state, err); t.untracked {
		config := probe.Show(own.driver.Schema(), own.config, r.secrets)
		r.report.Leftovers = append(r.report.Leftovers, Leftover{Resource: own.Address(), Config: config, Reason: untracked})
	}
	return err
}

// tearDown destroys the resources from index i on, the last first. It reports whether all are gone.
func (r *run) tearDown(i int) bool {
	before := len(r.stuck)
	for _, own := range slices.Backward(r.resources[i:]) {
		if !own.state.Exists() {
			continue
		}
		if err := r.destroyNow(own, own.state); err != nil {
			r.stuck = append(r.stuck, stuck{own, own.state, err})
		}
		own.state = engine.State{}
	}
	return len(r.stuck) == before
}

// destroyNow refreshes first, as Terraform does. If that finds nothing, it still tries.
func (r *run) destroyNow(own *resource, state engine.State) error {
	return r.timed(own, func(ctx context.Context) error {
		now, err := own.driver.Read(ctx, state)
		if err == nil && !now.Exists() {
			_, _ = own.driver.Destroy(ctx, state) // it is gone, as far as anyone can tell
			return nil
		}
		_, err = own.driver.Destroy(ctx, now)
		return err
	})
}

// cleanUp destroys all that is left. One thing may be in the way of another, so it goes on
// while that helps.
func (r *run) cleanUp() {
	earlier := r.stuck
	r.stuck = nil
	r.retry(earlier) // these may hold on to the others
	r.tearDown(0)
	for left := len(r.stuck) + 1; len(r.stuck) > 0 && len(r.stuck) < left; {
		earlier, left = r.stuck, len(r.stuck)
		r.stuck = nil
		r.retry(earlier)
	}
	for _, s := range r.stuck {
		id := secret.Cut(cmp.Or(idOf(s.state), "(none)"), r.secrets)
		leftover := Leftover{Resource: s.Address(), ID: id, Reason: secret.Cut(s.err.Error(), r.secrets)}
		if r.Abort.Err() != nil {
			leftover.Reason = "the destroy was interrupted"
		}
		if !slices.Contains(r.report.Leftovers, leftover) {
			r.report.Leftovers = append(r.report.Leftovers, leftover)
		}
	}
}

func (r *run) retry(all []stuck) {
	for _, s := range all {
		if s.err = r.destroyNow(s.resource, s.state); s.err != nil {
			r.stuck = append(r.stuck, s)
		}
	}
}

func (r *run) addSecrets(of *resource, v cty.Value) {
	for _, text := range probe.SensitiveIn(of.driver.Schema(), v) {
		// A value that we made up is no secret, and may be in any other attribute too.
		if !slices.Contains(r.secrets, text) && !strings.Contains(strings.ToLower(text), r.word) {
			r.secrets = append(r.secrets, text)
		}
	}
}

package explore

import (
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
)

// A subject is the resource that is being explored.
type subject struct {
	*run
	*resource
	// others are the resources that exist meanwhile.
	others []*resource

	root       *attribute
	attributes []*attribute
	// base is the config as it was given, and seed the state that it once had.
	base   cty.Value
	seed   engine.State
	hints  boundHints
	random *rand.Rand
	// end is when its share of the budget is used up.
	end time.Time
}

// subjectAt returns a subject for the resource at index i, as that stands. It has no hints yet.
func (r *run) subjectAt(i int) *subject {
	own := r.resources[i]
	name := fnv.New64a()
	_, _ = name.Write([]byte(own.Address())) // a hash takes everything
	s := &subject{
		run: r, resource: own, others: r.resources[:i], base: own.config, seed: own.state,
		random: rand.New(rand.NewPCG(r.Seed, name.Sum64())),
	}
	s.root, s.attributes = attributesOf(own.driver.Schema())
	return s
}

func (s *subject) hasTime() bool { return s.ctx.Err() == nil && time.Now().Before(s.end) }

func (s *subject) shuffled(texts []string) []string {
	s.random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return texts
}

// shuffledAttributes keeps each block before its fields.
func (s *subject) shuffledAttributes() (all []*attribute) {
	for blocks := []*attribute{s.root}; len(blocks) > 0; blocks = blocks[1:] {
		fields := slices.Clone(blocks[0].fields)
		s.random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		all, blocks = append(all, fields...), append(blocks, fields...)
	}
	return all
}

// call runs a few of the provider's calls with the patience that the resource has earned.
func (s *subject) call(f func(context.Context) error) error {
	return s.within(s.patience(s.resource), f)
}

func (s *subject) validate(config cty.Value) (diags engine.Diagnostics, err error) {
	err = s.call(func(ctx context.Context) error {
		_, diags, err = s.driver.Validate(ctx, config)
		return err
	})
	return diags, err
}

func (s *subject) refresh(state engine.State) (engine.State, error) {
	err := s.call(func(ctx context.Context) (err error) {
		state, err = s.driver.Read(ctx, state)
		return err
	})
	s.noteSecrets(state.Value)
	return state, err
}

func (s *subject) destroy(state engine.State) error {
	const longer = 3 // what is not destroyed now is in the way of the next change
	return s.within(longer*s.patience(s.resource), func(ctx context.Context) error {
		_, err := s.driver.Destroy(ctx, state)
		return err
	})
}

// rebuild creates again those of the other resources that are gone.
func (s *subject) rebuild() error {
	if err := s.build(len(s.others)); err != nil {
		return errors.New("the other resources could not be made again: " + err.Error())
	}
	return s.rebase()
}

// reset has the server emptied, and builds what the subject needs.
func (s *subject) reset() error {
	if s.Reset == nil {
		return errors.New("there is no reset command")
	}
	s.tearDown(0)
	if err := s.within(longestCall, s.Reset); err != nil {
		return errors.New("the reset failed: " + err.Error())
	}
	return s.rebuild()
}

// rebase follows the other resources, whose ids may be new.
func (s *subject) rebase() error {
	base, err := s.configOf(s.resource)
	if err == nil {
		s.base = base
	}
	return err
}

// noteSecrets remembers the sensitive values of a state. A later error may quote one.
func (s *subject) noteSecrets(v cty.Value) { s.addSecrets(s.resource, v) }

// isLeftAlone reports whether the hints say so.
func (s *subject) isLeftAlone(a *attribute) bool {
	return a.isOrIsIn(func(outer *attribute) bool {
		return slices.ContainsFunc(s.hints.leave, func(path string) bool { return strings.EqualFold(path, outer.path) })
	})
}

package explore

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/tree"
)

// A subject is the resource that is being explored, and all that has been learnt of it.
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

	// leads are the seed, and the state of each name that is respelled. If a create makes an
	// orphan of a respelled name, only these can lead to it.
	leads []engine.State
	// suspects has the names of the configs whose create may have left something.
	suspects []cty.Value

	// end is when its share of the budget is used up.
	end time.Time
	// readTellsGone says that a refresh of the seed finds nothing once that is destroyed.
	readTellsGone bool
	// legacy says that the resource is written with SDK v2.
	legacy bool

	queue     []change
	played    []cty.Value
	learnt    map[*attribute]lessons
	invalid   map[*attribute][]string
	histories map[*attribute]*history
	// contexts has a config that settled for each block that the base leaves out.
	contexts  map[*attribute]cty.Value
	readBacks map[*attribute][]readBack
	// unsettled are the attributes that even the base plans again and again.
	unsettled map[*attribute]bool

	faults                            []fault
	tried                             map[*attribute]bool
	untried                           map[*attribute]string
	obstacle                          string
	changes, applies, imports, unmade int
	importError                       error
}

// subjectAt returns a subject for the resource at index i, as that stands.
func (r *run) subjectAt(i int) (*subject, error) {
	own := r.resources[i]
	name := fnv.New64a()
	_, _ = name.Write([]byte(own.Address())) // a hash takes everything
	s := &subject{
		run: r, resource: own, others: r.resources[:i], base: own.config, seed: own.state, leads: []engine.State{own.state},
		random: rand.New(rand.NewPCG(r.Seed, name.Sum64())),

		learnt: map[*attribute]lessons{}, invalid: map[*attribute][]string{}, histories: map[*attribute]*history{},
		contexts: map[*attribute]cty.Value{}, readBacks: map[*attribute][]readBack{}, unsettled: map[*attribute]bool{},
		tried: map[*attribute]bool{}, untried: map[*attribute]string{},
	}
	s.root, s.attributes = attributesOf(own.driver.Schema())
	return s, s.bindHints()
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

// noteReadBack remembers what the server made of each value of a config.
func (s *subject) noteReadBack(config cty.Value, state engine.State) {
	for _, a := range s.attributes {
		r := readBack{a.in(config), a.in(state.Value)}
		same := func(old readBack) bool { return old.config.RawEquals(r.config) && old.state.RawEquals(r.state) }
		if !a.isBlock() && tree.Present(r.config) && !slices.ContainsFunc(s.readBacks[a], same) {
			s.readBacks[a] = append(s.readBacks[a], r)
		}
	}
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
	if err == nil && !base.RawEquals(s.base) {
		s.base = base
		clear(s.contexts)
		clear(s.histories)
	}
	return err
}

// finish adds what was learnt to the report.
func (s *subject) finish() {
	for _, f := range s.faults {
		isReal := func(other fault) bool { return !other.contrived && s.likenessOf(other) == s.likenessOf(f) }
		if !f.contrived || !slices.ContainsFunc(s.faults, isReal) {
			s.report.Findings = append(s.report.Findings, s.findingOf(f))
		}
	}
	c := Coverage{Resource: s.Address(), Changes: s.changes, Unmade: s.unmade, Obstacle: s.obstacle}
	if s.imports == 0 && s.importError != nil {
		c.NoImport = s.safe(s.importError.Error(), s.base)
	}
	for _, a := range s.attributes {
		switch {
		case slices.ContainsFunc(s.attributes, func(inner *attribute) bool { return s.tried[inner] && a.holds(inner) }):
			c.Tried++
		case s.history(a).slow:
			c.Untried = append(c.Untried, Untried{a.path, errSlow.Error()})
		case s.changes > 0 || s.obstacle == "":
			c.Untried = append(c.Untried, Untried{a.path, cmp.Or(s.untried[a], "no value was found that is safe to try; give hints")})
		}
	}
	s.report.Resources = append(s.report.Resources, c)
}

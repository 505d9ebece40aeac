package probe

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/engine"
	"github.com/inplace/inplace/internal/guard"
)

// A Resource is one resource type of a configured provider.
type Resource struct {
	*engine.Resource
	// Secrets are cut out of all that is reported.
	Secrets []string
}

// A subject is a resource that is being probed, and what has been learned of it.
type subject struct {
	Resource
	ctx  context.Context
	root *attribute

	// legacy says that the resource is written with SDK v2.
	legacy bool
	// filler numbers the way of filling in unknown values that last worked.
	filler int

	settings map[*attribute]attempt[draft]
	configs  map[string]attempt[cty.Value]   // by the draft's key
	creates  map[string]attempt[engine.Plan] // likewise
	states   map[string]attempt[cty.Value]   // likewise
	changes  map[string]attempt[engine.Plan] // by the keys of both drafts

	// sensitive are the values that the provider itself gave to sensitive attributes.
	sensitive []string

	// current is what is being changed, and lastGood the last plan that had a change.
	current  *attribute
	lastGood engine.Plan
	mishaps  []mishap
	crashes  int
	// stopped is the error of every further call, if it is set.
	stopped error
}

// An attempt is a value, or the reason why there is none.
type attempt[V any] struct {
	value V
	err   error
}

// once returns what try returned when it was first called for the key.
func once[K comparable, V any](done map[K]attempt[V], key K, try func() (V, error)) (V, error) {
	result, ok := done[key]
	if !ok {
		result.value, result.err = try()
		done[key] = result
	}
	return result.value, result.err
}

// A mishap is a crash or an invalid plan, whichever check came upon it.
type mishap struct {
	err           error
	at            *attribute
	plan, control engine.Plan
}

func isMishap(err error) bool {
	var crash *engine.Crash
	return errors.As(err, &crash) || errors.Is(err, engine.ErrInvalidPlan)
}

// mostCrashes is how often a resource may crash the provider before it is left alone.
const mostCrashes = 3

func newSubject(ctx context.Context, r Resource) *subject {
	root := newRoot(r.Schema())
	return &subject{
		Resource: r, ctx: ctx, root: root, current: root,
		settings: map[*attribute]attempt[draft]{},
		configs:  map[string]attempt[cty.Value]{},
		creates:  map[string]attempt[engine.Plan]{},
		changes:  map[string]attempt[engine.Plan]{},
		states:   map[string]attempt[cty.Value]{},
	}
}

// fatal returns the error that ends the whole run, if there is one.
func (s *subject) fatal() error {
	if errors.Is(s.stopped, engine.ErrNoServer) && s.ctx.Err() == nil {
		return errors.New(s.safe(s.stopped.Error()))
	}
	return s.ctx.Err()
}

// call makes one call to the provider, and notes a mishap. The error is a [*rejection] if
// the provider gave one.
func (s *subject) call(do func() (engine.Plan, error)) (engine.Plan, error) {
	if s.stopped != nil {
		return engine.Plan{}, s.stopped
	}
	plan, err := guard.Value(func() (p attempt[engine.Plan]) { p.value, p.err = do(); return p })
	if err == nil {
		err = plan.err
	}
	return plan.value, s.judge(plan.value, err)
}

func (s *subject) judge(plan engine.Plan, err error) error {
	var crash *engine.Crash
	switch {
	case s.ctx.Err() != nil:
		s.stopped = s.ctx.Err()
		return s.stopped
	case errors.Is(err, engine.ErrNoServer):
		s.stopped = err
	case errors.As(err, &crash):
		s.note(plan, err)
		if s.crashes++; crash.Hung || s.crashes >= mostCrashes {
			s.stopped = err
		}
	case errors.Is(err, engine.ErrInvalidPlan):
		s.note(plan, err)
	case plan.Diagnostics.Err() != nil:
		return &rejection{diagnostics: sorted(plan.Diagnostics), byPlan: !errors.Is(err, engine.ErrInvalidConfig)}
	}
	return err
}

func (s *subject) note(plan engine.Plan, err error) {
	if !slices.ContainsFunc(s.mishaps, func(m mishap) bool { return m.err.Error() == err.Error() }) {
		s.mishaps = append(s.mishaps, mishap{err: err, at: s.current, plan: plan, control: s.lastGood})
	}
}

// config validates a draft, and returns it as a value.
func (s *subject) config(d draft) (cty.Value, error) {
	return once(s.configs, d.key(), func() (cty.Value, error) {
		if len(d.setIn(s.root)) < len(d) {
			return cty.NilVal, errors.New("the schema lacks one of the attributes")
		}
		plan, err := s.call(func() (p engine.Plan, err error) {
			p.Config, p.Diagnostics, err = s.Validate(s.ctx, d.object(s.root))
			return p, err
		})
		return plan.Config, err
	})
}

// answer plans a valid config. The state is null for a create.
func (s *subject) answer(state, config cty.Value) (engine.Plan, error) {
	plan, err := s.call(func() (engine.Plan, error) { return s.Answer(s.ctx, engine.State{Value: state}, config) })
	if err == nil && plan.Action == engine.Create {
		s.noteSensitive(plan)
	}
	if err == nil && plan.Action != engine.NoOp {
		s.lastGood = plan
		s.legacy = plan.Legacy
	}
	return plan, err
}

// create validates a draft, and plans it as a new resource.
func (s *subject) create(d draft) (engine.Plan, error) {
	return once(s.creates, d.key(), func() (engine.Plan, error) {
		config, err := s.config(d)
		if err != nil {
			return engine.Plan{}, err
		}
		return s.answer(cty.NilVal, config)
	})
}

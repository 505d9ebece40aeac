package strategytest

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/inplace/inplace/internal/engine"
)

// A without is a set of features to leave out of a resource. The audit learns
// the cause of a wrong plan by planning again without each suspect.
type without int

const (
	asWritten without = 0

	noCustomizeDiff without = 1 << iota
	noSuppressors
	noHashes
	noStateFuncs
	noSets // lists take their place
)

// checks says whether an audit makes the checks that came after the first release.
type checks bool

const (
	firstChecks checks = false
	everyCheck  checks = true
)

// A subject is one resource under audit. Only copies of it are planned, and
// they have no CRUD functions.
type subject struct {
	name      string
	schema    map[string]*schema.Schema
	customize schema.CustomizeDiffFunc
	hasUpdate bool
	code      crud
	custom    custom
	checks    checks

	copies            map[without]*engine.Resource
	values            map[*schema.Schema]samples
	states            map[string]cty.Value // by the config that creates them
	findings, retired []Finding

	// tripwire has the resource's keys and an id, and panics if it is read.
	tripwire *schema.ResourceData
	// conditional is set when a suppressor hides a change after looking at
	// other attributes, so that it might not with other values.
	conditional bool
}

func newSubject(name string, r *schema.Resource, code crud, custom custom) *subject {
	s := &subject{
		name: name, schema: r.SchemaMap(), customize: r.CustomizeDiff, code: code, custom: custom,
		states:    map[string]cty.Value{},
		hasUpdate: r.Update != nil || r.UpdateContext != nil || r.UpdateWithoutTimeout != nil, //nolint:staticcheck // Providers still use Update.
		copies:    map[without]*engine.Resource{},
		values:    map[*schema.Schema]samples{},
	}
	unreadable := map[string]*schema.Schema{}
	for key := range s.schema {
		unreadable[key] = &schema.Schema{Type: schema.TypeInvalid}
	}
	s.tripwire = (&schema.Resource{Schema: unreadable}).Data(&terraform.InstanceState{ID: "test"})
	return s
}

// A suppressorPanic is the error of a plan in which a suppressor panicked.
type suppressorPanic struct{ key, cause string }

func (p suppressorPanic) Error() string { return p.cause }

// errCustomizeDiff is the error of a plan in which CustomizeDiff failed.
var errCustomizeDiff = errors.New("CustomizeDiff failed")

// attempt calls f and returns its panic, if any, as an error.
func attempt(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case error:
			err = p
		default:
			err = fmt.Errorf("%v", p)
		}
	}()
	f()
	return nil
}

// driver returns the engine for a copy of the resource.
func (s *subject) driver(w without) (*engine.Resource, error) {
	if r, ok := s.copies[w]; ok {
		return r, nil
	}
	resource := &schema.Resource{Schema: s.copyBlock(s.schema, w)}
	if s.customize != nil && w&noCustomizeDiff == 0 {
		resource.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
			ctx, cancel := context.WithCancel(ctx)
			cancel()
			var err error
			if attempt(func() { err = s.customize(ctx, d, nil) }) != nil || err != nil {
				panic(errCustomizeDiff) // The protocol would reduce an error to its text.
			}
			return nil
		}
	}
	r, err := engine.ForResource(context.Background(), resource, nil, nil)
	if err == nil {
		s.copies[w] = r
	}
	return r, err
}

func (s *subject) copyBlock(block map[string]*schema.Schema, w without) map[string]*schema.Schema {
	out := make(map[string]*schema.Schema, len(block))
	for name, a := range block {
		out[name] = s.copyAttribute(a, w)
	}
	return out
}

// copyAttribute also drops validation: values are validated as they are
// chosen, and one hard-to-please attribute must not block the rest.
func (s *subject) copyAttribute(a *schema.Schema, w without) *schema.Schema {
	c := *a
	c.ValidateFunc, c.ValidateDiagFunc, c.MinItems = nil, nil, 0
	c.ConflictsWith, c.ExactlyOneOf, c.AtLeastOneOf, c.RequiredWith = nil, nil, nil, nil
	switch elem := a.Elem.(type) {
	case *schema.Resource:
		c.Elem = &schema.Resource{Schema: s.copyBlock(elem.SchemaMap(), w)}
	case *schema.Schema:
		c.Elem = s.copyAttribute(elem, w)
	}
	if w&noStateFuncs != 0 {
		c.StateFunc = nil
	}
	if w&(noHashes|noSets) != 0 {
		c.Set = nil
	}
	if w&noSets != 0 && c.Type == schema.TypeSet {
		c.Type, c.DiffSuppressFunc = schema.TypeList, nil
	}
	if w&noSuppressors != 0 {
		c.DiffSuppressFunc = nil
	}
	if c.DiffSuppressFunc != nil {
		c.DiffSuppressFunc = s.watch(c.DiffSuppressFunc)
	}
	return &c
}

func (s *subject) watch(suppress schema.SchemaDiffSuppressFunc) schema.SchemaDiffSuppressFunc {
	return func(key, old, new string, d *schema.ResourceData) (hide bool) {
		if err := attempt(func() { hide = suppress(key, old, new, d) }); err != nil {
			panic(suppressorPanic{key, err.Error()})
		}
		if hide && old != new && attempt(func() { suppress(key, old, new, s.tripwire) }) != nil {
			s.conditional = true
		}
		return hide
	}
}

// plan plans a config against a state, which is null for a create.
func (s *subject) plan(ctx context.Context, w without, state, config cty.Value) (plan engine.Plan, err error) {
	if crash := attempt(func() {
		var r *engine.Resource
		var prior engine.State
		if r, err = s.driver(w); err != nil {
			return
		}
		if prior, err = r.StateOf(state); err == nil {
			plan, err = r.Plan(ctx, prior, config)
		}
	}); crash != nil {
		return engine.Plan{}, crash
	}
	return plan, err
}

// create returns the state that a config leaves if the server adds nothing.
func (s *subject) create(w without, config cty.Value) (cty.Value, error) {
	w = w&noStateFuncs | noCustomizeDiff | noSuppressors | noSets
	key := fmt.Sprint(w, engine.Literal(config))
	if state, ok := s.states[key]; ok {
		return state, nil
	}
	plan, err := s.plan(context.Background(), w, cty.NilVal, config)
	if err != nil {
		return cty.NilVal, err
	}
	s.states[key] = knownParts(plan.Planned)
	return s.states[key], nil
}

// knownParts drops the null and unknown parts of a value.
func knownParts(v cty.Value) cty.Value {
	if !v.CanIterateElements() {
		return v
	}
	attrs, elems := map[string]cty.Value{}, []cty.Value{}
	for it := v.ElementIterator(); it.Next(); {
		switch key, e := it.Element(); {
		case e.IsNull() || !e.IsKnown():
		case keyed(v):
			attrs[key.AsString()] = knownParts(e)
		default:
			elems = append(elems, knownParts(e))
		}
	}
	if keyed(v) {
		return cty.ObjectVal(attrs)
	}
	return cty.TupleVal(elems)
}

package strategy

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"

	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/handle"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// A Decider is a [Table] checked against a schema. It is safe for concurrent
// use.
type Decider struct {
	strategyHandle
}

type strategyHandle = handle.To[update.Strategy]

func newDecider(s update.Strategy) *Decider { return &Decider{handle.New(s)} }

func (d *Decider) strategy() update.Strategy { return handle.Open(d) }

// Bind checks t against a shape and reports every mistake at once: a path that
// does not exist, a condition of the wrong type, a configurable attribute with
// no rule and no default, a ForceNew flag that contradicts a rule.
//
// For an SDK v2 resource, [Table.Attach] does this and the rest.
func (t Table) Bind(s Shape) (*Decider, error) {
	table, mistakes, err := s.bind(t)
	if err != nil {
		return nil, err
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return newDecider(update.Strategy{Table: table}), nil
}

// A Request asks what it costs to take an existing resource from Old to New.
type Request struct {
	// ID names the resource in messages.
	ID string
	// Old and New are objects of the shape's type. New may hold unknown values.
	Old, New cty.Value
	// Config is the configuration behind New. The default is New itself.
	Config cty.Value
	// Meta is the provider's meta value, for [Ask] and [ProviderMaxAction].
	Meta any
	// Forced lists top-level attributes whose change replaces the resource by
	// some logic of the provider's own. Warnings and ceilings cover them too.
	Forced []string

	err error
}

// Between returns the request to go from one struct to another. See [ShapeOf].
func Between[S any](old, new S) Request {
	shape := ShapeOf[S]()
	if shape.err != nil {
		return Request{err: shape.err}
	}
	before, errOld := gocty.ToCtyValue(old, shape.Type)
	after, errNew := gocty.ToCtyValue(new, shape.Type)
	return Request{Old: before, New: after, err: errors.Join(errOld, errNew)}
}

func (r Request) input() (tree.Input, error) {
	if r.err != nil {
		return tree.Input{}, r.err
	}
	for _, v := range []cty.Value{r.Old, r.New} {
		if !v.Type().IsObjectType() || !tree.Present(v) {
			return tree.Input{}, errors.New("a request needs an object for Old and for New")
		}
	}
	return tree.Input{Old: r.Old, New: r.New, Config: r.Config}, nil
}

// Decide prices the changes in req. If the table or a ceiling refuses them, the
// error is a [*RefusedError].
func (d *Decider) Decide(ctx context.Context, req Request) (*Decision, error) {
	input, err := req.input()
	if err != nil {
		return nil, err
	}
	inner := decide.Request{Input: input, ID: req.ID, Meta: req.Meta}
	for _, name := range req.Forced {
		inner.Forced = append(inner.Forced, decide.Force{Location: cty.GetAttrPath(name)})
	}
	decision, err := d.strategy().Decide(ctx, inner)
	if err != nil {
		return nil, withRefusedError(err)
	}
	return newDecision(decision), nil
}

// Respelled returns the strings and whole sets in req that are written anew but
// mean the same, by a [Same] rule. So it does for the values that [Unordered] and
// [EmptyIsNull] find the same. It runs no condition.
func (d *Decider) Respelled(req Request) ([]cty.Path, error) {
	input, err := req.input()
	if err != nil {
		return nil, err
	}
	resource := d.strategy().Table.Compare(input)
	paths, err := guard.Value(resource.Respelled)
	return paths, resource.RedactError(err)
}

// Markdown renders the rules as a table for the provider's docs, followed by
// what a stop loses.
func (d *Decider) Markdown() string { return d.strategy().Table.Markdown() }

// Description returns sentences on what changing the attribute at path costs,
// such as "Changing this stops the instance." It adds one for each [SameByType],
// [Unordered], [EmptyIsNull] or [Stable] rule. Otherwise it is empty for an attribute
// that always changes live, and for a path that does not exist.
func (d *Decider) Description(path string) string { return d.strategy().Table.Description(path) }

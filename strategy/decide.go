package strategy

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/gocty"

	"github.com/inplace/inplace/internal/verdict"
)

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

	applying   bool                   // what is still unknown is the cloud's to choose
	touched    func(name string) bool // rules out top-level attributes early
	suppressed func(*place) bool      // applies the schema's suppressors
	err        error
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

// Decide prices the changes in req. If the table or a ceiling refuses them, the
// error is a [*RefusedError].
func (d *Decider) Decide(ctx context.Context, req Request) (*Decision, error) {
	root, err := d.open(req)
	if err != nil {
		return nil, err
	}
	dec := &Decision{decider: d, root: root}
	err = guard(func() error { return dec.decide(ctx) })
	if v := verdict.From(ctx); !req.applying {
		v.Decided, v.Action, v.Redact = true, int(dec.Action), root.redactText
		if err != nil {
			v.Action = int(Refuse)
		}
	}
	if err != nil {
		return nil, root.redact(err)
	}
	return dec, nil
}

// Respelled returns the strings and whole sets in req that are written anew but
// mean the same, by a [Same] rule. It runs no condition.
func (d *Decider) Respelled(req Request) ([]cty.Path, error) {
	root, err := d.open(req)
	if err != nil {
		return nil, err
	}
	var paths []cty.Path
	err = guard(func() error {
		paths = root.respelled()
		return nil
	})
	return paths, root.redact(err)
}

// open returns the place of the whole resource.
func (d *Decider) open(req Request) (*place, error) {
	if req.err != nil {
		return nil, req.err
	}
	for _, v := range []cty.Value{req.Old, req.New} {
		if !v.Type().IsObjectType() || !present(v) {
			return nil, errors.New("a request needs an object for Old and for New")
		}
	}
	s := &scope{Request: req, sdk: d.sdk, memo: map[any]any{}}
	s.root = &place{scope: s, node: d.root, old: req.Old, new: req.New}
	return s.root, nil
}

func (dec *Decision) decide(ctx context.Context) error {
	if dec.root.differs() {
		dec.units = make([]unit, 0, len(dec.root.changes))
		if err := dec.visit(ctx, dec.root, nil); err != nil {
			return err
		}
	}
	dec.total()
	switch dec.Action {
	case Refuse:
		return dec.refusal(Refuse, "cannot be changed this way", "")
	case Replace:
		return dec.checkLimits(ctx, Replace)
	}
	if err := dec.decidePower(ctx); err != nil {
		return err
	}
	if outline := dec.decider.outline; outline != nil && !dec.root.scope.applying {
		var err error
		dec.steps, err = outline(dec)
		return err
	}
	return nil
}

// recompute notes the computed attributes that the config leaves to the cloud.
func (dec *Decision) recompute(patterns []pattern) {
	for _, pt := range patterns {
		if slices.Contains(dec.recomputing, pt.String()) {
			continue
		}
		dec.recomputing = append(dec.recomputing, pt.String())
		dec.root.each(pt, func(p *place) {
			if path, exact := p.location(); exact && (p.node.readOnly || p.config().IsNull()) {
				dec.Recomputed = append(dec.Recomputed, path)
			}
		})
	}
}

// checkLimits holds action a against the ceilings.
func (dec *Decision) checkLimits(ctx context.Context, a Action) error {
	for _, l := range dec.decider.limits {
		if l.action != a {
			continue
		}
		t, err := l.when.holds(ctx, dec.root)
		switch {
		case err != nil:
			return err
		case t == yes && a == Stop:
			return dec.refusal(a, "would have to be stopped", l.advice)
		case t == yes:
			return dec.refusal(a, "would have to be replaced", l.advice)
		case t == undecided && a == Replace:
			return dec.refusal(a, "would have to be replaced", "whether that is allowed depends on a value that is not known yet; apply what it depends on first")
		}
	}
	return nil
}

package decide

import (
	"context"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/tree"
)

// A Request asks what an update of one resource costs.
type Request struct {
	tree.Input
	ID   string
	Meta any
	// HostRanFlags says that the host has obeyed its own flags, and that Forced has
	// the result. The table then leaves them alone.
	HostRanFlags bool
	// Forced lists where the host itself replaces the resource.
	Forced []Force
	// IgnoresAll says that the resource has "ignore_changes = all", and that
	// Terraform will therefore drop whatever the host plans.
	IgnoresAll bool
}

// Decide prices an update. If a rule or a ceiling refuses it, the error is a
// [*Refusal]. No error quotes a sensitive value.
func (t *Table) Decide(ctx context.Context, req Request) (*Decision, error) {
	scope := &Scope{ID: req.ID, Meta: req.Meta, answers: map[any]any{}}
	d := &Decision{Table: t, prices: t, Resource: Change{t.Compare(req.Input), scope, t.imported}}
	d.Power.Frozen = req.IgnoresAll
	if req.HostRanFlags {
		d.prices = t.observing
	}
	if err := guard.Call(func() error { return d.decide(ctx, req.Forced) }); err != nil {
		return nil, d.Resource.RedactError(err)
	}
	return d, nil
}

func (d *Decision) decide(ctx context.Context, forced []Force) error {
	if d.Resource.Differs() {
		d.Values = make([]ChangedValue, 0, len(d.Resource.Changes()))
		if err := d.priceAll(ctx, d.Resource.Diff, nil); err != nil {
			return err
		}
	}
	d.addForced(forced)
	d.total()
	switch d.Action {
	case Refuse:
		return d.refuse(Refuse, "")
	case Replace:
		refusal, err := d.checkCeilings(ctx, Replace)
		if refusal != nil {
			return refusal
		}
		return err
	}
	return d.decidePower(ctx)
}

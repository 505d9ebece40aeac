package decide

import (
	"context"
	"fmt"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/record"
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

	// Record says what the last applied config has set.
	Record record.Record
	// Kept lists the attributes to tell the user of, in which something stays although
	// the config leaves it out.
	Kept []*tree.Node
	// ChecksCreateLater says that [Table.CheckCreate] follows if the resource is replaced.
	ChecksCreateLater bool
}

func (r Request) scope() *Scope {
	return &Scope{ID: r.ID, Meta: r.Meta, Record: r.Record, answers: map[any]any{}}
}

// Decide prices an update. If a rule or a ceiling refuses it, the error is a
// [*Refusal]. No error quotes a sensitive value.
func (t *Table) Decide(ctx context.Context, req Request) (*Decision, error) {
	d := &Decision{Table: t, prices: t, Resource: t.change(req.Input, req.scope()), checksCreateLater: req.ChecksCreateLater}
	d.kept = req.Kept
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
	if err := d.findNotices(ctx); err != nil {
		return err
	}
	return d.decidePower(ctx)
}

// findNotices tests the rules that warn whether or not anything changes.
func (d *Decision) findNotices(ctx context.Context) (err error) {
	for _, rule := range d.Table.notices {
		holds := No
		d.Resource.Each(rule.pattern, func(at *tree.Diff) {
			if holds != Yes && err == nil {
				holds, err = rule.When.Holds(ctx, d.Resource.To(at))
			}
		})
		if err != nil {
			return fmt.Errorf("%s: %w", rule.pattern, err)
		}
		if holds == Yes {
			d.notices = append(d.notices, rule)
		}
	}
	return nil
}

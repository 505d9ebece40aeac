package decide

import (
	"context"
	"slices"

	"github.com/inplace/inplace/internal/guard"
	"github.com/inplace/inplace/internal/record"
)

// ChecksCreate reports whether any ceiling is about the new resource of a replacement.
func (t *Table) ChecksCreate() bool {
	return slices.ContainsFunc(t.limits, func(limit Limit) bool { return limit.OfCreate })
}

// CheckCreate holds the new resource of a replacement against those ceilings. In the
// request Old is null, and ID is that of the resource that would be destroyed.
func (t *Table) CheckCreate(ctx context.Context, req Request, reasons []record.Reason) error {
	d := &Decision{Table: t, Resource: t.change(req.Input, req.scope())}
	for _, reason := range reasons {
		d.Reasons = append(d.Reasons, Reason{Path: reason.Path, Action: Replace, Text: reason.Text})
	}
	return d.Resource.RedactError(guard.Call(func() error {
		for _, limit := range t.limits {
			if !limit.OfCreate {
				continue
			}
			doomed, err := limit.When.Holds(ctx, d.Resource)
			if err != nil {
				return err
			}
			if doomed == Yes {
				return d.refuse(Replace, limit.Advice)
			}
		}
		return nil
	}))
}

// WhyReplaced returns the reasons to give to [Table.CheckCreate].
func (d *Decision) WhyReplaced() []record.Reason {
	var reasons []record.Reason
	for _, reason := range d.refuse(Replace, "").Reasons {
		reasons = append(reasons, record.Reason{Path: reason.Path, Text: reason.Text})
	}
	return reasons
}

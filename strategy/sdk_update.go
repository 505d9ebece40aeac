package strategy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/internal/clock"
	"github.com/inplace/inplace/internal/verdict"
)

// Attach attaches p's table to r as [Table.Attach] does, and makes p update r
// within r's update timeout.
//
// If r has an Update, Live attributes need no step: that Update runs after the
// steps, whenever something has changed that no step ran for. It sees every
// change, so take out of it what the steps now do.
//
// Every update ends with r's Read. After a failure, the changes that were not
// made are first taken out of state, so that it holds what the cloud has. For
// sets that takes [Wrap], or else the next refresh.
func (p Planner[T]) Attach(r *schema.Resource) error {
	attached, earlier := withOwnSchema(r), updateOf(r)
	u, err := p.bind(ResourceShape(attached), earlier != nil)
	if p.Open == nil {
		err = errors.Join(err, errors.New("the planner has no Open"))
	}
	if readOf(r) == nil {
		err = errors.Join(err, errors.New("the resource has no Read"))
	}
	if err != nil {
		return err
	}
	*r = *attached
	r.Update, r.UpdateContext = nil, nil //nolint:staticcheck // the resource may use the deprecated field
	r.UpdateWithoutTimeout = (&sdkUpdate[T]{Updater: u, resource: r, earlier: earlier}).update
	u.install(r)
	return nil
}

// MustAttach is Attach for a provider's constructor: it returns r, and panics on
// an author's mistake.
func (p Planner[T]) MustAttach(r *schema.Resource) *schema.Resource { return must(r, p.Attach(r)) }

type operation = func(context.Context, *schema.ResourceData, any) diag.Diagnostics

func updateOf(r *schema.Resource) operation {
	return pick(r.Update, r.UpdateContext, r.UpdateWithoutTimeout, schema.TimeoutUpdate) //nolint:staticcheck // as in Attach
}

func readOf(r *schema.Resource) operation {
	return pick(r.Read, r.ReadContext, r.ReadWithoutTimeout, schema.TimeoutRead) //nolint:staticcheck // as in Attach
}

// pick returns whichever form of an operation the resource has, or nil.
func pick(plain func(*schema.ResourceData, any) error, timed, untimed operation, timeout string) operation {
	switch {
	case plain != nil:
		return func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return diag.FromErr(plain(d, meta))
		}
	case timed != nil:
		return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			ctx, cancel := clock.From(ctx).WithTimeout(ctx, d.Timeout(timeout))
			defer cancel()
			return timed(ctx, d, meta)
		}
	}
	return untimed
}

type sdkUpdate[T Machine] struct {
	*Updater[T]
	resource *schema.Resource
	earlier  operation
}

func (s *sdkUpdate[T]) update(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	var changed []string
	for _, n := range s.root.fields {
		if d.HasChange(n.name) {
			changed = append(changed, n.name)
		}
	}
	ctx, cancel := clock.From(ctx).WithTimeout(ctx, d.Timeout(schema.TimeoutUpdate))
	defer cancel()
	dec, result, err := s.runSteps(ctx, d, meta)
	diags, pending := diagnostics(result, err), changed
	if dec != nil {
		rest := s.unstepped(d, dec, changed)
		if err == nil && len(rest) > 0 && s.earlier != nil {
			diags = append(diags, guarded(ctx, s.earlier, d, meta)...)
			d.Partial(false) // it would throw away what the steps did
		}
		pending = slices.Concat(result.Pending, rest)
	}
	if diags.HasError() {
		for _, name := range pending {
			old, _ := d.GetChange(name)
			diags = append(diags, diag.FromErr(d.Set(name, old))...)
		}
	}

	var read diag.Diagnostics
	_ = insist(ctx, d.Timeout(schema.TimeoutRead), func(ctx context.Context) error { // read has the errors
		if read = guarded(ctx, readOf(s.resource), d, meta); read.HasError() {
			return errors.New("read failed")
		}
		return nil
	})
	if diags = append(diags, read...); diags.HasError() {
		s.keepSets(ctx, d)
	}
	if dec != nil { // the resource's own Read and Update quote the cloud too
		for i := range diags {
			for _, text := range []*string{&diags[i].Summary, &diags[i].Detail} {
				*text = dec.root.redactText(*text)
			}
		}
	}
	return diags
}

func (s *sdkUpdate[T]) runSteps(ctx context.Context, d *schema.ResourceData, meta any) (*Decision, Result, error) {
	req := Request{ID: d.Id(), Old: d.GetRawState(), New: s.planned(d), Config: d.GetRawConfig(), Meta: meta, applying: true}
	req.suppressed = newSuppressors(s.resource, req).suppressed
	dec, err := s.Decide(ctx, req)
	if err != nil {
		return nil, Result{}, err
	}
	var machine T
	err = call(ctx, func(ctx context.Context) (err error) {
		machine, err = s.planner.Open(ctx, d.Id(), meta)
		return err
	})
	if err != nil {
		return dec, Result{Pending: topNames(dec.places())}, err
	}
	result, err := s.Update(ctx, machine, dec)
	return dec, result, err
}

// planned returns the planned state with no unknown top-level attribute. One
// that the table recomputes has not changed; one that an earlier CustomizeDiff
// made unknown has been given up to the cloud, which is a change if a rule is
// for it.
func (s *sdkUpdate[T]) planned(d *schema.ResourceData) cty.Value {
	values := entriesOf(d.GetRawPlan())
	for _, n := range s.root.fields {
		switch v, ok := values[n.name]; {
		case !ok || v.IsKnown():
		case len(n.leaves()) == 0 || s.recomputes(n):
			values[n.name] = attribute(d.GetRawState(), n)
		default:
			values[n.name] = cty.NullVal(n.ty)
		}
	}
	return cty.ObjectVal(values)
}

func (d *Decider) recomputes(n *node) bool {
	names := func(patterns []pattern) bool {
		return slices.ContainsFunc(patterns, func(pt pattern) bool { return pt.node == n })
	}
	return n == d.actual || n == d.recovery ||
		slices.ContainsFunc(d.rules, func(r *boundRule) bool { return names(r.recomputed) }) ||
		slices.ContainsFunc(d.effects, func(e boundEffect) bool { return names(e.recomputed) })
}

// unstepped returns the top-level attributes with a change that no step has
// looked after. One that an earlier CustomizeDiff made unknown counts, although
// the SDK reports no change for it: that is how a provider asks for an update.
func (s *sdkUpdate[T]) unstepped(d *schema.ResourceData, dec *Decision, changed []string) []string {
	jobs, _ := s.jobs(dec) // if it fails, no step has run
	taken := map[*place]bool{}
	for _, j := range jobs {
		for _, p := range j.changes.units {
			taken[p] = true
		}
	}
	stepped := map[*node]bool{}
	for _, u := range dec.units {
		all, seen := stepped[u.node.top()]
		stepped[u.node.top()] = (all || !seen) && taken[u.place]
	}
	var names []string
	for _, n := range s.root.fields {
		unknown := !attribute(d.GetRawPlan(), n).IsKnown()
		ours := stepped[n] || n == s.desired || unknown && (n == s.recovery || n == s.actual || slices.Contains(dec.recomputing, n.name))
		if !ours && (unknown || slices.Contains(changed, n.name)) {
			names = append(names, n.name)
		}
	}
	return names
}

// keepSets hands the wrapper the true value of every attribute that holds a set.
// The SDK is about to put the planned one in its place.
func (s *sdkUpdate[T]) keepSets(ctx context.Context, d *schema.ResourceData) {
	state, ty := d.State(), d.GetRawState().Type()
	if state == nil {
		return
	}
	truth, err := schema.StateValueFromInstanceState(state, ty)
	if err != nil {
		return // the wrapper reads the resource instead
	}
	v := verdict.From(ctx)
	v.Type, v.Amend = ty, func(saved cty.Value) cty.Value {
		values := saved.AsValueMap()
		for _, n := range s.root.fields {
			if n.has((*node).isSet) {
				values[n.name] = attribute(truth, n)
			}
		}
		return cty.ObjectVal(values)
	}
}

func guarded(ctx context.Context, op operation, d *schema.ResourceData, meta any) (diags diag.Diagnostics) {
	err := guard(func() error {
		diags = op(ctx, d, meta)
		return nil
	})
	return append(diags, diag.FromErr(err)...)
}

func diagnostics(result Result, err error) diag.Diagnostics {
	var diags diag.Diagnostics
	if err != nil {
		d := diag.Diagnostic{Severity: diag.Error}
		d.Summary, d.Detail, _ = strings.Cut(err.Error(), "\n")
		if failed := (*UpdateError)(nil); errors.As(err, &failed) {
			d.AttributePath = failed.Location
		} else if refused := (*RefusedError)(nil); errors.As(err, &refused) {
			d.AttributePath = refused.Location
		}
		diags = append(diags, d)
	}
	for _, w := range result.Warnings {
		diags = append(diags, diag.Diagnostic{Severity: diag.Warning, Summary: w.Error()})
	}
	return diags
}

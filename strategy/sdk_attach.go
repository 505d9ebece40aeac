package strategy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/ctyedit"
	"github.com/inplace/inplace/internal/verdict"
)

// Attach checks t against r as [Table.Bind] does, and makes it decide every plan
// of r, after the CustomizeDiff that r has. Call it once r is complete. On an
// error r is left as it was.
//
// A resource with no Update may have only rules that need none. Attach gives r a
// copy of its schema, in which it declares the implicit id attribute: that
// carries a replacement which the SDK cannot pin on the attribute itself. Each
// ForceNew flag becomes a rule, and is dropped where the SDK would obey it
// although the table sees no change. r's SchemaFunc is called once, here.
func (t Table) Attach(r *schema.Resource) error {
	attached := withOwnSchema(r)
	b, err := t.bind(ResourceShape(attached))
	if err != nil {
		return err
	}
	if updateOf(r) == nil {
		for _, n := range b.root.leaves() {
			if b.can(n, Live) || b.can(n, Stop) {
				b.failf("%s: the table changes it in place, but the resource has no Update", n.label())
			}
		}
	}
	if b.recovery != nil {
		b.failf("Recovery: only a Planner can finish an update")
	}
	if err := errors.Join(b.errs...); err != nil {
		return err
	}
	if updateOf(r) == nil && slices.ContainsFunc(b.root.fields, func(n *node) bool {
		return !n.readOnly && (!n.isFlagged() || n.has((*node).flagOverreaches))
	}) {
		// The SDK insists on an Update unless every attribute has a flag.
		attached.UpdateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	}
	*r = *attached
	b.install(r)
	return nil
}

// MustAttach is Attach for a provider's constructor: it returns r, and panics on
// an author's mistake.
func (t Table) MustAttach(r *schema.Resource) *schema.Resource { return must(r, t.Attach(r)) }

func must(r *schema.Resource, err error) *schema.Resource {
	if err != nil {
		panic(fmt.Errorf("strategy: %w", err))
	}
	return r
}

// withOwnSchema copies r and its schema, parts of which other resources may
// share.
func withOwnSchema(r *schema.Resource) *schema.Resource {
	own := *r
	own.Schema, own.SchemaFunc = maps.Clone(r.SchemaMap()), nil
	for name, s := range own.Schema {
		own.Schema[name] = copySchema(s)
	}
	return &own
}

func copySchema(s *schema.Schema) *schema.Schema {
	own := *s
	switch elem := s.Elem.(type) {
	case *schema.Resource:
		own.Elem = withOwnSchema(elem)
	case *schema.Schema:
		own.Elem = copySchema(elem)
	}
	return &own
}

// install makes d decide the plans of r, whose schema is d's own copy.
func (d *Decider) install(r *schema.Resource) {
	d.root.walk(func(n *node) {
		n.installSame()
		if updateOf(r) != nil && n.flagOverreaches() {
			n.sdk.ForceNew = false // it is a rule by now
		}
		if d.table.Describe && n.sdk != nil && n.name != "*" {
			n.sdk.Description = strings.TrimSpace(n.sdk.Description + " " + d.Description(n.path))
		}
	})
	replaces := slices.ContainsFunc(d.root.leaves(), func(n *node) bool { return d.can(n, Replace) })
	if r.Schema["id"] == nil && replaces {
		r.Schema["id"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: updateOf(r) == nil}
	}

	earlier := r.CustomizeDiff
	r.CustomizeDiff = func(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
		if earlier != nil {
			if err := earlier(ctx, diff, meta); err != nil {
				return err
			}
		}
		return d.customizeDiff(ctx, r, diff, meta)
	}
}

// installSame makes a Same rule the suppressor of an attribute that has none.
func (n *node) installSame() {
	if n.same == nil || n.readOnly {
		return
	}
	suppressor, ok := n.same.(interface {
		Suppress(key, old, new string, d *schema.ResourceData) bool
	})
	if !ok {
		suppressor = diffsuppress.OneWay("", n.same.Equal)
	}
	holder, suppress := n, schema.SchemaDiffSuppressFunc(suppressor.Suppress)
	switch n.parent.kind {
	case mapKind:
		holder = n.parent // the SDK asks the map about each of its values
	case setKind:
		holder, suppress = n.parent, diffsuppress.Unordered(n.same)
	}
	// Inside a set a suppressor does nothing, or loses elements.
	if holder.sdk != nil && holder.sdk.DiffSuppressFunc == nil && holder.enclosing((*node).isSet) == nil {
		holder.sdk.DiffSuppressFunc = suppress
		n.suppresses = n.enclosing((*node).unordered) == nil
	}
}

// flagOverreaches reports whether the SDK could obey a ForceNew flag on n where
// the table sees no change of n: when null becomes zero, a computed value is
// missing or recomputed, a string is respelled, or n's block moves or is edited.
func (n *node) flagOverreaches() bool {
	if !n.isFlagged() {
		return false
	}
	if n.enclosing(func(a *node) bool { return a.key != nil || a.isSet() && a.has((*node).respellable) }) != nil {
		return true
	}
	return n.enclosing((*node).isSet) == nil && (n.ty == cty.Bool || n.ty == cty.Number || n.computed || n.has((*node).hasSame))
}

func (d *Decider) customizeDiff(ctx context.Context, r *schema.Resource, diff *schema.ResourceDiff, meta any) error {
	if diff.Id() == "" {
		return nil // a create, or the second half of a replacement
	}
	if !present(diff.GetRawState()) || !present(diff.GetRawPlan()) {
		return errors.New("the plan has no raw state: a table must be run through the provider's protocol server, as strategytest does")
	}
	s := newSettler(d.root, diff)
	req, err := s.request()
	if err != nil {
		return err
	}
	req.Meta, req.suppressed = meta, newSuppressors(r, req).suppressed
	dec, err := d.Decide(ctx, req)
	if refused := (*RefusedError)(nil); errors.As(err, &refused) && refused.Location != nil {
		return refused.Location.NewError(err)
	} else if err != nil {
		return err
	}

	v := verdict.From(ctx)
	v.Summary, v.Detail = dec.Warning()
	if dec.Action == Replace {
		return s.forceNew(dec, v)
	}
	unknown := s.overlooked
	for _, path := range dec.Recomputed {
		if len(path) > 1 {
			unknown = append(unknown, path)
		} else if err := diff.SetNewComputed(path[0].(cty.GetAttrStep).Name); err != nil {
			return err
		}
	}
	if len(unknown) > 0 {
		v.Type, v.Amend = req.Old.Type(), func(planned cty.Value) cty.Value { return ctyedit.Unknown(planned, unknown) }
	}
	return nil
}

package sdkv2

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/comparer"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// Attach checks a table and a planner, which may be nil, against r, and makes them
// decide its plans and carry out its updates. On an error r is left as it was.
func Attach(r *schema.Resource, table decide.Spec, planner *update.Spec) error {
	own := withOwnSchema(r)
	a := &attachment{Schema: Describe(own.Schema), resource: r}
	var mistakes *decide.Mistakes
	a.Table, mistakes = decide.Bind(table, a.Schema.Schema, decide.Marks{})
	if planner == nil {
		a.checkWithoutPlanner(mistakes)
	} else {
		a.bindPlanner(*planner, mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return err
	}
	*r = *own
	a.installUpdate()
	a.installSchema()
	a.installCustomizeDiff()
	return nil
}

func (a *attachment) checkWithoutPlanner(mistakes *decide.Mistakes) {
	for _, leaf := range a.Table.Leaves(a.Root) {
		inPlace := a.Table.Can(leaf, decide.Live) || a.Table.Can(leaf, decide.Stop)
		if inPlace && updateOf(a.resource) == nil {
			mistakes.Addf("%s: the table changes it in place, but the resource has no Update", leaf.Attribute().Path)
		}
	}
	if a.Table.Recovery != nil {
		mistakes.Addf("Recovery: only a Planner can finish an update")
	}
}

func (a *attachment) bindPlanner(spec update.Spec, mistakes *decide.Mistakes) {
	spec.HasOwnUpdate = updateOf(a.resource) != nil
	a.Planner = update.Bind(spec, a.Table, mistakes)
	if spec.Open == nil {
		mistakes.Addf("the planner has no Open")
	}
	if readOf(a.resource) == nil {
		mistakes.Addf("the resource has no Read")
	}
}

func (a *attachment) installUpdate() {
	r := a.resource
	own := updateOf(r)
	if a.Planner != nil {
		r.Update = nil //nolint:staticcheck // the resource may use the deprecated field
		r.UpdateContext = nil
		r.UpdateWithoutTimeout = a.updateWith(own)
		return
	}
	// The SDK insists on an Update unless every attribute has a flag.
	mayLackFlag := func(n *tree.Node) bool { return !n.ReadOnly && (!n.Flagged() || n.Has(flagOverreaches)) }
	if own == nil && slices.ContainsFunc(a.Root.Fields, mayLackFlag) {
		r.UpdateContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics { return nil }
	}
}

// installSchema writes what the table says into the resource's own copy of its
// schema.
func (a *attachment) installSchema() {
	r := a.resource
	hasUpdate := updateOf(r) != nil
	a.Root.Walk(func(n *tree.Node) {
		a.installSame(n)
		attribute := a.of[n]
		if attribute == nil {
			return
		}
		if hasUpdate && flagOverreaches(n) {
			attribute.ForceNew = false // it is a rule by now
		}
		if a.Table.Describe && !n.IsElement() {
			attribute.Description = strings.TrimSpace(attribute.Description + " " + a.Table.Description(n.Path))
		}
	})
	// The SDK's implicit id must be declared before it can carry a replacement.
	mayReplace := func(leaf *tree.Node) bool { return a.Table.Can(leaf, decide.Replace) }
	if r.Schema["id"] == nil && slices.ContainsFunc(a.Table.Leaves(a.Root), mayReplace) {
		r.Schema["id"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: !hasUpdate}
	}
}

// installSame makes a Same rule the suppressor of an attribute that has none.
func (a *attachment) installSame(n *tree.Node) {
	same, ok := n.Same.(comparer.Full)
	if !ok || n.ReadOnly {
		return
	}
	holder, suppress := n, same.Suppressor()
	switch n.Parent.Kind {
	case tree.Map:
		holder = n.Parent // the SDK asks the map about each of its values
	case tree.Set:
		holder = n.Parent
		suppress = diffsuppress.Unordered(same.Comparer)
	}
	// Inside a set a suppressor does nothing, or loses elements.
	if a.of[holder] == nil || holder.HasSuppressor || holder.Inside((*tree.Node).IsSet) {
		return
	}
	a.of[holder].DiffSuppressFunc = suppress
	holder.HasSuppressor = true
	n.HostAppliesSame = !n.Inside((*tree.Node).Unordered)
}

// flagOverreaches reports whether the SDK could obey a ForceNew flag on n where the
// table sees no change of n.
func flagOverreaches(n *tree.Node) bool {
	// A keyed block may move, and a block of a set may be respelled.
	looselyPaired := func(outer *tree.Node) bool {
		return outer.Key != nil || (outer.IsSet() && outer.Has((*tree.Node).Respellable))
	}
	switch {
	case !n.Flagged():
		return false
	case n.Inside(looselyPaired):
		return true
	case n.Inside((*tree.Node).IsSet):
		return false
	}
	nullLooksZero := n.Type == cty.Bool || n.Type == cty.Number
	return nullLooksZero || n.Computed || n.Has((*tree.Node).HasSame)
}

func (a *attachment) installCustomizeDiff() {
	own := a.resource.CustomizeDiff
	a.resource.CustomizeDiff = func(ctx context.Context, diff *schema.ResourceDiff, meta any) error {
		if own != nil {
			if err := own(ctx, diff, meta); err != nil {
				return err
			}
		}
		return a.customizeDiff(ctx, diff, meta)
	}
}

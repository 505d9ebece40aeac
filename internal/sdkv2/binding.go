package sdkv2

import (
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/internal/comparer"
	"github.com/inplace/inplace/internal/decide"
	"github.com/inplace/inplace/internal/record"
	"github.com/inplace/inplace/internal/tree"
	"github.com/inplace/inplace/internal/update"
)

// A binding is a strategy that was checked against one resource.
type binding struct {
	Schema
	update.Strategy
	resource *schema.Resource
	// attributes is the binding's own copy of the schema, as the SDK is to use it.
	attributes map[string]*schema.Schema
	// needsStandIn says that the SDK will insist on an Update, which the resource
	// lacks: it does unless every attribute has a flag or is computed.
	needsStandIn bool
	// lenientCollections says that some set or unordered list can be respelled.
	lenientCollections bool
	// validated is filled only if the table remembers.
	validated record.Validated
}

// A spec is what an author attaches, and what the resource had at the time.
type spec struct {
	table     decide.Spec
	planner   *update.Spec // may be nil
	ownUpdate operation    // may be nil
	// lazy says that the resource's functions can no longer be changed.
	lazy bool
	// follows says that an earlier table of the resource keeps its record.
	follows bool
}

// bindTo checks the spec against a resource with these attributes, and changes
// neither.
func (s spec) bindTo(r *schema.Resource, attributes map[string]*schema.Schema) (*binding, error) {
	b := &binding{resource: r, attributes: copyAttributes(attributes)}
	b.Schema = Describe(b.attributes)
	var mistakes *decide.Mistakes
	b.Table, mistakes = decide.Bind(s.table, b.Schema.Schema, decide.Marks{})
	hasUpdate := s.ownUpdate != nil || s.planner != nil
	b.needsStandIn = !hasUpdate && !s.lazy && slices.ContainsFunc(b.Root.Fields, func(n *tree.Node) bool {
		exempt := n.Flagged() || n.Computed
		return !n.ReadOnly && (!exempt || n.Has(decide.TakesOverFlag))
	})
	if s.planner != nil {
		b.bindPlanner(s, mistakes)
	} else {
		b.checkWithoutPlanner(hasUpdate, mistakes)
	}
	if b.Table.Remembers && s.follows {
		b.yieldRecord(s.table, mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	if b.needsStandIn {
		b.Table.ReplaceWhatFlagsMiss()
	}
	b.lenientCollections = b.Root.Has((*tree.Node).IsLenientCollection)
	b.writeIntoSchema(hasUpdate || b.needsStandIn)
	return b, nil
}

func (b *binding) checkWithoutPlanner(hasUpdate bool, mistakes *decide.Mistakes) {
	// A resource with no Update fails an update by itself, so a default of Live
	// hides nothing. It would, once a stand-in let the update succeed.
	can := b.Table.RuleCan
	if b.needsStandIn {
		can = b.Table.Can
	}
	for _, leaf := range b.Table.Leaves(b.Root) {
		if !hasUpdate && (can(leaf, decide.Live) || b.Table.Can(leaf, decide.Stop)) {
			mistakes.Addf("%s: the table changes it in place, but the resource has no Update", leaf.Attribute().Path)
		}
	}
	if b.Table.Recovery != nil {
		mistakes.Addf("Recovery: only a Planner can finish an update")
	}
}

// yieldRecord is for a table whose rules would need a second record.
func (b *binding) yieldRecord(table decide.Spec, mistakes *decide.Mistakes) {
	b.Table.Remembers = false
	table.Rules = slices.DeleteFunc(slices.Clone(table.Rules), func(rule decide.Rule) bool { return rule.Imported })
	if table.Remembers() {
		mistakes.Addf("an earlier table of the resource has Keep, RevertTo or ZeroIsUnset rules; put these there too")
	}
}

func (b *binding) bindPlanner(s spec, mistakes *decide.Mistakes) {
	planner := *s.planner
	planner.HasOwnUpdate = s.ownUpdate != nil
	b.Planner = update.Bind(planner, b.Table, mistakes)
	if planner.Open == nil {
		mistakes.Addf("the planner has no Open or OpenResource")
	}
	if readOf(b.resource) == nil {
		mistakes.Addf("the resource has no Read")
	}
}

// writeIntoSchema writes what the table says into the binding's copy of the schema.
func (b *binding) writeIntoSchema(hasUpdate bool) {
	b.Root.Walk(func(n *tree.Node) {
		b.writeSame(n)
		b.writeUnordered(n)
		attribute := b.of[n]
		if attribute == nil {
			return
		}
		if hasUpdate && decide.TakesOverFlag(n) {
			attribute.ForceNew = false
		}
		if b.Table.Describe && !n.IsElement() {
			attribute.Description = strings.TrimSpace(attribute.Description + " " + b.Table.Description(n.Path))
		}
	})
	// With no wrapper, the implicit id must be declared to carry a replacement. Declared,
	// it also lets a resource have an Update although all its attributes have a flag.
	allFlagged := !slices.ContainsFunc(b.Root.Fields, func(n *tree.Node) bool { return !n.ReadOnly && !n.Flagged() })
	if b.attributes["id"] == nil && (b.Table.MayReplace(b.Root) || (allFlagged && hasUpdate)) {
		b.attributes["id"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: !hasUpdate}
	}
}

// writeSame makes a Same rule the suppressor of an attribute that has none.
func (b *binding) writeSame(n *tree.Node) {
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
	if b.of[holder] == nil || holder.HasSuppressor || holder.Inside((*tree.Node).IsSet) {
		return
	}
	b.of[holder].DiffSuppressFunc = suppress
	holder.HasSuppressor = true
	n.HostAppliesSame = !n.Inside((*tree.Node).Unordered)
}

// writeUnordered makes an Unordered rule the suppressor of a list that has none.
func (b *binding) writeUnordered(n *tree.Node) {
	list := b.of[n]
	if !n.AnyOrder || n.ReadOnly || n.IsElement() || n.HasSuppressor || n.Inside((*tree.Node).IsSet) {
		return
	}
	if n.HoldsWriteOnly() {
		return // the old order would reach an update that something else causes
	}
	if block, ok := list.Elem.(*schema.Resource); ok {
		list.DiffSuppressFunc = diffsuppress.UnorderedBlocks(block, equivalencesIn(n.Elem))
	} else if same, ok := n.Elem.Same.(comparer.Full); ok {
		list.DiffSuppressFunc = diffsuppress.Unordered(same.Comparer)
	} else {
		list.DiffSuppressFunc = diffsuppress.Unordered(diffsuppress.Equivalence{})
	}
	n.HasSuppressor = true
}

// equivalencesIn returns the Same rules of a block as UnorderedBlocks takes them.
func equivalencesIn(block *tree.Node) map[string]diffsuppress.Equivalence {
	fields := map[string]diffsuppress.Equivalence{}
	block.Walk(func(n *tree.Node) {
		same, _ := n.Same.(comparer.Full)
		if equivalence, ok := same.Comparer.(diffsuppress.Equivalence); ok && !n.ReadOnly {
			name := strings.TrimPrefix(n.Path, block.Path+".")
			fields[strings.ReplaceAll(name, ".*", "")] = equivalence
		}
	})
	return fields
}

// withoutUnasked returns planned with no change in those top-level attributes that
// pass test, and that are unknown although the config is not. Nobody asked for a new
// value there: a configured one stands, and otherwise the old one.
func (b *binding) withoutUnasked(old, planned, config cty.Value, test func(*tree.Node) bool) cty.Value {
	var values map[string]cty.Value
	for _, n := range b.Root.Fields {
		if n.In(planned).IsKnown() || !n.In(config).IsWhollyKnown() || !test(n) {
			continue
		}
		if values == nil {
			values = planned.AsValueMap()
		}
		values[n.Name] = n.In(old)
		if revertsToEmpty := n.Reverts && !n.In(config).IsNull(); revertsToEmpty || !tree.Empty(n.In(config)) {
			values[n.Name] = b.asStored(n, n.In(config))
		}
	}
	if values == nil {
		return planned
	}
	return cty.ObjectVal(values)
}

// onlyStepsCare reports whether a change of the top-level attribute n could only run
// steps. Those do not run for a value that nobody asked for, so nor must the plan
// warn of them.
func (b *binding) onlyStepsCare(n *tree.Node) bool {
	return b.Planner != nil && !n.ReadOnly && !n.Has((*tree.Node).Flagged) && !b.Table.MayReplace(n)
}

// leavesNotes reports whether the table needs anything carried from one call to the next.
func (b *binding) leavesNotes() bool { return b.Table.Remembers || b.Table.ChecksCreate() }

// plansOverlooked reports whether an unknown value at n is planned although the SDK has
// planned no change. An author's suppressor may be the cause of that, so it must not lead
// to a replacement. Any other cost waits for the apply, when the suppressor runs again.
func (b *binding) plansOverlooked(n *tree.Node) bool {
	suppresses := func(n *tree.Node) bool { return n.HasSuppressor && !n.HasSame() }
	replaces := func(leaf *tree.Node) bool { return b.Table.Can(leaf, decide.Replace) }
	if suppresses(n) || n.Inside(suppresses) {
		return b.Table.SpeaksOf(n) && !slices.ContainsFunc(b.Table.Leaves(n), replaces)
	}
	return b.Table.SpeaksOf(n)
}

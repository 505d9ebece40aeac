package tree

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// WithStable returns the planned resource with the old value of each stable attribute
// that the config leaves to the cloud. In a block that is the value of the block's
// partner, or unknown if it has none. What lies at or below the paths in except stays
// as it was planned.
func (d *Diff) WithStable(except []cty.Path) cty.Value {
	return d.editStable(d.New, (*Diff).notConfigured, func(at *Diff, planned cty.Value) cty.Value {
		path, _ := at.Location()
		switch {
		case slices.ContainsFunc(except, path.HasPrefix), at.plannedOnPurpose(planned):
			return planned
		case at.hasPartner():
			return at.Old
		}
		return at.Node.Unknown()
	})
}

// WithStableUnknown returns the planned resource with the stable attributes that pass
// test unknown, unless the config sets them. Unlike a path, it reaches into sets.
func (d *Diff) WithStableUnknown(test func(*Node) bool) cty.Value {
	unset := func(at *Diff, planned cty.Value) bool { return at.notConfigured(planned) || at.keptInSet(planned) }
	return d.editStable(d.New, unset, func(at *Diff, planned cty.Value) cty.Value { return at.Node.withUnknown(planned, test) })
}

// withUnknown returns v, a value of n, with the parts that pass test unknown.
func (n *Node) withUnknown(v cty.Value, test func(*Node) bool) cty.Value {
	switch {
	case test(n):
		return n.Unknown()
	case !Present(v), !n.Has(test):
		return v
	case n.Kind == Object:
		fields := v.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = field.withUnknown(field.In(v), test)
		}
		return cty.ObjectVal(fields)
	case n.Kind == Map:
		entries := Entries(v)
		for key, entry := range entries {
			entries[key] = n.Elem.withUnknown(entry, test)
		}
		return n.CollectMap(entries)
	}
	elements := Values(v)
	for i, element := range elements {
		elements[i] = n.Elem.withUnknown(element, test)
	}
	return n.Collect(elements)
}

// keptInSet reports whether planned is the old value of a field in a set, and cannot
// have come from the config. A block of a set may not be found there, so this asks all.
func (d *Diff) keptInSet(planned cty.Value) bool {
	n := d.Node
	if n.HasDefault || !n.Inside((*Node).IsSet) || !planned.RawEquals(d.Old) {
		return false
	}
	spelledAsConfigured := !n.Has((*Node).Lenient) && !d.comparison.host.NullIsZero
	return !slices.ContainsFunc(d.comparison.configuredAt(n), func(configured cty.Value) bool {
		return !spelledAsConfigured || configured.RawEquals(planned)
	})
}

// editStable returns planned, the new value of d as the host has it, with each stable
// attribute that is unset put through edit.
func (d *Diff) editStable(planned cty.Value, unset func(*Diff, cty.Value) bool, edit func(*Diff, cty.Value) cty.Value) cty.Value {
	n := d.Node
	switch {
	case !n.Has((*Node).IsStable):
		return planned
	case n.Stable && unset(d, planned):
		return edit(d, planned)
	case !Present(planned):
		return planned
	case n.Kind == Object:
		fields := planned.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = d.Field(field).editStable(field.In(planned), unset, edit)
		}
		return cty.ObjectVal(fields)
	case !n.HoldsBlocks(), !d.pairsEveryElementOf(planned):
		return planned
	case n.Kind == Map:
		entries := Entries(planned)
		for key := range entries {
			entries[key] = d.elementAt(key).editStable(entries[key], unset, edit)
		}
		return n.CollectMap(entries)
	}
	elements := make([]cty.Value, planned.LengthInt())
	for i, element := range d.Elements()[:len(elements)] { // the new ones come first
		elements[i] = element.editStable(element.New, unset, edit)
	}
	return n.Collect(elements)
}

// pairsEveryElementOf reports whether the pairing of d is one of the planned
// collection. It is not if the collection is left to the cloud, or has a block that
// state cannot hold.
func (d *Diff) pairsEveryElementOf(planned cty.Value) bool {
	leftToCloud := d.Node.FromCloud() && d.notConfigured(planned)
	return !leftToCloud && len(d.stored(d.New)) == planned.LengthInt()
}

// notConfigured reports whether neither the config nor a default gives the value.
func (d *Diff) notConfigured(planned cty.Value) bool {
	c := d.comparison
	switch {
	case d.Node.HasDefault:
		return false
	case d.Node.ReadOnly, d.Config().IsNull():
		return true
	case c.host.PlansComputedByPosition && d.Node.Elem != nil && Empty(d.Config()):
		return true
	}
	return !planned.IsKnown() && !c.configHasUnknown(d.Node)
}

// plannedOnPurpose reports whether a computed value is one that the resource's own
// code has planned, and not the host.
func (d *Diff) plannedOnPurpose(planned cty.Value) bool {
	if d.comparison.host.PlansComputedByPosition {
		return d.Parent == d.Root() // nothing else can be set
	}
	_, exact := d.Location()
	return exact && planned.IsKnown() && !d.keptByPosition(planned)
}

// hasPartner reports whether each block around d is surely one that was there before.
func (d *Diff) hasPartner() bool {
	for outer := d.Parent; outer.Parent != nil; outer = outer.Parent {
		if outer.Old.IsNull() || outer.Guessed || outer.mayBeAnother() {
			return false
		}
	}
	return true
}

// mayBeAnother reports whether d is an edited element that has only its position in
// common with the old one, in a list where another may have moved there.
func (d *Diff) mayBeAnother() bool {
	list := d.Parent
	byPosition := list.Node.Kind == List && !list.Node.PairedByRule()
	return byPosition && len(list.Elements()) > 1 && d.Differs()
}

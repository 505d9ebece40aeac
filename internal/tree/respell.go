package tree

import "github.com/hashicorp/go-cty/cty"

// Respellings returns the values at or below d that are written anew, but that a
// table takes for the same. Each has one path in the old and the new resource, so a
// set or a reordered list is returned as a whole or not at all.
func (d *Diff) Respellings() []*Diff {
	n := d.Node
	present := Present(d.Old) && Present(d.New)
	if !n.Has((*Node).Lenient) || (!present && !n.EmptyIsNull) {
		return nil
	}
	indivisible := n.Kind == Scalar || n.IsSet() || !present
	// Read-only parts are not compared, so a change in one would pass for none.
	compared := n.Kind == Scalar || !n.ReadOnly
	if (indivisible || n.Lenient()) && compared && d.rewritten() {
		return []*Diff{d}
	}
	if indivisible {
		return nil
	}
	var found []*Diff
	for _, field := range n.Fields {
		found = append(found, d.Field(field).Respellings()...)
	}
	var olds []cty.Value
	if n.PairedByRule() {
		olds = Values(d.Old)
	}
	for _, element := range d.Elements() {
		moved := n.PairedByRule() && !n.Nth(olds, element.index).RawEquals(element.Old)
		if !moved {
			found = append(found, element.Respellings()...)
		}
	}
	return found
}

// rewritten reports whether d is a respelling as a whole. A list that only has a Key
// is not: its order still reaches the resource. Nor is a map or a block, whose parts
// have paths of their own.
func (d *Diff) rewritten() bool {
	n := d.Node
	goesByParts := n.Kind != Scalar && !n.IsSet() && !n.AnyOrder
	if goesByParts && !d.sameAsWhole() {
		return false
	}
	return !d.Differs() && !d.Old.RawEquals(d.New)
}

// Respelled returns the paths of the [Diff.Respellings].
func (d *Diff) Respelled() []cty.Path {
	var paths []cty.Path
	for _, respelling := range d.Respellings() {
		path, _ := respelling.Location()
		paths = append(paths, path)
	}
	return paths
}

// AsBefore returns the old value of a respelling, with each computed part unknown that
// is so in planned, the new value as the host has it.
func (d *Diff) AsBefore(planned cty.Value) cty.Value {
	n := d.Node
	switch {
	case planned.IsWhollyKnown():
		return d.Old
	case n.ReadOnly, !planned.IsKnown(), !Present(d.Old), d.Differs():
		return planned
	case n.Kind == Object:
		fields := d.Old.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = d.Field(field).AsBefore(field.In(planned))
		}
		return cty.ObjectVal(fields)
	case n.Kind == Map:
		entries := Entries(d.Old)
		for _, entry := range d.Elements() {
			if !entry.Old.IsNull() {
				entries[entry.Key] = entry.AsBefore(entry.New)
			}
		}
		return n.CollectMap(entries)
	}
	elements := Values(d.Old)
	for _, element := range d.Elements() {
		if !element.Old.IsNull() {
			elements[element.oldIndex] = element.AsBefore(element.New)
		}
	}
	return n.Collect(elements)
}

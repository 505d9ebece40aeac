package tree

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
)

// Restate returns the cloud's reply with some top-level attributes written as they
// were expected, wherever that means the same. What really differs stays as the cloud
// gave it. The reply is wholly known, and expected is a plan or an earlier state.
//
// The reply takes the place of state in the comparison: a one-way relation asks
// whether it satisfies what was expected. What the result then no longer says is
// returned as details.
func (s Schema) Restate(reply, expected cty.Value, attributes []*Node) (cty.Value, Details) {
	s.Host.NullIsNotEmpty = false // it must not keep two blocks from being paired
	whole := s.Compare(Input{Old: reply, New: expected})
	whole.comparison.reply = true
	values := reply.AsValueMap()
	details := Details{}
	for _, n := range attributes {
		values[n.Name] = whole.Field(n).restated()
		details.note(whole.Field(n))
	}
	details.dropPlain()
	return cty.ObjectVal(values), details
}

func (d *Diff) restated() cty.Value {
	n := d.Node
	switch {
	case !n.Has(func(part *Node) bool { return part.Lenient() || part.OwnEqual != nil }):
		return d.Old
	case d.asExpected():
		return d.New
	case n.Kind == Scalar, !Present(d.Old), !Present(d.New):
		return d.Old
	case n.Kind == Object:
		fields := d.Old.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = d.Field(field).restated()
		}
		return cty.ObjectVal(fields)
	case n.Kind == Map:
		entries := Entries(d.Old)
		for _, entry := range d.Elements() {
			if !entry.Old.IsNull() {
				entries[entry.Key] = entry.restated()
			}
		}
		return n.CollectMap(entries)
	}
	return n.Collect(d.restatedElements())
}

// asExpected reports whether the expected value can stand for the whole reply.
func (d *Diff) asExpected() bool {
	n := d.Node
	strings := n.IsSet() && n.Elem.HasSame() && Present(d.Old) && Present(d.New)
	if n.Kind == Scalar || strings {
		return !d.Differs()
	}
	return d.sameAsWhole()
}

// restatedElements returns the elements of a list or set. They keep the reply's order,
// unless that does not count.
func (d *Diff) restatedElements() []cty.Value {
	elements := Values(d.Old)
	var replied []*Diff
	for _, element := range d.Elements() {
		if !element.Old.IsNull() {
			elements[element.oldIndex] = element.restated()
			replied = append(replied, element)
		}
	}
	// A null element cannot be told from a missing one, so it stays where it is.
	if !d.Node.AnyOrder || slices.ContainsFunc(elements, cty.Value.IsNull) {
		return elements
	}
	ordered := make([]cty.Value, len(replied))
	for i, element := range replied { // the expected ones come first, in their order
		ordered[i] = elements[element.oldIndex]
	}
	return ordered
}

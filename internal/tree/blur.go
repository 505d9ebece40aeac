package tree

import "github.com/hashicorp/go-cty/cty"

// Blurred returns the planned resource made fit for either outcome of each lenient
// collection that its unknown values may yet make a mere respelling. The plan at the
// apply then has the old collection, and Terraform holds it to every value that was
// known. So those that the old collection spells otherwise become unknown.
func (d *Diff) Blurred() cty.Value { return d.blurred(d.New) }

// IsLenientCollection reports whether n is a set or an unordered list that can be
// respelled.
func (n *Node) IsLenientCollection() bool {
	return n.AnyOrder || (n.IsSet() && n.Has((*Node).Lenient))
}

func (d *Diff) blurred(planned cty.Value) cty.Value {
	n := d.Node
	switch {
	case !n.Has((*Node).IsLenientCollection), !Present(d.Old), !Present(planned):
		return planned
	case planned.IsWhollyKnown(), !d.Differs():
		return planned
	case n.Kind == Object:
		fields := planned.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = d.Field(field).blurred(field.In(planned))
		}
		return cty.ObjectVal(fields)
	case n.Kind == Map, !d.pairsEveryElementOf(planned):
		return planned
	case n.AnyOrder && d.mayBeSame():
		return n.commonPart(d.Old, planned)
	case n.IsSet() && d.mayBeSame():
		return d.blurredSet()
	case n.IsSet():
		return planned
	}
	elements := make([]cty.Value, planned.LengthInt())
	for i, element := range d.Elements()[:len(elements)] { // the new ones come first
		elements[i] = element.blurred(element.New)
	}
	return n.Collect(elements)
}

// blurredSet leaves of each new element what it has in common with every old one that
// it may turn out to be.
func (d *Diff) blurredSet() cty.Value {
	var doubted []cty.Value
	for _, element := range d.Elements() {
		if element.Guessed && !element.Old.IsNull() {
			doubted = append(doubted, element.Old)
		}
	}
	elements := make([]cty.Value, d.New.LengthInt())
	for i, element := range d.Elements()[:len(elements)] {
		if !element.Guessed {
			elements[i] = element.Node.commonPart(element.Old, element.New)
			continue
		}
		elements[i] = element.New
		for _, old := range doubted {
			if d.element(i, old, element.New).mayBeSame() {
				elements[i] = element.Node.commonPart(old, elements[i])
			}
		}
	}
	return d.Node.Collect(elements)
}

// commonPart returns new, a value of n, with each part unknown that old has otherwise.
func (n *Node) commonPart(old, new cty.Value) cty.Value {
	switch {
	case old.RawEquals(new):
		return new
	case !Present(old), !Present(new):
		return n.Unknown()
	case n.Kind == Object:
		fields := new.AsValueMap()
		for _, field := range n.Fields {
			fields[field.Name] = field.commonPart(field.In(old), field.In(new))
		}
		return cty.ObjectVal(fields)
	case n.Kind == List && old.LengthInt() == new.LengthInt():
		elements := Values(new)
		for i, old := range Values(old) {
			elements[i] = n.Elem.commonPart(old, elements[i])
		}
		return n.Collect(elements)
	}
	return n.Unknown()
}

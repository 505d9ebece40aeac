package tree

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/inplace/inplace/internal/sibling"
)

// Differs reports whether the old and the new value differ in meaning. An unknown
// value differs from every other.
func (d *Diff) Differs() bool { return d.differs.get(d.compare) }

// Changes returns the fields or elements directly below d that differ.
func (d *Diff) Changes() []*Diff {
	d.Differs()
	return d.changes
}

func (d *Diff) compare() bool {
	if d.sameAsWhole() {
		return false
	}
	switch d.Node.Kind {
	case Scalar:
		return !d.sameScalar()
	case Object:
		fields := d.comparedFields()
		if d.fields == nil {
			d.fields = make(map[*Node]*Diff, len(fields))
		}
		for _, n := range fields {
			d.noteIfDiffers(d.Field(n))
		}
		return d.phantom || !d.New.IsKnown() || d.cameOrWent() || len(d.changes) > 0
	}
	for _, element := range d.Elements() {
		d.noteIfDiffers(element)
	}
	nullCounts := d.comparison.host.NullIsNotEmpty
	return len(d.changes) > 0 || (nullCounts && d.cameOrWent())
}

// sameAsWhole reports whether the values mean the same whatever their parts are.
func (d *Diff) sameAsWhole() bool {
	n := d.Node
	if n.EmptyIsNull && Zero(d.Old) && Zero(d.New) {
		return true
	}
	honoured := n.SameByType || d.comparison.reply
	if !honoured || n.OwnEqual == nil {
		return false
	}
	return Present(d.Old) && Present(d.New) && d.New.IsWhollyKnown() && n.OwnEqual(d.Old, d.New, d.siblingText)
}

func (d *Diff) cameOrWent() bool { return d.New.IsKnown() && d.Old.IsNull() != d.New.IsNull() }

func (d *Diff) noteIfDiffers(part *Diff) {
	if part.Differs() {
		d.changes = append(d.changes, part)
	}
}

// comparedFields returns the fields of an object whose changes count. Of a keyed
// block that is added or removed, that is the key alone.
func (d *Diff) comparedFields() []*Node {
	keyed := !d.Node.IsRoot() && d.Node.Parent.Key != nil
	if keyed && (d.Old.IsNull() || d.New.IsNull()) {
		return []*Node{d.Node.Parent.Key}
	}
	mayDiffer := d.comparison.MayDiffer
	var fields []*Node
	for _, field := range d.Node.Fields {
		if d.Node.IsRoot() && mayDiffer != nil && !mayDiffer(field.Name) {
			continue
		}
		if d.skipsComputed && field.Computed {
			continue
		}
		allThereIs := d.comparison.reply && d.Node.ReadOnly
		if !field.ReadOnly || allThereIs || field.Has(func(n *Node) bool { return n.Watched }) {
			fields = append(fields, field)
		}
	}
	return fields
}

func (d *Diff) sameScalar() bool {
	n, old, new := d.Node, d.Old, d.New
	nullIsZero := d.comparison.host.NullIsZero
	// A null element is one that is not there, on any host.
	nullCounts := n.IsElement() || (!nullIsZero && !n.EmptyIsNull)
	switch {
	case !new.IsKnown():
		return false
	case nullCounts && old.IsNull() != new.IsNull():
		return false
	case old.RawEquals(new), nullIsZero && Zero(old) && Zero(new):
		return true
	case n.Float && !old.IsNull() && !new.IsNull():
		return As[float64](old) == As[float64](new) // state has lost the config's precision
	case n.HostAppliesSame && !Empty(old) && !Empty(new):
		return false
	case n.HasSame() && n.Same.EqualBeside(Text(old), Text(new), d.siblingText):
		return true
	}
	suppressed := d.comparison.Suppressed
	return suppressed != nil && suppressed(d)
}

// siblingText is a [sibling.Find].
func (d *Diff) siblingText(name string) (value string, known bool) {
	from := d
	name, atTop := sibling.FromTop(name)
	if atTop {
		from = d.Root()
	}
	found := from.Sibling(name).New
	if found.Type().IsPrimitiveType() {
		value = Text(found)
	}
	return value, found.IsKnown()
}

// Spells reports whether v, a value of this diff, is written as text.
func (d *Diff) Spells(v cty.Value, text string) bool {
	switch n := d.Node; {
	case Text(v) == text:
		return true
	case v.IsNull() && n.Type == cty.Bool:
		return text == "false"
	default:
		return n.HasSame() && n.Same.Equal(Text(v), text)
	}
}

// Unknown reports whether any part of the new value is not known yet.
func (d *Diff) Unknown() bool {
	return d.unknown.get(func() bool {
		unknownField := func(n *Node) bool { return !n.ReadOnly && d.Field(n).Unknown() }
		return !d.New.IsKnown() ||
			slices.ContainsFunc(d.Elements(), (*Diff).Unknown) ||
			slices.ContainsFunc(d.Node.Fields, unknownField)
	})
}

// mayBeSame reports whether all that differs hangs on unknown values.
func (d *Diff) mayBeSame() bool {
	if !d.Differs() || !d.New.IsKnown() || d.Guessed {
		return true
	}
	surelyDiffers := func(part *Diff) bool { return !part.mayBeSame() }
	return len(d.changes) > 0 && !slices.ContainsFunc(d.changes, surelyDiffers)
}

// PairingInDoubt reports whether an unknown value may yet give the element a
// partner, or take its partner away.
func (d *Diff) PairingInDoubt() bool {
	return d.Guessed || d.phantom || !d.Parent.New.IsKnown()
}

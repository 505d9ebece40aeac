package tree

import "github.com/hashicorp/go-cty/cty"

// Covers reports whether the pattern selects d or something that encloses it.
func (p Pattern) Covers(d *Diff) bool { return p.Find(d) != nil }

// Find returns the diff at or above d that the pattern selects, or nil.
func (p Pattern) Find(d *Diff) *Diff {
	for d != nil && d.Node != p.Node {
		d = d.Parent
	}
	for at := d; at != nil && len(p.Only) > 0; at = at.Parent {
		key, asked := p.Only[at.Node]
		if asked && key != at.Key && !at.phantom {
			return nil
		}
	}
	return d
}

// Each visits the diffs at or below d that the pattern selects.
func (d *Diff) Each(p Pattern, visit func(*Diff)) {
	if d.Node == p.Node {
		if p.Covers(d) {
			visit(d)
		}
		return
	}
	for _, field := range d.Node.Fields {
		if p.Node.Within(field) {
			d.Field(field).Each(p, visit)
		}
	}
	for _, element := range d.Elements() {
		element.Each(p, visit)
	}
}

// AtLocation returns the diff at a path of Terraform's, whose list indexes are those
// of the new value. It stops at a set. It returns nil if the schema lacks the path.
func (d *Diff) AtLocation(path cty.Path) *Diff {
	for _, step := range path {
		if d == nil || d.Node.IsSet() || d.sameAsWhole() {
			break
		}
		switch step := step.(type) {
		case cty.GetAttrStep:
			field := d.Node.Field(step.Name)
			if field == nil {
				return nil
			}
			d = d.Field(field)
		case cty.IndexStep:
			d = d.elementAtLocation(step.Key)
		}
	}
	return d
}

func (d *Diff) elementAtLocation(key cty.Value) *Diff {
	if key.Type() == cty.String {
		return d.elementAt(key.AsString())
	}
	// The new elements come first, in their order.
	if i := As[int](key); i < len(d.Elements()) {
		return d.Elements()[i]
	}
	return nil
}

// ReallyChanged reports whether d differs in meaning, or came or went with an
// element or a block that holds it.
func (d *Diff) ReallyChanged() bool {
	for outer := d.Parent; outer != nil; outer = outer.Parent {
		holdsFields := outer.Node.IsElement() || outer.Node.Kind == Object
		if holdsFields && outer.cameOrWent() {
			return true
		}
	}
	return d.Differs()
}
